"""The libraries' rules on the pages, against the published examples."""

import pytest

from tests.app import control, go_to, live, press, send, start, table_with, text, upload, visit


def tree_texts(app):
    (tree,) = (each for each in live(app, "chart") if each["label"].startswith("Tree"))
    return tree["figure"]["data"][-1]["text"]


def test_the_dosage_examples_numbers_are_on_the_first_screen():
    app = start(example="dosage")
    assert table_with(app, "g_1")["g_1"].tolist() == [10.5, -6.5, -7.5, 7.5]
    assert table_with(app, "gain")["gain"].tolist()[1:] == [120.3333, 4, 56.3333]
    assert table_with(app, "f_1")["f_1"].tolist() == [-2.65, 2.6, 2.6, -1.75]
    assert table_with(send(app, "node", "3"), "gain")["gain"].tolist()[1:] == [28.167, 140.167]


def test_a_pruned_branch_stays_in_sight_with_its_gain():
    app = start(example="dosage")
    assert not any("γ" in each for each in tree_texts(send(app, "min_gain", 130)))
    drawn = " ".join(tree_texts(send(app, "min_gain", 150)))
    assert "gain 120.333 &lt; γ" in drawn and "gain 140.167 &lt; γ" in drawn
    assert "its split was pruned" in text(app)


def test_the_walkthrough_grows_a_best_first_tree_in_its_order():
    app = go_to(
        start(example="cars", method="lightgbm", max_leaves="12", depth="5", trees="1"),
        "walkthrough",
    )
    press(app, "Next →")
    made = [visit(press(app, "Next →")).view.node for _ in range(11)]
    gains = [visit(app).model().tree(1).nearest(each).gain for each in made]
    for step, node in enumerate(made[1:], 1):
        waiting = [
            gain
            for each, gain in zip(made[step:], gains[step:], strict=True)
            if each // 2 in made[:step]
        ]
        assert node // 2 in made[:step] and gains[step] == max(waiting)
    assert made != sorted(made)


@pytest.mark.parametrize(
    ("method", "shown"),
    [
        ("classic", []),
        ("xgboost", ["l2", "min_gain"]),
        ("lightgbm", ["l2", "min_gain", "max_leaves"]),
    ],
)
def test_the_sidebar_has_only_the_methods_own_settings(method, shown):
    names = {each["name"] for each in live(send(start(), "method", method), "slider")}
    assert names == {"n_trees", "learning_rate", "max_depth", *shown}


def test_a_librarys_defaults_take_one_click_and_survive_a_reload_and_another_method():
    app = press(start(example="cars", method="lightgbm"), "Use LightGBM's own defaults")
    for each in (app, start(**app.query_params)):
        settings = visit(each).model().settings
        assert (settings.max_depth, settings.max_leaves, settings.min_samples_leaf) == (
            None,
            31,
            20,
        )
        assert control(each, "max_depth")["texts"][-1] == "any"
    assert not send(app, "method", "xgboost").error and visit(app).settings.max_depth == 6


def test_a_starting_value_stays_with_its_target():
    app = send(start(more="1"), "start", 0.5)
    assert table_with(app, "f_0")["f_0"][0] == 0.5
    assert table_with(upload(app, b"x,y\n1,5\n2,7\n"), "f_0")["f_0"][0] == 6


def test_where_they_part_names_the_step_and_both_numbers():
    said = text(go_to(start(libraries="1"), "walkthrough"))
    assert "Classic and XGBoost part at tree 1, leaf 2: -0.275 against -0.1833" in said
