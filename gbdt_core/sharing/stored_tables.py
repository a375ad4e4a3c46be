"""A DataFrame as part of a project's JSON."""

import base64
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from gbdt_core.limits import Limits
from gbdt_core.tables.cell_texts import are_whole, column_text
from gbdt_core.tables.parquet_files import read_parquet
from gbdt_core.tables.time_parsing import read_times, to_durations

_MOST_READABLE_BYTES = 2**19  # A larger table is Parquet: as JSON it could outgrow the limits.
_STORED_TYPES = (pa.int64(), pa.float64(), pa.timestamp("us"), pa.duration("us"), pa.large_string())


def of_type(value: Any, *allowed: type) -> Any:
    if type(value) not in allowed:
        raise TypeError
    if isinstance(value, str):
        value.encode()  # JSON can spell half a character, which no page could show.
    return value


def dump_frame(frame: pd.DataFrame) -> list[dict[str, Any]] | str:
    if frame.memory_usage(deep=True).sum() > _MOST_READABLE_BYTES:
        return base64.b64encode(frame.to_parquet(compression="zstd", index=False)).decode()
    return [{"name": name, **_dump_column(series)} for name, series in frame.items()]


def _dump_column(series: pd.Series) -> dict[str, Any]:
    if not types.is_numeric_dtype(series.dtype):
        kind = {"M": "date", "m": "time"}.get(series.dtype.kind, "text")
        return {"type": kind, "cells": column_text(series).to_pylist()}
    values = series.to_numpy(float)
    cells, is_whole = values.astype(object), are_whole(values)
    cells[is_whole], cells[np.isnan(values)] = values[is_whole].astype(np.int64), None
    return {"type": "number", "cells": cells.tolist()}


def load_frame(stored: list[dict[str, Any]] | str, limits: Limits) -> pd.DataFrame:
    """Raises InputError past a limit, and one of Python's own errors if `stored` is malformed."""
    if isinstance(stored, str):
        table, left_out = read_parquet(base64.b64decode(stored, validate=True), limits.in_memory)
        is_ours = all(kind in _STORED_TYPES for kind in table.schema.types)
        if left_out or not is_ours or len(set(table.column_names)) < table.num_columns:
            raise ValueError
        return table.to_pandas(split_blocks=True)
    n_rows = len(stored[0]["cells"])
    limits.check_shape(n_rows, len(stored))
    columns = {}
    for column in stored:
        name, cells = of_type(column["name"], str), of_type(column["cells"], list)
        allowed = {int, float, type(None)} if column["type"] == "number" else {str, type(None)}
        if name in columns or len(cells) != n_rows or set(map(type, cells)) - allowed:
            raise ValueError
        columns[name] = _LOADERS[column["type"]](cells)
    return pd.DataFrame(columns, copy=False)


def _load_numbers(cells: list[Any]) -> pd.Series:
    values = np.array(cells, float)
    if np.isinf(values).any():
        raise ValueError
    return pd.Series(values.astype(np.int64) if are_whole(values).all() else values)


def _load_dates(cells: list[Any]) -> pd.Series:
    return pd.to_datetime(pd.Series(cells), format="ISO8601").astype("datetime64[us]")


_LOADERS = {
    "number": _load_numbers,
    "date": _load_dates,
    "time": lambda cells: pd.Series(to_durations(read_times(pa.array(cells, pa.string())))),
    "text": lambda cells: pd.Series(cells, dtype="str"),
}
