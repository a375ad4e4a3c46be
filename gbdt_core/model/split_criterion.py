"""What makes one split better than another, in plain numpy, with its formulas.

Each side of a split has a score, and the two give its merit. Pages, exercises and what-ifs all ask
here. The engine's `split_score` and `gain_score` are the fast paths.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from gbdt_core.engine.leaf_values import SMALLEST_CURVATURE
from gbdt_core.engine.open_leaves import ROUNDING_SHARE
from gbdt_core.engine.split_search import TIE_TOLERANCE
from gbdt_core.settings import Settings
from gbdt_core.wording.formulas import Expression, Number, mean, squared_distances, total
from gbdt_core.wording.messages import N_, _


class Terms(NamedTuple):
    """Some rows' residuals, which are −g, and their h."""

    residuals: np.ndarray
    curvatures: np.ndarray

    def of(self, rows: np.ndarray | slice) -> "Terms":
        return Terms(self.residuals[rows], self.curvatures[rows])

    @property
    def gradient_sum(self) -> float:
        """G, which is 0 if the terms cancel up to rounding."""
        whole = -float(self.residuals.sum())
        return whole if abs(whole) > 1e-14 * np.abs(self.residuals).sum() else 0.0

    @property
    def cover(self) -> float:
        return float(self.curvatures.sum())


class Step(NamedTuple):
    """A formula with its name and result, before its digits are chosen."""

    name: str
    formula: Expression
    value: float
    is_score: bool = False  # It is in the units of a side's score.
    noise: float = 0.0  # A result this small counts as 0.


class Criterion(ABC):
    higher_is_better: ClassVar[bool]
    _merit_name: ClassVar[str]
    _merit_heading: ClassVar[str]
    _score_names: ClassVar[tuple[str, str]]  # Left and right.
    _value_names: ClassVar[tuple[str, str]]

    @property
    def merit_name(self) -> str:
        return _(self._merit_name)

    @property
    def merit_heading(self) -> str:
        """Beside the two sides' scores."""
        return _(self._merit_heading)

    def score_name(self, is_left: bool) -> str:
        return _(self._score_names[not is_left])

    def value_name(self, is_left: bool) -> str:
        return _(self._value_names[not is_left])

    def ranks(self, merits: np.ndarray) -> np.ndarray:
        """The lowest is the best."""
        return -merits if self.higher_is_better else merits

    def ties(self, best: float, merits: np.ndarray, node: Terms) -> np.ndarray:
        """Which merits are as good as the best. The first of those, by column and cut, wins."""
        return self.ranks(merits - best) <= self.tolerance(node)

    def merit(self, node: Terms, groups: np.ndarray) -> float:
        """`groups` has each row's side or leaf."""
        scores = sum(self.score(node.of(groups == group)) for group in np.unique(groups))
        return float(self.merits(np.array(scores), node))

    def side_scores(self, ordered: Terms, n_left: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`score` of the left and of the right, for many cuts of the same ordered rows."""
        backwards, n_right = ordered.of(slice(None, None, -1)), len(ordered.residuals) - n_left
        return self._running_scores(ordered)[n_left], self._running_scores(backwards)[n_right]

    def has_enough(self, covers: np.ndarray) -> np.ndarray:
        """Which of those covers a side may have."""
        return np.ones(len(covers), np.bool_)

    @abstractmethod
    def value(self, side: Terms) -> float:
        """The constant that the criterion would give those rows."""

    @abstractmethod
    def score(self, side: Terms) -> float: ...

    @abstractmethod
    def _running_scores(self, ordered: Terms) -> np.ndarray:
        """Of the first 0, 1, 2, ... rows."""

    @abstractmethod
    def merits(self, summed_scores: np.ndarray, node: Terms) -> np.ndarray: ...

    @abstractmethod
    def gains(self, merits: np.ndarray) -> np.ndarray:
        """How much better each is than the first, which is "no split"."""

    @abstractmethod
    def tolerance(self, node: Terms) -> float:
        """Merits this close are tied."""

    @abstractmethod
    def side_steps(self, side: Terms, is_left: bool, res: str) -> list[Step]:
        """The way to a side's score. `res` is the name of the residuals."""

    @abstractmethod
    def merit_step(self, left: Terms, right: Terms) -> Step: ...

    def _summed_scores(self, left: Terms, right: Terms) -> tuple[Expression, float]:
        first = Number(self.score(left), self.score_name(True))
        second = Number(self.score(right), self.score_name(False))
        return first + second, first.value + second.value


class LeastSquares(Criterion):
    """A side's loss is the sum of its residuals' squared distances from their mean."""

    higher_is_better, _merit_name, _merit_heading = False, N_("total loss"), N_("total")
    _score_names = N_("left loss"), N_("right loss")
    _value_names = N_("left mean"), N_("right mean")

    def value(self, side: Terms) -> float:
        return side_mean(side.residuals)

    def score(self, side: Terms) -> float:
        return side_loss(side.residuals)

    def _running_scores(self, ordered: Terms) -> np.ndarray:
        """Welford's update: nothing large cancels."""
        values = ordered.residuals - ordered.residuals[0]
        counts = np.arange(1.0, len(values))
        surprises = values[1:] - np.cumsum(values[:-1]) / counts
        losses = np.zeros(len(values) + 1)
        np.cumsum(surprises * surprises * (counts / (counts + 1)), out=losses[2:])
        return losses

    def merits(self, summed_scores: np.ndarray, node: Terms) -> np.ndarray:
        return summed_scores

    def gains(self, merits: np.ndarray) -> np.ndarray:
        return np.maximum(merits[0] - merits, 0)

    def tolerance(self, node: Terms) -> float:
        return TIE_TOLERANCE * self.score(node)

    def side_steps(self, side: Terms, is_left: bool, res: str) -> list[Step]:
        name, centre = self.value_name(is_left), self.value(side)
        average = mean(side.residuals).called(_("sum of {terms} / rows", terms=res))
        squares = squared_distances(side.residuals, centre).called(
            _("sum of ({res} − {mean})²", res=res, mean=name)
        )
        loss = Step(self.score_name(is_left), squares, self.score(side), is_score=True)
        return [Step(name, average, centre), loss]

    def merit_step(self, left: Terms, right: Terms) -> Step:
        return Step(self.merit_heading, *self._summed_scores(left, right), is_score=True)


@dataclass(frozen=True)
class Gain(Criterion):
    """A side's similarity is G² / (H + λ). The gain is the two sides' less the node's."""

    l2: float
    min_cover: float = 0.0

    higher_is_better, _merit_name, _merit_heading = True, N_("gain"), N_("gain")
    _score_names = N_("left similarity"), N_("right similarity")
    _value_names = N_("left value"), N_("right value")

    def _weights(self, covers: np.ndarray | float) -> np.ndarray:
        """H + λ. Dividing by next to nothing gives 0, as in the engine."""
        return np.where(covers + self.l2 >= SMALLEST_CURVATURE, covers + self.l2, np.inf)

    def has_enough(self, covers: np.ndarray) -> np.ndarray:
        return (covers >= self.min_cover * (1 - ROUNDING_SHARE)) & (covers + self.l2 > 0)

    def value(self, side: Terms) -> float:
        return float(0.0 - side.gradient_sum / self._weights(side.cover))

    def score(self, side: Terms) -> float:
        return float(side.gradient_sum**2 / self._weights(side.cover))

    def _running_scores(self, ordered: Terms) -> np.ndarray:
        sums, covers = map(running_sums, ordered)
        sums[np.abs(sums) <= 1e-14 * running_sums(np.abs(ordered.residuals))] = 0
        return sums**2 / self._weights(covers)

    def merits(self, summed_scores: np.ndarray, node: Terms) -> np.ndarray:
        gains = summed_scores - self.score(node)
        return np.where(np.abs(gains) > self.tolerance(node), gains, 0.0)

    def gains(self, merits: np.ndarray) -> np.ndarray:
        return merits

    def tolerance(self, node: Terms) -> float:
        scale = len(node.residuals) * np.square(node.residuals).sum()
        return float(TIE_TOLERANCE * scale / self._weights(node.cover + self.l2))

    def _over_weight(self, numerator: Expression, rows: Terms, suffix: str) -> Expression:
        if np.isinf(self._weights(rows.cover)):
            return Number(0, _("0, as H + λ is under {least}", least=SMALLEST_CURVATURE))
        return numerator / (Number(rows.cover, f"H{suffix}") + Number(self.l2, "λ"))

    def value_formula(self, rows: Terms, suffix: str = "") -> Expression:
        return self._over_weight(-Number(rows.gradient_sum, f"G{suffix}"), rows, suffix)

    def score_formula(self, rows: Terms, suffix: str = "") -> Expression:
        return self._over_weight(Number(rows.gradient_sum, f"G{suffix}").squared(), rows, suffix)

    def sum_steps(self, rows: Terms, suffix: str = "") -> list[Step]:
        gradients = total(0.0 - rows.residuals).called(_("sum of {terms}", terms="g"))
        curvatures = total(rows.curvatures).called(_("sum of {terms}", terms="h"))
        return [
            Step(f"G{suffix}", gradients, rows.gradient_sum),
            Step(f"H{suffix}", curvatures, rows.cover),
        ]

    def side_steps(self, side: Terms, is_left: bool, res: str) -> list[Step]:
        suffix = "_L" if is_left else "_R"
        similarity = self.score_formula(side, suffix)
        return [
            *self.sum_steps(side, suffix),
            Step(self.value_name(is_left), self.value_formula(side, suffix), self.value(side)),
            Step(self.score_name(is_left), similarity, self.score(side), is_score=True),
        ]

    def merit_step(self, left: Terms, right: Terms) -> Step:
        node = Terms(*map(np.concatenate, zip(left, right, strict=True)))
        formula, summed = self._summed_scores(left, right)
        gain = float(self.merits(np.array(summed), node))
        own = self.score_formula(node)
        if not gain:  # As a number it is rounded like the sides' scores, and cancels them.
            own = Number(self.score(node)).called(own.symbols)
        return Step(self.merit_heading, formula - own, gain, True, self.tolerance(node))


def criterion_of(settings: Settings) -> Criterion:
    if settings.rules.uses_gain:
        return Gain(settings.l2 or 0.0, settings.min_cover or 0.0)
    return LeastSquares()


def running_sums(values: np.ndarray) -> np.ndarray:
    """Of the first 0, 1, 2, ... values."""
    return np.r_[0.0, np.cumsum(values)]


def side_mean(residuals: np.ndarray) -> float:
    """Measured from one of them, so that equal residuals have exactly their own mean."""
    return float(residuals[0] + (residuals - residuals[0]).mean())


def side_loss(residuals: np.ndarray) -> float:
    return float(np.square(residuals - side_mean(residuals)).sum()) if len(residuals) else 0.0


def total_loss(residuals: np.ndarray, groups: np.ndarray) -> float:
    """`groups` has each row's side or leaf."""
    return sum(side_loss(residuals[groups == group]) for group in np.unique(groups))
