"""An axis on which every row has a place: blanks and rare categories get a column of their own."""

from typing import Any

import numpy as np

from gbdt_core.explain.rule_wording import brief_value_text
from gbdt_core.figures import figure_style as style
from gbdt_core.figures import quick_marks
from gbdt_core.figures.figure_style import FeatureAxis, Figure, Trace, plain, row_hover
from gbdt_core.model.trained_model import Model
from gbdt_core.wording.messages import _

_MOST_CATEGORIES = 12
_MOST_SINGLE_DOTS = 250
_HEIGHT = 320


class ScatterByFeature:
    """`rows` are those to draw. They decide which categories are named."""

    def __init__(self, model: Model, feature: int, rows: np.ndarray) -> None:
        self._model, self._rows, self._cells = model, rows, model.data.values[feature, rows]
        is_blank = np.isnan(self._cells)
        self.codes = np.empty(0)
        if FeatureAxis(model, feature).is_category:
            codes, counts = np.unique(self._cells[~is_blank], return_counts=True)
            self.codes = np.sort(codes[np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]])
        self.along = FeatureAxis(model, feature, self.codes)
        is_rare = ~is_blank & ~np.isin(self._cells, self.codes) & self.along.is_category
        columns = ((_("others"), is_rare), (_("blank"), is_blank))
        self._aside = {name: members for name, members in columns if members.any()}
        self._is_aside = is_rare | is_blank

    def points(self, heights: np.ndarray, colours: np.ndarray, followed: int | None) -> list[Trace]:
        """`colours` is 0 for negative and 1 for positive. `followed` is an index into the data."""
        aside = style.jitter(len(self._rows))
        for place, members in enumerate(self._aside.values()):
            aside[members] += place
        main = np.asarray(self.along.scatter(self._cells))
        marker: dict[str, Any] = {
            "size": style.marker_size(len(self._rows)),
            "opacity": 0.7,
            "colorscale": [[0, style.NEGATIVE], [1, style.POSITIVE]],
            "cmin": 0,
            "cmax": 1,
        }
        traces = []
        for x, members, axis in ((main, ~self._is_aside, "x"), (aside, self._is_aside, "x2")):
            if members.any():
                dots = style.points(x[members], heights[members], color=colours[members], **marker)
                traces += self._quickened(dots | self._hover(members) | {"xaxis": axis})
            if (ringed := members & (self._rows == followed)).any():
                traces.append(style.ring(x[ringed], heights[ringed], style.FOLLOWED))
                traces[-1]["xaxis"] = axis
        return traces

    def _quickened(self, dots: Trace) -> list[Trace]:
        """Many dots become a shape for each colour. Dates are text, which those cannot hold."""
        x, y, marker = dots["x"], dots["y"], dots["marker"]
        if len(x) <= _MOST_SINGLE_DOTS or x.dtype.kind != "f":
            return [dots]
        look = {"xref": dots["xaxis"], "layer": "below", "opacity": marker["opacity"]}
        shapes = [
            quick_marks.dots(x[members], y[members], colour, marker["size"]) | look
            for code, colour in marker["colorscale"]
            if (members := marker["color"] == code).any()
        ]
        return [quick_marks.unseen(dots), *shapes]

    def _hover(self, members: np.ndarray) -> Trace:
        hover = row_hover(self._model, self._rows[members])
        if not self.along.is_category:
            return hover
        names = [plain(brief_value_text(self.along.feature, cell)) for cell in self._cells[members]]
        return hover | {"text": names, "hovertemplate": "%{text}<br>" + hover["hovertemplate"]}

    def figure(self, marks: list[Trace], title: str, **layout: Any) -> Figure:
        width = 0.11 * len(self._aside)
        if width:
            places = list(range(len(self._aside)))
            ticks = {"tickvals": places, "ticktext": list(self._aside), "showgrid": False}
            ends = [-0.5, len(places) - 0.5]
            layout["xaxis2"] = style.axis("", domain=[1 - width, 1], range=ends, **ticks)
        xaxis = self.along.layout(domain=[0, 0.97 - width if width else 1])
        yaxis = style.axis(title, zeroline=True)
        layout["shapes"] = list(filter(quick_marks.is_shape, marks))
        traces = [mark for mark in marks if not quick_marks.is_shape(mark)]
        return style.figure(traces, _HEIGHT, xaxis=xaxis, yaxis=yaxis, **layout)
