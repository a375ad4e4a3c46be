"""What a loss is. One subclass holds all that the rest of the package knows about it.

`targets` is (rows,): numbers, or class indexes. `scores` is f, shaped (outputs, rows).
"""

from abc import ABC, abstractmethod
from enum import Enum, auto
from typing import ClassVar, NamedTuple

import numpy as np

from gbdt_core.engine.leaf_values import SMALLEST_CURVATURE, set_newton_steps
from gbdt_core.wording.formulas import Expression, Number, total
from gbdt_core.wording.messages import N_, _

ROUNDING = 4 * np.finfo(float).eps


class Slopes(NamedTuple):
    losses: np.ndarray  # (rows,)
    residuals: np.ndarray  # (outputs, rows): the negative gradient
    leaf_inputs: np.ndarray  # (outputs, rows): the second derivative, unless leaves need another


class LeafRule(Enum):
    """How the best constant for some rows is found. Practice knows the slips of each."""

    MEAN = auto()
    MEDIAN = auto()
    NEWTON_STEP = auto()


class Loss(ABC):
    """Unless a subclass says otherwise, it predicts numbers and its leaves are Newton steps.

    Its texts are marked with `N_`, and translated where they are shown.
    """

    name: str  # In Python, addresses and files.
    title: str
    mean_title: str  # What the loss curve shows.
    sum_title = ""  # Set if textbooks report the sum over the rows, which is then shown too.
    score_title = N_("prediction")  # What f is.
    loss_formula: str
    leaf_reason: str
    fitted_symbol = ""  # What f is turned into, if it is not the prediction itself.
    curvature_symbol = "h"
    leaf_rule = LeafRule.NEWTON_STEP
    classifies = False
    n_outputs = 1
    slope_factor = 1.0  # The residual is minus the slope of this times the reported loss.
    damping = 1.0  # Of a Newton step.
    usual_max_step = 0.0  # The cap on leaf values unless one is chosen. 0 is none.
    # By library, the arguments that choose this loss there.
    in_libraries: ClassVar[dict[str, dict[str, str]]] = {}

    @classmethod
    def for_classes(cls, n_classes: int) -> "Loss":
        """The loss for a target with that many classes, which is 0 for numbers."""
        return cls()

    @property
    def is_multiclass(self) -> bool:
        """Each class has its own f, and its own tree in every round."""
        return self.n_outputs > 1

    def problem_with(self, targets: np.ndarray) -> str:
        """Why these targets cannot be trained on, if so."""
        return ""

    @abstractmethod
    def start(self, targets: np.ndarray) -> np.ndarray:
        """The constant scores with the least loss."""

    @abstractmethod
    def start_formula(self, targets: np.ndarray, output: int) -> Expression: ...

    def uncentred_start(self, targets: np.ndarray) -> np.ndarray:
        """The same predictions. Only the scores of many classes can all be shifted."""
        return self.start(targets)

    def uncentred_start_formula(self, targets: np.ndarray, output: int) -> Expression:
        return self.start_formula(targets, output)

    @abstractmethod
    def slopes(self, targets: np.ndarray, scores: np.ndarray) -> Slopes: ...

    def residual_formula(self, observed: float, fitted: float, f: str) -> Expression:
        """`f` is the name of the previous round's score, as `res` is that of the residuals."""
        return Number(observed, "y") - Number(fitted, self.fitted_symbol or f)

    def curvature_formula(self, fitted: float, second_derivative: float) -> Expression:
        return Number(second_derivative, self.curvature_symbol)

    def set_leaf_values(self, nodes: np.ndarray, rows: np.ndarray, inputs: np.ndarray) -> None:
        """Replace the leaves' mean residuals by the values that suit this loss."""
        set_newton_steps(nodes, rows, inputs, self.damping)

    def leaf_formula(
        self, residuals: np.ndarray, inputs: np.ndarray, res: str, f: str
    ) -> Expression:
        curvature = _("sum of {terms}", terms=self.curvature_symbol)
        if inputs.sum() < SMALLEST_CURVATURE:
            return Number(
                0, _("0, as the {sum} is under {least}", sum=curvature, least=SMALLEST_CURVATURE)
            )
        return total(residuals).called(_("sum of {terms}", terms=res)) / total(inputs).called(
            curvature
        )

    def fitted(self, scores: np.ndarray) -> np.ndarray:
        """The link: scores on the scale of `observed`, (outputs, ...)."""
        return scores

    def fitted_formula(self, scores: np.ndarray, output: int, f: str) -> Expression:
        """For one row's scores. It is shown if there is a `fitted_symbol`."""
        return Number(scores[output], f)

    def observed(self, targets: np.ndarray, output: int) -> np.ndarray:
        """The y of one output's formulas."""
        return targets

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """(classes, ...), for a loss that classifies."""
        return self.fitted(scores)

    def predicted(self, scores: np.ndarray) -> np.ndarray:
        """Values, or class indexes."""
        return (
            self.probabilities(scores).argmax(axis=0) if self.classifies else self.fitted(scores)[0]
        )

    def metrics(self, targets: np.ndarray, scores: np.ndarray) -> dict[str, float]:
        predicted = self.predicted(scores)
        if self.classifies:
            mean_loss = self.slopes(targets, scores).losses.mean()
            return {_(self.mean_title): mean_loss, _("accuracy"): np.mean(predicted == targets)}
        squared = np.square(targets - predicted).mean()
        return {
            _("RMSE"): np.sqrt(squared),
            _("MAE"): np.abs(targets - predicted).mean(),
            "R²": 1 - squared / targets.var() if np.ptp(targets) else np.nan,
        }

    @property
    def error_title(self) -> str:
        """What `error` is called."""
        return self.mean_title

    def error(self, mean_losses: np.ndarray) -> np.ndarray:
        """Mean losses in the target's unit, if they can be put in it."""
        return mean_losses

    def rounding(self, targets: np.ndarray, start: np.ndarray) -> np.ndarray:
        """How far rounding alone can move each row's residual."""
        return np.full(len(targets), ROUNDING)
