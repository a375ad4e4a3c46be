"""The answers hold for any table and method."""

from dataclasses import replace

import pytest

from gbdt_core.engine.methods import METHODS
from gbdt_core.explain.algorithm_lines import algorithm_lines
from gbdt_core.explain.library_questions import library_answers
from tests.checks import trainer_and_settings
from tests.wording.test_formulas import assert_true_as_printed


@pytest.mark.parametrize("min_gain", [0, 1e9])
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", ["dosage", "cars", "moons", "penguins"])
def test_every_answer_is_true_as_printed(name, method, min_gain):
    trainer, settings = trainer_and_settings(name)
    settings = replace(settings, method=method, min_gain=min_gain, n_trees=2)
    answers = library_answers(trainer, settings)
    assert len(answers) == 6 and all(answer.lines for answer in answers)
    for answer in answers:
        for line in answer.lines:
            assert_true_as_printed(line)
    lines = algorithm_lines(trainer.fit(settings))
    assert len(lines) == 5 and ("λ" in lines[3]) == (method != "classic")


def test_the_papers_gain_is_half():
    assert library_answers(*trainer_and_settings("dosage"))[1].lines[0].result == "60.166667"


def test_absolute_error_has_none():
    trainer, settings = trainer_and_settings("rents")
    assert not library_answers(trainer, replace(settings, loss="absolute_error"))
