"""One round's arithmetic, from the residuals to the update."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gbdt_core.engine.flat_trees import Node
from gbdt_core.engine.losses import LogLoss
from gbdt_core.errors import quoted
from gbdt_core.explain.notation import Notation, Worked
from gbdt_core.explain.rows import row_table
from gbdt_core.model import Model
from gbdt_core.splits import Rule


def start_line(model: Model, output: int) -> Worked:
    booster, write = model.booster, Notation.of(model)
    numbers = model.loss.write_start(booster.targets[booster.training_rows], output, write)
    return Worked("f_0", model.loss.start_formula, numbers, write.long(booster.start[output]))


def probability_line(model: Model, scores: np.ndarray, output: int, name: str) -> list[Worked]:
    """From one row's scores to its probability, if the model classifies."""
    loss, write = model.loss, Notation.of(model)
    if not isinstance(loss, LogLoss):
        return []
    numbers = loss.write_probability(scores, output, write)
    result = write.long(loss.fitted(scores)[output])
    return [Worked("p", loss.probability_formula.format(f=name), numbers, result)]


def meaning_of_y(model: Model, output: int) -> str:
    if model.classes is None:
        return f"y is {quoted(model.target)} and f is its prediction."
    name = quoted(model.output_name(output))
    return (
        f"y is 1 where {quoted(model.target)} is {name} and 0 elsewhere; "
        f"f is the {model.loss.score_title} of {name}, and p its probability."
    )


@dataclass(frozen=True)
class Side:
    name: str
    rows: np.ndarray
    mean: float
    loss: float
    lines: list[Worked]


class Round:
    """Rows are indexes into the model's dataset."""

    def __init__(self, model: Model, number: int, output: int = 0) -> None:
        self.model, self.number, self.output = model, number, output
        self.tree = model.tree(number, output)
        self.write = Notation.of(model)
        self.scores_before = model.scores_after(number - 1)
        self.before = self.scores_before[output]
        self.slopes = model.slopes_before(number)
        self.residuals = self.slopes.residuals[output]
        self.before_name, self.after_name = f"f_{number - 1}", f"f_{number}"
        self.residual_name = f"res_{number}"

    @cached_property
    def observed(self) -> np.ndarray:
        return self.model.loss.observed(self.model.booster.targets)[self.output]

    @cached_property
    def fitted(self) -> np.ndarray:
        return self.model.loss.fitted(self.scores_before)[self.output]

    @cached_property
    def leaves(self) -> np.ndarray:
        """Each row's index in the tree's nodes."""
        return self.tree.leaves(self.model.data.values)

    @cached_property
    def leaf_values(self) -> np.ndarray:
        return self.tree.nodes["value"][self.leaves]

    @cached_property
    def after(self) -> np.ndarray:
        return self.before + self.model.settings.learning_rate * self.leaf_values

    def rows_of(self, node: int) -> np.ndarray:
        return self.model.node_rows(self.number, node, self.output)

    def residual_lines(self, row: int) -> list[Worked]:
        loss = self.model.loss
        residual = Worked(
            self.residual_name,
            loss.residual_formula.format(f=self.before_name),
            loss.write_residual(self.observed[row], self.fitted[row], self.write),
            self.write.long(self.residuals[row]),
        )
        scores = self.scores_before[:, row]
        return [*probability_line(self.model, scores, self.output, self.before_name), residual]

    def sides(self, node: int, rule: Rule) -> tuple[Side, Side]:
        rows = self.rows_of(node)
        is_left = rule.goes_left(self.model.data.values[rule.feature, rows])
        return self._side("left", rows[is_left]), self._side("right", rows[~is_left])

    def _side(self, name: str, rows: np.ndarray) -> Side:
        write, residuals = self.write, self.residuals[rows]
        if not len(rows):
            return Side(name, rows, np.nan, 0.0, [Worked(f"{name} loss", "an empty sum", "0", "0")])
        mean = float(residuals.mean())
        loss = float(np.square(residuals - mean).sum())
        lines = [
            Worked(
                f"{name} mean",
                f"sum of {self.residual_name} / rows",
                f"{write.total(residuals)} / {len(rows)}",
                write.long(mean),
            ),
            Worked(
                f"{name} loss",
                f"sum of ({self.residual_name} − {name} mean)²",
                write.squares(residuals),
                write.loss(loss, 2),
            ),
        ]
        return Side(name, rows, mean, loss, lines)

    def total_line(self, sides: Sequence[Side]) -> Worked:
        numbers = " + ".join(self.write.loss(side.loss, 2) for side in sides)
        total = self.write.loss(sum(side.loss for side in sides), 2)
        return Worked("total", "left loss + right loss", numbers, total)

    def leaf_line(self, leaf: Node) -> Worked:
        loss, rows = self.model.loss, self.rows_of(int(leaf["number"]))
        inputs = self.slopes.leaf_inputs[self.output, rows]
        return Worked(
            f"leaf {leaf['number']}",
            loss.leaf_formula.format(res=self.residual_name, f=self.before_name),
            loss.write_leaf(self.residuals[rows], inputs, self.write),
            self.write.long(leaf["value"]),
        )

    def update_line(self, row: int) -> Worked:
        return self.step_line(self.before[row], self.leaf_values[row])

    def step_line(self, before: float, leaf_value: float) -> Worked:
        rate, write = self.model.settings.learning_rate, self.write
        return Worked(
            self.after_name,
            f"{self.before_name} + learning rate × leaf value",
            f"{write.long(before)} + {rate:g} × {write.term(leaf_value)}",
            write.long(before + rate * leaf_value),
        )

    def residual_table(self, rows: np.ndarray, features: Sequence[int] = ()) -> pd.DataFrame:
        columns = {self.before_name: self.before[rows]}
        if self.model.classes is not None:
            columns |= {"y": self.observed[rows], "p": self.fitted[rows]}
        columns[self.residual_name] = self.residuals[rows]
        return row_table(self.model, rows, columns, features, self.number)

    def update_table(self, rows: np.ndarray) -> pd.DataFrame:
        columns = {
            self.before_name: self.before[rows],
            "leaf": self.tree.nodes["number"][self.leaves[rows]].astype(int),
            "leaf value": self.leaf_values[rows],
            "× rate": self.model.settings.learning_rate * self.leaf_values[rows],
            self.after_name: self.after[rows],
        }
        if self.model.classes is not None:
            scores = self.model.scores_after(self.number)[:, rows]
            columns["p"] = self.model.loss.fitted(scores)[self.output]
        return row_table(self.model, rows, columns, (), self.number)

    def loss_change(self) -> str:
        before, after = self.model.losses["training"].iloc[[self.number - 1, self.number]]
        return (
            f"Round {self.number} takes the training rows' {self.model.loss.mean_title} from "
            f"{self.write.loss(before)} to {self.write.loss(after)}."
        )

    def loss_around(self, row: int) -> tuple[np.ndarray, np.ndarray, float]:
        """One row's loss as its score varies: the scores, their losses, and its loss now."""
        loss, score = self.model.loss, self.before[row]
        if self.model.classes is None:
            centre, reach = self.observed[row], 1.5 * abs(self.observed[row] - score) or 1.0
        else:
            centre, reach = score, 3.0
        scores = np.repeat(self.scores_before[:, [row]], 81, axis=1)
        scores[self.output] = np.linspace(centre - reach, centre + reach, 81)
        losses = loss.slopes(np.full(81, self.model.booster.targets[row]), scores).losses
        return (
            scores[self.output],
            loss.slope_factor * losses,
            loss.slope_factor * self.slopes.losses[row],
        )
