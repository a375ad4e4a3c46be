"""Grow one regression tree on residuals, depth first."""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from gbdt_core.engine.bin_scanning import NO_CUT, RowLookup
from gbdt_core.engine.flat_trees import NODE, Node, Stop, Tree, step_down, tree_depth
from gbdt_core.engine.grower_workspace import GrowthSettings, Workspace, make_workspace, rows_of
from gbdt_core.engine.histograms import (
    Quantiser,
    fill_histogram,
    make_quantiser,
    subtract_histogram,
)
from gbdt_core.engine.leaf_values import cap_leaves
from gbdt_core.engine.losses import Loss, Slopes
from gbdt_core.engine.numba_workarounds import inlined_kernel, kernel
from gbdt_core.engine.row_division import divide
from gbdt_core.engine.sorted_columns import Columns
from gbdt_core.engine.split_search import find_split, node_totals

_OUTSIDE = 2**16 - 1  # The node of a row that the tree is not fitted to.
# A node whose residuals vary this much less than its quantiser's gets a finer one, to keep ties.
_REGRID_RATIO = 64
_CELLS_WORTH_A_THREAD = 450_000 if (os.cpu_count() or 1) > 1 else 2**62
_RAW_NODE = np.dtype((np.void, NODE.itemsize))  # Copies in one piece, not field by field.


class Grower:
    """Fits one tree after another in the same workspace."""

    def __init__(
        self, columns: Columns, loss: Loss, rules: GrowthSettings, fewest_rows_to_name: np.ndarray
    ) -> None:
        self._columns, self._loss, self._rules = columns, loss, rules
        self._work = work = make_workspace(columns, rules.max_depth, fewest_rows_to_name)
        self._helper = ThreadPoolExecutor(1)  # Its thread starts with the first large node.
        self._rows_worth_a_thread = _CELLS_WORTH_A_THREAD // len(columns.values)
        self.leaf_of_row = work.node_of_row
        self.n_bytes = work.histograms.nbytes + work.nodes.nbytes + work.codes.nbytes

    def fit(self, slopes: Slopes, output: int, sample: np.ndarray) -> Tree:
        """Rows outside `sample` get a leaf too, but do not shape the tree."""
        work, residuals = self._work, slopes.residuals[output]
        top = n_nodes = n_codes = 0
        while top >= 0:
            if n_nodes:
                self._fill_in_two_threads(top, residuals)
            top, n_nodes, n_codes = grow(
                self._columns,
                residuals,
                sample,
                self._rules,
                work,
                self._rows_worth_a_thread,
                (top, n_nodes, n_codes),
            )
        nodes = work.nodes[:n_nodes]
        self._loss.set_leaf_values(nodes, work.rows[: len(sample)], slopes.leaf_inputs[output])
        if self._rules.max_step:
            cap_leaves(nodes, self._rules.max_step)
        return Tree(nodes.view(_RAW_NODE).copy().view(NODE), work.codes[:n_codes].copy())

    def _fill_in_two_threads(self, top: int, residuals: np.ndarray) -> None:
        work, bins = self._work, self._columns.bins
        index, _, *grid_values, _ = work.waiting[top].item()
        quantiser, node = Quantiser(*grid_values), work.nodes[index]
        rows = work.rows[node["first_row"] :][: node["n_rows"]]
        # The helper takes a moment to wake, so it gets the smaller part.
        own = (len(rows) + self._rows_worth_a_thread // 4) // 2
        histogram, part = work.histograms[top], np.empty_like(work.histograms[top])
        helping = self._helper.submit(fill_histogram, part, bins, rows[own:], residuals, quantiser)
        fill_histogram(histogram, bins, rows[:own], residuals, quantiser)
        helping.result()
        histogram += part


@kernel
def grow(
    columns: Columns,
    residuals: np.ndarray,
    sample: np.ndarray,
    rules: GrowthSettings,
    work: Workspace,
    rows_worth_a_thread: int,
    progress: tuple[int, int, int],
) -> tuple[int, int, int]:
    """Start or resume a tree in which each node's value is its mean residual.

    Progress is the top of the stack (-1 when done) and the nodes and codes used. It pauses at a
    large node, so that the caller can fill that node's histogram with more threads.
    """
    top, n_nodes, n_codes = progress
    is_filled = n_nodes > 0
    if not is_filled:
        _plant(residuals, sample, rules, work)
        n_nodes = 1
    lookup = RowLookup(residuals, work.node_of_row, work.spare_rows)
    while top >= 0:
        waiting = work.waiting[top]
        index, spread = waiting.index, waiting.spread
        node = work.nodes[index]
        rows, quantiser = (
            rows_of(node, work),
            Quantiser(waiting.grid_centre, waiting.grid_steps, waiting.grid_spread),
        )
        if waiting.needs_histogram:
            if not is_filled:
                if len(rows) >= rows_worth_a_thread:
                    return top, n_nodes, n_codes
                fill_histogram(work.histograms[top], columns.bins, rows, residuals, quantiser)
            is_filled = False
            if top:  # The larger sibling keeps what is left of their parent's histogram.
                subtract_histogram(work.histograms[top - 1], work.histograms[top])
        if node.stop:
            top -= 1
            continue
        histogram = work.histograms[top]
        if spread * _REGRID_RATIO < quantiser.spread:
            quantiser = make_quantiser(node.value, spread, len(rows))
            fill_histogram(histogram, columns.bins, rows, residuals, quantiser)
        totals = node_totals(histogram, columns, index, rules.min_rows, quantiser)
        split = find_split(histogram, columns, totals, spread, lookup, work.search)
        if split.feature == NO_CUT:
            node.stop = Stop.NO_CANDIDATE.value
            top -= 1
            continue
        n_left, n_codes = divide(index, split, columns, rules.midpoint, n_codes, work)
        node.left = n_nodes
        for side in range(2):
            n_rows = len(rows) - n_left if side else n_left
            is_smaller = 2 * n_rows + side <= len(rows)
            place = Place(n_nodes, 2 * node.number + side, node.first_row + side * n_left, n_rows)
            _start_node(place, work.waiting[top + is_smaller], residuals, rules, work)
            _set_grid(work.waiting[top + is_smaller], quantiser)
            n_nodes += 1
        top += 1
        work.waiting[top].needs_histogram = not (
            work.nodes[node.left].stop and work.nodes[node.left + 1].stop
        )
    if len(sample) < len(residuals):
        _send_others_down(work.nodes[:n_nodes], columns.values, work)
    return top, n_nodes, n_codes


class Place(NamedTuple):
    index_in_tree: int
    number: int
    first_row: int
    n_rows: int


@kernel
def _plant(
    residuals: np.ndarray, sample: np.ndarray, rules: GrowthSettings, work: Workspace
) -> None:
    for index in range(len(sample)):
        work.rows[index] = sample[index]
    if len(sample) < len(residuals):
        for row in range(len(residuals)):
            work.node_of_row[row] = _OUTSIDE
    root, waiting = work.nodes[0], work.waiting[0]
    _start_node(Place(0, 1, 0, len(sample)), waiting, residuals, rules, work)
    _set_grid(waiting, make_quantiser(root.value, waiting.spread, len(sample)))
    waiting.needs_histogram = not root.stop


@inlined_kernel
def _set_grid(waiting: Any, quantiser: Quantiser) -> None:
    waiting.grid_centre, waiting.grid_steps, waiting.grid_spread = quantiser


@kernel
def _start_node(
    place: Place, waiting: Any, residuals: np.ndarray, rules: GrowthSettings, work: Workspace
) -> None:
    index = place.index_in_tree
    node = work.nodes[index]
    node.number, node.first_row, node.n_rows = place.number, place.first_row, place.n_rows
    # Every row "goes left" at a leaf, which is to the leaf itself.
    node.left, node.feature, node.threshold, node.blanks_left = index, 0, np.inf, True
    node.left_codes = node.right_codes = node.end_codes = node.n_blank = 0
    node.gain = 0.0
    rows = rows_of(node, work)
    node.value, waiting.spread = _measure(rows, residuals, index, work.node_of_row)
    node.stop = _reason_to_stop(node, rows, residuals, waiting.spread, rules)
    waiting.index, waiting.needs_histogram = index, False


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
    node: Node, rows: np.ndarray, residuals: np.ndarray, spread: float, rules: GrowthSettings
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
def _send_others_down(nodes: np.ndarray, values: np.ndarray, work: Workspace) -> None:
    leaves, codes, n_others = work.node_of_row, work.codes, np.uint64(0)
    for row in range(len(leaves)):
        work.spare_rows[n_others] = row
        n_others += np.uint64(leaves[row] == _OUTSIDE)
    others = work.spare_rows[:n_others]
    for other in others:
        leaves[other] = 0
    for _ in range(tree_depth(nodes)):
        for other in others:
            leaves[other] = step_down(nodes, codes, values, other, leaves[other])
