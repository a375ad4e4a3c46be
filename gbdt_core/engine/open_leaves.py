"""Leaves whose best split is known but not yet made, and which of them is split next.

Each has a slot, which is also its place among the workspace's histograms.
"""

from typing import Any

import numpy as np

from gbdt_core.engine.histograms import Quantiser
from gbdt_core.engine.numba_workarounds.compiling import inlined_kernel
from gbdt_core.engine.split_search import Split

ROUNDING_SHARE = 1e-9  # Gains or covers that differ by less than this share are equal.
OPEN_LEAF = np.dtype(
    [
        ("is_open", "?"),  # Otherwise the slot is free.
        ("index_in_tree", "i8"),
        ("n_rows", "i8"),
        *Split.__annotations__.items(),
        *Quantiser.__annotations__.items(),  # The one that its histogram was filled with.
    ],
    align=True,
)
OpenLeaf = Any  # One record of OPEN_LEAF.


@inlined_kernel
def _goes_before(leaf: OpenLeaf, other: OpenLeaf, best_first: bool) -> bool:
    """The larger gain if leaves are limited, and the older leaf of equals.

    Otherwise the order changes no split. Fewest rows first keeps the fewest histograms waiting.
    """
    if best_first:
        if abs(leaf.gain - other.gain) > ROUNDING_SHARE * max(leaf.gain, other.gain):
            return leaf.gain > other.gain
    elif leaf.n_rows != other.n_rows:
        return leaf.n_rows < other.n_rows
    return leaf.index_in_tree < other.index_in_tree


def most_open_leaves(max_depth: int, max_leaves: int, n_rows: int) -> int:
    """Best first, all leaves may wait. Otherwise one per level, with at most half of the rows."""
    if max_leaves:
        return min(max_leaves, 2**max_depth, n_rows)
    return min(max_depth, n_rows.bit_length())


@inlined_kernel
def has_open_leaf(leaves: np.ndarray) -> bool:
    is_any_open = False
    for leaf in leaves:
        is_any_open |= leaf.is_open
    return is_any_open


@inlined_kernel
def next_slot(leaves: np.ndarray, best_first: bool) -> int:
    first = -1
    for slot in range(len(leaves)):
        if leaves[slot].is_open and (
            first < 0 or _goes_before(leaves[slot], leaves[first], best_first)
        ):
            first = slot
    return first


@inlined_kernel
def free_slot(leaves: np.ndarray) -> int:
    slot = 0
    while leaves[slot].is_open:
        slot += 1
    return slot


@inlined_kernel
def store(leaf: OpenLeaf, index: int, n_rows: int, split: Split, quantiser: Quantiser) -> None:
    leaf.is_open, leaf.index_in_tree, leaf.n_rows = True, index, n_rows
    leaf.feature, leaf.cut, leaf.blanks_left, leaf.n_left, leaf.n_blank = split[:5]
    leaf.n_named, leaf.gain = split[5:]
    leaf.centre, leaf.steps_per_unit, leaf.spread, leaf.steps_per_cover = quantiser
