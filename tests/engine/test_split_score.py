"""The kernel's score against the equation that it cites."""

from fractions import Fraction

import pytest

from tests import reference
from tests.conftest import train


@pytest.mark.parametrize("seed", range(6))
def test_a_gain_is_the_rise_in_squared_sums_over_weights(seed):
    table = reference.random_table(seed, 120)
    model = train(table, "y", features=table.columns[:-1], n_trees=1, max_depth=4)
    residuals, nodes = model.slopes_before(1).residuals[0], model.tree(1).nodes

    def similarity(node):
        rows = model.node_rows(1, int(node["number"]))
        return sum(map(Fraction, residuals[rows])) ** 2 / len(rows)

    assert len(nodes) > 1
    for node in nodes[nodes["stop"] == 0]:
        left, right = nodes[node["left"]], nodes[node["left"] + 1]
        gain = similarity(left) + similarity(right) - similarity(node)
        assert node["gain"] == pytest.approx(float(gain), rel=1e-10)
