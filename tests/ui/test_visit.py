"""A visitor's actions on their table, with Undo and Reset."""

import pytest

from gbdt_core.tables.table_edits import RowEdit
from scripts.driver import ROOT
from tests.app import go_to, labelled, press, send, start, table_with, text, upload, visit
from tests.sharing.test_project_format import FILE
from tests.tables.test_table_reader import workbook


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a,b\n", "no rows"),
        (b"id,y\n1,2\n2,3\n", "no usable feature"),
        (bytes(range(256)), "not a text file"),
        (b"a,b\n1,2,3\n", "Line 2"),
    ],
)
def test_a_failed_upload_leaves_the_table_in_use(content, message):
    app = upload(upload(start(), b"x,y\n1,5\n2,7\n"), content, "bad.csv")
    assert "“bad.csv” was not opened" in text(app) and message in text(app)
    assert table_with(app, "f_0")["f_0"].tolist() == [6, 6]


def test_a_real_table_gets_real_settings_unless_they_were_chosen():
    content = (ROOT / "data" / "cars.csv").read_bytes()
    for query, expected in (({}, (100, 3, 0.2)), ({"trees": "5"}, (5, 3, 0.2))):
        app = upload(start(**query), content)
        settings = visit(app).settings
        assert (settings.n_trees, settings.max_depth, settings.validation) == expected
        assert set(app.query_params) == {"table", "trees", "depth", "held_out"}


def test_the_reading_can_be_corrected_even_after_a_refusal():
    app = upload(
        go_to(start(), "data"),
        workbook(notes=[["id", "y"], [1, 2]], flats=[["x", "y"], [1, 5], [2, 7]]),
        "b.xlsx",
    )
    assert app.error
    visit(app).look(reading=1)
    labelled(app.run().selectbox, "Sheet").select("flats")
    assert "2 rows and 2 columns, read from sheet “flats”" in text(app.run())


def test_columns_can_be_added_renamed_and_removed_and_it_all_undone(height):
    app = go_to(start(), "data")
    app.text_input(key="added_name").set_value("shoe")
    press(app, "Add").selectbox(key="old_name").select("height")
    app.text_input(key="new_name").set_value("tall")
    press(app, "Rename column").selectbox(key="removed_name").select("age")
    project = visit(press(app, "Remove column")).project
    assert (list(project.table), project.target) == (["id", "weight", "tall", "shoe"], "tall")
    assert "age" in visit(press(app, "Undo")).project.table
    assert visit(press(app, "Reset")).project.table.equals(height)


def test_target_and_features_can_be_chosen():
    app = go_to(start(), "data")
    labelled(app.selectbox, "Target").select("age").run().multiselect[0].set_value(["id"]).run()
    assert table_with(go_to(app, "overview"), "total")["goes left if"][0] == "id < 1"
    assert "no usable feature" in text(go_to(app, "data").multiselect[0].set_value([]).run())


def test_a_table_can_be_pasted_whole():
    app = go_to(start(), "data")
    app.text_area(key="pasted").set_value("x\ty\n1,5\t5\n2\t7\n")
    assert visit(press(app, "Use this table")).project.table["x"].tolist() == [1.5, 2]


def test_undo_brings_back_the_settings_with_the_table():
    app = go_to(start(example="rents", depth="4", tree="2"), "data")
    before = dict(app.query_params)
    app.pills(key="example").set_value("wave").run()
    assert dict(press(app, "Undo").query_params) == before


def test_correcting_the_reading_keeps_the_target_and_roles():
    app = upload(
        go_to(start(reading="1"), "data"), b"day,a,b,c\n01/02/2024,1,5,3\n03/04/2024,2,4,9\n"
    )
    labelled(app.selectbox, "Target").select("a").run().multiselect[0].unselect("b").run()
    assert "read as 2 January" in text(app)
    project = visit(labelled(app.selectbox, "Date order").select(True).run()).project
    assert (project.target, project.roles) == ("a", {"b": "left out"})
    assert project.table["day"][0].month == 2 and "two ways" not in text(app)


def test_reset_brings_back_the_table_and_leaves_the_rest():
    app = upload(go_to(start(loss="absolute_error", row="3"), "predict"), b"age,weight\n6,22\n")
    visit(app).rename_column("height", "tall")
    visit(app).edit_rows(RowEdit(deleted=[0]))
    done = visit(press(go_to(app, "data"), "Reset"))
    assert (done.project.target, done.settings.loss, done.view.row) == (
        "height",
        "absolute_error",
        0,
    )
    assert done.project.new_rows["age"][0] == "6" and labelled(app.button, "Reset").disabled


def test_reset_brings_back_a_projects_own_loss_and_cap():
    app = upload(start(), FILE.read_bytes(), FILE.name)
    opened = visit(app).settings
    visit(app).set_target("rooms")
    assert visit(app).settings.loss is None
    assert visit(press(go_to(app, "data"), "Reset")).settings == opened


def test_undoing_an_edit_leaves_later_choices():
    app = go_to(start(), "data")
    visit(app).rename_column("height", "tall")
    visit(app).select_tree(4)
    done = visit(press(send(app.run(), "n_trees", 7), "Undo"))
    assert (done.project.target, done.settings.n_trees, done.view.tree) == ("height", 7, 4)


def test_an_edit_that_arrives_after_a_page_switch_still_counts():
    typed = {"row": 4, "column": 4, "text": "4", "isPaste": False}
    assert "(1.1 + 1.3 + 1.7 + 4) / 4" in text(send(go_to(start(), "walkthrough"), "cells", typed))


def test_an_edit_retires_the_example_picker_whose_echo_would_undo_it():
    before = labelled((app := start()).selectbox, "Example")
    send(app, "cells", {"row": 4, "column": 4, "text": "4", "isPaste": False})
    after = labelled(app.selectbox, "Example")
    assert (before.key != after.key) and after.value is None


def test_choosing_the_same_target_is_no_edit():
    own = visit(start())
    own.set_target(own.project.target)
    assert own.choices.is_plain_example and not own.history
