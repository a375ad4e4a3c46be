"""The part of a node's split-loss table that is shown, and what it says about the winner."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gbdt_core.digits import ColumnFormat
from gbdt_core.engine.categories import MANY_CATEGORIES, RARE_ROWS
from gbdt_core.errors import counted, listed
from gbdt_core.explain.rounds import node_notation
from gbdt_core.explain.rules import blank_side, describe, describe_briefly, why_leaf
from gbdt_core.model import Model
from gbdt_core.splits import FeatureSplits, NodeSplits, Rule

SHOWN, LISTED_IN_ORDER = 50, 12
_CURVE_POINTS = 200


@dataclass(frozen=True)
class Candidate:
    rule: Rule
    left_loss: float
    right_loss: float
    verdict: str  # "chosen", "tied", "no split", "too few rows" or nothing

    @property
    def total_loss(self) -> float:
        return self.left_loss + self.right_loss

    @property
    def is_best(self) -> bool:
        return self.verdict in ("chosen", "tied")

    @property
    def is_allowed(self) -> bool:
        return self.is_best or not self.verdict


def candidate_at(splits: FeatureSplits, index: int) -> Candidate:
    found = splits.candidates
    if splits.allowed[index]:
        verdict = "chosen" if index == splits.chosen else "tied" if splits.tied[index] else ""
    else:
        verdict = "too few rows" if index else "no split"
    losses = float(found.left_loss[index]), float(found.right_loss[index])
    return Candidate(splits.rule(index), *losses, verdict)


def outline(losses: np.ndarray) -> np.ndarray:
    """Indexes that keep a long curve's shape: the lowest point of each stretch."""
    stretch = -(-len(losses) // _CURVE_POINTS)
    padded = np.pad(losses, (0, -len(losses) % stretch), constant_values=np.inf)
    lowest = padded.reshape(-1, stretch).argmin(axis=1)
    return lowest + stretch * np.arange(len(lowest))


class SplitSummary:
    """All candidates in table order if they are few. Otherwise the best, best first."""

    def __init__(self, model: Model, tree: int, node: int, output: int, most: int = SHOWN) -> None:
        self.model, self.splits = model, NodeSplits(model, tree, node, output)
        self.write = node_notation(model, self.splits.node, self.splits.residuals[self.splits.rows])
        self.count = self.n_best = 0
        self.best_per_feature: list[Candidate] = []
        self.best_places: list[tuple[int, int]] = []
        kept: list[tuple[float, int, int, Candidate]] = []
        for splits in self.splits:
            self.count += len(splits.allowed)
            self.n_best += int(splits.tied.sum())
            self.node_loss = float(splits.total_loss[0])
            ranks = np.where(splits.tied, -1.0, np.where(splits.allowed, splits.total_loss, np.inf))
            self.best_places.append((splits.feature, int(ranks.argmin())))
            self.best_per_feature.append(candidate_at(splits, self.best_places[-1][1]))
            limit = kept[-1][0] if len(kept) == most else np.inf
            indexes = np.flatnonzero(ranks <= limit)
            if len(indexes) > most:
                indexes = indexes[ranks[indexes] <= np.partition(ranks[indexes], most)[most]]
            for index in indexes[np.argsort(ranks[indexes], kind="stable")[:most]].tolist():
                kept.append((ranks[index], splits.feature, index, candidate_at(splits, index)))
            kept = sorted(kept, key=lambda entry: entry[:3])[:most]
        if self.count <= min(most, LISTED_IN_ORDER):
            kept.sort(key=lambda entry: entry[1:3])
        self.candidates = [entry[3] for entry in kept]
        self.places = [entry[1:3] for entry in kept]  # Feature, and index among its candidates.
        self.winner = next((each for each in self.candidates if each.verdict == "chosen"), None)

    @property
    def winner_place(self) -> tuple[int, int]:
        return self.places[self.candidates.index(self.winner) if self.winner else 0]

    @cached_property
    def table(self) -> pd.DataFrame:
        model, shown = self.model, self.candidates
        columns: dict[str, list[object]] = {
            "goes left if": [describe(model, each.rule, with_blanks=False) for each in shown],
            "blanks": [blank_side(each.rule) for each in shown],
            "left loss": [each.left_loss for each in shown],
            "right loss": [each.right_loss for each in shown],
            "total": [each.total_loss for each in shown],
            "verdict": [each.verdict for each in shown],
        }
        return pd.DataFrame(
            {name: cells for name, cells in columns.items() if name != "blanks" or any(cells)}
        )

    @cached_property
    def narrow_table(self) -> pd.DataFrame:
        """For half a screen."""
        rules = [describe_briefly(self.model, each.rule, 31) for each in self.candidates]
        return self.table.assign(**{"goes left if": rules})

    def loss_format(self, extra_digits: int = 0) -> ColumnFormat:
        """It shows that the winner's total is below the runner-up's."""
        losers = [each.total_loss for each in self.candidates if not each.verdict]
        gap = min(losers) - self.winner.total_loss if self.winner and losers else 0
        return self.write.loss_column(self.table["total"].to_numpy(), gap, extra_digits)

    @property
    def extent(self) -> str:
        if self.count == len(self.candidates):
            order = ", best first" * (self.count > LISTED_IN_ORDER)
            return f"All {counted(self.count, 'candidate')}{order}."
        return f"Best {len(self.candidates)} of {self.count:,} candidates."

    @cached_property
    def outcome(self) -> str:
        model, winner, write = self.model, self.winner, self.write
        if winner is None:
            reason = why_leaf(model, self.splits.node)
            return f"This node is a leaf because {reason}, so none of them is used."
        sentences = [
            f"{describe(model, winner.rule)} wins: the loss goes from "
            f"{write.loss(self.node_loss)} to {write.loss(winner.total_loss)}."
        ]
        if self.n_best > 1:
            tied = [
                describe(model, each.rule) for each in self.candidates if each.verdict == "tied"
            ]
            sentences.append(
                f"It ties with {listed(tied[:2] + [''] * (self.n_best - 1 - len(tied[:2])), 2)}; "
                "ties go to the leftmost column, then the smallest threshold."
            )
        if winner.rule.has_blanks and model.booster.fewest_rows_to_name[winner.rule.feature] > 1:
            sentences.append(
                f"The column has more than {MANY_CATEGORIES} categories, so those with fewer than "
                f"{RARE_ROWS} rows here are rare and go as blanks do."
            )
        return " ".join(sentences)
