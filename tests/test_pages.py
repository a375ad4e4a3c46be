"""The pages, run without a browser."""

import gc
import json
import weakref

import numpy as np
import pytest

import gbdt_core as gbdt
from gbdt_core.engine.boosting import Booster
from gbdt_core.sharing.view import PAGES
from gbdt_core.tables.examples import EXAMPLES
from gbdt_core.ui import browser, memory
from scripts.driver import ROOT
from tests.app import go_to, labelled, press, start, table_with, text, upload, visit
from tests.test_reading import workbook
from tests.test_sharing import FILE

TABS = {
    "convergence": ("convergence_tab", ["quality", "rates"]),
    "predict": ("receipt_tab", ["feature"]),
    "practice": ("practice_tab", ["what_if", "teachers"]),
}


def tour(app):
    """Every page, tab and view."""
    visit(app).look(tree=2, row=1, more_settings=1)
    for page in PAGES:
        assert not go_to(app, page).error, page
        if page == "convergence":
            picker = labelled(app.segmented_control, "View")
            for view in picker.options:
                app.segmented_control(key=picker.key).set_value(view).run()
                assert not app.exception, view
        field, tabs = TABS.get(page, ("", []))
        for tab in tabs:
            visit(app).look(**{field: tab})
            assert not app.run().exception and not app.error, tab
    visit(app).look(node=2**8)
    for page in ("overview", "trees", "walkthrough"):
        go_to(app, page)


def test_it_opens_on_the_height_table_trained():
    app = start()
    assert [(each.label, each.value) for each in (*app.select_slider, *app.slider)] == [
        ("Trees", 5),
        ("Learning rate", 0.1),
        ("Depth", 1),
    ]
    assert table_with(app, "f_5")["f_5"].tolist() == [1.3624, 1.3624, 1.5876, 1.5876]
    assert table_with(app, "total")["total"].tolist() == [
        0.3275,
        0.14,
        0.025,
        0.1867,
        0.3275,
        0.14,
        0.025,
        0.26,
    ]
    assert go_to(app, "predict").metric[0].value.replace("\\", "") == "1.5876"


@pytest.mark.parametrize(
    "query",
    [
        *({"example": name} for name in EXAMPLES),
        {
            "example": "cars",
            "loss": "absolute_error",
            "subsample": "0.5",
            "depth": "8",
            "patience": "5",
        },
        {"example": "wave", "held_out": "0.9", "rate": "1", "subsample": "0.01", "patience": "2"},
    ],
    ids=str,
)
def test_every_page_works_on_every_example(query):
    tour(start(**query))


@pytest.mark.parametrize(
    "content",
    [
        "x,y\n1,2\n",
        "x,y\n1,2\n2,2\n3,2\n",
        "x,y\n1,2\n1,3\n",
        "_index,use,f_0,row,res_1\n4,a,1,3,1.5\n2,b,2,1,2.5\n9,a,5,2,7\n",
        "x,z,y\n1,,5\n,,9\n1,,5\n,,8\n",
        "c,x,y\na,1,1\n,1,9\na,1,2\n,1,7\n",
        "day,kind,y\n2024-01-01,a,no\n2024-01-05 12:30,b,no\n"
        ",a,yes\n2024-03-01,,yes\n2024-04-01,c,maybe\n",
        "x,y\n1e-9,1000000000.25\n2e-9,1000000000.5\n1e300,1000000001\n",
        "x,y\n1,1e-9\n2,3e-9\n3,9e-9\n",
        "town,x,y\n"
        + "".join(f"t{row % 3 if row % 2 else row},{row % 7},{row % 11}\n" for row in range(150)),
    ],
    ids=lambda content: content[:30],
)
def test_every_page_works_on_awkward_tables(content):
    tour(upload(start(), content.encode()))


def test_settings_and_selection_survive_page_switches_and_reloads():
    app = start(trees="37", rate="0.015")
    assert (app.select_slider[0].value, app.slider[0].value) == (37, 0.015)
    app.slider(key="max_depth").set_value(2).run()
    go_to(app, "trees").number_input(key="tree").set_value(4).run()
    labelled(app.selectbox, "Node").select_index(2).run()
    assert go_to(app, "walkthrough").number_input(key="round").value == 4
    again = start(**app.query_params)
    assert (visit(again).settings, visit(again).view.tree, visit(again).view.node) == (
        visit(app).settings,
        4,
        3,
    )


def test_a_link_overrides_an_examples_own_settings():
    app = start(example="rents", rate="0.1")
    for each in (app, start(**app.query_params)):
        assert (visit(each).settings.n_trees, visit(each).settings.learning_rate) == (3, 0.1)


@pytest.mark.parametrize(
    "query",
    [
        {"trees": "0"},
        {"rate": "nan"},
        {"depth": "x"},
        {"example": "no"},
        {"node": "-1"},
        {"seed": "9" * 5000},
    ],
)
def test_a_bad_address_value_is_named_and_the_page_still_shows(query):
    app = start(**query)
    message = app.error[0].value.replace("\\", "")
    assert "Part of this address was ignored" in message and next(iter(query)) in message
    assert table_with(app, "f_5")["f_5"][4] == 1.5876


def test_an_address_for_a_table_that_the_visitor_lacks_shows_no_other():
    app = start(table="0123abcd")
    browser.receive(visit(app), None, None)
    assert "does not have" in text(app.run()) and not app.dataframe
    assert press(app, "Open the height example instead").dataframe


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


def test_looking_around_never_retrains_and_more_trees_continue(monkeypatch):
    app, rounds, add_round = start(example="cars"), [], Booster._add_round
    monkeypatch.setattr(
        Booster, "_add_round", lambda self, number: (rounds.append(number), add_round(self, number))
    )
    for page in set(PAGES) - {"practice"}:
        go_to(app, page)
    go_to(app, "trees").number_input(key="tree").set_value(40).run().select_slider[0].set_value(
        50
    ).run()
    assert not rounds
    app.select_slider[0].set_value(125).run()
    assert rounds == list(range(101, 126))


def test_the_walkthrough_runs_from_the_start_to_the_last_tree():
    app = go_to(start(), "walkthrough")
    assert "(1.1 + 1.3 + 1.7 + 1.8) / 4 = <b>1.475</b>" in " ".join(each.value for each in app.html)
    labelled(press(app, "Next").selectbox, "Candidate").select("age < 30").run()
    assert "0.186667 + 0 = <b>0.186667</b>" in " ".join(each.value for each in app.html)
    for _ in range(4):
        press(app, "Next")
    assert table_with(app, "f_5")["f_5"][4] == 1.5876 and app.button(key="next_top").disabled


def test_a_batch_is_matched_by_name_and_a_missing_column_is_named():
    app = upload(go_to(start(), "predict"), b"who;WEIGHT;Age\nAda;65;25\nBo;22;6,5\n")
    assert table_with(app, "predicted height")["predicted height"].tolist() == [1.5876, 1.3624]
    assert "lack the column “weight”" in text(upload(app, b"age\n4\n"))
    assert len(visit(app).project.new_rows) == 2


@pytest.mark.filterwarnings("ignore::gbdt_core.InputWarning")
def test_a_project_file_reopens_with_the_same_predictions():
    app, project = (
        go_to(upload(start(), FILE.read_bytes(), FILE.name), "predict"),
        gbdt.open_project(FILE),
    )
    expected = project.train().predict(project.new_rows)
    np.testing.assert_allclose(
        table_with(app, "predicted rent")["predicted rent"], expected, atol=0.006
    )


def test_early_stopping_says_where_and_why():
    assert "had not improved for 5 rounds" in text(start(example="wave", patience="5"))


def test_a_hosts_budget_is_enforced_with_advice(monkeypatch):
    monkeypatch.setenv("GBDT_MAX_WORK", "1000000")
    app = start(example="cars")
    assert "Lower Trees to" in text(app)
    assert not app.select_slider[0].set_value(10).run().error


def test_the_overview_keeps_the_previous_curve_and_says_what_moved():
    app = start().slider(key="learning_rate").set_value(0.3).run()
    assert "Tree 3 now splits on age < 7" in text(app)
    curves = json.loads(app.get("plotly_chart")[-1].proto.spec)["data"]
    assert [curve["name"] for curve in curves] == ["before", "training"]


def test_old_models_are_not_kept_by_old_widgets():
    app = go_to(start(example="wave"), "convergence")
    for step in range(12):
        app.slider(key="learning_rate").set_value(0.3 + step / 100).run()
    gc.collect()
    data = visit(app).bench.trainer(visit(app).project).data
    assert sum(type(each) is gbdt.Model and each.data is data for each in gc.get_objects()) <= 2


def test_the_commands_table_is_there_again_after_a_reload(tmp_path, monkeypatch):
    (file := tmp_path / "mine.csv").write_text("x,y\n1,5\n2,7\n")
    monkeypatch.setenv("GBDT_TABLE", str(file))
    assert table_with(start(**start().query_params), "f_0")["f_0"].tolist() == [6, 6]


def test_a_long_name_never_pushes_a_thresholds_digits_out():
    name = "distance to the nearest station in metres"
    app = upload(start(), f"{name},y\n1004.25,5\n2000.5,7\n".encode())
    assert table_with(app, "total")["goes left if"][0] == "distance to the…etres < 1004.25"


def test_pagers_stay_in_range_when_there_are_fewer_trees():
    app = go_to(start(trees="300", tree="250"), "predict")
    app.number_input(key="receipt_page").set_value(3).run().select_slider[0].set_value(125).run()
    assert table_with(app, "path").index[0] == "tree 101"
    assert "Trees 121 to 125 of 125" in text(go_to(app, "trees"))
    assert "Trees 11 to 20 of 20" in text(app.select_slider[0].set_value(20).run())


def test_a_table_can_be_pasted_whole():
    app = go_to(start(), "data")
    app.text_area(key="pasted").set_value("x\ty\n1,5\t5\n2\t7\n")
    assert visit(press(app, "Use this table")).project.table["x"].tolist() == [1.5, 2]


@pytest.mark.parametrize("page", PAGES)
def test_every_page_says_that_early_stopping_predicts_from_the_best_round(page):
    app = go_to(start(example="wave", patience="5", tree="27"), page)
    assert "after round 28 of 60" in text(app)
    assert "Predictions use the best round, 23. Tree 27 comes after it" in text(app)


def test_receipts_features_and_stages_end_at_the_best_round():
    stopped, short = start(example="cars", patience="30"), start(example="cars", trees="33")
    assert table_with(stopped, "f_33").equals(table_with(short, "f_33"))
    for page in ("predict", "features"):
        ours, theirs = (
            text(go_to(app, page)).partition(" Stopped early") for app in (stopped, short)
        )
        assert (ours[0] + ours[2].partition("round, 33.")[2]).split() == theirs[0].split()


def test_advice_can_be_followed_with_one_click():
    app = press(go_to(start(example="wave"), "convergence"), "Use 23 trees")
    assert app.select_slider[0].value == 23 and "Overfitting" not in text(app)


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


def test_rows_that_lack_a_new_feature_are_not_predicted():
    app = upload(go_to(start(), "predict"), b"age,weight\n25,65\n")
    visit(app).set_target("weight")
    assert "lack the column “height”" in text(app.run()) and not app.metric


def test_predict_names_its_row_and_its_class():
    app = go_to(start(example="penguins", row="200"), "predict")
    assert app.metric[0].value == "Gentoo" and "Predicted species of table row 200" in text(app)
    assert "The receipt of table row 200: its score of Gentoo" in text(app)
    app = go_to(start(row="1"), "predict")
    assert "of new row 1" in text(app) and "Following" not in text(app)


def test_the_walkthrough_explains_a_leaf_by_the_split_that_made_it():
    said = text(go_to(start(tree="1", node="3"), "walkthrough"))
    assert "The two sides of age < 21 (chosen)" in said and "its parent, node 1" in said


def test_a_disconnected_visitor_holds_no_model_and_loses_no_action():
    app = go_to(start(example="wave", tree="2", row="3"), PAGES[0])
    for page in PAGES:
        data = go_to(app, page).session_state["visit"].bench.trainer(visit(app).project).data
        held = weakref.ref(data)
        del data
        memory.release(visit(app))
        gc.collect()
        assert held() is None, page
    assert visit(app.select_slider[0].set_value(7).run()).settings.n_trees == 7
