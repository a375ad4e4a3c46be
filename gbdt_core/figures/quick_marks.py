"""Dots, sticks and lines as Plotly shapes, which are quicker to redraw than traces.

In a trace each dot is an element, and any change to a trace redraws the whole figure. The page
gives closed shapes round ends, which makes a dot of a line with no length. See scripts/shapes.js.
"""

import re
from typing import Any

import numpy as np

from gbdt_core.figures import figure_style as style
from gbdt_core.figures.figure_style import Trace

_DIAMONDS = "diamonds"


def _shape(path: str, colour: str, width: float, **look: Any) -> Trace:
    return {"type": "path", "path": path, "line": {"color": colour, "width": width, **look}}


def dots(x: np.ndarray, y: np.ndarray, colour: str, size: float) -> Trace:
    is_drawn = np.isfinite(x) & np.isfinite(y)
    path = "".join(map("M{},{}Z".format, x[is_drawn].tolist(), y[is_drawn].tolist()))
    return _shape(path, colour, size)


def diamonds(x: np.ndarray, y: np.ndarray, colour: str, size: float) -> Trace:
    """Only for the first axes of a figure with fixed margins and ranges."""
    return dots(x, y, colour, size) | {"name": _DIAMONDS}


def sticks(x: np.ndarray, start: np.ndarray, end: np.ndarray, colour: str) -> Trace:
    return line(*style.segments((x, start), (x, end)), colour, 1.5)


def line(x: Any, y: Any, colour: str, width: float, **look: Any) -> Trace:
    """A NaN is a gap."""
    is_drawn = np.isfinite(x) & np.isfinite(y)
    moves = np.where(np.r_[False, is_drawn[:-1]][: len(is_drawn)], "L", "M")
    steps = (np.asarray(each)[is_drawn].tolist() for each in (moves, x, y))
    return _shape("".join(map("{}{},{}".format, *steps)), colour, width, **look)


def star(across: float, up: float, colour: str) -> Trace:
    """At shares of the plot's width and height, so that the plot's edge does not cut it."""
    turns, radii = np.arange(10) * np.pi / 5, np.tile([9.1, 3.5], 5)
    outline = line((radii * np.sin(turns)).round(1), (radii * np.cos(turns)).round(1), colour, 0)
    place = {"xanchor": across, "yanchor": up, "xref": "paper", "yref": "paper"}
    return outline | place | {"xsizemode": "pixel", "ysizemode": "pixel", "fillcolor": colour}


def hover_targets(x: np.ndarray, y: np.ndarray) -> Trace:
    """A shape's dots cannot be pointed at. This draws nothing, and answers for them."""
    return style.points(x, y) | {"mode": "none", "hoverlabel": {"bgcolor": style.TRAINING}}


def as_trace(shape: Trace) -> Trace:
    """For a figure outside the app, where shapes have no round ends."""
    look, path = dict(shape["line"]), shape["path"]
    colour = look.pop("color")
    numbers = re.findall(r"[^MLZ,]+", path if "Z" in path else path.replace("M", "Mnan,nanL"))
    x, y = np.array(numbers, float).reshape(-1, 2).T
    if "Z" not in path:
        return style.line(x, y, colour, **look)
    symbol = "diamond" if shape.get("name") == _DIAMONDS else "circle"
    return style.points(x, y, color=colour, size=look["width"], symbol=symbol)


def is_shape(mark: Trace) -> bool:
    return bool(mark["type"] == "path")
