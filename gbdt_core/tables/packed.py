"""Read xlsx workbooks and Parquet files, after checking how large they are once unpacked."""

import io
import re
import zipfile
import zlib

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import python_calamine

from gbdt_core.errors import InputError, listed, quoted
from gbdt_core.limits import Limits
from gbdt_core.tables.grid import HEAD_ROWS, Grid, ReadOptions, find_header, is_empty, to_columns
from gbdt_core.tables.text import cell_text

_DAMAGED = (zipfile.BadZipFile, zlib.error, RuntimeError, python_calamine.CalamineError)
_UNPACKED = "Unpacked, the file"
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\s[^>]*?\br=["\']([A-Za-z]+)(\d{1,9})["\'][^>]*(?<!/)>')


def read_workbook(
    content: bytes, options: ReadOptions, limits: Limits
) -> tuple[Grid, str, list[str]]:
    """The cells, the sheet that they are from, and all sheets."""
    try:
        _check_workbook(content, limits)
        workbook = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = workbook.sheet_names
        if options.sheet is not None and options.sheet not in sheets:
            names = listed([quoted(name) for name in sheets])
            raise InputError(
                f"There is no sheet {quoted(options.sheet)}. The workbook has {names}."
            )
        wanted = (
            workbook.get_sheet_by_name(name) for name in sheets if options.sheet in (None, name)
        )
        sheet = next((each for each in wanted if each.start is not None), None)
    except _DAMAGED:
        raise InputError(
            "The file is damaged, or is an archive and not an xlsx workbook."
        ) from None
    if sheet is None:
        raise InputError("The sheet is empty.")
    limits.check_shape(sheet.height - HEAD_ROWS, sheet.width)
    rows = (
        [cell_text(value) or "" for value in row[sheet.start[1] if sheet.start else 0 :]]
        for row in sheet.to_python(skip_empty_area=False)
    )
    lines = [line for line in enumerate(rows, 1) if not is_empty(line[1])]
    header = find_header(lines[: HEAD_ROWS + (options.header_row or 0)], options.header_row)
    body = [cells for number, cells in lines if number >= header.first_data_row]
    grid = Grid(header.names, to_columns(body, len(header.names)), header.row, header.notices)
    return grid, sheet.name, sheets


def is_workbook(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


def sheet_names(content: bytes, limits: Limits) -> list[str]:
    """Nothing for a file that is not a readable workbook."""
    try:
        _check_workbook(content, limits)
        return python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)).sheet_names
    except (InputError, *_DAMAGED):
        return []


def _check_workbook(content: bytes, limits: Limits) -> None:
    """A sheet is loaded as a full rectangle, so two far-apart cells could fill the memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.check_size(sum(item.file_size for item in archive.infolist()), _UNPACKED)
        for item in archive.infolist():
            letters, n_rows = set(), 0
            for cell in _FILLED_CELL.finditer(archive.read(item)):
                letters.add(cell[1])
                n_rows = max(n_rows, int(cell[2]))
            n_columns = max(map(_column_number, letters), default=0)
            limits.check_size(8 * n_rows * n_columns, _UNPACKED)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1][:4]))


def read_parquet(content: bytes, limits: Limits) -> pd.DataFrame:
    from pyarrow import parquet

    try:
        metadata = parquet.read_metadata(pa.py_buffer(content))
        limits.check_shape(metadata.num_rows, metadata.num_columns)
        groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
        limits.check_size(sum(group.total_byte_size for group in groups), _UNPACKED)
        n_bytes = 8 * metadata.num_rows * metadata.num_columns
        limits.check_size(n_bytes, _UNPACKED)
        schema = metadata.schema.to_arrow_schema()
        for column in schema:
            if pa.types.is_nested(column.type):
                raise InputError(f"Column {quoted(column.name)} holds lists or records, not cells.")
        # As dictionaries, a long text that is repeated can be measured before it is written out.
        table = parquet.ParquetFile(pa.py_buffer(content), read_dictionary=schema.names).read()
        for column in table.columns:
            if pa.types.is_dictionary(column.type):
                n_bytes += sum(_text_bytes(chunk) - 8 * len(chunk) for chunk in column.chunks)
        limits.check_size(n_bytes, _UNPACKED)
        return table.to_pandas(ignore_metadata=True)
    except (pa.ArrowException, OSError):
        raise InputError("The Parquet file is damaged or cut off.") from None


def _text_bytes(chunk: pa.DictionaryArray) -> int:
    return pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
