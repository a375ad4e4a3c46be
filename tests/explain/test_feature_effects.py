"""Importance and dependence, against brute force."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import gbdt_core as gbdt
from gbdt_core.explain import feature_effects
from gbdt_core.figures import (
    feature_figures,
)
from tests.checks import predicted, traces
from tests.conftest import train


def test_importance_is_the_loss_that_splits_remove(model):
    expected = dict.fromkeys(model.features, 0.0)
    for tree in range(1, model.n_trees + 1):
        for output in range(model.loss.n_outputs):
            for node in (
                each.number for each in model.tree(tree, output).nodes if not each.is_leaf
            ):
                table = model.split_table(tree, node, model.output_name(output) or None)
                winner = table[table["chosen"]].iloc[0]
                expected[winner["feature"]] += table["total_loss"][0] - winner["total_loss"]
    removed = feature_effects.loss_removed(model)
    assert removed.to_dict() == pytest.approx(expected)
    assert_allclose(
        traces(feature_figures.importance_bars(removed, "", "red"))[""]["x"],
        removed,
    )


def test_shuffling_measures_what_the_model_needs():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(4000, 2)), columns=["used", "noise"]).eval("y = used")
    rises = feature_effects.permutation_importance(gbdt.train(table, validation=0.25))
    assert rises["used"] == pytest.approx(2, rel=0.15)  # Twice the variance.
    assert abs(rises["noise"]) < 0.01


def test_partial_dependence_is_a_brute_force_average(model):
    for index, feature in enumerate(model.ensemble.features):
        dependence = feature_effects.partial_dependence(model, index, 0, None)
        rows = model.data.table.iloc[dependence.rows]
        cells = [
            feature.categories[int(value)] if feature.categories else value
            for value in dependence.grid
        ]
        expected = [predicted(model, rows.assign(**{feature.name: cell})).mean() for cell in cells]
        drawn = traces(feature_figures.dependence_curves(model, dependence, 0, 3))["average"]["y"]
        assert_allclose(drawn[: len(expected)], expected)


def test_dependence_on_many_categories_finds_the_extremes_and_the_blank():
    sizes = np.r_[np.full(25, 40), 12, 12, np.full(30, 2)]
    towns = pd.Series(np.repeat([f"t{each}" for each in range(len(sizes))], sizes))
    table = pd.DataFrame({"town": towns.mask(towns == "t3")})
    table["y"] = towns.map({"t25": 50, "t26": -30, "t3": 9}).fillna(0)
    model = train(table, n_trees=30, max_depth=3, learning_rate=0.5)
    found, everyone = feature_effects.partial_dependence(model, 0, 0, None), model.predict(table)
    assert found.is_whole and found.span == pytest.approx((everyone.min(), everyone.max()))
    drawn = traces(feature_figures.dependence_curves(model, found, 0, None))
    assert drawn["if blank"]["y"][0] == pytest.approx(model.predict({"town": None})[0])
