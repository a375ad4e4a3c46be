"""The first screen's picture, against the model's predictions."""

import json

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import plotly.io
import pytest
from numpy.testing import assert_allclose

from gbdt_core.explain import fit_views
from gbdt_core.explain.fit_views import AFTER, RoundView
from gbdt_core.explain.round_arithmetic import Round
from gbdt_core.explain.split_summary import SplitSummary
from gbdt_core.figures import fit_figures, threshold_figures
from tests.checks import predicted
from tests.conftest import train


def view_of(model, number, features):
    return RoundView.of(model, Round(model, number, 0), features, None)


def picture(view):
    summary = SplitSummary(view.model, view.step.number, 1, 0)
    splits = summary.splits.of_feature(summary.winner.rule.feature)
    strip = threshold_figures.residual_strip(view.step, summary, splits, summary.winner, view.rows)
    return fit_figures.round_picture(view, strip, 2, can_drag=True)


@pytest.mark.parametrize("features", [(), (1,), (1, 0)], ids=str)
def test_each_view_is_a_plotly_figure_with_a_handle_for_each_row(model, features):
    figure = picture(view_of(model, 4, features))
    go.Figure(figure["data"], figure["layout"])
    rows = [each["click"][1] - 1 for each in figure["things"] if each["shape"] == "point"]
    is_drawn = ~np.isnan(model.data.values[list(features)]).any(axis=0)
    assert rows == model.data.rows[is_drawn].tolist()


def test_the_views_show_a_shorter_models_predictions(model):
    table, first = model.data.table, model.ensemble.features[0]
    shorter = train(table, loss=model.loss.name, n_trees=4, max_depth=3, validation=0.2)
    assert_allclose(view_of(model, 4, ()).fitted[AFTER], predicted(shorter, table))

    cells = zip(model.ensemble.features, fit_views.typical_row(model), strict=True)
    typical = {each.name: each.categories[int(at)] if each.categories else at for each, at in cells}
    grid, heights, _ = view_of(model, 4, (1,)).stairs()
    along = pd.DataFrame(typical | {model.features[1]: grid})
    assert_allclose(heights[AFTER], predicted(shorter, along))

    (across, up), fitted = view_of(model, 4, (1, 0)).surface()
    lowest = first.categories[int(up[0])] if first.categories else up[0]
    edge = typical | {model.features[1]: across, first.name: lowest}
    assert_allclose(fitted[0, AFTER, 0], predicted(shorter, edge))


def test_the_height_table_shows_where_the_leaf_values_come_from(height):
    traces = picture(view_of(train(height), 1, (0,)))["data"]
    means = [trace for trace in traces if trace.get("mode") == "lines+text"]
    assert ["".join(trace["text"]) for trace in means] == ["<b>-0.275</b>", "<b>0.275</b>"]
    assert means[0]["x"][1] == means[1]["x"][0] == 21


@pytest.mark.parametrize("features", [(), (0,), (0, 1)], ids=str)
def test_a_big_model_is_drawn_from_a_sample(features):
    table = pd.DataFrame(np.random.default_rng(0).random((5000, 3)) * 1e5, columns=list("aby"))
    view = view_of(train(table, n_trees=300, max_depth=4), 300, features)
    assert "250 of 5,000 rows" in view.note
    assert len(json.dumps(json.loads(plotly.io.json.to_json_plotly(picture(view))))) < 200_000
