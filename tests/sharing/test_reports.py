"""The worked solution."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

import gbdt_core as gbdt
from gbdt_core.sharing import reports
from tests.conftest import NEW_PERSON, train

pytestmark = pytest.mark.filterwarnings("ignore::gbdt_core.InputWarning")


def test_the_worked_solution_has_every_step(height):
    page = reports.worked_solution(train(height), "height", pd.DataFrame([NEW_PERSON])).decode()
    for text in (
        "= 1.475",
        "-0.375",
        "0.186667",
        "age &lt; 21",
        "Round 5",
        "1.362385",
        "Prediction: 1.5876",
    ):
        assert text in page
    assert "http:" not in page and "<script" not in page


def test_users_text_stays_text_in_the_report():
    mark = "<img src=x onerror=alert(1)>"
    table = pd.DataFrame({mark: [f"{mark}a", "b", "b"], f"y{mark}": [f"{mark}c", "d", "e"]})
    page = reports.worked_solution(train(table), mark, table).decode()
    assert "<img" not in page and "&lt;img" in page


def test_the_worked_solution_says_what_it_leaves_out():
    cars = gbdt.example_table("cars")
    page = reports.worked_solution(
        train(cars, n_trees=1, max_depth=4), "cars", cars.head(10)
    ).decode()
    assert "The first 8 of this tree&#39;s 16 leaves" in page and "The first 3 of 10 rows" in page


def test_a_worked_solution_keeps_no_array_of_its_rounds():
    table = pd.DataFrame(np.random.default_rng(0).random((40_000, 3)), columns=list("aby"))
    peaks = []
    for n_trees in (3, 30):
        model = train(table, n_trees=n_trees, max_depth=2)
        tracemalloc.start()
        reports.worked_solution(model, "mine", table.head(1))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]
