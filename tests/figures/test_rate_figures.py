"""The rates figure shows where the rates differ."""

import numpy as np

from gbdt_core.explain.rate_trials import RateTrial, RateTrials, cross_validate
from gbdt_core.figures.rate_figures import error_curves
from gbdt_core.limits import LOCAL
from gbdt_core.model.training import Trainer
from tests.checks import traces


def zoom(*curves):
    trials = tuple(RateTrial(rate, np.array([curve])) for rate, curve in enumerate(curves, 1))
    figure = error_curves(RateTrials(trials, "RMSE", True))
    assert all(np.max(trace["y"]) < 1000 for trace in figure["data"])
    return figure["layout"]["yaxis"]["range"], list(traces(figure))


def test_it_zooms_in_and_a_diverging_rate_changes_nothing():
    steady = [80, 40, 25, 24.0], [80, 30, 22, 23.0]
    (low, high), _ = zoom(*steady)
    assert 20 < low < 22 and 24 < high < 35
    span, names = zoom(*steady, [80, 1e92, np.inf, np.nan])
    assert span == [low, high] and "rate 3 (off the top)" in names


def test_flat_curves_still_have_a_range():
    assert all(np.diff(zoom(curve)[0]) > 0 for curve in ([0.0, 0.0], [3.0, 4.0]))


def test_cross_validation_has_a_band(model):
    compared = cross_validate(Trainer(model.data, LOCAL), model.settings, [0.1, 0.5])
    traces(figure := error_curves(compared))
    best, band = compared.best, figure["data"][0]
    assert np.allclose(band["y"][6:13], (best.errors + best.spread)[6:])
