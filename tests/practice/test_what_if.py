"""Trees grown from a chosen root."""

import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gbdt_core as gbdt
from gbdt_core.explain.round_arithmetic import Round
from gbdt_core.explain.split_summary import SplitSummary
from gbdt_core.practice import what_if
from tests.conftest import train


def test_forcing_the_winner_regrows_the_same_tree(model):
    step, summary = Round(model, 2), SplitSummary(model, 2, 1, 0)
    regrown = what_if.grow_from(step, summary.winner.rule)
    assert_array_equal(regrown.leaf_numbers(model.data.values), step.leaf_numbers)
    assert_allclose(regrown.leaf_values(model.data.values), step.leaf_values)
    assert what_if.outcome(step, regrown).training_loss == pytest.approx(
        model.losses["training"][2]
    )


def test_forcing_a_loser(height):
    step = Round(train(height), 1)
    other = what_if.outcome(
        step, what_if.grow_from(step, SplitSummary(step.model, 1, 1, 0).candidates[1].rule)
    )
    assert_allclose([node.value for node in other.tree.nodes], [0, -0.375, 0.125], atol=1e-12)
    assert other.split_loss == pytest.approx(0.14)


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "xgboost", "max_depth": 4, "min_gain": 60},
        {"method": "lightgbm", "max_depth": None, "max_leaves": 9},
        {"max_depth": 5, "max_leaves": 2},
    ],
)
def test_the_winner_regrows_the_same_tree_under_every_limit(settings):
    model = train(gbdt.example_table("cars"), **settings)
    step = Round(model, 2)
    regrown = what_if.grow_from(step, step.tree.root.rule)
    assert_array_equal(regrown.leaf_numbers(model.data.values), step.leaf_numbers)
    assert_allclose(regrown.leaf_values(model.data.values), step.leaf_values)
