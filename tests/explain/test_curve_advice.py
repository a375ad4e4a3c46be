"""Advice reads the whole loss curve, agrees with the best round, and can be followed."""

from dataclasses import asdict, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gbdt_core as gbdt
from gbdt_core.explain.curve_advice import advise
from gbdt_core.tables.example_tables import EXAMPLES


def example_model(name, **settings):
    return gbdt.train(gbdt.example_table(name), **asdict(EXAMPLES[name].settings) | settings)


@pytest.mark.parametrize(
    ("name", "settings", "state", "change"),
    [
        ("height", {}, "Still improving", {"n_trees": 10}),
        ("cars", {"n_trees": 3, "learning_rate": 0.01}, "Still improving", {"n_trees": 6}),
        ("cars", {}, "Overfitting since round 33", {"n_trees": 33}),
        ("moons", {}, "Too early to tell", {"n_trees": 100}),
        ("wave", {}, "Overfitting since round 23", {"n_trees": 23}),
        ("wave", {"patience": 5}, "The held-out loss was lowest at round 23", {"patience": 10}),
        ("height", {"n_trees": 50, "learning_rate": 1, "max_depth": 2}, "Converged", {}),
        (
            "cars",
            {"learning_rate": 1, "max_depth": 5, "subsample": 0.1},
            "Diverging",
            {"learning_rate": 0.33},
        ),
    ],
)
def test_the_state_of_the_fit(name, settings, state, change):
    advice = advise(example_model(name, **settings))
    assert advice.text.startswith(state) and advice.change == change


@given(
    name=st.sampled_from(list(EXAMPLES)),
    n_trees=st.sampled_from([1, 2, 7, 40, 150, 1000]),
    learning_rate=st.sampled_from([0.01, 0.1, 1]),
    validation=st.sampled_from([0, 0.3]),
    patience=st.sampled_from([None, None, 3]),
)
def test_advice_agrees_with_the_best_round_and_can_be_followed(name, **settings):
    model = example_model(name, max_depth=1, **settings)
    advice, best = advise(model), model.best_round
    assert advice.text.startswith("Still improving") <= (best == model.n_trees)
    assert advice.text.startswith("Overfitting") <= (best < model.n_trees)
    assert (replace(model.settings, **advice.change) != model.settings) == bool(advice.action)
    if (count := advice.change.get("n_trees", model.n_trees)) != model.n_trees:
        assert count == best or (count > model.n_trees and best >= 0.8 * model.n_trees - 1)


def test_advice_stays_within_the_servers_budget():
    advice = advise(example_model("height"), lambda settings: settings.n_trees <= 5)
    assert advice.change == {"learning_rate": 0.2}
