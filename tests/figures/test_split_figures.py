"""Split figures against the split table."""

import plotly.graph_objects as go
from numpy.testing import assert_allclose

from gbdt_core.explain.round_arithmetic import Round
from gbdt_core.explain.split_summary import SplitSummary
from gbdt_core.figures import (
    split_figures,
)
from tests.checks import traces


def test_split_figures(model):
    step, summary, whole = Round(model, 2), SplitSummary(model, 2, 1, 0), model.split_table(2)
    for found, candidate in zip(summary.splits, summary.best_per_feature, strict=True):
        totals = whole[whole["feature"] == model.features[found.feature]]["total_loss"].to_numpy()
        go.Figure(figure := split_figures.loss_by_threshold(model, found, 1))
        assert_allclose(figure["data"][0]["y"], totals[figure["data"][0]["customdata"]])
        sides = step.sides(step.tree.root, candidate.rule)
        drawn = traces(split_figures.split_on_data(step, candidate.rule, sides, 0))
        means = [
            trace["y"][0]
            for side in sides
            for name, trace in drawn.items()
            if name.startswith(side.mean_name)
        ]
        assert_allclose(means, [step.residuals[side.rows].mean() for side in sides])
