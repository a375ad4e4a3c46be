"""What growing a tree reads, and the arrays that it writes to, made once for a whole run."""

import math
from typing import Any, NamedTuple

import numpy as np

from gbdt_core.engine.flat_trees import NODE, NODE_INDEX, NodeRecord
from gbdt_core.engine.numba_workarounds.compiling import pasted_kernel
from gbdt_core.engine.open_leaves import OPEN_LEAF, most_open_leaves
from gbdt_core.engine.second_core import Sharing, make_sharing
from gbdt_core.engine.sorted_columns import Columns
from gbdt_core.engine.split_search import SearchSpace, SplitRules, make_search_space

_USED = np.dtype([("n_nodes", "i8"), ("n_codes", "i8")], align=True)
_MEASURES = np.dtype(
    [
        ("mark", "i8"),  # The index of the node that last marked its rows.
        ("squares", "f8"),  # Of its residuals' distances from their mean.
        # Of the nearest ancestor whose rows were read. Rounding errors are a share of these.
        ("read_squares", "f8"),
        ("read_cover", "f8"),
    ],
    align=True,
)
_SUMS = np.dtype([("total", "f8"), ("squares", "f8"), ("cover", "f8")], align=True)
LEAF_LIST, SPARE_LIST, SAMPLE_LIST = 0, 1, 2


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
    columns: Columns
    settings: GrowthSettings
    sharing: Sharing
    nodes: np.ndarray
    codes: np.ndarray
    used: Any  # One record: how much of those two the tree holds so far.
    measures: np.ndarray  # (nodes,)
    half_sums: np.ndarray
    # (rows,): the index of the last node that read the row. A node shares its mark with no other
    # leaf, but may have it from an ancestor.
    marks: np.ndarray
    leaf_of_mark: np.ndarray  # (nodes,): after a tree, where the rows with that mark ended
    step_of_mark: np.ndarray  # And what that adds to their scores.
    rows: np.ndarray  # (3, rows): see `list_at`
    side_of_bin: np.ndarray
    open_leaves: np.ndarray  # (slots,)
    histograms: np.ndarray  # (slots, all bins, bin width)
    bundle_totals: np.ndarray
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
    return Workspace(
        columns=columns,
        settings=settings,
        sharing=make_sharing(),
        nodes=np.zeros(2 * most_leaves, NODE),
        codes=np.empty(min(most_codes * most_leaves, n_rows * max_depth), np.int32),
        used=np.zeros(1, (np.record, _USED))[0],
        measures=np.empty(2 * most_leaves, _MEASURES),
        half_sums=np.empty(2, _SUMS),
        # 16 bits make training a few percent faster, so 32 are kept for the trees that need them.
        marks=np.empty(n_rows, np.uint16 if 2 * most_leaves < 2**16 else NODE_INDEX),
        leaf_of_mark=np.empty(2 * most_leaves, NODE_INDEX),
        step_of_mark=np.empty(2 * most_leaves),
        rows=np.empty((3, n_rows + 1), np.uint32),
        side_of_bin=np.empty(n_bins, np.uint8),
        open_leaves=np.zeros(n_slots, OPEN_LEAF),
        histograms=_aligned((n_slots, n_bins, bin_width)),
        bundle_totals=_aligned((columns.bundles.first_bin[-1], bin_width)),
        category_orders=np.empty((n_slots, most_codes), np.int32),
        search=make_search_space(columns, fewest_rows_to_name),
    )


def _aligned(shape: tuple[int, ...]) -> np.ndarray:
    """Starts on a cache line of 64 bytes, so that no wide bin lies across two."""
    room = np.empty(math.prod(shape) + 8, np.int64)
    first = -room.ctypes.data % 64 // 8
    return room[first : first + math.prod(shape)].reshape(shape)


@pasted_kernel
def list_at(depth: int, work: Workspace) -> int:
    """In a list of rows, each node's are adjacent. A split moves them to the next depth's list."""
    return (work.settings.max_depth - depth) & 1 if depth else SAMPLE_LIST


@pasted_kernel
def rows_of(node: NodeRecord, work: Workspace) -> np.ndarray:
    return work.rows[list_at(node.depth, work)][node.first_row : node.first_row + node.n_rows]
