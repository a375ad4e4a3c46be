"""How far the model is off on each row that it is judged by."""

from functools import cached_property

import numpy as np
import pandas as pd

from gbdt_core.explain.feature_effects import most_important
from gbdt_core.explain.row_tables import row_table
from gbdt_core.model.trained_model import Model
from gbdt_core.wording.messages import N_, _, ngettext

_NUMBER_ORDERS = {
    "largest": N_("largest miss"),
    "too_high": N_("predicted too high"),
    "too_low": N_("predicted too low"),
    "relative": N_("largest miss for its size"),
}
_CLASS_ORDERS = {"largest": N_("largest miss"), "unsure": N_("least sure")}
_FEATURES_SHOWN = 5


class Misses:
    """Of all held-out rows, or of the training rows if none is held out.

    `rows` are indexes into the model's data. A place is an index into `rows`, and arrays here have
    one entry for each place.
    """

    def __init__(self, model: Model) -> None:
        fit, loss = model.fit, model.loss
        self.model = model
        self.rows = np.flatnonzero(fit.held_out if fit.has_held_out else ~fit.held_out)
        self.targets = fit.targets[self.rows]
        self.scores = fit.scores_after(model.n_trees_used)[:, self.rows]
        self.predicted = loss.predicted(self.scores)

    @property
    def note(self) -> str:
        """Which rows these are."""
        if self.model.origin:
            return _("Judged on the whole table. If the model saw these rows, new ones do worse.")
        if self.model.fit.has_held_out:
            return ngettext(
                "Judged on {count:,} held-out row, which no tree has seen.",
                "Judged on all {count:,} held-out rows, which no tree has seen.",
                len(self.rows),
            )
        return ngettext(
            "Nothing is held out, so this is {count:,} training row. New rows tend to do worse.",
            "Nothing is held out, so these are all {count:,} training rows. "
            "New rows tend to do worse.",
            len(self.rows),
        )

    @cached_property
    def probabilities(self) -> np.ndarray:
        """(classes, places)"""
        return self.model.loss.probabilities(self.scores)

    @cached_property
    def losses(self) -> np.ndarray:
        return self.model.loss.slopes(self.targets, self.scores).losses

    @cached_property
    def errors(self) -> np.ndarray:
        """The target less the prediction, or the probability given to the wrong classes."""
        if not self.model.loss.classifies:
            return self.targets - self.predicted
        return 1 - self.probabilities[self.targets.astype(np.intp), np.arange(len(self.rows))]

    @property
    def error_name(self) -> str:
        is_class = self.model.loss.classifies
        return _("probability of a wrong class") if is_class else _("target − prediction")

    @property
    def orders(self) -> dict[str, str]:
        """The names that `table` takes, with their titles."""
        orders = _CLASS_ORDERS if self.model.loss.classifies else _NUMBER_ORDERS
        return {name: _(title) for name, title in orders.items()}

    def ranked(self, order: str = "largest") -> np.ndarray:
        """All places, the worst first. An order that this loss lacks counts as "largest"."""
        badness = self.losses if self.model.loss.classifies else np.abs(self.errors)
        match order if order in self.orders else "largest":
            case "too_high":
                badness = -self.errors
            case "too_low":
                badness = self.errors
            case "relative":
                with np.errstate(divide="ignore", invalid="ignore"):
                    badness = badness / np.abs(self.targets)  # 0 / 0 is no miss, and sorts last.
            case "unsure":
                badness = -self.probabilities.max(axis=0)
        return np.argsort(-badness, kind="stable")

    def table(self, order: str = "largest", page: range = range(100)) -> pd.DataFrame:
        """One page of the ranking, indexed by the row's number in the table."""
        places = self.ranked(order)[page.start : page.stop]
        if not self.model.loss.classifies:
            columns = {_("predicted"): self.predicted[places], _("error"): self.errors[places]}
            return self.describe(places, columns)
        names = np.array(self.model.class_names)[self.predicted[places]]
        return self.describe(
            places, {_("predicted"): names, _("p(actual)"): 1 - self.errors[places]}
        )

    def describe(self, places: np.ndarray, columns: dict[str, np.ndarray]) -> pd.DataFrame:
        """The target, `columns`, and then the features that matter most."""
        features = most_important(self.model)[:_FEATURES_SHOWN]
        table = row_table(self.model, self.rows[places], columns, features)
        names, count = list(table.columns), len(features)
        # All of these rows have one use, so that column is left out.
        return table[[names[count], *columns, *names[:count]]]
