"""Loss figures against the model that they draw."""

import numpy as np
import plotly.graph_objects as go
import pytest
from numpy.testing import assert_allclose

from gbdt_core.explain.round_arithmetic import Round
from gbdt_core.explain.row_tables import Stages, trail
from gbdt_core.figures import loss_figures, quick_marks
from tests.checks import predicted, traces


def test_loss_figures(model):
    drawn = traces(loss_figures.loss_curve(model, 200))
    assert_allclose([drawn["training"]["y"], drawn["held out"]["y"]], model.losses.T)
    assert drawn[f"best: {model.best_round}"]["y"] == [model.losses["held_out"].min()]
    step = Round(model, 2)
    curve, tangent, _ = (figure := loss_figures.loss_slope(step, 0))["data"]
    go.Figure(figure)
    slope = np.interp(step.before[0], curve["x"], np.gradient(curve["y"], curve["x"]))
    assert_allclose(np.diff(tangent["y"]) / np.diff(tangent["x"]), slope, rtol=0.01)


def test_the_round_track_draws_both_losses_over_the_previous_ones(model):
    figure = loss_figures.round_track(model, 1, model.losses * 2)
    go.Figure(figure["data"], figure["layout"])
    *curves, star = figure["layout"]["shapes"]
    heights = [quick_marks.as_trace(curve)["y"][1:] for curve in curves]
    assert_allclose(heights, np.r_[2 * model.losses.T, model.losses.T])
    (_, last), (_, top) = (figure["layout"][name]["range"] for name in ("xaxis", "yaxis"))
    best = model.best_round, model.losses["held_out"].min()
    assert (star["xanchor"] * last, star["yanchor"] * top) == pytest.approx(best)


def test_row_figures(model):
    final = predicted(model, model.data.table.iloc[[5]])[0]
    stages = Stages.of(model, np.array([5]), [0, 6, 12], 0)
    assert traces(loss_figures.row_paths(stages, 0, 5))[""]["y"][2] == pytest.approx(final)
    assert traces(loss_figures.row_error(trail(model, 5, 0)))["error"]["y"][-1] == pytest.approx(
        stages.observed[0] - final
    )
