"""Right answers are accepted, and each slip is recognised. The slips here are made by hand."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from markupsafe import escape

import gbdt_core as gbdt
from gbdt_core.practice import practice_tables
from gbdt_core.practice.exercises import Exercise
from gbdt_core.practice.practice_tables import features_to_use
from gbdt_core.practice.questions import ChoiceQuestion, Slip
from gbdt_core.sharing.reports import worksheet
from tests import reference
from tests.conftest import EVERY_LOSS, train


@pytest.fixture(scope="module", params=EVERY_LOSS, ids="-".join)
def model(request):
    name, loss = request.param
    return train(gbdt.example_table(name), loss=loss, learning_rate=0.3, validation=0.2)


def sampled_table(model, seed, n_rounds, output=0):
    settings, features = replace(model.settings, n_trees=n_rounds), features_to_use(model)
    return practice_tables.from_model(model, settings, seed, features, output)


def random_table(model, seed, n_rounds):
    settings = replace(model.settings, n_trees=n_rounds, threshold=None)
    return practice_tables.random_table(model, settings, seed)


def by_title(exercise):
    return {question.title: question for question in exercise.questions}


@pytest.mark.parametrize("seed", range(12))
def test_a_right_answer_is_never_marked_wrong(model, seed):
    sampled, note = sampled_table(model, seed, 1 + seed % 3)
    assert "a sample of 12" in note
    for small in (sampled, random_table(model, seed, 1 + seed % 3)):
        exercise = Exercise(small, seed % small.loss.n_outputs, seed)
        for question in exercise.questions:
            if isinstance(question, ChoiceQuestion):
                marks = {option: question.mark([option]).is_right for option in question.options}
                table = small.split_table(
                    small.n_trees, 1, small.output_name(exercise.output) or None
                )
                assert list(marks.values()) == table.query("allowed").eval("chosen | tied").tolist()
                continue
            decimals = -int(np.floor(np.log10(question.tolerance)))
            answers = [repr(float(round(value, decimals))) for value in question.right]
            assert question.mark(answers).is_right
            assert question.mark([answer.replace(".", ",") for answer in answers]).is_right
            assert not question.mark(
                [str(value + 3 * question.tolerance) for value in question.right]
            ).is_right
        sheet, key = (
            worksheet([exercise], with_answers).decode() for with_answers in (False, True)
        )
        update = escape(by_title(exercise)["Update"].solution)
        assert update in key and update not in sheet


def slips_by_hand(exercise):
    """(question, slip, the answers that it leads to), for round 2 of a tree of depth 1."""
    model, questions = exercise.model, by_title(exercise)
    table, stages = model.data.table, model.stages().to_numpy().T
    scores = stages.reshape(3, model.loss.n_outputs, -1)
    targets = model.fit.targets
    y = (targets == 0) * 1.0 if model.loss.is_multiclass else targets
    old, old_leaf = reference.residuals_and_leaf(model.loss.name, targets, scores[0], 0)
    residuals, leaf = reference.residuals_and_leaf(model.loss.name, targets, scores[1], 0)
    yield "Residuals", Slip.SIGN_FLIPPED, -residuals
    yield "Residuals", Slip.OLD_RESIDUALS, old
    if "Best split" not in questions:
        return
    name, _, threshold = questions["One candidate"].prompt.rstrip("?").split()[-3:]

    def total(values, is_left, side_loss=lambda side: float(reference.loss_of(side))):
        return [side_loss(values[is_left]) + side_loss(values[~is_left])]

    is_left = (table[name] < float(threshold)).to_numpy()
    yield "One candidate", Slip.VARIANCE, total(residuals, is_left, np.var)
    yield (
        "One candidate",
        Slip.LESS_OR_EQUAL,
        total(residuals, (table[name] <= float(threshold)).to_numpy()),
    )
    yield "One candidate", Slip.OLD_RESIDUALS, total(old, is_left)
    sides = [model.fit.rows_of(2, node) for node in model.tree(2).root.children]
    yield "Leaf values", Slip.TARGETS_USED, [y[rows].mean() for rows in sides]
    yield "Leaf values", Slip.OLD_RESIDUALS, [old_leaf(rows) for rows in sides]
    steps = np.where(np.isin(range(len(y)), sides[0]), leaf(sides[0]), leaf(sides[1]))
    yield "Update", Slip.RATE_FORGOTTEN, scores[1, 0] + steps
    yield "Update", Slip.SIGN_FLIPPED, scores[1, 0] - 0.3 * steps
    if model.loss.classifies:
        yield "Start", Slip.PROBABILITY_MIX, [y.mean()]
        yield "Residuals", Slip.PROBABILITY_MIX, y - scores[1, 0]
        yield "Update", Slip.PROBABILITY_MIX, y - residuals + 0.3 * steps


def test_each_slip_is_recognised_wherever_it_changes_the_answer(model):
    recognised = set()
    for seed in range(25):
        exercise = Exercise(random_table(model, seed, 2), 0, seed)
        for title, slip, values in slips_by_hand(exercise):
            question = by_title(exercise)[title]
            if np.abs(values - question.right).max() > 1.01 * question.tolerance:
                assert slip in question.mark([f"{value:.10f}" for value in values]).slips, (
                    seed,
                    title,
                )
                recognised.add(slip)
    assert len(recognised) == 6 + (model.loss.classifies)


@pytest.mark.parametrize("seed", range(40))
def test_going_on_with_rounded_residuals_is_right(height, seed):
    exercise = Exercise(random_table(train(height), seed, 2), 0, seed)
    asked, question = exercise.questions[1:3]
    residuals = asked.right.round(-round(np.log10(asked.tolerance)))
    name, _, threshold = question.prompt.rstrip("?").split()[-3:]
    is_left = exercise.model.data.table[name] < float(threshold)
    total = reference.loss_of(residuals[is_left]) + reference.loss_of(residuals[~is_left])
    assert question.mark([f"{float(total):.6f}"]).is_right


def test_the_height_exercise(height):
    questions = by_title(Exercise(sampled_table(train(height), 0, 1)[0], 0, 0))
    assert questions["Start"].mark(["1,475"]).is_right
    assert "“tall” is not a number" in questions["Start"].mark(["tall"]).message
    assert "check row 4" in questions["Residuals"].mark(["-0.375", "-0.175", "0.225", "7"]).message
    assert questions["Best split"].mark(["weight < 60"]).is_right
    assert questions["Best split"].mark(["age < 7"]).slips == (Slip.LESS_OR_EQUAL,)
    assert questions["A new row"].mark(["1.5025"]).is_right
    assert Slip.LESS_OR_EQUAL in questions["A new row"].mark(["1.4475"]).slips


def test_a_worksheet_gives_nothing_away(height):
    exercise = Exercise(sampled_table(train(height), 0, 1)[0], 0, 0)
    sheet, key = (worksheet([exercise], with_answers).decode() for with_answers in (False, True))
    for answer in ("-0.375", "0.275", "1.4475"):
        assert answer in key and answer not in sheet


@pytest.mark.parametrize("n_rows", [1, 2])
def test_a_table_with_little_to_split_still_makes_an_exercise(height, n_rows):
    exercise = Exercise(sampled_table(train(height.head(n_rows)), 0, 2)[0], 0, 0)
    assert len(exercise.questions) == {1: 5, 2: 7}[n_rows]


@pytest.mark.parametrize("output", range(7))
def test_the_exercise_has_the_class_that_was_asked_for(output):
    sizes = [2, 5, 200, 200, 80, 40, 3]
    table = pd.DataFrame({"x": range(sum(sizes)), "y": np.repeat(list("abcdefg"), sizes)})
    small, _ = sampled_table(train(table), 0, 1, output)
    assert "abcdefg"[output] in small.class_names
