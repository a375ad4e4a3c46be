"""Remake the README's screenshot and animation from the running app."""

import io

from PIL import Image
from playwright.sync_api import Page

from scripts import driver

DOCS = driver.ROOT / "docs"


def screenshot(page: Page) -> Image.Image:
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def overview(page: Page, url: str) -> None:
    page.goto(url)
    driver.settle(page, 1500)
    screenshot(page).save(DOCS / "overview.png")


def playing(page: Page, url: str) -> None:
    """Some rounds, and then higher learning rates."""
    page.goto(f"{url}/?example=wave&trees=20&held_out=0")
    driver.settle(page, 1500)
    frames = [screenshot(page)]
    for label, keys in (("Round", ["ArrowRight"] * 9), ("Learning rate", ["PageUp"] * 7)):
        for key in keys:
            driver.slider(page, label).press(key)
            driver.settle(page, 200)
            frames.append(screenshot(page))
    first, *others = (frame.quantize(128, dither=Image.Dither.NONE) for frame in frames)
    durations = [1200, *[450] * (len(others) - 1), 1500]
    first.save(
        DOCS / "playing.gif", save_all=True, append_images=others, duration=durations, loop=0
    )


if __name__ == "__main__":
    with driver.serve() as server, driver.chromium() as chromium:
        for make in (overview, playing):
            make(chromium.new_page(viewport={"width": 1280, "height": 720}), server.url)
