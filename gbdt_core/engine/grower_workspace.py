"""What growing a tree reads, and the arrays that it writes to, made once for a whole run."""

import math
from typing import Any, NamedTuple

import numpy as np

from gbdt_core.engine.flat_trees import NODE, NODE_INDEX, NodeRecord
from gbdt_core.engine.numba_workarounds import pasted_kernel
from gbdt_core.engine.open_leaves import OPEN_LEAF, most_open_leaves
from gbdt_core.engine.sorted_columns import Columns
from gbdt_core.engine.split_search import SearchSpace, SplitRules, make_search_space

_USED = np.dtype([("n_nodes", "i8"), ("n_codes", "i8")], align=True)


class GrowthSettings(NamedTuple):
    max_depth: int
    max_leaves: int  # 0 is no limit.
    rules: SplitRules
    least_gain: float  # A leaf is opened only if it can gain more.
    midpoint: bool
    or_equal: bool
    rounding: np.ndarray  # (rows,): how far rounding alone can move the row's residual
    most_rounding: float


class Workspace(NamedTuple):
    nodes: np.ndarray
    codes: np.ndarray
    used: Any  # One record: how much of those two the tree holds so far.
    node_of_row: np.ndarray  # After a tree, each row's leaf.
    rows: np.ndarray  # The sample, arranged so that each node's rows are adjacent.
    spare_rows: np.ndarray
    side_of_bin: np.ndarray
    open_leaves: np.ndarray  # (slots,)
    histograms: np.ndarray  # (slots, all bins, bin width)
    category_orders: np.ndarray  # (slots, codes): the order that the leaf's split cuts
    search: SearchSpace


def make_workspace(
    columns: Columns, settings: GrowthSettings, fewest_rows_to_name: np.ndarray, bin_width: int
) -> Workspace:
    n_rows, n_bins = columns.values.shape[1], int(columns.first_bin[-1])
    most_codes = int(np.diff(columns.first_bin)[columns.is_category].max(initial=0))
    max_depth, max_leaves = settings.max_depth, settings.max_leaves
    most_leaves = min(2**max_depth, max_leaves or n_rows, n_rows)
    n_slots = most_open_leaves(max_depth, max_leaves, n_rows)
    # 16 bits make training a few percent faster, so 32 are kept for the trees that need them.
    node_index = np.uint16 if 2 * most_leaves < 2**16 else NODE_INDEX
    return Workspace(
        nodes=np.zeros(2 * most_leaves, NODE),
        codes=np.empty(min(most_codes * most_leaves, n_rows * max_depth), np.int32),
        used=np.zeros(1, _USED)[0],
        node_of_row=np.empty(n_rows, node_index),
        rows=np.empty(n_rows, np.uint32),
        spare_rows=np.empty(n_rows + 1, np.uint32),
        side_of_bin=np.empty(n_bins, np.uint8),
        open_leaves=np.zeros(n_slots, OPEN_LEAF),
        histograms=_aligned((n_slots, n_bins, bin_width)),
        category_orders=np.empty((n_slots, most_codes), np.int32),
        search=make_search_space(columns, fewest_rows_to_name, bin_width),
    )


def _aligned(shape: tuple[int, ...]) -> np.ndarray:
    """Starts on a cache line of 64 bytes, so that no wide bin lies across two."""
    room = np.empty(math.prod(shape) + 8, np.int64)
    first = -room.ctypes.data % 64 // 8
    return room[first : first + math.prod(shape)].reshape(shape)


@pasted_kernel
def rows_of(node: NodeRecord, work: Workspace) -> np.ndarray:
    return work.rows[node.first_row : node.first_row + node.n_rows]
