"""The methods that can be chosen. One class holds all that sets a method apart."""

from typing import Any, ClassVar

import numpy as np

from gbdt_core.engine.loss import LeafRule, Loss
from gbdt_core.wording.formulas import Expression, Number
from gbdt_core.wording.messages import N_, _

GAIN_SETTINGS = ("l2", "min_gain", "min_cover")


class Method:
    """Its texts are marked with `N_`, and translated where they are shown."""

    name: str  # In Python, addresses and files.
    title: str
    summary: str
    # What a setting that was left open becomes, where that depends on the method.
    defaults: ClassVar[dict[str, Any]] = {}
    # What the library does if it is told nothing. A setting that is None here is left open.
    library_defaults: ClassVar[dict[str, Any]] = {}
    uses_gain = False  # Splits and leaves come from g, h and λ.
    least_gain = -np.inf  # A split must gain more than this, whatever γ is.
    prunes = False  # γ is applied to the grown tree, from the leaves up.
    or_equal = False  # A value on the threshold goes left.

    def has(self, setting: str) -> bool:
        return self.uses_gain or setting not in GAIN_SETTINGS

    def takes(self, loss: type[Loss]) -> bool:
        return not self.uses_gain or loss.leaf_rule is not LeafRule.MEDIAN

    def start(self, loss: Loss, targets: np.ndarray) -> np.ndarray:
        return loss.start(targets)

    def start_formula(self, loss: Loss, targets: np.ndarray, output: int) -> Expression:
        return loss.start_formula(targets, output)

    def class_factor(self, n_classes: int) -> tuple[float, Expression]:
        """What h is multiplied by if each class has a tree, and how that is written."""
        return 1.0, Number(1)

    def curvatures(self, loss: Loss, second_derivatives: np.ndarray) -> np.ndarray | None:
        """The h of one output's rows, or None if every row counts as 1."""
        if not self.weighs_rows(loss):
            return None
        if loss.is_multiclass:
            return second_derivatives * self.class_factor(loss.n_outputs)[0]
        return second_derivatives

    def weighs_rows(self, loss: Loss) -> bool:
        return self.uses_gain and loss.leaf_rule is not LeafRule.MEAN

    def curvature_formula(self, loss: Loss, fitted: float, second_derivative: float) -> Expression:
        if not self.weighs_rows(loss):
            return Number(1)
        formula = loss.curvature_formula(fitted, second_derivative)
        return self.class_factor(loss.n_outputs)[1] * formula if loss.is_multiclass else formula

    def problem_with(self, loss: type[Loss]) -> str:
        """Why that loss cannot be trained with this method, if so."""
        message = N_(
            "{method} needs a second derivative, and {loss} has none. "
            "Choose the classic method or another loss."
        )
        return "" if self.takes(loss) else _(message, method=_(self.title), loss=_(loss.title))


_PLAIN = {"n_trees": 100, "min_samples_leaf": 1, "subsample": 1.0, "threshold": "midpoint"}
_LEFT_OPEN = dict.fromkeys((*GAIN_SETTINGS, "max_leaves", "max_step", "start"))


class Classic(Method):
    name, title = "classic", N_("Classic")
    summary = N_("Friedman's rules, as in scikit-learn: splits keep similar residuals together.")
    library_defaults: ClassVar = (
        _PLAIN | _LEFT_OPEN | {"learning_rate": 0.1, "max_depth": 3, "max_step": 0.0}
    )


class XGBoost(Method):
    name, title = "xgboost", N_("XGBoost")
    summary = N_("The largest gain wins, λ shrinks the leaves, and γ prunes the grown tree.")
    defaults: ClassVar = {
        "l2": 1.0, "min_gain": 0.0, "min_cover": 1.0, "max_step": 0.0, "threshold": "midpoint",
    }  # fmt: skip
    library_defaults: ClassVar = _PLAIN | _LEFT_OPEN | {"learning_rate": 0.3, "max_depth": 6}
    uses_gain, least_gain, prunes = True, 1e-6, True

    def class_factor(self, n_classes: int) -> tuple[float, Expression]:
        return 2.0, Number(2)


class LightGBM(Method):
    name, title = "lightgbm", N_("LightGBM")
    summary = N_("The leaf with the largest gain is split next, until the tree has enough leaves.")
    defaults: ClassVar = {
        "l2": 0.0, "min_gain": 0.0, "min_cover": 0.001, "max_step": 0.0, "threshold": "midpoint",
        "max_leaves": 31,
    }  # fmt: skip
    library_defaults: ClassVar = (
        _PLAIN | _LEFT_OPEN | {"learning_rate": 0.1, "max_depth": None, "min_samples_leaf": 20}
    )
    uses_gain, least_gain, or_equal = True, 0.0, True

    def start(self, loss: Loss, targets: np.ndarray) -> np.ndarray:
        return loss.uncentred_start(targets)

    def start_formula(self, loss: Loss, targets: np.ndarray, output: int) -> Expression:
        return loss.uncentred_start_formula(targets, output)

    def class_factor(self, n_classes: int) -> tuple[float, Expression]:
        formula = Number(n_classes) / Number(n_classes - 1)
        return n_classes / (n_classes - 1), formula.called("K/(K − 1)")


METHODS: dict[str, Method] = {each.name: each for each in (Classic(), XGBoost(), LightGBM())}
