"""Edits made in the picture and in the table beside it."""

import csv
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from gbdt_core.errors import InputError
from gbdt_core.explain import fit_views
from gbdt_core.explain.fit_views import RoundView
from gbdt_core.figures import figure_style as style
from gbdt_core.figures.figure_style import FeatureAxis
from gbdt_core.tables.cell_texts import are_whole, one_way_text, time_text
from gbdt_core.tables.table_edits import RowEdit
from gbdt_core.tables.typed_columns import Column, Role
from gbdt_core.ui.state import browser_tab
from gbdt_core.ui.state.scene import Scene
from gbdt_core.ui.state.session import page_state
from gbdt_core.ui.state.visit import Visit
from gbdt_core.wording.messages import _

_STEPS_ACROSS = 100  # A dragged value is rounded to about this fine a part of its column's range.


def can_drag(view: RoundView) -> bool:
    """Against the target, a point only moves up and down, and a class cannot be moved at all."""
    is_movable = bool(view.features) or not view.model.loss.classifies
    return is_movable and len(view.model.data.table) <= fit_views.MOST_POINTS


def _cell(column: Column, coordinate: float) -> object:
    """The value at that place on the column's axis, with no more digits than a hand can mean."""
    is_date = column.kind is Role.DATE
    filled = column.values[~np.isnan(column.values)]
    size = float(np.ptp(filled) or np.abs(filled).max() or 1) if len(filled) else 1.0
    if is_date:
        return pd.Timestamp(coordinate, unit="ms").round("D" if size > 9 * 86_400 else "s")
    if column.kind is Role.TIME:
        return time_text(round(coordinate / 60) * 60 if size > 3600 else round(coordinate))
    decimals = -round(math.log10(size / _STEPS_ACROSS))
    keeps_whole = are_whole(filled).all() and size >= 10
    return one_way_text(float(round(coordinate, min(decimals, 0) if keeps_whole else decimals)))


def _cells_at(
    scene: Scene, features: Sequence[int], where: Mapping[str, float]
) -> dict[str, object]:
    """Categories and classes stay as they are."""
    model, table = scene.model, scene.visit.project.source
    names = [model.features[each] for each in features]
    axes = dict(zip(names, ("x", "y"), strict=False))
    if len(features) < 2 and not model.loss.classifies:
        axes[model.target] = "y"
    fixed = {each.name for each in model.ensemble.features if each.kind is Role.CATEGORY}
    columns = [each for each in table.columns if each.name in axes and each.name not in fixed]
    return {each.name: _cell(each, where[axes[each.name]]) for each in columns}


def drag_point(visit: Visit, features: Sequence[int], move: Mapping[str, Any]) -> None:
    scene, page_state().dragged_row = Scene.now(visit), move["row"]
    if 0 < move["row"] <= len(visit.project.source):
        show_features(scene, features)  # Or the edit could change what the picture is of.
        edit = RowEdit({move["row"] - 1: _cells_at(scene, features, move)})
        visit.edit_rows(edit, move["gesture"])


def add_point(visit: Visit, features: Sequence[int], where: Mapping[str, float] | None) -> None:
    """A copy of the followed row, or else of the nearest, moved to `where` if that is given."""
    scene, frame = Scene.now(visit), visit.project.source.frame
    model, like = scene.model, scene.followed
    if like is None:
        places = {name: where[name] for name in ("x", "y")} if where else {}
        offsets = np.zeros(len(model.data.rows))
        for feature, place in zip(features, places.values(), strict=False):
            values = FeatureAxis(model, feature).coordinates(model.data.values[feature])
            offsets += (
                np.nan_to_num((values - place) / np.ptp(style.padded_range(values)), nan=9) ** 2
            )
        like = int(offsets.argmin()) if where else len(offsets) // 2
    used = [*model.features, model.target]
    cells: dict[str, object] = {
        name: one_way_text(frame[name].iloc[model.data.rows[like]]) for name in used
    }
    if where:
        cells |= _cells_at(scene, features, where)
        show_features(scene, features)
    visit.edit_rows(RowEdit(added=[cells], add_at=len(frame)))
    visit.follow(len(frame) + 1)


def remove_row(visit: Visit, number: int) -> None:
    if len(visit.project.source) == 1:
        raise InputError(_("The last row cannot be removed."))
    visit.edit_rows(RowEdit(deleted=[number - 1]))


def remove_followed(visit: Visit) -> None:
    if visit.view.row:  # A second click may come before the button has gone.
        remove_row(visit, visit.view.row)


def show_features(scene: Scene, features: Sequence[int]) -> None:
    columns = dict(zip(("across", "up"), map(scene.column_of, features), strict=False))
    scene.visit.look(fit_features=len(features), **columns)


def type_cells(visit: Visit, typed: Mapping[str, Any]) -> None:
    """A paste runs on to the right and downwards, and adds rows where it needs them."""
    table, first = visit.project.source, typed["row"] - 1
    lines = (
        [*csv.reader(typed["text"].splitlines(), delimiter="\t")]
        if typed["isPaste"]
        else [[typed["text"]]]
    )
    names = table.names[typed["column"] - 1 :]
    rows = [dict(zip(names, line, strict=False)) for line in lines]
    n_inside = max(len(table) - first, 0)
    visit.edit_rows(
        RowEdit(dict(enumerate(rows[:n_inside], first)), rows[n_inside:], (), len(table))
    )
    if (width := max(map(len, lines), default=0)) > len(names):
        browser_tab.report_wide_paste(visit, {"pasted": width, "room": len(names)})
