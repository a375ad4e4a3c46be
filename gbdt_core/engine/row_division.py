"""Carry out a split: write its rule on the node, and move the node's rows to their sides."""

import numpy as np

from gbdt_core.engine.flat_trees import NodeRecord, is_below, threshold_between
from gbdt_core.engine.grower_workspace import Workspace, rows_of
from gbdt_core.engine.numba_workarounds import inlined_kernel, inner_kernel, rarely, signed
from gbdt_core.engine.open_leaves import OpenLeaf
from gbdt_core.engine.sorted_columns import Columns
from gbdt_core.engine.split_search import IS_BLANK

_RIGHT, _LEFT, _BY_VALUE, _UNNAMED = 0, 1, 2, 3


@inner_kernel
def divide_rows(
    slot: int, columns: Columns, midpoint: bool, or_equal: bool, work: Workspace
) -> int:
    """Make the split of the open leaf in `slot`. Return how many rows went left."""
    split = work.open_leaves[slot]
    node, feature = work.nodes[split.index_in_tree], split.feature
    node.feature, node.gain = feature, split.gain
    node.blanks_left, node.n_blank = split.blanks_left, split.n_blank
    node.threshold = -np.inf if split.cut == IS_BLANK else np.nan
    sides = work.side_of_bin[columns.first_bin[feature] : columns.first_bin[feature + 1]]
    if columns.is_category[feature]:
        _name_categories(node, split, work.category_orders[slot], sides, work)
    else:
        _place_threshold(node, split, columns, sides, work)
    rows, values = rows_of(node, work), columns.values[feature]
    n_left = _partition(rows, columns.bins_by_feature[feature], values, node.threshold, work)
    if node.n_blank == 0:
        node.blanks_left = 2 * n_left > len(rows)
    if (midpoint or or_equal) and np.isfinite(node.threshold):
        lower = -np.inf
        for row in rows[:n_left]:
            if values[row] > lower:
                lower = values[row]
        node.threshold = threshold_between(lower, node.threshold, midpoint, or_equal)
        node.or_equal = or_equal
    return n_left


@inlined_kernel
def _place_threshold(
    node: NodeRecord, split: OpenLeaf, columns: Columns, sides: np.ndarray, work: Workspace
) -> None:
    cut_bin, is_mixed = 0, False
    if split.cut != IS_BLANK:
        order, position = columns.order[split.feature], split.cut
        cut_bin = signed(columns.bins_by_feature[split.feature, order[position]])
        # A bin with a single value can be long, and any of its rows has the threshold.
        is_mixed = columns.bin_is_mixed[cut_bin]
        while is_mixed and work.node_of_row[order[position]] != split.index_in_tree:
            position += 1
        node.threshold = columns.values[split.feature, order[position]]
        cut_bin -= columns.first_bin[split.feature]
    for each in range(len(sides)):
        sides[each] = _LEFT if each < cut_bin else _RIGHT
    if is_mixed:
        sides[cut_bin] = _BY_VALUE
    sides[-1] = _LEFT if split.blanks_left else _RIGHT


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


@inner_kernel
def _partition(
    rows: np.ndarray, bins: np.ndarray, values: np.ndarray, threshold: float, work: Workspace
) -> int:
    """Bins take a quarter of the memory that values do, and decide for all but one bin's rows."""
    n_left = n_right = np.uint64(0)
    spare, side_of_bin = work.spare_rows, work.side_of_bin
    for row in rows:  # Written to both sides and kept on one: there is no branch to guess.
        is_left = np.uint64(side_of_bin[bins[row]])
        if rarely(is_left == _BY_VALUE):
            is_left = np.uint64(is_below(values[row], threshold, False))
        rows[n_left] = spare[n_right] = row
        n_left += is_left
        n_right += np.uint64(1) - is_left
    right_rows = rows[n_left:]
    for index in range(len(right_rows)):
        right_rows[index] = spare[index]
    return signed(n_left)
