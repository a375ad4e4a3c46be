"""The parabola that stands in for a leaf's loss, beside the loss itself."""

from dataclasses import dataclass

import numpy as np

from gbdt_core.explain.round_arithmetic import Round
from gbdt_core.explain.row_tables import sample_of, sample_rows
from gbdt_core.model.split_criterion import Gain
from gbdt_core.model.tree_nodes import Node
from gbdt_core.wording.messages import N_, _, sentences

_POINTS, _MOST_ROWS = 61, 2000


@dataclass(frozen=True)
class Parabola:
    """G w + ½ (H + λ) w²: how the loss of a leaf's rows changes if w is added to their f."""

    changes: np.ndarray
    best_step: float
    lowest: float  # Minus half of the similarity.


class LeafParabola:
    """For any node of a method that uses gain."""

    def __init__(self, step: Round, node: Node) -> None:
        self._step, self._node, self._rows = step, node, step.rows_of(node)
        self._terms, self.l2 = step.terms.of(self._rows), step.model.settings.l2 or 0.0
        plain, shrunk = Gain(0).value(self._terms), Gain(self.l2).value(self._terms)
        # Where H is tiny, the plain lowest point is so far out that nothing else would show.
        reach = (min(plain, 20 * shrunk, key=abs) if shrunk else plain) or 1.0
        self.steps = np.sort(np.linspace(-0.4, 2.1, _POINTS) * reach)
        self.plain, self.shrunk = self._parabola(0), self._parabola(self.l2)

    def _parabola(self, l2: float) -> Parabola:
        terms, criterion = self._terms, Gain(l2)
        changes = terms.gradient_sum * self.steps + (terms.cover + l2) * self.steps**2 / 2
        return Parabola(changes, criterion.value(terms), -criterion.score(terms) / 2)

    def real_changes(self) -> np.ndarray:
        """Of the loss itself. A sample gives only the part beyond the slope, which is known."""
        step, loss = self._step, self._step.model.loss
        rows = sample_rows(self._rows, _MOST_ROWS)
        targets, scores = step.model.fit.targets[rows], step.scores_before[:, rows]
        bends = np.empty(_POINTS)
        for index, size in enumerate(self.steps):
            scores[step.output] = step.before[rows] + size
            changes = loss.slopes(targets, scores).losses - step.slopes.losses[rows]
            bends[index] = np.mean(loss.slope_factor * changes + step.residuals[rows] * size)
        return self._terms.gradient_sum * self.steps + len(self._rows) * bends

    @property
    def caption(self) -> str:
        write = self._step.write
        message = (
            N_("λ = {l2} moves node {node}'s lowest point from {plain} to {shrunk}.")
            if self.l2
            else N_("With λ = 0, node {node}'s parabola is lowest at −G / H = {plain}.")
        )
        lowest = _(
            message,
            l2=write.short(self.l2),
            node=self._node.number,
            plain=write.short(self.plain.best_step),
            shrunk=write.short(self.shrunk.best_step),
        )
        return sentences(lowest, sample_of(min(len(self._rows), _MOST_ROWS), len(self._rows)))
