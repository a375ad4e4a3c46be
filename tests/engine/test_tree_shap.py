"""SHAP values against their definition, and against the libraries."""

import subprocess
import sys
from dataclasses import replace
from itertools import combinations
from math import comb

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from numpy.testing import assert_allclose

import gbdt_core as gbdt
from benchmarks.common import friedman
from gbdt_core.model.tree_nodes import Rule, Tree
from tests.conftest import train


def mixed_table(seed, n_rows=150):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(n_rows, 4)).round(1), columns=list("abcd"))
    table["kind"] = random.choice(list("pqrst"), n_rows)
    table["y"] = table.a * table.b + (table.kind < "r") * table.c + random.normal(size=n_rows)
    return table.mask((random.random(table.shape) < 0.1) & (table.columns != "y"))


def expected(node, row, known, weight):
    """A split on an unknown feature takes both ways, by their weights."""
    if node.is_leaf:
        return node.value
    sides = [expected(child, row, known, weight) for child in node.children]
    if node.rule.feature in known:
        return sides[not node.rule.goes_left(row[[node.rule.feature]])[0]]
    return np.average(sides, weights=[weight(child) for child in node.children])


def by_all_subsets(ensemble, row, weight=lambda node: node.n_rows):
    roots = [ensemble.tree(number + 1).root for number in range(ensemble.n_rounds)]
    features = range(len(row))
    worth = {
        frozenset(known): ensemble.rate * sum(expected(root, row, known, weight) for root in roots)
        for size in range(len(row) + 1)
        for known in combinations(features, size)
    }
    parts = [
        sum(
            (worth[known | {feature}] - worth[known]) / (len(row) * comb(len(row) - 1, len(known)))
            for known in worth
            if feature not in known
        )
        for feature in features
    ]
    return [*parts, ensemble.start[0] + worth[frozenset()]]


@pytest.mark.parametrize("depth", [1, 2, 3, 5, 8])
def test_values_are_those_of_all_subsets(depth):
    table = mixed_table(depth)
    model = train(table, n_trees=2, max_depth=depth, subsample=0.8)
    rows = table[table.isna().any(axis=1)][:3]
    wanted = [by_all_subsets(model.ensemble, row) for row in model.encode(rows)[0].T]
    assert_allclose(model.contributions(rows), wanted, atol=1e-12)


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "xgboost", "max_depth": 5, "min_gain": 4},
        {"method": "lightgbm", "max_depth": None},
    ],
)
def test_pruned_and_best_first_trees(settings):
    table = mixed_table(0)
    model = train(table, n_trees=2, **settings)
    wanted = [by_all_subsets(model.ensemble, row) for row in model.data.values.T[:2]]
    assert_allclose(model.contributions(table[:2]), wanted, atol=1e-12)


def test_other_weights_can_replace_row_counts_and_may_be_zero():
    model = train(mixed_table(0), n_trees=1, max_depth=4)
    weights = np.random.default_rng(0).random(len(model.tree(1).nodes))
    weights[3::4] = 0
    ensemble = replace(model.ensemble, node_weights=weights)
    baseline, parts = ensemble.contributions(model.data.values[:, :4], 0, 1)
    for row, found in zip(model.data.values.T, parts.T, strict=False):
        wanted = by_all_subsets(ensemble, row, lambda node: weights[node.index])
        assert_allclose([*found, baseline], wanted, atol=1e-12)


def test_a_chain_of_seventy_splits_on_sixty_features_adds_up():
    random = np.random.default_rng(0)
    model = train(friedman(50, 60), n_trees=70)
    chain = model.tree(1)
    for number in range(2, 71):
        chain = Tree.joined(Rule(number % 60, 0.98, False, False), chain, model.tree(number))
    ensemble, values = replace(model.ensemble, trees=(chain.flat,)), random.random((60, 300))
    baseline, parts = ensemble.contributions(values, 0, 1)
    assert_allclose(baseline + parts.sum(axis=0), ensemble.staged_scores(values, [1])[0, 0])


def test_values_are_lightgbms_on_the_same_trees():
    table = friedman(600, 6, few_values=True)
    rows = table.iloc[:, :-1]
    shape = {"max_depth": 4, "num_leaves": 16, "min_data_in_leaf": 20, "min_data_in_bin": 1}
    options = shape | {"verbose": -1, "num_threads": 1}
    theirs = lightgbm.train(options, lightgbm.Dataset(rows, table["y"]), 10)
    ours = train(table, n_trees=10, max_depth=4, min_samples_leaf=20)
    assert_allclose(ours.contributions(rows), theirs.predict(rows, pred_contrib=True), atol=1e-5)


def test_with_cover_as_weights_they_are_xgboosts():
    moons = gbdt.example_table("moons")
    ours = train(moons, method="xgboost", n_trees=6, max_depth=3, learning_rate=0.3)
    data = xgboost.DMatrix(ours.data.values.T, ours.fit.targets, nthread=1)
    options = {"objective": "binary:logistic", "tree_method": "exact", "max_depth": 3, "nthread": 1}
    theirs = xgboost.train(options, data, 6).predict(data, pred_contribs=True)
    covers = np.concatenate([tree.nodes["cover"] for tree in ours.ensemble.trees])
    ensemble = replace(ours.ensemble, node_weights=covers)
    assert_allclose(ensemble.contributions(ours.data.values, 0, 6)[1].T, theirs[:, :-1], atol=1e-5)


def test_they_add_up_for_every_loss_and_class(model):
    rows = model.data.table[::-1]
    scores = model.score(model.encode(rows)[0])
    for output, score in enumerate(scores):
        found = model.contributions(rows, model.output_name(output) or None)
        assert_allclose(found.sum(axis=1), score, atol=1e-12)
    assert list(found.columns) == [*model.features, "baseline"]
    assert found.index.equals(rows.index)
    assert model.contributions(rows[:0]).shape == (0, len(found.columns))


def test_early_stopping_explains_the_best_round():
    cars = gbdt.example_table("cars")
    model = train(cars, n_trees=99, learning_rate=0.8, max_depth=4, validation=0.2, patience=5)
    assert model.n_trees_used < model.n_trees
    assert_allclose(model.contributions(cars).sum(axis=1), model.predict(cars))


def test_a_feature_may_be_called_baseline_and_a_tree_may_be_one_leaf():
    table = pd.DataFrame({"baseline": [1, 2, 4], "y": [5.0, 5.0, 5.0]})
    assert train(table).contributions(table[:1]).to_numpy().tolist() == [[0, 5]]


def test_training_and_predicting_do_not_compile_it():
    code = (
        "import gbdt_core as gbdt; from gbdt_core.engine.tree_shap import _add_tree;"
        "table = gbdt.example_table('height'); gbdt.train(table).predict(table);"
        "assert not _add_tree.compiled.signatures"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
