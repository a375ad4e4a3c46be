"""Changes to a table. Each returns a new table and leaves the old one for Undo."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from gbdt_core.errors import InputError, quoted
from gbdt_core.tables.columns import read_text
from gbdt_core.tables.conventions import AS_TYPED
from gbdt_core.tables.reader import tidy_name
from gbdt_core.tables.text import cell_text, column_text, text_series


def edit_rows(
    table: pd.DataFrame,
    changed: Mapping[int, Mapping[str, object]],
    added: Sequence[Mapping[str, object]],
    deleted: Sequence[int],
    add_at: int,
) -> tuple[pd.DataFrame, list[str]]:
    """The new table, and notices. Rows are positions in `table`; new ones go before `add_at`."""
    n_rows = len(table)
    order = np.r_[0:add_at, n_rows : n_rows + len(added), add_at:n_rows]
    order = order[~np.isin(order, deleted)]
    typed = {**changed, **dict(enumerate(added, n_rows))}
    columns: dict[str, Any] = {}
    notices: list[str] = []
    for name in table.columns:
        series = table[name]
        if added or deleted or any(name in cells for cells in typed.values()):
            texts = {row: cell_text(cells[name]) for row, cells in typed.items() if name in cells}
            series = _with_cells(series.reindex(range(n_rows + len(added))), texts)
            series = series.take(order).reset_index(drop=True)
            if isinstance(series.dtype, pd.StringDtype):  # Typing may have made it numbers.
                column = read_text(name, column_text(series), AS_TYPED)
                notices += column.notices
                series = column.to_series()
        columns[name] = series
    return pd.DataFrame(columns, copy=False), notices


def _with_cells(series: pd.Series, texts: Mapping[int, str | None]) -> pd.Series:
    """Typed cells go through the reader's rules, so the column turns to text for a moment."""
    if texts:
        series = text_series(column_text(series))
        series.iloc[list(texts)] = list(texts.values())
    return series


def _new_name(table: pd.DataFrame, name: str) -> str:
    name = tidy_name(name)
    if not name:
        raise InputError("A column needs a name.")
    if name in table.columns:
        raise InputError(f"There is already a column called {quoted(name)}.")
    return name


def add_column(table: pd.DataFrame, name: str) -> pd.DataFrame:
    table = table.copy(deep=False)
    table[_new_name(table, name)] = np.nan
    return table


def rename_column(table: pd.DataFrame, old: str, new: str) -> pd.DataFrame:
    return table.rename(columns={old: _new_name(table, new)})


def remove_column(table: pd.DataFrame, name: str) -> pd.DataFrame:
    if table.shape[1] == 1:
        raise InputError("The last column cannot be removed.")
    return table.drop(columns=name)
