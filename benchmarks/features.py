"""Every feature once, through Python and through the browser, on a small and a large table."""

import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import lightgbm
import pandas as pd
import xgboost
from playwright.sync_api import Browser, Page

import gbdt_core as gbdt
from benchmarks.common import print_header, print_row, seconds, skewed
from benchmarks.pages import BARE, bare_time
from gbdt_core.sharing.view import PAGES
from scripts import driver

SHAPES = ((300, 8), (50_000, 20))
_QUIET_MS = 300
Feature = tuple[str, Callable[[], object]]


def table_of(n_rows: int, n_features: int) -> pd.DataFrame:
    table = skewed(n_rows, n_features).round(4)
    return table.assign(x1="kind " + table["x1"].astype(int).astype(str))


def their_models(table: pd.DataFrame) -> dict[str, bytes]:
    """With each library's defaults."""
    rows, targets = table.drop(columns=["x1", "y"]), table["y"]
    light = lightgbm.train({"verbose": -1}, lightgbm.Dataset(rows, targets), 100)
    extreme = xgboost.train({}, xgboost.DMatrix(rows, targets), 100)
    return {
        "LightGBM": light.model_to_string().encode(),
        "XGBoost": bytes(extreme.save_raw("json")),
    }


def in_python(table: pd.DataFrame) -> Iterator[Feature]:
    model, content = gbdt.train(table), table.to_csv(index=False).encode()
    yield "train", partial(gbdt.train, table)
    yield "read_table", partial(gbdt.read_table, content)
    yield "predict", partial(model.predict, table)
    yield "stages", model.stages
    yield "contributions", partial(model.contributions, table)
    yield "split_table", partial(model.split_table, 50)
    yield "plot_tree", partial(gbdt.plot_tree, model, 50)
    yield "plot_fit", partial(gbdt.plot_fit, model)
    yield "plot_losses", partial(gbdt.plot_losses, model)
    yield "plot_receipt", partial(gbdt.plot_receipt, model, table[:1], by="feature")
    for name, file in their_models(table).items():
        yield f"open_model, {name}", partial(gbdt.open_model, file, table, "y")


def python_features() -> None:
    print_header("in Python, over `train`", *(f"{rows:,} x {width}" for rows, width in SHAPES))
    shapes = (SHAPES[0], *SHAPES)  # The first loads all code.
    _, *columns = (
        {name: seconds(action) for name, action in in_python(table_of(*shape))} for shape in shapes
    )
    for name in list(columns[0])[1:]:
        print_row([name, *(times[name] / times["train"] for times in columns)])
    print_row(["train, ms", *(round(1000 * times["train"]) for times in columns)])


def in_browser(page: Page, table: pd.DataFrame, folder: Path) -> Iterator[Feature]:
    """Each action leaves the page as the next one needs it."""

    def upload(name: str, content: bytes) -> Callable[[], None]:
        (folder / name).write_bytes(content)

        def send() -> None:
            with page.expect_response(lambda response: "upload_file" in response.url):
                page.locator("input[type=file]").first.set_input_files(folder / name)

        return send

    def download(label: str) -> None:
        with page.expect_download(timeout=300_000) as file:
            page.get_by_role("button", name=label).first.click()
        file.value.path()

    def link(name: str) -> Callable[[], None]:
        title = page.get_by_test_id("stSidebarNavLink").filter(has_text=name.title())
        return partial(title.dispatch_event, "click")

    def text(words: str) -> Callable[[], None]:
        return page.get_by_text(words).first.click

    yield "upload", upload("table.csv", table.to_csv(index=False).encode())
    for name in PAGES[1:]:
        yield f"open {name.title()}", link(name)
        if name == "walkthrough":
            yield "compare the methods", text("Where do they part?")
        if name == "convergence":
            yield "download every row's stages", partial(download, "Every row")
            yield "how good is it", page.get_by_role("tab", name="How good").click
            yield "learning rates", page.get_by_role("tab", name="Learning rates").click
            if len(table) < 1000:
                yield "cross-validation", page.locator(".st-key-cross_validate label").first.click
    for label in ("Project file", "Worked solution", "The script"):
        yield f"download: {label}", partial(download, label)
    yield "open Overview", link("overview")
    for name, content in their_models(table).items():
        yield f"open a model of {name}", upload("model", content)


def browser_times(
    browser: Browser, url: str, table: pd.DataFrame, folder: Path
) -> dict[str, float]:
    times = {}
    with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
        page.goto(url)
        driver.settle(page)
        for name, action in in_browser(page, table, folder):
            start = time.perf_counter()
            action()
            driver.settle(page, _QUIET_MS)
            times[name] = 1000 * (time.perf_counter() - start) - _QUIET_MS
    return times


def browser_features(browser: Browser, folder: Path) -> None:
    with driver.serve(driver.streamlit_command(BARE), folder=folder) as bare:
        peer = bare_time(browser, bare.url)
    with driver.serve() as ours:
        tables = [table_of(*shape) for shape in (SHAPES[0], *SHAPES)]  # The first loads all code.
        _, *columns = (browser_times(browser, ours.url, table, folder) for table in tables)
    print_header("in the browser, over the bare page", *(f"{n:,} x {width}" for n, width in SHAPES))
    for name in columns[0]:
        print_row([name, *(times[name] / peer if name in times else "" for times in columns)])
    print_row(["bare page, ms", round(peer), ""])


if __name__ == "__main__":
    warnings.simplefilter("ignore", gbdt.InputWarning)
    python_features()
    with tempfile.TemporaryDirectory() as scratch, driver.chromium() as chromium:
        browser_features(chromium, Path(scratch))
