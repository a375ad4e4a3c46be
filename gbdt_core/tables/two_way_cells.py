"""Settle cells that could be read two ways, such as 1,234 and 01/02/2024, and say so."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from gbdt_core.tables.cell_texts import matches
from gbdt_core.tables.date_parsing import SHORT_YEAR, read_dates, to_moments
from gbdt_core.tables.number_parsing import read_numbers
from gbdt_core.tables.table_notices import Notice
from gbdt_core.wording.messages import N_, _, listed, quoted, sentences

_SET_THE_ORDER = N_("Set the date order, or write dates as 2024-12-31, if that is wrong.")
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
            text = _(
                "Column {name} could be read two ways: {cell} was read as {value:g}, "
                "not {other:g}. Set the decimal mark if that is wrong.",
                name=quoted(name),
                cell=quoted(cell),
                value=values[index],
                other=readings.other_than(values)[index],
            )
            notices.append(Notice(text, name, (index,)))
    return Values(values, (*notices, *mixed_units(name, distinct, readings.units)))


def mixed_units(name: str, distinct: pa.Array, units: list[str]) -> list[Notice]:
    """It is about the cells that do not have the commonest unit."""
    if len(units) < 2:
        return []
    has_unit = sorted((matches(distinct, re.escape(unit)) for unit in units), key=np.count_nonzero)
    message = N_("Column {name} mixes {units}. The signs were removed and nothing was converted.")
    odd = np.flatnonzero(np.any(has_unit[:-1], axis=0)).tolist()
    return [Notice(_(message, name=quoted(name), units=listed(units)), name, tuple(odd))]


def as_dates(
    name: str,
    distinct: pa.Array,
    conventions: Conventions,
    advice: str = _SET_THE_ORDER,
) -> Values:
    values, day_first, is_doubtful = _in_likely_order(distinct, conventions)
    if not is_doubtful.any():
        # A short year after a dash could be the day, and one far ahead is likelier in the past.
        is_short = matches(distinct, SHORT_YEAR) & ~np.isnan(values)
        is_doubtful = is_short & (matches(distinct, r"^\d\d-\d\d-") | (values > _YEAR_2040))
        advice = N_("Write four-digit years if that is wrong.")
    return Values(values, doubtful_date(name, distinct, values, is_doubtful, advice), day_first)


def doubtful_date(
    name: str, distinct: pa.Array, values: np.ndarray, is_doubtful: np.ndarray, advice: str
) -> tuple[Notice, ...]:
    if not is_doubtful.any():
        return ()
    index = int(np.argmax(is_doubtful))
    read_as = pd.Timestamp(to_moments(values[index : index + 1])[0])
    text = _(
        "Column {name} could be read two ways: {cell} was read as {date.day} {date:%B %Y}.",
        name=quoted(name),
        cell=quoted(distinct[index].as_py()),
        date=read_as,
    )
    return (Notice(sentences(text, _(advice)), name, (index,)),)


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
