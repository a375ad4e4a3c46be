"""Split CSV, TSV and similar text into cells."""

import csv
import io
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from gbdt_core.errors import InputError
from gbdt_core.limits import Limits
from gbdt_core.tables.file_cells import (
    COMMENT,
    HEAD_ROWS,
    FileCells,
    Line,
    ReadOptions,
    is_empty,
    to_columns,
)
from gbdt_core.tables.table_notices import Notice
from gbdt_core.tables.table_outline import (
    Header,
    find_footer,
    find_header,
    take_head,
)
from gbdt_core.tables.text_dialects import SAMPLE_BYTES, find_quote
from gbdt_core.wording.messages import N_, _, ngettext

_FILLED_TOO_LARGE = N_(
    "With its short rows filled out, the table is larger than the limit of {megabytes:,} MB."
)
_BATCH_ROWS = 20_000
_LEAST_HALF = 2**17  # Bytes. A smaller file is not worth a second core.
_END = "\ue000end"  # A last line of our own: an unclosed quote swallows it.
# Those who type one of these mix it with another. It becomes the second, outside quotes.
_MIXED = {" ": ("\t", " "), "，": ("，", ",")}


class _Dialect(NamedTuple):
    separator: str
    quote: str


def split_text(text: bytes, separator: str, options: ReadOptions, limits: Limits) -> FileCells:
    quote = find_quote(text, separator)
    if separator in _MIXED:
        other, separator = _MIXED[separator]
        parts = text.split(quote.encode())
        parts[::2] = [part.replace(other.encode(), separator.encode()) for part in parts[::2]]
        text = quote.encode().join(parts)
    dialect = _Dialect(separator, quote)
    head = take_head(_narrow(_lines(text, dialect, []), limits), options.header_row)
    header = find_header(head, options.header_row)
    notices, n_lines = list(header.notices), _count_lines(text)
    tail = _last_lines(text, n_lines, dialect)
    if footer := find_footer([line for line, _start in tail], head, header):
        text = text[: next(start for line, start in tail if line[0] == footer.first_row)]
        n_lines = footer.first_row - 1
        notices.append(footer.notice)
    fitter = _Fitter(header)
    columns = _split_quickly(text, n_lines, dialect, fitter, limits)
    if columns is None:
        columns = _split_by_line(text, dialect, fitter, limits, notices)
    return FileCells(header.names, columns, header.row, notices + list(fitter.notices()))


def _narrow(lines: Iterator[Line], limits: Limits) -> Iterator[Line]:
    for line in lines:
        limits.check_shape(n_columns=len(line[1]) - 2)  # It may start and end with a separator.
        yield line


def _count_lines(text: bytes) -> int:
    codes = np.frombuffer(text, np.uint8)
    is_end = codes[:-1] == ord("\n")
    if b"\r" in text:
        is_end |= (codes[:-1] == ord("\r")) & (codes[1:] != ord("\n"))
    return int(np.count_nonzero(is_end)) + 1


def _last_lines(text: bytes, n_lines: int, dialect: _Dialect) -> list[tuple[Line, int]]:
    """With where each starts. They go back as far as the quotes pair up."""
    ends = text[-SAMPLE_BYTES:].splitlines(keepends=True)[1:][-HEAD_ROWS:]
    tail: list[tuple[Line, int]] = []
    start, row = len(text), b""
    with suppress(InputError):
        for number, line in zip(range(n_lines, 0, -1), reversed(ends), strict=False):
            start, row = start - len(line), line + row
            if not row.count(dialect.quote.encode()) % 2:
                found, row = [cells for _first, cells in _lines(row, dialect, [])], b""
                if found[1:]:
                    break
                tail += [((number, cells), start) for cells in found]
    return tail[::-1]


def _lines(text: bytes, dialect: _Dialect, notices: list[Notice]) -> Iterator[Line]:
    """The rows that are not empty, each with the number of its first line."""
    separator = dialect.separator
    stream = io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="")
    lines = (line.strip() for line in stream) if separator == " " else stream
    reader = csv.reader(
        (line for part in (lines, [_END]) for line in part),
        delimiter=separator,
        quotechar=dialect.quote,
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


class _Fitter:
    """Gives lines the table's width, and remembers those that did not have it."""

    def __init__(self, header: Header) -> None:
        self.header, self.width = header, len(header.names)
        self._short_lines: dict[int, int] = {}  # By row.

    def fit(self, row: int, line: Line) -> Sequence[str]:
        (number, cells), header, width = line, self.header, self.width
        if len(cells) == width:
            return cells
        if is_empty(cells):
            return [""] * width
        if cells[0].startswith(COMMENT):
            return [" ".join(cells), *[""] * (width - 1)]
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
            self._short_lines[row] = number
        return [*cells[:width], *[""] * (width - len(cells))]

    def notices(self) -> Iterator[Notice]:
        if self._short_lines:
            text = ngettext(
                "{count:,} row had too few cells (the first on line {line:,}). "
                "The cells missing at the end count as blank.",
                "{count:,} rows had too few cells (the first on line {line:,}). "
                "The cells missing at the end count as blank.",
                len(self._short_lines),
                line=min(self._short_lines.values()),
            )
            yield Notice(text, self.header.names[-1].strip(), tuple(self._short_lines))


def _split_quickly(
    text: bytes, n_lines: int, dialect: _Dialect, fitter: _Fitter, limits: Limits
) -> list[pa.Array] | None:
    """Arrow's reader, if every line is one row and few have another width. Otherwise None."""
    (separator, quote), first = dialect, fitter.header.first_data_row
    n_rows, has_quotes = n_lines + 1 - first, quote.encode() in text
    if not 0 < n_rows <= limits.rows or n_rows * fitter.width > limits.n_bytes:
        return None
    if separator == " " or not separator.isascii() or b"```" in text[:SAMPLE_BYTES]:
        return None
    if has_quotes and (f"{separator} {quote}".encode() in text or text.count(quote.encode()) % 2):
        return None
    # On threads of its own, Arrow would not number the lines. So each core gets a half.
    content, middle = pa.py_buffer(text), text.find(b"\n", max(len(text) // 2, _LEAST_HALF)) + 1
    if has_quotes and text.count(quote.encode(), 0, middle) % 2:  # It is inside a cell.
        return None
    halves = [content[:middle], content[middle:]] if 0 < middle < len(text) else [content]
    parse = partial(_parse, dialect=dialect, width=fitter.width, has_quotes=has_quotes)
    try:
        with ThreadPoolExecutor(2) as pool:
            parsed = list(pool.map(parse, halves, (first - 1, 0)))
    except pa.ArrowInvalid:
        return None
    odd: dict[int, str] = {}
    n_before = 0
    for table, lines in parsed:
        odd |= {n_before + number: line for number, line in lines.items()}
        n_before = first - 1 + len(table) + len(lines)
    table = pa.concat_tables([table for table, _odd in parsed])
    if len(table) + len(odd) != n_rows:
        return None
    return _with_odd_lines(table, odd, dialect, fitter).columns


def _parse(
    content: pa.Buffer, n_skipped: int, dialect: _Dialect, width: int, has_quotes: bool
) -> tuple[pa.Table, dict[int, str]]:
    """The rows of that width, and the other lines by their numbers."""
    names = [str(index) for index in range(width)]
    odd: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        odd[row.number] = row.text
        return "skip" if len(odd) <= _BATCH_ROWS else "error"

    table = pyarrow.csv.read_csv(
        content,
        pyarrow.csv.ReadOptions(use_threads=False, skip_rows=n_skipped, column_names=names),
        pyarrow.csv.ParseOptions(
            delimiter=dialect.separator,
            quote_char=dialect.quote,
            newlines_in_values=has_quotes,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )
    return table, odd


def _with_odd_lines(
    table: pa.Table, odd: dict[int, str], dialect: _Dialect, fitter: _Fitter
) -> pa.Table:
    """Put the lines that Arrow set aside back in their places."""
    if not odd:
        return table
    places = np.array(list(odd)) - fitter.header.first_data_row
    rows = []
    for place, (number, line) in zip(places.tolist(), odd.items(), strict=True):
        cells: Sequence[str] = next(_lines(line.encode(), dialect, []), (0, ()))[1]
        rows.append(fitter.fit(place, (number, cells)))
    fitted = [cells.cast(pa.string()) for cells in to_columns(rows, fitter.width)]
    others = pa.table(fitted, schema=table.schema)
    places -= np.arange(len(odd))  # Among the table's own rows.
    if len(odd) > HEAD_ROWS:  # Slices cost nothing to make, but many of them slow what follows.
        order = np.insert(np.arange(len(table)), places, len(table) + np.arange(len(odd)))
        return pa.concat_tables([table, others]).take(order)
    pieces = [table[: places[0]]]
    for index, end in enumerate([*places[1:], len(table)]):
        pieces += [others[index : index + 1], table[places[index] : end]]
    return pa.concat_tables(pieces)


def _split_by_line(
    text: bytes, dialect: _Dialect, fitter: _Fitter, limits: Limits, notices: list[Notice]
) -> list[pa.Array]:
    first, width = fitter.header.first_data_row, fitter.width
    lines = (line for line in _lines(text, dialect, notices) if line[0] >= first)
    batches, n_rows = [to_columns([], width)], 0
    while batch := list(islice(lines, _BATCH_ROWS)):
        limits.check_shape(n_rows + len(batch))
        limits.check_size((n_rows + len(batch)) * width, _FILLED_TOO_LARGE)
        batches.append(to_columns([fitter.fit(*each) for each in enumerate(batch, n_rows)], width))
        n_rows += len(batch)
    return [pa.chunked_array(parts) for parts in zip(*batches, strict=True)]
