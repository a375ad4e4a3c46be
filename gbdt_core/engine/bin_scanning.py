"""Score the cuts of one feature in one node: between its bins, and inside those that matter."""

from typing import NamedTuple

import numpy as np

from gbdt_core.engine.gain_score import (
    cover_product,
    gain_score,
    imbalance,
    leaves_enough_cover,
    most_climb,
)
from gbdt_core.engine.histograms import (
    SUM,
    TALLY,
    cover_of,
    positive_sum,
    row_count,
    to_cover_steps,
    to_steps,
)
from gbdt_core.engine.numba_workarounds import (
    inlined_kernel,
    inner_kernel,
    pasted_kernel,
    rarely,
    signed,
)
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
    curvatures: np.ndarray
    node_of_row: np.ndarray
    found: np.ndarray  # Room for the positions of one bin's rows.


class BinScores(NamedTuple):
    """For each bin of the feature that was scored last."""

    left_sums: np.ndarray  # Of everything before the bin.
    left_tallies: np.ndarray
    left_covers: np.ndarray  # Filled only where cuts are scored by gain.
    edges: np.ndarray  # The score of the cut just before the bin.
    bounds: np.ndarray  # No cut inside the bin scores more.


@inner_kernel
def score_bins(
    bins: np.ndarray, blanks_left: bool, node: NodeTotals, scores: BinScores
) -> tuple[float, float]:
    """Fill `scores`, and return the best edge and the highest bound."""
    n_bins = len(bins) - 1
    total, tally = (bins[n_bins, SUM], bins[n_bins, TALLY]) if blanks_left else (0, 0)
    fewest = max(node.min_rows, row_count(tally) + 1)
    for index in range(n_bins + 1):
        scores.left_sums[index], scores.left_tallies[index] = total, tally
        total += bins[index, SUM]
        tally += bins[index, TALLY]
    if not node.by_gain:
        return _score_by_loss(n_bins, float(fewest), node, scores)
    cover = cover_of(bins, n_bins) if blanks_left else 0
    for index in range(n_bins + 1):
        scores.left_covers[index] = cover
        cover += cover_of(bins, index)
    return _score_by_gain(n_bins, fewest, node, scores)


@pasted_kernel
def _score_by_loss(
    n_bins: int, fewest: float, node: NodeTotals, scores: BinScores
) -> tuple[float, float]:
    """Within a bin the excess of `cut_score` cannot climb by more than the bin's positive
    residuals, which bounds every cut there. The loop has no branch, so that it is vectorised.
    """
    sums, tallies, _, edges, bounds = scores
    most = float(node.n_rows - node.min_rows)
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


@pasted_kernel
def _score_by_gain(
    n_bins: int, fewest: int, node: NodeTotals, scores: BinScores
) -> tuple[float, float]:
    """As above. A bin's bound is its largest imbalance over its smallest product of weights."""
    sums, tallies, covers, edges, bounds = scores
    most, one_row = node.n_rows - node.min_rows, node.least_row_cover
    lowest = max(node.min_cover, fewest * one_row)
    highest = node.cover - max(node.min_cover, node.min_rows * one_row)
    best_edge = best_bound = np.float64(NO_SCORE).view(np.int64)
    for index in range(n_bins):
        before, after = row_count(tallies[index]), row_count(tallies[index + 1])
        cover, next_cover = covers[index], covers[index + 1]
        score = gain_score(sums[index], cover, node)
        is_cut = (after > before) & (fewest <= before) & (before <= most)
        edges[index] = edge = score if is_cut & leaves_enough_cover(cover, node) else NO_SCORE
        rise = positive_sum(tallies[index + 1] - tallies[index])
        reach = most_climb(rise, next_cover - cover, node) + max(
            imbalance(sums[index], cover, node), -imbalance(sums[index + 1], next_cover, node)
        )
        low, high = max(cover + one_row, lowest), min(next_cover - one_row, highest)
        has_cut = (low <= high) & (max(before + 1, fewest) <= min(after - 1, most))
        narrowest = min(cover_product(low, node), cover_product(high, node))
        bounds[index] = bound = reach * reach / narrowest if has_cut else NO_SCORE
        best_edge = max(best_edge, np.float64(edge).view(np.int64))
        best_bound = max(best_bound, np.float64(bound).view(np.int64))
    return np.int64(best_edge).view(np.float64), np.int64(best_bound).view(np.float64)


@inlined_kernel
def score_of(n_left: int, left_sum: int, left_cover: int, node: NodeTotals) -> float:
    """By the node's criterion. `left_sum` is `centred`."""
    if not node.by_gain:
        return cut_score(float(n_left), left_sum, node)
    is_allowed = leaves_enough_cover(left_cover, node)
    return gain_score(left_sum, left_cover, node) if is_allowed else NO_SCORE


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
        left_cover = scores.left_covers[index]
        for step in range(signed(n_found) - 1):
            row = order[found[step]]
            n_left += 1
            if node.by_gain:
                curvature = rows.curvatures[row] if len(rows.curvatures) else 1.0
                left_sum += to_steps(rows.residuals[row], curvature, node.quantiser)
                left_cover += to_cover_steps(curvature, node.quantiser)
                reaches = score_of(n_left, left_sum, left_cover, node) >= floor
            else:
                left_sum += to_steps(rows.residuals[row], 1.0, node.quantiser) - node.whole_mean
                reaches = cut_reaches(floor, float(n_left), left_sum, node)
            if (
                rarely(reaches)
                and values[row] != values[order[found[step + 1]]]
                and fewest <= n_left <= node.n_rows - node.min_rows
            ):
                best = floor = score_of(n_left, left_sum, left_cover, node)
                best_position = signed(found[step + 1])
                if stop_at_first:
                    return best, best_position
    return best, best_position
