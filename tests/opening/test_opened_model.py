import numpy as np
import pandas as pd
import pytest
import xgboost

import gbdt_core as gbdt
from gbdt_core.explain.round_arithmetic import Round
from gbdt_core.explain.split_summary import SplitSummary
from gbdt_core.explain.stored_numbers import TreeCheck
from tests.opening.libraries import KINDS, fitted, raw_scores, rows_and_target, saved


def scores(model, rows):
    return model.stages(rows, [model.n_trees_used]).to_numpy().squeeze()


def on_thresholds(model, rows):
    """Rows whose numbers lie on every threshold, and one float64 or float32 to either side."""
    parts = [rows]
    for feature, name in enumerate(rows.columns[:2]):
        cuts = model.ensemble.thresholds(feature)
        singles = cuts[np.abs(cuts) < 1e30].astype(np.float32)
        near = [np.nextafter(each, way) for each in (cuts, singles) for way in (-9, 9)]
        cells = np.concatenate([cuts, singles, *near])
        parts.append(rows.sample(len(cells), replace=True, random_state=0).assign(**{name: cells}))
    return pd.concat(parts, ignore_index=True)


def check(model, number=2):
    return TreeCheck(Round(model, number), model.origin)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize("kind", KINDS)
def test_scores_and_shap_values_are_the_librarys(kind, n_classes):
    rows, target = rows_and_target(n_classes, is_plain=kind == "classic")
    theirs = fitted(kind, rows, target)
    files = [saved(theirs, form) for form in ("json", "ubj")] if kind in KINDS[:2] else []
    close = {"rtol": 0, "atol": 3e-5 if kind == "xgboost" else 1e-12}
    for model in map(gbdt.open_model, [theirs, *files]):
        tried = on_thresholds(model, rows)
        if kind != "classic":
            tried.loc[::17, "a b"] = np.nan  # It had no blanks in training.
        np.testing.assert_allclose(scores(model, tried), raw_scores(theirs, tried), **close)
        if n_classes:
            assert (model.predict(rows) == theirs.predict(rows)).all()
        if not files:
            continue
        if kind == "xgboost":
            matrix = xgboost.DMatrix(tried, enable_categorical=True)
            parts = theirs.get_booster().predict(matrix, pred_contribs=True)
        else:
            parts = np.asarray(theirs.predict(tried, pred_contrib=True))
        ours = model.contributions(tried, 2 if n_classes == 3 else None)
        np.testing.assert_allclose(ours, parts.reshape(len(tried), -1)[:, -5:], **close)


@pytest.mark.parametrize("kind", KINDS[:2])
def test_unnamed_columns_go_by_position_and_categories_by_code(kind):
    random = np.random.default_rng(0)
    cells = np.column_stack([random.normal(size=500), random.integers(0, 6, 500)])
    coded = {
        "xgboost": {"feature_types": ["q", "c"]},
        "lightgbm": {"fit": {"categorical_feature": [1]}},
    }
    theirs = fitted(kind, cells, cells[:, 0] + 3 * (cells[:, 1] % 2), **coded[kind])
    cells[:4, 1] = 6, 40, np.nan, 5
    ours = gbdt.open_model(saved(theirs))
    np.testing.assert_allclose(ours.predict(cells), theirs.predict(cells), atol=1e-5)


def test_float32_columns_and_infinity_go_as_in_lightgbm():
    rows = pd.DataFrame({"x": np.arange(1, 400, 2, dtype=np.float32) / 10})
    theirs = fitted("lightgbm", rows, np.sin(rows["x"]), min_child_samples=1, min_data_in_bin=1)
    tried = pd.DataFrame({"x": np.r_[np.arange(400) / 10, np.inf, -np.inf].astype(np.float32)})
    np.testing.assert_allclose(gbdt.open_model(theirs).predict(tried), theirs.predict(tried))


def test_trees_after_early_stopping_do_not_predict():
    (rows, target), other = rows_and_target(), rows_and_target(seed=1)
    watching = {"eval_set": [other], "verbose": False}
    theirs = fitted("xgboost", rows, target, n_estimators=99, early_stopping_rounds=3, fit=watching)
    ours = gbdt.open_model(saved(theirs))
    assert ours.n_trees - 3 == ours.n_trees_used == theirs.best_iteration + 1
    np.testing.assert_allclose(ours.predict(rows), theirs.predict(rows), rtol=1e-6)


def test_pruned_and_very_deep_trees():
    rows, target = rows_and_target(is_plain=True)
    pruned = fitted("xgboost", rows, target, tree_method="exact", gamma=2, enable_categorical=False)
    np.testing.assert_allclose(gbdt.open_model(pruned).predict(rows), pruned.predict(rows), 1e-6)
    rows, target = pd.DataFrame({"x": np.arange(90.0)}), pd.Series(np.resize([0.0, 1.0], 90))
    deep = fitted("classic", rows, target, max_depth=None, n_estimators=1)
    ours = gbdt.open_model(deep, rows.assign(y=target))
    assert max(leaf.depth for leaf in ours.tree(1).leaves) > 64
    np.testing.assert_allclose(ours.predict(rows), deep.predict(rows))


@pytest.mark.parametrize(("rate", "l2", "depth"), [(0.3, 1, 6), (0.05, 7.5, 3), (0.004, 0, 1)])
def test_xgboosts_rate_and_lambda_are_worked_out_from_its_file(rate, l2, depth):
    theirs = fitted(
        "xgboost", *rows_and_target(2), learning_rate=rate, reg_lambda=l2, max_depth=depth
    )
    found = gbdt.open_model(saved(theirs)).origin.settings
    assert found == {"learning_rate": rate, "l2": l2, "max_depth": depth}


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize("kind", KINDS)
def test_the_training_table_gives_the_stored_numbers_and_another_does_not(kind, n_classes):
    rows, target = rows_and_target(n_classes, is_plain=kind in ("classic", "lightgbm"))
    theirs, table = fitted(kind, rows, target), rows.assign(y=target, other=np.arange(400))
    model = gbdt.open_model(theirs, table[table.columns[::-1]])
    assert model.target == "y" and "agrees" in check(model).verdict
    for node in model.tree(2).nodes[:7]:
        if not node.is_leaf:
            chosen = model.split_table(2, node.number).query("chosen")
            assert chosen["gain"].item() == pytest.approx(node.gain, rel=2e-3)
    assert "another table" in check(gbdt.open_model(theirs, table[:200], "y")).verdict


def test_a_choice_from_coarse_bins_is_marked_against_the_exact_best():
    rows, target = rows_and_target(is_plain=True)
    model = gbdt.open_model(fitted("xgboost", rows, target, max_bin=3), rows.assign(y=target))
    table = model.split_table()
    assert table.query("best")["gain"].iloc[0] > table.query("chosen")["gain"].item()
    summary = SplitSummary(model, 1, 1, 0)
    assert list(summary.table()["verdict"][:3]) == ["chosen", "exact best", "better"]
    assert "bins" in summary.outcome


def test_labels_come_from_the_estimator_or_else_from_the_table():
    rows, target = rows_and_target(3)
    labels = target.map({0: "low", 1: "mid", 2: "high"})
    theirs = fitted("lightgbm", rows, labels)
    for ours in (gbdt.open_model(theirs), gbdt.open_model(saved(theirs), rows.assign(y=labels))):
        assert list(ours.predict(rows)) == list(theirs.predict(rows))
    with pytest.raises(gbdt.InputError, match=r"needs the column .*kind"):
        gbdt.open_model(theirs, rows.assign(y=labels).drop(columns="kind"))


@pytest.mark.filterwarnings("error::gbdt_core.InputWarning")
def test_dummy_columns_are_read_back_from_a_file():
    rows, target = rows_and_target()
    rows = pd.get_dummies(rows.drop(columns="kind"))
    theirs = fitted("xgboost", rows, target)
    table = gbdt.read_table(rows.assign(y=target).to_csv(index=False).encode())
    np.testing.assert_allclose(
        gbdt.open_model(theirs, table).predict(table), theirs.predict(rows), 1e-6
    )


def test_settings_that_the_trees_do_not_settle_are_called_guesses():
    rows, target = rows_and_target()
    for options, guessed in [({}, ()), ({"reg_alpha": 5}, ("learning_rate", "l2"))]:
        assert (
            gbdt.open_model(saved(fitted("xgboost", rows, target, **options))).origin.guessed
            == guessed
        )
