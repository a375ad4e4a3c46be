"""How quickly pages follow a key press and a drag, beside a bare Streamlit page."""

import argparse
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page

from benchmarks.common import friedman, print_header, print_row
from gbdt_core.sharing.view import PAGES
from gbdt_core.tables.example_tables import EXAMPLES
from scripts import driver

BARE = Path(__file__).with_name("bare_page.py")
SLIDERS = ("Trees", "Learning rate")
PRESSES = 6
# The frame after the last change to the page. Grids update a hidden copy for screen readers
# 200 ms after they are drawn, and that is left out.
_WATCH = """() => {
  const mark = (changes) => {
    if (changes.some(({ target }) => !(target.parentElement ?? target).closest(".dvn-underlay")))
      requestAnimationFrame(() => (window.painted = performance.now()));
  };
  const everything = { subtree: true, childList: true, characterData: true, attributes: true };
  new MutationObserver(mark).observe(document.querySelector('[data-testid="stMain"]'), everything);
  new MutationObserver(mark).observe(document.querySelector('[data-testid="stApp"]'),
    { attributeFilter: ["data-test-script-state"] });
  addEventListener("keydown", () => (window.pressed = performance.now()), true);
}"""


def open_page(browser: Browser, url: str) -> Page:
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.goto(url)
    driver.settle(page)
    return page


def press_time(page: Page, label: str) -> float:
    """The rate goes on to new values, so each press retrains. Trees go down and up again."""
    page.evaluate(_WATCH)
    driver.slider(page, label).focus()
    times = []
    for press in range(PRESSES):
        page.keyboard.press("ArrowLeft" if label == "Trees" and press % 2 == 0 else "ArrowRight")
        page.wait_for_function("window.painted > window.pressed")
        driver.settle(page, 250)
        page.wait_for_function("performance.now() - window.painted > 250")
        times.append(page.evaluate("window.painted - window.pressed"))
    return float(median(times))


def bare_time(browser: Browser, url: str) -> float:
    with open_page(browser, url) as page:
        return press_time(page, SLIDERS[1])


def page_times(browser: Browser, url: str, title: str, table: Path | None) -> list[float]:
    page = open_page(browser, url)
    if table:
        driver.upload(page, table)
    driver.go_to(page, title)
    if title == "Walkthrough":  # Its start is nearly empty; a split is its fullest step.
        page.get_by_role("button", name="Next").click(click_count=2)
        driver.settle(page)
    times = [press_time(page, label) for label in SLIDERS]
    page.close()
    return times


def latency(browser: Browser, folder: Path, names: Sequence[str]) -> None:
    table = folder / "table.csv"
    friedman(20_000, 10).round(5).to_csv(table, index=False)
    columns = [f"{rows}: {label}" for rows in ("default", "20,000 rows") for label in SLIDERS]
    print_header("page", *columns, "bare page, ms")
    with (
        driver.serve() as ours,
        driver.serve(driver.streamlit_command(BARE), folder=folder) as bare,
    ):
        for name in names:
            peer = bare_time(browser, bare.url)
            times = [
                each
                for file in (None, table)
                for each in page_times(browser, ours.url, name.title(), file)
            ]
            print_row([name.title(), *(each / peer for each in times), round(peer)])


_COUNT_PICTURES = """() => {
  const frames = (window.frames_drawn = new Set());
  const count = () => requestAnimationFrame((time) => frames.add(time));
  const everything = { subtree: true, childList: true, attributes: true };
  new MutationObserver(count).observe(document.querySelector(".fit .plot"), everything);
}"""


def pictures_a_second(browser: Browser, url: str) -> float:
    """While the rate is dragged to and fro, so that each picture is of a newly trained model."""
    page = open_page(browser, url)
    page.evaluate(_COUNT_PICTURES)
    slider = driver.slider(page, "Learning rate")
    (left, y), (right, _) = driver.along(slider, 0.05), driver.along(slider, 0.95)
    sweep = [(left + (right - left) * step / 45, y) for step in (*range(45), *range(45, 0, -1))]
    start = time.perf_counter()
    driver.drag(page, sweep * 2, pause_ms=8)
    rate = page.evaluate("window.frames_drawn.size") / (time.perf_counter() - start)
    page.close()
    return float(rate)


def drags(browser: Browser, folder: Path) -> None:
    print_header("example", "pictures in the bare page's time", "pictures a second")
    with (
        driver.serve() as ours,
        driver.serve(driver.streamlit_command(BARE), folder=folder) as bare,
    ):
        for name in EXAMPLES:
            peer = bare_time(browser, bare.url)
            rate = pictures_a_second(browser, f"{ours.url}/?example={name}")
            print_row([name, rate * peer / 1000, round(rate)])


def start_time(browser: Browser, command: Sequence[str], folder: Path, is_cold: bool) -> float:
    """From starting the server to two drawn charts."""
    cache = {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=folder)} if is_cold else {}
    start = time.perf_counter()
    with driver.serve(command, environment=cache, folder=folder) as server:
        page = browser.new_page()
        page.goto(server.url)
        page.wait_for_function("document.querySelectorAll('.scatterlayer').length >= 2")
        elapsed = time.perf_counter() - start
        page.close()
    return elapsed


def start(browser: Browser, folder: Path) -> None:
    commands = {"gbdt-explorer": driver.COMMAND, "streamlit run": driver.streamlit_command()}
    print_header("start of", "warm, over the bare page", "cold over warm", "bare page, s")
    for name, command in commands.items():
        cases = [(driver.streamlit_command(BARE), False), (command, False), (command, True)]
        runs = [[start_time(browser, each, folder, cold) for each, cold in cases] for _ in range(3)]
        bare, warm, cold = map(median, zip(*runs, strict=True))
        print_row([name, warm / bare, cold / warm, bare])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", default=PAGES)
    with tempfile.TemporaryDirectory() as scratch, driver.chromium() as chromium:
        latency(chromium, Path(scratch), parser.parse_args().pages)
        drags(chromium, Path(scratch))
        start(chromium, Path(scratch))
