"""Read text as dates, once day first and once month first. A date is seconds since 1970."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gbdt_core.tables.cell_texts import matches, text_series

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = f"({'|'.join(_MONTHS)})[a-z]*"
_TIME = r"((?:[ T]+\d\d?:.*)?)$"
_YEAR_FIRST = rf"^(\d{{4}})[-/.](\d\d?)[-/.](\d\d?){_TIME}"
_YEAR_MONTH = r"^((?:19|20)\d\d)-(0\d|1[0-2])$"
_IN_CJK = r"^(\d{4}) ?[年년] ?(\d\d?) ?[月월](?: ?(\d\d?) ?[日号號일] ?(\d\d?[:时時点].*)?)?$"
_YEAR_LAST = rf"^(\d\d?)[-/.](\d\d?)[-/.](\d{{4}}|\d\d){_TIME}"
_DAY_THEN_NAME = rf"^(\d\d?)[-. ]+{_MONTH}[-., ]+(\d{{4}}|\d\d){_TIME}"
_NAME_THEN_DAY = rf"^{_MONTH}[. ]+(\d\d?),? (\d{{4}}){_TIME}"
SHORT_YEAR = rf"^\d\d?[-/. ]+\w+[-/., ]+\d\d{_TIME}"
LOOKS_LIKE_A_DATE = "|".join(
    [_YEAR_FIRST, _YEAR_MONTH, _IN_CJK, _YEAR_LAST, _DAY_THEN_NAME, _NAME_THEN_DAY]
)


def read_dates(cells: pa.Array, day_first: bool) -> np.ndarray:
    """NaN where a cell is no date in that order."""
    iso = pc.if_else(pa.array(matches(cells, LOOKS_LIKE_A_DATE)), cells, None)
    rewrites = [(_YEAR_FIRST, r"\1-\2-\3\4")]
    if matches(iso, "[年년]").any():  # A month without a day is its first.
        rewrites += [(_IN_CJK, r"\1-\2-\3 \4"), ("- $", "-1"), ("[ 时時点分秒]$", "")]
        rewrites += [("[时時点分]", ":")]
    if matches(iso, r"^\d\d?\D|^\D").any():
        rewrites += [
            (_YEAR_LAST, r"\3-\2-\1\4" if day_first else r"\3-\1-\2\4"),
            (_DAY_THEN_NAME, r"\3-\2-\1\4"),
            (_NAME_THEN_DAY, r"\3-\1-\2\4"),
            (r"^([0-6]\d)-", r"20\1-"),
            (r"^(\d\d)-", r"19\1-"),
        ]
    if matches(iso, _MONTH).any():
        rewrites += [(f"-{name}-", f"-{number}-") for number, name in enumerate(_MONTHS, 1)]
    for pattern, replacement in rewrites:
        iso = pc.replace_substring_regex(iso, f"(?i){pattern}", replacement)
    text = text_series(iso)
    seconds = to_seconds(pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True))
    if matches(iso, "[ap]m$").any():
        for clock in ("%I:%M %p", "%I:%M:%S %p"):
            moments = pd.to_datetime(text, format=f"%Y-%m-%d {clock}", errors="coerce")
            seconds = np.fmin(seconds, to_seconds(moments))
    return seconds


def to_seconds(moments: pd.Series) -> np.ndarray:
    """Moments with a time zone count in UTC."""
    if isinstance(moments.dtype, pd.ArrowDtype):
        moments = pd.to_datetime(moments.astype(object), utc=True)
    if moments.dt.tz is not None:
        moments = moments.dt.tz_convert(None)
    plain = moments.to_numpy().astype("datetime64[us]")
    return np.where(np.isnat(plain), np.nan, plain.astype(np.int64) / 1e6)


def to_moments(seconds: np.ndarray) -> np.ndarray:
    blank = ~np.isfinite(seconds)
    moments = np.rint(np.where(blank, 0, seconds) * 1e6).astype(np.int64).astype("datetime64[us]")
    moments[blank] = np.datetime64("NaT", "us")
    return moments
