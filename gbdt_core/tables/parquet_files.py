"""Read a Parquet file, after checking how large it is once unpacked."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gbdt_core.errors import InputError
from gbdt_core.limits import UNPACKED_TOO_LARGE, Limits
from gbdt_core.wording.messages import N_, _

PARQUET_MARK = b"PAR1"
DAMAGED_PARQUET = N_("The Parquet file is damaged or cut off.")


def read_parquet(content: bytes, limits: Limits) -> tuple[pa.Table, list[str]]:
    """The table, and the columns left out of it because they hold lists, records or raw bytes."""
    try:
        return _read(pa.py_buffer(content), limits)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError, LookupError, TypeError):
        raise InputError(_(DAMAGED_PARQUET)) from None


def _read(content: pa.Buffer, limits: Limits) -> tuple[pa.Table, list[str]]:
    from pyarrow import parquet

    file = parquet.ParquetFile(content, coerce_int96_timestamp_unit="us")
    metadata, schema = file.metadata, file.schema_arrow
    limits.check_shape(metadata.num_rows, metadata.num_columns)
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    limits.check_size(sum(group.total_byte_size for group in groups), UNPACKED_TOO_LARGE)
    n_bytes = 8 * metadata.num_rows * metadata.num_columns
    limits.check_size(n_bytes, UNPACKED_TOO_LARGE)
    flat = [each for each in schema if not _storage(each.type).num_fields]
    names = [each.name for each in flat]
    deltas = {name: size for name, size in _delta_sizes(groups).items() if name in names}
    for name, size in deltas.items():
        # No text is longer than its packed column, so a batch of this many rows is safe to read.
        n_rows = max(limits.in_memory.n_bytes // max(size, 1), 1)
        for batch in file.iter_batches(n_rows, columns=[name], use_threads=False):
            n_bytes += batch.nbytes - 8 * len(batch)
            limits.check_size(n_bytes, UNPACKED_TOO_LARGE)
    # As dictionaries, a long text that is repeated can be measured before it is written out.
    table = parquet.ParquetFile(
        content,
        read_dictionary=[name for name in names if name not in deltas],
        coerce_int96_timestamp_unit="us",
    ).read(names if len(flat) < len(schema) else None)
    for column in table.columns:
        if pa.types.is_dictionary(column.type):
            n_bytes += sum(_text_bytes(chunk) - 8 * len(chunk) for chunk in column.chunks)
    limits.check_size(n_bytes, UNPACKED_TOO_LARGE)
    table.validate(full=True)
    columns = [
        (each.name, cells)
        for each, stored in zip(flat, table.columns, strict=True)
        if (cells := _as_cells(stored, each.type)) is not None
    ]
    columns = _with_index_first(columns, schema.pandas_metadata or {}, len(table))
    kept = [name for name, _cells in columns]
    table = pa.table([cells for _name, cells in columns], names=kept)
    return table, [name for name in schema.names if name not in kept]


def _storage(kind: pa.DataType) -> pa.DataType:
    return getattr(kind, "storage_type", kind)


def _delta_sizes(groups: list[Any]) -> dict[str, int]:
    """Arrow cannot read these columns of text as dictionaries."""
    sizes: dict[str, int] = {}
    for group in groups:
        for chunk in map(group.column, range(group.num_columns)):
            if any(each.startswith("DELTA") and "BYTE" in each for each in chunk.encodings):
                name = chunk.path_in_schema
                sizes[name] = sizes.get(name, 0) + chunk.total_uncompressed_size
    return sizes


def _text_bytes(chunk: pa.DictionaryArray) -> int:
    return pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0


def _as_cells(stored: pa.Array, kind: pa.DataType) -> pa.Array | None:
    """Older programs save text as bytes. None if the bytes are not text."""
    if pa.types.is_time64(kind):  # Python's times have no nanoseconds.
        return stored.cast(pa.time64("us"), safe=False)
    is_text = "binary" in str(_storage(kind)) or "_view" in str(kind)
    try:
        return stored.cast(pa.large_string() if is_text else kind)
    except pa.ArrowInvalid:
        return None


def _with_index_first(
    columns: list[tuple[str, pa.Array]], saved: dict[str, Any], n_rows: int
) -> list[tuple[str, pa.Array]]:
    """pandas saves its index last, where it would be taken for the target, or only as a range."""
    indexes = saved.get("index_columns", [])
    ranges = [
        (str(each["name"]), pa.array(each["start"] + each["step"] * np.arange(n_rows)))
        for each in indexes
        if isinstance(each, dict) and each["name"] is not None
    ]
    return ranges + sorted(columns, key=lambda column: column[0] not in indexes)
