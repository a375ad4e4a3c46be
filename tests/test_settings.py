"""The settings that depend on the method."""

from dataclasses import replace

import pytest

import gbdt_core as gbdt
from gbdt_core.limits import HOSTED
from gbdt_core.settings import SPECS, Settings
from gbdt_core.sharing import links
from gbdt_core.sharing.project import Project
from gbdt_core.sharing.view import View
from gbdt_core.tables.example_tables import EXAMPLES

CHOSEN = Settings(
    method="lightgbm", max_depth=None, max_leaves=5, l2=2, min_gain=1e-5, min_cover=3, start=-0.5
)


def test_a_setting_that_the_method_lacks_is_named_and_changes_nothing(height):
    with pytest.warns(gbdt.InputWarning, match="l2 was ignored"):
        model = gbdt.train(height, l2=5)
    assert model.settings.l2 is None
    assert model.stages().equals(gbdt.train(height).stages())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "xgboost", "loss": "absolute_error"}, "Choose the classic method"),
        ({"max_depth": None}, "needs a limit"),
        ({"method": "catboost"}, "method must be one of"),
        ({"max_leaves": 1}, "max_leaves must be"),
        ({"start": float("nan")}, "start must be"),
    ],
)
def test_bad_settings_are_explained(height, settings, message):
    with pytest.raises(gbdt.InputError, match=message):
        gbdt.train(height, **settings)


def test_addresses_and_links_carry_them():
    spelled = {name: spec.spell(getattr(CHOSEN, name)) for name, spec in SPECS.items()}
    assert Settings(**{name: SPECS[name].parse(text) for name, text in spelled.items()}) == CHOSEN
    project = replace(Project.of_example(EXAMPLES["cars"]), settings=CHOSEN)
    token = links.make_link("", project, View()).partition(links.FRAGMENT_START)[2]
    assert links.open_link(token, HOSTED)[0].settings == CHOSEN


def test_the_work_follows_the_leaves():
    def most_trees(**settings):
        return HOSTED.most_trees(Settings(**settings), 10_000, 10, 1)

    assert most_trees(max_depth=None, max_leaves=8) == most_trees(max_depth=3)
    assert most_trees(max_depth=8, method="lightgbm") > most_trees(max_depth=8)
