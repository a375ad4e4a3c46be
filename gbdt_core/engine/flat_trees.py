"""Trees as flat arrays, and how rows travel down them."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from gbdt_core.engine.numba_workarounds.compiling import (
    inlined_kernel,
    inner_kernel,
    kernel,
    pasted_kernel,
    shared_with_numpy,
)


class Stop(IntEnum):
    """Why a node is a leaf."""

    NOT_A_LEAF = 0
    MAX_DEPTH = 1
    EQUAL_RESIDUALS = 2
    NO_CANDIDATE = 3
    LOW_GAIN = 4
    PRUNED = 5
    MAX_LEAVES = 6


NODE_INDEX = np.uint32
NODE = np.dtype(
    [
        ("threshold", "f8"),  # x < threshold goes left; -inf is the rule "x is blank"
        ("value", "f8"),  # Before the learning rate. Of a split: the mean over its rows' leaves.
        ("gain", "f8"),  # In the classic method, the split loss that the split removes.
        ("cover", "f8"),  # The sum of its rows' h, which in the classic method is 1.
        ("n_rows", "i4"),
        ("n_blank", "i4"),  # Rows that went as blanks do, rare categories included.
        ("first_row", "i4"),  # Where its rows stand in the grower's list while the tree grows.
        ("left_codes", "i4"),  # A category split sends codes[left_codes:right_codes] left
        ("right_codes", "i4"),  # and codes[right_codes:end_codes] right.
        ("end_codes", "i4"),
        # Index of the left child; the right one follows. A leaf points at itself.
        ("left", NODE_INDEX),
        ("depth", "i4"),  # The root's is 0.
        ("feature", "u2"),
        ("blanks_left", "?"),
        ("stop", "u1"),
        ("or_equal", "?"),  # The rule is written x ≤ t, with t the float before `threshold`.
    ],
    align=True,
)
NodeRecord = Any  # One record of NODE.

_BLOCK_ROWS = 256


class FlatTree(NamedTuple):
    nodes: np.ndarray
    codes: np.ndarray
    unpruned: np.ndarray | None = None  # The nodes as they were grown, if any were pruned.

    @property
    def n_bytes(self) -> int:
        unpruned = 0 if self.unpruned is None else self.unpruned.nbytes
        return self.nodes.nbytes + self.codes.nbytes + unpruned

    def leaves(self, values: np.ndarray) -> np.ndarray:
        """The index of the leaf that each row of `values` (features, rows) reaches."""
        leaves = np.empty(values.shape[1], NODE_INDEX)
        _find_leaves(self.nodes, self.codes, values, leaves)
        return leaves


@shared_with_numpy
def midpoints(lower: Any, upper: Any) -> Any:
    """Halfway, or `upper` if the two are so close that halfway rounds down. Takes arrays too."""
    halfway = lower / 2 + upper / 2
    return halfway + (halfway <= lower) * (upper - halfway)


@shared_with_numpy
def threshold_between(lower: Any, upper: Any, midpoint: bool, or_equal: bool) -> Any:
    """The least value that goes right, given the nearest value on each side. Takes arrays too.

    x ≤ t is x < the float after t, so trees need only one comparison.
    """
    if or_equal:
        written = midpoints(lower, upper) if midpoint else lower
        return np.minimum(np.nextafter(written, np.inf), upper)
    return midpoints(lower, upper) if midpoint else upper


@inlined_kernel
def make_leaf(node: NodeRecord, index: int) -> None:
    """Every row "goes left" at a leaf, which is to the leaf itself."""
    node.left, node.feature, node.threshold, node.blanks_left = index, 0, np.inf, True
    node.left_codes = node.right_codes = node.end_codes = node.n_blank = 0
    node.gain, node.or_equal = 0.0, False


class Forest(NamedTuple):
    """Trees end to end, so that one call runs them all. Each round has one tree per output."""

    nodes: np.ndarray
    codes: np.ndarray
    node_starts: np.ndarray
    code_starts: np.ndarray


def pack(trees: Sequence[FlatTree]) -> Forest:
    return Forest(
        # np.concatenate would compare the record types field by field, for every tree.
        np.frombuffer(bytearray().join(tree.nodes.view(np.uint8).data for tree in trees), NODE),
        np.concatenate([tree.codes for tree in trees]),
        np.cumsum([0, *(len(tree.nodes) for tree in trees)]),
        np.cumsum([0, *(len(tree.codes) for tree in trees)]),
    )


def add_rounds(
    scores: np.ndarray, forest: Forest, values: np.ndarray, rate: float, start: int, stop: int
) -> None:
    """Move `scores` (outputs, rows) from f_start to f_stop."""
    n_outputs = len(scores)
    block = np.empty(_BLOCK_ROWS, NODE_INDEX)
    _add_trees(scores, forest, values, rate, start * n_outputs, stop * n_outputs, block)


def leaves_by_tree(forest: Forest, values: np.ndarray) -> np.ndarray:
    """Indexes into `forest.nodes`, shaped (trees, rows). Meant for a few rows."""
    leaves = np.empty((len(forest.node_starts) - 1, values.shape[1]), NODE_INDEX)
    _find_forest_leaves(forest, values, leaves)
    return leaves + forest.node_starts[:-1, None]


@inlined_kernel
def _contains(codes: np.ndarray, start: int, stop: int, code: float) -> bool:
    size = stop - start
    while size > 1:
        half = size >> 1
        start += half * (codes[start + half] <= code)
        size -= half
    return size == 1 and codes[start] == code


@inlined_kernel
def is_below(value: float, threshold: float, blanks_left: bool) -> bool:
    return (value < threshold) | (np.isnan(value) & blanks_left)


@inlined_kernel
def goes_left(node: NodeRecord, codes: np.ndarray, value: float) -> bool:
    """Which way a row goes, for every tree and rule."""
    if node.end_codes == node.left_codes:
        return is_below(value, node.threshold, node.blanks_left)
    # Whatever the split does not name goes with the blanks, so one side's list decides.
    if node.blanks_left:
        return not _contains(codes, node.right_codes, node.end_codes, value)
    return _contains(codes, node.left_codes, node.right_codes, value)


@inlined_kernel
def step_down(nodes: np.ndarray, codes: np.ndarray, values: np.ndarray, row: Any, at: Any) -> Any:
    node = nodes[at]
    return node.left + (not goes_left(node, codes, values[node.feature, row]))


@inlined_kernel
def tree_depth(nodes: np.ndarray) -> int:
    depth = 0
    for node in nodes:
        depth = max(depth, node.depth)
    return depth


@inner_kernel
def _descend(
    nodes: np.ndarray, codes: np.ndarray, values: np.ndarray, first_row: int, leaves: np.ndarray
) -> None:
    """Level by level, so that the processor overlaps the rows and has no branch to guess."""
    for index in range(len(leaves)):
        leaves[index] = 0
    for _ in range(tree_depth(nodes)):
        for index in range(len(leaves)):
            row = np.uint64(first_row + index)
            leaves[index] = step_down(nodes, codes, values, row, leaves[index])


@kernel
def _find_leaves(
    nodes: np.ndarray, codes: np.ndarray, values: np.ndarray, leaves: np.ndarray
) -> None:
    for first_row in range(0, len(leaves), _BLOCK_ROWS):
        _descend(nodes, codes, values, first_row, leaves[first_row : first_row + _BLOCK_ROWS])


@pasted_kernel
def _unpack(forest: Forest, tree: int) -> tuple[np.ndarray, np.ndarray]:
    nodes = forest.nodes[forest.node_starts[tree] : forest.node_starts[tree + 1]]
    return nodes, forest.codes[forest.code_starts[tree] :]


@kernel
def _find_forest_leaves(forest: Forest, values: np.ndarray, leaves: np.ndarray) -> None:
    for tree in range(len(leaves)):
        nodes, codes = _unpack(forest, tree)
        _find_leaves(nodes, codes, values, leaves[tree])


@kernel
def _add_trees(
    scores: np.ndarray,
    forest: Forest,
    values: np.ndarray,
    rate: float,
    start: int,
    stop: int,
    block: np.ndarray,
) -> None:
    n_outputs, n_rows = scores.shape
    for first_row in range(0, n_rows, len(block)):
        leaves = block[: n_rows - first_row]
        for tree in range(start, stop):
            nodes, codes = _unpack(forest, tree)
            _descend(nodes, codes, values, first_row, leaves)
            own = scores[tree % n_outputs][first_row:]
            for index in range(len(leaves)):
                own[index] += rate * nodes[leaves[index]].value
