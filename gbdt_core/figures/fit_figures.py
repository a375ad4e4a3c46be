"""The fit round by round. The frames play in the browser, and the axes never move."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gbdt_core.engine.loss import LeafRule
from gbdt_core.explain.fit_views import Staircase, Surface
from gbdt_core.explain.row_tables import Stages
from gbdt_core.figures import figure_style as style
from gbdt_core.figures.figure_style import FeatureAxis, Figure, Trace, plain, row_hover
from gbdt_core.wording.messages import _

Moves = dict[str, np.ndarray]  # For each attribute of a trace that moves, its value in each frame.
Layer = tuple[Trace, Moves]


def _compact(frames: np.ndarray) -> np.ndarray:
    """Round to far below a pixel, which halves the size of the figure."""
    low, high = style.padded_range(frames)
    return frames.round(4 - int(np.floor(np.log10(high - low))))


def _animate(stages: Stages, layers: Sequence[Layer], height: int, **layout: Any) -> Figure:
    """The figure opens on the last frame."""
    moving = {
        index: {name: _compact(frames) for name, frames in moves.items()}
        for index, (_, moves) in enumerate(layers)
        if moves
    }
    frames: list[dict[str, Any]] = [
        {
            "name": str(number),
            "traces": list(moving),
            "data": [
                {"type": layers[index][0]["type"]}
                | {name: each[frame] for name, each in moves.items()}
                for index, moves in moving.items()
            ],
        }
        for frame, number in enumerate(stages.rounds)
    ]
    last = dict(zip(moving, frames[-1]["data"], strict=True))
    traces = [trace | last.get(index, {}) for index, (trace, _) in enumerate(layers)]

    def timing(duration: int) -> dict[str, Any]:
        return {
            "mode": "immediate",
            "frame": {"duration": duration, "redraw": True},
            "transition": {"duration": 0},
        }

    below = {"y": 0, "yanchor": "top"}
    buttons = [
        {
            "label": _("▶ Play"),
            "method": "animate",
            "args": [None, timing(max(180, 3000 // len(frames)))],
        },
        {"label": _("Pause"), "method": "animate", "args": [[None], timing(0)]},
    ]
    scrubber = {
        "active": len(frames) - 1,
        "currentvalue": {"prefix": _("round") + " ", "xanchor": "right"},
        "pad": {"t": 72, "b": 4},
        "bgcolor": style.FAINT,
        "bordercolor": style.TRAINING,
        "activebgcolor": style.CHOSEN,
        "tickcolor": style.FAINT,
        "steps": [
            {"label": frame["name"], "method": "animate", "args": [[frame["name"]], timing(0)]}
            for frame in frames
        ],
    }
    menu = {
        "type": "buttons",
        "direction": "left",
        "showactive": False,
        "x": 0,
        "xanchor": "left",
        "pad": {"t": 62},
        "bgcolor": style.CARD,
        "font": {"color": style.INK},
        "buttons": buttons,
    }
    controls = {"sliders": [scrubber | below], "updatemenus": [menu | below]}
    return style.figure(traces, height, showlegend=True, **controls, **layout) | {"frames": frames}


def _row_layers(
    stages: Stages, followed: int | None, layer: Callable[[np.ndarray, Trace], Layer]
) -> list[Layer]:
    """Training rows, held-out rows and the followed row. `layer` gives each its coordinates."""
    model, size = stages.model, style.marker_size(len(stages.rows))
    held_out, layers = model.fit.held_out[stages.rows], []
    for name, members, colour, symbol in (
        (_("training"), ~held_out, style.TRAINING, "circle"),
        (_("held out"), held_out, style.HELD_OUT, "diamond"),
    ):
        if members.any():
            dots = style.points([], [], name, color=colour, size=size, symbol=symbol, opacity=0.8)
            layers.append(layer(members, dots | row_hover(model, stages.rows[members])))
    if followed in stages.rows:
        layers.append(
            layer(stages.rows == followed, style.ring([], [], style.FOLLOWED, _("followed")))
        )
    return layers


def _symmetric(values: np.ndarray) -> list[float]:
    reach = 1.1 * float(np.nanmax(np.abs(values))) or 1.0
    return [-reach, reach]


def along_one_feature(
    stages: Stages, stairs: Staircase, feature: int, output: int, followed: int | None
) -> Figure:
    model = stages.model
    along, values = (
        FeatureAxis(model, feature, stairs.grid),
        model.data.values[feature, stages.rows],
    )
    x, span = np.array(along.scatter(values)), style.padded_range(values, stairs.grid)
    # The outer steps run on to the edges of the plot.
    if along.is_category:
        step_x, extend = np.arange(len(stairs.grid) + 1) - 0.5, [(0, 0), (0, 1)]
    else:
        step_x, extend = along.place(np.r_[span[0], stairs.grid, span[1]]), [(0, 0), (1, 1)]
    # Only a mean has the unit of the residuals.
    shares_axis = model.loss.leaf_rule is LeafRule.MEAN
    fit = style.line(step_x, [], style.PREDICTION, _("the fit"), shape="hv", width=3)
    tree = style.line(step_x, [], style.CHOSEN, _("next tree"), shape="hv", width=2.5)
    lower = {"yaxis": "y2", "showlegend": False}
    layers = [
        *_row_layers(
            stages,
            followed,
            lambda rows, dots: (dots | {"x": x[rows], "y": stages.observed[rows]}, {}),
        ),
        (fit, {"y": np.pad(stairs.fitted, extend, "edge")}),
        *_row_layers(
            stages,
            followed,
            lambda rows, dots: (dots | lower | {"x": x[rows]}, {"y": stages.residuals[:, rows]}),
        ),
        (
            tree | {"yaxis": "y2" if shares_axis else "y3"},
            {"y": np.pad(stairs.next_leaves, extend, "edge")},
        ),
    ]
    reach = np.c_[stages.residuals, stairs.next_leaves] if shares_axis else stages.residuals
    top_range = style.padded_range(stages.observed, stairs.fitted)
    axes = {
        "xaxis": along.layout(span, anchor="y2"),
        "yaxis": style.axis(style.fitted_title(model, output), domain=[0.42, 1], range=top_range),
        "yaxis2": style.axis(
            _("residual"), domain=[0, 0.36], range=_symmetric(reach), zeroline=True
        ),
    }
    if not shares_axis:
        beside = {"overlaying": "y2", "side": "right", "showgrid": False, "tickmode": "auto"}
        axes["yaxis3"] = style.axis(_("leaf value"), range=_symmetric(stairs.next_leaves), **beside)
    return _animate(stages, layers, 560, **axes)


def along_two_features(
    stages: Stages, surface: Surface, features: Sequence[int], output: int, followed: int | None
) -> Figure:
    model, places, edges, axes = stages.model, [], [], {}
    for name, feature, grid in zip(("xaxis", "yaxis"), features, surface.grids, strict=True):
        along, values = FeatureAxis(model, feature, grid), model.data.values[feature, stages.rows]
        span = style.padded_range(values, grid)
        places.append(np.array(along.scatter(values)))
        slots = np.arange(len(grid) + 1) - 0.5
        edges.append(slots if along.is_category else along.place(np.r_[span[0], grid[1:], span[1]]))
        axes[name] = along.layout(span, showgrid=False)
    heatmap: Trace = {
        "type": "heatmap",
        "x": edges[0],
        "y": edges[1],
        "hoverinfo": "skip",
        "opacity": 0.5,
    }
    targets = model.fit.targets[stages.rows]
    symbols = np.where(model.fit.held_out[stages.rows], "diamond", "circle")
    marker = {
        "size": style.marker_size(len(targets)) + 2,
        "line": {"color": style.INK, "width": 0.7},
    }

    def dots(members: np.ndarray, name: str, **colouring: Any) -> Layer:
        x, y = places[0][members], places[1][members]
        trace = style.points(x, y, name, symbol=symbols[members].tolist(), **marker, **colouring)
        return trace | row_hover(model, stages.rows[members]) | {
            "hovertemplate": _("row {number}", number="%{customdata}") + "<extra></extra>"
        }, {}

    n_classes = len(model.class_names)
    if n_classes > 2:
        shades = surface.fitted.argmax(axis=0)
        scale = [
            [(code + end) / n_classes, style.series_colour(code)]
            for code in range(n_classes)
            for end in (0, 1)
        ]
        heatmap |= {"colorscale": scale, "zmin": -0.5, "zmax": n_classes - 0.5, "showscale": False}
    else:
        shades = surface.fitted[output]
        scale = [[0, style.NEGATIVE], [0.5, style.CARD], [1, style.POSITIVE]]
        low, high = float(stages.observed.min()), float(stages.observed.max())
        low, high = (0, 1) if n_classes else (low, high) if low < high else (low - 1, high + 1)
        bar = {
            "title": {"text": style.fitted_title(model, output), "side": "right"},
            "thickness": 10,
        }
        heatmap |= {"colorscale": scale, "zmin": low, "zmax": high, "colorbar": bar}
    layers: list[Layer] = [(heatmap, {"z": shades})]
    for code, name in enumerate(model.class_names):
        layers.append(dots(targets == code, plain(name, 20), color=style.series_colour(code)))
    if not n_classes:
        layers.append(
            dots(
                np.ones(len(targets), bool),
                "",
                color=targets,
                colorscale=scale,
                cmin=low,
                cmax=high,
            )
        )
    if followed in stages.rows:
        x, y = (each[stages.rows == followed] for each in places)
        layers.append((style.ring(x, y, style.FOLLOWED, _("followed")), {}))
    return _animate(stages, layers, 560, **axes)


def against_actual(stages: Stages, output: int, followed: int | None) -> Figure:
    model, title = stages.model, style.fitted_title(stages.model, output)
    x, span = model.fit.targets[stages.rows], style.padded_range(stages.observed, stages.fitted)
    xaxis = style.axis(_("actual {target}", target=plain(model.target, 30)), range=span)
    layers: list[Layer] = []
    if model.loss.classifies:
        x, n_classes = x + style.jitter(len(x)), len(model.class_names)
        names = [plain(name, 16) for name in model.class_names]
        xaxis |= {
            "range": [-0.5, n_classes - 0.5],
            "tickvals": list(range(n_classes)),
            "ticktext": names,
        }
    else:
        title = _("predicted {target}", target=title)
        layers.append((style.line(span, span, style.FAINT, _("a perfect fit"), dash="dot"), {}))
    layers += _row_layers(
        stages, followed, lambda rows, dots: (dots | {"x": x[rows]}, {"y": stages.fitted[:, rows]})
    )
    return _animate(stages, layers, 520, xaxis=xaxis, yaxis=style.axis(title, range=span))
