"""Candidates and splits, drawn on the data."""

from typing import Any

import numpy as np

from gbdt_core.explain.round_arithmetic import Round, Side
from gbdt_core.explain.row_tables import sample_rows
from gbdt_core.explain.rule_wording import blank_word, side_name
from gbdt_core.explain.split_summary import outline
from gbdt_core.figures import figure_style as style
from gbdt_core.figures.figure_style import FeatureAxis, Figure, Trace, plain, row_hover
from gbdt_core.model.node_splits import FeatureSplits
from gbdt_core.model.trained_model import Model
from gbdt_core.model.tree_nodes import Rule
from gbdt_core.wording.messages import _, rows_counted

MOST_POINTS = 500
_MOST_BARS = 24


def loss_by_threshold(
    model: Model, splits: FeatureSplits, picked: int, height: int = 290
) -> Figure:
    """Each point's customdata is the candidate's index."""
    found, along, criterion = splits.candidates, FeatureAxis(model, splits.feature), model.criterion

    def place(indexes: np.ndarray) -> Any:
        if along.is_category:
            return found.cut[indexes]
        lowest = splits.thresholds[0]  # "x is blank" has no threshold, so it stands at the start.
        return along.place(np.fmax(splits.thresholds[indexes], lowest))

    traces: list[Trace] = []
    is_blank_rule = splits.thresholds == -np.inf
    for name, dash, symbol, members in (
        (
            _("blanks right") if found.n_blank else criterion.merit_name,
            "solid",
            "circle",
            ~found.blanks_left,
        ),
        (_("blanks left"), "dot", "circle", found.blanks_left & ~is_blank_rule),
        (_("is blank"), "solid", "x", is_blank_rule),
    ):
        if members.any():
            indexes = np.flatnonzero(members)[outline(criterion.ranks(splits.merit[members]))]
            curve = style.line(
                place(indexes), splits.merit[indexes], style.TRAINING, name, dash=dash
            )
            marker = {"size": 8 if len(indexes) < 40 else 4, "symbol": symbol}
            traces.append(
                curve | {"mode": "lines+markers", "marker": marker, "customdata": indexes.tolist()}
            )
    is_chosen = np.arange(len(splits.tied)) == splits.chosen
    for name, symbol, members in (
        (_("chosen"), "star", is_chosen),
        (_("tied"), "square", splits.tied & ~is_chosen),
    ):
        if len(best := np.flatnonzero(members)[:20]):
            marker = {
                "color": style.CHOSEN,
                "size": 14 if symbol == "star" else 8,
                "symbol": symbol,
            }
            marks = style.points(place(best), splits.merit[best], name, **marker)
            traces.append(marks | {"customdata": best.tolist()})
    picks = np.array([picked])
    traces.append(style.ring(place(picks), splits.merit[picks], style.TRAINING, _("picked")))
    title = _("categories of {feature} on the left", feature=plain(along.feature.name, 24))
    xaxis = style.axis(title) if along.is_category else along.layout()
    return style.figure(
        traces, height, showlegend=height > 150, xaxis=xaxis, yaxis=style.axis(criterion.merit_name)
    )


def split_on_data(
    step: Round, rule: Rule, sides: tuple[Side, Side], followed: int | None
) -> Figure:
    """The node's residuals against the feature, with the threshold and both sides' means."""
    along = FeatureAxis(step.model, rule.feature)
    draw = _category_bars if along.is_category else _residual_points
    traces, layout = draw(step, rule, sides, followed)
    name = step.residual_name
    yaxis = style.axis(
        _("mean of {terms}", terms=name) if along.is_category else name, zeroline=True
    )
    return style.figure(traces, 290, showlegend=True, yaxis=yaxis, **layout)


def _mean_line(step: Round, side: Side, x: Any) -> Trace:
    name = f"{side.mean_name} {side.write.short(side.mean)}"
    dash = "solid" if side.is_left else "dash"
    return style.line(x, [side.mean] * 2, style.PREDICTION, name, width=3, dash=dash)


def _residual_points(
    step: Round, rule: Rule, sides: tuple[Side, Side], followed: int | None
) -> tuple[list[Trace], dict[str, Any]]:
    model, along = step.model, FeatureAxis(step.model, rule.feature)
    everyone = np.sort(np.r_[sides[0].rows, sides[1].rows])
    rows = sample_rows(everyone, MOST_POINTS, followed)
    column = model.data.values[rule.feature]
    low, high = style.padded_range(column[rows], np.array([rule.threshold]))
    traces, layout = [], {"xaxis": along.layout([low, high])}
    for is_blank in (False, True):
        members = rows[np.isnan(column[rows]) == is_blank]
        x = style.jitter(len(members)) if is_blank else along.place(column[members])
        residuals, extra = step.residuals[members], {"xaxis": "x2"} if is_blank else {}
        colours = [style.sign_colour(value) for value in residuals]
        dots = style.points(
            x, residuals, color=colours, size=style.marker_size(len(rows)), opacity=0.8
        )
        traces.append(dots | row_hover(model, members) | extra)
        if followed in members:
            at = int(np.argmax(members == followed))
            traces.append(style.ring([x[at]], [residuals[at]], style.FOLLOWED) | extra)
    if rule.has_blanks:
        side = side_name(rule.blanks_left)
        layout["xaxis"]["domain"] = [0, 0.82]
        ticks = {"tickvals": [0], "ticktext": [_("blank") + f":<br>{side}"], "range": [-0.6, 0.6]}
        layout["xaxis2"] = style.axis("", domain=[0.86, 1], anchor="y", **ticks)
    else:
        traces = [trace for trace in traces if "xaxis" not in trace]
    cut = max(rule.threshold, low)
    for each, span in zip(sides, ([low, cut], [cut, high]), strict=True):
        if len(each.rows):
            is_apart = span[0] == span[1]  # The left side of "x is blank".
            mean = _mean_line(step, each, [-0.5, 0.5] if is_apart else along.place(np.array(span)))
            traces.append(mean | ({"xaxis": "x2"} if is_apart else {}))
    if np.isfinite(rule.threshold):
        return traces, layout | {"shapes": [_divider(along.place(np.array([cut]))[0])]}
    return traces, layout


def _divider(x: Any) -> dict[str, Any]:
    dashed = {"color": style.CHOSEN, "width": 2, "dash": "dot"}
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": dashed}


def _category_bars(
    step: Round, rule: Rule, sides: tuple[Side, Side], followed: int | None
) -> tuple[list[Trace], dict[str, Any]]:
    model, feature = step.model, step.model.ensemble.features[rule.feature]
    column, named = model.data.values[rule.feature], rule.left_codes + rule.right_codes
    bars: list[tuple[str, float, int, bool]] = []
    traces, cut = [], -0.5
    for side in sides:
        if not len(side.rows):
            continue
        codes = np.where(np.isin(column[side.rows], named), column[side.rows], -1).astype(int)
        present, places, counts = np.unique(codes, return_inverse=True, return_counts=True)
        means = np.bincount(places, step.residuals[side.rows]) / counts
        largest = np.argsort(-counts, kind="stable")[: _MOST_BARS // 2]
        start = len(bars) - 0.5
        for index in sorted(largest, key=lambda index: (present[index] < 0, means[index])):
            code = present[index]
            name = feature.categories[code] if code >= 0 else f"({blank_word(model, rule.feature)})"
            bars.append((name, means[index], counts[index], followed in side.rows[places == index]))
        traces.append(_mean_line(step, side, [start, len(bars) - 0.5]))
        cut = len(bars) - 0.5 if side.is_left else cut
    names, heights, sizes, has_followed = zip(*bars, strict=True)
    chart = {
        "type": "bar",
        "y": heights,
        "marker": {
            "color": [style.sign_colour(height) for height in heights],
            "line": {"color": style.FOLLOWED, "width": [3 * each for each in has_followed]},
        },
        "hovertext": [
            f"{plain(name)}: {rows_counted(int(size))}"
            for name, size in zip(names, sizes, strict=True)
        ],
        "hoverinfo": "y+text",
        "showlegend": False,
    }
    is_thinned = len(named) + rule.has_blanks > len(bars)
    title = plain(feature.name)
    title = _("{feature} (the largest categories)", feature=title) if is_thinned else title
    ticks = {"tickvals": list(range(len(names))), "ticktext": [plain(name, 16) for name in names]}
    return [chart, *traces], {"xaxis": style.axis(title, **ticks), "shapes": [_divider(cut)]}
