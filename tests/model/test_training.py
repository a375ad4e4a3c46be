"""`train` and `Model` as the Python docs describe them."""

import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gbdt_core as gbdt
from gbdt_core.limits import HOSTED, LOCAL
from gbdt_core.model.training import Trainer
from gbdt_core.settings import Settings
from gbdt_core.tables.dataset import Dataset
from gbdt_core.tables.settled_table import Table
from scripts.driver import ROOT
from tests.conftest import NEW_PERSON, train


@pytest.fixture
def cars():
    return gbdt.example_table("cars")


def trainer_for(table, limits=LOCAL):
    return Trainer(Dataset(Table.of(table), table.columns[-1], {}), limits)


def test_the_package_imports_no_interface_and_no_other_learner():
    code = "import sys, gbdt_core; print({'streamlit', 'sklearn', 'plotly'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "set()\n"


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_documented_examples_run(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)[1], names)
    assert_allclose(names["model"].predict(NEW_PERSON), 1.58761525)


def test_the_table_and_the_model_do_not_affect_each_other(cars):
    before = cars.copy()
    model = train(cars)
    pd.testing.assert_frame_equal(cars, before)
    stages, splits = model.stages(), model.split_table(3)
    cars.loc[:, ["weight", "mpg"]] = 1
    pd.testing.assert_frame_equal(model.stages(), stages)
    pd.testing.assert_frame_equal(model.split_table(3), splits)


def test_rows_are_matched_by_name_in_any_order_and_case(cars):
    model = train(cars, max_depth=3)
    shuffled = cars.iloc[:, ::-1].rename(columns=str.upper).assign(extra="x")
    assert_array_equal(model.predict(shuffled), model.stages()["f_5"])
    with pytest.raises(gbdt.InputError, match="lack the column “weight”"):
        model.predict(cars.drop(columns="weight"))


@pytest.mark.parametrize(
    ("labels", "loss"),
    [
        (["no", "no", "yes", "yes"], "log_loss"),
        ([False, False, True, True], "log_loss"),
        ([0, 0, 1, 1], "log_loss"),
        (pd.Categorical([10, 10, 9, 9]), "log_loss"),
        ([1, 1, 2, 2], "squared_error"),
    ],
)
def test_the_target_decides_the_loss_and_labels_come_back_as_given(height, labels, loss):
    table = height.assign(height=labels)
    model = train(table, n_trees=40, learning_rate=1)
    assert model.loss.name == loss
    assert model.predict(table).tolist() == list(labels)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n_trees": 0}, "n_trees must be a whole number from 1 to 1,000, not “0”"),
        ({"n_trees": 2.5}, "whole number"),
        ({"learning_rate": float("nan")}, "learning_rate"),
        ({"max_depth": True}, "max_depth"),
        ({"loss": "hinge"}, "squared_error, absolute_error and log_loss"),
        ({"target": "tall"}, "no column “tall”"),
        ({"features": ["height"]}, "cannot also be a feature"),
        ({"features": []}, "no usable feature"),
        ({"roles": {"age": "colour"}}, "A role must be"),
    ],
)
def test_bad_arguments_are_named(height, arguments, message):
    with pytest.raises(gbdt.InputError, match=message):
        gbdt.train(height, **arguments)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"x": [], "y": []}, "no rows"),
        ({"id": [1, 2], "y": [3, 4]}, "no usable feature"),
        ({"x": [1, 2], "y": [None, None]}, "blank in every row"),
        ({"x": [1, 2], "y": ["a", "a"]}, "only one class"),
        ({"x": range(21), "y": list("abcdefghijklmnopqrstu")}, "21 classes.*Merge"),
        ({"x": [1, 2, 3], "y": ["5", "6o", "7"]}, "“6o” in row 2.*log loss"),
        ({"x": [1, 2, 3], "y": [5, np.inf, 7]}, "“inf” in row 2"),
        ({"x": [1, 2], "y": [1e200, 0]}, "larger unit"),
    ],
)
def test_bad_tables_are_explained(columns, message):
    with pytest.raises(gbdt.InputError, match=message):
        gbdt.train(pd.DataFrame(columns), "y")


def test_stray_cells_count_as_blank_in_a_feature_and_as_classes_on_request():
    table = pd.DataFrame({"x": ["5", "6o", "7", "inf", "9"], "y": [1, 9, 2, 8, 3]})
    with pytest.warns(gbdt.InputWarning, match="“6o” in row 2 and “inf” in row 4"):
        model = gbdt.train(table, "y")
    assert_array_equal(model.stages(), gbdt.train(table.assign(x=[5, None, 7, None, 9])).stages())
    assert "6o" in train(table, "x", loss="log_loss").class_names


def test_dates_split_and_print_as_dates():
    table = pd.DataFrame({"day": pd.date_range("2024-02-27", periods=4), "y": [2, 2, 2, 5]})
    model = train(table, n_trees=1, learning_rate=1)
    assert model.split_table().query("chosen")["threshold"].item() == pd.Timestamp("2024-03-01")
    assert model.predict({"day": ["2024-02-29 23:00", "2 Mar 2024"]}).tolist() == [2, 5]


def test_hundreds_of_meaningless_categories_do_not_wreck_held_out_error():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.random(3000), "town": random.integers(0, 600, 3000)})
    table = table.assign(
        town="t" + table["town"].astype(str), y=table["x"] * 4 + random.normal(size=3000)
    )
    settings = {"n_trees": 100, "max_depth": 3, "validation": 0.3}
    with_towns, without = (
        train(table, features=used, **settings) for used in (["x", "town"], ["x"])
    )
    assert with_towns.losses["held_out"].iloc[-1] < 1.05 * without.losses["held_out"].iloc[-1]


def test_more_categories_than_sixteen_bits_count():
    names = np.r_[np.arange(70_000), np.full(20, 69_999), np.full(20, 5)]
    table = pd.DataFrame({"code": [f"c{name:05}" for name in names], "y": 7.0 * (names == 69_999)})
    assert_allclose(train(table, n_trees=1, learning_rate=1).predict(table), table["y"], atol=1e-12)


@pytest.mark.parametrize("loss", ["squared_error", "absolute_error"])
def test_held_out_targets_change_no_tree(cars, loss):
    settings = {"loss": loss, "validation": 0.25, "max_depth": 4, "subsample": 0.7}
    model = train(cars, **settings)
    changed = train(cars.assign(mpg=cars["mpg"].mask(model.held_out, 1e6)), **settings)
    assert model.held_out.sum() == round(0.25 * len(cars))
    assert_array_equal(model.stages(), changed.stages())
    assert changed.losses["held_out"].min() > model.losses["held_out"].max()


def test_holding_out_is_training_on_the_other_rows(cars):
    model = train(cars, validation=0.3, max_depth=4, seed=5)
    assert_allclose(
        model.predict(cars), train(cars[~model.held_out], max_depth=4).predict(cars), rtol=1e-12
    )


def test_classes_are_held_out_in_proportion():
    table = pd.DataFrame({"x": range(101), "y": ["a"] * 80 + ["b"] * 20 + ["c"]})
    held_out = train(table, validation=0.25).held_out
    assert table["y"][held_out].value_counts().to_dict() == {"a": 20, "b": 5}


@pytest.mark.parametrize("subsample", [1, 0.5])
def test_more_trees_never_change_the_earlier_ones(cars, subsample):
    few, many = (train(cars, n_trees=count, subsample=subsample, max_depth=3) for count in (7, 30))
    assert_array_equal(few.stages(), many.stages().iloc[:, :8])


def test_a_trainer_slices_and_continues_one_run(cars):
    trainer, settings = trainer_for(cars), Settings(n_trees=100, subsample=0.6)
    models = [trainer.fit(replace(settings, n_trees=count)) for count in (100, 20, 200)]
    assert all(models[0].fit.shares_trees_with(model.fit) for model in models)
    assert not trainer.fit(replace(settings, max_depth=2)).fit.shares_trees_with(models[0].fit)
    for model in models:
        fresh = gbdt.train(cars, n_trees=model.n_trees, subsample=0.6)
        assert_array_equal(model.stages(), fresh.stages())
        assert_array_equal(model.fit.scores_after(model.n_trees - 3)[0], fresh.stages().iloc[:, -4])


def test_interrupted_training_carries_on_where_it_was(cars):
    def interrupt(number):
        if number == 12:
            raise KeyboardInterrupt

    trainer = trainer_for(cars)
    with pytest.raises(KeyboardInterrupt):
        trainer.fit(Settings(), interrupt)
    assert_array_equal(trainer.fit(Settings()).stages(), gbdt.train(cars).stages())


def test_patience_stops_that_many_rounds_after_the_best(cars):
    settings = {"n_trees": 300, "learning_rate": 0.5, "max_depth": 4, "validation": 0.3}
    curve = train(cars, **settings).losses["held_out"]
    expected = next(number for number in range(301) if number - curve[: number + 1].argmin() >= 6)
    model = train(cars, patience=6, **settings)
    assert (model.n_trees, model.best_round) == (expected, expected - 6)


def test_patience_watches_the_training_loss_when_nothing_is_held_out(height):
    assert train(height, n_trees=100, max_depth=2, learning_rate=1, patience=3).n_trees <= 5


@pytest.mark.parametrize("labels", ["aaaabbbb", "aaaaaaab", "aaabbbbc", "abababab", "abcabcab"])
@pytest.mark.parametrize("subsample", [1, 0.4])
def test_extreme_classification_stays_finite(labels, subsample):
    table = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6, 7, 7], "y": list(labels)})
    model = train(
        table, n_trees=1000, learning_rate=1, max_depth=2, subsample=subsample, validation=0.2
    )
    assert np.isfinite(model.stages()).all(axis=None) and np.isfinite(model.losses).all(axis=None)
    assert_allclose(model.predict_proba(table).sum(axis=1), 1)


def test_many_classes_have_a_column_and_a_tree_each():
    model = train(gbdt.example_table("penguins"))
    assert list(model.stages()["f_5"]) == ["Adelie", "Chinstrap", "Gentoo"]
    assert (
        model.split_table(label="Gentoo").query("chosen")["feature"].item() == "flipper_length_mm"
    )


@pytest.mark.parametrize(("tree", "node"), [(0, 1), (6, 1), (1, 4), (1, "root")])
def test_a_missing_tree_or_node_is_refused(height, tree, node):
    with pytest.raises(gbdt.InputError):
        train(height).split_table(tree, node)


def test_too_much_work_is_refused_with_a_count_that_fits(cars):
    trainer = trainer_for(cars, replace(HOSTED, work=10**7))
    with pytest.raises(gbdt.InputError, match=r"Lower Trees to (\d+) or fewer") as refusal:
        trainer.fit(Settings(n_trees=1000))
    affordable = int(re.search(r"Trees to (\d+)", str(refusal.value))[1])
    assert trainer.fit(Settings(n_trees=affordable)).n_trees == affordable
    with pytest.raises(gbdt.InputError):
        trainer.fit(Settings(n_trees=affordable + 1))


def test_early_stopping_predicts_from_the_best_round(cars):
    settings = {"n_trees": 100, "max_depth": 3, "validation": 0.2}
    model = train(cars, patience=30, **settings)
    assert model.n_trees == model.best_round + 30 == len(model.losses) - 1
    shorter = train(cars, **settings | {"n_trees": model.best_round})
    assert_array_equal(model.predict(cars), shorter.predict(cars))


def test_the_cap_keeps_a_rare_class_from_overshooting():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(20_000, 5)), columns=list("abcde"))
    table["y"] = random.random(20_000) < 1 / (1 + np.exp(7 - 1.8 * table["a"]))
    capped, free = (gbdt.train(table, validation=0.2, max_step=cap) for cap in (None, 0))
    start, end = capped.losses["held_out"].iloc[[0, -1]]
    assert end < start < free.losses["held_out"].iloc[-1]
    assert np.abs(np.diff(capped.stages())).max() == pytest.approx(0.1 * 10)


@pytest.mark.parametrize(
    ("n_rows", "chosen", "threshold"), [(49, None, 7), (50, None, 6.5), (50, "observed", 7)]
)
def test_thresholds_are_midpoints_from_fifty_rows_up(n_rows, chosen, threshold):
    table = pd.DataFrame({"x": range(n_rows)}).eval("y = 5 * (x >= 7)")
    assert (
        train(table, threshold=chosen).split_table().query("chosen")["threshold"].item()
        == threshold
    )
