"""A file's cells before they are typed, and where its header is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median_low

import numpy as np
import pyarrow as pa

from gbdt_core.errors import InputError
from gbdt_core.tables.cell_texts import BLANKS, matches
from gbdt_core.tables.date_parsing import LOOKS_LIKE_A_DATE
from gbdt_core.tables.number_parsing import SLIP, read_numbers
from gbdt_core.tables.table_notices import Notice
from gbdt_core.wording.messages import N_, _, listed, ngettext, quoted

HEAD_ROWS = 60
# Leftover separators are what a spreadsheet writes after opening a file with the wrong one.
EMPTY_CELL = r"^[\s,;]*$"
_is_empty = re.compile(EMPTY_CELL).match

Line = tuple[int, Sequence[str]]  # Its number in the file, and its cells.


@dataclass(frozen=True)
class ReadOptions:
    """Corrections to how a file is read. None means that it is worked out from the file."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None  # Counted from 1. 0 means that there is none.
    sheet: str | None = None
    day_first: bool | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            message = N_("The decimal mark must be “.” or “,”, not {mark}.")
            raise InputError(_(message, mark=quoted(self.decimal)))
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise InputError(_("The separator cannot be {mark}.", mark=quoted(self.separator)))
        if not isinstance(self.header_row, int | None) or (self.header_row or 0) < 0:
            raise InputError(_("The header row counts from 1, and 0 means that there is none."))


@dataclass
class FileCells:
    names: list[str]  # "" where the file gives none.
    columns: list[pa.Array]
    header_row: int
    notices: list[Notice] = field(default_factory=list)


@dataclass(frozen=True)
class Header:
    row: int  # 0 if there is none.
    names: list[str]
    first_data_row: int
    notices: list[Notice]


def is_empty(cells: Sequence[str]) -> bool:
    return all(map(_is_empty, cells))


def are_values(cells: pa.Array) -> np.ndarray:
    return read_numbers(cells).is_number | matches(cells, LOOKS_LIKE_A_DATE)


def find_header(head: Sequence[Line], header_row: int | None) -> Header:
    """`head` is the file's first lines that are not empty."""
    if not head:
        raise InputError(_("The file is empty."))
    row = _guess_header_row(head) if header_row is None else header_row
    if row == 0:
        width = median_low(len(cells) for _number, cells in head)
        start = next(number for number, cells in head if 2 * _n_filled(cells) >= _typical(head))
        start = start if header_row is None else head[0][0]
        names = [""] * max(width, len(dict(head)[start]))
        text = _("No header was found, so the columns were numbered.")
        notices = [Notice(text)] * (header_row is None)
    else:
        if row not in dict(head):
            raise InputError(_("Row {row:,} is empty or too far down to be the header.", row=row))
        start, notices = row, []
        names = ["" if _is_empty(cell) else cell for cell in dict(head)[row]]
    above = [quoted(" ".join(cells).strip()) for number, cells in head if number < start]
    if above:
        text = ngettext(
            "{count:,} line above the table left out: {lines}.",
            "{count:,} lines above the table left out: {lines}.",
            len(above),
            lines=listed(above, 3),
        )
        notices.append(Notice(text))
    return Header(row, names, start + (row > 0), notices)


def _n_filled(cells: Sequence[str]) -> int:
    return sum(not _is_empty(cell) for cell in cells)


def _typical(head: Sequence[Line]) -> int:
    return median_low(_n_filled(cells) for _number, cells in head[len(head) // 2 :])


def _guess_header_row(head: Sequence[Line]) -> int:
    """The fullest line of words that stands before the first whole line of data."""
    width = max(len(cells) for _number, cells in head)
    flat = [
        cell.strip() for _number, cells in head for cell in [*cells, *[""] * (width - len(cells))]
    ]
    cells = pa.array(flat, pa.large_string())
    is_value, is_slip, is_filled, is_blank = np.reshape(
        [
            are_values(cells),
            matches(cells, SLIP),
            ~matches(cells, EMPTY_CELL),
            [cell in BLANKS for cell in flat],
        ],
        (4, -1, width),
    )
    is_word = is_filled & ~(is_value | is_slip | is_blank)
    lower = slice(len(head) // 2, None)
    holds_values = is_value[lower].sum(axis=0) > is_word[lower].sum(axis=0)
    n_filled, n_words = is_filled.sum(axis=1), is_word[:, holds_values].sum(axis=1)
    wide = np.flatnonzero(2 * n_filled > _typical(head)).tolist()
    if not holds_values.any():
        return head[wide[0]][0]
    best, best_rank = 0, (0, 0)
    for index in wide:
        number, line = head[index]
        has_no_data = not is_value[index].any() or n_words[index] or _counts_up(line)
        if 2 * n_words[index] > holds_values.sum() or (index == wide[0] and has_no_data):
            follows_gap = index > 0 and number > head[index - 1][0] + 1
            rank = (n_filled[index] + follows_gap, n_words[index])
            # Of two equal lines the upper is a title, unless the lower could be one odd row.
            if rank > best_rank or (rank == best_rank and n_words[index] > 1):
                best, best_rank = number, rank
        elif n_filled[index] >= _typical(head) and not _is_last_of_preamble(head, index, n_words):
            break
    return best


def _is_last_of_preamble(head: Sequence[Line], index: int, n_words: np.ndarray) -> bool:
    """A line such as `Rows,4`, followed by a gap and then by words."""
    return (
        index + 1 < len(head) and head[index + 1][0] > head[index][0] + 1 and n_words[index + 1] > 0
    )


def _counts_up(cells: Sequence[str]) -> bool:
    """Columns that are named by years, or 0, 1, 2 as pandas names them."""
    numbers = [int(cell) for cell in cells if cell.strip().isdecimal() and len(cell) < 6]
    if len(numbers) < 2 or numbers != sorted(set(numbers)):
        return False
    are_years = numbers[0] > 1900 and numbers[-1] <= 2100 and len(numbers) >= _n_filled(cells) - 1
    return are_years or (numbers == list(range(_n_filled(cells))) and len(numbers) > 2)


def to_columns(rows: Sequence[Sequence[str]], width: int) -> list[pa.Array]:
    """`rows` all have that width."""
    return [pa.array([row[index] for row in rows], pa.large_string()) for index in range(width)]
