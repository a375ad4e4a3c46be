"""Explanations and figures against the model that they describe."""

import json

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import plotly.io
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics

import gbdt_core as gbdt
from gbdt_core.explain import features, fit, views, what_if
from gbdt_core.explain.candidates import SplitSummary
from gbdt_core.explain.libraries import library_calls
from gbdt_core.explain.receipt import Receipt
from gbdt_core.explain.rounds import Round
from gbdt_core.explain.rows import Stages, trail
from gbdt_core.figures import features as feature_figures
from gbdt_core.figures import fits, losses, receipt, splits, trees
from tests.conftest import EVERY_LOSS, train


@pytest.fixture(scope="module", params=EVERY_LOSS, ids="-".join)
def model(request):
    name, loss = request.param
    return train(gbdt.example_table(name), loss=loss, n_trees=12, max_depth=3, validation=0.2)


def traces(figure):
    """By name, after Plotly has validated the figure."""
    go.Figure(figure)
    return {trace.get("name", ""): trace for trace in reversed(figure["data"])}


def predicted(model, rows, output=0):
    """Through the public interface: values, or one class's probability."""
    if model.classes is None:
        return model.predict(rows)
    return model.predict_proba(rows)[model.output_name(output)].to_numpy()


def test_a_long_split_table_shows_its_best_candidates(model):
    summary, whole = SplitSummary(model, 2, 1, 0), model.split_table(2)
    assert summary.count == len(whole) and summary.candidates[0] is summary.winner
    assert_allclose(summary.table["total"], whole.query("allowed")["total_loss"].nsmallest(50))


def test_metrics_match_scikit_learn(model):
    rows = model.data.table[model.held_out]
    actual, ours = rows[model.target], fit.metrics(model).loc["held out: f_12"]
    if model.classes is None:
        scores = (metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score)
        assert_allclose(ours, [score(actual, model.predict(rows)) for score in scores])
    else:
        expected = (
            metrics.log_loss(actual, model.predict_proba(rows)),
            metrics.accuracy_score(actual, model.predict(rows)),
        )
        assert_allclose(ours, expected)
        figure = losses.confusion_matrix(model, fit.confusion(model)[0])
        assert (
            traces(figure)[""]["z"]
            == metrics.confusion_matrix(actual, model.predict(rows)).tolist()
        )


def test_what_moved(height):
    edited = height.assign(age=[25, 7, 21, 30])
    assert fit.what_moved(train(height), train(edited)).startswith(
        "Tree 1 now splits on weight < 60"
    )


def test_importance_is_the_loss_that_splits_remove(model):
    expected = dict.fromkeys(model.features, 0.0)
    for tree in range(1, 5):
        for output in range(model.loss.n_outputs):
            nodes = model.tree(tree, output).nodes
            for node in nodes["number"][nodes["stop"] == 0].tolist():
                table = model.split_table(tree, node, model.output_name(output) or None)
                winner = table[table["chosen"]].iloc[0]
                expected[winner["feature"]] += table["total_loss"][0] - winner["total_loss"]
    removed = features.loss_removed(model)
    assert removed.iloc[4].to_dict() == pytest.approx(expected)
    top = removed.columns[0]
    assert_allclose(traces(feature_figures.importance_by_round(removed))[top]["y"], removed[top])
    assert_allclose(
        traces(feature_figures.importance_bars(removed.iloc[-1], "", "red"))[""]["x"],
        removed.iloc[-1],
    )


def test_shuffling_measures_what_the_model_needs():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(4000, 2)), columns=["used", "noise"]).eval("y = used")
    rises = features.permutation_importance(gbdt.train(table, validation=0.25))
    assert rises["used"] == pytest.approx(2, rel=0.15)  # Twice the variance.
    assert abs(rises["noise"]) < 0.01


def test_partial_dependence_is_a_brute_force_average(model):
    for index, feature in enumerate(model.data.features):
        dependence = features.partial_dependence(model, index, 0, None)
        rows = model.data.table.iloc[dependence.rows]
        cells = [
            feature.categories[int(value)] if feature.categories else value
            for value in dependence.grid
        ]
        expected = [predicted(model, rows.assign(**{feature.name: cell})).mean() for cell in cells]
        drawn = traces(feature_figures.dependence_curves(model, dependence, 0, 3))["average"]["y"]
        assert_allclose(drawn[: len(expected)], expected)


def test_a_receipt_adds_up_by_tree_and_by_feature(model):
    output = model.loss.n_outputs - 1
    for row in (0, 3, 200):
        bill = Receipt(model, model.data.values[:, row], output)
        baseline, parts = bill.by_feature()
        score = model.stages().iloc[row, -1]
        assert_allclose(
            [bill.totals[-1], baseline + parts.sum(), trail(model, row, output)["f"].iloc[-1]],
            score,
        )
        for figure in (receipt.by_tree(bill), receipt.by_feature(bill)):
            go.Figure(figure)
            bars = figure["data"][1]
            assert_allclose(bars["base"][0] + np.sum(bars["x"]), score)


def test_parts_by_feature_on_the_height_table(height):
    model = train(height, n_trees=1, max_depth=2, learning_rate=1)
    baseline, parts = Receipt(model, np.array([5.0, 20.0]), 0).by_feature()
    assert (baseline, parts.to_dict()) == (pytest.approx(1.475), pytest.approx({"age": -0.375}))


def test_forcing_the_winner_regrows_the_same_tree(model):
    step, summary = Round(model, 2), SplitSummary(model, 2, 1, 0)
    regrown = what_if.grow_from(step, summary.winner.rule)
    for field in ("number", "value"):
        assert_allclose(
            regrown.nodes[field][regrown.leaves(model.data.values)],
            step.tree.nodes[field][step.leaves],
        )
    assert what_if.outcome(step, regrown).training_loss == pytest.approx(
        model.losses["training"][2]
    )


def test_forcing_a_loser(height):
    step = Round(train(height), 1)
    other = what_if.outcome(
        step, what_if.grow_from(step, SplitSummary(step.model, 1, 1, 0).candidates[1].rule)
    )
    assert_allclose(other.tree.nodes["value"], [0, -0.375, 0.125], atol=1e-12)
    assert other.split_loss == pytest.approx(0.14)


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
        theirs = names["estimator"].fit(rows, model.booster.targets).predict(rows)
        assert np.corrcoef(theirs, model.booster.targets)[0, 1] > 0.8


def test_loss_figures(model):
    drawn = traces(losses.loss_curve(model, 200, model.losses * 2))
    assert_allclose([drawn["training"]["y"], drawn["held out"]["y"]], model.losses.T)
    assert_allclose(drawn["before"]["y"], 2 * model.losses["training"])
    assert drawn[f"best: {model.best_round}"]["y"] == [model.losses["held_out"].min()]
    assert_allclose(
        traces(losses.rate_curves(model, {0.1: model.losses}))["rate 0.1, held out"]["y"],
        model.losses["held_out"],
    )
    step = Round(model, 2)
    curve, tangent, _ = (figure := losses.loss_slope(step, 0))["data"]
    go.Figure(figure)
    slope = np.interp(step.before[0], curve["x"], np.gradient(curve["y"], curve["x"]))
    assert_allclose(np.diff(tangent["y"]) / np.diff(tangent["x"]), slope, rtol=0.01)


def test_row_figures(model):
    final = predicted(model, model.data.table.iloc[[5]])[0]
    stages = Stages.of(model, np.array([5]), [0, 6, 12], 0)
    assert traces(losses.row_paths(stages, 0, 5))[""]["y"][2] == pytest.approx(final)
    assert traces(losses.row_error(trail(model, 5, 0)))["error"]["y"][-1] == pytest.approx(
        stages.observed[0] - final
    )


def test_tree_figures(model):
    tree = model.tree(2)
    figure = trees.tree_graph(model, tree, trees.window(tree, 1, 3), selected=1, lit=9)
    go.Figure(figure)
    assert figure["data"][-1]["customdata"] == tree.nodes["number"].tolist()
    widths = [trace["line"]["width"] for trace in figure["data"][:-1]]
    assert np.corrcoef(widths, tree.nodes["n_rows"][1:])[0, 1] == pytest.approx(1)
    small = trees.thumbnails(model, range(3, 8), 0, 4, 5)
    go.Figure(small)
    assert len(small["data"][1]["x"]) == sum(
        np.count_nonzero(model.tree(each).nodes["stop"]) for each in range(3, 8)
    )


def test_split_figures(model):
    step, summary, whole = Round(model, 2), SplitSummary(model, 2, 1, 0), model.split_table(2)
    for found, candidate in zip(summary.splits, summary.best_per_feature, strict=True):
        totals = whole[whole["feature"] == model.features[found.feature]]["total_loss"].to_numpy()
        go.Figure(figure := splits.loss_by_threshold(model, found, 1))
        assert_allclose(figure["data"][0]["y"], totals[figure["data"][0]["customdata"]])
        sides = step.sides(1, candidate.rule)
        drawn = traces(splits.split_on_data(step, candidate.rule, sides, 0))
        means = [
            trace["y"][0]
            for side in sides
            for name, trace in drawn.items()
            if name.startswith(side.name)
        ]
        assert_allclose(means, [step.residuals[side.rows].mean() for side in sides])


def test_animations_show_the_models_own_predictions(model):
    stages, table = views.fit_stages(model, 0, None), model.data.table
    shorter = train(table, loss=model.loss.name, n_trees=4, max_depth=3, validation=0.2)
    figure = fits.against_actual(stages, 0, 2)
    go.Figure(figure)
    assert_allclose(
        figure["frames"][4]["data"][0]["y"], predicted(shorter, table[~model.held_out]), atol=0.01
    )

    typical = {
        feature.name: feature.categories[int(value)] if feature.categories else value
        for feature, value in zip(model.data.features, views.typical_row(model), strict=True)
    }
    stairs = views.staircase(stages, 1, 0)
    go.Figure(figure := fits.along_one_feature(stages, stairs, 1, 0, 2))
    along = pd.DataFrame(typical | {model.features[1]: stairs.grid})
    assert_allclose(figure["frames"][4]["data"][0]["y"][1:-1], predicted(shorter, along), atol=0.01)
    steps = model.stages(along, [4, 5]).to_numpy()[:, :: model.loss.n_outputs]
    assert_allclose(
        figure["frames"][4]["data"][-1]["y"][1:-1], np.diff(steps)[:, 0] / 0.1, atol=0.01
    )

    surface = views.surface(stages, [1, 0])
    go.Figure(figure := fits.along_two_features(stages, surface, [1, 0], 0, 2))
    first, lowest = model.data.features[0], surface.grids[1][0]
    edge = typical | {
        model.features[1]: surface.grids[0],
        first.name: first.categories[0] if first.categories else lowest,
    }
    expected = (
        predicted(shorter, edge)
        if model.loss.n_outputs == 1
        else shorter.predict_proba(edge).to_numpy().argmax(axis=1)
    )
    assert_allclose(figure["frames"][4]["data"][0]["z"][0], expected, atol=0.01)


def test_animations_of_a_big_model_are_thinned_to_under_two_megabytes():
    table = pd.DataFrame(np.random.default_rng(0).random((5000, 3)) * 1e5, columns=list("aby"))
    model = train(table, n_trees=1000, max_depth=4, validation=0.2)
    stages = views.fit_stages(model, 0, None)
    assert "400 of 5,000 rows" in views.view_note(stages, [0]) and stages.rounds[-1] == 1000
    for figure in (
        fits.along_one_feature(stages, views.staircase(stages, 0, 0), 0, 0, None),
        fits.along_two_features(stages, views.surface(stages, [0, 1]), [0, 1], 0, None),
    ):
        text = plotly.io.to_json(figure, validate=False)
        assert len(text) < 2 * 10**6
        assert not any("layout" in frame for frame in json.loads(text)["frames"])


def test_dependence_on_many_categories_finds_the_extremes_and_the_blank():
    sizes = np.r_[np.full(25, 40), 12, 12, np.full(30, 2)]
    towns = pd.Series(np.repeat([f"t{each}" for each in range(len(sizes))], sizes))
    table = pd.DataFrame({"town": towns.mask(towns == "t3")})
    table["y"] = towns.map({"t25": 50, "t26": -30, "t3": 9}).fillna(0)
    model = train(table, n_trees=30, max_depth=3, learning_rate=0.5)
    found, everyone = features.partial_dependence(model, 0, 0, None), model.predict(table)
    assert found.is_whole and found.span == pytest.approx((everyone.min(), everyone.max()))
    drawn = traces(feature_figures.dependence_curves(model, found, 0, None))
    assert drawn["if blank"]["y"][0] == pytest.approx(model.predict({"town": None})[0])


def test_only_leaves_show_a_value():
    model = train(gbdt.example_table("rents"), loss="absolute_error")
    figure = trees.tree_graph(model, model.tree(1), trees.window(model.tree(1), 1, 3))
    assert figure["layout"]["annotations"][0]["text"] == "<b>sqfeet < 850</b><br>5 rows".replace(
        " <", " &lt;"
    )
