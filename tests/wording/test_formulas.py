"""A printed formula, worked out as printed, gives its printed result."""

import math
import re
import statistics
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gbdt_core as gbdt
from gbdt_core.explain.receipts import Receipt
from gbdt_core.explain.round_arithmetic import Round, fitted_lines, start_line
from gbdt_core.explain.split_summary import SplitSummary, Verdict
from gbdt_core.wording.digits import number
from tests import reference
from tests.conftest import train

CALCULATOR = {
    "ln": math.log,
    "exp": math.exp,
    "sign": np.sign,
    "median": lambda *values: statistics.median(values),
}


def evaluate(text):
    """As a reader with a spreadsheet would. It shares no code with the formulas."""
    text = re.sub(r"[\d,]+ lower …, |, … [\d,]+ higher| \[.*?\]", "", text)
    text = re.sub(r"(?<=\d),(?=\d{3})", "", text)
    return eval(text.replace("−", "-").replace("×", "*").replace("²", "**2"), dict(CALCULATOR))


def assert_true_as_printed(line):
    result = Decimal(line.result.replace(",", ""))
    half_a_digit = 10.0 ** result.as_tuple().exponent / 2 if result else 5e-7
    assert abs(evaluate(line.numbers) - float(result)) <= half_a_digit * (1 + 1e-6), line


def lines_of(model, tree, output):
    step = Round(model, tree, output)
    yield start_line(model, output)
    yield from fitted_lines(model, model.ensemble.start, output, "f_0")
    for row in range(4):
        yield from (*step.residual_lines(row), step.update_line(row))
        yield from Receipt(model, model.data.values[:, row], output).lines()
    for leaf in (*step.tree.leaves, *step.tree.unpruned.leaves):
        yield from step.leaf_lines(leaf)
    for candidate in SplitSummary(model, tree, 1, output, most=6).candidates:
        yield from step.split_lines(step.tree.root, candidate.rule)


@pytest.mark.parametrize("loss", ["squared_error", "absolute_error", "log_loss"])
@given(
    seed=st.integers(0, 10**6),
    n_rows=st.sampled_from([4, 8, 30]),
    rate=st.sampled_from([0.01, 0.1, 0.123456789, 0.9, 1]),
    tree=st.sampled_from([1, 2, 8, 30, 200]),
    unit=st.sampled_from([1e-7, 1, 1, 1e6]),
)
def test_every_formula_is_true_as_printed(loss, seed, n_rows, rate, tree, unit):
    table = reference.random_table(seed, n_rows, loss)
    table["y"] *= 1 if loss == "log_loss" else unit
    settings = {"loss": loss, "n_trees": tree, "learning_rate": rate, "max_depth": 2}
    model = train(table, features=table.columns[:-1], **settings)
    for line in lines_of(model, tree, model.loss.n_outputs - 1):
        assert_true_as_printed(line)


@pytest.mark.parametrize("method", ["xgboost", "lightgbm"])
@given(
    seed=st.integers(0, 10**6),
    n_rows=st.sampled_from([4, 8, 30]),
    loss=st.sampled_from(["squared_error", "log_loss"]),
    rate=st.sampled_from([0.1, 0.123456789, 1]),
    tree=st.sampled_from([1, 2, 8, 200]),
    unit=st.sampled_from([1e-7, 1, 1, 1e6]),
    l2=st.sampled_from([0, 1, 1 / 3]),
    limit=st.sampled_from(
        [{}, {"min_cover": 0}, {"min_gain": 0.7}, {"max_step": 0.2}, {"start": 0.5}]
    ),
)
def test_gains_are_true_as_printed(method, seed, n_rows, loss, rate, tree, unit, l2, limit):
    table = reference.random_table(seed, n_rows, loss)
    table["y"] *= 1 if loss == "log_loss" else unit
    settings = {"loss": loss, "n_trees": tree, "learning_rate": rate, "max_depth": 2, "l2": l2}
    model = train(table, features=table.columns[:-1], method=method, **settings, **limit)
    for line in lines_of(model, tree, model.loss.n_outputs - 1):
        assert_true_as_printed(line)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("penguins", {"n_trees": 200, "learning_rate": 0.2, "max_depth": 2, "validation": 0.2}),
        ("height", {"n_trees": 8, "learning_rate": 0.9, "loss": "absolute_error"}),
        ("height", {"n_trees": 14, "learning_rate": 0.9, "max_depth": 2}),
    ],
)
def test_late_rounds_keep_their_digits(name, settings):
    model = train(gbdt.example_table(name), **settings)
    for line in lines_of(model, model.n_trees, 0):
        assert_true_as_printed(line)
    summary = SplitSummary(model, model.n_trees, 1, 0)
    totals = summary.loss_format().texts(summary.table()["total"].to_numpy())
    winner = totals[summary.candidates.index(summary.winner)]
    losers = [
        text
        for text, each in zip(totals, summary.candidates, strict=True)
        if each.verdict is Verdict.LOSES
    ]
    assert all(float(winner) < float(loser) for loser in losers) and losers


def test_a_capped_leaf_says_so():
    model = train(pd.DataFrame({"x": range(40), "y": [0] * 39 + [1]}), n_trees=1)
    line = Round(model, 1).leaf_line(model.tree(1).nearest(3))
    assert str(line) == "leaf 3 (capped) = min(0.975 / 0.024375, 10) = 10"
    assert line.symbols == "min(sum of res_1 / sum of p(1 − p), leaf cap)"


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (1.58761525, "1.5876"),
        (0.22275, "0.2228"),
        (-0.025, "-0.025"),
        (1195.4167, "1195.42"),
        (206211.3, "206,211"),
        (1.2e-7, "1.2e-07"),
    ],
)
def test_numbers_are_rounded_as_by_hand(value, text):
    assert number(value) == text


@pytest.mark.parametrize("loss", ["squared_error", "absolute_error", "log_loss"])
def test_the_sides_lose_what_the_split_table_says(loss):
    table = reference.random_table(7, 28, loss)
    model = train(table, features=table.columns[:-1], loss=loss, n_trees=3, max_depth=2)
    for candidate in SplitSummary(model, 3, 1, 0).candidates:
        losses = [side.score for side in Round(model, 3).sides(model.tree(3).root, candidate.rule)]
        assert losses == pytest.approx(list(candidate.scores), abs=1e-12)
