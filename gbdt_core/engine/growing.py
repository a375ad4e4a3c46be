"""Grow one regression tree on residuals, depth first."""

from typing import NamedTuple

import numpy as np

from gbdt_core.engine.columns import Columns
from gbdt_core.engine.compiling import inlined_kernel, kernel, view_kernel
from gbdt_core.engine.histograms import Grid, fill_histogram, make_grid, subtract_histogram
from gbdt_core.engine.scanning import NO_CUT, Rows
from gbdt_core.engine.splitting import (
    IS_BLANK,
    SearchSpace,
    Split,
    find_split,
    make_search_space,
    node_totals,
)
from gbdt_core.engine.trees import NODE, Node, Stop, goes_left, midpoints, step_down, tree_depth

_OUTSIDE = 2**16 - 1  # The node of a row that the tree is not fitted to.
# A node whose residuals vary this much less than its grid's gets a finer grid, to keep ties right.
_REGRID_RATIO = 64


class Rules(NamedTuple):
    max_depth: int
    min_rows: int
    midpoint: bool
    rounding: np.ndarray  # (rows,): how far rounding alone can move the row's residual
    most_rounding: float


class Workspace(NamedTuple):
    """Everything that growing writes to. After a tree, `node_of_row` holds each row's leaf."""

    nodes: np.ndarray
    codes: np.ndarray
    node_of_row: np.ndarray
    rows: np.ndarray  # The sample, arranged so that each node's rows are adjacent.
    spare_rows: np.ndarray
    side_of_code: np.ndarray
    waiting: np.ndarray  # A stack of nodes. Each has its histogram and grid at the same place.
    histograms: np.ndarray
    grids: np.ndarray
    search: SearchSpace


def make_workspace(columns: Columns, max_depth: int, fewest_rows_to_name: np.ndarray) -> Workspace:
    n_rows = columns.values.shape[1]
    most_codes = int(np.diff(columns.first_bin)[columns.is_category].max(initial=0))
    return Workspace(
        np.zeros(2 ** (max_depth + 1), NODE),
        np.empty(min(most_codes * 2**max_depth, n_rows * max_depth), np.int32),
        np.empty(n_rows, np.uint16),
        np.empty(n_rows, np.uint32),
        np.empty(n_rows + 1, np.uint32),
        np.empty(most_codes, np.int8),
        np.empty(max_depth + 1, np.int64),
        np.empty((max_depth, columns.first_bin[-1], 2), np.int64),
        np.empty((max_depth + 1, 3)),
        make_search_space(columns, fewest_rows_to_name),
    )


@kernel
def grow_tree(
    columns: Columns,
    residuals: np.ndarray,
    sample: np.ndarray,
    others: np.ndarray,
    rules: Rules,
    work: Workspace,
) -> tuple[int, int]:
    """Fit the rows of `sample`, then send `others` down too. Return the nodes and codes used.

    Every node's value is its mean residual.
    """
    for index in range(len(sample)):
        work.rows[index] = sample[index]
    for row in others:
        work.node_of_row[row] = _OUTSIDE
    lookup = Rows(residuals, work.node_of_row, work.spare_rows)
    _start_leaf(work.nodes, 0, 1, 0, len(sample))
    n_nodes, n_codes, top = 1, 0, 0
    work.waiting[0] = 0
    while top >= 0:
        index = work.waiting[top]
        node = work.nodes[index]
        rows = _rows_of(node, work)
        node.value, spread = _measure(rows, residuals, index, work.node_of_row)
        node.stop = _reason_to_stop(node, rows, residuals, spread, rules)
        if node.stop:
            top -= 1
            continue
        histogram = work.histograms[top]
        grid = Grid(work.grids[top, 0], work.grids[top, 1], work.grids[top, 2])
        if index == 0 or spread * _REGRID_RATIO < grid.spread:
            grid = make_grid(node.value, spread, len(rows))
            fill_histogram(histogram, columns, rows, residuals, grid)
        totals = node_totals(histogram, columns, index, rules.min_rows, grid)
        split = find_split(histogram, columns, totals, spread, lookup, work.search)
        if split.feature == NO_CUT:
            node.stop = Stop.NO_CANDIDATE.value
            top -= 1
            continue
        n_codes = _write_rule(index, split, columns, n_codes, work)
        _split_rows(node, n_nodes, columns, rules, work)
        n_nodes += 2
        # Only the smaller child is counted; the larger one keeps what is left of this histogram.
        left_is_smaller = work.nodes[node.left].n_rows <= work.nodes[node.left + 1].n_rows
        work.waiting[top] = node.left + left_is_smaller
        work.waiting[top + 1] = node.left + (not left_is_smaller)
        for place in (top, top + 1):
            work.grids[place, 0], work.grids[place, 1], work.grids[place, 2] = grid
        top += 1
        if 2 * node.number < 1 << rules.max_depth:
            smaller = _rows_of(work.nodes[work.waiting[top]], work)
            fill_histogram(work.histograms[top], columns, smaller, residuals, grid)
            subtract_histogram(histogram, work.histograms[top])
    _send_down(others, work.nodes[:n_nodes], work.codes, columns.values, work.node_of_row)
    return n_nodes, n_codes


@view_kernel
def _rows_of(node: Node, work: Workspace) -> np.ndarray:
    return work.rows[node.first_row : node.first_row + node.n_rows]


@inlined_kernel
def _start_leaf(nodes: np.ndarray, index: int, number: int, first_row: int, n_rows: int) -> None:
    node = nodes[index]
    node.number, node.first_row, node.n_rows = number, first_row, n_rows
    # Every row "goes left" at a leaf, which is to the leaf itself.
    node.left, node.feature, node.threshold, node.blanks_left = index, 0, np.inf, True
    node.left_codes = node.right_codes = node.end_codes = node.n_blank = 0
    node.gain = 0.0


@kernel
def _measure(
    rows: np.ndarray, residuals: np.ndarray, index: int, node_of_row: np.ndarray
) -> tuple[float, float]:
    """Mark the rows as this node's. Return the mean and standard deviation of their residuals."""
    origin = residuals[rows[0]]  # Measuring from one of them keeps a large mean from cancelling.
    total = squares = 0.0
    for row in rows:
        node_of_row[row] = index
        distance = residuals[row] - origin
        total += distance
        squares += distance * distance
    mean = total / len(rows)
    return origin + mean, np.sqrt(max(squares / len(rows) - mean * mean, 0.0))


@inlined_kernel
def _reason_to_stop(
    node: Node, rows: np.ndarray, residuals: np.ndarray, spread: float, rules: Rules
) -> int:
    if node.number >= 1 << rules.max_depth:
        return Stop.MAX_DEPTH.value
    if spread <= rules.most_rounding:
        for row in rows:
            if spread > 0 and abs(residuals[row] - node.value) > rules.rounding[row]:
                break
        else:
            return Stop.EQUAL_RESIDUALS.value
    if len(rows) < 2 * rules.min_rows:
        return Stop.NO_CANDIDATE.value
    return Stop.NOT_A_LEAF.value


@kernel
def _write_rule(index: int, split: Split, columns: Columns, n_codes: int, work: Workspace) -> int:
    """Store the split on its node. Return how many category codes the tree now holds."""
    node = work.nodes[index]
    node.feature, node.gain = split.feature, split.gain
    node.blanks_left, node.n_blank = split.blanks_left, split.n_blank
    node.threshold = -np.inf if split.cut == IS_BLANK else np.nan
    if columns.is_category[split.feature]:
        sides = work.side_of_code[: _n_bins(columns, split.feature)]
        for code in range(len(sides)):
            sides[code] = 0
        for place in range(split.n_named):
            is_left = split.cut != IS_BLANK and place < split.cut
            sides[work.search.category_order[place]] = -1 if is_left else 1
        node.left_codes = n_codes
        node.right_codes = _list_codes(sides, -1, work.codes, node.left_codes)
        node.end_codes = _list_codes(sides, 1, work.codes, node.right_codes)
        return node.end_codes
    if split.cut != IS_BLANK:
        values, order = columns.values[split.feature], columns.order[split.feature]
        position = split.cut
        # A bin with a single value can be long, and any of its rows has the threshold.
        first_bin = columns.first_bin[split.feature]
        if columns.bin_is_mixed[first_bin + columns.bins[order[position], split.feature]]:
            while work.node_of_row[order[position]] != index:
                position += 1
        node.threshold = values[order[position]]
    return n_codes


@inlined_kernel
def _n_bins(columns: Columns, feature: int) -> int:
    return np.int64(columns.first_bin[feature + 1]) - columns.first_bin[feature]


@inlined_kernel
def _list_codes(sides: np.ndarray, side: int, codes: np.ndarray, n_codes: int) -> int:
    for code in range(len(sides)):
        if sides[code] == side:
            codes[n_codes] = code
            n_codes += 1
    return n_codes


@kernel
def _split_rows(node: Node, left: int, columns: Columns, rules: Rules, work: Workspace) -> None:
    """Move the left child's rows before the right child's, and start both children."""
    rows, values = _rows_of(node, work), columns.values[node.feature]
    n_left = _partition(rows, values, node, work.codes, work.spare_rows)
    n_right = len(rows) - n_left
    node.left = left
    _start_leaf(work.nodes, left, 2 * node.number, node.first_row, n_left)
    _start_leaf(work.nodes, left + 1, 2 * node.number + 1, node.first_row + n_left, n_right)
    if node.n_blank == 0:
        node.blanks_left = n_left > n_right
    if rules.midpoint and np.isfinite(node.threshold):
        lower = -np.inf
        for row in rows[:n_left]:
            if values[row] > lower:
                lower = values[row]
        node.threshold = midpoints(lower, node.threshold)


@kernel
def _partition(
    rows: np.ndarray, values: np.ndarray, node: Node, codes: np.ndarray, spare: np.ndarray
) -> int:
    n_left = n_right = np.uint64(0)
    for row in rows:  # Written to both sides and kept on one: there is no branch to guess.
        is_left = goes_left(node, codes, values[row])
        rows[n_left] = spare[n_right] = row
        n_left += np.uint64(is_left)
        n_right += np.uint64(not is_left)
    right_rows = rows[n_left:]
    for index in range(len(right_rows)):
        right_rows[index] = spare[index]
    return np.int64(n_left)


@kernel
def _send_down(
    rows: np.ndarray, nodes: np.ndarray, codes: np.ndarray, values: np.ndarray, leaves: np.ndarray
) -> None:
    for row in rows:
        leaves[row] = 0
    for _ in range(tree_depth(nodes)):
        for row in rows:
            leaves[row] = step_down(nodes, codes, values, row, leaves[row])
