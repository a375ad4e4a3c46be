"""The pages, run without a browser."""

import re

import numpy as np
import pytest

import gbdt_core as gbdt
from gbdt_core.sharing.view import PAGES
from gbdt_core.tables.example_tables import EXAMPLES
from tests.app import (
    control,
    go_to,
    live,
    press,
    send,
    start,
    table_with,
    text,
    tour,
    upload,
    visit,
)
from tests.sharing.test_project_format import FILE


def test_it_opens_on_the_height_table_trained():
    app = start()
    assert [(each["label"], each["value"]) for each in live(app, "slider")] == [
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
        {"example": "cars", "method": "xgboost", "min_gain": "300", "trees": "9"},
        {"example": "penguins", "method": "lightgbm", "depth": "none", "trees": "9"},
        {"example": "dosage", "min_gain": "150"},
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
@pytest.mark.parametrize("method", ["classic", "xgboost"])
def test_every_page_works_on_awkward_tables(content, method):
    tour(upload(start(method=method), content.encode()))


def test_the_walkthrough_runs_from_the_start_to_the_last_tree():
    app = go_to(start(), "walkthrough")
    assert "(1.1 + 1.3 + 1.7 + 1.8) / 4 = <b>1.475</b>" in " ".join(each.value for each in app.html)
    press(press(app, "Next →"), "Next →")
    send(
        app, "cut", next(key for key, rule in control(app, "cut")["options"] if rule == "age < 30")
    )
    assert "0.186667 + 0 = <b>0.186667</b>" in " ".join(each.value for each in app.html)
    for _ in range(2 + 4 * 4):
        assert not control(app, "next")["isDisabled"]
        press(app, "Next →")
    assert table_with(app, "f_5")["f_5"][3] == 1.5876 and control(app, "next")["isDisabled"]


def test_a_tree_grows_split_by_split_and_back_retraces_the_steps():
    app, forward = go_to(start(example="cars", trees="2", depth="2"), "walkthrough"), []

    def seen():
        (lit,) = (each["text"] for each in live(app, "button") if each.get("isCurrent"))
        trees = [each for each in live(app, "chart") if each["label"].startswith("Tree")]
        return lit, len(trees[0]["figure"]["things"]) if trees else 0

    for _ in range(7):
        forward.append(seen())
        press(app, "Next →")
    assert [n_nodes for _, n_nodes in forward] == [0, 0, 3, 5, 7, 7, 0]
    assert len({lit for lit, _ in forward}) == 5
    assert [press(app, "← Back") and seen() for _ in forward] == forward[::-1]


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
    assert not send(app, "n_trees", 10).error


def test_the_overview_keeps_the_previous_curve_and_says_what_moved():
    app = send(start(), "learning_rate", 0.3)
    assert "Tree 3 now splits on age < 7" in text(app)
    before, now = live(app, "chart")[0]["figure"]["layout"]["shapes"]
    assert before["path"] == live(start(), "chart")[0]["figure"]["layout"]["shapes"][0]["path"]
    assert now["path"] != before["path"]


def test_a_long_name_never_pushes_a_thresholds_digits_out():
    name = "distance to the nearest station in metres"
    app = upload(start(), f"{name},y\n1004.25,5\n2000.5,7\n".encode())
    assert table_with(app, "total")["goes left if"][0] == "distance t…etres < 1004.25"


def test_pagers_stay_in_range_when_there_are_fewer_trees():
    app = go_to(start(trees="300", tree="250"), "predict")
    send(send(app, "receipt_page", 3), "n_trees", 125)
    assert table_with(app, "path").iloc[0, 0] == "tree 101"
    assert "Trees 121 to 125 of 125" in text(go_to(app, "trees"))
    assert "Trees 11 to 20 of 20" in text(send(app, "n_trees", 20))


@pytest.mark.parametrize("page", PAGES)
def test_every_page_says_that_early_stopping_predicts_from_the_best_round(page):
    app = go_to(start(example="wave", patience="5", tree="27"), page)
    assert "after round 28 of 60" in text(app)
    assert "Predictions use the best round, 23. Tree 27 comes after it" in text(app)


def test_receipts_features_and_stages_end_at_the_best_round():
    stopped, short = start(example="cars", patience="30"), start(example="cars", trees="33")
    assert table_with(stopped, "f_33").equals(table_with(short, "f_33"))
    for page in ("predict", "features"):
        ours, theirs = (text(go_to(app, page)) for app in (stopped, short))
        assert re.sub("Stopped early.*round, 33.", "", ours).split() == theirs.split()


def test_advice_can_be_followed_with_one_click():
    app = press(go_to(start(example="wave"), "convergence"), "Use 23 trees")
    assert control(app, "n_trees")["value"] == 23 and "Overfitting" not in text(app)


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
    said = text(go_to(start(tree="1", node="3", whole_round="1"), "walkthrough"))
    assert "The two sides of age < 21 (chosen)" in said and "its parent, node 1" in said
