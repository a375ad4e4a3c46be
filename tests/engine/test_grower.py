"""Whole trees against the brute-force reference."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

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


@pytest.mark.parametrize("method", ["classic", "xgboost", "lightgbm"])
@given(
    seed=st.integers(0, 10**6),
    n_rows=st.integers(4, 60),
    loss=st.sampled_from(["squared_error", "log_loss"]),
    shape=st.sampled_from([(1, None), (3, None), (3, 5), (None, 2), (None, 7)]),
    l2=st.sampled_from([0, 1, 7.5]),
    min_gain=st.sampled_from([0, 0, 0.5, 2]),
    min_cover=st.sampled_from([0, 0.001, 1, 2]),
    min_rows=st.sampled_from([1, 1, 3]),
    subsample=st.sampled_from([1, 1, 0.7]),
    start=st.sampled_from([None, None, 0.5]),
    threshold=st.sampled_from(["observed", "midpoint"]),
)
def test_every_methods_rules_match_brute_force(
    method,
    seed,
    n_rows,
    loss,
    shape,
    l2,
    min_gain,
    min_cover,
    min_rows,
    subsample,
    start,
    threshold,
):
    table = reference.random_table(seed, n_rows, loss)
    model = train(
        table, features=table.columns[:-1], method=method, loss=loss, n_trees=2, learning_rate=0.5,
        max_depth=shape[0], max_leaves=shape[1], l2=l2, min_gain=min_gain, min_cover=min_cover,
        min_samples_leaf=min_rows, subsample=subsample, start=start, threshold=threshold,
    )  # fmt: skip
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
    tree = model.fit.grow(1, 0, model.fit.training_rows, depth)
    assert len(set(tree.leaf_indexes(model.data.values))) == len(table)
    return tree


def test_a_tree_can_be_deeper_than_any_machine_number_counts():
    # Alternating targets are split off one row at a time.
    table = pd.DataFrame({"x": np.arange(80.0), "y": np.arange(80) % 2 * 1.0})
    tree = grow_deep(table, 100)
    leaf = tree.leaves[-1]
    assert leaf.depth == 79 == len(leaf.path) - 1 == leaf.number.bit_length() - 1
    assert tree.nearest(leaf.number) == leaf == tree.nearest(4 * leaf.number + 1)
    assert leaf.number in tree.leaf_numbers(table[["x"]].to_numpy().T).tolist()


def test_a_tree_can_have_more_nodes_than_16_bits_count():
    x = np.arange(2.0**16)
    assert len(grow_deep(pd.DataFrame({"x": x, "y": x}), 30).flat.nodes) == 2**17 - 1


@pytest.mark.parametrize("loss", LOSSES)
def test_capped_leaves_match_brute_force(loss):
    table = reference.random_table(3, 40, loss)
    model = train(table, features=table.columns[:-1], loss=loss, max_depth=3, max_step=0.4)
    assert 0.4 in [abs(leaf.value) for leaf in model.tree(1).leaves]
    check_against_brute_force(model, table, loss)
