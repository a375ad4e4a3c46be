"""Changes to a table. Each returns a new table and leaves the old one for Undo."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from gbdt_core.errors import InputError
from gbdt_core.tables.cell_texts import cell_text, column_text
from gbdt_core.tables.column_roles import Reason, reason_to_leave_out
from gbdt_core.tables.settled_table import Table, date_order, units_of
from gbdt_core.tables.table_notices import Notice
from gbdt_core.tables.table_reader import tidy_name
from gbdt_core.tables.table_spelling import Spelling
from gbdt_core.tables.typed_columns import Column, Role, read_column, read_text
from gbdt_core.wording.messages import _, quoted

Typed = dict[int, str | None]  # One column's typed cells, by row.
_EMPTY_ROWS = 5


@dataclass(frozen=True)
class RowEdit:
    """Rows are positions in the table before the edit, and the added ones count on from its end."""

    changed: Mapping[int, Mapping[str, object]] = field(default_factory=dict)
    added: Sequence[Mapping[str, object]] = ()
    deleted: Sequence[int] = ()
    add_at: int = 0  # The added rows go before this one.

    @property
    def moves_rows(self) -> bool:
        return bool(self.added or self.deleted)

    def order(self, n_rows: int) -> np.ndarray:
        order = np.r_[0 : self.add_at, n_rows : n_rows + len(self.added), self.add_at : n_rows]
        return order[~np.isin(order, self.deleted)]

    def places(self, n_rows: int) -> np.ndarray:
        """Where each row ends up, or -1 if it is deleted."""
        order, places = self.order(n_rows), np.full(n_rows + len(self.added), -1)
        places[order] = np.arange(len(order))
        return places

    def typed(self, name: str, n_rows: int) -> Typed:
        rows = {**self.changed, **dict(enumerate(self.added, n_rows))}
        return {row: cell_text(cells[name]) for row, cells in rows.items() if name in cells}

    def rewrite(self, series: pd.Series, typed: Typed, spelling: Spelling) -> pd.Series:
        """The column with the cells as they were typed."""
        edited = series.reindex(range(len(series) + len(self.added)))
        if typed:
            edited = spelling.write(edited)
            edited.iloc[list(typed)] = list(typed.values())
        return edited.take(self.order(len(series))).reset_index(drop=True)


def edit_cells(frame: pd.DataFrame, edit: RowEdit, spelling: Spelling) -> pd.DataFrame:
    """For rows to predict, which stay as they were given until a model reads them."""
    return pd.DataFrame(
        {
            name: edit.rewrite(frame[name], edit.typed(name, len(frame)), spelling)
            for name in frame.columns
        }
    )


def edit_rows(table: Table, edit: RowEdit) -> Table:
    series, columns = {}, []
    left_out: dict[str, Reason | None] = dict(table.left_out)
    notices = _notices_left(table, edit)
    for old in table.columns:
        name, typed = old.name, edit.typed(old.name, len(table))
        column, series[name] = old, table.frame[name]
        if typed or edit.moves_rows:
            column = _edit_column(old, series[name], typed, edit, table.spelling)
            series[name] = column.to_series()
            notices += column.notices
            left_out[name] = _reason_now(left_out.get(name), old, column)
        columns.append(column)
    reasons = {name: reason for name, reason in left_out.items() if reason}
    frame = pd.DataFrame(series, copy=False)
    spelling = replace(table.spelling, units={**table.spelling.units, **units_of(columns)})
    if spelling.day_first is None:  # The first date that leaves no doubt settles it.
        sure = [column for column in columns if not column.notices]
        spelling = replace(spelling, day_first=date_order(sure))
    return Table(frame, tuple(columns), spelling, reasons, tuple(notices))


def _edit_column(
    old: Column, series: pd.Series, typed: Typed, edit: RowEdit, spelling: Spelling
) -> Column:
    if old.is_empty:
        column = old
    elif old.kind is Role.CATEGORY:
        column = read_column(old.name, edit.rewrite(series, typed, spelling), old.kind)
    else:
        column = _edit_values(old, typed, edit, spelling)
    if column.is_empty:  # Nothing is left to say what kind it is, so its new cells decide.
        return read_text(
            old.name, column_text(edit.rewrite(series, typed, spelling)), spelling.conventions
        )
    return column


def _edit_values(old: Column, typed: Typed, edit: RowEdit, spelling: Spelling) -> Column:
    """Only the typed cells are read. All others keep their values."""
    rows, places = list(typed), edit.places(len(old.values))
    new = spelling.read(old.name, pd.Series([*typed.values()], dtype="str"), old.kind, old.values)
    values = np.r_[old.values, np.full(len(edit.added), np.nan)]
    values[rows] = new.values
    strays = {row: text for row, text in old.strays.items() if row not in typed}
    strays |= {rows[index]: text for index, text in new.strays.items()}
    return Column(
        old.name,
        old.kind,
        values[edit.order(len(old.values))],
        strays=dict(sorted((int(places[row]), strays[row]) for row in strays if places[row] >= 0)),
        notices=tuple(
            notice._replace(rows=tuple(int(places[rows[index]]) for index in notice.rows))
            for notice in new.notices
        ),
        day_first=new.day_first,
    )


def _reason_now(reason: Reason | None, old: Column, new: Column) -> Reason | None:
    """A guessed role stands. Only "empty" and "constant" end, when they are no longer true."""
    if old.is_empty:
        return reason_to_leave_out(new)
    if (
        reason == Reason.CONSTANT
        and not new.is_empty
        and np.nanmin(new.values) < np.nanmax(new.values)
    ):
        return None
    return reason


def _notices_left(table: Table, edit: RowEdit) -> list[Notice]:
    places, kept = edit.places(len(table)), []
    for notice in table.notices:
        mended = {
            row
            for row, cells in edit.changed.items()
            if not notice.column or notice.column in cells
        }
        rows = [int(places[row]) for row in notice.rows if row not in mended and places[row] >= 0]
        if rows or not notice.rows:
            kept.append(notice._replace(rows=tuple(rows)))
    return kept


def _new_name(table: Table, name: str) -> str:
    name = tidy_name(name)
    if not name:
        raise InputError(_("A column needs a name."))
    if name in table.names:
        raise InputError(_("There is already a column called {name}.", name=quoted(name)))
    return name


def empty_table() -> Table:
    return Table.of(pd.DataFrame(np.nan, range(_EMPTY_ROWS), ["x", "y"]))


def spelled_alike(column: Column) -> dict[str, str]:
    """Categories that differ from a commoner one only in letter case or a last dot, to that one."""
    keys = [
        unicodedata.normalize("NFKC", each).casefold().rstrip(".") for each in column.categories
    ]
    if len(set(keys)) == len(keys):
        return {}
    codes = column.values[~np.isnan(column.values)].astype(np.intp)
    commonest: dict[str, str] = {}
    for code in np.argsort(-np.bincount(codes, minlength=len(keys)), kind="stable"):
        commonest.setdefault(keys[code], column.categories[code])
    pairs = zip(column.categories, keys, strict=True)
    return {name: commonest[key] for name, key in pairs if commonest[key] != name}


def merge_spellings(column: Column) -> RowEdit:
    usual = spelled_alike(column)
    new = {code: usual[name] for code, name in enumerate(column.categories) if name in usual}
    rows = np.flatnonzero(np.isin(column.values, list(new))).tolist()
    return RowEdit({row: {column.name: new[int(column.values[row])]} for row in rows})


def add_column(table: Table, name: str) -> Table:
    column = Column(_new_name(table, name), Role.NUMBER, np.full(len(table), np.nan))
    frame = table.frame.copy(deep=False)
    frame[column.name] = column.values
    left_out = {**table.left_out, column.name: reason_to_leave_out(column) or Reason.EMPTY}
    return replace(table, frame=frame, columns=(*table.columns, column), left_out=left_out)


def rename_column(table: Table, old: str, new: str) -> Table:
    new = _new_name(table, new)
    units = {new if name == old else name: unit for name, unit in table.spelling.units.items()}
    return Table(
        table.frame.rename(columns={old: new}),
        tuple(replace(each, name=new) if each.name == old else each for each in table.columns),
        replace(table.spelling, units=units),
        {new if name == old else name: reason for name, reason in table.left_out.items()},
        tuple(
            notice._replace(text=notice.text.replace(quoted(old), quoted(new)), column=new)
            if notice.column == old
            else notice
            for notice in table.notices
            if notice.column != old or notice.rows  # One on the whole column is on its name.
        ),
    )


def remove_column(table: Table, name: str) -> Table:
    if len(table.columns) == 1:
        raise InputError(_("The last column cannot be removed."))
    return Table(
        table.frame.drop(columns=name),
        tuple(column for column in table.columns if column.name != name),
        table.spelling,
        {each: reason for each, reason in table.left_out.items() if each != name},
        tuple(notice for notice in table.notices if notice.column != name),
    )
