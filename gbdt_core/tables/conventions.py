"""Settle cells that could be read two ways, such as 1,234 and 01/02/2024, and say so."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from gbdt_core.errors import listed, quoted
from gbdt_core.tables.dates import SHORT_YEAR, read_dates, to_moments
from gbdt_core.tables.notices import Notice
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


class Values(NamedTuple):
    """Of a column's distinct cells. The notices' rows count those cells too."""

    values: np.ndarray
    notices: tuple[Notice, ...] = ()
    day_first: bool | None = None  # The order that was used, if any date needed one.


def as_numbers(name: str, distinct: pa.Array, conventions: Conventions) -> Values:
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
            text = (
                f"Column {quoted(name)} could be read two ways: {quoted(cell)} was read as "
                f"{values[index]:g}, not {readings.other_than(values)[index]:g}. "
                "Set the decimal mark if that is wrong."
            )
            notices.append(Notice(text, name, (index,)))
    return Values(values, (*notices, *mixed_units(name, readings.units)))


def mixed_units(name: str, units: list[str]) -> list[Notice]:
    text = (
        f"Column {quoted(name)} mixes {listed(units)}. "
        "The signs were removed and nothing was converted."
    )
    return [Notice(text, name)] if len(units) > 1 else []


def as_dates(
    name: str,
    distinct: pa.Array,
    conventions: Conventions,
    advice: str = "Set the date order, or write dates as 2024-12-31, if that is wrong.",
) -> Values:
    values, day_first, is_doubtful = _in_likely_order(distinct, conventions)
    if not is_doubtful.any():
        # A short year after a dash could be the day, and one far ahead is likelier in the past.
        is_short = matches(distinct, SHORT_YEAR) & ~np.isnan(values)
        is_doubtful = is_short & (matches(distinct, r"^\d\d-\d\d-") | (values > _YEAR_2040))
        advice = "Write four-digit years if that is wrong."
    return Values(values, doubtful_date(name, distinct, values, is_doubtful, advice), day_first)


def doubtful_date(
    name: str, distinct: pa.Array, values: np.ndarray, is_doubtful: np.ndarray, advice: str
) -> tuple[Notice, ...]:
    if not is_doubtful.any():
        return ()
    index = int(np.argmax(is_doubtful))
    read_as = pd.Timestamp(to_moments(values[index : index + 1])[0])
    text = (
        f"Column {quoted(name)} could be read two ways: {quoted(distinct[index].as_py())} was "
        f"read as {read_as.day} {read_as:%B %Y}. {advice}"
    )
    return (Notice(text, name, (index,)),)


def _in_likely_order(
    distinct: pa.Array, conventions: Conventions
) -> tuple[np.ndarray, bool | None, np.ndarray]:
    """The dates, the order that they were read in, and which of them that leaves in doubt."""
    order, no_doubt = conventions.day_first, np.zeros(len(distinct), np.bool_)
    if order is not None or not matches(distinct, r"^\d\d?[-/.]\d").any():
        return read_dates(distinct, bool(order)), order, no_doubt
    by_day, by_month = read_dates(distinct, True), read_dates(distinct, False)
    day_fits, month_fits = ~np.isnan(by_day), ~np.isnan(by_month)
    for_day, for_month = np.sum(day_fits & ~month_fits), np.sum(month_fits & ~day_fits)
    # Month first is written with slashes, and not where the decimal mark is a comma.
    looks_american = conventions.decimal == "." and matches(distinct, "/").any()
    order = bool(for_day > for_month or (for_day == for_month and not looks_american))
    differs = day_fits & month_fits & (by_day != by_month)
    is_proven = bool(for_day) != bool(for_month)
    return by_day if order else by_month, order, no_doubt if is_proven else differs
