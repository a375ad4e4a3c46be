"""The losses. Each class owns its maths and the text of its formulas.

`targets` is (rows,): numbers, or class indexes. `scores` is (outputs, rows).
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from gbdt_core.engine.leaf_values import set_medians, set_newton_steps

_ROUNDING = 4 * np.finfo(float).eps


class Slopes(NamedTuple):
    losses: np.ndarray  # (rows,)
    residuals: np.ndarray  # (outputs, rows): the negative gradient
    leaf_inputs: np.ndarray  # (outputs, rows): whatever else the loss needs for leaf values


class Notation(Protocol):
    """Writes numbers into formulas."""

    def long(self, value: float) -> str: ...
    def term(self, value: float) -> str: ...
    def total(self, values: np.ndarray) -> str: ...
    def series(self, values: np.ndarray) -> str: ...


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
    start_formula: str
    residual_formula: str  # {f} stands for the previous round's score.
    leaf_formula: str  # {res} stands for this round's residuals.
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

    def observed(self, targets: np.ndarray) -> np.ndarray:
        """The y of the formulas, (outputs, rows)."""
        return targets[None]

    @abstractmethod
    def write_start(self, targets: np.ndarray, output: int, write: Notation) -> str: ...

    def write_residual(self, observed: float, fitted: float, write: Notation) -> str:
        return f"{write.term(observed)} − {write.term(fitted)}"

    @abstractmethod
    def write_leaf(self, residuals: np.ndarray, inputs: np.ndarray, write: Notation) -> str: ...


class SquaredError(Loss):
    name, title, mean_title = "squared_error", "Squared error", "mean squared error"
    score_title = "prediction"
    slope_factor = 0.5
    loss_formula = "½ (y − f)²"
    start_formula = "mean of y"
    residual_formula = "y − {f}"
    leaf_formula = "mean of {res}"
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

    def write_start(self, targets: np.ndarray, output: int, write: Notation) -> str:
        return f"{write.total(targets)} / {len(targets)}"

    def write_leaf(self, residuals: np.ndarray, inputs: np.ndarray, write: Notation) -> str:
        return f"{write.total(residuals)} / {len(residuals)}"


class AbsoluteError(Loss):
    name, title, mean_title = "absolute_error", "Absolute error", "mean absolute error"
    score_title = "prediction"
    loss_formula = "|y − f|"
    start_formula = "median of y"
    residual_formula = "sign(y − {f})"
    leaf_formula = "median of (y − {f})"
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

    def write_start(self, targets: np.ndarray, output: int, write: Notation) -> str:
        return f"median({write.series(targets)})"

    def write_residual(self, observed: float, fitted: float, write: Notation) -> str:
        return f"sign({super().write_residual(observed, fitted, write)})"

    def write_leaf(self, residuals: np.ndarray, inputs: np.ndarray, write: Notation) -> str:
        return f"median({write.series(inputs)})"


class LogLoss(Loss):
    """What two classes and many classes share."""

    name, title, mean_title = "log_loss", "Log loss", "log loss"
    score_title = "log-odds"
    loss_formula = "−ln(probability of the row's own class)"
    residual_formula = "y − p"
    damping = 1.0
    usual_max_step = 10.0
    probability_formula: str
    leaf_reason = (
        "Residuals are probabilities, but leaves are added to the log-odds. One unit of log-odds "
        "moves p by about p(1 − p), so dividing by that converts the step: at p = 0.5, residuals "
        "of 0.5 give 0.5 / 0.25 = 2."
    )

    def set_leaf_values(self, nodes: np.ndarray, rows: np.ndarray, inputs: np.ndarray) -> None:
        set_newton_steps(nodes, rows, inputs, self.damping)

    def write_leaf(self, residuals: np.ndarray, inputs: np.ndarray, write: Notation) -> str:
        return f"{write.total(residuals)} / {write.total(inputs)}"

    @abstractmethod
    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """(classes, ...)"""

    @abstractmethod
    def write_probability(self, scores: np.ndarray, output: int, write: Notation) -> str: ...


class TwoClassLogLoss(LogLoss):
    start_formula = "ln(rows in the class / other rows)"
    leaf_formula = "sum of {res} / sum of p(1 − p)"
    probability_formula = "1 / (1 + exp(−{f}))"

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

    def write_start(self, targets: np.ndarray, output: int, write: Notation) -> str:
        return f"ln({targets.sum():.0f} / {(1 - targets).sum():.0f})"

    def write_probability(self, scores: np.ndarray, output: int, write: Notation) -> str:
        return f"1 / (1 + exp(−{write.term(scores[0])}))"


class ManyClassLogLoss(LogLoss):
    score_title = "score"
    start_formula = "ln(share of the class) − mean of that over all classes"
    leaf_formula = "(K − 1)/K × sum of {res} / sum of p(1 − p)"
    probability_formula = "exp({f}) / sum of exp({f}) over all classes"
    leaf_reason = (
        f"{LogLoss.leaf_reason} All K classes move at once, so each step is damped by (K − 1)/K."
    )

    def __init__(self, n_classes: int) -> None:
        self.n_outputs = n_classes
        self.damping = (n_classes - 1) / n_classes

    def _log_shares(self, targets: np.ndarray) -> np.ndarray:
        return np.log(self.observed(targets).mean(axis=1))

    def start(self, targets: np.ndarray) -> np.ndarray:
        return self._log_shares(targets) - self._log_shares(targets).mean()

    def slopes(self, targets: np.ndarray, scores: np.ndarray) -> Slopes:
        shifted = scores - scores.max(axis=0)
        weights = np.exp(shifted)
        total = weights.sum(axis=0)
        probabilities = weights / total
        own = shifted[targets.astype(np.intp), np.arange(len(targets))]
        residuals = self.observed(targets) - probabilities
        return Slopes(np.log(total) - own, residuals, probabilities * (1 - probabilities))

    def fitted(self, scores: np.ndarray) -> np.ndarray:
        weights = np.exp(scores - scores.max(axis=0))
        return weights / weights.sum(axis=0)

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return self.fitted(scores)

    def observed(self, targets: np.ndarray) -> np.ndarray:
        return (targets == np.arange(self.n_outputs)[:, None]).astype(float)

    def write_start(self, targets: np.ndarray, output: int, write: Notation) -> str:
        mean = write.term(self._log_shares(targets).mean())
        return f"ln({np.sum(targets == output)} / {len(targets)}) − {mean}"

    def write_leaf(self, residuals: np.ndarray, inputs: np.ndarray, write: Notation) -> str:
        damping = f"{self.n_outputs - 1}/{self.n_outputs}"
        return f"{damping} × {super().write_leaf(residuals, inputs, write)}"

    def write_probability(self, scores: np.ndarray, output: int, write: Notation) -> str:
        terms = [f"exp({write.long(score)})" for score in scores]
        return f"{terms[output]} / ({' + '.join(terms)})"


_MAKERS: dict[str, Callable[[int], Loss]] = {
    SquaredError.name: lambda _: SquaredError(),
    AbsoluteError.name: lambda _: AbsoluteError(),
    LogLoss.name: lambda n: TwoClassLogLoss() if n == 2 else ManyClassLogLoss(n),
}


def make_loss(name: str, n_classes: int = 2) -> Loss:
    return _MAKERS[name](n_classes)
