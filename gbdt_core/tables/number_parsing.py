"""Read text as numbers, once with a decimal point and once with a decimal comma."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gbdt_core.tables.cell_texts import matches, to_floats

_UNIT = r"(?:%|[A-Z]{0,2}\$|[€£¥￥₹₩₽]|EUR|USD|GBP|CHF|kr\.?|zł)"
_GAP = r"[ '’\x{00a0}\x{202f}\x{2009}]"
_GROUPED = r"[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}"  # Thousands, or lakhs.
_NUMBER = rf"^[-+]?(?:(?:\d+|{_GROUPED})(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$|^[-+]?inf(?:inity)?$"
STARTS_LIKE_A_NUMBER = rf"^[-+−(.,\s]*{_UNIT}?[-+−.,\s\x{{00a0}}]*(?:\pN|inf$|infinity$|∞)"
PLACEHOLDER = r"^[-–—−－.…*]+$"
SLIP = rf"^[-+]?[\d.,]+\pL[\d.,]*$|{PLACEHOLDER}"  # Such as 6o, or a dash for "no value".
TWO_WAY = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"


class Readings(NamedTuple):
    """NaN where a cell cannot be read that way."""

    with_point: np.ndarray
    with_comma: np.ndarray
    units: list[str]

    @property
    def is_number(self) -> np.ndarray:
        return ~(np.isnan(self.with_point) & np.isnan(self.with_comma))

    @property
    def two_way(self) -> np.ndarray:
        """Cells such as 1,234, which both marks read, but differently."""
        return (self.with_point < self.with_comma) | (self.with_point > self.with_comma)

    @property
    def marks(self) -> set[str]:
        """The decimal marks that some cell proves."""
        point, comma = ~np.isnan(self.with_point), ~np.isnan(self.with_comma)
        return {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}

    def values(self, decimal: str) -> np.ndarray:
        first, second = (self.with_point, self.with_comma)[:: 1 if decimal == "." else -1]
        return np.where(np.isnan(first), second, first)

    def other_than(self, values: np.ndarray) -> np.ndarray:
        """The reading that was not taken."""
        return np.where(values == self.with_point, self.with_comma, self.with_point)


def read_numbers(cells: pa.Array) -> Readings:
    units: list[str] = []
    if matches(cells, r"[^-+.,\de]").any():
        cells, units = _undress(cells)
    swapped = pc.replace_substring(cells, ",", "\0")
    swapped = pc.replace_substring(pc.replace_substring(swapped, ".", ","), "\0", ".")
    return Readings(_read_with_point(cells), _read_with_point(swapped), units)


def _undress(cells: pa.Array) -> tuple[pa.Array, list[str]]:
    """Take off units, gaps between thousands and typographic forms."""
    full_width = pa.array(matches(cells, "[０-９]"))
    cells = pc.if_else(full_width, pc.utf8_normalize(cells, "NFKC"), cells)
    units = pc.extract_regex(cells, f"(?P<unit>{_UNIT})").drop_null().field("unit")
    for pattern, replacement in (
        ("−", "-"),
        ("∞", "inf"),
        (r"^\((.*)\)$", r"-\1"),
        (rf"^([-+]?){_UNIT}{_GAP}*", r"\1"),
        (rf"{_GAP}*{_UNIT}$", ""),
    ):
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    gapped = pa.array(matches(cells, rf"^[-+]?\d{{1,3}}(?:{_GAP}\d{{3}})+(?:[.,]\d+)?$"))
    cells = pc.if_else(gapped, pc.replace_substring_regex(cells, _GAP, ""), cells)
    return cells, sorted(units.unique().to_pylist())


def _read_with_point(cells: pa.Array) -> np.ndarray:
    plain = pc.if_else(
        pa.array(matches(cells, _NUMBER)), pc.replace_substring(cells, ",", ""), None
    )
    return to_floats(plain)
