"""The first difference between methods, and its reason."""

from dataclasses import replace

import pytest

from gbdt_core.explain.method_comparison import compare_methods
from gbdt_core.figures.method_figures import method_curves
from tests.checks import traces, trainer_and_settings


def compared(name, **changes):
    trainer, settings = trainer_and_settings(name)
    return compare_methods(trainer, replace(settings, **changes))


def test_lambda_parts_xgboost_from_the_others():
    comparison = compared("height")
    with_xgboost, with_lightgbm = comparison.partings
    assert with_xgboost.sentence.startswith(
        "Classic and XGBoost part at tree 1, leaf 2: -0.275 against -0.1833."
    )
    assert "−0.55 / (2 + 1)" in with_xgboost.sentence
    assert not with_lightgbm.differences
    assert set(traces(method_curves(comparison))) == {"Classic", "XGBoost", "LightGBM"}


def test_without_lambda_squared_error_never_parts():
    assert not any(each.differences for each in compared("cars", l2=0).partings)


@pytest.mark.parametrize(
    ("name", "changes", "other", "words"),
    [
        ("penguins", {}, 1, "part at f_0"),
        ("penguins", {}, 1, "Next they part at tree"),
        ("dosage", {"min_gain": 130}, 1, "no candidate gains more than γ"),
        ("dosage", {"min_cover": 2}, 0, "the least cover is 2"),
        ("cars", {"l2": 500}, 0, "another λ"),
        ("moons", {}, 1, "weigh the rows differently"),
        ("rents", {"loss": "absolute_error"}, 0, "needs a second derivative"),
        ("cars", {"method": "lightgbm", "max_depth": None, "n_trees": 3}, 0, "the same values"),
    ],
)
def test_the_reason_is_named(name, changes, other, words):
    assert words in compared(name, **changes).partings[other].sentence
