"""Importance and partial dependence."""

import numpy as np
import pandas as pd

from gbdt_core.explain.feature_effects import Dependence
from gbdt_core.figures import figure_style as style
from gbdt_core.figures.figure_style import FeatureAxis, Figure, plain
from gbdt_core.model.trained_model import Model
from gbdt_core.wording.messages import _

MOST_BARS = 12
_ROW_CURVES = 10


def importance_bars(
    importance: pd.Series, title: str, colour: str, tick_format: str = ""
) -> Figure:
    shown = importance.iloc[:MOST_BARS]
    places = list(range(len(shown)))
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": shown.to_numpy(),
        "y": places,
        "marker": {"color": colour},
        "hovertext": [plain(name, 80) for name in shown.index],
        "hoverinfo": "x+text",
    }
    names = [plain(name, 22) for name in shown.index]
    return style.figure(
        [bars],
        90 + 26 * max(len(shown), 3),
        xaxis=style.axis(title, tickformat=tick_format, zeroline=True, showgrid=True),
        yaxis=style.axis("", tickvals=places, ticktext=names, autorange="reversed", showgrid=False),
    )


def dependence_curves(
    model: Model, dependence: Dependence, output: int, followed: int | None
) -> Figure:
    along, grid = FeatureAxis(model, dependence.feature, dependence.grid), dependence.grid
    values = model.data.values[dependence.feature, dependence.rows]
    span = style.padded_range(grid)
    x = along.place(grid if along.is_category else np.r_[grid, span[1]])

    def curve(heights: np.ndarray, colour: str, name: str, width: float) -> style.Trace:
        if along.is_category:
            return style.points(x, heights, name, color=colour, size=4 + 2.5 * width)
        return style.line(x, np.r_[heights, heights[-1]], colour, name, shape="hv", width=width)

    step = -(-len(dependence.rows) // _ROW_CURVES)
    traces = [
        curve(heights, style.FAINT, "" if index else _("single rows"), 1)
        for index, heights in enumerate(dependence.curves[::step])
    ]
    if followed in dependence.rows:
        heights = dependence.curves[dependence.rows == followed][0]
        traces.append(curve(heights, style.FOLLOWED, _("followed"), 2))
    traces.append(curve(dependence.average, style.PREDICTION, _("average"), 4))
    if dependence.blank is not None:
        ends = (
            np.array([-0.5, len(grid) - 0.5]) if along.is_category else along.place(np.array(span))
        )
        traces.append(
            style.line(ends, [dependence.blank] * 2, style.PREDICTION, _("if blank"), dash="dot")
        )
    rug = style.points(
        along.scatter(values),
        np.zeros(len(values)),
        color=style.TRAINING,
        symbol="line-ns-open",
        size=9,
    )
    traces.append(rug | {"yaxis": "y2", "hoverinfo": "skip"})
    return style.figure(
        traces,
        330,
        showlegend=True,
        xaxis=along.layout(span, anchor="y2"),
        yaxis=style.axis(style.fitted_title(model, output), domain=[0.08, 1]),
        yaxis2={"domain": [0, 0.06], "visible": False},
    )
