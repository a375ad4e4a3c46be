"""The fit in motion, against the model's predictions."""

import json

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import plotly.io
from numpy.testing import assert_allclose

from gbdt_core.explain import fit_views
from gbdt_core.figures import (
    fit_figures,
)
from tests.checks import predicted
from tests.conftest import train


def test_animations_show_the_models_own_predictions(model):
    stages, table = fit_views.fit_stages(model, 0, None), model.data.table
    shorter = train(table, loss=model.loss.name, n_trees=4, max_depth=3, validation=0.2)
    figure = fit_figures.against_actual(stages, 0, 2)
    go.Figure(figure)
    assert_allclose(
        figure["frames"][4]["data"][0]["y"], predicted(shorter, table[~model.held_out]), atol=0.01
    )

    typical = {
        feature.name: feature.categories[int(value)] if feature.categories else value
        for feature, value in zip(
            model.ensemble.features, fit_views.typical_row(model), strict=True
        )
    }
    stairs = fit_views.staircase(stages, 1, 0)
    go.Figure(figure := fit_figures.along_one_feature(stages, stairs, 1, 0, 2))
    along = pd.DataFrame(typical | {model.features[1]: stairs.grid})
    assert_allclose(figure["frames"][4]["data"][0]["y"][1:-1], predicted(shorter, along), atol=0.01)
    steps = model.stages(along, [4, 5]).to_numpy()[:, :: model.loss.n_outputs]
    assert_allclose(
        figure["frames"][4]["data"][-1]["y"][1:-1], np.diff(steps)[:, 0] / 0.1, atol=0.01
    )

    surface = fit_views.surface(stages, [1, 0])
    go.Figure(figure := fit_figures.along_two_features(stages, surface, [1, 0], 0, 2))
    first, lowest = model.ensemble.features[0], surface.grids[1][0]
    edge = typical | {
        model.features[1]: surface.grids[0],
        first.name: first.categories[0] if first.categories else lowest,
    }
    expected = (
        predicted(shorter, edge)
        if not model.loss.is_multiclass
        else shorter.predict_proba(edge).to_numpy().argmax(axis=1)
    )
    assert_allclose(figure["frames"][4]["data"][0]["z"][0], expected, atol=0.01)


def test_animations_of_a_big_model_are_thinned_to_under_two_megabytes():
    table = pd.DataFrame(np.random.default_rng(0).random((5000, 3)) * 1e5, columns=list("aby"))
    model = train(table, n_trees=1000, max_depth=4, validation=0.2)
    stages = fit_views.fit_stages(model, 0, None)
    assert "400 of 5,000 rows" in fit_views.view_note(stages, [0]) and stages.rounds[-1] == 1000
    for figure in (
        fit_figures.along_one_feature(stages, fit_views.staircase(stages, 0, 0), 0, 0, None),
        fit_figures.along_two_features(stages, fit_views.surface(stages, [0, 1]), [0, 1], 0, None),
    ):
        text = plotly.io.to_json(figure, validate=False)
        assert len(text) < 2 * 10**6
        assert not any("layout" in frame for frame in json.loads(text)["frames"])
