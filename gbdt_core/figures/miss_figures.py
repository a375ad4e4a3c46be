"""Where the model is wrong: errors by feature, the confusion matrix and the threshold curves."""

import numpy as np

from gbdt_core.explain.class_decisions import Confusion, ThresholdCurves
from gbdt_core.explain.error_groups import Groups, drawn_places
from gbdt_core.explain.row_misses import Misses
from gbdt_core.figures import figure_style as style
from gbdt_core.figures.figure_style import Figure, Trace, plain
from gbdt_core.figures.scatter_by_feature import ScatterByFeature
from gbdt_core.wording.messages import _

_CURVE_STEPS = 500  # Along a whole curve, so that each is about a pixel.


def errors_by_feature(misses: Misses, feature: int, followed: int | None = None) -> Figure:
    """`error_groups.drawn_note` says which rows it draws."""
    places = np.union1d(drawn_places(misses), np.flatnonzero(misses.rows == followed))
    scatter, errors = ScatterByFeature(misses.model, feature, misses.rows[places]), misses.errors
    traces = scatter.points(errors[places], (errors[places] >= 0).astype(np.int8), followed)
    groups = Groups.of(misses, feature)
    if scatter.along.is_category:
        shown = scatter.codes.astype(np.intp)
        x = scatter.along.place(scatter.codes)
    else:
        shown = np.flatnonzero(groups.sizes[:-1])
        x = scatter.along.place(groups.means(groups.cells)[shown])
    means = style.points(
        x, groups.means(errors)[shown], _("mean"), color=style.INK, size=10, symbol="diamond"
    )
    means["marker"]["line"] = {"color": style.CARD, "width": 1.5}  # Shows on dark too.
    traces.append(means | {"hoverinfo": "y+name"})
    return scatter.figure(traces, misses.error_name, showlegend=True)


def confusion_cells(confusion: Confusion, chosen: int | None = None) -> Figure:
    counts, size = confusion.counts, len(confusion.counts)
    shades = [[end, style.translucent(style.PREDICTION, 0.05 + 0.4 * end)] for end in (0, 1)]
    heatmap = {
        "type": "heatmap",
        "z": counts.tolist(),
        "zmin": 0,
        "colorscale": shades,
        "showscale": False,
        "hoverinfo": "skip",
        "xgap": 2,
        "ygap": 2,
    }
    cells = np.flatnonzero(counts + (size < 8))
    actual, predicted = np.divmod(cells, size)
    texts = [f"{count:,}" for count in counts[actual, predicted]]
    font = {"size": 14 if size < 8 else 10, "weight": 700}
    labels = style.points(predicted, actual) | {"mode": "text", "text": texts, "textfont": font}
    handles = [
        {
            "key": cell,
            "shape": "cell",
            "x": [x - 0.5, x + 0.5],
            "y": [y - 0.5, y + 0.5],
            "label": f"{confusion.cell_title(cell)}: {text}",
            "click": ["cell", cell],
            "isSelected": cell == chosen,
        }
        for cell, x, y, text in zip(cells.tolist(), predicted, actual, texts, strict=True)
    ]
    names = [plain(name, 14) for name in confusion.names]
    ticks = {"tickvals": list(range(size)), "ticktext": names, "showgrid": False}
    edges = [-0.5, size - 0.5]
    return style.figure(
        [heatmap, labels],
        max(260, 90 + 24 * size),
        shapes=[_outline(*divmod(cell, size)) for cell in range(size**2) if cell == chosen],
        xaxis=style.axis(_("predicted"), range=edges, **ticks),
        yaxis=style.axis(_("actual"), range=edges[::-1], **ticks),
    ) | {"things": handles}


def _outline(y: int, x: int) -> Trace:
    corners = {"x0": x - 0.48, "x1": x + 0.48, "y0": y - 0.48, "y1": y + 0.48}
    return {"type": "rect", "line": {"color": style.CHOSEN, "width": 3}, **corners}


def roc_curve(curves: ThresholdCurves, threshold: float) -> Figure:
    x, y, name = (
        curves.false_positive_rate,
        curves.recall,
        _("area {area:.3f}", area=curves.roc_area),
    )
    traces = _curve(curves, threshold, x, y, name, "linear")
    return _unit_square(traces, [0, 1], _("false positive rate"), _("recall"))


def precision_recall_curve(curves: ThresholdCurves, threshold: float) -> Figure:
    name = _("area {area:.3f}", area=curves.average_precision)
    traces = _curve(curves, threshold, curves.recall, curves.precision, name, "vh")
    return _unit_square(traces, [curves.precision[-1]] * 2, _("recall"), _("precision"))


def _curve(
    curves: ThresholdCurves, threshold: float, x: np.ndarray, y: np.ndarray, name: str, shape: str
) -> list[Trace]:
    """Points that are too close to tell apart are left out."""
    point = curves.point_at(threshold)
    travelled = np.nan_to_num(np.r_[0, np.hypot(np.diff(x), np.diff(y))]).cumsum()
    steps = np.floor(travelled * _CURVE_STEPS / (travelled[-1] or 1))
    moves = np.flatnonzero(np.diff(steps))
    kept = np.unique(np.r_[0, moves, moves + 1, point, len(x) - 1])
    line = style.line(x[kept], y[kept], style.PREDICTION, name, shape=shape, width=2.5)
    title = _("threshold {value:g}", value=threshold)
    mark = style.points([x[point]], [y[point]], title, color=style.CHOSEN, size=12)
    return [
        trace | {"hovertemplate": "%{x:.3f}, %{y:.3f}<extra></extra>"} for trace in (line, mark)
    ]


def _unit_square(traces: list[Trace], by_chance: list[float], across: str, up: str) -> Figure:
    chance = style.line([0, 1], by_chance, style.TRAINING, _("chance"), dash="dot", width=1)
    xaxis, yaxis = (style.axis(title, range=[-0.03, 1.03]) for title in (across, up))
    return style.figure([*traces, chance], 280, showlegend=True, xaxis=xaxis, yaxis=yaxis)
