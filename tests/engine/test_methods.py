"""Each method against the library whose rules it follows."""

import json

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from numpy.testing import assert_allclose

import gbdt_core as gbdt
from gbdt_core.engine.methods import METHODS
from gbdt_core.settings import Settings
from tests.conftest import train

N_ROUNDS = 12


def generated(n_classes):
    """Values that float32 holds exactly, a tenth of them blank."""
    random = np.random.default_rng(n_classes)
    x = random.integers(0, 4096, (600, 4)) / 64
    y = np.sin(x[:, 0] / 9) + x[:, 1] * x[:, 2] / 2000 + random.normal(0, 0.5, len(x))
    x[random.random(x.shape) < 0.1] = np.nan
    y = pd.qcut(y, n_classes, labels=False) if n_classes else y
    return pd.DataFrame(x, columns=list("abcd")), y


def ours(features, y, n_classes, **settings):
    loss = "log_loss" if n_classes else "squared_error"
    table = features.assign(y=y)
    return train(table, features=list(features), loss=loss, n_trees=N_ROUNDS, **settings)


def scores_of(model):
    return model.fit.scores_after(model.n_trees).T.squeeze()


def assert_same_branch(node, dumped, rate):
    assert node.cover == pytest.approx(dumped["cover"], rel=1e-4)
    if node.is_leaf:
        assert rate * node.value == pytest.approx(dumped["leaf"], abs=1e-4)
        return
    assert node.gain == pytest.approx(dumped["gain"], rel=1e-4, abs=1e-4)
    # XGBoost may write "is blank", or a cut that two features share, the other way round.
    children = dumped["children"]
    if node.children[0].cover != pytest.approx(children[0]["cover"], rel=1e-4):
        children = children[::-1]
    for child, theirs in zip(node.children, children, strict=True):
        assert_same_branch(child, theirs, rate)


@pytest.mark.parametrize(("l2", "min_gain", "depth"), [(1, 0, 3), (5, 2, 4), (0, 1, 2)])
@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_scores_gains_and_covers_match_xgboost(n_classes, l2, min_gain, depth):
    features, y = generated(n_classes)
    shared = {"learning_rate": 0.3, "max_depth": depth}
    model = ours(features, y, n_classes, method="xgboost", l2=l2, min_gain=min_gain, **shared)
    objective = {
        0: {},
        2: {"objective": "binary:logistic"},
        3: {"objective": "multi:softprob", "num_class": 3},
    }[n_classes]
    own = {"tree_method": "exact", "lambda": l2, "gamma": min_gain, "nthread": 1}
    matrix = xgboost.DMatrix(features, y)
    theirs = xgboost.train(shared | objective | own, matrix, N_ROUNDS)
    assert_allclose(scores_of(model), theirs.predict(matrix, output_margin=True), atol=1e-4)
    dump = theirs.get_dump(with_stats=True, dump_format="json")
    for index, text in enumerate(dump):
        number, output = divmod(index, model.loss.n_outputs)
        assert_same_branch(model.tree(number + 1, output).root, json.loads(text), 0.3)


def with_lightgbm(features, y, n_classes, n_rounds=N_ROUNDS, **parameters):
    objective = {0: {}, 2: {"objective": "binary"}, 3: {"objective": "multiclass", "num_class": 3}}
    exact = {"max_bin": 4096, "min_data_in_bin": 1, "feature_pre_filter": False}
    quiet = {"verbose": -1, "num_threads": 1}
    parameters |= objective[n_classes] | exact | quiet
    return lightgbm.train(parameters, lightgbm.Dataset(features, y), n_rounds)


# Larger trees with λ or γ meet the difference that the next test shows, and two classes a tie.
@pytest.mark.parametrize(
    ("n_classes", "leaves", "l2", "min_gain"),
    [
        *((n_classes, 16, 0, 0) for n_classes in (0, 2, 3)),
        *((n_classes, 8, 3, 0) for n_classes in (0, 2, 3)),
        *((n_classes, 31, 0, 0) for n_classes in (0, 3)),
        *((n_classes, 8, 3, 1) for n_classes in (0, 2)),
    ],
)
def test_scores_match_lightgbm(n_classes, leaves, l2, min_gain):
    features, y = generated(n_classes)
    # For classes LightGBM estimates a side's rows from its cover, so cover is the only limit.
    rows, cover = (0, 2.9) if n_classes else (20, 0.001)
    settings = {"max_depth": None, "max_leaves": leaves, "l2": l2, "min_gain": min_gain}
    limits = {"min_samples_leaf": max(rows, 1), "min_cover": cover}
    model = ours(features, y, n_classes, method="lightgbm", **settings, **limits)
    theirs = with_lightgbm(
        features, y, n_classes, num_leaves=leaves, lambda_l2=l2, min_gain_to_split=min_gain,
        min_data_in_leaf=rows, min_sum_hessian_in_leaf=cover,
    )  # fmt: skip
    assert_allclose(scores_of(model), theirs.predict(features, raw_score=True), atol=1e-5)


def test_lightgbm_gives_up_a_feature_that_gained_too_little_higher_up():
    """We search every feature in every node, so this is a real difference."""
    features = pd.DataFrame({"a": [0.0, 0, 1, 1], "b": [0.0, 1, 0, 1]})
    y = np.array([0.0, 4, 14, 10])  # b gains nothing at the root, and 8 on each side of a.
    theirs = with_lightgbm(features, y, 0, 1, min_data_in_leaf=1, min_gain_to_split=1)
    assert theirs.dump_model()["tree_info"][0]["num_leaves"] == 2
    model = ours(features, y, 0, method="lightgbm", max_depth=None, min_gain=1)
    assert len(model.tree(1).leaves) == 4


def test_the_one_click_defaults_are_the_libraries_own():
    booster = xgboost.train({}, xgboost.DMatrix(*generated(0)), 1)
    config = json.loads(booster.save_config())["learner"]["gradient_booster"]["tree_train_param"]
    shared = {"learning_rate": "learning_rate", "l2": "reg_lambda", "min_cover": "min_child_weight"}
    light = {
        "min_gain": "min_split_gain",
        "max_leaves": "num_leaves",
        "min_samples_leaf": "min_child_samples",
    }
    for method, theirs, names in (
        ("xgboost", config, {"min_gain": "gamma", "max_depth": "max_depth"}),
        ("lightgbm", lightgbm.LGBMRegressor().get_params(), light),
    ):
        settings = Settings(method=method, **METHODS[method].library_defaults).for_method()
        for name, their_name in (shared | names).items():
            assert getattr(settings, name) == pytest.approx(float(theirs[their_name]))


def test_a_value_on_the_threshold_goes_the_librarys_way():
    table, on = gbdt.example_table("dosage"), pd.DataFrame({"dosage": [15.0, 30.0]})
    features, y = table[["dosage"]].astype(float), table["effect"]
    shared = {"learning_rate": 0.1, "max_depth": 2}
    booster = xgboost.train(shared | {"tree_method": "exact"}, xgboost.DMatrix(features, y), 1)
    expected = {
        "xgboost": booster.predict(xgboost.DMatrix(on)),
        "lightgbm": with_lightgbm(features, y, 0, 1, min_data_in_leaf=1, **shared).predict(on),
    }
    for method, predictions in expected.items():
        model = train(table, method=method, n_trees=1, **shared)
        assert_allclose(model.predict(on), predictions, atol=1e-6)
