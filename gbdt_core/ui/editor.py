"""An editable table whose edits all stick.

`st.data_editor` reports every edit since it was first drawn, and forgets them if its input
changes. So it is shown one fixed table, and its edits are replayed on that table each time.
"""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import pandas as pd
import streamlit as st

from gbdt_core.tables.edits import edit_rows
from gbdt_core.tables.text import table_text
from gbdt_core.ui import grids
from gbdt_core.ui.session import callback, page_state

PAGE_ROWS = 200
_RESERVED, _STAND_IN = "_index", "_index "  # Streamlit refuses a column of that name.


@dataclass
class _Editing:
    base: pd.DataFrame
    rows: range
    result: pd.DataFrame | None
    shown: pd.DataFrame
    drawn_in_run: int = 0
    key: str = field(default_factory=lambda: f"editor_{secrets.token_hex(4)}")


def edit_table(
    table: pd.DataFrame,
    on_edit: Callable[[pd.DataFrame, list[str]], object],
    name: str,
    rows: range,
    most_rows: int,
) -> None:
    """Cells are edited as text and then read as a file's are, so nothing typed is thrown away."""
    page = page_state()
    editing: _Editing | None = page.editors.get(name)
    is_current = editing and editing.result is table and editing.rows.start == rows.start
    if not editing or not is_current or editing.drawn_in_run < page.last_finished_run:
        shown = table_text(table.iloc[rows.start : rows.stop])
        shown = shown.rename(columns={_RESERVED: _STAND_IN})
        shown.index = pd.RangeIndex(rows.start + 1, rows.stop + 1)
        editing = page.editors[name] = _Editing(table, rows, table, shown)
    editing.drawn_in_run = page.n_runs
    st.data_editor(
        editing.shown,
        key=editing.key,
        num_rows="dynamic",
        hide_index=False,
        height="auto"
        if len(editing.shown) < most_rows
        else grids.table_height(most_rows, most_rows),
        row_height=grids.ROW_PIXELS,
        placeholder="",
        column_config={"_index": {"alignment": "left"}},
        on_change=callback(name, partial(_replay, editing, on_edit)),
    )


def _real_names(cells: dict[str, object]) -> dict[str, object]:
    named = {name: cell for name, cell in cells.items() if name != _RESERVED}
    return {_RESERVED if name == _STAND_IN else name: cell for name, cell in named.items()}


def _replay(editing: _Editing, on_edit: Callable[[pd.DataFrame, list[str]], object]) -> None:
    edits, start = st.session_state[editing.key], editing.rows.start
    table, notices = edit_rows(
        editing.base,
        {start + int(row): _real_names(cells) for row, cells in edits["edited_rows"].items()},
        [_real_names(cells) for cells in edits["added_rows"]],
        [start + row for row in edits["deleted_rows"]],
        editing.rows.stop,
    )
    # An editor that no longer matches is drawn anew: after a refusal, and to renumber the rows.
    editing.result = None if edits["deleted_rows"] else table
    on_edit(table, notices)
