"""Carry out a split: write its rule on the node, and move the node's rows to their sides."""

import numpy as np

from gbdt_core.engine.flat_trees import NodeRecord, is_below, threshold_between
from gbdt_core.engine.grower_workspace import Workspace, list_at, rows_of
from gbdt_core.engine.histograms import TALLY
from gbdt_core.engine.numba_workarounds.compiling import inlined_kernel, inner_kernel
from gbdt_core.engine.numba_workarounds.instructions import rarely, signed, unsigned
from gbdt_core.engine.numba_workarounds.threads import bind
from gbdt_core.engine.open_leaves import OpenLeaf
from gbdt_core.engine.second_core import share, span
from gbdt_core.engine.split_search import IS_BLANK

_RIGHT, _LEFT, _BY_VALUE, _UNNAMED = 0, 1, 2, 3
_WORK_PER_ROW = 2


@inner_kernel
def divide_rows(slot: int, work: Workspace) -> None:
    """Make the split of the open leaf in `slot`."""
    split, columns = work.open_leaves[slot], work.columns
    node, feature = work.nodes[split.index_in_tree], split.feature
    node.feature, node.gain, node.n_blank = feature, split.gain, split.n_blank
    node.blanks_left = split.blanks_left if split.n_blank else 2 * split.n_left > split.n_rows
    node.threshold = -np.inf if split.cut == IS_BLANK else np.nan
    sides = work.side_of_bin[columns.first_bin[feature] : columns.first_bin[feature + 1]]
    if columns.is_category[feature]:
        _name_categories(node, split, work.category_orders[slot], sides, work)
    else:
        _place_threshold(node, split, work.histograms[slot], sides, work)
    share(bind(_partition, (slot, work)), _WORK_PER_ROW * split.n_rows, work.sharing)


@inlined_kernel
def _place_threshold(
    node: NodeRecord, split: OpenLeaf, histogram: np.ndarray, sides: np.ndarray, work: Workspace
) -> None:
    columns, settings, first_right, is_inside = work.columns, work.settings, 0, False
    if split.cut != IS_BLANK:
        cut_bin = signed(
            columns.bins_by_feature[split.feature, columns.order[split.feature, split.cut]]
        )
        node.threshold = _nearest_value(split, cut_bin, split.cut, signed(1), histogram, work)
        if settings.midpoint or settings.or_equal:
            lower = _nearest_value(split, cut_bin, split.cut - 1, signed(-1), histogram, work)
            node.threshold = threshold_between(
                lower, node.threshold, settings.midpoint, settings.or_equal
            )
            node.or_equal = settings.or_equal
        first_right = cut_bin - columns.first_bin[split.feature]
        is_inside = split.cut > columns.bin_start[cut_bin]
    for each in range(len(sides)):
        sides[each] = _LEFT if each < first_right else _RIGHT
    if is_inside:
        sides[first_right] = _BY_VALUE
    sides[-1] = _LEFT if split.blanks_left else _RIGHT


@inner_kernel
def _nearest_value(
    split: OpenLeaf, at_bin: int, position: int, step: int, histogram: np.ndarray, work: Workspace
) -> float:
    """The node's first value from that place in the sorted column, going up (1) or down (-1)."""
    columns, mark = work.columns, work.measures[split.index_in_tree].mark
    order = columns.order[split.feature]
    while True:
        start, stop = columns.bin_start[at_bin], columns.bin_start[at_bin + 1]
        while histogram[at_bin, TALLY] and start <= position < stop:
            # A bin with a single value can be long, and any of its rows has the value.
            if not columns.bin_is_mixed[at_bin] or work.marks[order[position]] == mark:
                return columns.values[split.feature, order[position]]
            position += step
        at_bin, position = at_bin + step, stop if step > 0 else start - 1


@inlined_kernel
def _name_categories(
    node: NodeRecord, split: OpenLeaf, order: np.ndarray, sides: np.ndarray, work: Workspace
) -> None:
    for code in range(len(sides)):
        sides[code] = _UNNAMED
    for place in range(split.n_named):
        is_left = split.cut != IS_BLANK and place < split.cut
        sides[order[place]] = _LEFT if is_left else _RIGHT
    node.left_codes = work.used.n_codes
    node.right_codes = _list_codes(sides, np.uint8(_LEFT), work.codes, node.left_codes)
    node.end_codes = _list_codes(sides, np.uint8(_RIGHT), work.codes, node.right_codes)
    for code in range(len(sides)):
        if sides[code] == _UNNAMED:
            sides[code] = _LEFT if split.blanks_left else _RIGHT
    work.used.n_codes = node.end_codes


@inlined_kernel
def _list_codes(sides: np.ndarray, side: np.uint8, codes: np.ndarray, n_codes: int) -> int:
    for code in range(len(sides)):
        if sides[code] == side:
            codes[n_codes] = code
            n_codes += 1
    return n_codes


@inlined_kernel
def _partition(first: int, stop: int, slot: int, work: Workspace) -> None:
    """The first half fills both sides from their starts, and the second from their ends."""
    split = work.open_leaves[slot]
    node, n_left, n_rows = work.nodes[split.index_in_tree], split.n_left, split.n_rows
    start, end = span(n_rows, first, stop)
    if first == 0:
        _deal(node, start, end, signed(1), signed(0), n_left, work)
    else:
        _deal(node, end - 1, start - 1, signed(-1), n_left - 1, n_rows - 1, work)


@inlined_kernel
def _deal(
    node: NodeRecord, start: int, stop: int, step: int, left: int, right: int, work: Workspace
) -> None:
    rows, divided = rows_of(node, work), work.rows[list_at(node.depth + 1, work)][node.first_row :]
    bins, values = work.columns.bins_by_feature[node.feature], work.columns.values[node.feature]
    rule = work.side_of_bin, bins, values, node.threshold
    last_side, last_run = _side(rows[stop - step], *rule), stop - step
    while last_run != start and _side(rows[last_run - step], *rule) == last_side:
        last_run -= step
    for index in range(start, last_run, step):
        # Written to both sides and kept on one, so there is no branch to guess.
        divided[unsigned(left)] = divided[unsigned(right)] = row = rows[unsigned(index)]
        is_left = _side(row, *rule)
        left += step * is_left
        right += step - step * is_left
    # Here the other side is complete, and its next place belongs to the other half.
    offset = (left if last_side == _LEFT else right) - last_run
    for index in range(last_run, stop, step):
        divided[unsigned(index + offset)] = rows[unsigned(index)]


@inlined_kernel
def _side(
    row: int, side_of_bin: np.ndarray, bins: np.ndarray, values: np.ndarray, threshold: float
) -> int:
    """Bins take a quarter of the memory that values do, and decide for all but one bin's rows."""
    side = signed(side_of_bin[bins[row]])
    return signed(is_below(values[row], threshold, False)) if rarely(side == _BY_VALUE) else side
