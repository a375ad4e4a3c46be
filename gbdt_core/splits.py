"""A node's split-loss table: every candidate by name, with the winner and its ties marked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from gbdt_core.engine.candidates import Candidates, list_candidates
from gbdt_core.engine.flat_trees import is_below, midpoints
from gbdt_core.engine.split_search import TIE_TOLERANCE
from gbdt_core.errors import InputError, quoted
from gbdt_core.tables.columns import Role
from gbdt_core.tables.dates import to_moments

if TYPE_CHECKING:
    from gbdt_core.model import Model

_MOST_NAMES = 30


@dataclass(frozen=True)
class Rule:
    """Which rows go left."""

    feature: int
    threshold: float  # -inf for "is blank", and NaN for a cut of categories.
    blanks_left: bool
    has_blanks: bool
    left_codes: tuple[int, ...] = ()
    right_codes: tuple[int, ...] = ()

    def goes_left(self, values: np.ndarray) -> np.ndarray:
        if self.left_codes or self.right_codes:
            if self.blanks_left:
                return ~np.isin(values, self.right_codes)
            return np.isin(values, self.left_codes)
        return is_below(values, self.threshold, self.blanks_left)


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

    def __init__(self, model: "Model", tree: int, number: int, output: int) -> None:
        self._model, self._tree = model, model.tree(tree, output)
        node = self._tree.find(number) if isinstance(number, int | np.integer) else None
        if node is None:
            raise InputError(f"Tree {tree} has no node {quoted(number)}.")
        self.node = node
        self.rows = model.node_rows(tree, int(number), output)
        self.residuals = model.slopes_before(tree).residuals[output]
        self._in_node = np.zeros(len(self.residuals), np.bool_)
        self._in_node[self.rows] = True
        self._winner = None if node["stop"] else self._list(int(node["feature"]))

    def __iter__(self) -> Iterator[FeatureSplits]:
        return map(self.of_feature, range(len(self._model.features)))

    def of_feature(self, feature: int) -> FeatureSplits:
        winner = self._winner
        splits = winner if winner and winner.feature == feature else self._list(feature)
        if winner is None:
            return splits
        margin = TIE_TOLERANCE * winner.total_loss[0]
        is_tied = splits.total_loss <= winner.total_loss[winner.chosen] + margin
        return replace(splits, tied=splits.allowed & is_tied)

    def _list(self, feature: int) -> FeatureSplits:
        booster, settings, node = self._model.booster, self._model.settings, self.node
        found = list_candidates(
            booster.columns,
            feature,
            self._in_node,
            self.residuals,
            booster.fewest_rows_to_name[feature],
        )
        thresholds = np.full(len(found.cut), np.nan)
        if not booster.columns.is_category[feature] and len(found.levels):
            levels = found.levels
            if settings.threshold == "midpoint":
                levels = np.r_[levels[0], midpoints(levels[:-1], levels[1:])]
            thresholds = levels[found.cut]
        thresholds[found.blanks_left & (found.cut == 0)] = -np.inf
        smaller_side = np.minimum(found.n_left, len(self.rows) - found.n_left)
        chosen = None
        if not node["stop"] and node["feature"] == feature:
            is_same = found.n_left == self._tree.nodes[node["left"]]["n_rows"]
            if found.n_blank:
                is_same &= found.blanks_left == node["blanks_left"]
            chosen = int(np.argmax(is_same))
        total = found.left_loss + found.right_loss
        allowed = smaller_side >= settings.min_samples_leaf
        return FeatureSplits(
            feature, found, thresholds, total, allowed, np.zeros_like(allowed), chosen
        )

    def table(self, features: Sequence[int] = ()) -> pd.DataFrame:
        listed = map(self.of_feature, features) if features else self
        return pd.concat(map(self._frame, listed), ignore_index=True)

    def _frame(self, splits: FeatureSplits) -> pd.DataFrame:
        found, feature = splits.candidates, self._model.data.features[splits.feature]
        is_chosen = np.arange(len(found.cut)) == splits.chosen
        is_blank_rule = splits.thresholds == -np.inf
        thresholds: Any = splits.thresholds
        if feature.kind is Role.DATE:
            thresholds = pd.Series(to_moments(thresholds)).to_numpy(object)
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
