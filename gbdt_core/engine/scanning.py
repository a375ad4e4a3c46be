"""Score the cuts of one feature in one node.

A cut's score is `excess² / (left rows * right rows)`, where the excess is the left side's sum of
residuals less its share of the node's sum. Times the node's rows, that is the loss it removes.
Scores are compared by cross-multiplying, since a division per cut would double the time.
"""

from typing import NamedTuple

import numpy as np

from gbdt_core.engine.columns import Columns
from gbdt_core.engine.compiling import inlined_kernel, kernel, view_kernel
from gbdt_core.engine.histograms import SUM, TALLY, Grid, positive_sum, row_count, to_steps

NO_CUT = -1


class Totals(NamedTuple):
    """The node being split. Its mean is kept in two parts so that no digit cancels."""

    index_in_tree: int
    n_rows: int
    whole_mean: int
    fraction_mean: float
    min_rows: int
    grid: Grid


class Rows(NamedTuple):
    residuals: np.ndarray
    node_of_row: np.ndarray
    found: np.ndarray  # Room for the positions of one bin's rows.


class Goal(NamedTuple):
    floor: float  # Cuts that score less are of no interest.
    first: bool  # Take the first cut that reaches the floor, not the best.


@inlined_kernel
def centred(bins: np.ndarray, index: int, node: Totals) -> tuple[int, int]:
    """A bin's rows, and its sum less the whole part of the mean for each."""
    count = row_count(bins[index, TALLY])
    return count, bins[index, SUM] - count * node.whole_mean


@inlined_kernel
def score_cut(n_left: int, left_sum: int, node: Totals) -> tuple[float, float]:
    """The score's numerator and denominator."""
    excess = left_sum - n_left * node.fraction_mean
    return excess * excess, float(n_left * (node.n_rows - n_left))


@inlined_kernel
def _start(bins: np.ndarray, blanks_left: bool, node: Totals) -> tuple[int, int, int, int]:
    """The left side before any bin, then the fewest and most rows that it may have."""
    n_left, left_sum = centred(bins, len(bins) - 1, node) if blanks_left else (0, 0)
    return n_left, left_sum, max(node.min_rows, n_left + 1), node.n_rows - node.min_rows


@inlined_kernel
def scan_edges(bins: np.ndarray, blanks_left: bool, node: Totals, goal: Goal) -> tuple[float, int]:
    """Try the cut before each bin. Return the score and the bin, or the floor and NO_CUT."""
    n_left, left_sum, fewest, most = _start(bins, blanks_left, node)
    best, best_bin = goal.floor, NO_CUT
    for index in range(len(bins) - 1):
        count, bin_sum = centred(bins, index, node)
        above, below = score_cut(n_left, left_sum, node)
        if (above >= best * below) & (count > 0) & (fewest <= n_left) & (n_left <= most):
            best, best_bin = above / below, index
            if goal.first:
                break
        n_left += count
        left_sum += bin_sum
    return best, best_bin


@kernel
def scan_inside(
    columns: Columns,
    feature: int,
    bins: np.ndarray,
    blanks_left: bool,
    node: Totals,
    rows: Rows,
    goal: Goal,
) -> tuple[float, int]:
    """Try the cuts inside bins. Return the score and its position in the sorted column.

    Within a bin the excess cannot climb by more than the bin's positive residuals. That bounds
    every cut there, and only a bin whose bound reaches the best score is walked row by row.
    """
    n_left, left_sum, fewest, most = _start(bins, blanks_left, node)
    best, best_position = goal.floor, NO_CUT
    first_bin = np.int64(columns.first_bin[feature])
    values, order = columns.values[feature], columns.order[feature]
    lift_per_row = max(-node.whole_mean, 0)
    for index in range(len(bins) - 1):
        count, bin_sum = centred(bins, index, node)
        # The last count covers the fraction of the mean, which is below one step per row.
        climb = positive_sum(bins[index, TALLY]) + count * lift_per_row
        reach = float(max(left_sum + climb, climb - left_sum - bin_sum + n_left + count))
        low, high = max(n_left + 1, fewest), min(n_left + count - 1, most)
        below = min(low * (node.n_rows - low), high * (node.n_rows - high))
        if (reach * reach >= best * below) & (low <= high) & columns.bin_is_mixed[first_bin + index]:
            found = _rows_in_bin(columns, order, first_bin + index, node, rows)
            n_walked, walked_sum = n_left, left_sum
            for step in range(1, len(found)):
                previous = order[found[step - 1]]
                n_walked += 1
                walked_sum += to_steps(rows.residuals[previous], node.grid) - node.whole_mean
                above, product = score_cut(n_walked, walked_sum, node)
                if (
                    above >= best * product
                    and low <= n_walked <= high
                    and values[previous] != values[order[found[step]]]
                ):
                    best, best_position = above / product, np.int64(found[step])
                    if goal.first:
                        return best, best_position
        n_left += count
        left_sum += bin_sum
    return best, best_position


@view_kernel
def _rows_in_bin(
    columns: Columns, order: np.ndarray, index: int, node: Totals, rows: Rows
) -> np.ndarray:
    """Positions in the sorted column of the node's rows within one bin."""
    n_found = np.uint64(0)
    for position in range(
        np.uint64(columns.bin_start[index]), np.uint64(columns.bin_start[index + 1])
    ):
        rows.found[n_found] = position
        n_found += np.uint64(rows.node_of_row[order[position]] == node.index_in_tree)
    return rows.found[:n_found]
