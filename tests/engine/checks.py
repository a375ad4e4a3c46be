"""What the engine's tests share."""

import numpy as np
import pytest

from tests import reference

LOSSES = ("squared_error", "absolute_error", "log_loss")


def check_against_brute_force(model, table, loss):
    features, settings, booster = table[model.features], model.settings, model.booster
    training = booster.training_rows
    scores = np.repeat(booster.start[:, None], len(table), axis=1)
    for number in range(1, model.n_trees + 1):
        sample, after = booster.sample(number).tolist(), scores.copy()
        for output in range(len(scores)):
            residuals, leaf_value = reference.residuals_and_leaf(
                loss, booster.targets, scores, output
            )
            nodes = reference.grow(
                features, sample, residuals, training, settings.max_depth, settings.min_samples_leaf
            )
            tree = model.tree(number, output)
            assert sorted(tree.nodes["number"]) == sorted(nodes)
            for key, (name, rows) in nodes.items():
                node = tree.find(key)
                assert model.node_rows(number, key, output).tolist() == rows
                assert node["n_rows"] == len(rows)
                assert (None if node["stop"] else model.features[node["feature"]]) == name
                if name is None:
                    assert node["value"] == pytest.approx(leaf_value(rows), abs=1e-11)
            after[output] += (
                settings.learning_rate * tree.nodes["value"][tree.leaves(model.data.values)]
            )
        scores = after
    np.testing.assert_array_equal(scores, model.score(model.data.values))
    np.testing.assert_array_equal(scores, model.scores_after(model.n_trees))
