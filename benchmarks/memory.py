"""The peak memory of a hosted server under the heaviest single clicks that its limits allow."""

import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import Browser, Page

from benchmarks.common import friedman, print_header, print_row
from gbdt_core.sharing.view import PAGES
from scripts import driver

BUDGET_MEGABYTES = 690


@contextmanager
def watched(pid: int) -> Iterator[list[int]]:
    """Its one item is the most resident memory so far, in MB, with what its children add."""
    peak, done, process = [0], threading.Event(), psutil.Process(pid)

    def watch() -> None:
        while not done.wait(0.01):
            with suppress(psutil.NoSuchProcess):
                children = [child.memory_info() for child in process.children()]
                n_bytes = process.memory_info().rss + sum(
                    each.rss - each.shared for each in children
                )
                peak[0] = max(peak[0], n_bytes // 2**20)

    (thread := threading.Thread(target=watch)).start()
    try:
        yield peak
    finally:
        done.set()
        thread.join()


def download(page: Page, title: str, label: str, times: int = 1) -> None:
    driver.go_to(page, title)
    for _ in range(times):
        with page.expect_download(timeout=300_000) as file:
            page.get_by_role("button", name=label).first.click()
        file.value.path()


def solutions(page: Page, file: Path) -> None:
    download(page, "Share", "Worked solution", 3)


def stages(page: Page, file: Path) -> None:
    download(page, "Convergence", "Every row")


def uploads(page: Page, file: Path, times: int = 19) -> None:
    for _ in range(times):
        driver.upload(page, file)


def every_page(page: Page, file: Path) -> None:
    """After another model, and with an earlier upload kept for Undo."""
    uploads(page, file, 1)
    driver.slider(page, "Learning rate").press("ArrowRight")
    driver.settle(page)
    for name in PAGES[1:]:
        driver.go_to(page, name.title())
    download(page, "Share", "Project file")


def with_classes(n_rows: int, n_classes: int) -> pd.DataFrame:
    table = friedman(n_rows, 5).round(4)
    return table.assign(y=pd.qcut(table["y"], n_classes, [f"c{each}" for each in range(n_classes)]))


def digits(n_rows: int, n_columns: int, blank_share: float = 0) -> pd.DataFrame:
    """The most cells that a file of its size can hold."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(0, 10, (n_rows, n_columns)), dtype="Int8").add_prefix("c")
    return table.mask(random.random(table.shape) < blank_share).assign(y=table["c0"])


Clicks = Callable[[Page, Path], None]
CASES: dict[str, tuple[Callable[[], pd.DataFrame], str, Clicks]] = {
    "three worked solutions, 20,000 rows": (lambda: friedman(20_000, 9).round(5), "", solutions),
    "every row's stages, 20,000 rows of 20 classes": (lambda: with_classes(20_000, 20), "", stages),
    "20 uploads of 9.4 MB": (lambda: friedman(47_000, 10), "", uploads),
    "every page, 24,000 x 200": (lambda: digits(24_000, 199), "", every_page),
    "every page, 100,000 x 80, mostly blank": (lambda: digits(100_000, 80, 0.8), "", every_page),
    "every page, 100,000 rows of 20 classes": (
        lambda: with_classes(100_000, 20),
        "trees=90",
        every_page,
    ),
    "every page, 256 leaves, 100,000 x 24 in 2 classes": (
        lambda: (friedman(100_000, 24) * 999).round().astype(int).assign(y=lambda t: t["y"] % 2),
        "method=lightgbm&leaves=256&depth=8&trees=20",
        every_page,
    ),
}


def peak_megabytes(browser: Browser, case: str, is_cold: bool = False) -> int:
    make_table, query, clicks = CASES[case]
    with (
        tempfile.TemporaryDirectory() as scratch,
        driver.serve(
            driver.streamlit_command(), environment={"NUMBA_CACHE_DIR": scratch} if is_cold else {}
        ) as server,
        watched(server.pid) as peak,
        browser.new_page() as page,
    ):
        make_table().to_csv(file := Path(scratch) / "table.csv", index=False)
        page.goto(f"{server.url}/?{query}")
        driver.settle(page)
        driver.upload(page, file)
        page.get_by_text("table.csv:").wait_for()
        clicks(page, file)
    return peak[0]


if __name__ == "__main__":
    print_header("one visitor", "peak, MB", "after compiling, MB")
    with driver.chromium() as chromium:
        for each in CASES:
            print_row(
                [each, *(peak_megabytes(chromium, each, is_cold) for is_cold in (False, True))]
            )
