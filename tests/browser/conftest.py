import re

import pytest
from playwright.sync_api import expect

from gbdt_core.ui.controls.table_editor import ROW_PIXELS
from scripts import driver

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser():
    try:
        with driver.chromium() as chromium:
            yield chromium
    except driver.NoBrowserError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="package")
def server(browser):
    with driver.serve(driver.streamlit_command()) as running:
        yield running
        assert "Traceback" not in running.log.read_text()


@pytest.fixture
def visitor(browser):
    """Opens an address in a new browser context, and checks that it asks no other host."""
    contexts, requested, errors = [], [], []

    def open_page(url, width=1440, is_app=True, height=1000, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, **options))
        page = contexts[-1].new_page()
        page.on("request", lambda request: requested.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url)
        if is_app:
            driver.settle(page)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not [error for error in errors if "scripts_" in (error.stack or "")]
    assert not [
        url for url in requested if not re.match(r"(blob:)?http://127\.0\.0\.1:|data:", url)
    ]


def main(page):
    return page.get_by_test_id("stMain")


def grid_with(page, text):
    """Streamlit's editors are canvases, but keep a copy of their cells for screen readers."""
    return page.locator('.live .table, [data-testid="stDataFrame"]').filter(has_text=text).first


def cells(page, row):
    """Of the first screen's table."""
    return page.locator(".rows tbody tr").nth(row - 1).get_by_role("textbox")


def type_cell(page, row, text):
    """Type over the last cell of a row of the page's first table."""
    if page.locator(".stage").count():
        cells(page, row).last.fill(text)
        page.keyboard.press("Enter")
        return
    box = page.get_by_test_id("stDataFrame").first.bounding_box()
    page.mouse.click(box["x"] + box["width"] - 40, box["y"] + 36 + ROW_PIXELS * (row - 0.5))
    page.wait_for_timeout(150)
    field = page.locator("#portal textarea")
    if not field.count():  # A click opens a cell only if it was already selected.
        page.keyboard.press("Enter")
    field.fill(text)
    field.press("Enter")


def handle(page, name):
    """A node, a point or a small tree in a chart, by the start of its name."""
    return page.locator(".handles").get_by_role("button", name=re.compile(rf"^{name}\b"))


def click(page, name):
    handle(page, name).click()
    driver.settle(page)


def shared_link(page, opens_on):
    driver.go_to(page, "Share")
    driver.choose(page, "Open on page", opens_on)
    return page.get_by_test_id("stCode").first.inner_text().strip()


def paste(page, row, text):
    """Paste from the first data column of that row of the page's first grid."""
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    if page.locator(".stage").count():
        cells(page, row).first.click()
    else:
        box = page.get_by_test_id("stDataFrame").first.bounding_box()
        page.mouse.click(box["x"] + 110, box["y"] + 36 + ROW_PIXELS * (row - 0.5))
    page.wait_for_timeout(100)
    page.keyboard.press("Control+v")


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).first.click()
    return download.value.path().read_text("utf-8-sig")


def answer(page, *values):
    for field, value in zip(main(page).get_by_role("textbox").all(), values, strict=True):
        field.fill(value)
    page.get_by_role("button", name="Check").click()
    driver.settle(page)
