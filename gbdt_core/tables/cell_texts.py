"""Cells as text: the form that files, the editor and category names have in common."""

import datetime
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# "None" is missing on purpose: it is a common category.
BLANKS = (
    "", "?", "NA", "na", "N/A", "n/a", "#N/A", "<NA>",
    "NaN", "nan", "NAN", "null", "Null", "NULL",
)  # fmt: skip
_BLANKS = pa.array(BLANKS, pa.large_string())
_NO_TEXT, _NO_INDEX = pa.scalar(None), pa.scalar(-1, pa.int32())  # Slow to make at each call.
SAMPLE_ROWS = 200  # Enough of a column to rule most things out cheaply.


def are_whole(values: Any) -> Any:
    """Which floats stand for whole numbers exactly."""
    return (np.abs(values) < 2**53) & (values == np.rint(values))


def cell_text(value: object) -> str | None:
    """Text that reads back as the same value."""
    if isinstance(value, str):
        return value
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, float | np.floating):
        if np.isnan(value):
            return None
        return str(int(value) if are_whole(np.float64(value)) else value)
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, datetime.timedelta):
        return time_text(value.total_seconds())
    return str(value)


def time_text(seconds: float) -> str:
    """Hours go on past 24, so that a time of day and a duration are written alike."""
    minutes, micros = divmod(round(abs(seconds) * 1e6), 60_000_000)
    clock = f"{'-' * bool(seconds < 0)}{minutes // 60}:{minutes % 60:02}:{micros / 1e6:09.6f}"
    return clock.rstrip("0").rstrip(".")


def one_way_text(value: object) -> str | None:
    """As `cell_text`, but 1.234 is written 1.2340, which no decimal comma can make 1234."""
    text = cell_text(value)
    is_two_way = text and isinstance(value, float) and text[-4:-3] == "." and "e" not in text
    return f"{text}0" if is_two_way else text


def holds_text(column: pd.Series) -> bool:
    return column.dtype.kind not in "biufmM"


def column_text(column: pd.Series, write: Callable[[object], str | None] = cell_text) -> pa.Array:
    if isinstance(column.dtype, pd.StringDtype):
        return pa.array(column, pa.large_string())
    if column.dtype == object:
        return pa.array([write(value) for value in column], pa.large_string())
    codes, values = pd.factorize(column)
    texts = pa.array([write(value) for value in values], pa.large_string())
    return texts.take(pa.array(codes, mask=codes < 0))


def in_one_piece(cells: pa.Array) -> pa.Array:
    """Long columns come in chunks, which are joined only where that is needed."""
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def text_series(cells: pa.Array) -> pd.Series:
    return pd.Series(pd.array(cells.cast(pa.large_string()), dtype="str"))


def to_floats(cells: pa.Array) -> np.ndarray:
    """Left to `to_numpy`, blanks are filled in memory that Arrow never gives back."""
    return cells.cast(pa.float64()).fill_null(np.nan).to_numpy()


def matches(cells: pa.Array, pattern: str) -> np.ndarray:
    found = pc.match_substring_regex(cells, pattern, ignore_case=True)
    return (found.fill_null(False) if found.null_count else found).to_numpy(zero_copy_only=False)


def without_blanks(cells: pa.Array) -> pa.Array:
    return pc.if_else(pc.is_in(cells, _BLANKS), _NO_TEXT, cells)


def distinct_cells(cells: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The tidied distinct cells, and each row's index among them (-1 for a blank)."""
    encoded = in_one_piece(cells.dictionary_encode("encode"))
    tidy = pc.utf8_normalize(pc.utf8_trim_whitespace(encoded.dictionary), "NFC")
    tidy = without_blanks(tidy).dictionary_encode()
    lookup = pc.coalesce(tidy.indices, _NO_INDEX).to_numpy().astype(np.intp)
    return tidy.dictionary, lookup.take(encoded.indices.to_numpy())
