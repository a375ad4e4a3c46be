"""The examples `dosage` and `textbook` give their sources' numbers."""

from dataclasses import asdict

import pytest
from numpy.testing import assert_allclose

import gbdt_core as gbdt
from gbdt_core.explain.round_arithmetic import Round
from gbdt_core.explain.rule_wording import describe, why_leaf
from gbdt_core.explain.split_summary import SplitSummary
from gbdt_core.sharing.reports import worked_solution
from gbdt_core.tables.example_tables import EXAMPLES


def example(name, **changes):
    return gbdt.train(gbdt.example_table(name), **asdict(EXAMPLES[name].settings) | changes)


@pytest.mark.parametrize(
    ("l2", "min_gain", "leaves", "after"),
    [
        (0, 0, [-10.5, 7, -7.5], [-2.65, 2.6, 2.6, -1.75]),
        (0, 130, [-10.5, 7, -7.5], [-2.65, 2.6, 2.6, -1.75]),
        (0, 150, [-1], [0.2] * 4),
        (1, 0, [-5.25, 4.6667, -3.75], [-1.075, 1.9, 1.9, -0.625]),
        (1, 130, [-0.8], [0.26] * 4),
    ],
)
def test_dosage(l2, min_gain, leaves, after):
    model = example("dosage", l2=l2, min_gain=min_gain)
    tree = model.tree(1)
    top = tree.root.pruned_branch or tree.root
    splits = [top, top.children[1]]
    assert [describe(model, node.rule) for node in splits] == ["dosage < 15", "dosage < 30"]
    gains = [62.4875, 82.8958] if l2 else [120.3333, 140.1667]
    assert_allclose([node.gain for node in splits], gains, atol=1e-4)
    assert_allclose([leaf.value for leaf in tree.leaves], leaves, atol=1e-4)
    assert_allclose(model.stages()["f_1"], after)
    assert model.split_table()["gain"][1] == pytest.approx(top.gain)
    assert model.split_table()["right_cover"].tolist() == [4, 3, 2, 1]


def test_dosage_is_worked_as_by_hand():
    model = example("dosage", l2=1)
    step = Round(model, 1)
    assert [str(line) for line in step.leaf_lines(step.tree.nearest(6))] == [
        "G = -6.5 + (-7.5) = -14",
        "H = 1 + 1 = 2",
        "leaf 6 = −(-14) / (2 + 1) = 4.666667",
        "leaf 6 × rate = 0.3 × 4.666667 = 1.4",
    ]
    gain = step.split_lines(step.tree.root, step.tree.root.rule)[-1]
    assert str(gain) == "gain = 55.125 + 10.5625 − 4² / (4 + 1) = 62.4875"


def test_gamma_spares_a_split_with_one_under_it_only_in_xgboost():
    assert "it stays because" in SplitSummary(example("dosage", min_gain=130), 1, 1, 0).outcome
    stopped = example("dosage", min_gain=130, method="lightgbm")
    assert SplitSummary(stopped, 1, 1, 0).outcome == (
        "Node 1 is a leaf because no candidate gains more than γ = 130. "
        "So no candidate is used. The best, dosage ≤ 15, would gain 120.333."
    )


@pytest.mark.parametrize(
    ("changes", "node", "reason"),
    [
        ({"min_gain": 150}, 1, "pruned: the gain 120.333 is less than γ = 150"),
        ({"min_cover": 2}, 2, "its cover, 2, cannot give both sides the least cover, 2"),
        ({"max_leaves": 2}, 3, "reached 2 leaves"),
        ({"l2": 1, "max_depth": 3}, 6, "no candidate gains more than 1e-06"),
    ],
)
def test_a_leaf_names_the_rule_that_stopped_it(changes, node, reason):
    model = example("dosage", **changes)
    assert reason in why_leaf(model, model.tree(1).nearest(node))


def test_the_worked_solution_shows_what_was_pruned():
    page = worked_solution(example("dosage", min_gain=150), "", gbdt.example_table("dosage"))
    for text in ("pruned:", "gain 140.167", "left similarity", "h_1", "leaf 1 × rate"):
        assert text in page.decode()


def test_textbook():
    model = example("textbook")
    totals = [15.7231, 12.0834, 8.3656, 5.7755, 3.9113, 1.93, 8.0098, 11.7354, 15.7386]
    assert_allclose(model.split_table()["total_loss"][1:], totals, atol=1e-4)
    trees = [
        (6.5, 6.2367, 8.9125, 1.93),
        (3.5, -0.5133, 0.22, 0.8007),
        (6.5, 0.1467, -0.22, 0.478),
        (4.5, -0.1608, 0.1072, 0.3056),
        (6.5, 0.0715, -0.1072, 0.2289),
        (2.5, -0.1506, 0.0377, 0.1722),
    ]
    for number, (*expected, errors) in enumerate(trees, 1):
        tree = model.tree(number)
        found = [tree.root.rule.threshold, *(leaf.value for leaf in tree.leaves)]
        assert_allclose(found, expected, atol=1e-4)
        assert Round(model, number).loss_change().endswith(f" to {errors}.")
