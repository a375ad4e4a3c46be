"""Many dots or sticks as one Plotly shape. In a trace each is an element, and slow to redraw.

The page gives shapes round ends, which makes a dot of a line with no length.
"""

import re

import numpy as np

from gbdt_core.figures.figure_style import Trace, line, points, segments


def _shape(pattern: str, coordinates: list[np.ndarray], colour: str, width: float) -> Trace:
    whole = np.transpose(coordinates)
    path = "".join(pattern.format(*each) for each in whole[np.isfinite(whole).all(axis=1)].tolist())
    return {
        "type": "path",
        "path": path,
        "line": {"color": colour, "width": width},
    }


def dots(x: np.ndarray, y: np.ndarray, colour: str, size: float) -> Trace:
    return _shape("M{},{}Z", [x, y], colour, size)


def sticks(x: np.ndarray, start: np.ndarray, end: np.ndarray, colour: str) -> Trace:
    return _shape("M{},{}V{}", [x, start, end], colour, 1.5)


def as_trace(shape: Trace) -> Trace:
    """For a figure outside the app, where shapes have no round ends."""
    colour, width = shape["line"]["color"], shape["line"]["width"]
    numbers = np.array(re.findall(r"[^MVZ,]+", shape["path"]), float)
    if "V" not in shape["path"]:
        return points(numbers[::2], numbers[1::2], color=colour, size=width)
    x, start, end = numbers.reshape(-1, 3).T
    return line(*segments((x, start), (x, end)), colour, width=width)


def is_shape(mark: Trace) -> bool:
    return bool(mark["type"] == "path")
