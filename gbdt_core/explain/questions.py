"""Mark an answer, and name the slip that would have led to it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np
import pyarrow as pa

from gbdt_core.digits import fixed, number
from gbdt_core.errors import listed, quoted
from gbdt_core.formulas import Worked
from gbdt_core.tables.numbers import read_numbers


class Slip(StrEnum):
    RATE_FORGOTTEN = "That adds the whole leaf value: the learning rate was forgotten."
    SIGN_FLIPPED = "The residuals' sign is flipped: it is target minus prediction."
    TARGETS_USED = "That uses the targets. A tree is fitted to the residuals."
    VARIANCE = "That uses each side's variance. A side's loss is the sum of squares, undivided."
    LESS_OR_EQUAL = "That sends a value equal to the threshold left. The rule is <, not ≤."
    OLD_RESIDUALS = "That uses the previous round's residuals. Each round computes new ones."
    PROBABILITY_MIX = "That mixes up the probability p and the log-odds f."
    MEAN_FOR_MEDIAN = "That is the mean. Absolute error takes the median."
    MEDIAN_FOR_MEAN = "That is the median. Squared error takes the mean."
    SUM_FOR_MEAN = "That is only the sum: it has not been divided."
    RATE_TOO_EARLY = "That is already multiplied by the learning rate, which comes in the update."
    MEAN_RESIDUAL = "That is the mean residual, which is the leaf value for squared error only."


@dataclass(frozen=True)
class Mark:
    is_right: bool
    message: str
    slips: tuple[Slip, ...] = ()


@dataclass(frozen=True)
class Question:
    title: str
    prompt: str
    hint: str
    worked: list[Worked]

    def mark(self, answers: Sequence[str]) -> Mark:
        raise NotImplementedError

    @property
    def solution(self) -> str:
        raise NotImplementedError


def _wrong(slips: Sequence[Slip], otherwise: str) -> Mark:
    found = tuple(dict.fromkeys(slips))
    return Mark(False, " Or: ".join(found[:2]) or otherwise, found)


def round_up(tolerance: float) -> float:
    """To one significant digit, so that it can be stated."""
    unit = tolerance_for(tolerance, 1)
    return math.ceil(tolerance / unit - 1e-9) * unit


def tolerance_for(scale: float, digits: int) -> float:
    """One unit in the last of `digits` significant digits."""
    return (
        10.0 ** (math.floor(math.log10(scale * (1 + 1e-9))) - digits + 1) if scale > 1e-9 else 1e-3
    )


@dataclass(frozen=True)
class NumberQuestion(Question):
    labels: list[str]
    right: np.ndarray
    tolerance: float
    slips: list[tuple[Slip, np.ndarray]] = field(default_factory=list)  # What each one gives.

    @property
    def rounding(self) -> str:
        return f"Answers within ±{number(self.tolerance)} count, with a decimal point or comma."

    @property
    def solution(self) -> str:
        decimals = max(0, 1 - round(math.log10(self.tolerance)))
        values = [fixed(value, decimals) for value in self.right]
        return "; ".join(
            f"{label} = {text}" for label, text in zip(self.labels, values, strict=True)
        )

    def mark(self, answers: Sequence[str]) -> Mark:
        readings = read_numbers(pa.array([answer.strip() for answer in answers], pa.string()))
        for label, answer, is_number in zip(self.labels, answers, readings.is_number, strict=True):
            if not is_number:
                problem = f"{quoted(answer)} is not a number" if answer.strip() else "it is empty"
                return Mark(False, f"Check {label}: {problem}.")

        def agrees(values: np.ndarray) -> np.ndarray:
            distance = np.fmin(abs(readings.with_point - values), abs(readings.with_comma - values))
            return distance <= self.tolerance * (1 + 1e-6)

        is_wrong = ~agrees(self.right)
        if not is_wrong.any():
            return Mark(True, "Right.")
        # A slip that explains every answer is likelier than one that explains just the wrong ones.
        slips = [slip for slip, values in self.slips if agrees(values).all()]
        slips = slips or [slip for slip, values in self.slips if agrees(values)[is_wrong].all()]
        labels = [label for label, wrong in zip(self.labels, is_wrong, strict=True) if wrong]
        return _wrong(slips, f"Not yet: check {listed(labels)}.")


@dataclass(frozen=True)
class ChoiceQuestion(Question):
    options: list[str]
    right: list[str]  # The winner, then its ties.
    slips: list[tuple[Slip, list[str]]] = field(default_factory=list)

    @property
    def solution(self) -> str:
        ties = f" (tied: {listed(self.right[1:])})" if self.right[1:] else ""
        return self.right[0] + ties

    def mark(self, answers: Sequence[str]) -> Mark:
        (answer,) = answers
        if answer in self.right[1:]:
            return Mark(True, f"Right. It ties with {self.right[0]}, which the tree takes.")
        if answer in self.right:
            return Mark(True, "Right.")
        if answer not in self.options:
            return Mark(False, "Choose a split.")
        slips = [slip for slip, winners in self.slips if answer in winners]
        return _wrong(slips, "Not yet: another split has a smaller total loss.")
