"""Kernels that run as plain Python give the model that compiled ones do."""

import os
import subprocess
import sys

import numpy as np
import pytest

from gbdt_core.engine.numba_workarounds import compiling
from gbdt_core.engine.numba_workarounds.interpreting import interpret
from tests import reference
from tests.conftest import train
from tests.engine.checks import assert_same_trees

CASES = [
    {"loss": "squared_error", "subsample": 0.7, "validation": 0.2},
    {"loss": "absolute_error", "threshold": "midpoint"},
    {"loss": "log_loss"},
    {"loss": "log_loss", "method": "xgboost", "min_gain": 0.5, "min_cover": 0},
    {"loss": "log_loss", "method": "lightgbm", "max_leaves": 5},
    {"loss": "squared_error", "method": "xgboost", "min_gain": 3, "max_step": 1},
]


@pytest.mark.parametrize("settings", CASES)
@pytest.mark.parametrize(("seed", "n_rows"), [(0, 5), (1, 12), (2, 40), (3, 150)])
def test_interpreted_kernels_agree_with_compiled_ones(monkeypatch, settings, seed, n_rows):
    table = reference.random_table(seed, n_rows, settings["loss"])
    table.insert(0, "dense", np.random.default_rng(seed).normal(size=n_rows))

    def results():
        model = train(table, "y", features=table.columns[:-1], n_trees=2, max_depth=3, **settings)
        return model, model.stages(table[:5]), model.contributions(table[:3])

    compiled, *expected = results()
    monkeypatch.setattr(
        compiling._Entry, "__call__", lambda self, *given: interpret(self.py_func, given)
    )
    interpreted, *found = results()
    assert_same_trees(interpreted, compiled, rtol=1e-11, atol=1e-12)
    for own, other in zip(found, expected, strict=True):
        np.testing.assert_allclose(
            own.select_dtypes("number"), other.select_dtypes("number"), atol=1e-11
        )


def test_while_waking_only_a_large_table_waits_for_the_compiler(tmp_path):
    script = """
import gbdt_core as gbdt
from gbdt_core.engine.numba_workarounds.compiling import cache_is_ready
cache_is_ready.clear()
cache_is_ready.wait = lambda: exit(print("waits"))
print(gbdt.train(gbdt.example_table("height"), n_trees=1).stages()["f_0"][0].round(3))
gbdt.train(gbdt.example_table("cars").sample(2000, replace=True, random_state=0))
"""
    cold = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", script], env=cold, text=True)
    assert printed.split() == ["1.475", "waits"]
