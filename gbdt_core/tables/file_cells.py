"""A file's cells before they are typed."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gbdt_core.errors import InputError
from gbdt_core.tables.cell_texts import SAMPLE_ROWS, in_one_piece, matches
from gbdt_core.tables.date_parsing import LOOKS_LIKE_A_DATE
from gbdt_core.tables.number_parsing import read_numbers
from gbdt_core.tables.table_notices import Notice
from gbdt_core.tables.time_parsing import LOOKS_LIKE_A_TIME
from gbdt_core.wording.messages import N_, _, ngettext, quoted

HEAD_ROWS = 60
COMMENT = "# "  # Among the rows, the space tells it from a colour or a rank.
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
    member: str | None = None  # Of a zip archive.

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

    def drop_what_is_no_data(self) -> None:
        """Rows without a cell, columns without a name or a cell, comments and repeated headers."""
        kept = [
            (name, cells)
            for name, cells in zip(self.names, self.columns, strict=True)
            if name or not (_are_empty(cells[:SAMPLE_ROWS]).all() and _are_empty(cells).all())
        ]
        self.names, self.columns = [each[0] for each in kept], [each[1] for each in kept]
        self._drop(self._rows_where(lambda _name, cells: _are_empty(cells)))
        if len(kept) < 2:
            return
        if n_comments := self._drop(self._comments()):
            text = ngettext(
                "{count:,} comment among the rows was left out.",
                "{count:,} comments among the rows were left out.",
                n_comments,
            )
            self.notices.append(Notice(text))
        if n_repeats := self.header_row and self._drop(self._rows_where(_are_named)):
            text = ngettext(
                "{count:,} row that repeats the header was left out.",
                "{count:,} rows that repeat the header were left out.",
                n_repeats,
            )
            self.notices.append(Notice(text))

    def _comments(self) -> np.ndarray:
        """A few rows that start like one and hold no value."""
        found = np.array(pc.starts_with(self.columns[0], COMMENT).fill_null(False))
        for cells in self.columns[1:]:
            if found.any():
                found[found] = ~are_values(in_one_piece(cells.filter(found)))
        return found & (2 * found.sum() < len(found))

    def _rows_where(self, holds: Callable[[str, pa.Array], np.ndarray]) -> np.ndarray:
        """In every column. Each is asked only about the rows that are still in question."""
        if not self.columns:
            return np.empty(0, np.bool_)
        found = holds(self.names[0], self.columns[0])
        for name, cells in zip(self.names[1:], self.columns[1:], strict=True):
            if found.any():
                found[found] = holds(name, cells.filter(found))
        return found

    def _drop(self, rows: np.ndarray) -> int:
        if rows.all():
            raise InputError(_("The table has no rows under its header."))
        if rows.any():
            self.columns = [cells.filter(~rows) for cells in self.columns]
            places = np.cumsum(~rows) - 1
            self.notices = [
                notice._replace(rows=tuple(places[list(notice.rows)].tolist()))
                for notice in self.notices
            ]
        return int(rows.sum())


def _are_empty(cells: pa.Array) -> np.ndarray:
    """Trimming is several times quicker than matching EMPTY_CELL."""
    lengths = pc.binary_length(pc.ascii_ltrim(cells, " \t,;")).fill_null(0)
    return np.asarray(lengths) == 0


def _are_named(name: str, cells: pa.Array) -> np.ndarray:
    """A file that was joined on may bring its byte-order mark along."""
    bare = pc.utf8_trim(cells, ' "\ufeff')
    return np.array(pc.equal(bare, name.strip()).fill_null(not name))


def is_empty(cells: Sequence[str]) -> bool:
    return all(map(_is_empty, cells))


def are_values(cells: pa.Array) -> np.ndarray:
    return read_numbers(cells).is_number | matches(
        cells, f"{LOOKS_LIKE_A_DATE}|{LOOKS_LIKE_A_TIME}"
    )


def to_columns(rows: Sequence[Sequence[str]], width: int) -> list[pa.Array]:
    """`rows` all have that width."""
    return [pa.array([row[index] for row in rows], pa.large_string()) for index in range(width)]
