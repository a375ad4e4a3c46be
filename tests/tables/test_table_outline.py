"""Lines around the data are left out and named, and no row of data goes with them."""

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from gbdt_core import InputError
from tests.conftest import train
from tests.tables.test_table_reader import read, workbook

HEADER, ROWS = "age,weight,height\n", "26,81,1.84\n66,49,1.6\n49,93,1.68\n59,69,1.82\n"
CLEAN = HEADER + ROWS
TABLE = pd.DataFrame(
    {"age": [26, 66, 49, 59], "weight": [81, 49, 93, 69], "height": [1.84, 1.6, 1.68, 1.82]}
)
MARKDOWN = "".join(f"| {line.replace(',', ' | ')} |\n" for line in CLEAN.splitlines())

AROUND = {
    "units": (HEADER + "years,kg,m\n" + ROWS, "line of units"),
    "some units": (HEADER + ",(stone),[ell]\n" + ROWS, "line of units"),
    "Chinese units": (HEADER + "岁,公斤,米\n" + ROWS, "line of units"),
    "codes over the names": ("X1,X2,Y\n" + CLEAN, "1 line above"),
    "wide comments": ("# one, two, three, four\n" * 70 + CLEAN, "70 lines above"),
    "a comment as wide as the table": ("# one, two, three\n" + CLEAN, "1 line above"),
    "names in a comment": ("# our survey\n# " + CLEAN, "1 line above"),
    "names in a comment, with spaces": ("# " + CLEAN.replace(",", " "), ""),
    "a comment among the rows": (CLEAN.replace("49,93", "# day 2\n49,93"), "1 comment among"),
    "a full comment there": (CLEAN.replace("49,93", "# a, b, c\n49,93"), "1 comment among"),
    "a footnote with a number": (CLEAN + "\nLast updated,2024\n", "1 line under"),
    "a footnote of two lines": (CLEAN + '-----\n"Source: us\nand them"\n', "2 lines under"),
    "a repeated header": (CLEAN.replace("49,93", f"\ufeff{HEADER}49,93"), "repeats the header"),
    "footnotes": (CLEAN + "\nSource: a survey\nLast updated: 2024\n", "2 lines under"),
    "a padded footnote": (CLEAN + ",,\nProvisional,,\n", "1 line under"),
    "a wide footnote": (CLEAN + "Note: a, b, c, d, e\n", "1 line under"),
    "a total and a footnote": (CLEAN + "Total,292,6.94\nSource: us\n", "total of the others"),
    "Markdown": (MARKDOWN.replace("\n", "\n|:--|:-:|--:|\n", 1), ""),
    "fenced Markdown": ("```\n" + MARKDOWN.replace("\n", "\n|---|---|---|\n", 1) + "```\n", ""),
    "full-width commas": (CLEAN.replace(",", "，"), ""),
    "both commas": (HEADER.replace(",", "，") + ROWS, ""),
    "spaces and a tab": (
        "age  weight\theight\n" + ROWS.replace(",1.", "\t1.").replace(",", "  "),
        "",
    ),
    "a doubled tab": (CLEAN.replace(",", "\t").replace("66\t", "66\t\t"), ""),
    "a workbook": (
        workbook(a=[list(TABLE), ["yr", "kg", "m"], *TABLE.to_numpy().tolist(), [], ["By us"]]),
        "1 line under",
    ),
}


@pytest.mark.parametrize("form", AROUND)
def test_the_clean_table(form):
    content, said = AROUND[form]
    table, notices = read(content)
    assert_frame_equal(table, TABLE)
    assert said in notices and bool(said) == bool(notices)


@pytest.mark.parametrize(
    ("content", "names", "n_rows"),
    [
        ('"a","b"\n"r1",1,2\n"r2",3,4\n', ["index", "a", "b"], 2),
        (
            "land,what,2007,2006,2005\nA,x,1,2,3\nB,y,4,5,6\n",
            ["land", "what", "2007", "2006", "2005"],
            2,
        ),
        ("Ann,1950,2001\nBob,1960,2010\n", ["column 1", "column 2", "column 3"], 2),
        ("'old','tall'\n'young','tall'\n'old','short'\n", ["column 1", "column 2"], 3),
        ("smoker,sex\nsmoker,f\nnever,m\n", ["smoker", "sex"], 2),
        ("5 kg,3 m\n6 kg,4 m\n7 kg,5 m\n", ["column 1", "column 2"], 3),
        ("#,name\n1,Ann\n2,Bob\n", ["#", "name"], 2),
        ("# of rooms,price\n1,5\n2,6\n", ["# of rooms", "price"], 2),
        ("colour,x,y\n#ff0000,1,2\n#00ff00,3,4\n#0000ff,5\n", ["colour", "x", "y"], 3),
        ("land,x,y\nChad,1,2\nPeru,3,4\nZambia,,\n", ["land", "x", "y"], 3),
        ("x,y,z\n1,2,3\n4,5,6\n\n7\n", ["x", "y", "z"], 3),
        ("land,x,y\nChad,1,2\nPeru,3,4\nBosnia and Herzegovina,,\n", ["land", "x", "y"], 3),
        ("name\tsize\nNew York\t1 200\nLos Angeles\t2 300\n", ["name", "size"], 2),
        ("text,y\n好，很好,1\n差，很差,0\n", ["text", "y"], 2),
    ],
)
def test_headers_and_last_rows(content, names, n_rows):
    table, _ = read(content)
    assert (list(table), len(table)) == (names, n_rows)


def test_single_quotes_come_off():
    assert read("'a','b'\n'x, y',1\n'z',2\n")[0]["a"].tolist() == ["x, y", "z"]


@pytest.mark.parametrize("name", ["row.names,", "rownames,", ""])
def test_row_names_are_no_feature(name):
    assert train(read(f"{name}x,y\n7,1,2\n9,3,4\n8,5,6\n")[0]).features == ["x"]


@pytest.mark.parametrize(("n_rows", "step"), [(201, 2), (30_000, 7000), (30_000, 100)])
def test_short_rows_keep_their_places(n_rows, step):
    lines = [f"{row},{row}" if row % step == 1 else f"{row},{row},{row}" for row in range(n_rows)]
    table, notices = read("a,b,c\n\n" + "\n".join(lines))
    assert table["a"].tolist() == list(range(n_rows)) and "first on line 4" in notices
    assert table.index[table["c"].isna()].tolist() == list(range(1, n_rows, step))


def test_a_long_row_far_down_is_refused_with_its_line():
    with pytest.raises(InputError, match="Line 60,003 has 3 cells"):
        read("Title\na,b\n" + "10,20\n" * 60_000 + "1,2,3\n4,5\n")
