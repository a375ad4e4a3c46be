"""Workbooks, archives, Parquet and encodings, and what they may unpack to."""

import datetime
import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
import xlwt
from pandas.testing import assert_frame_equal
from pyarrow import parquet

import gbdt_core as gbdt
from tests.tables.test_table_reader import CLEAN, TABLE, read, workbook, zipped

ROWS = [list(TABLE), *TABLE.to_numpy().tolist()]


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def xls(rows, prepare=lambda sheet: None):
    book = xlwt.Workbook()
    sheet = book.add_sheet("flats", cell_overwrite_ok=True)
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    prepare(sheet)
    return saved(book)


def ods(rows, extra=None):
    """`extra` gives further attributes of the cells with some values."""

    def cell(value):
        if value is None:
            return "<table:covered-table-cell/>"
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        start = f"table:table-cell office:value-type={kind} {(extra or {}).get(value, '')}"
        return f"<{start}><text:p>{value}</text:p></table:table-cell>"

    lines = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    # LibreOffice fills the sheet up with empty cells.
    rest = (
        '<table:table-row table:number-rows-repeated="1048000">'
        '<table:table-cell table:number-columns-repeated="1024"/></table:table-row>'
    )
    table = f'<table:table table:name="flats">{lines}{rest}</table:table>'
    return zipped(
        **{
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content>{table}</office:document-content>",
        }
    )


def as_parquet(table, **options):
    parquet.write_table(pa.table(table), file := io.BytesIO(), **options)
    return file.getvalue()


def deltas(table, encoding="DELTA_BYTE_ARRAY"):
    return as_parquet(table, use_dictionary=False, column_encoding={"city": encoding})


CONTAINERS = {
    "xls": xls(ROWS),
    "ods": ods(ROWS),
    "gzip": gzip.compress(CLEAN.encode()),
    "zip": zipped(**{"data/flats.csv": CLEAN, "__MACOSX/data/._flats.csv": "x" * 200}),
    "zipped workbook": zipped(flats=workbook(flats=ROWS)),
    "Parquet deltas": deltas(TABLE),
    "Parquet delta lengths": deltas(TABLE, "DELTA_LENGTH_BYTE_ARRAY"),
    "Parquet bytes": as_parquet(TABLE.assign(city=TABLE["city"].str.encode("utf-8"))),
    "Parquet views": as_parquet({**TABLE, "city": pa.array(list(TABLE["city"]), pa.string_view())}),
}


@pytest.mark.parametrize("form", CONTAINERS)
def test_the_same_table(form):
    table, notices = read(CONTAINERS[form])
    assert_frame_equal(table, TABLE)
    assert not notices


@pytest.mark.parametrize("form", ["xls", "ods", "gzip", "zip"])
def test_damage_is_read_or_refused_and_never_crashes(form):
    random, n_refused = np.random.default_rng(0), 0
    for _ in range(60):
        content = bytearray(CONTAINERS[form])
        content[random.integers(4, min(len(content), 2000))] = random.integers(256)
        try:
            read(bytes(content))
        except gbdt.InputError:
            n_refused += 1
    assert n_refused


def test_a_zip_of_several_files_offers_a_choice():
    content = zipped(**{"about.txt": "words " * 99, "test.csv": "a,b\n1,2\n", "train.csv": CLEAN})
    table, notices = read(content)
    assert list(table) == list(TABLE) and "also has “test.csv” and “about.txt”" in notices
    assert list(read(content, member="test.csv")[0]) == ["a", "b"]
    with pytest.raises(gbdt.InputError, match="no file “gone”"):
        read(content, member="gone")


def test_a_merged_cell_fills_its_rows():
    rows = [["Title", None], ["group", "y"], ["a", 1], [None, 2], ["b", 3]]
    book = openpyxl.load_workbook(io.BytesIO(workbook(a=rows)))
    book.active.merge_cells("A1:B1")
    book.active.merge_cells("A3:A4")
    for content in (
        saved(book),
        xls(rows, lambda sheet: sheet.write_merge(2, 3, 0, 0, "a")),
        ods(rows, {"a": 'table:number-rows-spanned="2"'}),
    ):
        assert read(content)[0]["group"].tolist() == ["a", "a", "b"]


def test_dates_and_times_in_xls():
    def write(sheet):
        for column, (value, pattern) in enumerate(
            [(45323.5, "yyyy-mm-dd"), (0.25, "h:mm"), (1.5, "[h]:mm")]
        ):
            sheet.write(1, column, value, xlwt.easyxf(num_format_str=pattern))

    expected = [pd.Timestamp("2024-02-01 12:00"), pd.Timedelta(hours=6), pd.Timedelta(hours=36)]
    assert read(xls([["day", "at", "took"]], write))[0].iloc[0].tolist() == expected


def test_parquet_ranges_old_dates_and_lists():
    years = TABLE.set_axis(pd.RangeIndex(2000, 2015, 5, name="year"))
    assert read(years.to_parquet())[0]["year"].tolist() == [2000, 2005, 2010]
    cells = {"end": [datetime.datetime(9999, 12, 31)], "tags": [["a"]], "raw": [b"\xff"]}
    table, notices = read(as_parquet(cells, use_deprecated_int96_timestamps=True))
    assert table.to_dict("list") == {"end": cells["end"]} and "“tags” and “raw”" in notices


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ('[\n{"a": 1}\n]', "JSON"),
        ('{"a": 1}\n{"a": 2}\n', "JSON"),
        ("<!DOCTYPE html>\n<table>", "HTML"),
        ("<table><tr><td>1</td></tr></table>", "HTML"),
    ],
)
def test_other_formats_are_refused_by_name(content, name):
    with pytest.raises(gbdt.InputError, match=f"This is {name}"):
        read(content)


@pytest.mark.parametrize("n_rows", [2, 20_000])
@pytest.mark.parametrize(
    ("names", "encoding", "said"),
    [
        ("年龄,体重,身高", "gbk", "GBK"),
        ("年齡,體重,身高", "big5", "Big5"),
        ("年齢,体重,身長", "cp932", "Shift JIS"),
        ("나이,몸무게,키", "cp949", "Korean"),
        ("возраст,вес,рост", "cp1251", "Cyrillic"),
        ("Temperature(°C),Dew point(°C),y", "cp1252", "Western"),
        ("£,b,c", "cp1252", "Western"),
    ],
)
def test_a_legacy_encoding_is_read_and_named_as_a_guess(names, encoding, said, n_rows):
    content = (f"{names}\n" + "5,20,1.1\n" * n_rows).encode(encoding)
    table, notices = read(content)
    assert ",".join(table) == names and "is a guess" in notices and said in notices
    assert not read(content, encoding=encoding)[1]


@pytest.mark.parametrize(
    "make",
    [
        lambda: gzip.compress(b"1,2\n" * 2**19),
        lambda: zipped(table=b"1,2\n" * 2**19),
        lambda: zipped(**{"xl/sheet.xml": "<a/>" * 2**22}),
        lambda: ods([[1]] * 20, {1: 'table:number-columns-repeated="16000"'}),
        lambda: ods([["x" * 9000]], {"x" * 9000: 'table:number-columns-repeated="200"'}),
        lambda: xls([["a"]], lambda sheet: sheet.write(65_000, 250, 1)),
        lambda: xls([["x" * 20_000]] * 100),
        lambda: deltas({"city": ["x" * 5000] * 900}),
    ],
)
def test_the_limit_holds_for_what_a_file_unpacks_to(make, monkeypatch):
    monkeypatch.setenv("GBDT_MAX_MEGABYTES", "1")
    with pytest.raises(gbdt.InputError, match="Unpacked"):
        gbdt.read_table(make())


def test_a_workbooks_tags_do_not_count_against_the_limit(monkeypatch):
    monkeypatch.setenv("GBDT_MAX_MEGABYTES", "1")
    rows = np.random.default_rng(0).random((3500, 11)).round(4).tolist()
    assert read(workbook(a=[list("abcdefghijk"), *rows]))[0].to_numpy().tolist() == rows
