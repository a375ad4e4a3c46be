"""The one reader behind uploads, rows to predict, the command and `read_table`."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import repeat
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gbdt_core.errors import InputError, warn
from gbdt_core.limits import LOCAL, Limits
from gbdt_core.tables.archives import member_names, unpack
from gbdt_core.tables.cell_texts import (
    SAMPLE_ROWS,
    column_text,
    in_one_piece,
    matches,
    text_series,
)
from gbdt_core.tables.delimited_text import split_text
from gbdt_core.tables.file_cells import FileCells, ReadOptions
from gbdt_core.tables.number_parsing import read_numbers
from gbdt_core.tables.parquet_files import DAMAGED_PARQUET, PARQUET_MARK, read_parquet
from gbdt_core.tables.settled_table import date_order, units_of, with_spelling
from gbdt_core.tables.table_notices import Notice
from gbdt_core.tables.table_spelling import Spelling
from gbdt_core.tables.text_dialects import SEPARATORS, decode, find_separator, refuse_other_formats
from gbdt_core.tables.two_way_cells import Conventions
from gbdt_core.tables.typed_columns import Column, read_column, read_text
from gbdt_core.tables.workbook_cells import number_texts, read_workbook
from gbdt_core.tables.workbook_formats import WORKBOOK_MARKS, open_workbook
from gbdt_core.wording.messages import N_, _, language, listed, ngettext, quoted, rows_counted

_SAVED_INDEX = re.compile(r"|Unnamed: 0|__index_level_0__")
_TOTAL = r"(?i)(?:grand )?totals?:?|sum(?:me)?:?|gesamt|合计|总计"


@dataclass(frozen=True)
class Reading:
    frame: pd.DataFrame
    summary: str  # How the file was read, in one line.
    notices: tuple[Notice, ...]


def read_table(
    source: str | os.PathLike[str] | bytes | IO[bytes],
    *,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    sheet: str | None = None,
    day_first: bool | None = None,
    member: str | None = None,
) -> pd.DataFrame:
    """Read text, a workbook or Parquet, zipped or not. What is not given is worked out from it."""
    limits = LOCAL.overridden()
    options = ReadOptions(encoding, separator, decimal, header_row, sheet, day_first, member)
    reading = read_bytes(load(source, limits), options, limits)
    warn(notice.text for notice in reading.notices)
    return reading.frame


def load(source: str | os.PathLike[str] | bytes | IO[bytes], limits: Limits) -> bytes:
    if isinstance(source, bytes | bytearray):
        return bytes(source)
    if not isinstance(source, str | os.PathLike):
        if not hasattr(source, "read"):
            raise InputError(_("Give a path, bytes or an open file."))
        content: bytes | str = source.read(limits.n_bytes + 1)
        return content.encode() if isinstance(content, str) else content
    path = Path(source).expanduser()
    try:
        limits.check_size(path.stat().st_size)
        with path.open("rb") as file:
            return load(file, limits)
    except OSError as error:
        message = N_("{name} cannot be opened: {reason}.")
        raise InputError(_(message, name=quoted(path.name), reason=error.strerror)) from None


def read_bytes(content: bytes, options: ReadOptions, limits: Limits) -> Reading:
    limits.check_size(len(content))
    first: list[Notice] = []
    content = unpack(content, options.member, limits, first)
    if content.startswith(PARQUET_MARK):
        return _from_parquet(content, limits, first, _typed_cells)
    grid, origin, separator = _split(content, options, limits, first)
    conventions = _conventions(grid.columns, replace(options, separator=separator))
    names = _unique_names(grid.names, grid.notices)
    # The threads word notices too, so they need the visitor's language.
    with ThreadPoolExecutor(2, initializer=language.set, initargs=(language.get(),)) as pool:
        columns = list(pool.map(read_text, names, grid.columns, repeat(conventions)))
        day_first = date_order(columns)
        for place, column in enumerate(columns):
            if column.day_first not in (None, day_first) and column.notices:
                in_order = replace(conventions, day_first=day_first)
                columns[place] = read_text(column.name, grid.columns[place], in_order)
        series = list(pool.map(Column.to_series, columns))
    grid.notices += [notice for column in columns for notice in column.notices]
    frame = _drop_total_row(_assemble(grid.names, names, series), grid.notices)
    day_first = options.day_first if day_first is None else day_first
    spelling = Spelling(conventions.decimal, day_first, units_of(columns))
    mark = _("decimal point") if conventions.decimal == "." else _("decimal comma")
    summary = _summary(frame, origin, mark, _header(grid))
    notices = tuple(each for each in grid.notices if all(row < len(frame) for row in each.rows))
    return Reading(with_spelling(frame, spelling), summary, notices)


def read_as_given(content: bytes, limits: Limits) -> Reading:
    """For rows to predict: no cell is interpreted, so those that no model reads stay the same."""
    limits.check_size(len(content))
    first: list[Notice] = []
    content = unpack(content, None, limits, first)
    if content.startswith(PARQUET_MARK):
        return _from_parquet(content, limits, first, _given_cells)
    grid, origin, _ = _split(content, ReadOptions(), limits, first)
    names = _unique_names(grid.names, grid.notices)
    series = [text_series(cells).replace("", None) for cells in grid.columns]
    if content.startswith(WORKBOOK_MARKS):
        series = list(map(_as_stored, series))
    frame = pd.DataFrame(dict(zip(names, series, strict=True)), copy=False)
    summary = _summary(frame, origin, _header(grid))
    return Reading(frame, summary, tuple(grid.notices))


def parts_of(content: bytes, member: str | None, limits: Limits) -> dict[str, list[str]]:
    """What the options `member` and `sheet` can choose from, as far as the file can be read."""
    parts: dict[str, list[str]] = {}
    with suppress(InputError):
        parts["member"] = member_names(content)
        content = unpack(content, member, limits, [])
        if content.startswith(WORKBOOK_MARKS):
            parts["sheet"] = open_workbook(content, limits).names
    return parts


def _as_stored(cells: pd.Series) -> pd.Series:
    """A workbook's column of fractions as numbers again, without the digit that text needed."""
    numbers = pd.to_numeric(cells, errors="coerce").astype(float)
    is_same = text_series(number_texts(numbers.to_numpy())).equals(cells)
    return numbers if is_same and (numbers % 1 > 0).any() else cells


def _split(
    content: bytes, options: ReadOptions, limits: Limits, notices: list[Notice]
) -> tuple[FileCells, str, str | None]:
    """The cells, what they were read from, and the separator if there is one."""
    separator = None
    if content.startswith(WORKBOOK_MARKS):
        grid, sheet = read_workbook(content, options, limits)
        origin = _("sheet {name}", name=quoted(sheet))
    else:
        text, encoding = decode(content, options.encoding, notices)
        refuse_other_formats(text)
        separator = options.separator or find_separator(text)
        grid = split_text(text, separator, options, limits)
        marks = _(SEPARATORS[separator]) if separator in SEPARATORS else quoted(separator)
        origin = _("{encoding} text with {separators}", encoding=encoding.upper(), separators=marks)
    grid.notices[:0] = notices
    grid.drop_what_is_no_data()
    limits.check_shape(len(grid.columns[0]), len(grid.columns))
    return grid, origin, separator


def _summary(frame: pd.DataFrame, *how: str) -> str:
    return _(
        "{rows} and {columns}, read from {how}.",
        rows=rows_counted(len(frame)),
        columns=ngettext("{count:,} column", "{count:,} columns", frame.shape[1]),
        how=", ".join(how),
    )


def _header(grid: FileCells) -> str:
    return _("header in row {row}", row=grid.header_row) if grid.header_row else _("no header")


def _from_parquet(
    content: bytes,
    limits: Limits,
    notices: list[Notice],
    convert: Callable[[str, pa.Array, list[Notice]], pd.Series],
) -> Reading:
    stored, left_out = read_parquet(content, limits)
    if left_out:
        message = N_("Left out for holding lists, records or raw bytes: {columns}.")
        notices.append(Notice(_(message, columns=listed([quoted(name) for name in left_out]))))
        if not stored.num_columns:
            raise InputError(notices[-1].text)
    if not stored.num_rows or not stored.num_columns:
        raise InputError(_("The table has no rows."))
    names = _unique_names(stored.column_names, notices)
    try:
        series = list(map(convert, names, stored.columns, repeat(notices)))
    except (pa.ArrowException, ValueError, OverflowError):
        raise InputError(_(DAMAGED_PARQUET)) from None
    frame = _assemble(stored.column_names, names, series)
    return Reading(frame, _summary(frame, "Parquet"), tuple(notices))


def _typed_cells(name: str, cells: pa.Array, notices: list[Notice]) -> pd.Series:
    series = cells.to_pandas()
    is_text = isinstance(series.dtype, pd.CategoricalDtype)
    column = read_column(name, series.astype("str") if is_text else series)
    notices += column.notices
    return column.to_series()


def _given_cells(name: str, cells: pa.Array, notices: list[Notice]) -> pd.Series:
    """Whole numbers become text, which a blank among them cannot turn into floats."""
    if pa.types.is_floating(cells.type) or pa.types.is_duration(cells.type):
        return _typed_cells(name, cells, notices)
    return text_series(column_text(cells.to_pandas(integer_object_nulls=True)))


def _conventions(columns: Iterable[pa.Array], options: ReadOptions) -> Conventions:
    if options.decimal:
        return Conventions(options.decimal, ".,", True, options.day_first)
    sample = pc.utf8_trim_whitespace(
        pa.concat_arrays([in_one_piece(cells[:SAMPLE_ROWS]) for cells in columns])
    )
    readings = read_numbers(sample.drop_null())
    if len(readings.marks) == 1:
        mark = min(readings.marks)  # Between commas, "1,2" is as likely a list as a number.
        trusted = "" if mark == options.separator else ".,"
        return Conventions(mark, trusted, False, options.day_first)
    # Nothing proves either mark. Beside semicolons, a comma is more often the decimal one.
    has_commas = (readings.two_way & matches(sample.drop_null(), ",")).any()
    decimal = "," if has_commas and options.separator == ";" else "."
    trusted = "." if options.separator in (",", None) else ""
    return Conventions(decimal, trusted, False, options.day_first)


def tidy_name(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


def _unique_names(given: Sequence[str], notices: list[Notice]) -> list[str]:
    wanted = [tidy_name(name) or f"column {place}" for place, name in enumerate(given, 1)]
    names: list[str] = []
    for base in wanted:
        name, copy = base, 1
        while name in names or (copy > 1 and name in wanted):
            copy += 1
            name = f"{base} ({copy})"
        if copy > 1:
            text = _(
                "Another column is already called {name}, so one is now {new}.",
                name=quoted(base),
                new=quoted(name),
            )
            notices.append(Notice(text, name))
        names.append(name)
    return names


def _assemble(given: Sequence[str], names: list[str], series: list[pd.Series]) -> pd.DataFrame:
    """A saved pandas index is named `index`."""
    is_index = any(given) and _SAVED_INDEX.fullmatch(given[0].strip()) and "index" not in names
    if is_index and (given[0].strip() or series[0].dtype == np.int64):
        names = ["index", *names[1:]]
    return pd.DataFrame(dict(zip(names, series, strict=True)), copy=False)


def _drop_total_row(table: pd.DataFrame, notices: list[Notice]) -> pd.DataFrame:
    """A last row that says "Total" and adds up the others is not an observation."""
    last = table.iloc[-1]
    if len(table) < 3 or not any(
        isinstance(cell, str) and re.fullmatch(_TOTAL, cell) for cell in last
    ):
        return table
    numbers = table.select_dtypes("number", exclude="timedelta")
    if not np.isclose(numbers.iloc[:-1].sum(), numbers.iloc[-1], rtol=1e-3).any():
        text = _("The last row looks like a total. Delete it if it is not an observation.")
        notices.append(Notice(text, rows=(len(table) - 1,)))
        return table
    notices.append(Notice(_("The last row was a total of the others, so it was left out.")))
    return pd.DataFrame({name: read_column(name, table[name][:-1]).to_series() for name in table})
