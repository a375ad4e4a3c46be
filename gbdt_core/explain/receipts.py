"""How one row's prediction adds up."""

from collections.abc import Iterable
from functools import cached_property, partial
from itertools import pairwise

import numpy as np
import pandas as pd

from gbdt_core.explain.round_arithmetic import fitted_lines
from gbdt_core.explain.row_tables import beside
from gbdt_core.explain.rule_wording import branch_taken, brief_value_text
from gbdt_core.model.trained_model import Model
from gbdt_core.wording.digits import fixed, rounded, usual_decimals
from gbdt_core.wording.formulas import Number, Worked, total, work_out
from gbdt_core.wording.messages import _

_LEAVES_WRITTEN = 10


def score_name(model: Model, output: int) -> str:
    """What f is, such as "height" or "log-odds of Gentoo"."""
    if not model.loss.fitted_symbol:
        return model.target
    subject = model.output_title(output) or model.target
    return _("{score} of {subject}", score=_(model.loss.score_title), subject=subject)


class Receipt:
    def __init__(self, model: Model, values: np.ndarray, output: int | None = None) -> None:
        """`values` is one encoded row. Of many classes, the default is the predicted one."""
        self.scores = model.score(values[:, None])[:, 0]
        output = int(self.scores.argmax()) if output is None else output
        self.model, self.values, self.output = model, values, output
        self.write = model.notation
        self.leaves = model.leaves_of(values, output)
        self.start = float(model.ensemble.start[output])
        self.leaf_values = np.array([leaf.value for leaf in self.leaves])
        self.steps = model.ensemble.rate * self.leaf_values
        self.totals = np.cumsum(np.r_[self.start, self.steps])

    @property
    def prediction(self) -> str:
        predicted = self.model.loss.predicted(self.scores[:, None])[0]
        classifies = self.model.loss.classifies
        return self.model.class_names[predicted] if classifies else self.write.short(predicted)

    @property
    def subject(self) -> str:
        """What its steps add up to."""
        return score_name(self.model, self.output)

    @cached_property
    def decimals(self) -> int:
        """Enough that adding up the printed leaves by hand gives the printed result."""
        score, rate = self.totals[-1], self.model.ensemble.rate
        shown = max(
            usual_decimals(score if abs(score) > self.write.noise else 1), self.write.least_decimals
        )
        for decimals in range(max(shown + 3, 0), max(shown, 0) + 12):
            by_hand = (
                rounded(self.start, decimals) + rate * rounded(self.leaf_values, decimals).sum()
            )
            if self.write.short(by_hand) == self.write.short(score):
                break
        return decimals

    def path(self, tree_number: int) -> str:
        reasons = []
        for parent, child in pairwise(self.leaves[tree_number - 1].path):
            rule = parent.rule
            reasons.append(branch_taken(self.model, rule, self.values[rule.feature], child.is_left))
        return " → ".join(reasons) or _("the tree is one leaf")

    def table(self, trees: Iterable[int]) -> pd.DataFrame:
        """Tree 0 stands for f_0."""
        lines = {}
        for tree in trees:
            if tree:
                numbers = self.leaf_values[tree - 1], self.steps[tree - 1], self.totals[tree]
                lines[_("tree {number}", number=tree)] = (*numbers, self.path(tree))
            else:
                lines["f_0"] = (np.nan, np.nan, self.start, _("the start, the same for every row"))
        names = [_("leaf value"), _("× rate"), _("running total"), _("path")]
        return pd.DataFrame.from_dict(lines, "index", columns=names).rename_axis(_("step"))

    def lines(self) -> list[Worked]:
        model, name = self.model, f"f_{len(self.leaves)}"
        leaves = total(self.leaf_values, _LEAVES_WRITTEN).called(_("sum of the leaf values"))
        steps = Number(model.ensemble.rate, _("learning rate")) * leaves
        formula, spell = Number(self.start, "f_0") + steps, partial(fixed, decimals=self.decimals)
        line = work_out(name, formula, self.totals[-1], spell, self.write.short)
        return [line, *fitted_lines(model, self.scores, self.output, name)]

    def by_feature(self) -> tuple[float, pd.Series]:
        """A baseline and the SHAP values other than 0, largest first. They add up to the score."""
        model = self.model
        baseline, parts = model.ensemble.contributions(
            self.values[:, None], self.output, model.n_trees_used
        )
        series = pd.Series(parts[:, 0], model.features)
        return baseline, series[series != 0].sort_values(key=abs, ascending=False, kind="stable")

    def cell(self, name: str) -> str:
        """The row's own value of a feature, in few digits."""
        feature = self.model.features.index(name)
        described, value = self.model.ensemble.features[feature], self.values[feature]
        return brief_value_text(described, value)


def predictions(model: Model, rows: pd.DataFrame, values: np.ndarray) -> pd.DataFrame:
    """The rows as they came, then what the model predicts for them."""
    scores = model.score(values)
    ours = {_("predicted {target}", target=model.target): model.decide(scores)}
    if model.loss.classifies:
        chances = model.loss.probabilities(scores)
        ours |= {f"p({name})": each for name, each in zip(model.class_names, chances, strict=True)}
    return pd.DataFrame(beside({name: rows[name].array for name in rows.columns}, ours))
