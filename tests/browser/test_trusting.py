"""An analyst's journey: settings, the worst miss, its reasons, and a script that runs."""

import re
import subprocess
import sys

import numpy as np
import pytest
from playwright.sync_api import expect

import gbdt_core as gbdt
from scripts import driver
from scripts.driver import go_to, settle
from tests.browser.conftest import grid_with, handle, main


def test_from_the_rate_to_a_script_that_runs(server, visitor, tmp_path):
    page = visitor(f"{server.url}/convergence?example=cars&convergence_tab=rates")
    best = page.locator(".primary").get_by_role("button", name="Use rate")
    rate, n_trees = re.findall(r"[\d.]+", best.inner_text())
    best.click()
    expect(driver.slider(page, "Trees")).to_have_attribute("aria-valuenow", n_trees)

    table = gbdt.example_table("cars")
    model = gbdt.train(
        table, "mpg", n_trees=int(n_trees), learning_rate=float(rate), validation=0.2
    )
    errors = np.abs(table["mpg"].to_numpy() - model.predict(table)) * model.held_out
    worst, second = np.argsort(-errors)[:2] + 1
    go_to(page, "Misses")
    expect(main(page)).to_contain_text(f"Why row {worst} gets")
    grid_with(page, "predicted").locator("tbody tr").nth(1).click()
    expect(main(page)).to_contain_text(f"Why row {second} gets")

    go_to(page, "Share")
    for label in ("Its data", "The script"):
        with page.expect_download() as download:
            page.get_by_role("button", name=label).click()
        download.value.save_as(file := tmp_path / download.value.suggested_filename)
    run = subprocess.run(
        [sys.executable, file], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert "RMSE" in run.stdout


@pytest.mark.parametrize("example", ["moons", "penguins"])
def test_the_threshold_moves_rows_between_cells(server, visitor, example):
    page = visitor(f"{server.url}/misses?example={example}")
    driver.slider(page, "above a probability of").press("End")
    settle(page)
    expect(handle(page, "Actually")).to_have_count(4)
    counts = [
        each.get_attribute("aria-label").rpartition(" ")[2]
        for each in handle(page, "Actually").all()
    ]
    assert counts[1] == counts[3] == "0"
    handle(page, "Actually").first.click()
    expect(page.locator(".st-key-cell_rows tbody tr")).to_have_count(int(counts[0]))
