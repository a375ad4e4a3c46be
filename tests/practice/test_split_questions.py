"""Exercises on gain. The slips here are made by hand."""

from dataclasses import replace

import numpy as np
import pytest

import gbdt_core as gbdt
from gbdt_core.practice import practice_tables
from gbdt_core.practice.exercises import Exercise
from gbdt_core.practice.questions import ChoiceQuestion, Slip, Topic
from gbdt_core.sharing.reports import worksheet
from tests import reference
from tests.conftest import train
from tests.test_worked_examples import example


def by_topic(exercise):
    return {question.topic: question for question in exercise.questions}


def mark(question, values):
    return question.mark([f"{value:.10f}" for value in values])


@pytest.mark.parametrize(
    ("topic", "answers", "slip"),
    [
        (Topic.GRADIENTS, [-10.5, 6.5, 7.5, -7.5], Slip.G_SIGN),
        (Topic.LEAST_GAIN, [120.33 - 10], Slip.L2_FORGOTTEN),
        (Topic.LEAST_GAIN, [55.125 + 10.5625 - 10], Slip.PARENT_LEFT_IN),
        (Topic.LEAST_GAIN, [62.4875 / 2 - 10], Slip.GAIN_HALVED),
        (Topic.LEAVES, [-10.5, 7, -7.5], Slip.L2_FORGOTTEN),
        (Topic.LEAVES, [5.25, -4.667, 3.75], Slip.G_SIGN),
    ],
)
def test_slips_on_dosage(topic, answers, slip):
    exercise = Exercise(example("dosage", l2=1, min_gain=10), 0, 0)
    assert slip in mark(by_topic(exercise)[topic], answers).slips


@pytest.mark.parametrize("method", ["xgboost", "lightgbm"])
@pytest.mark.parametrize("name", ["cars", "moons", "penguins"])
@pytest.mark.parametrize("seed", range(4))
def test_rounded_work_is_right_and_counting_rows_is_not(name, method, seed):
    model = train(gbdt.example_table(name), method=method, l2=1, learning_rate=0.5)
    small = practice_tables.random_table(model, replace(model.settings, n_trees=2), seed)
    exercise = Exercise(small, 0, seed)
    questions = by_topic(exercise)
    for question in exercise.questions:
        is_choice = isinstance(question, ChoiceQuestion)
        assert (
            question.mark(question.right[:1]) if is_choice else mark(question, question.right)
        ).is_right
    g, h = (
        asked.right.round(-round(np.log10(asked.tolerance)))
        for asked in (questions[Topic.GRADIENTS], questions[Topic.CURVATURES])
    )
    candidate = questions[Topic.CANDIDATE]
    feature, sign, threshold = candidate.prompt.rstrip("?").split()[-3:]
    assert sign == {"xgboost": "<", "lightgbm": "≤"}[method]
    is_left = (small.data.table[feature] < float(threshold)).to_numpy()

    def gain(g, h):
        sides = sum(reference.similarity(g[side], h[side], 1) for side in (is_left, ~is_left))
        return [float(sides - reference.similarity(g, h, 1))]

    assert mark(candidate, gain(g, h)).is_right
    counted = mark(candidate, gain(questions[Topic.GRADIENTS].right, np.ones(6)))
    assert counted.is_right or Slip.ROWS_FOR_COVER in counted.slips
    assert "h_2" in exercise.table(3) and "h_2" not in exercise.table(2)
    key, sheet = (worksheet([exercise], with_answers).decode() for with_answers in (True, False))
    assert "left similarity" in key and "left similarity" not in sheet
