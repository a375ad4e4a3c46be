"""Whole runs against scikit-learn, and beside each other."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor

from tests import reference
from tests.conftest import train


def exact_in_float32(n_rows, seed):
    random = np.random.default_rng(seed)
    features = pd.DataFrame(random.integers(0, 2**16, (n_rows, 4)) / 64, columns=list("abcd"))
    features["e"] = random.integers(0, 5, n_rows)
    signal = np.sin(features["a"] / 100) + features["b"] / 500 * features["e"] / 3
    return features, signal + random.normal(0, 0.4, n_rows)


@pytest.mark.parametrize(
    ("n_rows", "depth", "min_rows"), [(50, 1, 1), (700, 4, 1), (3000, 8, 3), (40_000, 5, 1)]
)
def test_training_predictions_match_scikit_learn(n_rows, depth, min_rows):
    features, y = exact_in_float32(n_rows, n_rows)
    settings = {"learning_rate": 0.3, "max_depth": depth, "min_samples_leaf": min_rows}
    theirs = GradientBoostingRegressor(n_estimators=8, **settings).fit(features, y)
    ours = train(features.assign(y=y), n_trees=8, **settings)
    np.testing.assert_allclose(ours.predict(features), theirs.predict(features), atol=1e-10)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_training_probabilities_match_scikit_learn(n_classes):
    features, y = exact_in_float32(900, 1)
    labels = pd.qcut(y, n_classes, labels=False)
    theirs = GradientBoostingClassifier(
        n_estimators=12, max_depth=2, min_samples_leaf=15, random_state=0
    )
    ours = train(
        features.assign(y=labels), loss="log_loss", n_trees=12, max_depth=2, min_samples_leaf=15
    )
    expected = theirs.fit(features, labels).predict_proba(features)
    np.testing.assert_allclose(ours.predict_proba(features), expected, atol=1e-10)


def test_midpoints_send_new_rows_as_scikit_learn_does():
    features, y = exact_in_float32(400, 2)
    new_rows, _ = exact_in_float32(400, 3)
    theirs = GradientBoostingRegressor(n_estimators=10, max_depth=2, min_samples_leaf=10).fit(
        features, y
    )
    ours = train(
        features.assign(y=y), n_trees=10, max_depth=2, min_samples_leaf=10, threshold="midpoint"
    )
    new_rows += 1 / 256  # Off every midpoint, where scikit-learn's <= would differ.
    np.testing.assert_allclose(ours.predict(new_rows), theirs.predict(new_rows), atol=1e-10)


def test_threads_do_not_disturb_each_other():
    tables = [reference.random_table(seed, 2000) for seed in range(6)]

    def fit(table):
        return train(table, n_trees=30, max_depth=4).stages().to_numpy()

    with ThreadPoolExecutor(6) as pool:
        for table, together in zip(tables, pool.map(fit, tables), strict=True):
            np.testing.assert_array_equal(together, fit(table))
