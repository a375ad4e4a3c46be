"""Two threads give the model that one does."""

import gc
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from gbdt_core.engine import second_core
from gbdt_core.engine.flat_trees import NODE
from tests import reference
from tests.conftest import train
from tests.engine.checks import LOSSES


@pytest.fixture
def fit(monkeypatch):
    def fit(cells_worth_a_thread, loss="squared_error", **settings):
        monkeypatch.setattr(second_core, "CELLS_WORTH_A_THREAD", cells_worth_a_thread)
        random = np.random.default_rng(0)
        table = reference.random_table(1, 40_000, loss)
        table.insert(0, "dense", random.normal(size=len(table)))
        table.insert(0, "kind", random.choice(["a", "b", "c", None], len(table)))
        return train(table, "y", loss=loss, n_trees=20, max_depth=5, subsample=0.8, **settings)

    return fit


def offer_of(model):
    return model.fit._run._grower.second_core.handover.offer


def assert_same(model, other):
    for field in NODE.names:
        np.testing.assert_array_equal(
            model.ensemble._forest.nodes[field], other.ensemble._forest.nodes[field]
        )
    np.testing.assert_array_equal(model.ensemble._forest.codes, other.ensemble._forest.codes)
    np.testing.assert_array_equal(model.fit.scores_after(20), other.fit.scores_after(20))


@pytest.mark.parametrize("loss", LOSSES)
def test_two_threads_grow_the_same_trees_as_one(fit, loss):
    alone, helped = fit(2**62, loss), fit(1000, loss)
    assert offer_of(alone)["n_rows"] == 0
    assert offer_of(helped)["n_taken"] > 0
    assert_same(helped, alone)


def test_two_threads_sum_the_same_covers_as_one(fit):
    alone, helped = (fit(cells, "log_loss", method="lightgbm") for cells in (2**62, 1000))
    assert offer_of(helped)["n_curvatures"] > 0
    assert_same(helped, alone)


def test_offers_are_taken_back_from_a_helper_that_never_comes(fit, monkeypatch):
    monkeypatch.setattr(second_core, "_help", lambda *_: None)
    unhelped = fit(1000)
    assert offer_of(unhelped)["n_rows"] > 0
    assert offer_of(unhelped)["n_taken"] == 0
    assert_same(unhelped, fit(2**62))


def test_visitors_with_helpers_do_not_disturb_each_other(fit):
    alone = fit(2**62)
    with ThreadPoolExecutor(4) as pool:
        for model in pool.map(fit, [1000] * 4):
            assert_same(model, alone)


def test_only_a_large_table_gets_a_helper_and_it_ends_with_the_model(fit):
    before = set(threading.enumerate())
    models = [fit(2**62), fit(1000)]
    (helper,) = set(threading.enumerate()) - before
    models.clear()
    gc.collect()
    helper.join(10)
    assert not helper.is_alive()


def test_python_exits_while_a_helper_sleeps():
    script = (
        "import gbdt_core as gbdt, threading; from gbdt_core.engine import second_core;"
        "second_core.CELLS_WORTH_A_THREAD = 100;"
        "model = gbdt.train(gbdt.example_table('cars'), n_trees=2);"
        "assert 'second core' in [each.name for each in threading.enumerate()]"
    )
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)
