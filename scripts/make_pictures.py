"""Remake the README's screenshot and animation from the running app."""

import io

from PIL import Image
from playwright.sync_api import Browser

from scripts import driver

DOCS = driver.ROOT / "docs"
_SHOW_FRAME = """(plot, index) => Plotly.animate(plot, [plot._transitionData._frames[index].name],
  { mode: "immediate", frame: { duration: 0, redraw: true }, transition: { duration: 0 } })"""


def overview(browser: Browser, url: str) -> None:
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.goto(url)
    driver.settle(page, 1500)
    page.screenshot(path=DOCS / "overview.png")


def convergence(browser: Browser, url: str) -> None:
    page = browser.new_page(viewport={"width": 1100, "height": 1000})
    page.goto(f"{url}/convergence?example=wave&trees=25")
    driver.settle(page, 1500)
    plot, frames = page.locator(".st-key-animation .js-plotly-plot"), []
    for index in range(plot.evaluate("plot => plot._transitionData._frames.length")):
        plot.evaluate(_SHOW_FRAME, index)
        page.wait_for_timeout(250)
        frames.append(Image.open(io.BytesIO(plot.screenshot())).convert("RGB").quantize(64))
    durations = [300] * (len(frames) - 1) + [2000]
    frames[0].save(
        DOCS / "convergence.gif",
        save_all=True,
        append_images=frames[1:],
        duration=durations,
        loop=0,
    )


if __name__ == "__main__":
    with driver.serve() as server, driver.chromium() as chromium:
        overview(chromium, server.url)
        convergence(chromium, server.url)
