"""Mark an answer, and name the slip that would have led to it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum

import numpy as np
import pyarrow as pa

from gbdt_core.tables.number_parsing import read_numbers
from gbdt_core.wording.digits import fixed, number
from gbdt_core.wording.formulas import Worked
from gbdt_core.wording.messages import N_, _, listed, quoted


class Slip(Enum):
    RATE_FORGOTTEN = N_("That adds the whole leaf value: the learning rate was forgotten.")
    SIGN_FLIPPED = N_("The residuals' sign is flipped: it is target minus prediction.")
    TARGETS_USED = N_("That uses the targets. A tree is fitted to the residuals.")
    VARIANCE = N_("That uses each side's variance. A side's loss is the sum of squares, undivided.")
    LESS_OR_EQUAL = N_("That sends a value equal to the threshold left. The rule is <, not ≤.")
    OLD_RESIDUALS = N_("That uses the previous round's residuals. Each round computes new ones.")
    PROBABILITY_MIX = N_("That mixes up the probability p and the log-odds f.")
    SIZE_KEPT = N_("That is y − f itself. Absolute error keeps only its sign.")
    MEAN_FOR_MEDIAN = N_("That is the mean. Absolute error takes the median.")
    MEDIAN_FOR_MEAN = N_("That is the median. Squared error takes the mean.")
    SUM_FOR_MEAN = N_("That is only the sum: it has not been divided.")
    RATE_TOO_EARLY = N_(
        "That is already multiplied by the learning rate, which comes in the update."
    )
    MEAN_RESIDUAL = N_("That is the mean residual, which is the leaf value for squared error only.")
    G_SIGN = N_("The sign is flipped: g is prediction minus target, and a leaf is −G / (H + λ).")
    L2_FORGOTTEN = N_("That leaves out λ. It is added to H in every denominator.")
    ROWS_FOR_COVER = N_("That counts rows where the cover belongs. The cover is the sum of h.")
    PARENT_LEFT_IN = N_("That only adds the two sides. The node's own similarity is subtracted.")
    GAIN_HALVED = N_("That is half of the gain, as in XGBoost's paper. The program does not halve.")
    FACTOR_FORGOTTEN = N_("That is p(1 − p) alone. With three or more classes, h has a factor.")
    LESS_THAN = N_("That sends a value equal to the threshold right. The rule is ≤, not <.")


class Topic(Enum):
    START = N_("Start")
    RESIDUALS = N_("Residuals")
    GRADIENTS = N_("Slopes g")
    CURVATURES = N_("Curvatures h")
    CANDIDATE = N_("One candidate")
    BEST_SPLIT = N_("Best split")
    LEAST_GAIN = N_("Gain against γ")
    LEAVES = N_("Leaf values")
    UPDATE = N_("Update")
    NEW_ROW = N_("A new row")


@dataclass(frozen=True)
class Mark:
    is_right: bool
    message: str
    slips: tuple[Slip, ...] = ()


@dataclass(frozen=True)
class Question:
    topic: Topic
    prompt: str
    hint: str
    worked: list[Worked]

    @property
    def title(self) -> str:
        return _(self.topic.value)

    @property
    def numbers(self) -> list[str]:
        """The results on the way to its answer, which are the same in every language."""
        return [line.result for line in self.worked]

    def mark(self, answers: Sequence[str]) -> Mark:
        raise NotImplementedError

    @property
    def solution(self) -> str:
        raise NotImplementedError


def _name_slips(slips: Sequence[Slip]) -> str:
    first, second, *_rest = [*(_(slip.value) for slip in slips), "", ""]
    return _("{first} Or: {second}", first=first, second=second) if second else first


def _wrong(slips: Sequence[Slip], otherwise: str) -> Mark:
    found = tuple(dict.fromkeys(slips))
    return Mark(False, _name_slips(found) or otherwise, found)


def round_up(tolerance: float) -> float:
    """To one significant digit, so that it can be stated."""
    unit = tolerance_for(tolerance, 1)
    return math.ceil(tolerance / unit - 1e-9) * unit


def tolerance_for(scale: float, digits: int) -> float:
    """One unit in the last of `digits` significant digits."""
    return (
        10.0 ** (math.floor(math.log10(scale * (1 + 1e-9))) - digits + 1) if scale > 1e-9 else 1e-3
    )


def tolerance_of(values: np.ndarray, digits: int = 3) -> float:
    return tolerance_for(float(np.abs(values).max()), digits)


@dataclass(frozen=True)
class NumberQuestion(Question):
    labels: list[str]
    right: np.ndarray
    tolerance: float
    slips: list[tuple[Slip, np.ndarray]] = field(default_factory=list)  # What each one gives.

    @property
    def rounding(self) -> str:
        return _(
            "Answers within ±{tolerance} count, with a decimal point or comma.",
            tolerance=number(self.tolerance),
        )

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
                problem = (
                    N_("Check {label}: {answer} is not a number.")
                    if answer.strip()
                    else N_("Check {label}: it is empty.")
                )
                return Mark(False, _(problem, label=label, answer=quoted(answer)))

        def agrees(values: np.ndarray) -> np.ndarray:
            distance = np.fmin(abs(readings.with_point - values), abs(readings.with_comma - values))
            return distance <= self.tolerance * (1 + 1e-6)

        is_wrong = ~agrees(self.right)
        if not is_wrong.any():
            return Mark(True, _("Right."))
        # A slip that explains every answer is likelier than one that explains just the wrong ones.
        slips = [slip for slip, values in self.slips if agrees(values).all()]
        slips = slips or [slip for slip, values in self.slips if agrees(values)[is_wrong].all()]
        labels = [label for label, wrong in zip(self.labels, is_wrong, strict=True) if wrong]
        return _wrong(slips, _("Not yet: check {labels}.", labels=listed(labels)))


@dataclass(frozen=True)
class ChoiceQuestion(Question):
    options: list[str]
    right: list[str]  # The winner, then its ties.
    otherwise: str  # What a wrong answer is told if no slip explains it.
    slips: list[tuple[Slip, list[str]]] = field(default_factory=list)

    @property
    def solution(self) -> str:
        winner, *ties = self.right
        return _("{winner} (tied: {ties})", winner=winner, ties=listed(ties)) if ties else winner

    def mark(self, answers: Sequence[str]) -> Mark:
        (answer,) = answers
        if answer in self.right[1:]:
            return Mark(
                True, _("Right. It ties with {winner}, which the tree takes.", winner=self.right[0])
            )
        if answer in self.right:
            return Mark(True, _("Right."))
        if answer not in self.options:
            return Mark(False, _("Choose a split."))
        slips = [slip for slip, winners in self.slips if answer in winners]
        return _wrong(slips, self.otherwise)
