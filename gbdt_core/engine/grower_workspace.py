"""The arrays that growing a tree writes to, made once for a whole run."""

from typing import NamedTuple

import numpy as np

from gbdt_core.engine.flat_trees import NODE, Node
from gbdt_core.engine.numba_workarounds import view_kernel
from gbdt_core.engine.sorted_columns import Columns
from gbdt_core.engine.split_search import SearchSpace, make_search_space

# A node that is still to be split. Its histogram has the same place in its own stack.
WAITING = np.dtype(
    [
        ("index", "i8"),
        ("spread", "f8"),
        ("grid_centre", "f8"),
        ("grid_steps", "f8"),
        ("grid_spread", "f8"),
        ("needs_histogram", "?"),
    ],
    align=True,
)


class GrowthSettings(NamedTuple):
    max_depth: int
    min_rows: int
    midpoint: bool
    max_step: float  # 0 is no cap.
    rounding: np.ndarray  # (rows,): how far rounding alone can move the row's residual
    most_rounding: float


class Workspace(NamedTuple):
    nodes: np.ndarray
    codes: np.ndarray
    node_of_row: np.ndarray  # After a tree, each row's leaf.
    rows: np.ndarray  # The sample, arranged so that each node's rows are adjacent.
    spare_rows: np.ndarray
    side_of_bin: np.ndarray
    waiting: np.ndarray
    histograms: np.ndarray
    search: SearchSpace


def make_workspace(columns: Columns, max_depth: int, fewest_rows_to_name: np.ndarray) -> Workspace:
    n_rows, n_bins = columns.values.shape[1], int(columns.first_bin[-1])
    most_codes = int(np.diff(columns.first_bin)[columns.is_category].max(initial=0))
    return Workspace(
        np.zeros(2 ** (max_depth + 1), NODE),
        np.empty(min(most_codes * 2**max_depth, n_rows * max_depth), np.int32),
        np.empty(n_rows, np.uint16),
        np.empty(n_rows, np.uint32),
        np.empty(n_rows + 1, np.uint32),
        np.empty(n_bins, np.uint8),
        np.empty(max_depth + 1, WAITING),
        np.empty((max_depth, n_bins, 2), np.int64),
        make_search_space(columns, fewest_rows_to_name),
    )


@view_kernel
def rows_of(node: Node, work: Workspace) -> np.ndarray:
    return work.rows[node.first_row : node.first_row + node.n_rows]
