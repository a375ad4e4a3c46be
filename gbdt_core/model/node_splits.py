"""A node's split-loss table: every candidate by name, with the winner and its ties marked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gbdt_core.engine.flat_trees import threshold_between
from gbdt_core.errors import InputError
from gbdt_core.model.fit import Fit
from gbdt_core.model.split_candidates import Candidates, list_candidates, with_division
from gbdt_core.model.split_criterion import criterion_of
from gbdt_core.model.tree_nodes import Node, Rule
from gbdt_core.settings import Settings
from gbdt_core.tables.date_parsing import to_moments
from gbdt_core.tables.time_parsing import to_durations
from gbdt_core.tables.typed_columns import Role
from gbdt_core.wording.messages import _

_MOST_NAMES = 30


@dataclass(frozen=True)
class FeatureSplits:
    """One feature's candidates. The arrays have one entry for each."""

    feature: int
    candidates: Candidates
    thresholds: np.ndarray
    or_equal: np.ndarray  # The rule is x ≤ threshold.
    merit: np.ndarray  # What decides: the total loss or the gain.
    has_rows: np.ndarray  # It leaves enough rows on both sides.
    allowed: np.ndarray  # And enough cover.
    tied: np.ndarray  # As good as the winner, which counts too.
    chosen: int | None
    stored_rule: Rule | None = None  # The chosen one, as another library wrote it.
    better: np.ndarray | None = None  # Than that library's choice.

    @property
    def total_loss(self) -> np.ndarray:
        return self.candidates.left_loss + self.candidates.right_loss

    def rule(self, index: int) -> Rule:
        if self.stored_rule and index == self.chosen:
            return self.stored_rule
        found, threshold = self.candidates, float(self.thresholds[index])
        rule = Rule(self.feature, threshold, bool(found.blanks_left[index]), found.n_blank > 0)
        if found.levels.dtype.kind != "i":
            return replace(rule, or_equal=bool(self.or_equal[index]))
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
        if not len(self.rows):
            raise InputError(_("No row of this table reaches node {node}.", node=node.number))
        self._criterion, self._terms = criterion_of(settings), fit.terms_before(number, output)
        self.residuals, self._node_terms = self._terms.residuals, self._terms.of(self.rows)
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
        criterion, merit = self._criterion, float(winner.merit[winner.chosen])
        ties = splits.allowed & criterion.ties(merit, splits.merit, self._node_terms)
        if not self._fit.is_replay:
            return replace(splits, tied=ties)
        better = ties & (np.abs(splits.merit - merit) > criterion.tolerance(self._node_terms))
        return replace(splits, tied=ties & ~better, better=better)

    def _list(self, feature: int) -> FeatureSplits:
        criterion, node = self._criterion, self.node
        found = list_candidates(self._fit, feature, self._in_node, self._terms, criterion)
        thresholds, or_equal = self._thresholds(feature, found)
        chosen, stored, is_own = None, None, not node.is_leaf and node.rule.feature == feature
        if is_own and self._fit.is_replay:
            stored = node.rule
            is_left = stored.goes_left(self._fit.data.values[feature, self.rows])
            found, chosen = with_division(found, self._node_terms, is_left, stored, criterion)
            thresholds, or_equal = (
                np.resize(each, len(found.cut)) for each in (thresholds, or_equal)
            )
            thresholds[chosen] = stored.threshold
        elif is_own:
            is_same = found.n_left == node.children[0].n_rows
            if found.n_blank:
                is_same &= found.blanks_left == node.rule.blanks_left
            chosen = int(np.argmax(is_same))
        merits = criterion.merits(found.left_score + found.right_score, self._node_terms)
        smaller_side = np.minimum(found.n_left, len(self.rows) - found.n_left)
        has_rows = smaller_side >= self._settings.min_samples_leaf
        allowed = has_rows & criterion.has_enough(np.minimum(found.left_cover, found.right_cover))
        if stored:
            has_rows[chosen] = allowed[chosen] = True
        tied = np.zeros_like(allowed)
        return FeatureSplits(
            feature, found, thresholds, or_equal, merits, has_rows, allowed, tied, chosen, stored
        )

    def _thresholds(self, feature: int, found: Candidates) -> tuple[np.ndarray, np.ndarray]:
        """As they are written, and which are written with ≤. "No split" never is."""
        thresholds, or_equal = np.full(len(found.cut), np.nan), np.zeros(len(found.cut), np.bool_)
        if self._fit.data.features[feature].kind is not Role.CATEGORY and len(found.levels):
            levels, method = found.levels, self._settings.rules
            midpoint = self._settings.threshold == "midpoint"
            between = threshold_between(levels[:-1], levels[1:], midpoint, method.or_equal)
            thresholds, or_equal = (
                np.r_[levels[0], between][found.cut],
                (found.cut > 0) & method.or_equal,
            )
            thresholds[or_equal] = np.nextafter(thresholds[or_equal], -np.inf)
        thresholds[found.blanks_left & (found.cut == 0)] = -np.inf
        return thresholds, or_equal

    def table(self, features: Sequence[int] = ()) -> pd.DataFrame:
        listed = map(self.of_feature, features) if features else self
        table = pd.concat(map(self._frame, listed), ignore_index=True)
        if self._fit.is_replay and not features:
            gains = table["gain"].where(table["allowed"])
            table["best"] = gains >= gains.max() - self._criterion.tolerance(self._node_terms)
        return table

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
            if rule := splits.stored_rule:
                on_left = np.isin(found.levels, rule.left_codes)
                in_order = [names[at] for at in np.argsort(~on_left, kind="stable")]
                thresholds[splits.chosen] = _name_sides(in_order, int(on_left.sum()))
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
                "gain": self._criterion.gains(splits.merit),
                "left_cover": found.left_cover,
                "right_cover": found.right_cover,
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
