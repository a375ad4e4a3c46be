"""How a table writes numbers and dates. Typed cells, pastes and batches are read by it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from gbdt_core.tables.cell_texts import (
    column_text,
    distinct_cells,
    holds_text,
    matches,
    text_series,
)
from gbdt_core.tables.date_parsing import read_dates
from gbdt_core.tables.number_parsing import read_numbers
from gbdt_core.tables.table_notices import Notice
from gbdt_core.tables.time_parsing import read_times
from gbdt_core.tables.two_way_cells import Conventions, Values, as_dates, doubtful_date, mixed_units
from gbdt_core.tables.typed_columns import (
    Column,
    Role,
    plain_numbers,
    read_column,
    spread,
    without_placeholders,
)
from gbdt_core.tables.unit_parsing import without_unit
from gbdt_core.wording.messages import N_, _, quoted

_DATE_ADVICE = N_("Write it as 2024-12-31 if that is wrong.")


@dataclass(frozen=True)
class Spelling:
    decimal: str = "."
    day_first: bool | None = None  # None if no date of the table needed an order.
    units: Mapping[str, str] = field(default_factory=dict, hash=False)  # By column.

    @property
    def conventions(self) -> Conventions:
        return Conventions(self.decimal, self.decimal, day_first=self.day_first)

    def write(self, cells: pd.Series) -> pd.Series:
        """As text that `read` takes back to the same values."""
        text = text_series(column_text(cells))
        return text.str.replace(".", self.decimal) if cells.dtype.kind == "f" else text

    def read(self, name: str, cells: pd.Series, kind: Role, known: np.ndarray) -> Column:
        """Later cells for a column of that kind, which holds the values `known`."""
        if kind is Role.CATEGORY or not holds_text(cells):
            return read_column(name, cells, kind)
        text = column_text(cells)
        if kind is Role.NUMBER and (plain := plain_numbers(name, text, self.conventions)):
            return plain
        distinct, indexes = distinct_cells(text)
        if kind is Role.DATE:
            found = self._dates(name, distinct)
        elif kind is Role.TIME:
            found = Values(read_times(distinct))
        else:
            found = self._numbers(name, without_unit(distinct, self.units.get(name, "")), known)
        return spread(name, kind, found, distinct, without_placeholders(distinct, indexes))

    def _numbers(self, name: str, distinct: pa.Array, known: np.ndarray) -> Values:
        """In 1,315 the mark is decimal if the table or the other cells say so.

        Where they disagree, or neither says so, the reading nearer to `known` is taken.
        """
        readings = read_numbers(distinct)
        proven, notices = readings.marks, mixed_units(name, distinct, readings.units)
        values = readings.values(self.decimal)
        could_be_other = proven - {self.decimal} or not proven
        is_own = matches(distinct, f"[{self.decimal}]")
        if len(proven) == 1 and self.decimal not in proven:
            values = np.where(is_own, values, readings.values(min(proven)))
        is_doubtful = readings.two_way & (is_own if proven else ~is_own)
        if is_doubtful.any() and could_be_other:
            other = readings.other_than(values)
            off, other_off = _distance(values, known), _distance(other, known)
            values = np.where(is_doubtful & (other_off < off), other, values)
            for index in np.flatnonzero(is_doubtful & ((off == 0) == (other_off == 0)))[:1]:
                text = _(
                    "In column {name}, {cell} was read as {value:g}, not {other:g}. If that is "
                    "wrong, write it with no thousands mark, or with a fourth decimal.",
                    name=quoted(name),
                    cell=quoted(distinct[index].as_py()),
                    value=values[index],
                    other=readings.other_than(values)[index],
                )
                notices.append(Notice(text, name, (int(index),)))
        return Values(values, tuple(notices))

    def _dates(self, name: str, distinct: pa.Array) -> Values:
        """In the table's order, unless the cells can only be in the other one."""
        found = as_dates(name, distinct, self.conventions, _DATE_ADVICE)
        if found.day_first is None:
            return found
        own, other = found.values, read_dates(distinct, not found.day_first)
        only_own, only_other = ~np.isnan(own) & np.isnan(other), np.isnan(own) & ~np.isnan(other)
        if only_own.any() or not only_other.any():
            return found._replace(values=np.where(only_other, other, own))
        differs = (own < other) | (own > other)
        return Values(other, doubtful_date(name, distinct, other, differs, _DATE_ADVICE))


def _distance(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """By how many powers of ten each value lies outside the sizes that `known` has."""
    sizes = np.log10(np.abs(known[np.abs(known) > 0]))
    if not len(sizes):
        return np.zeros(len(values))
    size = np.log10(np.abs(values) + np.finfo(float).tiny)
    return np.maximum(np.maximum(sizes.min() - size, size - sizes.max()), 0)
