"""The losses that can be chosen. Each stands beside its slopes and its formulas."""

from typing import ClassVar

import numpy as np

from gbdt_core.engine.leaf_values import set_medians
from gbdt_core.engine.loss import ROUNDING, LeafRule, Loss, Slopes
from gbdt_core.engine.numba_workarounds.compiling import kernel, plain_array
from gbdt_core.engine.numba_workarounds.instructions import unsigned
from gbdt_core.wording.formulas import SUM, Expression, Number, added, call, mean, median
from gbdt_core.wording.messages import N_, _

_LARGEST_POWER = 200  # A pocket calculator has no exp of more than 230.


class SquaredError(Loss):
    name, title, mean_title = "squared_error", N_("squared error"), N_("mean squared error")
    sum_title = N_("sum of squared errors")
    loss_formula, slope_factor, leaf_rule = "½ (y − f)²", 0.5, LeafRule.MEAN
    error_title = N_("RMSE")
    leaf_reason = N_(
        "The mean residual is the step that leaves the least squared error in the leaf."
    )
    in_libraries: ClassVar = {"scikit-learn": {"loss": name}, "XGBoost": {}, "LightGBM": {}}

    def start(self, targets: np.ndarray) -> np.ndarray:
        return np.array([targets[0] + (targets - targets[0]).mean()])

    def slopes(self, targets: np.ndarray, scores: np.ndarray) -> Slopes:
        errors = targets - scores[0]  # Broadcasting takes longer than a small table does.
        residuals = errors[None]
        return Slopes(errors * errors, residuals, residuals)

    def set_leaf_values(self, nodes: np.ndarray, rows: np.ndarray, inputs: np.ndarray) -> None:
        """The mean residuals are right already."""

    def error(self, mean_losses: np.ndarray) -> np.ndarray:
        return np.sqrt(mean_losses)

    def rounding(self, targets: np.ndarray, start: np.ndarray) -> np.ndarray:
        return ROUNDING * np.maximum(np.abs(targets), abs(start[0]))

    def start_formula(self, targets: np.ndarray, output: int) -> Expression:
        return mean(targets).called(_("mean of {terms}", terms="y"))

    def leaf_formula(
        self, residuals: np.ndarray, inputs: np.ndarray, res: str, f: str
    ) -> Expression:
        return mean(residuals).called(_("mean of {terms}", terms=res))


class AbsoluteError(Loss):
    name, title, mean_title = "absolute_error", N_("absolute error"), N_("mean absolute error")
    loss_formula, leaf_rule = "|y − f|", LeafRule.MEDIAN
    error_title = N_("MAE")
    leaf_reason = N_(
        "The signs only choose the splits. The median error is the step that leaves the least "
        "absolute error in the leaf."
    )
    in_libraries: ClassVar = {
        "scikit-learn": {"loss": name},
        "XGBoost": {"objective": "reg:absoluteerror"},
        "LightGBM": {"objective": "l1"},
    }

    def start(self, targets: np.ndarray) -> np.ndarray:
        return np.array([np.median(targets)])

    def slopes(self, targets: np.ndarray, scores: np.ndarray) -> Slopes:
        errors = targets - scores
        losses = np.abs(errors[0])
        # By hand, a row that has reached its target has sign 0. Rounding must not make that ±1.
        return Slopes(losses, np.sign(errors) * (losses > ROUNDING * np.abs(targets)), errors)

    def set_leaf_values(self, nodes: np.ndarray, rows: np.ndarray, inputs: np.ndarray) -> None:
        set_medians(nodes, inputs.take(rows))

    def start_formula(self, targets: np.ndarray, output: int) -> Expression:
        return median(targets).called(_("median of {terms}", terms="y"))

    def residual_formula(self, observed: float, fitted: float, f: str) -> Expression:
        return call("sign", super().residual_formula(observed, fitted, f))

    def leaf_formula(
        self, residuals: np.ndarray, inputs: np.ndarray, res: str, f: str
    ) -> Expression:
        return median(inputs).called(_("median of (y − {f})", f=f))


class LogLoss(Loss):
    """What two classes and many classes share."""

    name, title, mean_title = "log_loss", N_("log loss"), N_("log loss")
    loss_formula = N_("−ln(probability of the row's own class)")
    fitted_symbol, curvature_symbol = "p", "p(1 − p)"
    classifies, usual_max_step = True, 10.0
    in_libraries: ClassVar = {"scikit-learn": {"loss": name}, "XGBoost": {}, "LightGBM": {}}

    @classmethod
    def for_classes(cls, n_classes: int) -> Loss:
        return ManyClassLogLoss(n_classes) if n_classes > 2 else TwoClassLogLoss()

    def curvature_formula(self, fitted: float, second_derivative: float) -> Expression:
        return Number(fitted, "p") * (Number(1) - Number(fitted, "p"))


class TwoClassLogLoss(LogLoss):
    score_title = N_("log-odds")
    leaf_reason = N_(
        "Residuals are probabilities, but leaves are added to the log-odds. One unit of log-odds "
        "moves p by about p(1 − p), so dividing by that converts the step: at p = 0.5, residuals "
        "of 0.5 give 0.5 / 0.25 = 2."
    )

    def start(self, targets: np.ndarray) -> np.ndarray:
        return np.array([np.log(targets.sum() / (1 - targets).sum())])

    def slopes(self, targets: np.ndarray, scores: np.ndarray) -> Slopes:
        # Written with exp(-|f|), which cannot overflow and keeps tiny residuals accurate.
        odds = np.copysign(scores, -1.0, order="C")
        np.exp(odds, out=odds)
        slopes = Slopes(np.log1p(odds[0]), np.empty_like(odds), odds)
        _two_class_slopes(plain_array(targets), plain_array(scores), *slopes)
        return slopes

    def fitted(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(-np.logaddexp(0, -scores))

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return self.fitted(np.concatenate([-scores, scores]))

    def start_formula(self, targets: np.ndarray, output: int) -> Expression:
        count = int(targets.sum())
        others = Number(len(targets) - count, _("other rows"))
        return call("ln", Number(count, _("rows in the class")) / others)

    def fitted_formula(self, scores: np.ndarray, output: int, f: str) -> Expression:
        return Number(1) / (Number(1) + call("exp", -Number(scores[0], f)))


@kernel
def _two_class_slopes(
    targets: np.ndarray,
    scores: np.ndarray,
    losses: np.ndarray,
    residuals: np.ndarray,
    odds: np.ndarray,
) -> None:
    """`losses` are those of a row that is on its right side. `odds` become the curvatures."""
    for row in range(len(targets)):
        sign = 2 * targets[row] - 1
        wrongness = -sign * scores[0, row]
        larger = 1 / (1 + odds[0, row])
        smaller = odds[0, row] * larger
        losses[row] += max(wrongness, 0.0)
        residuals[0, row] = sign * (larger if wrongness > 0 else smaller)
        odds[0, row] = larger * smaller


class ManyClassLogLoss(LogLoss):
    score_title = N_("score")
    leaf_reason = N_(
        "Residuals are probabilities, but leaves are added to the scores. One unit of score "
        "moves p by about p(1 − p), so dividing by that converts the step. All K classes move at "
        "once, so each step is damped by (K − 1)/K."
    )

    def __init__(self, n_classes: int) -> None:
        self.n_outputs = n_classes
        self.damping = (n_classes - 1) / n_classes

    def uncentred_start(self, targets: np.ndarray) -> np.ndarray:
        return np.log(np.bincount(targets.astype(np.intp), minlength=self.n_outputs) / len(targets))

    def start(self, targets: np.ndarray) -> np.ndarray:
        return self.uncentred_start(targets) - self.uncentred_start(targets).mean()

    def slopes(self, targets: np.ndarray, scores: np.ndarray) -> Slopes:
        # In place where possible: with many classes, each of these arrays is large.
        targets, scores = plain_array(targets), plain_array(scores)
        powers, own_powers = np.empty_like(scores), np.empty_like(targets)
        _less_the_largest(targets, scores, powers, own_powers)
        weights = np.exp(powers, out=powers)
        totals, curvatures = weights.sum(axis=0), np.empty_like(scores)
        _many_class_slopes(targets, totals, weights, curvatures)
        return Slopes(np.log(totals) - own_powers, weights, curvatures)

    def fitted(self, scores: np.ndarray) -> np.ndarray:
        weights = np.exp(scores - scores.max(axis=0))
        return np.divide(weights, weights.sum(axis=0), out=weights)

    def leaf_formula(
        self, residuals: np.ndarray, inputs: np.ndarray, res: str, f: str
    ) -> Expression:
        damping = Number(self.n_outputs - 1) / Number(self.n_outputs)
        return damping.called("(K − 1)/K") * super().leaf_formula(residuals, inputs, res, f)

    def observed(self, targets: np.ndarray, output: int) -> np.ndarray:
        return (targets == output).astype(float)

    def uncentred_start_formula(self, targets: np.ndarray, output: int) -> Expression:
        share = Number(int(np.sum(targets == output))) / Number(len(targets))
        return call("ln", share.called(_("share of the class")))

    def start_formula(self, targets: np.ndarray, output: int) -> Expression:
        centre = Number(self.uncentred_start(targets).mean(), _("mean of that over all classes"))
        return self.uncentred_start_formula(targets, output) - centre

    def fitted_formula(self, scores: np.ndarray, output: int, f: str) -> Expression:
        powers: list[Expression] = [Number(score, f) for score in scores]
        if abs(scores.max()) > _LARGEST_POWER:
            top = Number(scores.max())
            powers = [(power - top).called(_("{f} − largest {f}", f=f), SUM) for power in powers]
        terms = [call("exp", power) for power in powers]
        return terms[output] / added(terms).called(_("sum of that over all classes"))


@kernel
def _less_the_largest(
    targets: np.ndarray, scores: np.ndarray, powers: np.ndarray, own_powers: np.ndarray
) -> None:
    """Shift each row's scores so that none is above 0, and note that of its own class."""
    largest = own_powers
    for output in range(len(scores)):
        for row in range(len(targets)):
            largest[row] = max(largest[row], scores[output, row]) if output else scores[0, row]
    for output in range(len(scores)):
        for row in range(len(targets)):
            powers[output, row] = scores[output, row] - largest[row]
    for row in range(len(targets)):
        own_powers[row] = powers[unsigned(targets[row]), row]


@kernel
def _many_class_slopes(
    targets: np.ndarray, totals: np.ndarray, weights: np.ndarray, curvatures: np.ndarray
) -> None:
    """`weights` become the residuals."""
    for output in range(len(weights)):
        for row in range(len(targets)):
            probability = weights[output, row] / totals[row]
            curvatures[output, row] = (1 - probability) * probability
            weights[output, row] = (targets[row] == output) - probability


LOSSES: dict[str, type[Loss]] = {each.name: each for each in (SquaredError, AbsoluteError, LogLoss)}
