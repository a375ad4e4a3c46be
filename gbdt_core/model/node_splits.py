"""A node's split-loss table: every candidate by name, with the winner and its ties marked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gbdt_core.engine.flat_trees import midpoints
from gbdt_core.model.fit import Fit
from gbdt_core.model.split_candidates import Candidates, list_candidates
from gbdt_core.model.split_criterion import tie_with
from gbdt_core.model.tree_nodes import Node, Rule
from gbdt_core.settings import Settings
from gbdt_core.tables.date_parsing import to_moments
from gbdt_core.tables.time_parsing import to_durations
from gbdt_core.tables.typed_columns import Role

_MOST_NAMES = 30


@dataclass(frozen=True)
class FeatureSplits:
    """One feature's candidates. The arrays have one entry for each."""

    feature: int
    candidates: Candidates
    thresholds: np.ndarray
    total_loss: np.ndarray
    allowed: np.ndarray  # It leaves enough rows on both sides.
    tied: np.ndarray  # As good as the winner, which counts too.
    chosen: int | None

    def rule(self, index: int) -> Rule:
        found, threshold = self.candidates, float(self.thresholds[index])
        rule = Rule(self.feature, threshold, bool(found.blanks_left[index]), found.n_blank > 0)
        if found.levels.dtype.kind != "i":
            return rule
        left, right = np.split(found.levels, [found.cut[index]])
        return replace(
            rule, left_codes=tuple(sorted(left.tolist())), right_codes=tuple(sorted(right.tolist()))
        )


class NodeSplits:
    """Lists one feature at a time, so that a big table's candidates need not all be in memory."""

    def __init__(self, fit: Fit, settings: Settings, number: int, output: int, node: Node) -> None:
        """`number` and `output` say which tree the node is from."""
        self._fit, self._settings, self.node = fit, settings, node
        self.rows = fit.rows_of(number, node)
        self.residuals = fit.slopes_before(number).residuals[output]
        self._in_node = np.zeros(len(self.residuals), np.bool_)
        self._in_node[self.rows] = True
        self._winner = None if node.is_leaf else self._list(node.rule.feature)

    def __iter__(self) -> Iterator[FeatureSplits]:
        return map(self.of_feature, range(len(self._fit.data.features)))

    def of_feature(self, feature: int) -> FeatureSplits:
        winner = self._winner
        splits = winner if winner and winner.feature == feature else self._list(feature)
        if winner is None:
            return splits
        best, node_loss = float(winner.total_loss[winner.chosen]), winner.total_loss[0]
        return replace(splits, tied=splits.allowed & tie_with(best, splits.total_loss, node_loss))

    def _list(self, feature: int) -> FeatureSplits:
        settings, node = self._settings, self.node
        found = list_candidates(self._fit, feature, self._in_node, self.residuals)
        thresholds = np.full(len(found.cut), np.nan)
        if self._fit.data.features[feature].kind is not Role.CATEGORY and len(found.levels):
            levels = found.levels
            if settings.threshold == "midpoint":
                levels = np.r_[levels[0], midpoints(levels[:-1], levels[1:])]
            thresholds = levels[found.cut]
        thresholds[found.blanks_left & (found.cut == 0)] = -np.inf
        smaller_side = np.minimum(found.n_left, len(self.rows) - found.n_left)
        chosen = None
        if not node.is_leaf and node.rule.feature == feature:
            is_same = found.n_left == node.children[0].n_rows
            if found.n_blank:
                is_same &= found.blanks_left == node.rule.blanks_left
            chosen = int(np.argmax(is_same))
        totals = found.left_loss + found.right_loss
        allowed = smaller_side >= settings.min_samples_leaf
        return FeatureSplits(
            feature, found, thresholds, totals, allowed, np.zeros_like(allowed), chosen
        )

    def table(self, features: Sequence[int] = ()) -> pd.DataFrame:
        listed = map(self.of_feature, features) if features else self
        return pd.concat(map(self._frame, listed), ignore_index=True)

    def _frame(self, splits: FeatureSplits) -> pd.DataFrame:
        found, feature = splits.candidates, self._fit.data.features[splits.feature]
        is_chosen = np.arange(len(found.cut)) == splits.chosen
        is_blank_rule = splits.thresholds == -np.inf
        thresholds: Any = splits.thresholds
        if feature.kind is Role.DATE:
            thresholds = pd.Series(to_moments(thresholds)).to_numpy(object)
        elif feature.kind is Role.TIME:
            thresholds = pd.Series(to_durations(thresholds)).to_numpy(object)
        elif feature.kind is Role.CATEGORY:
            names = [feature.categories[code] for code in found.levels]
            thresholds = np.array([_name_sides(names, cut) for cut in found.cut], object)
        if is_blank_rule.any():
            thresholds = np.where(is_blank_rule, "blank", thresholds.astype(object))
        sides = np.where(found.blanks_left, "left", "right") if found.n_blank else ""
        return pd.DataFrame(
            {
                "feature": feature.name,
                "threshold": thresholds,
                "blanks": sides,
                "left_rows": found.n_left,
                "right_rows": len(self.rows) - found.n_left,
                "left_loss": found.left_loss,
                "right_loss": found.right_loss,
                "total_loss": splits.total_loss,
                "allowed": splits.allowed,
                "chosen": is_chosen,
                "tied": splits.tied & ~is_chosen,
            }
        )


def _name_sides(names: list[str], cut: int) -> str:
    """Such as "{a, c} | {b}". Of a long side, the names nearest to the cut are given."""
    sides = []
    for start, stop, count in (
        (max(cut - _MOST_NAMES, 0), cut, cut),
        (cut, cut + _MOST_NAMES, len(names) - cut),
    ):
        more = [f"and {count - _MOST_NAMES:,} more"] if count > _MOST_NAMES else []
        sides.append("{" + ", ".join(sorted(names[start:stop]) + more) + "}")
    return " | ".join(sides)
