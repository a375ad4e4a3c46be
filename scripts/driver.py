"""Start the app on loopback and drive it in Chromium. For tests, benchmarks and pictures."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, Locator, Page, sync_playwright

ROOT = Path(__file__).parent.parent
COMMAND = (sys.executable, "-c", "from gbdt_core.cli import main; main()", "--no-browser", "--port")
HOW_TO_GET_A_BROWSER = (
    "No browser found. Install Chromium or Chrome, set CHROMIUM to its path, "
    "or run `.venv/bin/playwright install chromium`."
)
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


class NoBrowserError(Exception):
    pass


def streamlit_command(script: Path = ROOT / "streamlit_app.py") -> list[str]:
    """How a host starts an app."""
    flags = [
        "--server.headless=true",
        "--server.address=127.0.0.1",
        "--browser.gatherUsageStats=false",
    ]
    return [sys.executable, "-m", "streamlit", "run", str(script), *flags, "--server.port"]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@dataclass(frozen=True)
class Server:
    url: str
    pid: int
    log: Path


@contextmanager
def serve(
    command: Sequence[str] = COMMAND,
    port: int | None = None,
    environment: Mapping[str, str] | None = None,
    folder: Path = ROOT,
) -> Iterator[Server]:
    """`command` ends with its port option."""
    port, variables = port or free_port(), {**os.environ, **(environment or {})}
    url = f"http://127.0.0.1:{port}/{variables.get('STREAMLIT_SERVER_BASE_URL_PATH', '')}".rstrip(
        "/"
    )
    with tempfile.TemporaryDirectory() as scratch, (Path(scratch) / "log").open("w") as log:
        process = subprocess.Popen(
            [*command, str(port)], cwd=folder, env=variables, stdout=log, stderr=log
        )
        try:
            wait_until_up(url, process)
            yield Server(url, process.pid, Path(log.name))
        finally:
            process.kill()
            process.wait()


def wait_until_up(url: str, process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + 90
    while not _answers(url):
        if process.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"No server started at {url}.")
        time.sleep(0.02)


def _answers(url: str) -> bool:
    try:
        with urllib.request.urlopen(f"{url}/_stcore/health", timeout=2):
            return True
    except OSError:
        return False


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
        path = next(
            filter(None, map(shutil.which, [*names, playwright.chromium.executable_path])), None
        )
        if path is None:
            raise NoBrowserError(HOW_TO_GET_A_BROWSER)
        browser = playwright.chromium.launch(executable_path=path, args=_QUIET)
        try:
            yield browser
        finally:
            browser.close()


_IS_SETTLED = """quiet => {
  const busy = !document.querySelector('[data-test-script-state="notRunning"] h1')
    || document.querySelector('[data-stale="true"], [data-testid="stSkeleton"], .plot:empty');
  if (busy || !window.calmSince) window.calmSince = performance.now();
  if (performance.now() - window.calmSince < quiet) return false;
  window.calmSince = 0;
  return true;
}"""


def settle(page: Page, quiet_ms: int = 400) -> None:
    """Wait until the script has finished and stayed finished."""
    page.wait_for_function(_IS_SETTLED, arg=quiet_ms, timeout=120_000)


def go_to(page: Page, title: str) -> None:
    page.get_by_test_id("stSidebarNavLink").filter(has_text=title).dispatch_event("click")
    page.wait_for_function("title => document.title.startsWith(title)", arg=title)
    settle(page)


def upload(page: Page, path: Path) -> None:
    with page.expect_response(lambda response: "upload_file" in response.url):
        page.locator("input[type=file]").first.set_input_files(path)
    settle(page, 700)


def choose(page: Page, label: str, option: str) -> None:
    box = page.get_by_role("combobox", name=label)
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def slider(page: Page, label: str) -> Locator:
    return page.get_by_role("slider", name=label)


def centre(element: Locator) -> tuple[float, float]:
    box = element.evaluate("element => element.getBoundingClientRect().toJSON()")
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def along(control: Locator, share: float) -> tuple[float, float]:
    """The point that far along a slider."""
    box = control.evaluate("element => element.getBoundingClientRect().toJSON()")
    return box["x"] + 8 + share * (box["width"] - 16), box["y"] + box["height"] - 12


def drag(page: Page, path: Sequence[tuple[float, float]], pause_ms: float = 16) -> None:
    """Press at the first point and move through the others. The button stays down."""
    page.mouse.move(*path[0])
    page.mouse.down()
    for point in path[1:]:
        page.mouse.move(*point)
        page.wait_for_timeout(pause_ms)


def wait_to_reconnect(page: Page) -> None:
    """Until the page has noticed that its connection is gone, and has a new one."""
    connected = page.locator('[data-test-connection-state="CONNECTED"]')
    connected.wait_for(state="detached")
    connected.wait_for(timeout=120_000)
