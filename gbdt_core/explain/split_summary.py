"""The part of a node's split-loss table that is shown, and what it says about the winner."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

import numpy as np
import pandas as pd

from gbdt_core.engine.category_order import MANY_CATEGORIES, RARE_ROWS
from gbdt_core.explain.round_arithmetic import node_notation
from gbdt_core.explain.rule_wording import (
    describe,
    describe_briefly,
    has_rare_categories,
    shows_blank_side,
    side_name,
    why_leaf,
)
from gbdt_core.explain.stored_numbers import why_passed_over
from gbdt_core.model.node_splits import FeatureSplits, NodeSplits
from gbdt_core.model.origin import Origin
from gbdt_core.model.trained_model import Model
from gbdt_core.model.tree_nodes import Rule
from gbdt_core.wording.digits import ColumnFormat, number
from gbdt_core.wording.messages import N_, _, listed, ngettext, sentences

SHOWN, LISTED_IN_ORDER = 50, 12
_CURVE_POINTS = 200


class Verdict(Enum):
    CHOSEN = N_("chosen")
    TIED = N_("tied")
    BEST = N_("exact best")
    BETTER = N_("better")  # Than what another library chose.
    LOSES = N_("it loses")
    NO_SPLIT = N_("no split")
    TOO_FEW_ROWS = N_("too few rows")
    TOO_LITTLE_COVER = N_("too little cover")

    @property
    def label(self) -> str:
        return _(self.value)


_PASSED_OVER = (Verdict.BEST, Verdict.BETTER)


@dataclass(frozen=True)
class Candidate:
    rule: Rule
    index: int  # Among its feature's.
    scores: tuple[float, float]  # Left and right: their losses or their similarities.
    covers: tuple[float, float]
    merit: float  # What decides: the total loss or the gain.
    total_loss: float
    verdict: Verdict

    @property
    def place(self) -> tuple[int, int]:
        return self.rule.feature, self.index

    @property
    def is_best(self) -> bool:
        return self.verdict in (Verdict.CHOSEN, Verdict.TIED)

    @property
    def is_allowed(self) -> bool:
        return self.is_best or self.verdict in (Verdict.LOSES, Verdict.BETTER, Verdict.BEST)


def candidate_at(splits: FeatureSplits, index: int) -> Candidate:
    if not splits.has_rows[index]:
        verdict = Verdict.TOO_FEW_ROWS if index else Verdict.NO_SPLIT
    elif not splits.allowed[index]:
        verdict = Verdict.TOO_LITTLE_COVER
    elif index == splits.chosen:
        verdict = Verdict.CHOSEN
    elif splits.better is not None and splits.better[index]:
        verdict = Verdict.BETTER
    else:
        verdict = Verdict.TIED if splits.tied[index] else Verdict.LOSES
    found = splits.candidates
    scores = float(found.left_score[index]), float(found.right_score[index])
    covers = float(found.left_cover[index]), float(found.right_cover[index])
    merit, total = (
        float(splits.merit[index]),
        float(found.left_loss[index] + found.right_loss[index]),
    )
    return Candidate(splits.rule(index), index, scores, covers, merit, total, verdict)


def outline(losses: np.ndarray) -> np.ndarray:
    """Indexes that keep a long curve's shape: the lowest of each stretch. Give it `ranks`."""
    stretch = -(-len(losses) // _CURVE_POINTS)
    padded = np.pad(losses, (0, -len(losses) % stretch), constant_values=np.inf)
    lowest = padded.reshape(-1, stretch).argmin(axis=1)
    return lowest + stretch * np.arange(len(lowest))


class SplitSummary:
    """All candidates in table order if they are few. Otherwise the best, best first."""

    def __init__(self, model: Model, tree: int, node: int, output: int, most: int = SHOWN) -> None:
        self.model, self.node = model, model.tree(tree, output).nearest(node)
        self.splits = NodeSplits(model.fit, model.settings, tree, output, self.node)
        self.write = node_notation(model, self.node, self.splits.residuals[self.splits.rows])
        self.count = self.n_best = 0
        self.best_per_feature: list[Candidate] = []
        kept: list[tuple[float, Candidate]] = []
        for splits in self.splits:
            self.count += len(splits.allowed)
            self.n_best += int(splits.tied.sum())
            self._unsplit = candidate_at(splits, 0)
            ranks = np.where(splits.allowed, model.criterion.ranks(splits.merit), np.inf)
            ranks[splits.tied] = -np.inf
            if model.origin:  # Its ties must not push out its choice, or what is better.
                ranks = np.where(splits.allowed, model.criterion.ranks(splits.merit), np.inf)
                ranks[np.arange(len(ranks)) == splits.chosen] = -np.inf
            self.best_per_feature.append(candidate_at(splits, int(ranks.argmin())))
            indexes = np.flatnonzero(ranks <= (kept[-1][0] if len(kept) == most else np.inf))
            if len(indexes) > most:
                indexes = indexes[ranks[indexes] <= np.partition(ranks[indexes], most)[most]]
            for index in indexes[np.argsort(ranks[indexes], kind="stable")[:most]].tolist():
                kept.append((ranks[index], candidate_at(splits, index)))
            kept = sorted(kept, key=lambda entry: (entry[0], entry[1].place))[:most]
        self.candidates = [entry[1] for entry in kept]
        if better := self.with_verdict(Verdict.BETTER):
            place = self.candidates.index(better[0])
            self.candidates[place] = replace(better[0], verdict=Verdict.BEST)
        # At a leaf too, where it is the candidate that was not good enough.
        self.best = self.candidates[0] if self.candidates[0].is_allowed else None
        if self.count <= min(most, LISTED_IN_ORDER):
            self.candidates.sort(key=lambda each: each.place)
        self.winner = next(
            (each for each in self.candidates if each.verdict is Verdict.CHOSEN), None
        )

    def with_verdict(self, verdict: Verdict) -> list[Candidate]:
        return [each for each in self.candidates if each.verdict is verdict]

    @property
    def loss_columns(self) -> list[str]:
        """The last one decides."""
        criterion = self.model.criterion
        return [criterion.score_name(True), criterion.score_name(False), criterion.merit_heading]

    def table(self, characters: int = 0, shown: Sequence[Candidate] = ()) -> pd.DataFrame:
        """With `characters`, the rules are shortened to about that width."""
        shown = shown or self.candidates
        model, rules = self.model, [each.rule for each in shown]
        columns: dict[str, Any] = {
            _("goes left if"): [
                describe_briefly(model, rule, characters)
                if characters
                else describe(model, rule, False)
                for rule in rules
            ]
        }
        if any(map(shows_blank_side, rules)):
            columns[_("blanks")] = [
                side_name(rule.blanks_left) * shows_blank_side(rule) for rule in rules
            ]
        if model.method.uses_gain:
            covers = np.array([each.covers for each in shown])
            columns[_("left cover")], columns[_("right cover")] = covers.T
        losses = np.array([(*each.scores, each.merit) for each in shown])
        columns |= dict(zip(self.loss_columns, losses.T, strict=True))
        columns[_("verdict")] = [
            "" if each.verdict is Verdict.LOSES else each.verdict.label for each in shown
        ]
        return pd.DataFrame(columns)

    def loss_format(self, extra_digits: int = 0) -> ColumnFormat:
        """It shows that the winner is better than the runner-up."""
        losers, best = self.with_verdict(Verdict.LOSES), self.winner
        gap = min(abs(each.merit - best.merit) for each in losers) if best and losers else 0
        totals = np.array([each.merit for each in self.candidates])
        return self.write.loss_column(totals, gap, extra_digits)

    @property
    def extent(self) -> str:
        if self.count > len(self.candidates):
            return _(
                "Best {shown} of {count:,} candidates.",
                shown=len(self.candidates),
                count=self.count,
            )
        if self.count > LISTED_IN_ORDER:
            return _("All {count:,} candidates, best first.", count=self.count)
        return ngettext("The only candidate.", "All {count:,} candidates.", self.count)

    def outcome_of(self, candidate: Candidate) -> str:
        """Why it won, or by how much it lost."""
        if self.winner is None or candidate.is_best or candidate.verdict in _PASSED_OVER:
            return self.outcome
        if candidate.verdict is Verdict.TOO_LITTLE_COVER:
            message = N_("{rule} leaves too little cover on one side, so it cannot win.")
        elif not candidate.is_allowed:
            message = N_("{rule} leaves too few rows on one side, so it cannot win.")
        elif self.model.method.uses_gain:
            message = N_("{rule} gains {merit}, which is {gap} less than {winner} does.")
        else:
            message = N_("{rule} leaves {merit}, which is {gap} more than {winner} does.")
        return _(
            message,
            rule=describe(self.model, candidate.rule),
            merit=self.write.loss(candidate.merit),
            gap=self.write.loss(abs(candidate.merit - self.winner.merit)),
            winner=describe(self.model, self.winner.rule),
        )

    @property
    def outcome(self) -> str:
        model, winner = self.model, self.winner
        if winner is None:
            return sentences(why_leaf(model, self.node), self._unused())
        if model.origin:
            return self._against_the_best(winner, model.origin)
        wins = _(
            N_("{rule} wins, with a gain of {merit} over the node's own similarity, {before}.")
            if model.method.uses_gain
            else N_("{rule} wins: the loss goes from {before} to {merit}."),
            rule=describe(model, winner.rule),
            before=self.write.loss(sum(self._unsplit.scores)),
            merit=self.write.loss(winner.merit),
        )
        tied = [describe(model, each.rule) for each in self.with_verdict(Verdict.TIED)[:2]]
        ties = _(
            "It ties with {others}; ties go to the leftmost column, then the smallest threshold.",
            others=listed(tied, 2, self.n_best - 1),
        )
        rare = _(
            "The column has more than {many} categories, so those with fewer than {few} rows here "
            "are rare and go as blanks do.",
            many=MANY_CATEGORIES,
            few=RARE_ROWS,
        )
        has_rare = winner.rule.has_blanks and has_rare_categories(model, winner.rule.feature)
        return sentences(wins, ties * (self.n_best > 1), rare * has_rare, self._kept_below_gamma())

    def _against_the_best(self, winner: Candidate, origin: Origin) -> str:
        model, write = self.model, self.write.loss
        chose = _(
            "{library} chose {rule}; recomputed here, its {measure} is {merit}.",
            library=origin.library,
            rule=describe(model, winner.rule),
            measure=model.criterion.merit_name,
            merit=write(winner.merit),
        )
        for best in self.with_verdict(Verdict.BEST):
            message = N_("The exact best is {rule}, with {merit}.")
            better = _(message, rule=describe(model, best.rule), merit=write(best.merit))
            return sentences(chose, better, why_passed_over(origin, bool(best.rule.right_codes)))
        return sentences(chose, _("That is the exact best."))

    def _unused(self) -> str:
        if self.best is None or not self.model.method.uses_gain:
            return _("So no candidate is used.")
        return _(
            "So no candidate is used. The best, {rule}, would gain {gain}.",
            rule=describe(self.model, self.best.rule),
            gain=self.write.loss(self.best.merit),
        )

    def _kept_below_gamma(self) -> str:
        least = self.model.settings.min_gain or 0
        message = N_("That is less than γ = {gamma}, but it stays because a split under it does.")
        is_kept = self.node.gain < least and not all(each.is_leaf for each in self.node.children)
        return _(message, gamma=number(least)) * is_kept
