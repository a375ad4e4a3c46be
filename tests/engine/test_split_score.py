"""The kernel's score against the equation that it cites."""

from fractions import Fraction

import pytest

from gbdt_core.model.split_criterion import side_loss, total_loss
from tests import reference
from tests.conftest import train


@pytest.mark.parametrize("seed", range(6))
def test_a_gain_is_the_rise_in_squared_sums_over_weights(seed):
    table = reference.random_table(seed, 120)
    model = train(table, "y", features=table.columns[:-1], n_trees=1, max_depth=4)
    residuals, nodes = model.fit.slopes_before(1).residuals[0], model.tree(1).nodes

    def similarity(node):
        rows = model.fit.rows_of(1, node)
        return sum(map(Fraction, residuals[rows])) ** 2 / len(rows)

    assert len(nodes) > 1
    for node in (node for node in nodes if not node.is_leaf):
        left, right = node.children
        gain = similarity(left) + similarity(right) - similarity(node)
        assert node.gain == pytest.approx(float(gain), rel=1e-10)


@pytest.mark.parametrize("seed", range(12))
def test_the_kernel_is_a_fast_path_of_the_criterion(seed):
    table = reference.random_table(seed, 300)
    model = train(table, "y", features=table.columns[:-1], n_trees=2, max_depth=3)
    for node in (node for node in model.tree(2).nodes if not node.is_leaf):
        listed, rows = model.split_table(2, node.number), model.fit.rows_of(2, node)
        terms = model.fit.terms_before(2, 0).of(rows)
        residuals = terms.residuals
        totals, node_loss = listed.query("allowed")["total_loss"], side_loss(residuals)
        first_best = model.criterion.ties(totals.min(), totals, terms).idxmax()
        assert listed["chosen"][first_best]
        is_left = node.rule.goes_left(model.data.values[node.rule.feature, rows])
        assert node_loss - total_loss(residuals, is_left) == pytest.approx(node.gain)
