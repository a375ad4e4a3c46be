"""An editable table whose edits all stick.

`st.data_editor` reports every edit since it was first drawn, and forgets them if its input
changes. So it is shown one fixed table, and only what is new in each report is passed on.
"""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from gbdt_core.tables.cell_texts import cell_text
from gbdt_core.tables.table_edits import RowEdit
from gbdt_core.ui.state.session import callback, current_visit, page_state

PAGE_ROWS, ROW_PIXELS = 200, 28
_RESERVED, _STAND_IN = "_index", "_index "  # Streamlit refuses a column of that name.

OnEdit = Callable[[RowEdit], pd.DataFrame]  # It returns the edited table.
Cells = dict[str, object]


@dataclass
class _Editing:
    key: str  # It ends with the rows shown and the table's length, for a session that takes over.
    table: pd.DataFrame | None  # What the editor now stands for.
    shown: pd.DataFrame
    typed: dict[int, Cells] = field(default_factory=dict)  # Passed on already, by row.
    drawn_in_run: int = 0

    @property
    def extent(self) -> list[int]:
        return [int(part) for part in self.key.split("-")[-3:]]


def editor_height(n_rows: int) -> int:
    return 37 + ROW_PIXELS * max(n_rows, 1)


def edit_table(
    table: pd.DataFrame, on_edit: OnEdit, name: str, rows: range, most_rows: int
) -> None:
    """Cells are edited as text and then read as the table's are, so nothing typed is lost."""
    page, spelling = page_state(), current_visit().project.source.spelling
    editing: _Editing | None = page.editors.get(name)
    is_current = editing and editing.table is table and editing.extent[0] == rows.start
    if not editing or not is_current or editing.drawn_in_run < page.last_finished_run:
        shown = pd.DataFrame(
            {
                each: spelling.write(cells)
                for each, cells in table.iloc[rows.start : rows.stop].items()
            }
        )
        shown = shown.rename(columns={_RESERVED: _STAND_IN})
        shown.index = pd.RangeIndex(rows.start + 1, rows.stop + 1)
        # The same table gives the same key after a restart, unless old edits must be shaken off.
        version = int(editing.key.split("-")[2]) + 1 if editing else 0
        key = f"editor-{name}-{version}-{rows.start}-{rows.stop}-{len(table)}"
        editing = page.editors[name] = _Editing(key, table, shown)
    editing.drawn_in_run = page.n_runs
    if old_key := page.missed.key(f"editor-{name}-"):
        page.missed.hand_over_edits(old_key, partial(_take_over, editing, old_key, on_edit))
    st.data_editor(
        editing.shown,
        key=editing.key,
        num_rows="dynamic",
        hide_index=False,
        height="auto" if len(editing.shown) < most_rows else editor_height(most_rows),
        row_height=ROW_PIXELS,
        placeholder="",
        column_config={"_index": {"alignment": "left"}},
        on_change=callback(name, lambda: _pass_on(editing, st.session_state[editing.key], on_edit)),
    )


def _take_over(editing: _Editing, old_key: str, on_edit: OnEdit, edits: dict[str, Any]) -> None:
    """Edits in an editor that another session drew. The table has all but the latest already."""
    first_row = editing.shown.index.start - 1
    cells = editing.shown.astype(object).where(editing.shown.notna(), None).to_dict("records")
    earlier = _Editing(old_key, editing.table, editing.shown, dict(enumerate(cells, first_row)))
    if not editing.typed:  # Otherwise both editors were one, and the replay has done it.
        current_visit().attempt(partial(_pass_on, earlier, edits, on_edit))


def _real_names(cells: Cells) -> Cells:
    named = {name: cell for name, cell in cells.items() if name != _RESERVED}
    return {_RESERVED if name == _STAND_IN else name: cell for name, cell in named.items()}


def _pass_on(editing: _Editing, edits: dict[str, Any], on_edit: OnEdit) -> None:
    table, (start, stop, first_length) = editing.table, editing.extent
    if table is None:
        return
    n_known, added = len(table) - first_length, edits["added_rows"]
    typed = {start + int(row): cells for row, cells in edits["edited_rows"].items()}
    deleted = [start + row for row in edits["deleted_rows"]]
    if len(added) < n_known:  # An added row was removed, and the report does not say which.
        deleted, n_known = [*deleted, *range(stop, stop + n_known)], 0
    typed |= dict(enumerate(added[:n_known], stop))
    changed = {row: _news(editing, row, typed.get(row, {})) for row in {*typed, *editing.typed}}
    edit = RowEdit(
        {row: cells for row, cells in changed.items() if cells and row not in deleted},
        [_real_names(cells) for cells in added[n_known:]],
        deleted,
        stop + n_known,
    )
    if edit.changed or edit.moves_rows:
        # An editor that no longer matches is drawn anew: after a refusal, and to renumber rows.
        editing.table, editing.typed = None, deepcopy(typed | dict(enumerate(added, stop)))
        edited = on_edit(edit)
        editing.table = None if deleted else edited


def _news(editing: _Editing, row: int, cells: Cells) -> Cells:
    """A cell that has left the report is as it was first shown."""
    before, shown = editing.typed.get(row, {}), editing.shown
    first = shown.loc[row + 1] if row + 1 in shown.index else {}
    now = {name: cell_text(first.get(name)) for name in before} | cells
    return _real_names({name: now[name] for name in now if (name, now[name]) not in before.items()})
