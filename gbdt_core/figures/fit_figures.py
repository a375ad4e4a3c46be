"""One round as a picture: the fit, and beside it the residuals with a threshold through them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from gbdt_core.explain.fit_views import AFTER, BEFORE, FINAL, RoundView
from gbdt_core.figures import figure_style as style
from gbdt_core.figures import quick_marks, things
from gbdt_core.figures.figure_style import FeatureAxis, Figure, Trace, plain
from gbdt_core.figures.quick_marks import is_shape
from gbdt_core.figures.things import Thing
from gbdt_core.model.tree_nodes import Node, Tree
from gbdt_core.wording.messages import _, shorten

_MOST_STICKS = 150
_SMALL = {"tickfont": {"size": 10}, "nticks": 6, "ticks": "", "zeroline": False, "fixedrange": True}


@dataclass(frozen=True)
class Part:
    traces: list[Trace]  # And shapes.
    xaxis: dict[str, Any]
    yaxis: dict[str, Any]
    handles: list[Thing]


def small_axis(title: str, span: Sequence[float], **options: Any) -> dict[str, Any]:
    heading = {"text": title, "standoff": 2, "font": {"size": 11}}
    return {"title": heading, "range": list(span), **_SMALL, **options}


def feature_axis(along: FeatureAxis, *values: np.ndarray) -> dict[str, Any]:
    span = style.padded_range(*map(along.coordinates, values))
    options = {
        name: each for name, each in along.layout().items() if name not in ("title", "automargin")
    }
    return small_axis(plain(along.feature.name, 26), span) | options


def _fit_part(view: RoundView) -> tuple[Part, np.ndarray]:
    return (_against_target, _along_one_feature, _over_two_features)[len(view.features)](view)


def fit_alone(view: RoundView, height: int) -> Figure:
    fit = _fit_part(view)[0]
    axes = {"xaxis": fit.xaxis | {"automargin": True}, "yaxis": fit.yaxis | {"automargin": True}}
    traces = [quick_marks.as_trace(mark) if is_shape(mark) else mark for mark in fit.traces]
    return style.figure(traces, height, **axes)


def round_picture(
    view: RoundView, strip: Part, followed: int | None, can_drag: bool, only_row: int | None = None
) -> Figure:
    """`strip` goes under a fit along one feature, and beside any other.

    Handles are slow to move, so during a drag all points but `only_row`, a number, go without.
    """
    fit, dots = _fit_part(view)
    numbers = view.model.data.rows[view.rows] + 1
    kept = np.isfinite(dots).all(axis=0) & (only_row is None or numbers == only_row)
    rows = things.of_rows(view.model, view.rows[kept], view.step.tree, followed)
    handles = [_handle(row, x, y, can_drag) for row, (x, y) in zip(rows, dots.T[kept], strict=True)]
    if followed in view.rows:
        x, y = dots[:, view.rows == followed]
        fit.traces.append(style.ring(x, y, style.FOLLOWED))
    fit.xaxis["anchor"], strip.xaxis["anchor"], strip.yaxis["anchor"] = "y", "y2", "x2"
    if len(view.features) != 1:
        fit.xaxis["domain"], strip.xaxis["domain"] = [0, 0.58], [0.69, 1]
        strip.xaxis["nticks"] = 3
    else:  # The fit keeps its place either way, or it would shift under a dragged point.
        fit.yaxis["domain"], strip.yaxis["domain"] = [0.43, 1], [0, 0.27]
        if fit.xaxis["title"] == strip.xaxis["title"] and "tickvals" not in strip.xaxis | fit.xaxis:
            strip.yaxis["domain"], strip.xaxis["range"] = [0, 0.39], fit.xaxis["range"]
            fit.xaxis["visible"] = False
    # Plotly drops an axis that has no trace, and puts its shapes on another.
    traces = [trace for trace in fit.traces if not is_shape(trace)] or [style.points([], [])]
    shapes = [mark for mark in fit.traces if is_shape(mark)]
    for mark in strip.traces:
        if is_shape(mark):
            shapes.append(mark | {"xref": "x2", "yref": "y2", "layer": "below"})
        else:
            traces.append(mark | {"xaxis": "x2", "yaxis": "y2"})
    axes = {"xaxis": fit.xaxis, "yaxis": fit.yaxis, "xaxis2": strip.xaxis, "yaxis2": strip.yaxis}
    margin = {"l": 50, "r": 6, "t": 4, "b": 32}
    figure = style.figure(
        traces, 250, margin=margin, shapes=[each for each in shapes if each["path"]], **axes
    )
    figure["things"] = [*fit.handles, *(each | {"axes": "2"} for each in strip.handles), *handles]
    return figure | ({"doubleClick": "add_point"} if can_drag else {})


def _handle(row: Thing, x: float, y: float, can_drag: bool) -> Thing:
    number = row["click"][1]
    editing = {"drag": {"name": "point", "value": {"row": number}}, "remove": ["remove", number]}
    return (
        row | {"key": number, "shape": "point", "x": [x], "y": [y]} | (editing if can_drag else {})
    )


def _dots(
    view: RoundView, dots: np.ndarray, colours: Mapping[str, np.ndarray], outline: float = 0
) -> Iterator[Trace]:
    """Diamonds are held out."""
    held_out, size = view.model.fit.held_out[view.rows], style.marker_size(len(view.rows)) - 1
    x, y = dots
    for draw, kind in ((quick_marks.dots, ~held_out), (quick_marks.diamonds, held_out)):
        if outline:
            yield draw(x[kind], y[kind], style.INK, size + 2 * outline)
        for colour, members in colours.items():
            yield draw(x[members & kind], y[members & kind], colour, size)


def by_sign(values: np.ndarray) -> dict[str, np.ndarray]:
    return {style.NEGATIVE: values < 0, style.POSITIVE: values >= 0}


def _rows_with_sticks(view: RoundView, x: np.ndarray) -> tuple[list[Trace], np.ndarray]:
    """Each row in its leaf's colour, with a stick from what was predicted for it so far."""
    before, observed, traces = view.fitted[BEFORE], view.observed, []
    for colour, members in by_sign(observed - before).items() if len(x) <= _MOST_STICKS else ():
        faint = style.translucent(colour, 0.55)
        traces.append(quick_marks.sticks(x[members], before[members], observed[members], faint))
    leaves = view.step.tree.leaf_values(view.model.data.values[:, view.rows])
    dots = np.array([x, observed])
    return [*traces, *_dots(view, dots, by_sign(leaves))], dots


def _along_one_feature(view: RoundView) -> tuple[Part, np.ndarray]:
    model, (feature,), tree = view.model, view.features, view.step.tree
    grid, heights, standing = view.stairs()
    along = FeatureAxis(model, feature, np.unique(grid))
    values = model.data.values[feature, view.rows]
    xaxis, x = feature_axis(along, values, grid), along.coordinates(values)
    if along.is_category:
        x, edges = x + style.jitter(len(x)), np.r_[along.coordinates(grid) - 0.5, xaxis["range"][1]]
    else:  # The outer steps run on to the edges of the plot.
        edges = np.r_[xaxis["range"][0], along.coordinates(grid)[1:], xaxis["range"][1]]

    def stairs(level: int, colour: str, shown: Any = True, **look: Any) -> Trace:
        steps = np.repeat(np.where(shown, heights[level], np.nan), 2)
        return quick_marks.line(np.repeat(edges, 2)[1:-1], steps, colour, **look)

    traces = [
        stairs(BEFORE, style.TRAINING, width=1.5, dash="dot"),
        stairs(FINAL, style.PREDICTION, width=2),
    ]
    traces += [
        stairs(AFTER, colour, shown, width=3)
        for colour, shown in by_sign(tree.leaf_values(standing)).items()
    ]
    rows, dots = _rows_with_sticks(view, x)
    yaxis = small_axis(
        style.fitted_title(model, view.step.output), style.padded_range(view.observed, heights)
    )
    return Part(traces + rows, xaxis, yaxis, _stretches(tree, standing, edges)), dots


def _stretches(tree: Tree, standing: np.ndarray, edges: np.ndarray) -> list[Thing]:
    """Bands that light up behind each leaf's part of the step line."""
    leaves = tree.leaf_indexes(np.ascontiguousarray(standing))
    starts = np.flatnonzero(np.diff(leaves.astype(int), prepend=-1))
    return [
        {
            "key": f"band {place}",
            "shape": "band",
            "x": edges[[start, stop]],
            "tags": _tags(Node(tree, int(leaves[start]))),
        }
        for place, (start, stop) in enumerate(pairwise([*starts, len(leaves)]))
    ]


def _tags(leaf: Node) -> list[str]:
    return [*things.under(leaf), f"node {leaf.number}"]


def _over_two_features(view: RoundView) -> tuple[Part, np.ndarray]:
    model, (grids, fitted) = view.model, view.surface()
    places, edges = [], []
    axes: list[dict[str, Any]] = []
    for feature, grid in zip(view.features, grids, strict=True):
        along, values = FeatureAxis(model, feature, grid), model.data.values[feature, view.rows]
        axes.append({**feature_axis(along, values, grid), "showgrid": False})
        low, high = axes[-1]["range"]
        places.append(along.coordinates(values) + along.is_category * style.jitter(len(values)))
        inner = along.coordinates(grid)[1:] - along.is_category / 2
        edges.append(np.r_[low, inner, high])
    shades, colouring = _shading(view, fitted)
    regions = {"type": "heatmap", "x": edges[0], "y": edges[1], "z": shades[AFTER].round(3)}
    traces = [regions | colouring | {"opacity": 0.45, "showscale": False}]
    is_high = shades[FINAL] > view.observed.mean()
    classes = shades[FINAL].round() if model.loss.classifies else is_high
    traces.append(
        quick_marks.line(*_borders(classes, edges[0], edges[1]), style.PREDICTION, width=2)
    )
    dots, targets = np.array(places), model.fit.targets[view.rows]
    outline: dict[str, Any] = {"color": style.INK, "width": 0.6}
    if model.loss.classifies:
        codes = range(len(model.class_names))
        colours = {style.series_colour(code): np.equal(targets, code) for code in codes}
        traces += _dots(view, dots, colours, outline["width"])
    else:
        scale = {
            "colorscale": colouring["colorscale"],
            "cmin": colouring["zmin"],
            "cmax": colouring["zmax"],
        }
        traces.append(style.points(dots[0], dots[1], color=targets, size=7, line=outline, **scale))
    return Part(traces, axes[0], axes[1], []), dots


def _shading(view: RoundView, fitted: np.ndarray) -> tuple[np.ndarray, dict[str, Any]]:
    n_classes = len(view.model.class_names)
    if view.model.loss.is_multiclass:
        scale = [
            [(code + end) / n_classes, style.series_colour(code)]
            for code in range(n_classes)
            for end in (0, 1)
        ]
        return fitted.argmax(axis=0), {"colorscale": scale, "zmin": -0.5, "zmax": n_classes - 0.5}
    low, high = style.padded_range(view.observed)
    scale = [[0, style.NEGATIVE], [0.5, style.FAINT], [1, style.POSITIVE]]
    return fitted[0], {"colorscale": scale, "zmin": low, "zmax": high}


def _borders(classes: np.ndarray, across: np.ndarray, up: np.ndarray) -> tuple[Any, Any]:
    """The lines between cells of different classes. A straight run of them is one line."""

    def runs(differs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        changes = np.diff(differs.astype(int), prepend=0, append=0)
        (line, start), stop = np.nonzero(changes > 0), np.nonzero(changes < 0)[1]
        return line + 1, start, stop

    row, left, right = runs(classes[1:] != classes[:-1])
    column, bottom, top = runs((classes[:, 1:] != classes[:, :-1]).T)
    starts = np.r_[across[left], across[column]], np.r_[up[row], up[bottom]]
    return style.segments(starts, (np.r_[across[right], across[column]], np.r_[up[row], up[top]]))


def _against_target(view: RoundView) -> tuple[Part, np.ndarray]:
    """The prediction runs across, so a row's residual is its height over the diagonal."""
    model, title = view.model, style.fitted_title(view.model, view.step.output)
    span, y, traces = style.padded_range(view.observed, view.fitted), view.observed, []
    yaxis = small_axis(_("actual {target}", target=plain(model.target, 22)), span)
    if model.loss.classifies:
        y, n_classes = model.fit.targets[view.rows] + style.jitter(len(y)), len(model.class_names)
        names = [plain(name, 8) for name in model.class_names]
        yaxis = small_axis(
            "", [-0.5, n_classes - 0.5], tickvals=list(range(n_classes)), ticktext=names
        )
    else:
        title = _("predicted {target}", target=title)
        traces.append(style.line(span, span, style.TRAINING, width=1, dash="dot"))
    ends = style.translucent(style.PREDICTION, 0.7)
    traces.append(quick_marks.dots(view.fitted[FINAL], y, ends, 3.5))
    dots = np.array([view.fitted[AFTER], y])
    leaves = view.step.tree.leaf_values(model.data.values[:, view.rows])
    traces += _dots(view, dots, by_sign(leaves))
    return Part(traces, small_axis(title, span), yaxis, []), dots


def key_of(view: RoundView) -> list[tuple[str, str, str]]:
    """What the lines and colours are: words, a colour, and the kind of sample to show."""
    model, (before, after, final) = view.model, (f"f_{number}" for number in view.rounds)
    parts = [
        (_("lowered by this tree"), style.NEGATIVE, "dot"),
        (_("raised"), style.POSITIVE, "dot"),
        (_("{name}, the end", name=final), style.PREDICTION, "line" if view.features else "dot"),
    ]
    if len(view.features) == 1:
        parts[:0] = [(before, style.TRAINING, "dashes")]
        parts[1] = (_("{name}: lowered", name=after), style.NEGATIVE, "line")
        parts[2] = (_("raised"), style.POSITIVE, "line")
    elif view.features and model.loss.classifies:
        names = enumerate(model.class_names[:6])
        parts[:2] = [(shorten(name, 14), style.series_colour(code), "dot") for code, name in names]
    elif view.features:
        parts[:2] = [(_("low"), style.NEGATIVE, "dot"), (_("high"), style.POSITIVE, "dot")]
    return parts + [(_("held out"), style.TRAINING, "diamond")] * model.fit.has_held_out
