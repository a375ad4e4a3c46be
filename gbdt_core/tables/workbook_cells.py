"""Choose a workbook's sheet, and split it into cells as a text file is."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gbdt_core.errors import InputError
from gbdt_core.limits import UNPACKED_TOO_LARGE, Limits
from gbdt_core.tables.cell_texts import are_whole, one_way_text
from gbdt_core.tables.file_cells import HEAD_ROWS, FileCells, Line, ReadOptions, is_empty
from gbdt_core.tables.table_notices import Notice
from gbdt_core.tables.table_outline import find_footer, find_header, take_head
from gbdt_core.tables.workbook_formats import Sheet, Workbook, open_workbook
from gbdt_core.tables.workbook_sizes import check_cells
from gbdt_core.wording.messages import N_, _, listed, ngettext, quoted

Rows = Sequence[Sequence[Any]]


def read_workbook(content: bytes, options: ReadOptions, limits: Limits) -> tuple[FileCells, str]:
    """The cells, and the sheet that they are from."""
    workbook = open_workbook(content, limits)
    name, sheet = _choose_sheet(workbook, options.sheet)
    _fill_merged_rows(sheet, limits)
    grid = _split(sheet.rows, options, limits)
    if sheet.n_errors:
        text = ngettext(
            "The workbook had {count:,} cell with an error such as #DIV/0!, or with a formula that "
            "was never calculated. It was read as blank.",
            "The workbook had {count:,} cells with an error such as #DIV/0!, or with a formula "
            "that was never calculated. They were read as blank.",
            sheet.n_errors,
        )
        grid.notices.append(Notice(text))
    others = [quoted(each) for each in workbook.names if each != name]
    if others and options.sheet is None:
        message = N_("Sheet {name} was read. The workbook also has {others}.")
        grid.notices.append(Notice(_(message, name=quoted(name), others=listed(others))))
    return grid, name


def _choose_sheet(workbook: Workbook, wanted: str | None) -> tuple[str, Sheet]:
    if wanted is not None and wanted not in workbook.names:
        names = listed([quoted(name) for name in workbook.names])
        message = N_("There is no sheet {name}. The workbook has {sheets}.")
        raise InputError(_(message, name=quoted(wanted), sheets=names))
    chosen = None
    for name in workbook.names if wanted is None else [wanted]:
        sheet = workbook.load(name)
        filled = (row for row in sheet.rows if row.count(None) < len(row))
        first = list(islice(filled, HEAD_ROWS))
        # A single row or column is usually a cover note.
        if len(first) > 1 and any(len(row) - row.count(None) > 1 for row in first):
            return name, sheet
        chosen = chosen or ((name, sheet) if first else None)
    if chosen is None:
        raise InputError(_("The sheet is empty."))
    return chosen


def _fill_merged_rows(sheet: Sheet, limits: Limits) -> None:
    """Only downwards: a cell that is merged across is a title or a note, not many values."""
    n_filled = 0
    for (top, column), (bottom, _right) in sheet.merges:
        rows = sheet.rows[top : bottom + 1]
        check_cells(n_filled := n_filled + len(rows), limits)
        for row in rows[1:] if column < len(sheet.rows[0]) else ():
            row[column] = rows[0][column]


def _split(rows: Rows, options: ReadOptions, limits: Limits) -> FileCells:
    width = len(rows[0])
    left = next(at for at in range(width) if any(row[at] is not None for row in rows))
    limits.check_shape(n_columns=width - left)

    def lines(indexes: Iterable[int]) -> Iterator[Line]:
        for index in indexes:
            cells = [one_way_text(value) or "" for value in rows[index][left:]]
            if not is_empty(cells):
                yield index + 1, cells

    head = take_head(lines(range(len(rows))), options.header_row)
    header = find_header(head, options.header_row)
    tail = islice(lines(reversed(range(header.first_data_row - 1, len(rows)))), HEAD_ROWS)
    footer = find_footer(list(tail)[::-1], head, header)
    body = rows[header.first_data_row - 1 : footer.first_row - 1 if footer else None]
    columns, n_bytes = [], 0
    for place in range(left, width):
        values = [row[place] for row in body]
        kinds = set(map(type, values))
        if str in kinds:  # Shared and merged texts take their full room from here on.
            n_bytes += sum(len(value) for value in values if type(value) is str)
            limits.check_size(n_bytes, UNPACKED_TOO_LARGE)
        columns.append(_texts(values, kinds - {type(None)}))
    notices = header.notices + ([footer.notice] if footer else [])
    return FileCells(header.names, columns, header.row, notices)


def _texts(values: list[Any], kinds: set[type]) -> pa.Array:
    if kinds <= {float, int}:
        return number_texts(np.array(values, float))
    return pa.array(values if kinds == {str} else map(one_way_text, values), pa.large_string())


def number_texts(numbers: np.ndarray) -> pa.Array:
    """What `one_way_text` does for a number, for a whole column at once."""
    is_whole, text = are_whole(numbers), pa.large_string()
    wholes = pa.array(np.where(is_whole, numbers, 0).astype(np.int64)).cast(text)
    others = pa.array(numbers, mask=is_whole | np.isnan(numbers)).cast(text)
    is_two_way = pc.equal(pc.utf8_slice_codeunits(others, -4, -3), ".")
    is_two_way = pc.and_not(is_two_way, pc.match_substring(others, "e"))
    padded = pc.binary_join_element_wise(others, pa.scalar("0", text), pa.scalar("", text))
    return pc.if_else(is_whole, wholes, pc.if_else(is_two_way, padded, others))
