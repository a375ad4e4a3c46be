"""What the engine's tests share."""

import numpy as np
import pytest

from tests import reference

LOSSES = ("squared_error", "absolute_error", "log_loss")


def check_against_brute_force(model, table, loss):
    features, settings, fit = table[model.features], model.settings, model.fit
    cap = settings.max_step or np.inf
    training = fit.training_rows
    scores = np.repeat(model.ensemble.start[:, None], len(table), axis=1)
    for number in range(1, model.n_trees + 1):
        sample, after = fit.sample(number).tolist(), scores.copy()
        for output in range(len(scores)):
            residuals, leaf_value = reference.residuals_and_leaf(loss, fit.targets, scores, output)
            h = reference.curvatures(settings.method, loss, scores, output)
            nodes, order = reference.grow(features, sample, residuals, h, training, settings)
            tree = model.tree(number, output)
            assert [node.number for node in tree.nodes] == sorted(nodes)
            for key, (name, rows, gain) in nodes.items():
                node = tree.nearest(key)
                assert fit.rows_of(number, node).tolist() == rows
                assert node.n_rows == len(rows)
                assert (None if node.is_leaf else model.features[node.rule.feature]) == name
                assert (node.gain, node.cover) == pytest.approx(
                    (float(gain), h[rows].sum()), abs=1e-9
                )
                if name is None:
                    is_classic = settings.method == "classic"
                    value = (
                        leaf_value(rows)
                        if is_classic
                        else residuals[rows].sum() / (h[rows].sum() + settings.l2)
                    )
                    assert node.value == pytest.approx(np.clip(value, -cap, cap), abs=1e-11)
                elif settings.max_leaves:
                    assert node.split_order == order.index(key) + 1
            after[output] += settings.learning_rate * tree.leaf_values(model.data.values)
        scores = after
    np.testing.assert_array_equal(scores, model.score(model.data.values))
    np.testing.assert_array_equal(scores, model.fit.scores_after(model.n_trees))


def assert_same_trees(model, other, rtol=0, atol=0):
    """Bit for bit, unless a tolerance is given."""
    forest, other_forest = model.ensemble._forest, other.ensemble._forest
    for field in forest.nodes.dtype.names:
        own, expected = (each.nodes[field].astype(float) for each in (forest, other_forest))
        np.testing.assert_allclose(own, expected, rtol, atol, err_msg=field)
    np.testing.assert_array_equal(forest.codes, other_forest.codes)
    np.testing.assert_allclose(model.losses, other.losses, rtol, atol)
