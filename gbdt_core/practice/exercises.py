"""One round as a series of questions."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from gbdt_core.explain.round_arithmetic import Round, fitted_lines, start_line
from gbdt_core.explain.row_tables import all_rows, row_table
from gbdt_core.explain.rule_wording import cells_of, leaf_name
from gbdt_core.model.trained_model import Model
from gbdt_core.practice import slips
from gbdt_core.practice.questions import (
    NumberQuestion,
    Question,
    Slip,
    Topic,
    tolerance_of,
)
from gbdt_core.practice.split_questions import split_questions
from gbdt_core.tables.typed_columns import Role
from gbdt_core.wording.formulas import Worked
from gbdt_core.wording.messages import N_, _, sentences


class Exercise:
    """The last round of a small model."""

    def __init__(self, model: Model, output: int, seed: int, note: str = "") -> None:
        self.model, self.output, self.note, self.seed = model, output, note, seed
        self.step = Round(model, model.n_trees, output)
        self._rows, self._rate = all_rows(model), model.ensemble.rate
        self._row_labels = [_("row {number}", number=row + 1) for row in self._rows]

    @cached_property
    def questions(self) -> list[Question]:
        return [
            *[self._start()] * (self.model.settings.start is None),  # A chosen one is given.
            *(self._derivatives() if self.model.method.uses_gain else [self._residuals()]),
            *split_questions(self.step, self.seed),
            self._leaf_values(),
            self._update(),
            self._new_row(),
        ]

    def checksum(self, n_answered: int) -> int:
        """Progress stands for as long as the steps that were done are still the same."""
        done = [question.numbers for question in self.questions[:n_answered]]
        return zlib.crc32(ascii(done).encode()) % 10_000 if done else 0

    def table(self, n_answered: int) -> pd.DataFrame:
        """The table, with a column for each result that the learner has reached."""
        step, loss = self.step, self.model.loss
        done, columns = [question.topic for question in self.questions[:n_answered]], {}
        if done or step.number > 1 or self.model.settings.start is not None:
            names = self.model.class_names if loss.is_multiclass else [""]
            for name, scores in zip(names, step.scores_before, strict=True):
                columns[f"{step.before_name} {name}".strip()] = scores
        if Topic.RESIDUALS in done or Topic.GRADIENTS in done:
            columns |= {loss.fitted_symbol: step.fitted} if loss.fitted_symbol else {}
            columns[step.residual_name] = step.residuals
        for topic, (name, cells) in zip(
            (Topic.GRADIENTS, Topic.CURVATURES), step.derivatives.items(), strict=False
        ):
            columns |= {name: cells} if topic in done else {}
        if self.shows_tree(n_answered):
            columns[_("leaf")] = step.leaf_numbers
        if Topic.LEAVES in done:
            columns[_("leaf value")] = step.leaf_values
        if Topic.UPDATE in done:
            columns[step.after_name] = step.after
        return row_table(self.model, self._rows, columns, range(len(self.model.features)))

    def shows_tree(self, n_answered: int) -> bool:
        return n_answered >= [question.topic for question in self.questions].index(Topic.LEAVES)

    def shows_leaf_values(self, n_answered: int) -> bool:
        return self.shows_tree(n_answered - 1)

    def _start(self) -> Question:
        model = self.model
        right, line = model.ensemble.start[[self.output]], start_line(model, self.output)
        errors = np.ones(1) / 2 if model.loss.fitted_symbol else self.step.observed - right
        return NumberQuestion(
            Topic.START,
            _("What is f_0, the constant that the model starts from?"),
            _in_symbols([line]),
            [line],
            ["f_0"],
            right,
            tolerance_of(errors),
            slips.of_start(self.step),
        )

    def _residuals(self) -> Question:
        step = self.step
        return NumberQuestion(
            Topic.RESIDUALS,
            _("What is each row's residual {name}?", name=step.residual_name),
            _in_symbols(step.residual_lines(0)),
            [_for_row(line, row) for row in self._rows for line in step.residual_lines(row)],
            self._row_labels,
            step.residuals,
            tolerance_of(step.residuals),
            slips.of_residuals(step),
        )

    def _derivatives(self) -> list[Question]:
        step = self.step
        gradients, curvatures = step.derivatives.values()
        lines = [[_for_row(line, row) for line in step.residual_lines(row)] for row in self._rows]
        *to_gradient, to_curvature = step.residual_lines(0)
        return [
            NumberQuestion(
                Topic.GRADIENTS,
                _("What is each row's slope {name}?", name=step.gradient_name),
                _in_symbols(to_gradient),
                [line for of_row in lines for line in of_row[:-1]],
                self._row_labels,
                gradients,
                tolerance_of(gradients),
                slips.of_gradients(step),
            ),
            NumberQuestion(
                Topic.CURVATURES,
                _("What is each row's curvature {name}?", name=step.curvature_name),
                _in_symbols([to_curvature]),
                [of_row[-1] for of_row in lines],
                self._row_labels,
                curvatures,
                tolerance_of(curvatures),
                slips.of_curvatures(step),
            ),
        ]

    def _leaf_values(self) -> Question:
        leaves, cap = self.step.tree.leaves, self.model.settings.max_step
        worked = [line for leaf in leaves for line in self.step.leaf_lines(leaf)]
        right, symbols = (
            np.array([leaf.value for leaf in leaves]),
            self.step.leaf_line(leaves[0]).symbols,
        )
        return NumberQuestion(
            Topic.LEAVES,
            _(
                "What is each leaf's value, capped at ±{cap:g} and before the learning rate?",
                cap=cap,
            )
            if cap
            else _("What is each leaf's value, before the learning rate?"),
            _("A leaf's value = {formula}, over the rows in that leaf.", formula=symbols),
            worked,
            [leaf_name(leaf) for leaf in leaves],
            right,
            tolerance_of(right),
            slips.of_leaves(self.step),
        )

    def _update(self) -> Question:
        step = self.step
        return NumberQuestion(
            Topic.UPDATE,
            _("What is each row's {name}?", name=step.after_name),
            _in_symbols([step.update_line(0)]),
            [_for_row(step.update_line(row), row) for row in self._rows],
            self._row_labels,
            step.after,
            tolerance_of(self._rate * step.leaf_values, 2),
            slips.of_update(step),
        )

    def _unseen_row(self) -> np.ndarray:
        """Cells of different rows. It lies on the root's threshold, where < and ≤ part ways."""
        table, root = self.model.data.values, self.step.tree.root.rule
        features = np.arange(len(table))
        for shift in self._rows:
            values = table[features, (self.seed + shift + features) % len(self._rows)]
            if np.isfinite(root.threshold):
                values[root.feature] = root.threshold
            if not (table == values[:, None]).all(axis=0).any():
                break
        return values

    def _new_row(self) -> Question:
        model, step, loss, row = self.model, self.step, self.model.loss, self._unseen_row()
        before = model.ensemble.staged_scores(row[:, None], [step.number - 1])[0, self.output]
        is_category = [feature.kind is Role.CATEGORY for feature in model.ensemble.features]
        wrong_way = np.inf if model.method.or_equal else -np.inf
        nudged = np.where(is_category, row, np.nextafter(row, wrong_way))
        leaf_value, other_value = (step.tree.leaf_of(each).value for each in (row, nudged))
        right = before + self._rate * leaf_value
        wrong = [
            (slips.threshold_slip(step), before + self._rate * other_value),
            *slips.of_step(before, np.array([leaf_value]), self._rate),
        ]
        worked, asked = [step.step_line(before[0], leaf_value)], step.after_name
        question = _("What is its {name} after this round?", name=asked)
        tolerance = tolerance_of(self._rate * step.leaf_values, 2)
        if loss.classifies and not loss.is_multiclass:
            worked += fitted_lines(model, right, 0, step.after_name)
            wrong = [
                *((slip, loss.fitted(score)) for slip, score in wrong),
                (Slip.PROBABILITY_MIX, right),
            ]
            right, asked, tolerance = loss.fitted(right), loss.fitted_symbol, 0.002
            question = _("What is its probability {name} after this round?", name=asked)
        given = _(
            N_("A new row has {cells}, and its {name} is {value}.")
            if step.number > 1
            else N_("A new row has {cells}."),  # Its f_0 is the first question's answer.
            cells=cells_of(model, row),
            name=step.before_name,
            value=step.write.long(before[0]),
        )
        hint = sentences(_("Follow the tree to the row's leaf."), _in_symbols(worked))
        return NumberQuestion(
            Topic.NEW_ROW,
            sentences(given, question),
            hint,
            worked,
            [asked],
            right,
            tolerance,
            wrong,
        )


def _in_symbols(lines: Sequence[Worked]) -> str:
    return "; ".join(f"{line.name} = {line.symbols}" for line in lines) + "."


def _for_row(line: Worked, row: int) -> Worked:
    return replace(line, name=_("{name} of row {number}", name=line.name, number=row + 1))
