"""Files as people save them give the clean file's table, or a message that names the cause."""

import csv
import datetime
import gzip
import io
import warnings
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import gbdt_core as gbdt
from gbdt_core.tables.example_tables import EXAMPLES
from scripts.driver import ROOT
from tests.conftest import train

CLEAN = "city,size,price\nKöln,1.5,1200.5\nNone,2.25,980\nOslo,3,15000\n"
TABLE = pd.DataFrame(
    {"city": ["Köln", "None", "Oslo"], "size": [1.5, 2.25, 3], "price": [1200.5, 980, 15000]}
)
GERMAN = "city;size;price\nKöln;1,5;1.200,5\nNone;2,25;980\nOslo;3;15.000\n"


def read(content, **options):
    """The table, and all notices as one text."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        table = gbdt.read_table(
            content.encode() if isinstance(content, str) else content, **options
        )
    assert all(each.category is gbdt.InputWarning for each in caught)
    return table, " ".join(str(each.message) for each in caught)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def zipped(**files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


SAME_TABLE = {
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "sep line": "sep=;\n" + GERMAN,
    "decimal commas and thousands points": GERMAN,
    "thousands commas": CLEAN.replace("1200.5", '"1,200.5"').replace("15000", '"15,000"'),
    "thousands gaps": GERMAN.replace(".", "\u202f"),
    "currency": CLEAN.replace(",1200.5", ',"$1,200.50"').replace("980", "$ 980"),
    "percent": CLEAN.replace("2.25", "2.25 %").replace("1.5", "1.5%"),
    "spaces around cells": CLEAN.replace(",", " , "),
    "space before a quote": CLEAN.replace(",1200.5", ', "1,200.5"'),
    "empty rows": CLEAN.replace("\nNone", "\n\n,,\nNone") + ",,\n\n",
    "separator rows only": CLEAN + ",,\n,,\n",
    "empty columns": "".join(f",{line.replace(',', ',,')}\n" for line in CLEAN.splitlines()),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator under the header only": CLEAN.replace("\n", ",\n").replace(",\n", "\n", 1),
    "accents apart": CLEAN.replace("ö", "o\u0308"),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le")},
    "xlsx": workbook(flats=[[], [None, *TABLE], *([None, *row] for row in TABLE.to_numpy())]),
    "Parquet": TABLE.to_parquet(),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_the_same_table_without_a_word(form):
    table, notices = read(SAME_TABLE[form])
    assert_frame_equal(table, TABLE)
    assert not notices


@pytest.mark.parametrize(
    ("content", "notice"),
    [
        ("Flats, spring 2024\n\n" + CLEAN, "1 line above the table"),
        ("Source,our survey\nRows,3\n\n" + CLEAN, "2 lines above"),
        (CLEAN.encode("cp1252"), "a guess: Windows-1252 (Western), which gives “Köln”"),
        ("Flats;;\n" + GERMAN, "“Flats”"),
        (CLEAN + "Total,6.75,17180.5\n", "total of the others"),
        (
            workbook(flats=[["Flats"], list(TABLE), *TABLE.to_numpy().tolist()], more=[[1]]),
            "also has “more”",
        ),
    ],
)
def test_the_same_table_with_a_word_on_what_was_left_out(content, notice):
    table, notices = read(content)
    assert_frame_equal(table, TABLE)
    assert notice in notices


def test_gbk():
    table, _ = read("年龄,体重,身高\n5,20,1.1\n7,30,1.3\n".encode("gbk"))
    assert list(table) == ["年龄", "体重", "身高"]


def test_an_accent_far_down_a_long_file():
    table, _ = read(("city,y\n" + "Oslo,1\n" * 50_000 + "Zürich,2\n").encode("cp1252"))
    assert table["city"].iloc[-1] == "Zürich"


@pytest.mark.parametrize("save", [lambda table: table.to_csv(), lambda table: table.to_parquet()])
def test_a_saved_pandas_index_is_not_a_feature(save):
    model = train(read(save(TABLE.set_axis([7, 3, 12])))[0])
    assert (model.features, model.target) == (["city", "size"], "price")


def test_no_header():
    table, notices = read(CLEAN.split("\n", 1)[1])
    assert_frame_equal(table, TABLE.set_axis(["column 1", "column 2", "column 3"], axis=1))
    assert "No header" in notices


def test_years_can_be_names():
    assert list(read("country,2019,2020\nPeru,1,2\nChad,3,4\n")[0]) == ["country", "2019", "2020"]


def test_duplicate_and_blank_names():
    table, notices = read("a,a,,a (2)\n1.5,2,3,4\n5,6,7,8\n")
    assert list(table) == ["a", "a (3)", "column 3", "a (2)"]
    assert "already called “a”" in notices


@pytest.mark.parametrize("blank", ["", "NA", "N/A", "NaN", "null", "?", "#N/A", " NA "])
def test_blanks(blank):
    table, _ = read(f"x,kind,y\n1.5,a,1\n{blank},{blank},2\n")
    assert table["x"].dtype == float and table.iloc[1].isna().tolist() == [True, True, False]


def test_stray_cells_and_codes_stay_as_typed():
    table, _ = read("x;zip;y\n1,5;01067;1\n6o;10115;2\n2,5;80331;3\n")
    assert table["x"].tolist() == ["1,5", "6o", "2,5"]
    assert table["zip"].tolist() == ["01067", "10115", "80331"]


@pytest.mark.parametrize(
    "cells",
    [
        "2024-01-31 2024-02-01",
        "31/01/2024 01/02/2024",
        "1/31/24 2/1/24",
        "31.01.2024 01.02.2024",
        "31-Jan-2024 1-Feb-2024",
    ],
)
def test_dates(cells):
    table, notices = read("day,y\n" + "".join(f"{cell},1\n" for cell in cells.split()))
    assert table["day"].tolist() == [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-02-01")]
    assert not notices


def test_workbook_dates_and_choice_of_sheet():
    content = workbook(
        first=[["a"], [1]], days=[["day", "y"], [datetime.datetime(2024, 2, 1, 9), True]]
    )
    assert read(content, sheet="days")[0].iloc[0].tolist() == [
        pd.Timestamp("2024-02-01 09:00"),
        "True",
    ]


@pytest.mark.parametrize(
    ("content", "guess", "option", "corrected"),
    [
        ('v,y\n"1,234",1\n"2,500",2\n', 1234, {"decimal": ","}, 1.234),
        ("v;y\n1,234;1\n2,500;2\n", 1.234, {"decimal": "."}, 1234),
        ("v;y\n1.234;1\n2.500;2\n", 1.234, {"decimal": ","}, 1234),
        (
            "v,y\n01/02/2024,1\n",
            pd.Timestamp("2024-01-02"),
            {"day_first": True},
            pd.Timestamp("2024-02-01"),
        ),
    ],
)
def test_two_way_cells_name_their_column_and_can_be_corrected(content, guess, option, corrected):
    table, notices = read(content)
    assert table["v"][0] == guess and "Column “v” could be read two ways" in notices
    table, notices = read(content, **option)
    assert table["v"][0] == corrected and not notices


def test_short_rows_are_filled_and_counted():
    table, notices = read("a,b,c\n1,2,3\n4,5\n")
    assert np.isnan(table["c"][1]) and "first on line 3" in notices


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"a,b\n", "no rows"),
        (b"a,b\n1,2\n\n3,4,5\n6,7\n", "Line 4 has 3 cells"),
        (b'a,b\n1,x\n2,"y\n3,z\n', "Line 3 opens a quote"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a text file"),
        (b"PK\x03\x04broken", "damaged"),
        (b"PAR1broken", "damaged"),
        (b"\xd0\xcf\x11\xe0", "Save it as xlsx"),
        (pd.DataFrame({"a": [[1]]}).to_parquet(), "lists, records"),
    ],
)
def test_refusals(content, message):
    with pytest.raises(gbdt.InputError, match=message):
        gbdt.read_table(content)


def test_a_missing_file_is_named_without_its_folder(tmp_path):
    with pytest.raises(gbdt.InputError, match=r"^“gone\.csv” cannot be opened"):
        gbdt.read_table(tmp_path / "gone.csv")


def far_apart_cells():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["SF1000000"] = "a", 1
    book.save(file := io.BytesIO())
    return file.getvalue()


def swollen_archive():
    return zipped(**{"xl/worksheets/sheet1.xml": " " * 2**21})


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"a,b\n" + b"1,2\n" * 300_000, "limit of 1 MB"),
        (lambda: b"a,b\n" + b"1,2\n" * 1001, "limit of 1,000"),
        (lambda: b"a,b,c,d,e,f\n1,2,3,4,5,6\n", "limit of 5"),
        (far_apart_cells, "Unpacked"),
        (swollen_archive, "Unpacked"),
        (lambda: workbook(a=[["x" * 20_000]] * 100), "Unpacked"),
        (lambda: pd.DataFrame({"a": ["x" * 5000] * 900}).to_parquet(), "Unpacked"),
        (lambda: pd.DataFrame({"a": range(1001)}).to_parquet(), "limit of 1,000"),
    ],
)
def test_limits(make, message, monkeypatch):
    for name, limit in (("MEGABYTES", "1"), ("ROWS", "1000"), ("COLUMNS", "5")):
        monkeypatch.setenv(f"GBDT_MAX_{name}", limit)
    assert gbdt.read_table(b"a,b,c,d,e\n" + b"1,2,3,4,5\n" * 1000).shape == (1000, 5)
    with pytest.raises(gbdt.InputError, match=message):
        gbdt.read_table(make())


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples_are_what_the_reader_makes_of_their_files(name):
    assert_frame_equal(
        gbdt.example_table(name), gbdt.read_table(ROOT / "data" / f"{name}.csv"), check_exact=True
    )


@settings(max_examples=200)
@given(
    seed=st.integers(0, 10**6),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.sampled_from(["", "Our survey", "# made by us, in May; or June"]),
    footer=st.sampled_from(["", "Source: our survey", "* Not all of them were asked, alas"]),
    unit=st.sampled_from(["", " kg", "cm"]),
    has_units_line=st.booleans(),
    n_copies=st.integers(1, 2),
    pack=st.sampled_from([bytes, gzip.compress, lambda content: zipped(table=content)]),
)
def test_random_tables_in_random_dialects(
    seed,
    separator,
    decimal,
    line_end,
    encoding,
    quoting,
    title,
    footer,
    unit,
    has_units_line,
    n_copies,
    pack,
):
    random = np.random.default_rng(seed)
    n_rows = random.integers(2, 30)
    words = ["Genève", "New York", "a, b", "x;y", 'say "hi"', "two\r\nlines", "None", "it's"]
    makers = [
        lambda: random.integers(-500, 5000, n_rows),
        lambda: pd.Series(random.integers(-(10**5), 10**5, n_rows) / 8 + 1 / 16).mask(
            np.arange(n_rows) % 5 == 4
        ),
        lambda: random.choice(words, n_rows),
        lambda: np.datetime64("2020-01-01", "us") + random.integers(0, 999, n_rows).astype("m8[D]"),
        lambda: random.integers(0, 10**6, n_rows).astype("m8[s]").astype("m8[us]"),
    ]
    table = pd.DataFrame(
        {f"field {index}": makers[random.integers(5)]() for index in range(random.integers(1, 5))}
    )
    table["y"] = random.permutation(99)[:n_rows] + 0.25
    written = table.assign(y=[f"{each}{unit}".replace(".", decimal) for each in table["y"]])
    dialect = {"sep": separator, "decimal": decimal, "lineterminator": line_end, "quoting": quoting}
    header, rows = written.to_csv(index=False, **dialect).split(line_end, 1)
    units = separator.join(["(m)"] * table.shape[1]) if has_units_line else ""
    lines = [title, header, units, rows + (header + line_end + rows) * (n_copies - 1) + footer]
    content = pack(line_end.join(filter(None, lines)).encode(encoding))
    expected = pd.concat([table] * n_copies, ignore_index=True)
    assert_frame_equal(read(content)[0], expected, check_exact=True)


@pytest.mark.parametrize(
    ("content", "names", "n_rows"),
    [
        ("Sales report, March\nx,y\n1,2\n3,4\n5,6\n", ["x", "y"], 3),
        ("Report,2024\nx,y\n1,2\n3,4\n5,6\n", ["x", "y"], 3),
        ("city,price\nLyon,unknown\nOslo,5\nBern,6\n", ["city", "price"], 3),
        ("6o,1,2\n3,4,5\n6,7,8\n", ["column 1", "column 2", "column 3"], 3),
        (",a,b\n0,x,y\n1,z,w\n", ["index", "a", "b"], 2),
        ("a,,c\nx,y,z\nu,v,w\n", ["a", "column 2", "c"], 2),
        ("land,2000,2005\nPeru,1,2\nChad,3,4\n", ["land", "2000", "2005"], 2),
        ("x,y\n1,2\nNA,NA\n3,4\n", ["x", "y"], 3),
        ("start time\n2020-01-01 10:00\n2020-01-02 11:00\n", ["start time"], 2),
        ("city\nNew York\nLos Angeles\nParis\n", ["city"], 3),
        ("size\n750,5\n800,5\n", ["size"], 2),
        ("x y\n1 234\n2 345\n", ["x", "y"], 2),
    ],
)
def test_awkward_headers_and_separators(content, names, n_rows):
    table, _ = read(content)
    assert (list(table), len(table)) == (names, n_rows)


@pytest.mark.parametrize(
    ("content", "notice"),
    [
        ('a,b,c\n1,2,"x\n3,4,"y\n5,6,z\n', "Lines 2 to 3 were read as one row"),
        ('x,c,y\n1.234,"1,2",1\n2.345,"3,4",2\n', "Column “x” could be read two ways"),
        ("born,y\n14/02/55,1\n15/03/60,2\n", "read as 14 February 2055"),
        ("day,y\n21-03-15,1\n21-03-16,2\n", "four-digit years"),
        (workbook(a=[["x", "y"], [1, "=1/0"], [2, 3]]), "1 cell with an error"),
    ],
)
def test_doubtful_readings_are_named(content, notice):
    assert notice in read(content)[1]


def test_stored_numbers_in_a_workbook_are_never_read_as_text():
    content = workbook(a=[["x", "y"], [1.234, "1,5"], [2.345, "2,5"]])
    for options in ({}, {"decimal": ","}):
        assert read(content, **options)[0].to_numpy().tolist() == [[1.234, 1.5], [2.345, 2.5]]


def test_a_named_parquet_index_is_not_the_target():
    assert list(read(TABLE.set_index("city").to_parquet())[0]) == list(TABLE)


def test_many_slips_do_not_turn_numbers_into_categories():
    cells = [*map(str, range(8)), "6o", "7o", "1o", "9o", *"-" * 12]
    assert train(pd.DataFrame({"x": cells, "y": range(24)})).data.roles["x"].role == "number"


def test_a_few_rows_to_predict_keep_their_categories():
    table, _ = read("v,y\ntrue,2\n007,5\nunknown,9\n")
    model = train(table, n_trees=1, max_depth=2, learning_rate=1)
    assert [
        model.predict(read(f"v\n{cell}\n")[0]).item() for cell in ("true", "7")
    ] == pytest.approx([2, 5])


@pytest.mark.parametrize("form", ["xlsx", "Parquet"])
def test_a_damaged_file_is_read_or_refused_and_never_crashes(form):
    random, n_refused = np.random.default_rng(0), 0
    for _ in range(150):
        content = bytearray(SAME_TABLE[form])
        content[random.integers(4, len(content))] = random.integers(256)
        try:
            read(bytes(content))
        except gbdt.InputError:
            n_refused += 1
    assert n_refused > 20


def test_a_cover_sheet_is_passed_over():
    table, notices = read(workbook(cover=[["Exported today"]], flats=[["x", "y"], [1, 2]]))
    assert list(table) == ["x", "y"] and "Sheet “flats” was read" in notices
