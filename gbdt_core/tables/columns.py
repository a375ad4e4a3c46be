"""Decide what a column holds: numbers, dates or categories."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from gbdt_core.errors import listed, quoted
from gbdt_core.tables.dates import LOOKS_LIKE_A_DATE, read_dates, to_moments, to_seconds
from gbdt_core.tables.numbers import STARTS_LIKE_A_NUMBER, TWO_WAY, read_numbers
from gbdt_core.tables.text import column_text, distinct_cells, matches, text_series

_SAMPLE_ROWS = 200


class Role(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    DATE = "date"
    TARGET = "target"
    LEFT_OUT = "left out"


KINDS = (Role.NUMBER, Role.CATEGORY, Role.DATE)


@dataclass(frozen=True)
class Conventions:
    """How to read cells that could be read two ways, when their own column does not tell."""

    decimal: str = "."
    trusted_marks: str = "."  # Two-way cells with these marks need no notice.
    decimal_is_fixed: bool = False  # It holds even against the column's other cells.
    day_first: bool | None = None


AS_TYPED = Conventions(trusted_marks=".", decimal_is_fixed=True)


@dataclass(frozen=True)
class Column:
    name: str
    kind: Role
    values: np.ndarray  # Numbers, seconds or category codes. NaN is a blank or a stray cell.
    categories: tuple[str, ...] = ()  # Sorted, so codes follow the names.
    strays: dict[int, str] = field(default_factory=dict)  # Row position: the cell as typed.
    notices: tuple[str, ...] = ()

    def name_strays(self) -> str:
        first = list(self.strays.items())[:5]
        cells = [f"{quoted(text)} in row {position + 1:,}" for position, text in first]
        return listed(cells + [""] * (len(self.strays) - len(cells)))

    def to_series(self) -> pd.Series:
        """The column for a DataFrame. With stray cells it stays text, so that none is lost."""
        values = self.values
        if self.kind is Role.CATEGORY:
            codes = pa.array(values, from_pandas=True).cast(pa.int32())
            return text_series(pa.array(self.categories, pa.large_string()).take(codes))
        if self.kind is Role.DATE:
            series = pd.Series(to_moments(values))
        elif _is_whole(values[:_SAMPLE_ROWS]) and _is_whole(values):
            series = pd.Series(values.astype(np.int64), copy=False)
        else:
            series = pd.Series(values)
        if self.strays:
            series = text_series(column_text(series))
            series.iloc[list(self.strays)] = list(self.strays.values())
        return series


def _is_whole(values: np.ndarray) -> bool:
    return bool(np.all((np.abs(values) < 2**53) & (values == np.rint(values))))


def read_column(name: str, series: pd.Series, kind: Role | None = None) -> Column:
    """Interpret a DataFrame's column, as `kind` if given."""
    dtype = series.dtype
    if types.is_float_dtype(dtype) or types.is_integer_dtype(dtype):
        if kind in (None, Role.NUMBER):
            return _finite(name, series.to_numpy(float, na_value=np.nan))
    elif types.is_datetime64_any_dtype(dtype):
        if kind in (None, Role.DATE):
            return Column(name, Role.DATE, to_seconds(series))
    elif types.is_timedelta64_dtype(dtype):
        return read_column(name, series.dt.total_seconds(), kind)
    elif types.is_bool_dtype(dtype) and kind is Role.NUMBER:
        return Column(name, kind, series.to_numpy(float, na_value=np.nan))
    elif isinstance(dtype, pd.CategoricalDtype):
        kind = kind or Role.CATEGORY
    return read_text(name, column_text(series), Conventions(), kind)


def _finite(name: str, values: np.ndarray) -> Column:
    infinite = np.flatnonzero(np.isinf(values))
    strays = {int(position): str(values[position]) for position in infinite}
    return Column(
        name,
        Role.NUMBER,
        np.where(np.isinf(values), np.nan, values) if strays else values,
        (),
        strays,
    )


def read_text(
    name: str, cells: pa.Array, conventions: Conventions, kind: Role | None = None
) -> Column:
    if kind in (None, Role.NUMBER) and (plain := _plain_numbers(cells, conventions)) is not None:
        return _finite(name, plain)
    distinct, indexes = distinct_cells(cells)
    counts = np.bincount(indexes + 1, minlength=len(distinct) + 1)[1:]
    for candidate, pattern, read in (
        (Role.DATE, LOOKS_LIKE_A_DATE, _as_dates),
        (Role.NUMBER, STARTS_LIKE_A_NUMBER, _as_numbers),
    ):
        guessed = kind is None and _mostly(matches(distinct, pattern), counts)
        if kind is candidate or (guessed and not _are_codes(distinct)):
            values, notices = read(name, distinct, conventions)
            if kind is candidate or _mostly(~np.isnan(values), counts):
                is_stray = np.append(~np.isfinite(values), False)
                rows = np.flatnonzero(is_stray[indexes])
                typed = distinct.take(indexes[rows]).to_pylist()
                strays = dict(zip(rows.tolist(), typed, strict=True))
                values = np.where(is_stray, np.nan, np.append(values, np.nan))[indexes]
                return Column(name, candidate, values, (), strays, notices)
    return _as_categories(name, distinct, indexes)


def _plain_numbers(cells: pa.Array, conventions: Conventions) -> np.ndarray | None:
    """The quick way, for a column that needs no judgement."""
    sample = cells[:_SAMPLE_ROWS].drop_null()
    try:
        sample.cast(pa.float64())
        values = cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    if "." not in conventions.trusted_marks or conventions.decimal != ".":
        proves_point = matches(sample, r"\.") & ~matches(sample, TWO_WAY)
        is_overruled = conventions.decimal_is_fixed or not proves_point.any()
        if is_overruled and pc.any(pc.match_substring(cells, ".")).as_py():
            return None
    return None if _all_digits(sample) and _are_codes(cells.drop_null()) else values


def _all_digits(cells: pa.Array) -> bool:
    return pc.all(pc.ascii_is_decimal(cells)).as_py() is not False


def _are_codes(cells: pa.Array) -> bool:
    """Digits padded with zeros to one width, or too many for a number to keep."""
    if not len(cells) or not _all_digits(cells[:_SAMPLE_ROWS]):
        return False
    widths = pc.min_max(pc.binary_length(cells)).as_py()
    padded = widths["min"] == widths["max"] >= 3 and pc.any(pc.starts_with(cells, "0")).as_py()
    return (padded or widths["min"] > 16) and _all_digits(cells)


def _mostly(readable: np.ndarray, counts: np.ndarray) -> bool:
    """Most cells can be read, and the rest look like slips, not like a vocabulary of their own."""
    n_readable, n_other = counts[readable].sum(), counts[~readable].sum()
    return bool(n_readable > n_other and np.sum(~readable) <= max(3, 0.1 * counts.sum()))


def _as_numbers(
    name: str, distinct: pa.Array, conventions: Conventions
) -> tuple[np.ndarray, tuple[str, ...]]:
    readings = read_numbers(distinct)
    marks = readings.marks
    is_proven = len(marks) == 1 and not conventions.decimal_is_fixed
    values = readings.values(min(marks) if is_proven else conventions.decimal)
    notices = []
    if readings.two_way.any() and not is_proven:
        index = int(np.argmax(readings.two_way))
        cell = distinct[index].as_py()
        is_trusted = any(mark in cell for mark in conventions.trusted_marks)
        if not is_trusted or (marks and not conventions.decimal_is_fixed):
            other = readings.with_point[index] + readings.with_comma[index] - values[index]
            notices.append(
                f"Column {quoted(name)} could be read two ways: {quoted(cell)} was read as "
                f"{values[index]:g}, not {other:g}. Set the decimal mark if that is wrong."
            )
    if len(readings.units) > 1:
        notices.append(
            f"Column {quoted(name)} mixes {listed(readings.units)}. "
            "The signs were removed and nothing was converted."
        )
    return values, tuple(notices)


def _as_dates(
    name: str, distinct: pa.Array, conventions: Conventions
) -> tuple[np.ndarray, tuple[str, ...]]:
    if conventions.day_first is not None or not matches(distinct, r"^\d\d?[-/.]\d").any():
        return read_dates(distinct, bool(conventions.day_first)), ()
    by_day, by_month = read_dates(distinct, True), read_dates(distinct, False)
    day_fits, month_fits = ~np.isnan(by_day), ~np.isnan(by_month)
    for_day, for_month = np.sum(day_fits & ~month_fits), np.sum(month_fits & ~day_fits)
    # Month first is written with slashes, and not where the decimal mark is a comma.
    looks_american = conventions.decimal == "." and matches(distinct, "/").any()
    day_first = for_day > for_month or (for_day == for_month and not looks_american)
    values = by_day if day_first else by_month
    differs = day_fits & month_fits & (by_day != by_month)
    if bool(for_day) != bool(for_month) or not differs.any():
        return values, ()
    index = int(np.argmax(differs))
    read_as = pd.Timestamp(to_moments(values[index : index + 1])[0])
    return values, (
        f"Column {quoted(name)} could be read two ways: {quoted(distinct[index].as_py())} was "
        f"read as {read_as.day} {read_as:%B %Y}. Set the date order if that is wrong.",
    )


def _as_categories(name: str, distinct: pa.Array, indexes: np.ndarray) -> Column:
    texts: list[str] = distinct.to_pylist()
    if all(text.lower() in ("true", "false") for text in texts):
        texts = [text.capitalize() for text in texts]
    names = sorted(set(texts))
    code_of = {text: code for code, text in enumerate(names)}
    codes = np.array([*(code_of[text] for text in texts), np.nan], float)
    return Column(name, Role.CATEGORY, codes[indexes], tuple(names))


def keep_rows(column: Column, rows: np.ndarray) -> Column:
    """The column for some rows, without the categories that none of them has."""
    values, categories = column.values[rows], column.categories
    if column.kind is Role.CATEGORY:
        filled = ~np.isnan(values)
        used, values[filled] = np.unique(values[filled], return_inverse=True)
        categories = tuple(categories[int(code)] for code in used)
    return replace(column, values=values, categories=categories)
