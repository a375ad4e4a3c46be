"""One round's arithmetic, from the residuals to the update."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gbdt_core.explain.row_tables import row_table
from gbdt_core.explain.rule_wording import leaf_name
from gbdt_core.model.split_criterion import Gain, Step
from gbdt_core.model.trained_model import Model
from gbdt_core.model.tree_nodes import Node, Rule, Stop
from gbdt_core.wording.digits import Notation
from gbdt_core.wording.formulas import Expression, Number, Worked, call, work_out
from gbdt_core.wording.messages import N_, _, quoted, sentences

_EVERY_DIGIT = Notation(noise=0)  # A tiny probability is not rounding error.


def start_line(model: Model, output: int) -> Worked:
    if model.origin:
        formula: Expression = Number(model.ensemble.start[output], _("the stored starting value"))
    elif model.settings.start is None:
        targets = model.fit.targets[model.fit.training_rows]
        formula = model.method.start_formula(model.loss, targets, output)
    else:
        formula = Number(model.settings.start, _("the chosen starting value"))
    return work_out("f_0", formula, model.ensemble.start[output], model.notation.long)


def fitted_lines(model: Model, scores: np.ndarray, output: int, name: str) -> list[Worked]:
    """From one row's scores to its probability or prediction, unless f is that already."""
    loss = model.loss
    if not loss.fitted_symbol:
        return []
    formula, fitted = loss.fitted_formula(scores, output, name), loss.fitted(scores)[output]
    return [work_out(loss.fitted_symbol, formula, fitted, model.notation.long, _EVERY_DIGIT.long)]


def node_notation(model: Model, node: Node, residuals: np.ndarray) -> Notation:
    """A regression leaf's residuals may be nothing but rounding error. All others matter."""
    is_noise = node.stop is Stop.EQUAL_RESIDUALS and not model.loss.classifies
    return model.notation if is_noise else model.notation.telling_apart(residuals)


def meaning_of_y(model: Model, output: int) -> str:
    loss, target = model.loss, quoted(model.target)
    if loss.classifies:
        message = N_(
            "y is 1 where {target} is {name} and 0 elsewhere; "
            "f is the {score} of {name}, and {fitted} its probability."
        )
    elif loss.fitted_symbol:
        message = N_("y is {target}, {fitted} is its prediction, and f is the {score}.")
    else:
        message = N_("y is {target} and f is its prediction.")
    name = quoted(model.output_name(output))
    return _(
        message, target=target, name=name, score=_(loss.score_title), fitted=loss.fitted_symbol
    )


@dataclass(frozen=True)
class Side:
    is_left: bool
    rows: np.ndarray
    mean: float  # The value that the criterion would give it. In the classic method, the mean.
    mean_name: str
    score: float  # Its loss or its similarity.
    lines: list[Worked]  # The last gives the score.
    write: Notation


def _worked(step: Step, write: Notation) -> Worked:
    spell_result = write.long_loss if step.is_score else write.long
    return work_out(step.name, step.formula, step.value, write.long, spell_result)


class Round:
    """Rows are indexes into the model's dataset."""

    def __init__(self, model: Model, number: int, output: int = 0) -> None:
        self.model, self.number, self.output = model, number, output
        self.tree = model.tree(number, output)
        self.scores_before = model.fit.scores_after(number - 1)
        self.before = self.scores_before[output]
        self.slopes = model.fit.slopes_before(number)
        self.terms = model.fit.terms_before(number, output)
        self.residuals = self.terms.residuals
        self.write = node_notation(model, self.tree.root, self.residuals[model.fit.sample(number)])
        self.before_name, self.after_name = f"f_{number - 1}", f"f_{number}"
        self.residual_name = f"res_{number}"
        self.gradient_name, self.curvature_name = f"g_{number}", f"h_{number}"

    @cached_property
    def observed(self) -> np.ndarray:
        return self.model.loss.observed(self.model.fit.targets, self.output)

    @cached_property
    def fitted(self) -> np.ndarray:
        return self.model.loss.fitted(self.scores_before)[self.output].copy()

    @cached_property
    def leaf_numbers(self) -> np.ndarray:
        return self.tree.leaf_numbers(self.model.data.values)

    @cached_property
    def leaf_values(self) -> np.ndarray:
        return self.tree.leaf_values(self.model.data.values)

    @cached_property
    def after(self) -> np.ndarray:
        return self.before + self.model.ensemble.rate * self.leaf_values

    @property
    def derivatives(self) -> dict[str, np.ndarray]:
        """Every row's g and h by name, if the method uses them."""
        if not self.model.method.uses_gain:
            return {}
        return {
            self.gradient_name: 0.0 - self.residuals,
            self.curvature_name: self.terms.curvatures,
        }

    def rows_of(self, node: Node) -> np.ndarray:
        return self.model.fit.rows_of(self.number, node)

    def residual_lines(self, row: int) -> list[Worked]:
        name, loss, scores = self.before_name, self.model.loss, self.scores_before[:, row]
        formula = loss.residual_formula(self.observed[row], self.fitted[row], name)
        spell = _EVERY_DIGIT.long if loss.classifies else self.write.long
        residual = work_out(self.residual_name, formula, self.residuals[row], spell)
        lines = [*fitted_lines(self.model, scores, self.output, name), residual]
        if self.model.method.uses_gain:
            gradient = -Number(self.residuals[row], self.residual_name)
            curvature = self.model.method.curvature_formula(
                loss, self.fitted[row], self.slopes.leaf_inputs[self.output, row]
            )
            lines += [
                work_out(self.gradient_name, gradient, 0.0 - self.residuals[row], spell),
                work_out(
                    self.curvature_name, curvature, self.terms.curvatures[row], _EVERY_DIGIT.long
                ),
            ]
        return lines

    def sides(self, node: Node, rule: Rule) -> tuple[Side, Side]:
        rows = self.rows_of(node)
        write = node_notation(self.model, node, self.residuals[rows])
        is_left = rule.goes_left(self.model.data.values[rule.feature, rows])
        return self._side(True, rows[is_left], write), self._side(False, rows[~is_left], write)

    def _side(self, is_left: bool, rows: np.ndarray, write: Notation) -> Side:
        criterion, terms = self.model.criterion, self.terms.of(rows)
        name = criterion.value_name(is_left)
        if not len(rows):
            line = Worked(criterion.score_name(is_left), _("an empty sum"), "0", "0")
            return Side(is_left, rows, np.nan, name, 0.0, [line], write)
        steps = criterion.side_steps(terms, is_left, self.residual_name)
        lines = [_worked(step, write) for step in steps]
        return Side(is_left, rows, criterion.value(terms), name, steps[-1].value, lines, write)

    def total_line(self, sides: Sequence[Side]) -> Worked:
        """The number that decides: the total loss or the gain."""
        step = self.model.criterion.merit_step(*(self.terms.of(side.rows) for side in sides))

        def spell(value: float) -> str:
            return sides[0].write.long_loss(value if abs(value) > step.noise else 0.0)

        return work_out(step.name, step.formula, step.value, spell)

    def split_lines(self, node: Node, rule: Rule) -> list[Worked]:
        sides = self.sides(node, rule)
        return [*sides[0].lines, *sides[1].lines, self.total_line(sides)]

    def leaf_lines(self, leaf: Node) -> list[Worked]:
        """`leaf_line`. With gain, G and H come before it, and what libraries store after it."""
        criterion, rate = self.model.criterion, self.model.ensemble.rate
        if not isinstance(criterion, Gain) or not leaf.n_rows:
            return [self.leaf_line(leaf)]
        sums = criterion.sum_steps(self.terms.of(self.rows_of(leaf)))
        called = _("stored leaf value") if self.model.origin else _("leaf value")
        scaled = Number(rate, _("learning rate")) * Number(leaf.value, called)
        name = _("leaf {number} × rate", number=leaf.number)
        return [
            *(_worked(step, self.write) for step in sums),
            self.leaf_line(leaf),
            work_out(name, scaled, rate * leaf.value, self.write.long),
        ]

    def recomputed_leaf(self, leaf: Node) -> float:
        """The value that this table's rows would give it, or NaN if none reaches it."""
        if not leaf.n_rows:
            return np.nan
        rows, cap = self.rows_of(leaf), self.model.settings.max_step or np.inf
        if self.model.method.uses_gain:
            return float(np.clip(self.model.criterion.value(self.terms.of(rows)), -cap, cap))
        return self.model.fit.grow(self.number, self.output, rows, 0).root.value

    def leaf_line(self, leaf: Node) -> Worked:
        name, rows, value = leaf_name(leaf), self.rows_of(leaf), leaf.value
        if not len(rows):
            stored = Number(value, _("the stored value, as no row of this table reaches it"))
            return work_out(name, stored, value, self.write.long)
        if self.model.origin:
            message = N_("leaf {number} (stored: {value}), recomputed")
            name = _(message, number=leaf.number, value=self.write.short(value))
            value = self.recomputed_leaf(leaf)
        if isinstance(criterion := self.model.criterion, Gain):
            formula = criterion.value_formula(self.terms.of(rows))
        else:
            inputs = self.slopes.leaf_inputs[self.output, rows]
            formula = self.model.loss.leaf_formula(
                self.residuals[rows], inputs, self.residual_name, self.before_name
            )
        if (cap := self.model.settings.max_step) and abs(value) == cap:
            limit = Number(value, "−" * (value < 0) + _("leaf cap"))
            name = name if self.model.origin else _("leaf {number} (capped)", number=leaf.number)
            formula = call("min" if value > 0 else "max", formula, limit)
        return work_out(name, formula, value, self.write.long)

    @property
    def leaf_reason(self) -> str:
        """Why a leaf's value is found that way."""
        if not self.model.method.uses_gain:
            return _(self.model.loss.leaf_reason)
        return _(
            "G and H give a parabola that stands in for the leaf's loss, and −G / (H + λ) is its "
            "lowest point. λ pulls that towards 0, most where the cover H is small."
        )

    def update_line(self, row: int) -> Worked:
        return self.step_line(self.before[row], self.leaf_values[row])

    def step_line(self, before: float, leaf_value: float) -> Worked:
        rate = self.model.ensemble.rate
        step = Number(rate, _("learning rate")) * Number(leaf_value, _("leaf value"))
        formula = Number(before, self.before_name) + step
        return work_out(self.after_name, formula, before + rate * leaf_value, self.write.long)

    def residual_table(self, rows: np.ndarray, features: Sequence[int] = ()) -> pd.DataFrame:
        loss, columns = self.model.loss, {self.before_name: self.before[rows]}
        if loss.classifies:
            columns["y"] = self.observed[rows]
        if loss.fitted_symbol:
            columns[loss.fitted_symbol] = self.fitted[rows]
        columns[self.residual_name] = self.residuals[rows]
        columns |= {name: cells[rows] for name, cells in self.derivatives.items()}
        return row_table(self.model, rows, columns, features, self.number)

    def update_table(self, rows: np.ndarray) -> pd.DataFrame:
        model = self.model
        columns = {
            self.before_name: self.before[rows],
            _("leaf"): self.leaf_numbers[rows],
            _("leaf value"): self.leaf_values[rows],
            _("× rate"): model.ensemble.rate * self.leaf_values[rows],
            self.after_name: self.after[rows],
        }
        if model.loss.fitted_symbol:
            scores = model.fit.scores_after(self.number)[:, rows]
            columns[model.loss.fitted_symbol] = model.loss.fitted(scores)[self.output]
        return row_table(model, rows, columns, (), self.number)

    def loss_change(self) -> str:
        before, after = self.model.losses["training"].iloc[[self.number - 1, self.number]]
        change = _(
            "Round {round} takes the training rows' {loss} from {before} to {after}.",
            round=self.number,
            loss=_(self.model.loss.mean_title),
            before=self.write.loss(before),
            after=self.write.loss(after),
        )
        if not (sum_title := self.model.loss.sum_title):
            return change
        n_rows = len(self.model.fit.training_rows)
        summed = _(
            "Their {loss} goes from {before} to {after}.",
            loss=_(sum_title),
            before=self.write.loss(n_rows * before),
            after=self.write.loss(n_rows * after),
        )
        return sentences(change, summed)

    def loss_around(self, row: int) -> tuple[np.ndarray, np.ndarray, float]:
        """One row's loss as its score varies: the scores, their losses, and its loss now."""
        loss, score = self.model.loss, self.before[row]
        if loss.fitted_symbol:
            centre, reach = score, 3.0
        else:
            centre, reach = self.observed[row], 1.5 * abs(self.observed[row] - score) or 1.0
        scores = np.repeat(self.scores_before[:, [row]], 81, axis=1)
        scores[self.output] = np.linspace(centre - reach, centre + reach, 81)
        losses = loss.slopes(np.full(81, self.model.fit.targets[row]), scores).losses
        now = self.slopes.losses[row]
        return scores[self.output], loss.slope_factor * losses, loss.slope_factor * now
