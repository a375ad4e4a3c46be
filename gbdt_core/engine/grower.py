"""Grow one regression tree on residuals. Start reading at `grow`.

Every node begins as a leaf. Unless a rule stops it there, it is opened: its histogram is searched
for the best split. Splitting an open leaf divides its rows between two new leaves.
"""

import numpy as np

from gbdt_core.engine.bin_scanning import NO_CUT, NodeSearch
from gbdt_core.engine.flat_trees import Stop, make_leaf, step_down, tree_depth
from gbdt_core.engine.grower_workspace import LEAF_LIST, SPARE_LIST, Workspace, list_at, rows_of
from gbdt_core.engine.histograms import (
    ALL_STEPS,
    Quantiser,
    RowTerms,
    fill_histogram,
    make_quantiser,
    quantiser_of,
    subtract_histogram,
)
from gbdt_core.engine.leaf_values import SMALLEST_CURVATURE
from gbdt_core.engine.node_measures import derive_measures, mark_and_measure, spread_of
from gbdt_core.engine.numba_workarounds.compiling import (
    inlined_kernel,
    inner_kernel,
    kernel,
    pasted_kernel,
)
from gbdt_core.engine.numba_workarounds.instructions import signed, unsigned
from gbdt_core.engine.numba_workarounds.threads import bind
from gbdt_core.engine.open_leaves import free_slot, has_open_leaf, next_slot, store
from gbdt_core.engine.row_division import divide_rows
from gbdt_core.engine.second_core import share, span
from gbdt_core.engine.split_search import find_split, node_totals, search_work

# A node whose residuals vary this much less than its quantiser's needs finer steps to find ties.
_REQUANTISE_RATIO = 64
_NO_SLOT = -1


@kernel
def grow(
    residuals: np.ndarray, curvatures: np.ndarray, n_rows: int, work: Workspace
) -> tuple[int, int]:
    """Grow a tree on the first `n_rows` of the sample's list. Its values are mean residuals.

    Return its numbers of nodes and of codes.
    """
    terms = RowTerms(residuals, curvatures, _least_curvature(curvatures))
    _plant_root(n_rows, terms, work)
    max_leaves = work.settings.max_leaves
    while has_open_leaf(work.open_leaves):
        slot = next_slot(work.open_leaves, max_leaves > 0)
        if work.used.n_nodes == 2 * max_leaves - 1:
            work.open_leaves[slot].is_open = False
            work.nodes[work.open_leaves[slot].index_in_tree].stop = Stop.MAX_LEAVES.value
        else:
            _split_leaf(slot, terms, work)
    _gather_leaves(work)
    if n_rows < len(residuals):
        _send_others_down(work)
    return work.used.n_nodes, work.used.n_codes


@pasted_kernel
def _plant_root(n_rows: int, terms: RowTerms, work: Workspace) -> None:
    _start_afresh(n_rows, work)
    depth = first_row = signed(0)
    root = _add_leaf(depth, first_row, n_rows, work)
    mark_and_measure(root, terms, work)
    if _may_split(root, terms, work):
        slot, quantiser = free_slot(work.open_leaves), _quantiser_for(root, terms, work)
        _fill(slot, signed(_NO_SLOT), root, quantiser, terms, work)
        _open_leaf(slot, root, quantiser, terms, work)


@pasted_kernel
def _split_leaf(slot: int, terms: RowTerms, work: Workspace) -> None:
    leaf = work.open_leaves[slot]
    parent, quantiser = work.nodes[leaf.index_in_tree], quantiser_of(leaf)
    divide_rows(slot, work)
    depth, first_row = parent.depth + 1, signed(parent.first_row)
    n_right = leaf.n_rows - leaf.n_left
    parent.left = left = _add_leaf(depth, first_row, leaf.n_left, work)
    right = _add_leaf(depth, first_row + leaf.n_left, n_right, work)
    smaller, larger = (left, right) if leaf.n_left <= n_right else (right, left)
    mark_and_measure(smaller, terms, work)
    if not derive_measures(larger, smaller, leaf.index_in_tree, work):
        mark_and_measure(larger, terms, work)
    opens_smaller, opens_larger = _may_split(smaller, terms, work), _may_split(larger, terms, work)
    new_slot = free_slot(work.open_leaves) if opens_smaller or opens_larger else _NO_SLOT
    leaf.is_open = False
    if new_slot != _NO_SLOT:  # The larger child keeps the rest of the parent's histogram.
        _fill(new_slot, slot, smaller, quantiser, terms, work)
    if opens_smaller:
        _open_leaf(new_slot, smaller, quantiser, terms, work)
    if opens_larger:
        _open_leaf(slot, larger, quantiser, terms, work)


@inlined_kernel
def _add_leaf(depth: int, first_row: int, n_rows: int, work: Workspace) -> int:
    index = work.used.n_nodes
    work.used.n_nodes += 1
    node = work.nodes[index]
    node.depth, node.first_row, node.n_rows = depth, first_row, n_rows
    make_leaf(node, index)
    return index


@inner_kernel
def _open_leaf(
    slot: int, index: int, quantiser: Quantiser, terms: RowTerms, work: Workspace
) -> None:
    """Find the best split from the histogram in `slot`. A leaf that has none stays closed."""
    node, histogram, columns = work.nodes[index], work.histograms[slot], work.columns
    own = _quantiser_for(index, terms, work)
    if (
        own.spread * _REQUANTISE_RATIO < quantiser.spread
        or own.steps_per_cover > quantiser.steps_per_cover * _REQUANTISE_RATIO**2
    ):
        quantiser = own
        _fill(slot, signed(_NO_SLOT), index, quantiser, terms, work)
    totals = node_totals(
        histogram[: columns.first_bin[1]], spread_of(index, work), node.value,
        terms.least_curvature, work.settings.rules, quantiser,
    )  # fmt: skip
    search = NodeSearch(totals, columns, terms, work.marks, work.measures[index].mark)
    split = find_split(histogram, search, work.search, work.sharing)
    if split.feature == NO_CUT:
        node.stop = Stop.NO_CANDIDATE.value
    elif split.gain <= work.settings.least_gain:
        node.stop = Stop.LOW_GAIN.value
    else:
        store(work.open_leaves[slot], index, totals.n_rows, split, quantiser)
        if columns.is_category[split.feature]:  # The next search overwrites the order.
            order = work.search.cuts.category_orders[columns.first_bin[split.feature] :]
            for place in range(split.n_named):
                work.category_orders[slot, place] = order[place]


@inner_kernel
def _fill(
    slot: int, parent_slot: int, index: int, quantiser: Quantiser, terms: RowTerms, work: Workspace
) -> None:
    """Put the node's histogram in `slot`, and take it from the one in `parent_slot`, if any."""
    task = bind(_fill_features, (slot, parent_slot, index, quantiser, terms, work))
    n_cells = work.nodes[index].n_rows * len(work.columns.values)
    share(task, n_cells + search_work(work.columns), work.sharing)


@inlined_kernel
def _fill_features(
    first: int,
    stop: int,
    slot: int,
    parent_slot: int,
    index: int,
    quantiser: Quantiser,
    terms: RowTerms,
    work: Workspace,
) -> None:
    columns, histogram, rows = work.columns, work.histograms[slot], rows_of(work.nodes[index], work)
    fill_histogram(histogram, (first, stop), rows, terms, quantiser, columns, work.bundle_totals)
    if parent_slot != _NO_SLOT:
        features = span(len(columns.values), first, stop)
        subtract_histogram(work.histograms[parent_slot], histogram, columns, features)


@inlined_kernel
def _quantiser_for(index: int, terms: RowTerms, work: Workspace) -> Quantiser:
    """It is centred on the leaf's value, which keeps the bounds on bins tight."""
    node = work.nodes[index]
    centre, spread, steps_per_cover = node.value, spread_of(index, work), 1.0
    if len(terms.curvatures):
        weight = node.cover + work.settings.rules.l2
        centre, steps_per_cover = node.value * node.n_rows / weight, ALL_STEPS / weight
        spread = np.sqrt(node.value**2 + spread**2)
    return make_quantiser(centre, spread, node.n_rows, steps_per_cover)


@inner_kernel
def _may_split(index: int, terms: RowTerms, work: Workspace) -> bool:
    """If not, the node gets its reason."""
    node, rules = work.nodes[index], work.settings.rules
    has_cover = node.cover >= 2 * rules.min_cover and node.cover + rules.l2 >= SMALLEST_CURVATURE
    if node.depth >= work.settings.max_depth:
        node.stop = Stop.MAX_DEPTH.value
    elif _has_equal_residuals(index, terms.residuals, work):
        node.stop = Stop.EQUAL_RESIDUALS.value
    elif node.n_rows < 2 * rules.min_rows or not has_cover:
        node.stop = Stop.NO_CANDIDATE.value
    else:
        node.stop = Stop.NOT_A_LEAF.value
    return not node.stop


@inlined_kernel
def _has_equal_residuals(index: int, residuals: np.ndarray, work: Workspace) -> bool:
    node, spread = work.nodes[index], spread_of(index, work)
    if spread > work.settings.most_rounding:
        return False
    for row in rows_of(node, work):
        if spread > 0 and abs(residuals[row] - node.value) > work.settings.rounding[row]:
            return False
    return True


@inlined_kernel
def _least_curvature(curvatures: np.ndarray) -> float:
    least = np.float64(np.inf if len(curvatures) else 1.0).view(np.int64)
    for index in range(len(curvatures)):  # h ≥ 0, so its bits order as it does, and vectorise.
        least = min(least, np.float64(curvatures[index]).view(np.int64))
    return np.int64(least).view(np.float64)


@inlined_kernel
def _start_afresh(n_rows: int, work: Workspace) -> None:
    work.used.n_nodes = work.used.n_codes = 0
    marks, no_mark = work.marks, len(work.nodes)
    if n_rows < len(marks):
        for row in range(len(marks)):
            marks[row] = no_mark


@pasted_kernel
def _gather_leaves(work: Workspace) -> None:
    """Bring their rows into one list, and note which leaf each mark ended in.

    Children stand after their parent, so a mark's last heir is a leaf. A leaf's own index leads to
    itself, for the rows outside the sample.
    """
    for index in range(work.used.n_nodes):
        node = work.nodes[index]
        work.leaf_of_mark[index] = work.leaf_of_mark[work.measures[index].mark] = index
        if node.stop and list_at(node.depth, work) != LEAF_LIST:
            rows, room = rows_of(node, work), work.rows[LEAF_LIST][node.first_row :]
            for place in range(len(rows)):
                room[place] = rows[place]


@inner_kernel
def _send_others_down(work: Workspace) -> None:
    """Mark the rows outside the sample with their leaves."""
    nodes, codes, values = work.nodes[: work.used.n_nodes], work.codes, work.columns.values
    marks, no_mark = work.marks, len(work.nodes)
    others, n_others = work.rows[SPARE_LIST], unsigned(0)
    for row in range(len(marks)):
        others[n_others] = row
        n_others += unsigned(marks[row] == no_mark)
    for other in others[:n_others]:
        marks[other] = 0
    for _ in range(tree_depth(nodes)):
        for other in others[:n_others]:
            marks[other] = step_down(nodes, codes, values, other, marks[other])
