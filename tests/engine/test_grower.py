"""Whole trees against the brute-force reference."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbdt_core.engine.flat_trees import leaves_by_tree, pack
from tests import reference
from tests.conftest import train
from tests.engine.checks import LOSSES, check_against_brute_force


@pytest.mark.parametrize("loss", LOSSES)
@given(
    seed=st.integers(0, 10**6),
    n_rows=st.integers(4, 70),
    depth=st.integers(1, 4),
    min_rows=st.sampled_from([1, 1, 2, 5]),
    subsample=st.sampled_from([1, 1, 0.7]),
    validation=st.sampled_from([0, 0, 0.2]),
    threshold=st.sampled_from(["observed", "midpoint"]),
)
def test_trees_match_brute_force(
    loss, seed, n_rows, depth, min_rows, subsample, validation, threshold
):
    table = reference.random_table(seed, n_rows, loss)
    model = train(
        table,
        features=table.columns[:-1],
        loss=loss,
        n_trees=2,
        learning_rate=0.5,
        max_depth=depth,
        min_samples_leaf=min_rows,
        subsample=subsample,
        validation=validation,
        threshold=threshold,
    )
    check_against_brute_force(model, table, loss)


def test_depth_two_learns_xor():
    table = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [2.0, 3, 3, 2]})
    assert train(table, n_trees=1, max_depth=2, learning_rate=1).predict(table).tolist() == [
        2,
        3,
        3,
        2,
    ]


def test_rounding_is_not_split(height):
    model = train(height, n_trees=2, max_depth=2, learning_rate=1)
    assert len(model.tree(2).nodes) == 1


def grow_deep(table, depth):
    """Deeper than the settings allow."""
    model = train(table, "y", features=["x"], n_trees=1)
    grower = model.booster.make_grower(depth)
    tree = grower.fit(model.slopes_before(1), 0, model.booster.training_rows)
    leaves = tree.leaves(model.data.values)
    np.testing.assert_array_equal(leaves, grower.leaf_of_row)
    np.testing.assert_array_equal(leaves, leaves_by_tree(pack([tree]), model.data.values)[0])
    assert len(set(leaves)) == len(table)
    return tree.nodes


def test_a_tree_can_be_deeper_than_16_bit_numbers_reach():
    # Alternating targets are split off one row at a time.
    nodes = grow_deep(pd.DataFrame({"x": np.arange(80.0), "y": np.arange(80) % 2 * 1.0}), 100)
    assert nodes["depth"].max() == 79
    splits = nodes[nodes["stop"] == 0]
    for side in range(2):
        np.testing.assert_array_equal(nodes["depth"][splits["left"] + side], splits["depth"] + 1)


def test_a_tree_can_have_more_nodes_than_16_bits_count():
    x = np.arange(2.0**16)
    assert len(grow_deep(pd.DataFrame({"x": x, "y": x}), 30)) == 2**17 - 1
