"""Two threads give the model that one does."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from gbdt_core.engine import helper_turns, second_core
from gbdt_core.engine.helper_turns import Trials, turn_for
from gbdt_core.engine.numba_workarounds.threads import make_held_lock
from gbdt_core.engine.second_core import ALONE, HELPER, make_sharing
from tests import reference
from tests.conftest import train
from tests.engine.checks import LOSSES, assert_same_trees


@pytest.fixture(autouse=True)
def share_every_step(monkeypatch):
    monkeypatch.setattr(helper_turns, "WORK_WORTH_SHARING", 1)
    monkeypatch.setattr(helper_turns, "N_CORES", 2)
    monkeypatch.setattr(helper_turns._Turn, "crowded_until", 0.0)


def fit(n_rows=20_000, loss="squared_error", features=None, **settings):
    random = np.random.default_rng(0)
    table = reference.random_table(1, n_rows, loss)
    table.insert(0, "dense", random.normal(size=len(table)))
    table.insert(0, "kind", random.choice(["a", "b", "c", None], len(table)))
    table.insert(0, "gaps", table["dense"].where(random.random(n_rows) < 0.8) ** 2)
    features = features or table.columns[:-1]
    return train(table, "y", features=features, loss=loss, n_trees=20, max_depth=5, **settings)


def fit_alone(*arguments, **settings):
    n_helped = HELPER.n_done[0]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(helper_turns, "N_CORES", 1)
        model = fit(*arguments, **settings)
    assert HELPER.n_done[0] == n_helped
    return model


@pytest.mark.parametrize(
    "settings",
    [
        *({"loss": loss, "subsample": 0.8} for loss in LOSSES),
        {"loss": "log_loss", "method": "lightgbm"},
        {"loss": "log_loss", "method": "xgboost", "min_gain": 2},
        {"features": ["gaps"]},
    ],
)
def test_two_threads_grow_the_same_trees_as_one(settings, monkeypatch):
    monkeypatch.setattr(Trials, "wants_help", True)
    n_helped = HELPER.n_done[0]
    for n_rows in (3, 90, 20_000):
        assert_same_trees(fit(n_rows, **settings), fit_alone(n_rows, **settings))
    assert HELPER.n_done[0] > n_helped


def test_offers_are_taken_back_from_a_helper_that_never_comes(monkeypatch):
    absent = HELPER._replace(
        offer=np.zeros(2, np.int64), n_done=np.zeros(1, np.int64), offered=make_held_lock()
    )
    monkeypatch.setattr(second_core, "HELPER", absent)
    monkeypatch.setattr(helper_turns, "start_helper", lambda: None)
    assert_same_trees(fit(), fit_alone())
    assert absent.offer[0] != 0
    assert absent.n_done[0] == 0


def test_visitors_who_vie_for_the_helper_do_not_disturb_each_other(monkeypatch):
    monkeypatch.setattr(helper_turns, "N_CORES", 8)
    alone = fit_alone()
    with ThreadPoolExecutor(4) as pool:
        for model in pool.map(fit, [20_000] * 4):
            assert_same_trees(model, alone)


def test_nobody_gets_the_helper_while_every_core_has_a_visitor(monkeypatch):
    monkeypatch.setattr(helper_turns, "_CROWD_SECONDS", 1e9)
    first, second = make_sharing(), make_sharing()
    with turn_for(first, 10), turn_for(second, 10):
        assert [first.least_work[0], second.least_work[0]] == [1, ALONE]
    with turn_for(first, 10):
        assert first.least_work[0] == ALONE


@pytest.mark.parametrize("pays", [(True, False), (False, True)])
def test_trials_follow_whichever_way_is_quicker(pays):
    trials = Trials()
    for help_pays in pays:
        is_right = []
        for _ in range(200):
            is_right.append(trials.wants_help == help_pays)
            trials.note(1 if is_right[-1] else 1.3)
        assert np.mean(is_right[40:]) > 0.95


def test_python_exits_while_the_helper_sleeps():
    script = (
        "import gbdt_core as gbdt, threading; from gbdt_core.engine import helper_turns;"
        "helper_turns.WORK_WORTH_SHARING, helper_turns.N_CORES = 100, 2;"
        "gbdt.train(gbdt.example_table('cars'), n_trees=2);"
        "assert 'second core' in [each.name for each in threading.enumerate()]"
    )
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)
