"""Another library's tree, checked and laid out as the engine's. No other way leads to a kernel."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gbdt_core.engine.flat_trees import NODE, FlatTree, Stop

BEYOND_ALL = 1e300  # A threshold from here on only parts the blanks from the rest.
_LARGEST_NUMBER = 1e100


@dataclass(frozen=True, eq=False)
class StoredTree:
    """Each list has an entry for every node. The root is the first."""

    left: Any  # -1 at a leaf.
    right: Any
    feature: Any
    threshold: Any  # The least value that goes right.
    blanks_left: Any
    value: Any  # What a leaf adds to f, after the learning rate.
    gain: Any
    weight: Any  # What the library's SHAP values weigh the node by.
    cover: Any = ()  # Empty if the library does not keep it.
    category_nodes: Sequence[int] = field(default_factory=list)
    left_codes: Sequence[Sequence[int]] = field(default_factory=list)  # For each of those nodes.
    n_deleted: int = 0  # Pruned nodes that keep their place in the lists.


def require(condition: object) -> None:
    """Readers report a ValueError as a damaged file."""
    if not condition:
        raise ValueError


def lay_out(
    tree: StoredTree, n_categories: np.ndarray, rate: float, or_equal: bool, best_first: bool
) -> tuple[FlatTree, np.ndarray]:
    """The tree and its nodes' weights. `n_categories` is -1 for a feature of numbers."""
    size = len(tree.left)
    left, right, feature = (
        _column(each, size, int) for each in (tree.left, tree.right, tree.feature)
    )
    threshold, value, gain, weight = (
        _column(each, size, float) for each in (tree.threshold, tree.value, tree.gain, tree.weight)
    )
    cover = _column(tree.cover, size, float) if len(tree.cover) else np.full(size, np.nan)
    require(np.abs([value / rate, gain, weight]).max() < _LARGEST_NUMBER and weight.min() >= 0)
    splits = _splits_in_order(left.tolist(), right.tolist(), (-gain * best_first).tolist())
    require(2 * len(splits) + 1 + tree.n_deleted == size)
    require(((feature[splits] >= 0) & (feature[splits] < len(n_categories))).all())
    sets = dict(zip(tree.category_nodes, tree.left_codes, strict=True))
    is_category = n_categories[feature[splits]] >= 0
    require(is_category.tolist() == [split in sets for split in splits])

    value, depth = value / rate, np.zeros(size, int)
    for split in splits:
        depth[left[split]] = depth[right[split]] = depth[split] + 1
    for split in reversed(splits):
        one, other = left[split], right[split]
        both = weight[one] + weight[other]
        share = weight[one] / both if both else 0.5
        value[split] = share * value[one] + (1 - share) * value[other]

    # As in our own trees, "is blank" and the lower categories are on the left.
    blanks_left = _column(tree.blanks_left, size, bool)[splits]
    only_blanks = ~is_category & (threshold[splits] >= BEYOND_ALL) & ~blanks_left
    is_turned = only_blanks | (is_category & (value[left[splits]] > value[right[splits]]))
    pairs = np.column_stack([left[splits], right[splits]])
    order = np.r_[0, np.where(is_turned[:, None], pairs[:, ::-1], pairs).ravel()]
    place = np.zeros(size, int)
    place[order] = np.arange(len(order))

    nodes, at = np.zeros(len(order), NODE), place[splits]
    nodes["value"], nodes["cover"], nodes["depth"] = value[order], cover[order], depth[order]
    nodes["left"], nodes["threshold"] = np.arange(len(order)), np.inf
    nodes["blanks_left"], nodes["stop"] = True, Stop.LOW_GAIN
    nodes["left"][at], nodes["stop"][at] = 1 + 2 * np.arange(len(at)), Stop.NOT_A_LEAF
    nodes["feature"][at], nodes["gain"][at] = feature[splits], gain[splits]
    nodes["threshold"][at] = np.select(
        [is_category, only_blanks], [np.nan, -np.inf], threshold[splits]
    )
    nodes["blanks_left"][at], nodes["n_blank"][at] = blanks_left ^ is_turned, 1
    nodes["or_equal"][at] = or_equal & ~is_category & ~only_blanks
    codes: list[int] = []
    for index in np.flatnonzero(is_category):
        split, node = splits[index], nodes[at[index]]
        goes_left = np.zeros(n_categories[feature[split]], bool)
        named = _column(sets[split], len(sets[split]), int)
        require(len(goes_left) and (named >= 0).all())
        goes_left[named] = True
        node["left_codes"] = len(codes)
        codes += np.flatnonzero(goes_left ^ is_turned[index]).tolist()
        node["right_codes"] = len(codes)
        codes += np.flatnonzero(~goes_left ^ is_turned[index]).tolist()
        node["end_codes"] = len(codes)
    return FlatTree(nodes, np.array(codes, np.int32)), weight[order]


def _column(cells: Any, size: int, kind: type) -> np.ndarray:
    numbers = np.array(cells, float)
    require(numbers.shape == (size,) and np.isfinite(numbers).all())
    column: np.ndarray = numbers.astype(kind)
    require((column == numbers).all())
    return column


def _splits_in_order(left: list[int], right: list[int], ranks: list[float]) -> list[int]:
    """Parents first, and otherwise by rank. It refuses a loop and a child out of range."""
    splits, seen, waiting = [], {0}, [(ranks[0], 0, 0)]
    while waiting:
        node = heapq.heappop(waiting)[2]
        if left[node] == right[node] == -1:
            continue
        splits.append(node)
        for child in (left[node], right[node]):
            require(0 < child < len(left) and child not in seen)
            seen.add(child)
            heapq.heappush(waiting, (ranks[child], len(seen), child))
    return splits


def with_counts(tree: FlatTree, counts: np.ndarray) -> FlatTree:
    nodes = tree.nodes.copy()
    nodes["n_rows"] = np.minimum(np.rint(counts), 2**31 - 1)
    return FlatTree(nodes, tree.codes)


def node_sums(tree: FlatTree, leaves: np.ndarray, terms: np.ndarray | None = None) -> np.ndarray:
    """For every node, the sum of its rows' terms, or their count. `leaves` has each row's leaf."""
    sums = np.bincount(leaves, terms, len(tree.nodes)).tolist()
    for index, left in reversed(list(enumerate(tree.nodes["left"].tolist()))):
        if left != index:
            sums[index] = sums[left] + sums[left + 1]
    return np.array(sums)


def on_table(tree: FlatTree, values: np.ndarray, has_blanks: np.ndarray) -> FlatTree:
    """With the row counts of these rows. `has_blanks` is a mask over the features."""
    counted = with_counts(tree, node_sums(tree, tree.leaves(values)))
    counted.nodes["n_blank"] *= has_blanks[counted.nodes["feature"]]
    return counted
