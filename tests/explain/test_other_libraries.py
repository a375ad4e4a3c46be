"""The suggested parameters, in the real libraries."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gbdt_core.explain.other_libraries import library_calls
from tests.conftest import train


@pytest.mark.parametrize("library", ["scikit-learn", "XGBoost", "LightGBM"])
def test_the_suggested_parameters_give_the_height_example(height, library):
    names = {}
    exec(library_calls(train(height))[library], names)
    rows = height[["age", "weight"]]
    theirs = names["estimator"].fit(rows, height["height"]).predict(rows)
    assert_allclose(theirs, [1.36238475, 1.36238475, 1.58761525, 1.58761525], atol=1e-6)


def test_the_suggested_parameters_run_for_every_loss(model):
    rows = np.nan_to_num(model.data.values.T)
    for code in library_calls(model).values():
        exec(code, names := {})
        theirs = names["estimator"].fit(rows, model.fit.targets).predict(rows)
        assert np.corrcoef(theirs, model.fit.targets)[0, 1] > 0.8
