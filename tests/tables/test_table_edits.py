"""A table is read once. An edit changes what was edited, and nothing else."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import gbdt_core as gbdt
from gbdt_core.explain.receipts import predictions
from gbdt_core.limits import LOCAL
from gbdt_core.settings import Settings
from gbdt_core.sharing.downloads import to_csv
from gbdt_core.sharing.project import Project
from gbdt_core.sharing.project_format import from_json, to_json
from gbdt_core.sharing.view import View
from gbdt_core.tables import table_edits
from gbdt_core.tables.file_cells import ReadOptions
from gbdt_core.tables.settled_table import Table
from gbdt_core.tables.table_edits import RowEdit
from gbdt_core.tables.table_reader import read_as_given, read_bytes
from gbdt_core.tables.table_spelling import Spelling
from tests.conftest import train
from tests.tables.test_table_reader import read, workbook

COMMAS = "x;y\n1;1,105\n2;1,31\n3;1,725\n"
DAYS = "day,y\n13/01/2011,1\n14/06/2011,1\n01/12/2011,9\n"
MIXED = "No;code;day;size;same;y\n" + "".join(
    f"{row + 1};0{20 + row % 3};{row + 10}/03/2020;{row},25;1;{row % 4},5\n" for row in range(8)
)


def opened(text):
    reading = read_bytes(text.encode(), ReadOptions(), LOCAL)
    return Table.of(reading.frame, notices=reading.notices)


def typed(table, name, *cells):
    return table_edits.edit_rows(
        table, RowEdit({row: {name: cell} for row, cell in enumerate(cells)})
    )


def saved_and_opened(table):
    return from_json(to_json(Project("t", table, "y", Settings()), View()), LOCAL)[0].source


@pytest.mark.parametrize(
    ("text", "cells", "values"),
    [
        (COMMAS, ["1,315"], [1.315, 1.31, 1.725]),
        (COMMAS, ["1.315"], [1.315, 1.31, 1.725]),
        ("x;y\n1;980,5\n2;15.000\n", ["1.315"], [1315, 15000]),
        ("x,y\n1,1.1\n2,1.3\n3,1.7\n", ["1,1", "1,325", "1,805"], [1.1, 1.325, 1.805]),
        ("x,y\n1,1.1\n2,1.4\n", ["1,325"], [1.325, 1.4]),
        ("x,y\n1,1160\n2,2000\n", ["1,200"], [1200, 2000]),
        ("x,y\n1,2.5\n2,1.234\n", ["2,5"], [2.5, 1.234]),
    ],
)
def test_typed_numbers_are_read_as_the_table_writes_them(text, cells, values):
    for table in (opened(text), saved_and_opened(opened(text))):
        edited = typed(table, "y", *cells)
        assert edited.frame["y"].tolist() == values and not edited.notices


def test_a_typed_number_that_stays_in_doubt_is_named_until_it_is_mended():
    edited = typed(opened("x,y\n1,0.5\n2,5000\n"), "y", "1,200")
    assert "“1,200” was read as 1200, not 1.2" in edited.notices[0].text
    assert not typed(edited, "y", "1.2").notices


@pytest.mark.parametrize("cell", ["01/12/2011", "1.12.2011", "2011-12-01"])
def test_later_dates_are_in_the_tables_order(cell):
    table = saved_and_opened(opened(DAYS))
    assert typed(table, "day", cell).frame["day"][0] == pd.Timestamp("2011-12-01")
    batch = read_as_given(f"day,who\n{cell},me\n".encode(), LOCAL).frame
    settings = {"n_trees": 1, "learning_rate": 1}
    as_text = pd.read_csv(io.StringIO(DAYS))
    for model in (
        Project("t", table, "y", Settings(**settings)).train(),
        train(read(DAYS)[0], **settings),
        train(as_text, **settings),
    ):
        assert model.predict(batch) == model.predict({"day": cell}) == pytest.approx(9)


def test_a_batch_that_can_only_be_in_the_other_order_says_so():
    model = train(read(DAYS)[0], n_trees=1, learning_rate=1)
    with pytest.warns(gbdt.InputWarning, match="“12/01/2011” was read as 1 December 2011"):
        assert model.predict({"day": ["12/01/2011", "01/13/2011"]}) == pytest.approx([9, 1])


def test_one_column_settles_the_date_order_of_the_others():
    table, notices = read("start,end,y\n01/02/2024,13/02/2024,1\n")
    assert table["start"][0] == pd.Timestamp("2024-02-01") and not notices


@given(
    row=st.integers(0, 7),
    name=st.sampled_from(["No", "code", "day", "size", "y"]),
    cell=st.sampled_from(["20", "1,5", "1.234", "word", "", "02/03/2021"]),
    deleted=st.sets(st.integers(0, 7), max_size=2),
    n_added=st.integers(0, 2),
)
def test_an_edit_changes_only_what_was_edited(row, name, cell, deleted, n_added):
    table = opened(MIXED)
    edit = RowEdit({row: {name: cell}}, [{}] * n_added, sorted(deleted), add_at=8)
    edited, kept = (
        table_edits.edit_rows(table, edit),
        [each for each in range(8) if each not in deleted],
    )
    for after in (edited, saved_and_opened(edited)):
        assert after.roles("y", {}) == table.roles("y", {})
        for old, new in zip(table.columns, after.columns, strict=True):
            for place, each in enumerate(kept):
                if (each, old.name) == (row, name):
                    continue
                if old.categories:
                    assert after.frame[old.name][place] == table.frame[old.name][each]
                else:
                    assert new.values[place] == old.values[each]
    assert_array_equal(edited.columns[3].values, saved_and_opened(edited).columns[3].values)


def test_edits_go_through_the_readers_rules(height):
    changed = {0: {"age": "8.5"}, 1: {"weight": "6o", "height": "1,35"}}
    table = table_edits.edit_rows(
        Table.of(height), RowEdit(changed, [{"age": "40"}], [2], add_at=4)
    )
    assert table.frame["age"].tolist() == [8.5, 7, 30, 40]
    assert table.frame["weight"].tolist()[:3] == ["20", "6o", "60"]
    assert table.frame["height"].tolist()[:3] == [1.1, 1.35, 1.8]
    mended = table_edits.edit_rows(table, RowEdit({1: {"weight": "60"}}, [], [3], add_at=4))
    assert mended.frame["weight"].tolist() == [20, 60, 60]
    pd.testing.assert_frame_equal(height, gbdt.example_table("height"))


def test_a_column_gets_its_kind_and_role_when_it_gets_its_cells():
    table = table_edits.add_column(opened(MIXED), "new")
    assert typed(table, "new", "red").roles("y", {})["new"].role == "category"
    assert typed(table, "new", "1,315").frame["new"][0] == 1.315
    assert typed(table, "same", "2").roles("y", {})["same"].role == "number"
    assert typed(table, "y", *"abababab").columns[5].categories == ("a", "b")


def test_python_repeats_the_model_of_an_edited_table():
    table = table_edits.edit_rows(typed(opened(MIXED), "code", "20"), RowEdit(deleted=[2]))
    shown = Project("t", table, "y", Settings())
    project = gbdt.open_project(to_json(shown, View()))
    again = gbdt.train(project.table, project.target, roles=project.roles)
    assert again.features == ["code", "day", "size"]
    assert_array_equal(again.stages(), shown.train().stages())


@pytest.mark.parametrize(
    ("text", "said", "mend"),
    [
        ('v,y\n7,1\n"1,234",2\n8,3\n', "two ways", RowEdit({0: {"v": "1234"}})),
        ("a,b,y\n1,2,3\n4,5\n7,8,9\n", "too few cells", RowEdit({0: {"y": "6"}})),
        ("a,y\nx,1\nz,2\nTotal,9\n", "looks like a total", RowEdit(deleted=[1])),
    ],
)
def test_a_notice_follows_its_cell_and_goes_when_that_is_mended(text, said, mend):
    moved = table_edits.edit_rows(opened(text), RowEdit(deleted=[0]))
    assert said in moved.notices[0].text
    assert not table_edits.edit_rows(moved, mend).notices


UNUSED = ["9400111899223457", "+447700900123", "NA", "$12.50", "007", "1.234", "01/02/2024"]


@pytest.mark.parametrize("form", ["csv", "xlsx", "parquet"])
def test_columns_that_the_model_does_not_use_come_back_as_they_came(height, form):
    batch = pd.DataFrame({"age": [25, 6], "weight": [65, 22]})
    batch = batch.assign(**{f"c{place}": cell for place, cell in enumerate(UNUSED)})
    batch["long"] = pd.array([9400111899223457, None], "Int64") if form != "xlsx" else [1.234, None]
    content = {
        "csv": lambda: batch.to_csv(index=False).encode(),
        "xlsx": lambda: workbook(rows=[list(batch), *batch.to_numpy().tolist()]),
        "parquet": batch.to_parquet,
    }[form]()
    model, rows = train(height), read_as_given(content, LOCAL).frame
    rows = table_edits.edit_cells(rows, RowEdit({1: {"age": "7"}}), Spelling())
    rows = from_json(
        to_json(Project("t", Table.of(height), "height", Settings(), {}, rows), View()), LOCAL
    )[0].new_rows
    first = to_csv(predictions(model, rows, model.encode(rows)[0])).decode().splitlines()[1]
    assert first.split(",")[2:-1] == [*UNUSED, str(batch["long"][0])]


@pytest.mark.parametrize("through_parquet", [False, True])
@pytest.mark.parametrize("dtype", ["float32", "Float32", "float32[pyarrow]"])
def test_a_float32_value_equals_the_same_value_typed(dtype, through_parquet):
    table = pd.DataFrame({"x": pd.array([0.1, 0.3, 0.7], dtype), "y": [2, 5, 9]})
    table = read(table.to_parquet())[0] if through_parquet else table
    model = train(table, n_trees=1, learning_rate=1, max_depth=2)
    for rows in (table, {"x": [0.1, 0.3, 0.7]}, {"x": np.float32([0.1, 0.3, 0.7])}):
        assert model.predict(rows) == pytest.approx([2, 5, 9])


def test_a_category_in_another_case_is_said_to_be_the_same():
    model = train(pd.DataFrame({"sex": ["female", "male", "male"], "y": [1, 5, 5]}))
    with pytest.warns(gbdt.InputWarning, match="^Column “sex” counts “Female” as “female”.$"):
        first, second = model.predict({"sex": ["female", "Female"]})
    assert first == second


WIDE_COMMAS = "a;y\n1,315;1\n0,5;1\n2500,5;100\n800;100\n"


def test_the_tables_own_numbers_are_never_read_again_the_other_way():
    table = opened(WIDE_COMMAS)
    model = Project("t", table, "y", Settings(n_trees=1, learning_rate=1)).train()
    for rows in (
        table_edits.edit_cells(
            table.frame, RowEdit(added=[{"a": "7,5"}], add_at=4), table.spelling
        ),
        table_edits.edit_cells(table.frame, RowEdit({1: {"a": "7.5"}}), table.spelling),
        typed(table, "a", "1,315", "6o").frame,
        read_as_given(workbook(rows=[["a", "b"], [1.315, 2]]), LOCAL).frame,
    ):
        assert model.encode(rows)[0][0, 0] == 1.315
    assert table.spelling.write(table.frame["a"])[0] == "1,315"


def test_the_first_sure_date_settles_the_order_of_a_table_without_dates():
    table = typed(
        table_edits.add_column(opened(COMMAS.replace(",", ".")), "day"), "day", "25/12/2011"
    )
    later = table_edits.edit_rows(table, RowEdit({1: {"day": "01/12/2011"}}))
    assert later.frame["day"][1] == pd.Timestamp("2011-12-01")


def test_a_notice_stays_while_its_cell_does():
    short = typed(opened("a,b,y\n4,5\n1,2,3\n7,8,9\n"), "a", "6")
    assert "too few cells" in short.notices[0].text
    mixed = opened("v,y\n€2,1\n$1,2\n$3,3\n")
    assert "mixes" in mixed.notices[0].text and not typed(mixed, "v", "2").notices
