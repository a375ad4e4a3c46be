"""What there is to say about how a table was read, tied to the cells that it is about."""

from typing import NamedTuple


class Notice(NamedTuple):
    """It stands until its cells are edited. With no column and no rows, it is about the file."""

    text: str
    column: str = ""
    rows: tuple[int, ...] = ()  # Positions in the table.
