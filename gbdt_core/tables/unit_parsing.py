"""Numbers with a unit, such as 1248 CC. What counts is that a column agrees on one."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gbdt_core.tables.cell_texts import matches
from gbdt_core.tables.number_parsing import PLACEHOLDER, read_numbers

# Each \pL takes a millisecond to compile, so only a column's agreed ending is held to `_UNIT`.
_UNIT = r"^[\pL\p{So}‰/](?:[\pL\p{So}²³/·. ]*[\pL\p{So}²³.])?(?:\^?[23])?$"
_LONGEST_UNIT = 18
_ENDING = r"(?P<gap>[\s\pZ]*)(?P<unit>[^\d.,]\D*[23]?)$"
_ORDINAL = re.compile(r"(st|nd|rd|th|er|e|ème|º|ª)\b")
_MOST_OTHERS = 0.1  # With more cells of another kind, the words are part of what a cell says.
_MOST_LABELS = 10

# Only for telling a line of units from a line of names. In a cell, any word can be the unit.
_UNIT_NAME = (
    r"^[(\[].*[)\]]$|^in |[%°℃‰$€£¥²³]|^\w{1,5}/\w{1,5}$|^(?:"
    r"[kcmµμnd]?(?:m[23]?|g|l|s|mol)|[kmg]?(?:wh?|pa|hz|j|v|b|n)|h|k|ma|cc|ha|in|ft|mi|lbs?|oz"
    r"|(?:year|yr|month|week|day|hour|hr|min|minute|sec|second|degree|unit|dollar|euro|point|mile"
    r"|ton|tonne|pound|(?:kilo|centi|milli)?(?:gram|meter|metre|liter|litre))s?|inch(?:es)?|feet"
    r"|deg ?[cf]?|percent|pct|count|usd|eur|gbp|cny|rmb|yuan|mph|mpg|kph|rpm|bpm|b?hp|psi|m?bar"
    r"|pp[mb]|mmhg|k?cal|[千万亿公厘毫平方]*[米克斤元吨升里]|[岁年月天秒个人次度]|小时|分钟)$"
)
names_a_unit = re.compile(_UNIT_NAME, re.IGNORECASE).search


def _key(units: pa.Array) -> pa.Array:
    """1 year and 2 Years have the same unit."""
    return pc.utf8_lower(pc.replace_substring_regex(units, r"([a-z]{2})s$", r"\1"))


def _parts(cells: pa.Array) -> list[pa.Array]:
    """The number, the gap and the unit, which are null if the cell has no such ending."""
    return list(pc.extract_regex(cells, rf"^(?P<number>[^\pL]*\d){_ENDING}").flatten())


def shared_unit(distinct: pa.Array, counts: np.ndarray) -> str:
    """The unit of a column whose distinct cells occur that often, or "" if it has none."""
    n_filled = counts[~matches(distinct, PLACEHOLDER)].sum()
    if 2 * counts[matches(distinct, rf"\d{_ENDING}")].sum() <= n_filled:
        return ""
    _, gaps, units = _parts(distinct)
    keys = _key(units).dictionary_encode().indices.fill_null(-1).to_numpy()
    is_own = keys == np.bincount(keys + 1, counts * (keys >= 0)).argmax() - 1
    n_own = counts[is_own & (keys >= 0)].sum()
    if 2 * n_own <= n_filled or is_own.sum() < 2:
        return ""
    unit = str(units[np.argmax(counts * is_own)].as_py())
    is_attached = not pc.max(pc.binary_length(gaps.filter(is_own))).as_py()
    is_label = re.fullmatch("[A-Z]", unit) and is_own.sum() <= _MOST_LABELS  # Such as 3A or 4G.
    if len(unit) > _LONGEST_UNIT or (is_attached and (is_label or _ORDINAL.match(unit))):
        return ""
    is_bare = read_numbers(distinct).is_number
    n_others = n_filled - counts[is_own | is_bare].sum()
    if n_others > _MOST_OTHERS * n_filled or is_bare[is_own].any():
        return ""
    return unit if matches(pa.array([unit]), _UNIT)[0] else ""


def without_unit(cells: pa.Array, unit: str) -> pa.Array:
    """Cells with another unit stay as they are."""
    if not unit:
        return cells
    numbers, _, units = _parts(cells)
    has_it = pc.equal(_key(units), _key(pa.array([unit], units.type))[0]).fill_null(False)
    return pc.if_else(has_it, numbers, cells)
