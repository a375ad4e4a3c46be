"""Probabilities turned into classes: at one decision threshold, and at all of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gbdt_core.explain.row_misses import Misses
from gbdt_core.wording.messages import _


def _class_of(misses: Misses, output: int) -> int:
    """With two classes, the one output scores the second."""
    return output if misses.model.loss.is_multiclass else 1


class Confusion:
    """Cell `actual * len(names) + predicted` holds the rows with those two classes.

    Without a threshold, a row gets its likeliest class. With one, it gets the class of `output` if
    the probability is above the threshold, and all other classes count as one, which comes first.
    """

    def __init__(self, misses: Misses, threshold: float | None = None, output: int = 0) -> None:
        self.misses, self.threshold, self.names = misses, threshold, misses.model.class_names
        self._class = _class_of(misses, output)
        actual, predicted = misses.targets.astype(np.intp), misses.predicted
        if threshold is not None:
            actual, predicted = actual == self._class, misses.probabilities[self._class] > threshold
            rest = _("the rest") if misses.model.loss.is_multiclass else self.names[0]
            self.names = (rest, self.names[self._class])
        size = len(self.names)
        self._cells = actual * size + predicted
        self.counts = np.bincount(self._cells, minlength=size**2).reshape(size, size)

    @property
    def note(self) -> str:
        return _(
            "On the diagonal, classed right: {right:,} of {count:,}, or {share:.1%}.",
            right=self.counts.trace(),
            count=self.counts.sum(),
            share=self.counts.trace() / self.counts.sum(),
        )

    def cell_title(self, cell: int) -> str:
        actual, predicted = divmod(cell, len(self.names))
        return _(
            "Actually {actual}, predicted {predicted}",
            actual=self.names[actual],
            predicted=self.names[predicted],
        )

    def table(self, cell: int, page: range = range(100)) -> pd.DataFrame:
        """One page of a cell's rows, the largest miss first, indexed by their numbers."""
        misses = self.misses
        ranked = misses.ranked()
        places = ranked[self._cells[ranked] == cell][page.start : page.stop]
        shown = cell % len(self.names) if self.threshold is None else self._class
        name = f"p({misses.model.class_names[shown]})"
        return misses.describe(places, {name: misses.probabilities[shown, places]})


@dataclass(frozen=True, eq=False)
class ThresholdCurves:
    """One class against the rest. Point k gives it to the rows at the k highest probabilities."""

    name: str
    probabilities: np.ndarray  # The distinct ones, falling.
    hits: np.ndarray  # By point: rows of the class that are given it.
    false_alarms: np.ndarray  # By point: other rows that are given it.

    @classmethod
    def of(cls, misses: Misses, output: int = 0) -> "ThresholdCurves":
        chosen = _class_of(misses, output)
        negated, steps = np.unique(-misses.probabilities[chosen], return_inverse=True)
        hits, false_alarms = (
            np.bincount(steps[rows] + 1, minlength=len(negated) + 1).cumsum()
            for rows in (misses.targets == chosen, misses.targets != chosen)
        )
        return cls(misses.model.output_title(output), -negated, hits, false_alarms)

    @property
    def exist(self) -> bool:
        """They need rows of the class and rows of another. Without, rates and areas are NaN."""
        return bool(self.hits[-1] and self.false_alarms[-1])

    @cached_property
    def recall(self) -> np.ndarray:
        return self.hits / (self.hits[-1] or np.nan)

    @cached_property
    def false_positive_rate(self) -> np.ndarray:
        return self.false_alarms / (self.false_alarms[-1] or np.nan)

    @cached_property
    def precision(self) -> np.ndarray:
        """Where no row is given the class, none is given it wrongly, so that counts as 1."""
        return np.r_[1, self.hits[1:] / (self.hits + self.false_alarms)[1:]]

    @property
    def roc_area(self) -> float:
        return float(np.trapezoid(self.recall, self.false_positive_rate))

    @property
    def average_precision(self) -> float:
        """The area under the steps of the precision-recall curve."""
        return float(np.sum(np.diff(self.recall) * self.precision[1:]))

    def point_at(self, threshold: float) -> int:
        return int(np.count_nonzero(self.probabilities > threshold))

    def note(self, threshold: float) -> str:
        if not self.exist:
            return _("The curves need rows of {name} and rows of another class.", name=self.name)
        point, fields = self.point_at(threshold), {"name": self.name, "threshold": threshold}
        if not point:
            return _("No row has a probability of {name} above {threshold:g}.", **fields)
        return _(
            "A threshold of {threshold:g} finds {recall:.1%} of the rows of {name} (recall), "
            "and {precision:.1%} of its finds are right (precision).",
            recall=self.recall[point],
            precision=self.precision[point],
            **fields,
        )
