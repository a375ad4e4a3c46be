"""Open xlsx, ods and xls workbooks, and give their sheets in one form."""

import datetime
import io
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple
from xml.parsers import expat

import python_calamine
import xlrd

from gbdt_core.limits import Limits
from gbdt_core.tables.archives import ZIP_MARK, open_zip, refusing_damage
from gbdt_core.tables.workbook_sizes import Merge, OdsSurvey, check_cells, check_xlsx

_XLS_MARK = b"\xd0\xcf\x11\xe0"
WORKBOOK_MARKS = (ZIP_MARK, _XLS_MARK)
_NO_CELL = bytes([xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK])
_refusing_zipped = partial(
    refusing_damage, expat.ExpatError, OverflowError, python_calamine.CalamineError
)
_refusing_xls = partial(refusing_damage, Exception)  # xlrd fails with any kind of error.


class Sheet(NamedTuple):
    rows: list[list[Any]]  # A rectangle from A1, with None for an empty cell.
    merges: Sequence[Merge]
    n_errors: int  # Cells without a usable value.


class Workbook(NamedTuple):
    names: list[str]  # The visible sheets first.
    load: Callable[[str], Sheet]


def open_workbook(content: bytes, limits: Limits) -> Workbook:
    # Calamine would lay out all sheets of an xls file before any of them can be measured.
    return (_open_xls if content.startswith(_XLS_MARK) else _open_zipped)(content, limits)


def _open_zipped(content: bytes, limits: Limits) -> Workbook:
    with _refusing_zipped():
        archive = open_zip(content)
        ods = OdsSurvey(archive, limits) if "content.xml" in archive.namelist() else None
        is_excel = any(name.lower().startswith("xl/") for name in archive.namelist())
        n_errors = (check_xlsx(archive, limits) if is_excel else 0) + (ods.n_errors if ods else 0)
        book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))

    def load(name: str) -> Sheet:
        with _refusing_zipped():
            sheet = book.get_sheet_by_name(name, load_merged_cells=not ods)
            rows = sheet.to_python(skip_empty_area=False, empty_as_none=True)
            return Sheet(rows, ods.merges[name] if ods else sheet.merged_cell_ranges, n_errors)

    visible = python_calamine.SheetVisibleEnum.Visible
    sheets = sorted(book.sheets_metadata, key=lambda each: each.visible != visible)
    return Workbook([each.name for each in sheets], load)


def _open_xls(content: bytes, limits: Limits) -> Workbook:
    with _refusing_xls():
        book = xlrd.open_workbook(
            file_contents=content,
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
        )

    def load(name: str) -> Sheet:
        with _refusing_xls():
            sheet = book.sheet_by_name(name)
            book.unload_sheet(name)
            types = [sheet.row_types(index) for index in range(sheet.nrows)]
            widths = [len(bytes(each).rstrip(_NO_CELL)) for each in types]
            height = max((index + 1 for index, width in enumerate(widths) if width), default=0)
            width = max(widths, default=0)
            check_cells(height * width, limits)
            rows = [
                [_xls_value(book, cell) for cell in sheet.row_slice(index, 0, widths[index])]
                + [None] * (width - widths[index])
                for index in range(height)
            ]
            merges = [((top, left), (end - 1, left)) for top, end, left, _r in sheet.merged_cells]
            return Sheet(rows, merges, sum(each.count(xlrd.XL_CELL_ERROR) for each in types))

    # xlrd has no public way to tell a hidden sheet without loading it.
    hidden = dict(zip(book.sheet_names(), book._sheet_visibility, strict=False))
    return Workbook(sorted(hidden, key=hidden.__getitem__), load)


def _xls_value(book: Any, cell: Any) -> object:
    if cell.ctype == xlrd.XL_CELL_DATE:
        pattern = book.format_map[book.xf_list[cell.xf_index].format_key].format_str
        if cell.value < 1 or "[h" in pattern.lower():
            return datetime.timedelta(seconds=round(cell.value * 86_400, 3))
        return xlrd.xldate_as_datetime(cell.value, book.datemode)
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return bool(cell.value)
    return cell.value if cell.ctype in (xlrd.XL_CELL_TEXT, xlrd.XL_CELL_NUMBER) else None
