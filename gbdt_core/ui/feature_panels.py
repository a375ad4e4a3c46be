"""Panels about what the model learned from each feature."""

import pandas as pd

from gbdt_core.errors import quoted
from gbdt_core.explain import features
from gbdt_core.explain.rows import extent
from gbdt_core.figures import features as figures
from gbdt_core.figures import style
from gbdt_core.ui import pickers, widgets
from gbdt_core.ui.scene import Scene


def _removed(scene: Scene) -> pd.DataFrame:
    return scene.for_model("removed", (), lambda: features.loss_removed(scene.model))


def _top_note(count: int, most: int) -> str:
    return f"The top {most} of {count} features." if count > most else ""


def by_loss_removed(scene: Scene) -> None:
    totals = _removed(scene).iloc[-1]
    shares = totals / (totals.sum() or 1)
    widgets.chart(
        figures.importance_bars(shares, "share of all split loss removed", style.TRAINING, ".0%"),
        "removed",
    )
    leader = f"Splits on {quoted(shares.index[0])} did {shares.iloc[0]:.0%} of the work."
    widgets.note(
        leader if shares.any() else "No split removed any loss.",
        "All classes count together." * (scene.model.loss.n_outputs > 1),
        _top_note(len(shares), figures.MOST_BARS),
    )


def by_shuffling(scene: Scene) -> None:
    model = scene.model
    if not model.has_held_out:
        widgets.say("This measure needs rows that the model has not seen, and none are held out.")
        widgets.button("Hold out 20% of the rows", lambda: scene.visit.choose(validation=0.2))
        return
    rises = scene.for_model("shuffled", (), lambda: features.permutation_importance(model))
    rises = rises.sort_values(ascending=False, kind="stable")
    widgets.chart(
        figures.importance_bars(rises, f"rise in {model.loss.mean_title}", style.HELD_OUT),
        "shuffled",
    )
    widgets.note(
        f"The mean of {features.SHUFFLES} shuffles of "
        f"{len(features.shuffled_rows(model)):,} held-out rows.",
        _top_note(len(rises), figures.MOST_BARS),
    )


def build_up(scene: Scene) -> None:
    removed = _removed(scene)
    widgets.chart(figures.importance_by_round(removed), "build_up")
    widgets.note(
        "A line that flattens belongs to a feature that later trees no longer need.",
        _top_note(removed.shape[1], figures.MOST_LINES),
    )


def dependence(scene: Scene) -> None:
    model = scene.model
    with widgets.toolbar():
        feature = pickers.feature_picker(scene, "Feature", "feature", scene.ranked_features, 260)
        pickers.class_picker(scene)
    curves = scene.for_model(
        "dependence",
        feature,
        lambda: features.partial_dependence(model, feature, scene.output, scene.followed),
    )
    widgets.chart(
        figures.dependence_curves(model, curves, scene.output, scene.followed), "dependence"
    )
    name, (low, high) = quoted(model.features[feature]), map(scene.write.short, curves.span)
    n_categories, n_drawn = len(model.data.features[feature].categories), len(curves.grid)
    widgets.note(
        f"With {name} set to each value in turn, the average stays between {low} and {high}."
        if curves.is_whole
        else f"At the values of {name} that were tried, the average runs from {low} to {high}.",
        f"{n_drawn} of {n_categories:,} categories are drawn: the commonest and the extremes."
        * (n_drawn < n_categories),
        f"{n_drawn} of its thresholds are drawn." * (not curves.is_whole and not n_categories),
        "Ticks show where rows lie.",
        extent(len(curves.rows), len(model.data.rows), "Averaged over a sample of"),
    )
