"""One round as a series of questions. Slips are worked out by redoing the step the wrong way."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from gbdt_core.engine.losses import AbsoluteError, SquaredError
from gbdt_core.explain.candidates import SplitSummary
from gbdt_core.explain.questions import (
    ChoiceQuestion,
    NumberQuestion,
    Question,
    Slip,
    round_up,
    tolerance_for,
)
from gbdt_core.explain.rounds import Round, probability_line, start_line
from gbdt_core.explain.rows import all_rows, row_table
from gbdt_core.explain.rules import describe, rule_of, value_text
from gbdt_core.formulas import Worked
from gbdt_core.model import Model
from gbdt_core.splits import Rule

Slips = list[tuple[Slip, np.ndarray]]

RESIDUALS, BEST_SPLIT, LEAVES, UPDATE = "Residuals", "Best split", "Leaf values", "Update"


def _sum_of_squares(values: np.ndarray) -> float:
    return float(np.square(values - values.mean()).sum()) if len(values) else 0.0


def _variance(values: np.ndarray) -> float:
    return _sum_of_squares(values) / max(len(values), 1)


def _sample_variance(values: np.ndarray) -> float:
    return _sum_of_squares(values) / max(len(values) - 1, 1)


class Exercise:
    """The last round of a small model."""

    def __init__(self, model: Model, output: int, seed: int, note: str = "") -> None:
        self.model, self.output, self.note, self._seed = model, output, note, seed
        self.step = Round(model, model.n_trees, output)
        self._rows = all_rows(model)
        self._row_labels = [f"row {row + 1}" for row in self._rows]
        self._rate = model.settings.learning_rate
        self._classifies = model.classes is not None
        self._summary = SplitSummary(model, model.n_trees, 1, output, most=200)
        in_table_order = sorted(zip(self._summary.places, self._summary.candidates, strict=True))
        self._candidates = [each for _, each in in_table_order if each.is_allowed]
        self._leaves = np.sort(
            self.step.tree.nodes[self.step.tree.nodes["stop"] > 0], order="number"
        )

    @cached_property
    def questions(self) -> list[Question]:
        splits = [self._candidate(), self._best_split()] if self._summary.winner else []
        return [
            self._start(),
            self._residuals(),
            *splits,
            self._leaf_values(),
            self._update(),
            self._new_row(),
        ]

    def checksum(self, n_answered: int) -> int:
        """Progress stands for as long as the steps that were done are still the same."""
        done = [question.prompt + question.solution for question in self.questions[:n_answered]]
        return zlib.crc32("".join(done).encode()) % 10_000

    def table(self, n_answered: int) -> pd.DataFrame:
        """The table, with a column for each result that the learner has reached."""
        step, done = self.step, [question.title for question in self.questions[:n_answered]]
        columns = {}
        if done or step.number > 1:
            names = self.model.class_names if self.model.loss.n_outputs > 1 else [""]
            for name, scores in zip(names, step.scores_before, strict=True):
                columns[f"{step.before_name} {name}".strip()] = scores
        if RESIDUALS in done:
            columns |= {"p": step.fitted} if self._classifies else {}
            columns[step.residual_name] = step.residuals
        if self.shows_tree(n_answered):
            columns["leaf"] = step.tree.nodes["number"][step.leaves].astype(int)
        if LEAVES in done:
            columns["leaf value"] = step.leaf_values
        if UPDATE in done:
            columns[step.after_name] = step.after
        return row_table(self.model, self._rows, columns, range(len(self.model.features)))

    def shows_tree(self, n_answered: int) -> bool:
        return n_answered >= [question.title for question in self.questions].index(LEAVES)

    def shows_leaf_values(self, n_answered: int) -> bool:
        return self.shows_tree(n_answered - 1)

    def _tolerance(self, values: np.ndarray, digits: int = 3) -> float:
        return tolerance_for(float(np.abs(values).max()), digits)

    def _wrong_residuals(self) -> Iterator[tuple[Slip, np.ndarray]]:
        step = self.step
        yield Slip.SIGN_FLIPPED, -step.residuals
        yield Slip.TARGETS_USED, step.observed
        if step.number > 1:
            yield Slip.OLD_RESIDUALS, self._previous.residuals

    @cached_property
    def _previous(self) -> Round:
        return Round(self.model, self.step.number - 1, self.output)

    def _start(self) -> Question:
        model, mean = self.model, np.array([self.step.observed.mean()])
        right, line = model.booster.start[[self.output]], start_line(model, self.output)
        regression_slips = [
            (Slip.MEAN_FOR_MEDIAN, mean),
            (Slip.MEDIAN_FOR_MEAN, np.median(self.step.observed, keepdims=True)),
            (Slip.SUM_FOR_MEAN, mean * len(self._rows)),
        ]
        errors = np.ones(1) / 2 if self._classifies else self.step.observed - right
        return NumberQuestion(
            "Start",
            "What is f_0, the constant that the model starts from?",
            f"f_0 = {line.symbols}.",
            [line],
            ["f_0"],
            right,
            self._tolerance(errors),
            [(Slip.PROBABILITY_MIX, mean)] if self._classifies else regression_slips,
        )

    def _residuals(self) -> Question:
        step, slips = self.step, list(self._wrong_residuals())
        if self._classifies:
            slips.append((Slip.PROBABILITY_MIX, step.observed - step.before))
        worked = [_for_row(line, row) for row in self._rows for line in step.residual_lines(row)]
        return NumberQuestion(
            RESIDUALS,
            f"What is each row's residual {step.residual_name}?",
            ", then ".join(f"{line.name} = {line.symbols}" for line in step.residual_lines(0))
            + ".",
            worked,
            self._row_labels,
            step.residuals,
            self._tolerance(step.residuals),
            slips,
        )

    def _total_loss(
        self, rule: Rule, residuals: np.ndarray, side_loss: Callable[[np.ndarray], float]
    ) -> float:
        is_left = rule.goes_left(self.model.data.values[rule.feature])
        return side_loss(residuals[is_left]) + side_loss(residuals[~is_left])

    def _wrong_totals(self, rule: Rule) -> list[tuple[Slip, float]]:
        residuals = self.step.residuals
        return [
            (Slip.VARIANCE, self._total_loss(rule, residuals, _variance)),
            (Slip.VARIANCE, self._total_loss(rule, residuals, _sample_variance)),
            (Slip.LESS_OR_EQUAL, self._total_loss(_or_equal(rule), residuals, _sum_of_squares)),
            *(
                (slip, self._total_loss(rule, wrong, _sum_of_squares))
                for slip, wrong in self._wrong_residuals()
            ),
        ]

    def _split_lines(self, rule: Rule) -> list[Worked]:
        sides = self.step.sides(1, rule)
        return [*sides[0].lines, *sides[1].lines, self.step.total_line(sides)]

    def _candidate(self) -> Question:
        losers = [each for each in self._candidates if not each.is_best] or self._candidates
        candidate = losers[self._seed % len(losers)]
        # The most that the total can move if the learner goes on with their rounded residuals.
        slack, n_rows = self._tolerance(self.step.residuals) / 2, len(self._rows)
        carried = 2 * slack * np.sqrt(n_rows * candidate.total_loss) + 4 * n_rows * slack**2
        return NumberQuestion(
            "One candidate",
            f"What is the total loss of the candidate {describe(self.model, candidate.rule)}?",
            "Rows that meet the rule go left. On each side, add up (residual − that side's mean)².",
            self._split_lines(candidate.rule),
            ["total loss"],
            np.array([candidate.total_loss]),
            round_up(max(tolerance_for(candidate.total_loss, 3), carried)),
            [(slip, np.array([total])) for slip, total in self._wrong_totals(candidate.rule)],
        )

    def _best_split(self) -> Question:
        assert self._summary.winner
        options = [describe(self.model, each.rule) for each in self._candidates]
        slips = []
        for wrong in zip(
            *(self._wrong_totals(each.rule) for each in self._candidates), strict=True
        ):
            totals = np.array([total for _, total in wrong])
            winners = np.flatnonzero(totals <= totals.min() + 1e-9 * totals.max())
            slips.append((wrong[0][0], [options[index] for index in winners]))
        return ChoiceQuestion(
            BEST_SPLIT,
            "Which candidate is the best split of the root?",
            "The smallest total loss wins. Look for the cut that keeps similar residuals together.",
            self._split_lines(self._summary.winner.rule),
            options,
            [text for text, each in zip(options, self._candidates, strict=True) if each.is_best],
            slips,
        )

    def _leaf_values(self) -> Question:
        step, loss, right = self.step, self.model.loss, self._leaves["value"]
        members = [step.rows_of(int(number)) for number in self._leaves["number"]]

        def per_leaf(
            values: np.ndarray, summary: Callable[[np.ndarray], float] = np.mean
        ) -> np.ndarray:
            return np.array([summary(values[rows]) for rows in members])

        slips: Slips = [(Slip.SIGN_FLIPPED, -right), (Slip.TARGETS_USED, per_leaf(step.observed))]
        slips += [
            (Slip.RATE_TOO_EARLY, self._rate * right),
            (Slip.SUM_FOR_MEAN, per_leaf(step.residuals, np.sum)),
        ]
        if isinstance(loss, AbsoluteError):
            slips.append((Slip.TARGETS_USED, per_leaf(step.observed, np.median)))
            slips.append((Slip.MEAN_FOR_MEDIAN, per_leaf(step.observed - step.before)))
        if not isinstance(loss, SquaredError):
            slips.append((Slip.MEAN_RESIDUAL, per_leaf(step.residuals)))
        if step.number > 1:
            slips.append((Slip.OLD_RESIDUALS, self._leaves_from_old_residuals(members)))
        worked = [step.leaf_line(leaf) for leaf in self._leaves]
        cap = self.model.settings.max_step
        return NumberQuestion(
            LEAVES,
            f"What is each leaf's value, capped at ±{cap:g} and before the learning rate?"
            if cap
            else "What is each leaf's value, before the learning rate?",
            f"A leaf's value = {worked[0].symbols}, over the rows in that leaf.",
            worked,
            [f"leaf {number}" for number in self._leaves["number"]],
            right,
            self._tolerance(right),
            slips,
        )

    def _leaves_from_old_residuals(self, members: list[np.ndarray]) -> np.ndarray:
        old, leaves = self._previous, self._leaves.copy()
        leaves["value"] = [old.residuals[rows].mean() for rows in members]
        leaves["first_row"] = np.cumsum(leaves["n_rows"]) - leaves["n_rows"]
        inputs = old.slopes.leaf_inputs[self.output]
        self.model.loss.set_leaf_values(leaves, np.concatenate(members), inputs)
        return leaves["value"]

    def _wrong_updates(self, before: np.ndarray, leaf_values: np.ndarray) -> Slips:
        return [
            (Slip.RATE_FORGOTTEN, before + leaf_values),
            (Slip.SIGN_FLIPPED, before - self._rate * leaf_values),
        ]

    def _update(self) -> Question:
        step = self.step
        slips = self._wrong_updates(step.before, step.leaf_values)
        if self._classifies:
            after = self.model.loss.fitted(self.model.scores_after(step.number))[self.output]
            slips.append((Slip.PROBABILITY_MIX, step.fitted + self._rate * step.leaf_values))
            slips.append((Slip.PROBABILITY_MIX, after))
        worked = [_for_row(step.update_line(row), row) for row in self._rows]
        return NumberQuestion(
            UPDATE,
            f"What is each row's {step.after_name}?",
            f"{step.after_name} = {worked[0].symbols}.",
            worked,
            self._row_labels,
            step.after,
            self._tolerance(self._rate * step.leaf_values, 2),
            slips,
        )

    def _unseen_row(self) -> np.ndarray:
        """Cells of different rows. It lies on the root's threshold, where < and ≤ part ways."""
        table, root = self.model.data.values, rule_of(self.step.tree, self.step.tree.nodes[0])
        features = np.arange(len(table))
        for shift in self._rows:
            values = table[features, (self._seed + shift + features) % len(self._rows)]
            if np.isfinite(root.threshold):
                values[root.feature] = root.threshold
            if not (table == values[:, None]).all(axis=0).any():
                break
        return values

    def _new_row(self) -> Question:
        model, step, tree = self.model, self.step, self.step.tree
        values = self._unseen_row()
        before = model.staged_scores(values[:, None], [step.number - 1])[0, self.output]
        leaf_value = tree.nodes["value"][tree.leaves(values[:, None])]
        nudged = np.where(model.booster.columns.is_category, values, np.nextafter(values, -np.inf))
        other_leaf = tree.nodes["value"][tree.leaves(nudged[:, None])]
        right = before + self._rate * leaf_value
        slips = [
            (Slip.LESS_OR_EQUAL, before + self._rate * other_leaf),
            *self._wrong_updates(before, leaf_value),
        ]
        worked, asked = [step.step_line(before[0], leaf_value[0])], step.after_name
        tolerance = self._tolerance(self._rate * step.leaf_values, 2)
        if self._classifies and model.loss.n_outputs == 1:
            worked += probability_line(model, right, 0, step.after_name)
            slips = [(slip, model.loss.fitted(score)) for slip, score in slips]
            slips.append((Slip.PROBABILITY_MIX, right))
            right, asked, tolerance = model.loss.fitted(right), "p", 0.002
        cells = ", ".join(
            f"{feature.name} = {value_text(feature, value)}"
            for feature, value in zip(model.data.features, values, strict=True)
        )
        return NumberQuestion(
            "A new row",
            f"A new row has {cells}, and its {step.before_name} is {step.write.long(before[0])}. "
            f"What is its {'probability p' if asked == 'p' else asked} after this round?",
            "Follow the tree to the row's leaf. Then "
            + ", then ".join(f"{line.name} = {line.symbols}" for line in worked)
            + ".",
            worked,
            [asked],
            right,
            tolerance,
            slips,
        )


def _or_equal(rule: Rule) -> Rule:
    if not np.isfinite(rule.threshold):
        return rule
    return replace(rule, threshold=float(np.nextafter(rule.threshold, np.inf)))


def _for_row(line: Worked, row: int) -> Worked:
    return replace(line, name=f"{line.name} of row {row + 1}")
