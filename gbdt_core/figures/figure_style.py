"""The palette and the frame that all figures share.

Figures are dicts because building `graph_objects` takes longer than training a small model.
The tests pass every figure through Plotly's validation instead.
"""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np

from gbdt_core.model.trained_model import Model
from gbdt_core.tables.cell_texts import time_text
from gbdt_core.tables.date_parsing import to_moments
from gbdt_core.tables.time_parsing import round_times
from gbdt_core.tables.typed_columns import Role
from gbdt_core.wording.messages import _, shorten

Figure = dict[str, Any]
Trace = dict[str, Any]

# Mid tones, so that one palette serves light and dark. Shape or dash backs up every colour.
NEGATIVE, POSITIVE = "#3a8dde", "#e8802b"
CHOSEN = "#10a37f"
FOLLOWED = "#e0449c"
TRAINING, HELD_OUT = "#7f8a9c", "#9a6ff0"
PREDICTION = "#c9a400"
FAINT = "rgba(127,138,156,0.4)"
INK, CARD = "#1c2430", "#f1f3f6"  # Nodes are light cards in both themes.
SERIES = (
    "#3a8dde", "#e8802b", "#2cb5b0", "#c9564c", "#b59a1c", "#7b83eb", "#6aa84f", "#a9795a",
    "#d081c6", "#5b7f95",
)  # fmt: skip
DASHES = ("solid", "dash", "dot", "dashdot")


def plain(text: object, most: int = 40) -> str:
    """The one way for users' text to enter a figure. Plotly reads tags, and `%{…}` in hovers."""
    escaped = html.escape(shorten(str(text), most), quote=False)
    return escaped.replace("%{", "%&#123;").replace("$", "&#36;")


def _channels(colour: str) -> list[int]:
    return [int(colour[start : start + 2], 16) for start in (1, 3, 5)]


def translucent(colour: str, opacity: float) -> str:
    return "rgba({},{},{},{:.2f})".format(*_channels(colour), opacity)


def sign_colour(value: float) -> str:
    return NEGATIVE if value < 0 else POSITIVE


def blend(start: str, end: str, share: float) -> str:
    pairs = zip(_channels(start), _channels(end), strict=True)
    return "rgb({},{},{})".format(*(round(low + share * (high - low)) for low, high in pairs))


def leaf_colour(value: float, largest: float) -> str:
    share = 0.75 * min(abs(value) / largest, 1) ** 0.7 if largest else 0
    return blend(CARD, sign_colour(value), share)


def shades(values: np.ndarray, largest: float) -> np.ndarray:
    """A see-through background for each value, by its sign and size."""
    levels = np.rint(10 * np.sign(values) * (np.abs(values) / (largest or 1)) ** 0.8).astype(int)
    palette = [
        translucent(sign_colour(level), abs(level) * 0.05) if level else ""
        for level in range(-10, 11)
    ]
    return np.array(palette, object)[levels + 10]


def series_colour(index: int) -> str:
    return SERIES[index % len(SERIES)]


def axis(title: str, **options: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "standoff": 8},
        "automargin": True,
        "zeroline": False,
        **options,
    }


def round_axis(n_trees: int) -> dict[str, Any]:
    return axis(_("round"), **({"dtick": 1} if n_trees < 10 else {}))


def padded_range(*arrays: np.ndarray) -> list[float]:
    values = np.concatenate([np.ravel(array) for array in arrays])
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    margin = 0.06 * (high - low) or 0.5
    return [low - margin, high + margin]


def figure(traces: Sequence[Trace], height: int, **layout: Any) -> Figure:
    frame = {
        "height": height,
        "margin": {"l": 8, "r": 12, "t": 28 if layout.get("showlegend") else 10, "b": 8},
        "showlegend": False,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "hovermode": "closest",
        "dragmode": False,
    }
    return {"data": list(traces), "layout": frame | layout}


def line(x: Any, y: Any, colour: str, name: str = "", **style: Any) -> Trace:
    trace = {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": {"color": colour, **style}}
    return trace | ({"name": name} if name else {"hoverinfo": "skip", "showlegend": False})


def points(x: Any, y: Any, name: str = "", **marker: Any) -> Trace:
    return {
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "name": name,
        "showlegend": bool(name),
        "marker": marker,
    }


def ring(x: Any, y: Any, colour: str, name: str = "") -> Trace:
    marker = {"color": colour, "size": 16, "symbol": "circle-open", "line": {"width": 3}}
    return points(x, y, name, **marker) | {"hoverinfo": "skip"}


def marker_size(n_points: int) -> int:
    return 11 if n_points <= 30 else 7 if n_points <= 250 else 5


class FeatureAxis:
    """Places a feature's values: numbers as they are, dates as dates, categories side by side."""

    def __init__(self, model: Model, feature: int, grid: np.ndarray | None = None) -> None:
        self.feature = model.ensemble.features[feature]
        self.is_category = self.feature.kind is Role.CATEGORY
        self._codes = np.empty(0) if grid is None else grid[~np.isnan(grid)]
        self._values = model.data.values[feature]

    def place(self, values: np.ndarray) -> Any:
        if self.is_category:
            places = np.full(len(self.feature.categories) + 1, np.nan)
            places[self._codes.astype(int)] = np.arange(len(self._codes))
            return places[np.nan_to_num(values, nan=-1).astype(int)]
        if self.feature.kind is Role.DATE:
            return [
                None if text == "NaT" else text
                for text in to_moments(values).astype("M8[s]").astype(str)
            ]
        return values

    def coordinates(self, values: np.ndarray) -> np.ndarray:
        """As `place`, but dates are Plotly's milliseconds."""
        return 1000 * values if self.feature.kind is Role.DATE else self.place(values)

    def scatter(self, values: np.ndarray) -> Any:
        """As `place`, with the rows of a category spread out a little."""
        return self.place(values) + jitter(len(values)) if self.is_category else self.place(values)

    def layout(self, span: list[float] | None = None, **options: Any) -> dict[str, Any]:
        if self.is_category:
            names = [plain(self.feature.categories[int(code)], 16) for code in self._codes]
            options |= {"tickvals": list(range(len(names))), "ticktext": names}
            options["range"] = [-0.5, len(names) - 0.5]
        elif span:
            options["range"] = list(self.place(np.array(span)))
        if self.feature.kind is Role.TIME:
            ticks = round_times(*(span or (np.nanmin(self._values), np.nanmax(self._values))))
            options |= {"tickvals": ticks, "ticktext": [time_text(each) for each in ticks]}
        kind = "date" if self.feature.kind is Role.DATE else "linear"
        return axis(plain(self.feature.name), type=kind, **options)


def jitter(count: int) -> np.ndarray:
    return ((np.arange(count) * 0.618034) % 1 - 0.5).round(3) * 0.6


def fitted_title(model: Model, output: int) -> str:
    if not model.loss.classifies:
        return plain(model.target, 30)
    return _("probability of {name}", name=plain(model.output_title(output), 28))


def row_hover(model: Model, rows: np.ndarray) -> Trace:
    """A point's customdata is its row's number in the table."""
    return {
        "customdata": (model.data.rows[rows] + 1).tolist(),
        "hovertemplate": _("row {number}", number="%{customdata}") + ": %{y:.6~g}<extra></extra>",
    }


def display_width(text: str) -> int:
    """Chinese and similar characters are about twice as wide."""
    return len(text) + sum(character >= "\u2e80" for character in text)


def segments(starts: Sequence[np.ndarray], ends: Sequence[np.ndarray]) -> tuple[Any, Any]:
    """x and y for one trace that draws many separate lines: each trace costs time."""
    x, y = (
        np.column_stack([start, end, np.full(len(start), np.nan)]).ravel()
        for start, end in zip(starts, ends, strict=True)
    )
    return x, y
