"""The scripts run in the real libraries, and match us wherever they say so."""

import re
import subprocess
import sys
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from threadpoolctl import threadpool_limits

import gbdt_core as gbdt
from gbdt_core.settings import Settings
from gbdt_core.sharing.library_scripts import (
    LIBRARIES,
    data_file_name,
    differences,
    library_script,
    refusal,
    script_file_name,
)
from gbdt_core.sharing.library_setups import setup_for
from gbdt_core.sharing.project import Project
from gbdt_core.sharing.script_table import script_data
from gbdt_core.tables.example_tables import EXAMPLES
from gbdt_core.tables.settled_table import Table
from gbdt_core.tables.typed_columns import Role

HOMES = {"classic": "scikit-learn", "xgboost": "XGBoost", "lightgbm": "LightGBM"}
CLASS_EXAMPLES = ("moons", "penguins", "xor")
CASES = [(name, method, None) for name in EXAMPLES for method in HOMES] + [
    (name, "classic", "absolute_error") for name in EXAMPLES if name not in CLASS_EXAMPLES
]
every_library = pytest.mark.parametrize("library", LIBRARIES)


def should_match(model, library):
    """Whether the training rows should get our predictions, ties apart."""
    return not refusal(model, library) and not setup_for(model, library).differences()


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with threadpool_limits(1):  # On tables this small, threads only wait for each other.
        yield


def project_of(table, roles=None, **settings):
    settings = Settings(**{"n_trees": 8, "learning_rate": 0.3, "validation": 0.2, **settings})
    return Project("it's\n.csv", Table.of(table), table.columns[-1], settings, roles or {})


def written(project, library):
    with warnings.catch_warnings(action="ignore", category=gbdt.InputWarning):
        model = project.train()
    with open(data_file_name(project), "wb") as file:
        file.write(script_data(model))
    return model, library_script(project, model, library)


def run(project, library):
    """Checks what the script says of itself, and returns whether that was a match."""
    model, script = written(project, library)
    exec(script, found := {})
    assert_array_equal(found["held_out"], model.held_out)
    assert_array_equal(found["y"], model.fit.targets)
    scores, rows = model.score(model.data.values), ~model.held_out
    ours = model.loss.probabilities(scores).T if model.loss.classifies else scores[0]
    assert found["predicted"].shape == ours.shape and np.isfinite(found["predicted"]).all()
    comments = " ".join(re.findall(r"(?m)^#[- ]*(.*)", script))
    assert all(sentence in comments for sentence in differences(model, library))
    if matches := should_match(model, library):
        assert_allclose(found["predicted"][rows], ours[rows], atol=1e-4 * np.abs(ours).max())
    return matches


@every_library
@pytest.mark.parametrize(("name", "method", "loss"), CASES)
def test_every_example(name, method, loss, library):
    project = Project.of_example(EXAMPLES[name])
    own = project.settings
    if method != own.method or loss:
        kept = ("learning_rate", "max_depth", "validation", "start")
        own = Settings(method=method, loss=loss, **{each: getattr(own, each) for each in kept})
    run(replace(project, settings=replace(own, n_trees=min(project.settings.n_trees, 15))), library)


AWKWARD = {
    "number": 'a[0] <b> {x}: "it\'s", \\',
    "twin": 'a(0) (b) (x); "it\'s", /',
    "text": '\');\nraise SystemExit #\r"""',
    "date": "=日期\0",
    "flag": "held_out",
    "target": "# coding: utf-7",
}


def awkward_table(n_classes=0, labels=("007 b", "=SUM(A1)")):
    random, count = np.random.default_rng(1), 240
    number, days = random.normal(size=count).round(2), random.integers(0, 200, count)
    codes = random.integers(0, len(labels), count)
    table = pd.DataFrame({"number": number, "twin": random.random(count).round(2)})
    table["date"] = pd.Timestamp("2021-03-04") + pd.to_timedelta(12 * days, "h")
    table = table.mask(random.random(table.shape) < 0.1)
    table["text"], table["flag"] = np.array(labels)[codes], random.random(count) < 0.5
    target = pd.Series(number + days / 60 + codes % 2 + random.normal(size=count))
    names = ["None", "-x", 'say "\n"'][:n_classes]
    table["target"] = pd.qcut(target, n_classes, names).astype(str) if n_classes else target
    table.loc[3, "target"] = None
    return table.rename(columns=AWKWARD)


@every_library
@pytest.mark.parametrize("method", HOMES)
@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_text_dates_blanks_and_awkward_names(n_classes, method, library):
    matches = run(project_of(awkward_table(n_classes), method=method, max_depth=2), library)
    is_at_home = HOMES[method] == library
    assert matches or not is_at_home or (n_classes and library == "LightGBM")


@every_library
@pytest.mark.parametrize("method", ["classic", "lightgbm"])
def test_hundreds_of_categories_some_of_them_only_held_out(method, library):
    labels = [f'{number}, "<{number}>"' for number in range(900)]
    table = pd.concat([awkward_table(0, labels[start::3]) for start in range(3)], ignore_index=True)
    assert not run(project_of(table, {AWKWARD["text"]: Role.CATEGORY}, method=method), library)


@every_library
@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize(
    "settings",
    [
        {"start": 0},
        {"start": 0.5},
        {"start": 40, "method": "xgboost"},
        {"start": 0.5, "method": "xgboost"},
        {"min_samples_leaf": 15},
        {"max_leaves": 5, "max_depth": None, "min_samples_leaf": 5},
        {"max_step": 0.5},
        {"max_step": 0.5, "method": "xgboost"},
        {"subsample": 0.6, "seed": 2**32 - 1},
        {"patience": 2, "learning_rate": 1, "n_trees": 30, "max_depth": 1},
        {"method": "xgboost", "l2": 5, "min_gain": 3, "min_cover": 4},
        {"method": "xgboost", "max_leaves": 5},
        {"method": "lightgbm", "l2": 2, "min_gain": 3, "max_leaves": 6, "max_depth": None},
    ],
    ids=lambda settings: "-".join(map(str, settings.items())),
)
def test_each_setting_is_passed_on_or_named_as_a_difference(settings, n_classes, library):
    table = awkward_table(n_classes).drop(columns=[AWKWARD["text"], AWKWARD["flag"]])
    run(project_of(table, **{"max_depth": 2, **settings}), library)


def test_the_file_runs_by_itself_and_prints_the_figures_in_its_comment():
    project = project_of(awkward_table(), validation=0)
    script = written(project, "scikit-learn")[1]
    with open(name := script_file_name(project, "scikit-learn"), "w", encoding="utf-8") as file:
        file.write(script)
    printed = subprocess.check_output([sys.executable, "-I", "-W", "error", name], text=True)
    assert "gbdt_core" not in script
    assert printed.startswith("training: RMSE") and f"#     {printed}" in script


def test_a_loss_that_the_library_lacks_is_refused(monkeypatch):
    project = Project.of_example(EXAMPLES["height"])
    model = project.train()
    monkeypatch.setattr(type(model.loss), "in_libraries", {})
    assert differences(model, "XGBoost") == ["XGBoost cannot train with squared error."]
    assert not should_match(model, "XGBoost")
    with pytest.raises(gbdt.InputError, match="cannot train"):
        library_script(project, model, "XGBoost")
