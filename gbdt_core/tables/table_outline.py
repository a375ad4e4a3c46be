"""Where a table starts and ends among a file's lines, and which line names its columns."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from statistics import median_low
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from gbdt_core.errors import InputError
from gbdt_core.tables.cell_texts import BLANKS, matches
from gbdt_core.tables.file_cells import EMPTY_CELL, HEAD_ROWS, Line, are_values, is_empty
from gbdt_core.tables.number_parsing import SLIP
from gbdt_core.tables.table_notices import Notice
from gbdt_core.tables.unit_parsing import names_a_unit
from gbdt_core.wording.messages import _, listed, ngettext, quoted

_MOST_COMMENTS = 1000
_is_rule = re.compile(r"[-=:+|\s]*[-=][-=:+|\s]*").fullmatch  # As under a Markdown header.
_is_remark = re.compile(r"[#*†©※]|[^\d:：]{1,30}(: |：|:$)|(\S+ ){4}|\(\d+ rows").match
_has_a_unit = re.compile(r"[-+]?\d[\d.,]* ?([^\W\d]|°)\D{0,9}").fullmatch


@dataclass(frozen=True)
class Header:
    row: int  # 0 if there is none.
    names: list[str]
    first_data_row: int
    notices: list[Notice]


class Footer(NamedTuple):
    first_row: int
    notice: Notice


class _Cells:
    """What each cell of some lines is, as arrays of (lines, columns)."""

    def __init__(self, lines: Sequence[Line], width: int = 0) -> None:
        width = width or max(len(cells) for _number, cells in lines)
        flat = [
            cell.strip() for _number, cells in lines for cell in [*cells, *[""] * width][:width]
        ]
        cells = pa.array(flat, pa.large_string())
        self._texts = np.array(flat, object).reshape(-1, width)
        self.is_value, self.is_filled, has_unit, is_slip, is_blank = np.reshape(
            [
                are_values(cells),
                ~matches(cells, EMPTY_CELL),
                [bool(_has_a_unit(cell)) for cell in flat],
                matches(cells, SLIP),
                [cell in BLANKS for cell in flat],
            ],
            (5, -1, width),
        )
        lower = slice(len(lines) // 2, None)
        self.is_value |= has_unit & (has_unit[lower].mean(axis=0) > 0.5)
        self.is_word = self.is_filled & ~(self.is_value | is_slip | is_blank)
        self.holds_values = self.is_value[lower].sum(axis=0) > self.is_word[lower].sum(axis=0)
        self.n_filled = self.is_filled.sum(axis=1)
        self.typical = int(median_low(self.n_filled[lower]))
        self.n_words = self.is_word[:, self.holds_values].sum(axis=1)  # Where values belong.

    def gives_units(self, index: int) -> bool:
        """That line has units where values belong, and the line above has their names."""
        if not 0 < index < len(self.n_words) or self.is_value[index].any():
            return False
        words = self._texts[index, self.is_word[index] & self.holds_values]
        is_named = (self.is_word[index - 1] | ~self.is_word[index]).all()
        return bool(is_named and 2 * sum(bool(names_a_unit(word)) for word in words) > len(words))


def _is_comment(cells: Sequence[str]) -> bool:
    return cells[0].startswith("#")


def take_head(lines: Iterable[Line], header_row: int | None) -> list[Line]:
    """Enough lines to find the header in, however many comments come first."""
    head, room = [], HEAD_ROWS + (header_row or 0)
    for line in lines:
        head.append(line)
        room -= not _is_comment(line[1]) or len(head) > _MOST_COMMENTS
        if not room:
            break
    return head


def find_header(head: Sequence[Line], header_row: int | None) -> Header:
    """`head` is the file's first lines that are not empty."""
    if not head:
        raise InputError(_("The file is empty."))
    lines = [line for line in head if not _is_rule("".join(line[1]))] or head
    comments = _comments(lines)
    rest = lines[len(comments) :]
    row = _guess_header_row(rest) if header_row is None else header_row
    if header_row is None and not row and comments and _could_name(comments[-1][1], rest):
        row = comments[-1][0]
    if row:
        if row not in dict(head):
            raise InputError(_("Row {row:,} is empty or too far down to be the header.", row=row))
        start, header = row, _header_at(row, head)
    else:
        cells = _Cells(rest)
        start = rest[int(np.argmax(2 * cells.n_filled >= cells.typical))][0]
        start = start if header_row is None else head[0][0]
        width = max(median_low(len(cells) for _number, cells in rest), len(dict(head)[start]))
        text = _("No header was found, so the columns were numbered.")
        header = Header(0, [""] * width, start, [Notice(text)] * (header_row is None))
    if above := [line for line in lines if line[0] < start]:
        text = ngettext(
            "{count:,} line above the table left out: {lines}.",
            "{count:,} lines above the table left out: {lines}.",
            len(above),
            lines=quoted_lines(above),
        )
        header.notices.append(Notice(text))
    return header


def quoted_lines(lines: Sequence[Line]) -> str:
    texts = [quoted(" ".join(cells).strip()) for _number, cells in lines[:3]]
    return listed(texts, 3, len(lines))


def _comments(lines: Sequence[Line]) -> list[Line]:
    """Those at the top. A full line such as `#,name` or `#ff0000,1` is part of the table."""
    width = len(lines[-1][1])
    comments = list(takewhile(lambda line: _is_comment(line[1]), lines[:-1]))
    while comments:
        cells = comments[-1][1]
        if len(cells) != width or " " in cells[0] or is_empty(cells[1:]):
            break
        comments.pop()
    return comments


def _could_name(comment: Sequence[str], rest: Sequence[Line]) -> bool:
    return len(_without_hash(comment, len(rest[0][1]))) == len(rest[0][1])


def _without_hash(cells: Sequence[str], width: int) -> list[str]:
    if cells[0] == "#" and len(cells) > width:  # Between spaces it is a cell of its own.
        return list(cells[1:])
    return [re.sub(r"^#+ +(?!of )", "", cells[0]), *cells[1:]]


def _header_at(row: int, head: Sequence[Line]) -> Header:
    below = [line for line in head if line[0] > row]
    names = _without_hash(dict(head)[row], len(head[-1][1]))
    names, start, notices = ["" if is_empty([name]) else name for name in names], row + 1, []
    if len(below) > 1 and _is_rule("".join(below[0][1])):
        start = below.pop(0)[0] + 1
    may_be_units = len(below) > 1 and any(names_a_unit(cell.strip()) for cell in below[0][1])
    if may_be_units and _Cells([(row, names), *below], len(names)).gives_units(1):
        text = _(
            "The line of units under the header was left out: {line}.", line=quoted_lines(below[:1])
        )
        start, notices = below.pop(0)[0] + 1, [Notice(text)]
    if _have_row_names([cells for _number, cells in below], len(names)):
        names = ["" if "index" in names else "index", *names]
        text = _("The header is one name short, so the first column was taken for row names.")
        notices.append(Notice(text))
    return Header(row, names, start, notices)


def _have_row_names(rows: Sequence[Sequence[str]], n_names: int) -> bool:
    """R writes no name over them."""
    is_longer = len(rows) > 1 and all(len(cells) == n_names + 1 for cells in rows)
    are_different = len({cells[0] for cells in rows}) == len(rows)
    return is_longer and are_different and not is_empty([cells[-1] for cells in rows])


def _guess_header_row(head: Sequence[Line]) -> int:
    """The fullest line of words that stands before the first whole line of data."""
    cells = _Cells(head)
    n_filled, n_words = cells.n_filled, cells.n_words
    wide = np.flatnonzero(2 * n_filled > cells.typical).tolist()
    if not cells.holds_values.any():
        return 0 if _recurs([line for _number, line in head[wide[0] :]]) else head[wide[0]][0]
    best, best_rank = 0, (0, 0)
    for index in wide:
        number, line = head[index]
        if best and (cells.gives_units(index) or line == dict(head)[best]):
            break
        has_no_data = not cells.is_value[index].any() or n_words[index]
        is_first = index == wide[0] and (has_no_data or _counts_up(line, head[-1][1]))
        if 2 * n_words[index] > cells.holds_values.sum() or is_first:
            follows_gap = index > 0 and number > head[index - 1][0] + 1
            rank = (n_filled[index] + follows_gap, n_words[index])
            # Of two equal lines the upper is a title, unless the lower could be one odd row.
            if rank > best_rank or (rank == best_rank and n_words[index] > 1):
                best, best_rank = number, rank
        elif n_filled[index] >= cells.typical and not _is_last_of_preamble(head, index, n_words):
            break
    return best


def _recurs(rows: Sequence[Sequence[str]]) -> bool:
    """Most of the first line's words come again in their columns, as names would not."""
    first, others = rows[0], [cells for cells in rows if cells != rows[0]]
    seen = {each for cells in others for each in enumerate(cells) if each[1]}
    return 2 * len(seen.intersection(enumerate(first))) > len(first)


def _is_last_of_preamble(head: Sequence[Line], index: int, n_words: np.ndarray) -> bool:
    """A line such as `Rows,4`, followed by a gap and then by words."""
    return (
        index + 1 < len(head) and head[index + 1][0] > head[index][0] + 1 and n_words[index + 1] > 0
    )


def _counts_up(cells: Sequence[str], data: Sequence[str]) -> bool:
    """Columns that are named by years, or 0, 1, 2 as pandas names them. `data` is a later line."""
    numbers = _wholes(cells)
    if len(numbers) > 2 and numbers == list(range(sum(not is_empty([each]) for each in cells))):
        return True
    is_in_order = numbers in (sorted(set(numbers)), sorted(set(numbers), reverse=True))
    has_only_these = are_values(pa.array([each.strip() for each in cells])).sum() == len(numbers)
    return is_in_order and has_only_these and _are_years(numbers) and not _are_years(_wholes(data))


def _wholes(cells: Sequence[str]) -> list[int]:
    return [int(cell) for cell in cells if cell.strip().isdecimal() and len(cell.strip()) < 6]


def _are_years(numbers: Sequence[int]) -> bool:
    return len(numbers) > 1 and min(numbers) >= 1800 and max(numbers) <= 2100


def find_footer(tail: Sequence[Line], head: Sequence[Line], header: Header) -> Footer | None:
    """Notes under the table. `tail` is the file's last lines that are not empty."""
    body = [line for line in head if line[0] >= header.first_data_row and line[1] != header.names]
    body = body[: (len(body) + 1) // 2]  # In a short file, the head has the notes too.
    tail = [line for line in tail if body and line[0] > body[0][0]]
    if not tail or len(header.names) < 2:
        return None
    usual, last = _Cells(body, len(header.names)), _Cells(tail, len(header.names))
    first = None
    for index in reversed(range(len(tail))):
        number, cells = tail[index]
        place = int(np.argmax(last.is_filled[index]))
        follows_gap = index > 0 and number > tail[index - 1][0] + 1
        is_misplaced = usual.holds_values[place] and last.is_word[index, place]
        if _is_rule("".join(cells)) and len(cells) < len(header.names):
            first = index
            continue
        has_values = 2 * last.is_value[index, usual.holds_values].sum() >= usual.holds_values.sum()
        is_full = len(cells) == len(header.names) and last.n_filled[index] >= usual.typical
        is_row = has_values if usual.holds_values.any() else is_full
        if (is_row and not (follows_gap and is_misplaced)) or not last.is_word[index, place]:
            break
        above = [cell for _number, row in body for cell in row[place : place + 1]]
        is_remark = _is_remark(cells[place]) and not any(map(_is_remark, above))
        # Any one of these could be an incomplete row.
        is_short = last.n_filled[index] == 1 or len(cells) < len(header.names)
        if is_remark or sum((follows_gap, is_misplaced, is_short)) > 1:
            first = index
    if first is None:
        return None
    text = ngettext(
        "{count:,} line under the table left out: {lines}.",
        "{count:,} lines under the table left out: {lines}.",
        len(tail) - first,
        lines=quoted_lines(tail[first:]),
    )
    return Footer(tail[first][0], Notice(text))
