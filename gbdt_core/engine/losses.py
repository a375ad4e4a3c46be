"""The losses. Each class owns its maths and its formulas.

`targets` is (rows,): numbers, or class indexes. `scores` is (outputs, rows).
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gbdt_core.engine.leaf_values import SMALLEST_CURVATURE, set_medians, set_newton_steps
from gbdt_core.formulas import SUM, Expression, Number, added, call, mean, median, total

_ROUNDING = 4 * np.finfo(float).eps
_LARGEST_POWER = 200  # A pocket calculator has no exp of more than 230.


class Slopes(NamedTuple):
    losses: np.ndarray  # (rows,)
    residuals: np.ndarray  # (outputs, rows): the negative gradient
    leaf_inputs: np.ndarray  # (outputs, rows): whatever else the loss needs for leaf values


class Loss(ABC):
    name: str
    title: str
    mean_title: str  # What the loss curve shows.
    score_title: str  # What f is.
    n_outputs = 1
    # The residual is minus the slope of `slope_factor` times the reported loss.
    slope_factor = 1.0
    usual_max_step = 0.0  # The cap on leaf values unless one is chosen. 0 is none.
    loss_formula: str
    leaf_reason: str

    @abstractmethod
    def start(self, targets: np.ndarray) -> np.ndarray:
        """The constant scores with the least loss."""

    @abstractmethod
    def slopes(self, targets: np.ndarray, scores: np.ndarray) -> Slopes: ...

    @abstractmethod
    def set_leaf_values(self, nodes: np.ndarray, rows: np.ndarray, inputs: np.ndarray) -> None:
        """Replace the leaves' mean residuals by the values that suit this loss."""

    def rounding(self, targets: np.ndarray, start: np.ndarray) -> np.ndarray:
        """How far rounding alone can move each row's residual."""
        return np.full(len(targets), _ROUNDING)

    def fitted(self, scores: np.ndarray) -> np.ndarray:
        """Scores on the scale of `observed`: values or probabilities, (outputs, ...)."""
        return scores

    def observed(self, targets: np.ndarray, output: int) -> np.ndarray:
        """The y of one output's formulas."""
        return targets

    @abstractmethod
    def start_formula(self, targets: np.ndarray, output: int) -> Expression: ...

    def residual_formula(self, observed: float, fitted: float, f: str) -> Expression:
        """`f` is the name of the previous round's score, as `res` is that of the residuals."""
        return Number(observed, "y") - Number(fitted, f)

    @abstractmethod
    def leaf_formula(
        self, residuals: np.ndarray, inputs: np.ndarray, res: str, f: str
    ) -> Expression: ...


class SquaredError(Loss):
    name, title, mean_title = "squared_error", "Squared error", "mean squared error"
    score_title = "prediction"
    slope_factor = 0.5
    loss_formula = "½ (y − f)²"
    leaf_reason = "The mean residual is the step that leaves the least squared error in the leaf."

    def start(self, targets: np.ndarray) -> np.ndarray:
        return np.array([targets[0] + (targets - targets[0]).mean()])

    def slopes(self, targets: np.ndarray, scores: np.ndarray) -> Slopes:
        errors = targets - scores
        return Slopes(np.square(errors[0]), errors, errors)

    def set_leaf_values(self, nodes: np.ndarray, rows: np.ndarray, inputs: np.ndarray) -> None:
        """The mean residuals are right already."""

    def rounding(self, targets: np.ndarray, start: np.ndarray) -> np.ndarray:
        return _ROUNDING * np.maximum(np.abs(targets), abs(start[0]))

    def start_formula(self, targets: np.ndarray, output: int) -> Expression:
        return mean(targets).called("mean of y")

    def leaf_formula(
        self, residuals: np.ndarray, inputs: np.ndarray, res: str, f: str
    ) -> Expression:
        return mean(residuals).called(f"mean of {res}")


class AbsoluteError(Loss):
    name, title, mean_title = "absolute_error", "Absolute error", "mean absolute error"
    score_title = "prediction"
    loss_formula = "|y − f|"
    leaf_reason = (
        "The signs only choose the splits. The median error is the step that leaves the least "
        "absolute error in the leaf."
    )

    def start(self, targets: np.ndarray) -> np.ndarray:
        return np.array([np.median(targets)])

    def slopes(self, targets: np.ndarray, scores: np.ndarray) -> Slopes:
        errors = targets - scores
        losses = np.abs(errors[0])
        # By hand, a row that has reached its target has sign 0. Rounding must not make that ±1.
        return Slopes(losses, np.sign(errors) * (losses > _ROUNDING * np.abs(targets)), errors)

    def set_leaf_values(self, nodes: np.ndarray, rows: np.ndarray, inputs: np.ndarray) -> None:
        set_medians(nodes, inputs.take(rows))

    def start_formula(self, targets: np.ndarray, output: int) -> Expression:
        return median(targets).called("median of y")

    def residual_formula(self, observed: float, fitted: float, f: str) -> Expression:
        return call("sign", super().residual_formula(observed, fitted, f))

    def leaf_formula(
        self, residuals: np.ndarray, inputs: np.ndarray, res: str, f: str
    ) -> Expression:
        return median(inputs).called(f"median of (y − {f})")


class LogLoss(Loss):
    """What two classes and many classes share."""

    name, title, mean_title = "log_loss", "Log loss", "log loss"
    score_title = "log-odds"
    loss_formula = "−ln(probability of the row's own class)"
    damping = 1.0
    usual_max_step = 10.0
    leaf_reason = (
        "Residuals are probabilities, but leaves are added to the log-odds. One unit of log-odds "
        "moves p by about p(1 − p), so dividing by that converts the step: at p = 0.5, residuals "
        "of 0.5 give 0.5 / 0.25 = 2."
    )

    def set_leaf_values(self, nodes: np.ndarray, rows: np.ndarray, inputs: np.ndarray) -> None:
        set_newton_steps(nodes, rows, inputs, self.damping)

    def residual_formula(self, observed: float, fitted: float, f: str) -> Expression:
        return Number(observed, "y") - Number(fitted, "p")

    def leaf_formula(
        self, residuals: np.ndarray, inputs: np.ndarray, res: str, f: str
    ) -> Expression:
        if inputs.sum() < SMALLEST_CURVATURE:
            return Number(0, f"0, as the sum of p(1 − p) is under {SMALLEST_CURVATURE}")
        step = total(residuals).called(f"sum of {res}") / total(inputs).called("sum of p(1 − p)")
        if self.n_outputs == 1:
            return step
        return (Number(self.n_outputs - 1) / Number(self.n_outputs)).called("(K − 1)/K") * step

    @abstractmethod
    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """(classes, ...)"""

    @abstractmethod
    def probability_formula(self, scores: np.ndarray, output: int, f: str) -> Expression: ...


class TwoClassLogLoss(LogLoss):
    def start(self, targets: np.ndarray) -> np.ndarray:
        return np.array([np.log(targets.sum() / (1 - targets).sum())])

    def slopes(self, targets: np.ndarray, scores: np.ndarray) -> Slopes:
        # Written with exp(-|f|), which cannot overflow and keeps tiny residuals accurate.
        signs = 2 * targets - 1
        wrongness = -signs * scores
        odds = np.exp(-np.abs(scores))
        larger = 1 / (1 + odds)
        smaller = odds * larger
        losses = np.log1p(odds) + np.maximum(wrongness, 0)
        return Slopes(losses[0], signs * np.where(wrongness > 0, larger, smaller), larger * smaller)

    def fitted(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(-np.logaddexp(0, -scores))

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return self.fitted(np.concatenate([-scores, scores]))

    def start_formula(self, targets: np.ndarray, output: int) -> Expression:
        count = int(targets.sum())
        others = Number(len(targets) - count, "other rows")
        return call("ln", Number(count, "rows in the class") / others)

    def probability_formula(self, scores: np.ndarray, output: int, f: str) -> Expression:
        return Number(1) / (Number(1) + call("exp", -Number(scores[0], f)))


class ManyClassLogLoss(LogLoss):
    score_title = "score"
    leaf_reason = (
        f"{LogLoss.leaf_reason} All K classes move at once, so each step is damped by (K − 1)/K."
    )

    def __init__(self, n_classes: int) -> None:
        self.n_outputs = n_classes
        self.damping = (n_classes - 1) / n_classes

    def _log_shares(self, targets: np.ndarray) -> np.ndarray:
        return np.log(np.bincount(targets.astype(np.intp), minlength=self.n_outputs) / len(targets))

    def start(self, targets: np.ndarray) -> np.ndarray:
        return self._log_shares(targets) - self._log_shares(targets).mean()

    def slopes(self, targets: np.ndarray, scores: np.ndarray) -> Slopes:
        # In place where possible: with many classes, each of these arrays is large.
        shifted = scores - scores.max(axis=0)
        own_class = targets.astype(np.intp), np.arange(len(targets))
        own_score = shifted[own_class]
        probabilities = np.exp(shifted, out=shifted)
        weight = probabilities.sum(axis=0)
        probabilities /= weight
        curvatures = 1 - probabilities
        curvatures *= probabilities
        residuals = np.subtract(0, probabilities, out=probabilities)
        residuals[own_class] += 1
        return Slopes(np.log(weight) - own_score, residuals, curvatures)

    def fitted(self, scores: np.ndarray) -> np.ndarray:
        weights = np.exp(scores - scores.max(axis=0))
        return np.divide(weights, weights.sum(axis=0), out=weights)

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return self.fitted(scores)

    def observed(self, targets: np.ndarray, output: int) -> np.ndarray:
        return (targets == output).astype(float)

    def start_formula(self, targets: np.ndarray, output: int) -> Expression:
        share = Number(int(np.sum(targets == output))) / Number(len(targets))
        centre = Number(self._log_shares(targets).mean(), "mean of that over all classes")
        return call("ln", share.called("share of the class")) - centre

    def probability_formula(self, scores: np.ndarray, output: int, f: str) -> Expression:
        powers: list[Expression] = [Number(score, f) for score in scores]
        if abs(scores.max()) > _LARGEST_POWER:
            top = Number(scores.max())
            powers = [(power - top).called(f"{f} − largest {f}", SUM) for power in powers]
        terms = [call("exp", power) for power in powers]
        return terms[output] / added(terms).called("sum of that over all classes")


_MAKERS: dict[str, Callable[[int], Loss]] = {
    SquaredError.name: lambda _: SquaredError(),
    AbsoluteError.name: lambda _: AbsoluteError(),
    LogLoss.name: lambda n: TwoClassLogLoss() if n == 2 else ManyClassLogLoss(n),
}


def make_loss(name: str, n_classes: int = 2) -> Loss:
    return _MAKERS[name](n_classes)
