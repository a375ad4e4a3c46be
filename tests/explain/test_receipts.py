"""Receipts add up."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from numpy.testing import assert_allclose

from gbdt_core.explain.receipts import Receipt
from gbdt_core.explain.row_tables import trail
from gbdt_core.figures import (
    receipt_figures,
)
from tests.conftest import train


def test_a_receipt_adds_up_by_tree_and_by_feature(model):
    output = model.loss.n_outputs - 1
    for row in (0, 3, 200):
        bill = Receipt(model, model.data.values[:, row], output)
        baseline, parts = bill.by_feature()
        score = model.stages().iloc[row, -1]
        assert_allclose(
            [bill.totals[-1], baseline + parts.sum(), trail(model, row, output)["f"].iloc[-1]],
            score,
        )
        for figure in (receipt_figures.by_tree(bill), receipt_figures.by_feature(bill)):
            go.Figure(figure)
            bars = figure["data"][1]
            assert_allclose(bars["base"][0] + np.sum(bars["x"]), score)


def test_parts_by_feature_on_the_height_table(height):
    model = train(height, n_trees=1, max_depth=2, learning_rate=1)
    baseline, parts = Receipt(model, np.array([5.0, 20.0]), 0).by_feature()
    assert (baseline, parts.to_dict()) == (pytest.approx(1.475), pytest.approx({"age": -0.375}))


def test_bars_by_feature_are_shap_values_labelled_with_the_rows_cells():
    table = {"size": [1 / 3, 2, 3, 4], "<b>": ["x", None, "x", None], "y": [1, 5, 3, 9]}
    model = train(table := pd.DataFrame(table), max_depth=2)
    for row, cells in enumerate(
        [{"size = 0.333333", "&lt;b&gt; = x"}, {"size = 2", "&lt;b&gt; = blank"}]
    ):
        bill = Receipt(model, model.data.values[:, row])
        parts = bill.by_feature()[1]
        assert_allclose(parts, model.contributions(table).loc[row, parts.index])
        labels = receipt_figures.by_feature(bill)["layout"]["yaxis"]["ticktext"][1:-1]
        assert {label.partition(":")[0] for label in labels} == cells
