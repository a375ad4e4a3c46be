"""Split CSV, TSV and similar text into cells."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

import pyarrow as pa
import pyarrow.csv

from gbdt_core.errors import InputError
from gbdt_core.limits import Limits
from gbdt_core.tables.file_cells import (
    HEAD_ROWS,
    FileCells,
    Header,
    Line,
    ReadOptions,
    are_values,
    find_header,
    is_empty,
    to_columns,
)
from gbdt_core.tables.table_notices import Notice
from gbdt_core.wording.messages import N_, _, ngettext, quoted

# Left to choose among all encodings, chardet takes short Western files for Chinese ones.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252")
SEPARATORS = {
    ",": N_("commas"),
    ";": N_("semicolons"),
    "\t": N_("tabs"),
    "|": N_("bars"),
    " ": N_("spaces"),
}
_SAMPLE_BYTES = 20_000
_FILLED_TOO_LARGE = N_(
    "With its short rows filled out, the table is larger than the limit of {megabytes:,} MB."
)
_BATCH_ROWS = 20_000
_END = "\ue000end"  # A last line of our own: an unclosed quote swallows it.


def decode(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text as UTF-8, and the encoding that it had."""
    import chardet  # Slow to import, and not needed until a file is read.

    # Plain ASCII says nothing about the encoding, so start at the line where it ends.
    blocks = range(0, len(content), _SAMPLE_BYTES)
    start = next((at for at in blocks if not content[at : at + _SAMPLE_BYTES].isascii()), 0)
    start = (content.rfind(b"\n", 0, start) + 1) // 2 * 2  # Even, in case it is UTF-16.
    sample = content[start : start + 8 * _SAMPLE_BYTES]
    found = encoding or chardet.detect(sample, include_encodings=ENCODINGS)["encoding"]
    if found is None:
        raise InputError(
            _(
                "This is not a text file, an xlsx workbook or a Parquet file. "
                "If it is text with control characters in it, set its encoding."
            )
        )
    try:
        if found in ("ascii", "utf-8"):  # Checked in place: decoding would double the time.
            offsets = pa.array([0, len(content)]).buffers()[1]
            pa.LargeStringArray.from_buffers(1, offsets, pa.py_buffer(content)).validate(full=True)
            return content.removeprefix(codecs.BOM_UTF8), "utf-8"
        return content.decode(found).removeprefix("\ufeff").encode(), found
    except (ValueError, LookupError):
        message = N_("The file is not {encoding} text. Set another encoding.")
        raise InputError(_(message, encoding=quoted(found))) from None


def find_separator(text: bytes) -> str:
    import clevercsv

    if declared := re.match(rb'"?sep=([ -~\t])"?[,;]*[\r\n]', text):
        return declared[1].decode()
    lines = text[:_SAMPLE_BYTES].decode(errors="ignore").splitlines()
    lines = lines[:-1] if len(text) > _SAMPLE_BYTES and len(lines) > 1 else lines
    lines = [line.strip(" ") for line in lines if line.strip()][:HEAD_ROWS]
    # A separator stands on most lines.
    marks = [mark for mark in ",;\t|" if 2 * sum(mark in line for line in lines) >= len(lines)]
    if not lines or _is_one_column(lines):
        return ";" if marks == [","] else ","
    if not marks:
        words = [line.split() for line in lines[len(lines) // 2 :]]
        is_aligned = len({len(each) for each in words}) == 1 and len(words[0]) > 1
        return " " if is_aligned and are_values(pa.array(words[-1])).any() else ","
    sample = "\n".join(lines)
    dialect = clevercsv.Detector().detect(sample, delimiters=marks) if marks[1:] else None
    return dialect.delimiter if dialect and dialect.delimiter in marks else marks[0]


def _is_one_column(lines: list[str]) -> bool:
    """One name over whole lines such as `750,5` or `2020-01-01 10:00`."""
    if len(lines) < 2 or "," in lines[0] or re.search(r"^\d+ \d", lines[1]):
        return False
    return bool(are_values(pa.array(lines[1:])).all())


def split_text(text: bytes, separator: str, options: ReadOptions, limits: Limits) -> FileCells:
    head = []
    for number, cells in islice(_lines(text, separator, []), HEAD_ROWS + (options.header_row or 0)):
        limits.check_shape(n_columns=len(cells) - 1)  # One may be a trailing separator.
        head.append((number, cells))
    header = find_header(head, options.header_row)
    notices = list(header.notices)
    columns = _split_quickly(text, separator, header, limits)
    if columns is None:
        columns = _split_by_line(text, separator, header, limits, notices)
    return FileCells(header.names, columns, header.row, notices)


def _lines(text: bytes, separator: str, notices: list[Notice]) -> Iterator[Line]:
    """The rows that are not empty, each with the number of its first line."""
    stream = io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="")
    lines = (line.strip() for line in stream) if separator == " " else stream
    reader = csv.reader(
        (line for part in (lines, [_END]) for line in part),
        delimiter=separator,
        skipinitialspace=True,
    )
    number = 1
    try:
        for cells in reader:
            if cells == [_END]:
                return
            if cells and cells[-1].endswith(_END):
                break
            if reader.line_num > number and _hides_a_row(cells, separator):
                joined = _(
                    "Lines {first:,} to {last:,} were read as one row, because a quote joins them.",
                    first=number,
                    last=reader.line_num,
                )
                notices.append(Notice(joined))
            is_marker = len(cells) <= 2 and cells and cells[0].startswith(("```", "sep="))
            if not is_marker and not is_empty(cells):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error:
        pass  # A cell longer than the csv module allows: the same mistake, in a longer file.
    message = N_("Line {line:,} opens a quote that is never closed, or has a huge cell.")
    raise InputError(_(message, line=number))


def _hides_a_row(cells: list[str], separator: str) -> bool:
    return max(cell.count(separator) for cell in cells) >= max(len(cells) - 1, 1)


def _split_quickly(
    text: bytes, separator: str, header: Header, limits: Limits
) -> list[pa.Array] | None:
    """Arrow's reader, if every line is one row of the right width. Otherwise None."""
    tail = text[-_SAMPLE_BYTES:]
    n_rows = text.count(b"\n", 0, len(text) - len(tail) + len(tail.rstrip(b"\r\n")))
    n_rows += 2 - header.first_data_row
    has_quotes = b'"' in text
    if not 0 < n_rows <= limits.rows or separator == " " or not separator.isascii():
        return None
    if has_quotes and (f'{separator} "'.encode() in text or text.count(b'"') % 2):
        return None
    names = [str(index) for index in range(len(header.names))]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(text),
            pyarrow.csv.ReadOptions(skip_rows=header.first_data_row - 1, column_names=names),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=has_quotes),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    return table.columns if len(table) == n_rows else None


def _split_by_line(
    text: bytes, separator: str, header: Header, limits: Limits, notices: list[Notice]
) -> list[pa.Array]:
    width = len(header.names)
    lines = (line for line in _lines(text, separator, notices) if line[0] >= header.first_data_row)
    batches, n_rows = [to_columns([], width)], 0
    short_lines: dict[int, int] = {}  # By row.
    while batch := list(islice(lines, _BATCH_ROWS)):
        n_rows += len(batch)
        limits.check_shape(n_rows)
        limits.check_size(n_rows * width, _FILLED_TOO_LARGE)
        rows = []
        for row, (number, cells) in enumerate(batch, n_rows - len(batch)):
            if not is_empty(cells[width:]):
                raise InputError(
                    _(
                        "Line {line:,} has {cells} cells, but the table has only {columns}. "
                        "Put quotes around a cell that holds the separator, or set the separator "
                        "or the header row.",
                        line=number,
                        cells=len(cells),
                        columns=width,
                    )
                )
            if any(header.names[len(cells) :]) or (not header.row and len(cells) < width):
                short_lines[row] = number
            rows.append([*cells[:width], *[""] * (width - len(cells))])
        batches.append(to_columns(rows, width))
    if short_lines:
        notice = ngettext(
            "{count:,} row had too few cells (the first on line {line:,}). "
            "The cells missing at the end count as blank.",
            "{count:,} rows had too few cells (the first on line {line:,}). "
            "The cells missing at the end count as blank.",
            len(short_lines),
            line=min(short_lines.values()),
        )
        notices.append(Notice(notice, header.names[-1].strip(), tuple(short_lines)))
    return [pa.chunked_array(parts) for parts in zip(*batches, strict=True)]
