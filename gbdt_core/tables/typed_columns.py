"""Decide what a column holds: numbers, dates, times or categories."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from gbdt_core.tables.cell_texts import (
    BLANKS,
    SAMPLE_ROWS,
    are_whole,
    column_text,
    distinct_cells,
    matches,
    one_way_text,
    text_series,
    to_floats,
    without_blanks,
)
from gbdt_core.tables.date_parsing import LOOKS_LIKE_A_DATE, to_moments, to_seconds
from gbdt_core.tables.number_parsing import PLACEHOLDER, SLIP, STARTS_LIKE_A_NUMBER, TWO_WAY
from gbdt_core.tables.table_notices import Notice
from gbdt_core.tables.time_parsing import LOOKS_LIKE_A_TIME, read_times, to_durations
from gbdt_core.tables.two_way_cells import AS_TYPED, Conventions, Values, as_dates, as_numbers
from gbdt_core.tables.unit_parsing import shared_unit, without_unit
from gbdt_core.wording.messages import N_, _, listed, quoted, sentences

_ANY_VALUE = r"[\d０-９∞]|inf"  # Every number, date and time has one of these.
_ANY_DATE_OR_TIME = r"\d\D|午"


class Role(StrEnum):
    """Its values are also its names in Python and in files."""

    NUMBER = N_("number")
    CATEGORY = N_("category")
    DATE = N_("date")
    TIME = N_("time")
    TARGET = N_("target")
    LEFT_OUT = N_("left out")

    @property
    def label(self) -> str:
        return _(self.value)


KINDS = (Role.NUMBER, Role.CATEGORY, Role.DATE, Role.TIME)


@dataclass(frozen=True)
class Column:
    name: str
    kind: Role
    values: np.ndarray  # Numbers, seconds or category codes. NaN is a blank or a stray cell.
    categories: tuple[str, ...] = ()  # Sorted, so codes follow the names.
    strays: dict[int, str] = field(default_factory=dict)  # Row position: the cell as typed.
    notices: tuple[Notice, ...] = ()
    as_typed: pa.Array | None = None  # With strays: the cells, if they mean the same on their own.
    day_first: bool | None = None  # The order in which its dates were read, if they needed one.
    unit: str = ""  # That was taken off its numbers.

    @property
    def is_empty(self) -> bool:
        """No cell holds a value of its kind."""
        return bool(np.isnan(self.values[:1]).all() and np.isnan(self.values).all())

    def name_strays(self) -> str:
        first = list(self.strays.items())[:5]
        cells = [_("{cell} in row {row:,}", cell=quoted(text), row=at + 1) for at, text in first]
        return listed(cells, count=len(self.strays))

    def stray_notices(self) -> list[str]:
        if not self.strays:
            return []
        message = {
            Role.NUMBER: N_("Column {name} has cells that are not finite numbers: {cells}."),
            Role.DATE: N_("Column {name} has cells that are not dates: {cells}."),
            Role.TIME: N_("Column {name} has cells that are not times: {cells}."),
        }[self.kind]
        found = _(message, name=quoted(self.name), cells=self.name_strays())
        return [sentences(found, _("They count as blank until they are mended."))]

    def to_series(self) -> pd.Series:
        """The column for a DataFrame. With stray cells it stays text, so that none is lost."""
        values = self.values
        if self.as_typed is not None:
            return text_series(self.as_typed)
        if self.kind is Role.CATEGORY:
            codes = pa.array(values, from_pandas=True).cast(pa.int32())
            return text_series(pa.array(self.categories, pa.large_string()).take(codes))
        if self.kind is Role.DATE:
            series = pd.Series(to_moments(values))
        elif self.kind is Role.TIME:
            series = pd.Series(to_durations(values))
        elif are_whole(values[:SAMPLE_ROWS]).all() and are_whole(values).all():
            series = pd.Series(values.astype(np.int64), copy=False)
        else:
            series = pd.Series(values)
        if self.strays:
            series = text_series(column_text(series, one_way_text))
            series.iloc[list(self.strays)] = list(self.strays.values())
        return series


def read_column(name: str, series: pd.Series, kind: Role | None = None) -> Column:
    """Interpret a DataFrame's column, as `kind` if given."""
    dtype = series.dtype
    if types.is_float_dtype(dtype) or types.is_integer_dtype(dtype):
        if kind in (None, Role.NUMBER, Role.TIME):
            return _finite(name, _as_written(series), kind or Role.NUMBER)
    elif types.is_datetime64_any_dtype(dtype):
        if kind in (None, Role.DATE):
            return Column(name, Role.DATE, to_seconds(series))
    elif types.is_timedelta64_dtype(dtype):
        return read_column(name, series.dt.total_seconds(), kind or Role.TIME)
    elif types.is_bool_dtype(dtype) and kind is Role.NUMBER:
        return Column(name, kind, series.to_numpy(float, na_value=np.nan))
    elif isinstance(dtype, pd.CategoricalDtype):
        kind = kind or Role.CATEGORY
    return read_text(name, column_text(series), Conventions(), kind)


def _as_written(series: pd.Series) -> np.ndarray:
    """A float32 0.3 is widened to 0.3, not to 0.30000001, so that it equals a typed 0.3."""
    if series.dtype in (np.float64, np.int64):
        return series.to_numpy(float)  # Naming a value for blanks would search and copy it.
    if not types.is_float_dtype(series.dtype) or series.dtype.itemsize >= 8:
        return series.to_numpy(float, na_value=np.nan)
    narrow = pa.array(series.to_numpy(np.float32, na_value=np.nan))
    return narrow.cast(pa.large_string()).cast(pa.float64()).to_numpy()


def _finite(name: str, values: np.ndarray, kind: Role = Role.NUMBER) -> Column:
    is_infinite = np.isinf(values)
    strays = {int(position): str(values[position]) for position in is_infinite.nonzero()[0]}
    return Column(
        name, kind, np.where(is_infinite, np.nan, values) if strays else values, (), strays
    )


def read_text(
    name: str, cells: pa.Array, conventions: Conventions, kind: Role | None = None
) -> Column:
    if kind in (None, Role.NUMBER) and (plain := plain_numbers(name, cells, conventions)):
        return plain
    distinct, indexes = distinct_cells(cells)
    counts = np.bincount(indexes + 1, minlength=len(distinct) + 1)[1:]
    for candidate in [kind] if kind else _likely_kinds(distinct, counts):
        if candidate not in _READERS:
            break
        read = _READERS[candidate]
        # Among numbers, dates and times, a dash is a blank. A stored table keeps those that it has.
        filled = indexes if kind else without_placeholders(distinct, indexes)
        if not kind and candidate is Role.NUMBER and (unit := shared_unit(distinct, counts)):
            found = as_numbers(name, without_unit(distinct, unit), conventions)
            if _mostly(~np.isnan(found.values), distinct, counts):
                return _with_unit(spread(name, candidate, found, distinct, filled), unit, distinct)
        found = read(name, distinct, conventions)
        if kind or _mostly(~np.isnan(found.values), distinct, counts):
            column = spread(name, candidate, found, distinct, filled)
            rereadings = (read(name, distinct, each) for each in (Conventions(), AS_TYPED))
            if column.strays and all(
                np.array_equal(again.values, found.values, equal_nan=True) and not again.notices
                for again in rereadings
            ):
                return replace(column, as_typed=distinct.take(pa.array(filled, mask=filled < 0)))
            return column
    return _as_categories(name, distinct, indexes)


def _likely_kinds(distinct: pa.Array, counts: np.ndarray) -> Iterator[Role]:
    """Short patterns go first, since compiling a long one takes longer than most columns do."""

    def mostly_match(pattern: str) -> bool:
        return _mostly(matches(distinct, pattern), distinct, counts)

    if not mostly_match(_ANY_VALUE) or _are_codes(distinct):
        return
    if mostly_match(_ANY_DATE_OR_TIME):
        if mostly_match(LOOKS_LIKE_A_DATE):
            yield Role.DATE
        if mostly_match(LOOKS_LIKE_A_TIME):
            yield Role.TIME
    if mostly_match(STARTS_LIKE_A_NUMBER):
        yield Role.NUMBER


def _as_times(name: str, distinct: pa.Array, conventions: Conventions) -> Values:
    return Values(read_times(distinct))


_READERS = {Role.DATE: as_dates, Role.TIME: _as_times, Role.NUMBER: as_numbers}


def _with_unit(column: Column, unit: str, distinct: pa.Array) -> Column:
    message = N_("Column {name} was read as numbers in {unit}.")
    bare = distinct.filter(matches(distinct, r"^[-+\d.,]*[1-9][\d.,]*$"))
    if len(bare):  # Beside 12k, 900 is not in thousands.
        message = N_("Column {name} was read as numbers in {unit}, even {cell}, which has no unit.")
    cell = quoted(bare[0].as_py() if len(bare) else "")
    text = _(message, name=quoted(column.name), unit=quoted(unit), cell=cell)
    return replace(column, unit=unit, notices=(Notice(text, column.name), *column.notices))


def without_placeholders(distinct: pa.Array, indexes: np.ndarray) -> np.ndarray:
    is_placeholder = np.append(matches(distinct, PLACEHOLDER), False)
    return np.where(is_placeholder[indexes], -1, indexes) if is_placeholder.any() else indexes


def spread(name: str, kind: Role, found: Values, distinct: pa.Array, indexes: np.ndarray) -> Column:
    """From a value for each distinct cell to one for each row."""
    is_stray = np.append(~np.isfinite(found.values), False)
    rows = np.flatnonzero(is_stray[indexes])
    strays = dict(zip(rows.tolist(), distinct.take(indexes[rows]).to_pylist(), strict=True))
    values = np.where(is_stray, np.nan, np.append(found.values, np.nan))[indexes]
    notices = tuple(
        notice._replace(rows=tuple(np.flatnonzero(np.isin(indexes, notice.rows)).tolist()))
        for notice in found.notices
    )
    return Column(name, kind, values, (), strays, notices, day_first=found.day_first)


def plain_numbers(name: str, cells: pa.Array, conventions: Conventions) -> Column | None:
    """The quick way, for a column that needs no judgement."""
    first = cells[0].as_py() if len(cells) else None
    if (
        first
        and first[0].isalpha()
        and first not in BLANKS
        and not first.lower().startswith(("inf", "nan"))
    ):
        return None  # A cast that fails is slow.
    sample = without_blanks(cells[:SAMPLE_ROWS]).drop_null()
    try:
        sample.cast(pa.float64())
        values = _as_floats(cells)
    except pa.ArrowInvalid:
        return None
    if "." not in conventions.trusted_marks or conventions.decimal != ".":
        proves_point = matches(sample, r"\.") & ~matches(sample, TWO_WAY)
        is_overruled = conventions.decimal_is_fixed or not proves_point.any()
        if is_overruled and pc.any(pc.match_substring(cells, ".")).as_py():
            return None
    is_code = _all_digits(sample) and _are_codes(cells.filter(~np.isnan(values)))
    return None if is_code else _finite(name, values)


def _as_floats(cells: pa.Array) -> np.ndarray:
    """Looking for marks such as NA takes as long as the cast, so it waits for a reason."""
    first = cells[:SAMPLE_ROWS]
    if without_blanks(first).null_count == first.null_count:
        with suppress(pa.ArrowInvalid):
            return to_floats(cells)
    return to_floats(without_blanks(cells))


def _all_digits(cells: pa.Array) -> bool:
    return pc.all(pc.ascii_is_decimal(cells)).as_py() is not False


def _are_codes(cells: pa.Array) -> bool:
    """Digits padded with zeros to one width, or too many for a number to keep."""
    if not len(cells) or not _all_digits(cells[:SAMPLE_ROWS]):
        return False
    widths = pc.min_max(pc.binary_length(cells)).as_py()
    padded = widths["min"] == widths["max"] >= 3 and pc.any(pc.starts_with(cells, "0")).as_py()
    return (padded or widths["min"] > 16) and _all_digits(cells)


def _mostly(readable: np.ndarray, distinct: pa.Array, counts: np.ndarray) -> bool:
    """Most cells can be read, and the rest look like slips, not like a vocabulary of their own."""
    if not readable.any():
        return False
    n_readable, others, most_words = counts[readable].sum(), ~readable, max(3, 0.1 * counts.sum())
    if n_readable > counts[others].sum() and others.sum() <= most_words:
        return True
    n_other = counts[others & ~matches(distinct, PLACEHOLDER)].sum()
    return bool(n_readable > n_other and np.sum(others & ~matches(distinct, SLIP)) <= most_words)


def _as_categories(name: str, distinct: pa.Array, indexes: np.ndarray) -> Column:
    texts: list[str] = distinct.to_numpy(zero_copy_only=False).tolist()
    if all(text.lower() in ("true", "false") for text in texts):
        texts = [text.capitalize() for text in texts]
    names = sorted(set(texts))
    code_of = dict(zip(names, range(len(names)), strict=True))
    codes = np.array([*map(code_of.get, texts), np.nan], float)
    return Column(name, Role.CATEGORY, codes[indexes], tuple(names))


def keep_rows(column: Column, rows: np.ndarray) -> Column:
    """The column for some rows, without the categories that none of them has."""
    values, categories = column.values[rows], column.categories
    if column.kind is Role.CATEGORY:
        filled = ~np.isnan(values)
        used, values[filled] = np.unique(values[filled], return_inverse=True)
        categories = tuple(categories[int(code)] for code in used)
    return replace(column, values=values, categories=categories)
