"""Score the cuts of one feature in one node: between its bins, and inside those that matter."""

from typing import NamedTuple

import numpy as np

from gbdt_core.engine.histograms import SUM, TALLY, positive_sum, row_count, to_steps
from gbdt_core.engine.numba_workarounds import inner_kernel, rarely, signed
from gbdt_core.engine.sorted_columns import Columns
from gbdt_core.engine.split_score import (
    NO_SCORE,
    NodeTotals,
    centred,
    cut_reaches,
    cut_score,
    weight_product,
)

NO_CUT = -1


class RowLookup(NamedTuple):
    """What it takes to walk through a bin row by row."""

    residuals: np.ndarray
    node_of_row: np.ndarray
    found: np.ndarray  # Room for the positions of one bin's rows.


class BinScores(NamedTuple):
    """For each bin of the feature that was scored last."""

    left_sums: np.ndarray  # Of everything before the bin.
    left_tallies: np.ndarray
    edges: np.ndarray  # The score of the cut just before the bin.
    bounds: np.ndarray  # No cut inside the bin scores more.


@inner_kernel
def score_bins(
    bins: np.ndarray, blanks_left: bool, node: NodeTotals, scores: BinScores
) -> tuple[float, float]:
    """Fill `scores`, and return the best edge and the highest bound.

    Within a bin the excess of `cut_score` cannot climb by more than the bin's positive residuals,
    which bounds every cut there. The second loop has no branch, so that it is vectorised.
    """
    sums, tallies, edges, bounds = scores
    n_bins = len(bins) - 1
    total, tally = (bins[n_bins, SUM], bins[n_bins, TALLY]) if blanks_left else (0, 0)
    fewest, most = (
        float(max(node.min_rows, row_count(tally) + 1)),
        float(node.n_rows - node.min_rows),
    )
    for index in range(n_bins + 1):
        sums[index], tallies[index] = total, tally
        total += bins[index, SUM]
        tally += bins[index, TALLY]
    lift_per_row = float(max(-node.whole_mean, 0))
    # Scores are never negative, so their bits order as they do, and integer maxima vectorise.
    best_edge = best_bound = np.float64(NO_SCORE).view(np.int64)
    for index in range(n_bins):
        n_left, left_sum = centred(sums[index], tallies[index], node)
        n_next, next_sum = centred(sums[index + 1], tallies[index + 1], node)
        before, after = float(n_left), float(n_next)
        score = cut_score(before, left_sum, node)
        is_cut = (after > before) & (fewest <= before) & (before <= most)
        edges[index] = edge = score if is_cut else NO_SCORE
        climb = positive_sum(tallies[index + 1] - tallies[index]) + (after - before) * lift_per_row
        # `after` covers the fraction of the mean, which is below one step per row.
        reach = max(left_sum + climb, climb - next_sum + after)
        low, high = max(before + 1, fewest), min(after - 1, most)
        narrowest = min(weight_product(low, node), weight_product(high, node))
        bounds[index] = bound = reach * reach / narrowest if low <= high else NO_SCORE
        best_edge = max(best_edge, np.float64(edge).view(np.int64))
        best_bound = max(best_bound, np.float64(bound).view(np.int64))
    return np.int64(best_edge).view(np.float64), np.int64(best_bound).view(np.float64)


@inner_kernel
def walk_bins(
    columns: Columns,
    feature: int,
    node: NodeTotals,
    rows: RowLookup,
    scores: BinScores,
    floor: float,
    stop_at_first: np.bool_,
) -> tuple[float, int]:
    """Try the cuts inside those bins whose bound reaches `floor`, row by row.

    Return the best (or first) score that reaches it, and its position in the sorted column.
    """
    best, best_position = NO_SCORE, NO_CUT
    first_bin = signed(columns.first_bin[feature])
    values, order, found = columns.values[feature], columns.order[feature], rows.found
    fewest = max(node.min_rows, row_count(scores.left_tallies[0]) + 1)
    for index in range(columns.first_bin[feature + 1] - first_bin - 1):
        if not rarely(scores.bounds[index] >= floor) or not columns.bin_is_mixed[first_bin + index]:
            continue
        start, stop = columns.bin_start[first_bin + index], columns.bin_start[first_bin + index + 1]
        n_found = np.uint64(0)
        for position in range(np.uint64(start), np.uint64(stop)):  # The bin spans the whole table.
            found[n_found] = position
            n_found += np.uint64(rows.node_of_row[order[position]] == node.index_in_tree)
        n_left, left_sum = centred(scores.left_sums[index], scores.left_tallies[index], node)
        for step in range(signed(n_found) - 1):
            row = order[found[step]]
            n_left += 1
            left_sum += to_steps(rows.residuals[row], node.quantiser) - node.whole_mean
            if (
                rarely(cut_reaches(floor, float(n_left), left_sum, node))
                and values[row] != values[order[found[step + 1]]]
                and fewest <= n_left <= node.n_rows - node.min_rows
            ):
                best = floor = cut_score(float(n_left), left_sum, node)
                best_position = signed(found[step + 1])
                if stop_at_first:
                    return best, best_position
    return best, best_position
