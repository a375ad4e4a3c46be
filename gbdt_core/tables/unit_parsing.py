"""Numbers with a unit, such as 1248 CC. What counts is that a column agrees on one."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gbdt_core.tables.cell_texts import matches, text_series
from gbdt_core.tables.number_parsing import PLACEHOLDER, read_numbers

_UNIT = r"[\pL\p{So}‰/](?:[\pL\p{So}²³/·. ]{0,14}[\pL\p{So}²³.])?(?:\^?[23])?"
_WITH_UNIT = rf"^(?P<number>[^\pL]*\d)(?P<gap>[\s\pZ]*)(?P<unit>{_UNIT})$"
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


def _key(units: pd.Series) -> pd.Series:
    """1 year and 2 Years have the same unit."""
    return units.str.replace(r"([a-z]{2})s$", r"\1", regex=True).str.lower()


def _parts(cells: pa.Array) -> pd.DataFrame:
    found = pc.extract_regex(cells, _WITH_UNIT).flatten()
    return pd.DataFrame(dict(zip(("number", "gap", "unit"), map(text_series, found), strict=True)))


def shared_unit(distinct: pa.Array, counts: np.ndarray) -> str:
    """The unit of a column whose distinct cells occur that often, or "" if it has none."""
    n_filled = counts[~matches(distinct, PLACEHOLDER)].sum()
    if 2 * counts[matches(distinct, _WITH_UNIT)].sum() <= n_filled:
        return ""
    is_bare = read_numbers(distinct).is_number
    parts = _parts(distinct).assign(count=counts)[~is_bare].dropna()
    if parts.empty:
        return ""
    keys = _key(parts["unit"])
    own = parts[keys == parts["count"].groupby(keys).sum().idxmax()]
    unit, n_own = str(own["unit"][own["count"].idxmax()]), own["count"].sum()
    n_others = n_filled - n_own - counts[is_bare].sum()
    is_attached = (own["gap"] == "").all()
    is_label = re.fullmatch("[A-Z]", unit) and len(own) <= _MOST_LABELS  # Such as 3A or 4G.
    if len(own) < 2 or (is_attached and (is_label or _ORDINAL.match(unit))):
        return ""
    return unit if 2 * n_own > n_filled and n_others <= _MOST_OTHERS * n_filled else ""


def without_unit(cells: pa.Array, unit: str) -> pa.Array:
    """Cells with another unit stay as they are."""
    if not unit:
        return cells
    parts = _parts(cells)
    has_it = _key(parts["unit"]) == _key(pd.Series([unit]))[0]
    return pc.if_else(pa.array(has_it), pa.array(parts["number"], cells.type), cells)
