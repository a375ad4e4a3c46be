"""Measure an xlsx or ods workbook before it is loaded.

A sheet is loaded as a full rectangle, with a copy of a shared or repeated text for each cell that
uses it. So two far-apart cells, or one long text, could fill the memory.
"""

import re
import string
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from xml.parsers import expat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gbdt_core.limits import UNPACKED_TOO_LARGE, Limits

Merge = tuple[tuple[int, int], tuple[int, int]]  # Its first and last (row, column), from 0.

_BLOCK_BYTES = 2**22
_MOST_MARKUP = 8  # With its tags, a workbook may unpack to this many times the limit.
_TAG_BYTES = 40  # What a tag may take without counting: the same table as CSV has no tags.
# They start with plain letters, which `re` finds several times quicker than a choice.
_FILLED_CELL = re.compile(rb"""r=(?<=\sr=)["']([A-Za-z]+\d{1,9})["'](?![^<>/]{0,99}+/>)""")
_SHARED_TEXT_USE = re.compile(rb"""t=["']s["'][^<>]*>\s*<(?:\w+:)?v[^<>]*>\s*(\d{1,9})""")
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[\s>/]")
_UNUSABLE_CELL = re.compile(rb"</f><v(?: ?/>|></v>)")


def check_cells(n_cells: int, limits: Limits) -> None:
    limits.check_size(8 * n_cells, UNPACKED_TOO_LARGE)


def _blocks(archive: zipfile.ZipFile, limits: Limits) -> Iterator[tuple[str, bytes]]:
    """Each part's name and text, in blocks that end with a cell."""
    parts = archive.infolist()
    limits.check_size(sum(part.file_size for part in parts) // _MOST_MARKUP, UNPACKED_TOO_LARGE)
    n_bytes = 0
    for part in parts:
        rest = b""
        with archive.open(part) as file:
            while block := file.read(_BLOCK_BYTES):
                n_bytes += max(len(block) - _TAG_BYTES * block.count(b"<"), 0)
                limits.check_size(n_bytes, UNPACKED_TOO_LARGE)
                block, end, rest = (rest + block).rpartition(b"c>")
                yield part.filename, block + end
        yield part.filename, rest


def check_xlsx(archive: zipfile.ZipFile, limits: Limits) -> int:
    """Return how many cells hold no usable value."""
    n_errors, shared, uses = 0, [], [np.empty(0, np.int64)]
    extents: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2, np.int64))
    for name, block in _blocks(archive, limits):
        if name.lower().endswith("sharedstrings.xml"):
            shared.append(block)
        extents[name] = np.maximum(extents[name], _extent(block))
        check_cells(int(extents[name].prod()), limits)
        uses.append(pa.array(_SHARED_TEXT_USE.findall(block), pa.string()).cast("int64").to_numpy())
        n_errors += block.count(b't="e"') + len(_UNUSABLE_CELL.findall(block))
    sizes = np.array([len(text) for text in _SHARED_TEXT.split(b"".join(shared))[1:]] or [0])
    used = np.concatenate(uses) % len(sizes)
    limits.check_size(int(np.maximum(sizes - _TAG_BYTES, 0)[used].sum()), UNPACKED_TOO_LARGE)
    return n_errors


def _extent(block: bytes) -> tuple[int, int]:
    """The last row and the last column that have a filled cell."""
    places = pa.array(_FILLED_CELL.findall(block), pa.string())
    rows = pc.ascii_ltrim(places, string.ascii_letters).cast("int64")
    letters = pc.ascii_rtrim(places, string.digits).unique().to_pylist()
    return pc.max(rows).as_py() or 0, max(map(_column_number, letters), default=0)


def _column_number(letters: str) -> int:
    return sum((ord(each) - 64) * 26**place for place, each in enumerate(letters.upper()[::-1][:4]))


class OdsSurvey:
    """Walks over the cells, where one can stand for many. It finds the merged ones on its way."""

    def __init__(self, archive: zipfile.ZipFile, limits: Limits) -> None:
        self.merges: dict[str, list[Merge]] = defaultdict(list)
        self.n_errors = 0
        self._limits, self._sheet = limits, ""
        self._row = self._column = self._n_rows = self._n_copies = 0
        self._width = self._n_cells = self._n_earlier_cells = self._n_bytes = 0
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._enter
        parser.CharacterDataHandler = lambda text: self._count(len(text))
        for name, block in _blocks(archive, limits):
            if name == "content.xml":
                parser.Parse(block)

    def _count(self, n_characters: int) -> None:
        self._n_bytes += n_characters * self._n_copies
        self._limits.check_size(self._n_bytes, UNPACKED_TOO_LARGE)

    def _enter(self, tag: str, given: dict[str, str]) -> None:
        def count(name: str) -> int:
            return max(int(given.get(name, 1)), 1)

        if tag == "table:table":  # All sheets are loaded at once, so their cells add up.
            self._sheet, self._n_earlier_cells = given.get("table:name", ""), self._n_cells
            self._row = self._n_rows = self._width = 0
        elif tag == "table:table-row":
            self._row, self._column = self._row + self._n_rows, 0
            self._n_rows = count("table:number-rows-repeated")
        elif tag == "text:s":
            self._count(count("text:c"))
        elif tag.endswith("table-cell"):
            row, column = self._row, self._column
            self._column += count("table:number-columns-repeated")
            self._n_copies = self._n_rows * (self._column - column)
            if any(name.endswith(("value", "value-type", "formula")) for name in given):
                self._width = max(self._width, self._column)
                self._n_cells = self._n_earlier_cells + (row + self._n_rows) * self._width
                check_cells(self._n_cells, self._limits)
                self._count(len(given.get("office:string-value", "")))
                self.n_errors += given.get("calcext:value-type") == "error"
            if (n_spanned := count("table:number-rows-spanned")) > 1:
                self.merges[self._sheet].append(((row, column), (row + n_spanned - 1, column)))
