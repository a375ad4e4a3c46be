"""How one row's prediction adds up."""

from collections.abc import Iterable
from functools import cached_property, partial
from itertools import pairwise

import numpy as np
import pandas as pd

from gbdt_core.digits import fixed, rounded, usual_decimals
from gbdt_core.engine.flat_trees import path_to
from gbdt_core.engine.losses import LogLoss
from gbdt_core.explain.rounds import probability_line
from gbdt_core.explain.rows import beside
from gbdt_core.explain.rules import branch_taken, rule_of
from gbdt_core.formulas import Number, Worked, total, work_out
from gbdt_core.model import Model

_LEAVES_WRITTEN = 10


class Receipt:
    def __init__(self, model: Model, values: np.ndarray, output: int | None = None) -> None:
        """`values` is one encoded row. Of many classes, the default is the predicted one."""
        self.scores = model.score(values[:, None])[:, 0]
        output = int(self.scores.argmax()) if output is None else output
        self.model, self.values, self.output = model, values, output
        self.write = model.notation
        self.leaves = model.leaves_of(values, output)
        self.start = float(model.booster.start[output])
        self.steps = model.settings.learning_rate * self.leaves["value"]
        self.totals = np.cumsum(np.r_[self.start, self.steps])

    @property
    def prediction(self) -> str:
        model = self.model
        if not isinstance(model.loss, LogLoss):
            return self.write.short(self.totals[-1])
        return model.class_names[int(model.loss.probabilities(self.scores).argmax())]

    @property
    def subject(self) -> str:
        """What its steps add up to."""
        model = self.model
        if not model.class_names:
            return model.target
        return f"{model.loss.score_title} of {model.output_title(self.output)}"

    @cached_property
    def decimals(self) -> int:
        """Enough that adding up the printed leaves by hand gives the printed result."""
        score, rate = self.totals[-1], self.model.settings.learning_rate
        shown = max(
            usual_decimals(score if abs(score) > self.write.noise else 1), self.write.least_decimals
        )
        for decimals in range(max(shown + 3, 0), max(shown, 0) + 12):
            by_hand = (
                rounded(self.start, decimals) + rate * rounded(self.leaves["value"], decimals).sum()
            )
            if self.write.short(by_hand) == self.write.short(score):
                break
        return decimals

    def path(self, tree_number: int) -> str:
        tree = self.model.tree(tree_number, self.output)
        reasons = []
        for parent, child in pairwise(path_to(int(self.leaves["number"][tree_number - 1]))):
            rule = rule_of(tree, tree.find(parent))
            reasons.append(
                branch_taken(self.model, rule, self.values[rule.feature], child % 2 == 0)
            )
        return " → ".join(reasons) or "the tree is one leaf"

    def table(self, trees: Iterable[int]) -> pd.DataFrame:
        """Tree 0 stands for f_0."""
        lines = {
            f"tree {tree}" if tree else "f_0": (
                (
                    self.leaves["value"][tree - 1],
                    self.steps[tree - 1],
                    self.totals[tree],
                    self.path(tree),
                )
                if tree
                else (np.nan, np.nan, self.start, "the start, the same for every row")
            )
            for tree in trees
        }
        names = ["leaf value", "× rate", "running total", "path"]
        return pd.DataFrame.from_dict(lines, "index", columns=names).rename_axis("step")

    def lines(self) -> list[Worked]:
        model, name = self.model, f"f_{len(self.leaves)}"
        leaves = total(self.leaves["value"], _LEAVES_WRITTEN).called("sum of the leaf values")
        steps = Number(model.settings.learning_rate, "learning rate") * leaves
        formula, spell = Number(self.start, "f_0") + steps, partial(fixed, decimals=self.decimals)
        line = work_out(name, formula, self.totals[-1], spell, self.write.short)
        return [line, *probability_line(model, self.scores, self.output, name)]

    def by_feature(self) -> tuple[float, pd.Series]:
        """A baseline and each feature's part, largest first. Together they are the score.

        Each split on the row's path is credited with the change in value from node to child.
        """
        model, parts, roots = self.model, np.zeros(len(self.values)), 0.0
        for number, leaf in enumerate(self.leaves["number"].tolist(), 1):
            nodes = model.tree(number, self.output).nodes
            path = [0]
            for child in path_to(leaf)[1:]:
                path.append(int(nodes["left"][path[-1]]) + child % 2)
            values = nodes["value"][path]
            np.add.at(parts, nodes["feature"][path[:-1]], np.diff(values))
            roots += values[0]
        rate = model.settings.learning_rate
        series = pd.Series(rate * parts, model.features)
        return self.start + rate * roots, series[parts != 0].sort_values(key=abs, ascending=False)


def predictions(model: Model, rows: pd.DataFrame, values: np.ndarray) -> pd.DataFrame:
    """The rows as they came, then what the model predicts for them."""
    scores = model.score(values)
    ours = {f"predicted {model.target}": model.decide(scores)}
    if isinstance(model.loss, LogLoss):
        chances = model.loss.probabilities(scores)
        ours |= {f"p({name})": each for name, each in zip(model.class_names, chances, strict=True)}
    return pd.DataFrame(beside({name: rows[name].array for name in rows.columns}, ours))
