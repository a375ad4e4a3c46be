"""The engine against independent answers."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor

from gbdt_core.engine.losses import make_loss
from gbdt_core.engine.sampling import draw
from tests import reference
from tests.conftest import train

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


@pytest.mark.parametrize("seed", range(6))
def test_cuts_inside_bins_match_brute_force(seed):
    table = reference.random_table(seed, 220)
    table.insert(0, "dense", np.random.default_rng(seed).normal(size=220).round(2))
    table.loc[::9, "dense"] = np.nan
    check_against_brute_force(train(table, n_trees=1, max_depth=3), table, "squared_error")


@given(seed=st.integers(0, 10**6), n_rows=st.integers(4, 60), min_rows=st.integers(1, 3))
def test_split_tables_match_brute_force(seed, n_rows, min_rows):
    table = reference.random_table(seed, n_rows)
    model = train(
        table, features=table.columns[:-1], n_trees=2, max_depth=2, min_samples_leaf=min_rows
    )
    residuals = (table["y"] - model.stages()["f_1"]).to_numpy()
    for node in model.tree(2).nodes:
        number = int(node["number"])
        rows = model.node_rows(2, number).tolist()
        listed = model.split_table(2, number)
        expected = list(reference.split_losses(table[model.features], rows, residuals, table.index))
        assert listed["feature"].tolist() == [each[0] for each in expected]
        assert listed["left_rows"].tolist() == [len(each[1]) for each in expected]
        losses = [[float(left), float(right)] for _, _, left, right in expected]
        np.testing.assert_allclose(listed[["left_loss", "right_loss"]], losses, atol=1e-11)
        assert listed["chosen"].sum() == (not node["stop"])
        if not node["stop"]:
            chosen = listed.index[listed["chosen"]][0]
            assert expected[chosen][1] == model.node_rows(2, 2 * number).tolist()
            assert (listed.index[listed["tied"]] > chosen).all()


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


@pytest.mark.parametrize(("name", "n_classes"), [*((name, 2) for name in LOSSES), ("log_loss", 5)])
def test_residuals_are_the_negative_gradient(name, n_classes):
    loss, random = make_loss(name, n_classes), np.random.default_rng(0)
    targets = random.integers(0, n_classes, 40).astype(float)
    scores = random.normal(0, 2, (loss.n_outputs, 40))
    for output, step in enumerate(1e-6 * np.eye(loss.n_outputs)[:, :, None]):
        rise = (
            loss.slopes(targets, scores + step).losses - loss.slopes(targets, scores - step).losses
        )
        expected = -loss.slope_factor * rise / 2e-6
        np.testing.assert_allclose(
            loss.slopes(targets, scores).residuals[output], expected, atol=1e-7
        )


def test_ties_are_found_among_small_residuals_beside_huge_ones():
    small = np.array([0.1, 0.3, 0.3, 0.1]) * 1e-4
    table = pd.DataFrame({"x": range(6), "y": [*small, -1e6, 1e6]})
    table["group"] = [1, 1, 1, 1, 0, 2]
    model = train(table[["group", "x", "y"]], "y", n_trees=1, max_depth=3)
    (node,) = [each for each in model.tree(1).nodes if each["n_rows"] == 4]
    assert node["threshold"] == 1
    assert model.split_table(1, int(node["number"])).query("tied")["threshold"].tolist() == [3]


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


def test_draws_are_uniform_and_fixed_for_ever():
    rows = np.arange(10, dtype=np.uint32)
    draws = np.array([draw(rows, 3, 0, stream) for stream in range(3000)])
    assert np.abs(np.bincount(draws.ravel()) - 900).max() < 100
    assert (np.diff(draws.astype(int)) > 0).all()
    assert draw(rows, 3, 7, 1).tolist() == [0, 5, 9]  # Saved projects rely on this stream.


def test_threads_do_not_disturb_each_other():
    tables = [reference.random_table(seed, 2000) for seed in range(6)]

    def fit(table):
        return train(table, n_trees=30, max_depth=4).stages().to_numpy()

    with ThreadPoolExecutor(6) as pool:
        for table, together in zip(tables, pool.map(fit, tables), strict=True):
            np.testing.assert_array_equal(together, fit(table))
