"""A node's residuals against one feature, with a threshold that can be dragged through them."""

import numpy as np

from gbdt_core.explain.round_arithmetic import Round
from gbdt_core.explain.row_tables import sample_rows
from gbdt_core.explain.rule_wording import describe
from gbdt_core.explain.split_summary import Candidate, SplitSummary
from gbdt_core.figures import figure_style as style
from gbdt_core.figures import quick_marks, things
from gbdt_core.figures.figure_style import FeatureAxis
from gbdt_core.figures.fit_figures import Part, by_sign, feature_axis, small_axis
from gbdt_core.figures.things import Thing
from gbdt_core.model.node_splits import FeatureSplits
from gbdt_core.model.trained_model import Model
from gbdt_core.wording.messages import _

_MOST_NAMES = 6
_MOST_DOTS = 150


def positions(model: Model, splits: FeatureSplits) -> np.ndarray:
    """Where each of a feature's candidates cuts the axis. "x is blank" stands at the start."""
    along = FeatureAxis(model, splits.feature)
    if along.is_category:
        return splits.candidates.cut - 0.5
    return along.coordinates(np.nan_to_num(np.fmax(splits.thresholds, splits.thresholds[0])))


def residual_strip(
    step: Round, summary: SplitSummary, splits: FeatureSplits, picked: Candidate, rows: np.ndarray
) -> Part:
    """Of `rows`, those of the node are drawn. Both means are of all its rows."""
    model, rule, places = step.model, picked.rule, positions(step.model, splits)
    rows = sample_rows(rows[np.isin(rows, summary.splits.rows)], _MOST_DOTS)
    levels, values = splits.candidates.levels, model.data.values[rule.feature, rows]
    along = FeatureAxis(model, rule.feature, levels.astype(float))
    xaxis = feature_axis(along, values, levels[:1], levels[-1:])
    if along.is_category and len(levels) > _MOST_NAMES:
        xaxis |= {"tickvals": [], "ticktext": []}
    elif along.is_category:
        names = (along.feature.categories[int(code)] for code in levels)
        xaxis |= {
            "ticktext": [style.plain(name, 24 // len(levels)) for name in names],
            "tickangle": 0,
        }
    (low, high), cut = xaxis["range"], float(places[picked.index])
    x = along.coordinates(values) + along.is_category * style.jitter(len(rows))
    is_blank, residuals = np.isnan(x), step.residuals[rows]
    x[is_blank] = low if rule.blanks_left else high  # At the edge of the side that they join.
    size = style.marker_size(len(rows)) - 3
    traces = [
        quick_marks.dots(x[signed & ~is_blank], residuals[signed & ~is_blank], colour, size)
        for colour, signed in by_sign(residuals).items()
    ]
    if is_blank.any():
        colours = list(map(style.sign_colour, residuals[is_blank]))
        crosses = style.points(
            x[is_blank], residuals[is_blank], color=colours, size=size, symbol="x-thin-open"
        )
        traces.append(crosses | {"cliponaxis": False})
    sides = [side for side in step.sides(summary.node, rule) if len(side.rows)]
    span = style.padded_range(residuals, np.array([0, *(side.mean for side in sides)]))
    inset = (high - low) / 200  # Plotly hides the text of a point on the very edge.
    for side in sides:
        ends = [low + inset, cut] if side.is_left else [cut, high - inset]
        is_low = 2 * side.mean < sum(span)
        place = ("top" if is_low else "bottom") + (" right" if side.is_left else " left")
        texts = [f"<b>{side.write.short(side.mean)}</b>", ""][:: 1 if side.is_left else -1]
        label = {
            "mode": "lines+text",
            "text": texts,
            "textposition": place,
            "textfont": {"size": 11, "shadow": "auto"},
        }
        traces.append(
            style.line(ends, [side.mean] * 2, style.sign_colour(side.mean), width=2) | label
        )
    yaxis = small_axis(step.residual_name, span, zeroline=True, nticks=4, showgrid=False)
    return Part(traces, xaxis, yaxis, _handles(model, summary, picked, places))


def _handles(
    model: Model, summary: SplitSummary, picked: Candidate, places: np.ndarray
) -> list[Thing]:
    """A faint line for each listed candidate, which lights with its row, and one to drag."""
    listed_here = [each for each in summary.candidates if each.rule.feature == picked.rule.feature]
    lines = [
        {
            "key": f"cut {each.index}",
            "shape": "cut",
            "x": [places[each.index]],
            "tags": things.of_candidate(each, summary.node, None)["tags"][:1],
        }
        for each in listed_here
    ]
    rule = describe(model, picked.rule)
    aria = {
        "ariaValueMin": "0",
        "ariaValueMax": str(len(places) - 1),
        "ariaValueNow": str(picked.index),
        "ariaValueText": rule,
        "tabIndex": 0,
    }
    threshold = {
        "key": "threshold",
        "shape": "threshold",
        "x": [places[picked.index]],
        "label": _("Threshold"),
        "hint": _("{rule}. Drag it to try another.", rule=rule),
        "aria": aria,
        "lights": things.of_candidate(picked, summary.node, None)["lights"],
        "drag": {"name": "threshold", "value": {}},
        "nudge": "nudge_threshold",
    }
    return [*lines, threshold]


def nearest_candidate(model: Model, splits: FeatureSplits, coordinate: float) -> int:
    """Of those that cut nearest to there, the one with the blanks on the better side."""
    distances = np.abs(positions(model, splits) - coordinate)
    nearest = np.flatnonzero(distances == distances.min())
    return int(nearest[model.criterion.ranks(splits.merit[nearest]).argmin()])
