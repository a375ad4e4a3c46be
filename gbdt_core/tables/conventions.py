"""Settle cells that could be read two ways, such as 1,234 and 01/02/2024, and say so."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from gbdt_core.errors import listed, quoted
from gbdt_core.tables.dates import SHORT_YEAR, read_dates, to_moments
from gbdt_core.tables.numbers import read_numbers
from gbdt_core.tables.text import matches

_YEAR_2040 = 70 * 365.25 * 86_400


@dataclass(frozen=True)
class Conventions:
    """How to read cells that could be read two ways, when their own column does not tell."""

    decimal: str = "."
    trusted_marks: str = "."  # Two-way cells with these marks need no notice.
    decimal_is_fixed: bool = False  # It holds even against the column's other cells.
    day_first: bool | None = None


AS_TYPED = Conventions(trusted_marks=".", decimal_is_fixed=True)


def as_numbers(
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


def as_dates(
    name: str, distinct: pa.Array, conventions: Conventions
) -> tuple[np.ndarray, tuple[str, ...]]:
    values, notices = _in_likely_order(name, distinct, conventions)
    # A short year after a dash could be the day, and one far ahead is likelier in the past.
    is_short = matches(distinct, SHORT_YEAR) & ~np.isnan(values)
    is_doubtful = is_short & (matches(distinct, r"^\d\d-\d\d-") | (values > _YEAR_2040))
    if is_doubtful.any() and not notices:
        notices = (_two_ways(name, distinct, values, is_doubtful, "Write four-digit years"),)
    return values, notices


def _two_ways(
    name: str, distinct: pa.Array, values: np.ndarray, which: np.ndarray, advice: str
) -> str:
    index = int(np.argmax(which & ~np.isnan(values)))
    read_as = pd.Timestamp(to_moments(values[index : index + 1])[0])
    return (
        f"Column {quoted(name)} could be read two ways: {quoted(distinct[index].as_py())} was "
        f"read as {read_as.day} {read_as:%B %Y}. {advice} if that is wrong."
    )


def _in_likely_order(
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
    advice = "Set the date order, or write dates as 2024-12-31,"
    return values, (_two_ways(name, distinct, values, differs, advice),)
