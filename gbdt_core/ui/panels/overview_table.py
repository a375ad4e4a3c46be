"""The first screen's table: cells to type in, beside this round's residuals and some of f."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from gbdt_core.explain.round_arithmetic import start_line
from gbdt_core.explain.row_tables import Stages, beside, spread_rounds
from gbdt_core.figures import figure_style as style
from gbdt_core.figures import things
from gbdt_core.figures.things import Thing
from gbdt_core.tables.settled_table import Table
from gbdt_core.ui.controls import grids, live, widgets
from gbdt_core.ui.panels import point_edits, tree_panels
from gbdt_core.ui.state import browser_tab
from gbdt_core.ui.state.scene import Scene
from gbdt_core.ui.state.visit import Visit
from gbdt_core.wording.digits import ColumnFormat, Notation
from gbdt_core.wording.messages import _, sentences

_PAGE_ROWS, _MOST_COLUMNS = 20, 12
_ROOM = 26  # The characters that fit beside six columns of f.


def panel(visit: Visit, scene: Scene | None) -> live.Spec:
    project, followed = visit.project, visit.view.row
    table, target = project.source, project.source.names.index(project.target)
    page = widgets.page_of(len(table), _PAGE_ROWS, "overview_page", followed and followed - 1)
    places = sorted({*range(min(len(table.columns), _MOST_COLUMNS - 1)), target})
    cells = dict(visit.bench.of_project(_cell_texts, table, page, tuple(places)))
    has_room = sum(1 + max(map(len, [name, *texts])) for name, texts in cells.items()) <= _ROOM
    if not has_room:  # The target stays in sight, beside the residuals.
        places.sort(key=lambda place: place == target)
        cells[project.target] = cells.pop(project.target)
    results = _results(scene, page, has_room) if scene else _Results({}, {}, [], None, 0)
    frame = pd.DataFrame(
        beside(cells, results.columns), pd.RangeIndex(page.start + 1, page.stop + 1, name=_("row"))
    )
    tints = grids.row_tints(frame)
    if results.tints is not None:
        tints[:, len(places) :] = results.tints
    marks = results.things or [{"label": _("row {number}", number=row + 1)} for row in page]
    grid = grids.grid(
        frame,
        _("The table"),
        scene.write if scene else Notation(),
        tints=tints,
        formats=results.formats,
        things=[mark | {"number": row + 1} for row, mark in zip(page, marks, strict=True)],
        n_pinned=results.n_pinned + (results.n_pinned > 2 and not has_room),
    ) | live.reporting("cells", partial(point_edits.type_cells, visit))
    for column, place in zip(grid["columns"][1:], places, strict=False):
        column["number"] = place + 1
    is_cut = len(places) < len(table.columns)
    left_out = _(
        "{shown} of {count} columns; Data has them all.",
        shown=len(places),
        count=len(table.columns),
    )
    return live.group(
        "panel rows",
        live.group(
            "row head", live.heading(_("The table")), *_table_buttons(visit, scene is not None)
        ),
        grid,
        live.group(
            "row",
            live.text(sentences(results.note, left_out * is_cut), "note clipped"),
            tree_panels.row_turner("overview_page", page, len(table), _PAGE_ROWS),
        ),
    )


def _cell_texts(table: Table, page: range, places: tuple[int, ...]) -> dict[str, np.ndarray]:
    rows = table.frame.iloc[page.start : page.stop]
    return {
        table.names[at]: table.spelling.write(rows.iloc[:, at]).fillna("").to_numpy(object)
        for at in places
    }


def _table_buttons(visit: Visit, can_add: bool) -> Iterator[live.Spec]:
    """They line up at the right, so the one that comes and goes is first and moves no other."""
    if row := visit.view.row:
        label = _("Remove row {number:,}", number=row)
        yield live.button(label, "remove_row", partial(point_edits.remove_followed, visit))
    if can_add:
        yield live.button(_("Add row"), "add_row", partial(point_edits.add_point, visit, (), None))
    yield live.button(_("Undo"), "undo", visit.undo, isDisabled=not visit.history)


class _Results(NamedTuple):
    columns: dict[str, np.ndarray]
    formats: dict[str, ColumnFormat]
    things: list[Thing]
    tints: np.ndarray | None
    n_pinned: int
    note: str = ""


def _results(scene: Scene, page: range, has_room: bool) -> _Results:
    """This round's residuals and some of f_0 to f_n, for a page of the table's rows."""
    model, step, last = scene.model, scene.round, scene.model.n_trees_used
    rows = np.arange(*np.searchsorted(model.data.rows, [page.start, page.stop]))
    lines = model.data.rows[rows] - page.start  # Rows with a blank target have no results.
    terms = {step.residual_name: step.residuals, **step.derivatives}
    is_narrow = scene.visit.width == browser_tab.NARROW
    n_spread = 2 if is_narrow or not has_room or len(terms) > 1 else 6 if last < 6 else 4
    rounds = sorted({*spread_rounds(last, n_spread), scene.number})
    stages = Stages.of(model, rows, rounds, scene.output)
    names = [*terms, *(f"f_{each}" for each in rounds)]
    numbers = np.full((len(names), len(page)), np.nan)
    numbers[:, lines] = [*(each[rows] for each in terms.values()), *stages.scores]
    formats = dict.fromkeys(names, scene.write.column(stages.scores.ravel()))
    formats |= {name: step.write.column(each[rows]) for name, each in terms.items()}
    tints = np.full(numbers.T.shape, "", object)
    leaves = step.tree.leaf_values(model.data.values[:, rows])
    for name, values in ((step.residual_name, step.residuals[rows]), (step.after_name, leaves)):
        tints[lines, names.index(name)] = style.shades(values, np.abs(values).max(initial=0))
    marks: list[Thing] = [{"label": _("row {number}", number=row + 1)} for row in page]
    for line, mark in zip(
        lines, things.of_rows(model, rows, scene.tree, scene.followed), strict=True
    ):
        marks[line] = mark
    residual = next(line for line in step.residual_lines(0) if line.name == step.residual_name)
    note = sentences(
        f"f_0 = {start_line(model, scene.output).symbols}.",
        f"{step.residual_name} = {residual.symbols}.",
        _("{count} of f_0 to f_{last}.", count=len(rounds), last=last) * (len(rounds) <= last),
    )
    n_pinned = 2 if is_narrow else len(names)
    return _Results(dict(zip(names, numbers, strict=True)), formats, marks, tints, n_pinned, note)
