"""Grow one regression tree on residuals. Start reading at `grow`.

Every node begins as a leaf. Unless a rule stops it there, it is opened: its histogram is searched
for the best split. Splitting an open leaf divides its rows between two new leaves.
"""

from typing import NamedTuple

import numpy as np

from gbdt_core.engine.bin_scanning import NO_CUT, RowLookup
from gbdt_core.engine.flat_trees import NodeRecord, Stop, make_leaf, step_down, tree_depth
from gbdt_core.engine.grower_workspace import GrowthSettings, Workspace, rows_of
from gbdt_core.engine.histograms import (
    ALL_STEPS,
    Quantiser,
    make_quantiser,
    quantiser_of,
    subtract_histogram,
)
from gbdt_core.engine.leaf_values import SMALLEST_CURVATURE
from gbdt_core.engine.numba_workarounds import (
    inlined_kernel,
    inner_kernel,
    kernel,
    pasted_kernel,
    signed,
)
from gbdt_core.engine.open_leaves import free_slot, has_open_leaf, next_slot, store
from gbdt_core.engine.row_division import divide_rows
from gbdt_core.engine.second_core import Handover, fill_with_help
from gbdt_core.engine.sorted_columns import Columns
from gbdt_core.engine.split_search import find_split, node_totals

# A node whose residuals vary this much less than its quantiser's needs finer steps to find ties.
_REQUANTISE_RATIO = 64


class TreeJob(NamedTuple):
    columns: Columns
    residuals: np.ndarray
    curvatures: np.ndarray  # Each row's h. Empty if every row counts as 1.
    least_curvature: float
    settings: GrowthSettings
    handover: Handover


class NewLeaf(NamedTuple):
    index_in_tree: int
    spread: float  # The standard deviation of its residuals.


@kernel
def grow(job: TreeJob, sample: np.ndarray, work: Workspace) -> tuple[int, int]:
    """Grow a tree whose values are mean residuals. Return its numbers of nodes and of codes."""
    _plant_root(sample, job, work)
    max_leaves = job.settings.max_leaves
    while has_open_leaf(work.open_leaves):
        slot = next_slot(work.open_leaves, max_leaves > 0)
        if work.used.n_nodes == 2 * max_leaves - 1:
            work.open_leaves[slot].is_open = False
            work.nodes[work.open_leaves[slot].index_in_tree].stop = Stop.MAX_LEAVES.value
        else:
            _split_leaf(slot, job, work)
    nodes = work.nodes[: work.used.n_nodes]
    if len(sample) < len(job.residuals):
        _send_others_down(nodes, job.columns.values, work)
    return len(nodes), work.used.n_codes


@pasted_kernel
def _plant_root(sample: np.ndarray, job: TreeJob, work: Workspace) -> None:
    _start_afresh(sample, work)
    depth = first_row = signed(0)
    root = _add_leaf(depth, first_row, len(sample), job, work)
    if _may_split(root, work):
        slot = free_slot(work.open_leaves)
        quantiser = _quantiser_for(root, job, work)
        _fill_histogram(slot, root, quantiser, job, work)
        _open_leaf(slot, root, quantiser, job, work)


@pasted_kernel
def _split_leaf(slot: int, job: TreeJob, work: Workspace) -> None:
    leaf = work.open_leaves[slot]
    parent, quantiser = work.nodes[leaf.index_in_tree], quantiser_of(leaf)
    n_left = divide_rows(slot, job.columns, job.settings.midpoint, job.settings.or_equal, work)
    depth, first_row, n_right = parent.depth + 1, signed(parent.first_row), parent.n_rows - n_left
    left = _add_leaf(depth, first_row, n_left, job, work)
    right = _add_leaf(depth, first_row + n_left, n_right, job, work)
    parent.left = left.index_in_tree
    if not (_may_split(left, work) or _may_split(right, work)):
        leaf.is_open = False
        return
    # Only the smaller child's rows are read. The larger keeps the rest of the parent's histogram.
    smaller, larger = (left, right) if n_left <= n_right else (right, left)
    new_slot = free_slot(work.open_leaves)
    _fill_histogram(new_slot, smaller, quantiser, job, work)
    subtract_histogram(work.histograms[slot], work.histograms[new_slot])
    leaf.is_open = False
    if _may_split(smaller, work):
        _open_leaf(new_slot, smaller, quantiser, job, work)
    if _may_split(larger, work):
        _open_leaf(slot, larger, quantiser, job, work)


@inner_kernel
def _add_leaf(depth: int, first_row: int, n_rows: int, job: TreeJob, work: Workspace) -> NewLeaf:
    index = work.used.n_nodes
    work.used.n_nodes += 1
    node = work.nodes[index]
    node.depth, node.first_row, node.n_rows = depth, first_row, n_rows
    make_leaf(node, index)
    rows = rows_of(node, work)
    node.value, spread = _claim_and_measure(rows, job.residuals, index, work.node_of_row)
    node.cover = _sum_over(rows, job.curvatures) if len(job.curvatures) else n_rows
    node.stop = _reason_to_stop(node, rows, job.residuals, spread, job.settings)
    return NewLeaf(index, spread)


@inner_kernel
def _open_leaf(
    slot: int, leaf: NewLeaf, quantiser: Quantiser, job: TreeJob, work: Workspace
) -> None:
    """Find the best split from the histogram in `slot`. A leaf that has none stays closed."""
    index, histogram, columns = leaf.index_in_tree, work.histograms[slot], job.columns
    own = _quantiser_for(leaf, job, work)
    if (
        own.spread * _REQUANTISE_RATIO < quantiser.spread
        or own.steps_per_cover > quantiser.steps_per_cover * _REQUANTISE_RATIO**2
    ):
        quantiser = own
        _fill_histogram(slot, leaf, quantiser, job, work)
    mean, least, rules = work.nodes[index].value, job.least_curvature, job.settings.rules
    totals = node_totals(histogram, columns, index, leaf.spread, mean, least, rules, quantiser)
    lookup = RowLookup(job.residuals, job.curvatures, work.node_of_row, work.spare_rows)
    split = find_split(histogram, columns, totals, lookup, work.search)
    if split.feature == NO_CUT:
        work.nodes[index].stop = Stop.NO_CANDIDATE.value
        return
    if split.gain <= job.settings.least_gain:
        work.nodes[index].stop = Stop.LOW_GAIN.value
        return
    store(work.open_leaves[slot], index, totals.n_rows, split, quantiser)
    if columns.is_category[split.feature]:  # The next search overwrites the order.
        for place in range(split.n_named):
            work.category_orders[slot, place] = work.search.categories.order[place]


@inlined_kernel
def _fill_histogram(
    slot: int, leaf: NewLeaf, quantiser: Quantiser, job: TreeJob, work: Workspace
) -> None:
    rows, bins = rows_of(work.nodes[leaf.index_in_tree], work), job.columns.bins
    fill_with_help(
        work.histograms[slot], bins, rows, job.residuals, job.curvatures, quantiser, job.handover
    )


@pasted_kernel
def _may_split(leaf: NewLeaf, work: Workspace) -> bool:
    return not work.nodes[leaf.index_in_tree].stop


@pasted_kernel
def _quantiser_for(leaf: NewLeaf, job: TreeJob, work: Workspace) -> Quantiser:
    """It is centred on the leaf's value, which keeps the bounds on bins tight."""
    node = work.nodes[leaf.index_in_tree]
    centre, spread, steps_per_cover = node.value, leaf.spread, 1.0
    if len(job.curvatures):
        weight = node.cover + job.settings.rules.l2
        centre, steps_per_cover = node.value * node.n_rows / weight, ALL_STEPS / weight
        spread = np.sqrt(node.value**2 + spread**2)
    return make_quantiser(centre, spread, node.n_rows, steps_per_cover)


@inlined_kernel
def _start_afresh(sample: np.ndarray, work: Workspace) -> None:
    work.used.n_nodes = work.used.n_codes = 0
    for index in range(len(sample)):
        work.rows[index] = sample[index]
    if len(sample) < len(work.node_of_row):
        for row in range(len(work.node_of_row)):
            work.node_of_row[row] = _no_node(work)


@pasted_kernel
def _no_node(work: Workspace) -> int:
    """Marks the rows outside the sample."""
    return len(work.nodes)


@inner_kernel
def _claim_and_measure(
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
def _sum_over(rows: np.ndarray, values: np.ndarray) -> float:
    total = 0.0
    for row in rows:
        total += values[row]
    return total


@inlined_kernel
def _reason_to_stop(
    node: NodeRecord,
    rows: np.ndarray,
    residuals: np.ndarray,
    spread: float,
    settings: GrowthSettings,
) -> int:
    if node.depth >= settings.max_depth:
        return Stop.MAX_DEPTH.value
    if spread <= settings.most_rounding:
        for row in rows:
            if spread > 0 and abs(residuals[row] - node.value) > settings.rounding[row]:
                break
        else:
            return Stop.EQUAL_RESIDUALS.value
    rules = settings.rules
    has_cover = node.cover >= 2 * rules.min_cover and node.cover + rules.l2 >= SMALLEST_CURVATURE
    if len(rows) < 2 * rules.min_rows or not has_cover:
        return Stop.NO_CANDIDATE.value
    return Stop.NOT_A_LEAF.value


@inner_kernel
def _send_others_down(nodes: np.ndarray, values: np.ndarray, work: Workspace) -> None:
    """Find the leaves of the rows outside the sample."""
    leaves, codes, n_others = work.node_of_row, work.codes, np.uint64(0)
    for row in range(len(leaves)):
        work.spare_rows[n_others] = row
        n_others += np.uint64(leaves[row] == _no_node(work))
    others = work.spare_rows[:n_others]
    for other in others:
        leaves[other] = 0
    for _ in range(tree_depth(nodes)):
        for other in others:
            leaves[other] = step_down(nodes, codes, values, other, leaves[other])
