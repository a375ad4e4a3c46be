"""Take back the splits that gained less than γ, from the leaves up."""

import numpy as np

from gbdt_core.engine.flat_trees import NODE_INDEX, Stop, make_leaf
from gbdt_core.engine.numba_workarounds.compiling import kernel


def prune(grown: np.ndarray, least_gain: float, leaf_of_mark: np.ndarray) -> np.ndarray:
    """The nodes that remain, in the same order. `leaf_of_mark` is made to point at them."""
    kept = np.empty_like(grown)
    return kept[: _prune(grown, least_gain, kept, np.empty(len(grown), NODE_INDEX), leaf_of_mark)]


@kernel
def _prune(
    grown: np.ndarray,
    least_gain: float,
    kept: np.ndarray,
    places: np.ndarray,
    leaf_of_mark: np.ndarray,
) -> int:
    for index in range(len(grown) - 1, -1, -1):  # Children stand after their parent.
        kept[index] = grown[index]
        node = kept[index]
        if not node.stop and node.gain < least_gain:
            both_are_leaves = kept[node.left].stop and kept[node.left + 1].stop
            node.stop = Stop.PRUNED.value if both_are_leaves else Stop.NOT_A_LEAF.value
    # A node under a pruned split takes that split's place. The others close up.
    gone = len(grown)
    for index in range(len(grown)):
        places[index] = gone
    n_kept = 0
    for index in range(len(grown)):
        is_kept = places[index] == gone
        if is_kept:
            places[index] = n_kept
            kept[n_kept] = kept[index]
            n_kept += 1
        if not grown[index].stop and kept[places[index]].stop:
            places[grown[index].left] = places[grown[index].left + 1] = places[index]
    for index in range(n_kept):
        if kept[index].stop:
            make_leaf(kept[index], index)
        else:
            kept[index].left = places[kept[index].left]
    for mark in range(len(leaf_of_mark)):
        leaf_of_mark[mark] = places[leaf_of_mark[mark]]
    return n_kept
