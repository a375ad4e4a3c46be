"""Read xlsx workbooks and Parquet files, after checking how large they are once unpacked."""

import io
import re
import zipfile
import zlib

import pyarrow as pa
import pyarrow.compute as pc
import python_calamine

from gbdt_core.errors import InputError
from gbdt_core.limits import Limits
from gbdt_core.tables.cell_texts import one_way_text
from gbdt_core.tables.file_cells import (
    HEAD_ROWS,
    FileCells,
    ReadOptions,
    find_header,
    is_empty,
    to_columns,
)
from gbdt_core.tables.table_notices import Notice
from gbdt_core.wording.messages import N_, _, listed, ngettext, quoted

_DAMAGED = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    UnicodeError,
    python_calamine.CalamineError,
)
DAMAGED_PARQUET = N_("The Parquet file is damaged or cut off.")
_UNPACKED = N_("Unpacked, the file is larger than the limit of {megabytes:,} MB.")
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\s[^>]*?\br=["\']([A-Za-z]+)(\d{1,9})["\'][^>]*(?<!/)>')
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[\s>/]")
_SHARED_TEXT_USE = re.compile(rb"""t=["']s["'][^>]*>\s*<(?:\w+:)?v[^>]*>\s*(\d{1,9})""")
_UNUSABLE_CELL = re.compile(rb't="e"|</f><v ?/>|</f><v></v>')


def read_workbook(
    content: bytes, options: ReadOptions, limits: Limits
) -> tuple[FileCells, str, list[str]]:
    """The cells, the sheet that they are from, and all sheets."""
    try:
        n_errors = _check_workbook(content, limits)
        workbook = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        visible = python_calamine.SheetVisibleEnum.Visible
        by_visibility = sorted(workbook.sheets_metadata, key=lambda each: each.visible != visible)
        sheets = [each.name for each in by_visibility]
        if options.sheet is not None and options.sheet not in sheets:
            names = listed([quoted(name) for name in sheets])
            raise InputError(
                _(
                    "There is no sheet {name}. The workbook has {sheets}.",
                    name=quoted(options.sheet),
                    sheets=names,
                )
            )
        wanted = (
            workbook.get_sheet_by_name(name, load_merged_cells=False)
            for name in sheets
            if options.sheet in (None, name)
        )
        sheet = None
        for each in wanted:
            if each.height > 1 and each.width > 1:  # Smaller ones are usually cover notes.
                sheet = each
                break
            sheet = sheet or (each if each.start else None)
    except _DAMAGED:
        raise InputError(
            _("The file is damaged, or is an archive and not an xlsx workbook.")
        ) from None
    if sheet is None:
        raise InputError(_("The sheet is empty."))
    limits.check_shape(sheet.height - HEAD_ROWS, sheet.width)
    rows = (
        [one_way_text(value) or "" for value in row[sheet.start[1] if sheet.start else 0 :]]
        for row in sheet.to_python(skip_empty_area=False)
    )
    lines = [line for line in enumerate(rows, 1) if not is_empty(line[1])]
    header = find_header(lines[: HEAD_ROWS + (options.header_row or 0)], options.header_row)
    body = [cells for number, cells in lines if number >= header.first_data_row]
    grid = FileCells(header.names, to_columns(body, len(header.names)), header.row, header.notices)
    if n_errors:
        text = ngettext(
            "The workbook had {count:,} cell with an error such as #DIV/0!, or with a formula that "
            "was never calculated. It was read as blank.",
            "The workbook had {count:,} cells with an error such as #DIV/0!, or with a formula "
            "that was never calculated. They were read as blank.",
            n_errors,
        )
        grid.notices.append(Notice(text))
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


def _check_workbook(content: bytes, limits: Limits) -> int:
    """Return how many cells hold no usable value.

    A sheet is loaded as a full rectangle, with a copy of a shared text for each cell that uses it.
    So two far-apart cells, or one long text, could fill the memory.
    """
    n_errors = n_text_bytes = 0
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.check_size(sum(item.file_size for item in archive.infolist()), _UNPACKED)
        parts = {name.lower(): archive.read(name) for name in archive.namelist()}
    shared = b"".join(part for name, part in parts.items() if name.endswith("sharedstrings.xml"))
    text_sizes = [len(text) for text in _SHARED_TEXT.split(shared)[1:]] or [0]
    for part in parts.values():
        letters, n_rows = set(), 0
        for cell in _FILLED_CELL.finditer(part):
            letters.add(cell[1])
            n_rows = max(n_rows, int(cell[2]))
        limits.check_size(8 * n_rows * max(map(_column_number, letters), default=0), _UNPACKED)
        uses = (int(use[1]) % len(text_sizes) for use in _SHARED_TEXT_USE.finditer(part))
        n_text_bytes += sum(text_sizes[index] for index in uses)
        n_errors += len(_UNUSABLE_CELL.findall(part))
    limits.check_size(n_text_bytes, _UNPACKED)
    return n_errors


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1][:4]))


def read_parquet(content: bytes, limits: Limits) -> pa.Table:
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
            if pa.types.is_nested(column.type) or "binary" in str(column.type):
                message = N_("Column {name} holds lists, records or raw bytes.")
                raise InputError(_(message, name=quoted(column.name)))
        # As dictionaries, a long text that is repeated can be measured before it is written out.
        table = parquet.ParquetFile(pa.py_buffer(content), read_dictionary=schema.names).read()
        for column in table.columns:
            if pa.types.is_dictionary(column.type):
                n_bytes += sum(_text_bytes(chunk) - 8 * len(chunk) for chunk in column.chunks)
        limits.check_size(n_bytes, _UNPACKED)
        table.validate(full=True)
        # pandas saves its index last, where it would be taken for the target.
        saved = (schema.pandas_metadata or {}).get("index_columns", [])
        places = sorted(range(len(schema)), key=lambda place: schema.names[place] not in saved)
        table = table.select(places).replace_schema_metadata()
        return table.cast(pa.schema([schema.field(place) for place in places]))
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError):
        raise InputError(_(DAMAGED_PARQUET)) from None


def _text_bytes(chunk: pa.DictionaryArray) -> int:
    return pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
