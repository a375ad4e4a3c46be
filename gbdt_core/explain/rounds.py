"""One round's arithmetic, from the residuals to the update."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gbdt_core.digits import Notation
from gbdt_core.engine.flat_trees import Node, Stop
from gbdt_core.engine.losses import LogLoss
from gbdt_core.errors import quoted
from gbdt_core.explain.rows import row_table
from gbdt_core.formulas import Number, Worked, call, mean, squared_distances, work_out
from gbdt_core.model import Model
from gbdt_core.splits import Rule


def start_line(model: Model, output: int) -> Worked:
    booster = model.booster
    formula = model.loss.start_formula(booster.targets[booster.training_rows], output)
    return work_out("f_0", formula, booster.start[output], model.notation.long)


def probability_line(model: Model, scores: np.ndarray, output: int, name: str) -> list[Worked]:
    """From one row's scores to its probability, if the model classifies."""
    loss = model.loss
    if not isinstance(loss, LogLoss):
        return []
    formula, chance = loss.probability_formula(scores, output, name), loss.fitted(scores)[output]
    return [work_out("p", formula, chance, model.notation.long, Notation(noise=0).long)]


def node_notation(model: Model, node: Node, residuals: np.ndarray) -> Notation:
    """A regression leaf's residuals may be nothing but rounding error. All others matter."""
    is_noise = node["stop"] == Stop.EQUAL_RESIDUALS and not model.class_names
    return model.notation if is_noise else model.notation.telling_apart(residuals)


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
    write: Notation


class Round:
    """Rows are indexes into the model's dataset."""

    def __init__(self, model: Model, number: int, output: int = 0) -> None:
        self.model, self.number, self.output = model, number, output
        self.tree = model.tree(number, output)
        self.scores_before = model.scores_after(number - 1)
        self.before = self.scores_before[output]
        self.slopes = model.slopes_before(number)
        self.residuals = self.slopes.residuals[output]
        fitted_to = self.residuals[model.booster.sample(number)]
        self.write = node_notation(model, self.tree.nodes[0], fitted_to)
        self.before_name, self.after_name = f"f_{number - 1}", f"f_{number}"
        self.residual_name = f"res_{number}"

    @cached_property
    def observed(self) -> np.ndarray:
        return self.model.loss.observed(self.model.booster.targets, self.output)

    @cached_property
    def fitted(self) -> np.ndarray:
        return self.model.loss.fitted(self.scores_before)[self.output].copy()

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
        name, loss, scores = self.before_name, self.model.loss, self.scores_before[:, row]
        formula = loss.residual_formula(self.observed[row], self.fitted[row], name)
        spell = Notation(noise=0).long if self.model.class_names else self.write.long
        residual = work_out(self.residual_name, formula, self.residuals[row], spell)
        return [*probability_line(self.model, scores, self.output, name), residual]

    def sides(self, node: int, rule: Rule) -> tuple[Side, Side]:
        rows = self.rows_of(node)
        write = node_notation(self.model, self.tree.find(node), self.residuals[rows])
        is_left = rule.goes_left(self.model.data.values[rule.feature, rows])
        return self._side("left", rows[is_left], write), self._side("right", rows[~is_left], write)

    def _side(self, name: str, rows: np.ndarray, write: Notation) -> Side:
        residuals, res = self.residuals[rows], self.residual_name
        if not len(rows):
            line = Worked(f"{name} loss", "an empty sum", "0", "0")
            return Side(name, rows, np.nan, 0.0, [line], write)
        centre = float(residuals[0] + (residuals - residuals[0]).mean())
        loss = float(np.square(residuals - centre).sum())
        squares = squared_distances(residuals, centre).called(f"sum of ({res} − {name} mean)²")
        average = mean(residuals).called(f"sum of {res} / rows")
        lines = [
            work_out(f"{name} mean", average, centre, write.long),
            work_out(f"{name} loss", squares, loss, write.long, write.long_loss),
        ]
        return Side(name, rows, centre, loss, lines, write)

    def total_line(self, sides: Sequence[Side]) -> Worked:
        left, right = sides
        formula = Number(left.loss, "left loss") + Number(right.loss, "right loss")
        return work_out("total", formula, left.loss + right.loss, left.write.long_loss)

    def leaf_line(self, leaf: Node) -> Worked:
        name, rows, value = (
            f"leaf {leaf['number']}",
            self.rows_of(int(leaf["number"])),
            leaf["value"],
        )
        formula = self.model.loss.leaf_formula(
            self.residuals[rows],
            self.slopes.leaf_inputs[self.output, rows],
            self.residual_name,
            self.before_name,
        )
        if (cap := self.model.settings.max_step) and abs(value) == cap:
            limit = Number(value, "leaf cap" if value > 0 else "−leaf cap")
            name, formula = f"{name} (capped)", call("min" if value > 0 else "max", formula, limit)
        return work_out(name, formula, value, self.write.long)

    def update_line(self, row: int) -> Worked:
        return self.step_line(self.before[row], self.leaf_values[row])

    def step_line(self, before: float, leaf_value: float) -> Worked:
        rate = self.model.settings.learning_rate
        step = Number(rate, "learning rate") * Number(leaf_value, "leaf value")
        formula = Number(before, self.before_name) + step
        return work_out(self.after_name, formula, before + rate * leaf_value, self.write.long)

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
