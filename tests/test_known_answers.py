"""Published numbers, and the faults that people report in similar tools."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import gbdt_core as gbdt
from gbdt_core.explain.receipts import Receipt
from gbdt_core.explain.rule_wording import describe, why_leaf
from gbdt_core.explain.split_summary import SplitSummary
from gbdt_core.figures import tree_figures
from gbdt_core.sharing.downloads import to_csv
from gbdt_core.sharing.reports import worked_solution
from tests.conftest import NEW_PERSON, train


def root_rules(model):
    roots = (model.tree(number) for number in range(1, model.n_trees + 1))
    return [describe(model, tree.root.rule) for tree in roots]


def receipt_for(model, row):
    return Receipt(model, model.encode(pd.DataFrame([row]))[0][:, 0], 0)


def node_texts(model):
    figure = tree_figures.tree_graph(model, tree_figures.window(model.tree(1).root, 3))
    return [text for trace in figure["data"][::-1] for text in trace.get("text", ())]


def test_height_stages(height):
    model = train(height, "height")
    stages = model.stages()
    assert model.features == ["age", "weight"]
    assert list(stages) == [f"f_{number}" for number in range(6)]
    assert_allclose(stages["f_0"], 1.475)
    assert_allclose(model.fit.slopes_before(1).residuals[0], [-0.375, -0.175, 0.225, 0.325])
    assert_allclose(stages["f_1"], [1.4475, 1.4475, 1.5025, 1.5025])
    assert_allclose(stages["f_5"], [1.36238475, 1.36238475, 1.58761525, 1.58761525], rtol=1e-12)
    assert root_rules(model) == ["age < 21"] * 5


def test_height_split_table(height):
    table = train(height).split_table(tree=1, node=1)
    assert table["feature"].tolist() == ["age"] * 4 + ["weight"] * 4
    assert table["threshold"].tolist() == [5, 7, 21, 30, 20, 30, 60, 70]
    assert_allclose(table["left_loss"], [0, 0, 0.02, 0.186667, 0, 0, 0.02, 0.26], atol=1e-6)
    assert_allclose(table["right_loss"], [0.3275, 0.14, 0.005, 0] * 2, atol=1e-12)
    assert_allclose(table["total_loss"], table["left_loss"] + table["right_loss"])
    assert (table.index[table["chosen"]].tolist(), table.index[table["tied"]].tolist()) == (
        [2],
        [6],
    )


def test_height_prediction(height):
    receipt = receipt_for(train(height), NEW_PERSON)
    assert_allclose(receipt.leaf_values, [0.275, 0.2475, 0.22275, 0.200475, 0.1804275])
    assert_allclose(receipt.model.predict(NEW_PERSON), 1.58761525, rtol=1e-12)
    assert receipt.prediction == "1.5876"


def test_height_at_depth_two(height):
    model = train(height, max_depth=2)
    assert_allclose(model.stages()["f_5"], [1.32143375, 1.40333575, 1.56713975, 1.60809075])
    assert_allclose(model.predict(NEW_PERSON), 1.56713975)


def test_height_at_a_higher_rate(height):
    model = train(height, learning_rate=0.3)
    assert root_rules(model)[2] == "age < 7"
    assert_allclose(model.predict(NEW_PERSON), 1.69547525)


def test_two_classes(height):
    model = train(height.assign(height=[0, 0, 1, 1]))
    leaves = [model.tree(number).nearest(3).value for number in range(1, 6)]
    assert_allclose(leaves, [2, 1.818731, 1.682582, 1.576874, 1.492718], atol=1e-6)
    assert_allclose(model.predict_proba(NEW_PERSON)[1], 0.702052, atol=1e-6)


def test_three_classes():
    table = pd.DataFrame(
        {
            "age": [5, 7, 21, 30, 30, 30],
            "weight": [20, 30, 70, 60, 60, 70],
            "label": [0, 0, 1, 1, 2, 2],
        }
    )
    model = train(table, loss="log_loss", max_depth=2)
    assert_allclose(model.predict_proba(NEW_PERSON), [[0.185652, 0.627060, 0.187288]], atol=1e-6)


@pytest.mark.parametrize(
    ("loss", "start", "thresholds", "first", "last"),
    [
        (
            "squared_error",
            1418,
            [925, 825, 925],
            [1272.5] * 4 + [2000],
            [1195.42, 1195.42, 1349.58, 1349.58, 2000],
        ),
        (
            "absolute_error",
            1280,
            [825, 775, 925],
            [1180, 1180, 1450, 1450, 1450],
            [1155, 1185, 1455, 1455, 2000],
        ),
    ],
)
def test_rents(loss, start, thresholds, first, last):
    model = train(
        gbdt.example_table("rents"), loss=loss, n_trees=3, learning_rate=1, threshold="midpoint"
    )
    assert root_rules(model) == [f"sqfeet < {each}" for each in thresholds]
    assert_allclose(model.stages()[["f_0", "f_1", "f_3"]].T, [[start] * 5, first, last], atol=0.005)


@pytest.mark.parametrize("name", ["height", "cars", "wave"])
def test_the_shown_leaves_add_up_to_the_shown_prediction(name):
    table = gbdt.example_table(name)
    model = train(table, n_trees=60, max_depth=3, learning_rate=0.37)
    for row in table.head(30).to_dict("records"):
        receipt = receipt_for(model, row)
        shown = receipt.table(range(61)).round(receipt.decimals)
        by_hand = shown["running total"].iloc[0] + 0.37 * shown["leaf value"].sum()
        assert round(by_hand, len(receipt.prediction.partition(".")[2].ljust(4))) == float(
            receipt.prediction
        )


def test_a_later_tree_shows_residuals_not_heights(height):
    model = train(height)
    figure = tree_figures.tree_graph(model, tree_figures.window(model.tree(5).root, 3))
    text = " ".join(figure["data"][-1]["text"])
    assert "<b>-0.1804</b>" in text and "<b>0.1804</b>" in text


def test_swapped_columns_swap_the_winner_and_announce_the_tie(height):
    model = train(height[["id", "weight", "age", "height"]])
    assert root_rules(model)[0] == "weight < 60"
    assert "ties with age < 21" in SplitSummary(model, 1, 1, 0).outcome


@pytest.mark.parametrize("seed", range(25))
def test_the_left_of_two_equal_cuts_wins(seed):
    random = np.random.default_rng(seed)
    side = np.arange(100) < 50
    table = pd.DataFrame({"left": side + random.random(100), "right": random.random(100) - side})
    model = train(table.assign(y=10 * side + random.normal(size=100)), n_trees=1)
    assert root_rules(model)[0].startswith("left")
    assert model.split_table().query("tied")["feature"].tolist() == ["right"]


@pytest.mark.parametrize("threshold", ["observed", "midpoint"])
@pytest.mark.parametrize("values", [(166.6667, 166.666702), (0.1 + 0.2, 1 / 3), (0.3, 0.1 + 0.2)])
def test_a_printed_threshold_agrees_with_the_branches(values, threshold):
    model = train(pd.DataFrame({"x": values, "y": [3, 5]}), threshold=threshold)
    assert values[0] < float(root_rules(model)[0].removeprefix("x < ")) <= values[1]


def test_huge_targets_keep_their_split_losses():
    noise = np.random.default_rng(0).integers(0, 64, 50) / 64
    small, huge = (train(pd.DataFrame({"x": range(50), "y": noise + base})) for base in (0, 1e9))
    assert_allclose(huge.split_table()["total_loss"], small.split_table()["total_loss"], rtol=1e-9)
    assert root_rules(huge) == root_rules(small)


def test_a_huge_feature_can_be_split():
    table = pd.DataFrame({"stamp": 1.7e9 + np.arange(20), "y": [2] * 13 + [5] * 7})
    assert root_rules(train(table))[0] == "stamp < 1700000013"


def test_blanks_are_counted_and_shown():
    model = train(pd.DataFrame({"age": [5, 7, 21, None], "y": [1.1, 1.3, 1.7, 1.8]}))
    assert [node.n_rows for node in model.tree(1).nodes] == [4, 2, 2]
    assert "no, blank" in map(str.strip, node_texts(model))


def test_categories_are_named_and_an_unseen_one_is_predicted():
    model = train(pd.DataFrame({"kind": list("abc"), "y": [1, 5, 1]}), n_trees=1, learning_rate=1)
    assert root_rules(model) == ["kind not in {b}"]
    assert model.split_table().query("chosen")["threshold"].item() == "{a, c} | {b}"
    with pytest.warns(gbdt.InputWarning, match="“d”"):
        assert_allclose(model.predict({"kind": ["b", "d"]}), [5, 1])


def test_a_blank_target_is_set_aside(height):
    table = pd.concat([height, pd.DataFrame([NEW_PERSON])], ignore_index=True)
    with pytest.warns(gbdt.InputWarning, match="1 row with a blank “height” set aside: row 5"):
        model = gbdt.train(table, "height", n_trees=5, max_depth=1)
    pd.testing.assert_frame_equal(model.stages(), train(height).stages())


def test_a_first_column_is_a_feature(height):
    assert train(height.drop(columns="id")).features == ["age", "weight"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda table: table.head(1), "only one row"),
        (lambda table: table.assign(height=1.1), "all equal"),
    ],
)
def test_nothing_to_learn_gives_one_leaf_and_its_reason(height, change, reason):
    model = train(change(height))
    (leaf,) = model.tree(1).nodes
    assert reason in why_leaf(model, leaf)
    assert model.predict(NEW_PERSON) == 1.1


def test_chinese_names_are_readable_everywhere(height):
    table = height.set_axis(["id", "年龄", "体重", "身高"], axis=1)
    model = train(table)
    assert "年龄" in node_texts(model)[0]
    assert "年龄" in to_csv(model.split_table()).decode("utf-8-sig")
    assert "身高" in worked_solution(model, "表", table).decode()


def test_a_deep_tree_opens_one_subtree_at_a_time():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.random(1000)}).assign(y=lambda table: table["x"])
    tree = train(table, n_trees=1, max_depth=8).tree(1)
    assert len(tree.nodes) > 300
    for node in tree.nodes:
        shown = tree_figures.window(tree_figures.window_top(node, 3), 3)
        assert {node, *node.children} <= set(shown) and len(shown) <= 15
