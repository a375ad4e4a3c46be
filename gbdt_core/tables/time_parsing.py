"""Read text as times of day and durations. Both are seconds, so they sort and subtract."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gbdt_core.tables.cell_texts import matches, text_series
from gbdt_core.tables.date_parsing import to_moments

_CLOCK = r"(?:\d+ days?,? )?-?\d+:[0-5]\d(?::[0-5]\d)?(?:[.,]\d+)?"
_HOURS = r"(?:0?\d|1[0-2])(?::[0-5]\d){0,2}"
_TWELVE_HOURS = rf"{_HOURS}[\s\pZ]?[ap]\.?m\.?|[上下]午 ?{_HOURS}"
_PART = r"\d+ ?(?:d|days?|h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?) ?"
# One part alone, such as "5 m", is as likely a number with a unit.
LOOKS_LIKE_A_TIME = rf"^(?:{_CLOCK}|{_TWELVE_HOURS}|(?:{_PART}){{2,}})$"
_HALF_A_DAY = 12 * 3600


def read_times(cells: pa.Array) -> np.ndarray:
    """NaN where a cell is no time. 3:45 is hours and minutes, and 3:45.2 minutes and seconds."""
    is_time = matches(cells, rf"{LOOKS_LIKE_A_TIME}|^{_PART}$")
    text = pc.utf8_lower(pc.if_else(pa.array(is_time), cells, None))
    for pattern, replacement in (
        (r"[\s\pZ]?[ap]\.?m\.?$|^[上下]午 ?", ""),
        (r"(\d),(\d)", r"\1.\2"),
        (r"^(-?)(\d+:\d\d\.)", r"\10:\2"),
        (r"^(\d+)$", r"\1:00"),
        (r"(^-?| )(\d+:\d\d)$", r"\1\2:00"),
        (r"(hr|min|sec)s", r"\1"),
        (r"d\b", "D"),
    ):
        text = pc.replace_substring_regex(text, pattern, replacement)
    spans = pd.to_timedelta(text_series(text).astype(object), errors="coerce")
    seconds = spans.dt.total_seconds().to_numpy()
    of_the_day = seconds % _HALF_A_DAY + _HALF_A_DAY * matches(cells, r"p\.?m|下午")
    return np.where(matches(cells, f"^(?:{_TWELVE_HOURS})$"), of_the_day, seconds)


def to_durations(seconds: np.ndarray) -> np.ndarray:
    return to_moments(seconds) - np.datetime64(0, "us")


def round_times(low: float, high: float) -> list[float]:
    """A few round times between the two, for an axis."""
    if not np.isfinite(high - low):
        return []
    least = (high - low) / 5
    steps = (1, 5, 15, 60, 300, 900, 1800, 3600, 3 * 3600, 6 * 3600, _HALF_A_DAY)
    step = next((each for each in steps if each >= least), 86_400 * np.ceil(least / 86_400))
    return [float(each * step) for each in np.arange(np.ceil(low / step), high // step + 1)]
