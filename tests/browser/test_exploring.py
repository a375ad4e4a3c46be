"""A visitor's journeys in real Chromium."""

import re

import pytest
from playwright.sync_api import expect

from scripts import driver
from scripts.driver import go_to, settle
from tests.browser.conftest import answer, click, grid_with, handle, main, type_cell


def test_three_edits_in_a_row_stick_through_a_page_switch_and_a_reload(server, visitor):
    page = visitor(server.url)
    expect(grid_with(page, "f_5")).to_contain_text("1.5876")
    editor = grid_with(page, "f_5").element_handle()
    for row, text in ((1, "1"), (2, "2"), (3, "3,2")):
        type_cell(page, row, text)
    settle(page)
    assert editor.evaluate("table => table.isConnected")  # Never rebuilt under the cursor.
    go_to(page, "Walkthrough")
    expect(main(page)).to_contain_text("(1 + 2 + 3.2 + 1.8) / 4 = 2")
    assert "3.2" not in page.url
    page.reload()
    expect(main(page)).to_contain_text("(1 + 2 + 3.2 + 1.8) / 4 = 2")


def test_a_fraction_can_be_typed_among_whole_numbers_and_rows_come_and_go(server, visitor):
    page = visitor(f"{server.url}/data?example=rents")
    type_cell(page, 1, "8.5")
    settle(page)
    box = page.get_by_test_id("stDataFrame").first.bounding_box()
    page.mouse.click(box["x"] + 15, box["y"] + 78)
    page.wait_for_timeout(200)
    page.keyboard.press("Delete")
    settle(page)
    page.mouse.click(box["x"] + 300, box["y"] + 162)
    settle(page)
    page.keyboard.press("Escape")
    type_cell(page, 5, "100")
    settle(page)
    go_to(page, "Walkthrough")
    expect(main(page)).to_contain_text("(8.5 + 1280 + 1450 + 2000 + 100) / 5")


def test_a_slider_retrains_and_is_kept_in_the_address(server, visitor):
    page = visitor(server.url)
    driver.slider(page, "Depth").press("ArrowRight")
    expect(grid_with(page, "f_5")).to_contain_text("1.3214")
    go_to(page, "Predict")
    expect(page.get_by_test_id("stMetricValue")).to_have_text("1.5671")
    assert page.url.endswith("/predict?depth=2")


def test_long_training_shows_progress_and_gives_way(server, visitor, tmp_path):
    rows = (f"{row * 7919 % 10007},{row * 104729 % 9973},{row % 97}" for row in range(90_000))
    (file := tmp_path / "big.csv").write_text("a,b,y\n" + "\n".join(rows))
    page = visitor(f"{server.url}/?trees=1000&depth=8&loss=absolute_error")
    page.locator("input[type=file]").set_input_files(file)
    expect(main(page)).to_contain_text(re.compile(r"Training round \d+ of 1,000"))
    driver.slider(page, "Trees").press("Home")
    expect(main(page)).to_contain_text("Rows 1 to 20 of 90,000")
    expect(main(page)).not_to_contain_text("f_1000")


def test_clicking_a_tree_a_node_and_a_row(server, visitor):
    page = visitor(f"{server.url}/trees")
    click(page, "Tree 5")
    click(page, "Leaf 3")
    expect(main(page)).to_contain_text("Node 3 is a leaf because it is at the greatest depth")
    grid_with(page, "res_5").locator("tbody tr").first.click()
    expect(main(page)).to_contain_text("Following row 3.")
    go_to(page, "Overview")
    expect(main(page)).to_contain_text("Its rows have age ≥ 21")
    expect(main(page)).to_contain_text("In tree 5 it is in leaf 3")
    click(page, "Node 1")
    expect(main(page)).not_to_contain_text("Its rows have")


@pytest.mark.parametrize(("kind", "start"), [("PNG", b"\x89PNG"), ("SVG", b"<svg")])
def test_a_tree_is_saved_from_the_chart(server, visitor, kind, start):
    page = visitor(f"{server.url}/trees")
    page.get_by_text(kind, exact=True).click()
    settle(page)
    with page.expect_download() as download:
        page.locator(".modebar-btn").click()
    assert download.value.path().read_bytes().startswith(start)


def test_the_height_exercise_with_one_slip(server, visitor):
    page = visitor(f"{server.url}/practice")

    answer(page, "1,475")
    answer(page, "-0.375", "-0.175", "0.225", "0.325")
    answer(page, "0.14")
    driver.choose(page, "Best split", "weight < 60")
    answer(page)
    answer(page, "-0.275", "0.275")
    answer(page, "1.2", "1.2", "1.75", "1.75")
    expect(main(page)).to_contain_text("the learning rate was forgotten")
    answer(page, "1.4475", "1.4475", "1.5025", "1.5025")
    answer(page, "1.5025")
    expect(main(page)).to_contain_text("You have worked a whole round")


def test_users_text_does_nothing_on_any_page(server, visitor, tmp_path):
    names = [
        "![i](http://x.invalid/i) www.x.invalid",
        "<a href='//x.invalid'>a</a>",
        "**y** :smile: $x$ a@x.invalid",
    ]
    rows = [
        names,
        ["=2+2", 1, "<b>[l](//x.invalid)</b>"],
        ["<i>", 2, ":red[no]"],
        ["<i>", 3, "`c`"],
    ]
    (file := tmp_path / "marks.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    page = visitor(server.url)
    driver.upload(page, file)
    for title in (
        "Overview",
        "Data",
        "Walkthrough",
        "Trees",
        "Convergence",
        "Misses",
        "Features",
        "Practice",
        "Predict",
    ):
        go_to(page, title)
        assert (
            page.locator(
                "a[href*='invalid'], a[*|href*='invalid'], img[src*='invalid'], .katex"
            ).count()
            == 0
        ), title
        assert page.get_by_test_id("stException").count() == 0
    shown = page.get_by_test_id("stMetric").inner_text().replace("\u2060", "")
    assert names[2] in shown and rows[1][2] in shown
    page.get_by_test_id("stDataFrame").first.hover()
    expect(page.get_by_role("button", name="Fullscreen").first).to_be_attached()
    expect(page.get_by_role("button", name="Download as CSV")).to_have_count(0)


def test_a_phone_gets_a_tree_that_fits(server, visitor):
    page = visitor(f"{server.url}/trees?example=cars&depth=8", width=390)
    expect(handle(page, "(Node|Leaf)")).to_have_count(7)
    click(page, "Node 4")
    expect(main(page)).to_contain_text("Back up: this is the part under node")
    assert main(page).evaluate("main => main.scrollWidth") <= 390


def test_widgets_that_load_late_show_the_right_values(server, visitor):
    page, held = visitor("about:blank", width=1024, is_app=False), []
    page.route(re.compile(r"/Selectbox[^/]*\.js"), lambda route: held.append(route))
    page.goto(f"{server.url}/?rate=0.3")
    expect(main(page)).to_contain_text("Split losses")
    page.wait_for_timeout(1500)  # The page reruns meanwhile, to report its width.
    assert held
    for route in held:
        route.continue_()
    expect(page.get_by_role("combobox", name="Target")).to_have_value("Target: height")
    driver.slider(page, "Trees").press("ArrowLeft")
    expect(main(page)).to_contain_text("1 tree removed")
    expect(page.get_by_test_id("stSidebar")).to_contain_text("predicting “height”")
