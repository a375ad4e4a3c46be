"""Score the cuts of one node: those between bins, and those inside a bin that matters."""

from typing import NamedTuple

import numpy as np

from gbdt_core.engine.cut_list import CutList
from gbdt_core.engine.gain_score import (
    cover_product,
    gain_score,
    imbalance,
    leaves_enough_cover,
    most_climb,
)
from gbdt_core.engine.histograms import (
    RowTerms,
    positive_sum,
    row_count,
    to_cover_steps,
    to_steps,
)
from gbdt_core.engine.numba_workarounds.compiling import inlined_kernel, inner_kernel, pasted_kernel
from gbdt_core.engine.numba_workarounds.instructions import (
    LANES,
    count_below,
    rarely,
    signed,
    unsigned,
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


class NodeSearch(NamedTuple):
    """What the search of one node reads."""

    node: NodeTotals
    columns: Columns
    terms: RowTerms
    marks: np.ndarray
    mark: int  # That of the node's rows.


class Inside(NamedTuple):
    """A cut inside a bin."""

    score: float
    position: int  # In the sorted column.
    n_left: int


@inner_kernel
def score_cuts(start: int, stop: int, node: NodeTotals, cuts: CutList) -> float:
    """Fill in the scores and bounds of that part of the list, and return the best score."""
    if node.by_gain:
        return _score_by_gain(start, stop, node, cuts)
    return _score_by_loss(start, stop, node, cuts)


@pasted_kernel
def _score_by_loss(start: int, stop: int, node: NodeTotals, cuts: CutList) -> float:
    """Within a bin the excess of `cut_score` cannot climb by more than the bin's positive
    residuals, which bounds every cut there. The loop has no branch, so that it is vectorised.
    """
    sums, tallies = cuts.left_sums[start:], cuts.left_tallies[start:]
    scores, bounds = cuts.scores[start:], cuts.bounds[start:]
    fewest, most = float(node.min_rows), float(node.n_rows - node.min_rows)
    lift_per_row = float(max(-node.whole_mean, 0))
    # Scores are never negative, so their bits order as they do, and integer maxima vectorise.
    best = np.float64(NO_SCORE).view(np.int64)
    for index in range(stop - start - 1):
        n_left, left_sum = centred(sums[index], tallies[index], node)
        n_next, next_sum = centred(sums[index + 1], tallies[index + 1], node)
        before, after = float(n_left), float(n_next)
        score = cut_score(before, left_sum, node)
        is_cut = (after > before) & (fewest <= before) & (before <= most)
        scores[index] = score = score if is_cut else NO_SCORE
        climb = positive_sum(tallies[index + 1] - tallies[index]) + (after - before) * lift_per_row
        # `after` covers the fraction of the mean, which is below one step per row.
        reach = max(left_sum + climb, climb - next_sum + after)
        low, high = max(before + 1, fewest), min(after - 1, most)
        narrowest = weight_product(min(low, node.n_rows - high), node)
        bounds[index] = reach * reach / narrowest if low <= high else NO_SCORE
        best = max(best, np.float64(score).view(np.int64))
    return np.int64(best).view(np.float64)


@pasted_kernel
def _score_by_gain(start: int, stop: int, node: NodeTotals, cuts: CutList) -> float:
    """As above. A bin's bound is its largest imbalance over its smallest product of weights."""
    sums, tallies = cuts.left_sums[start:], cuts.left_tallies[start:]
    covers, scores, bounds = cuts.left_covers[start:], cuts.scores[start:], cuts.bounds[start:]
    fewest, most, one_row = node.min_rows, node.n_rows - node.min_rows, node.least_row_cover
    lowest = max(node.min_cover, fewest * one_row)
    highest = node.cover - lowest
    best = np.float64(NO_SCORE).view(np.int64)
    for index in range(stop - start - 1):
        before, after = row_count(tallies[index]), row_count(tallies[index + 1])
        cover, next_cover = covers[index], covers[index + 1]
        score = gain_score(sums[index], cover, node)
        is_cut = (after > before) & (fewest <= before) & (before <= most)
        scores[index] = score = score if is_cut & leaves_enough_cover(cover, node) else NO_SCORE
        rise = positive_sum(tallies[index + 1] - tallies[index])
        reach = most_climb(rise, next_cover - cover, node) + max(
            imbalance(sums[index], cover, node), -imbalance(sums[index + 1], next_cover, node)
        )
        low, high = max(cover + one_row, lowest), min(next_cover - one_row, highest)
        has_cut = (low <= high) & (max(before + 1, fewest) <= min(after - 1, most))
        narrowest = min(cover_product(low, node), cover_product(high, node))
        bounds[index] = reach * reach / narrowest if has_cut else NO_SCORE
        best = max(best, np.float64(score).view(np.int64))
    return np.int64(best).view(np.float64)


@inlined_kernel
def _score_of(n_left: int, left_sum: int, left_cover: int, node: NodeTotals) -> float:
    """By the node's criterion. `left_sum` is `centred`."""
    if not node.by_gain:
        return cut_score(float(n_left), left_sum, node)
    is_allowed = leaves_enough_cover(left_cover, node)
    return gain_score(left_sum, left_cover, node) if is_allowed else NO_SCORE


@inlined_kernel
def next_reaching(floor: float, scores: np.ndarray, start: int, stop: int) -> int:
    """The first place from `start` with a score of `floor` or more. `stop` or more if none."""
    while start < stop:
        n_below = count_below(scores, start, floor)
        if n_below < LANES:
            return start + n_below
        start += LANES
    return start


@inlined_kernel
def walk_bin(
    feature: int,
    index: int,
    place: int,
    floor: float,
    stop_at_first: np.bool_,
    search: NodeSearch,
    cuts: CutList,
    found: np.ndarray,
) -> Inside:
    """Try the cuts inside the feature's bin `index`, which follows the listed cut at `place`.

    Return the best (or first) that reaches `floor`. `found` is room for one bin's positions.
    """
    node, columns, (residuals, curvatures, _), marks, mark = search
    own_bin, best = columns.first_bin[feature] + index, Inside(NO_SCORE, NO_CUT, 0)
    if not columns.bin_is_mixed[own_bin]:
        return best
    values, order = columns.values[feature], columns.order[feature]
    n_left, left_sum = centred(cuts.left_sums[place], cuts.left_tallies[place], node)
    left_cover, n_rows = cuts.left_covers[place], row_count(cuts.left_tallies[place + 1]) - n_left
    position, n_found = unsigned(columns.bin_start[own_bin]), 0
    while n_found < n_rows:  # The bin spans the whole table.
        found[unsigned(n_found)] = position
        n_found += marks[order[position]] == mark
        position += unsigned(1)
    for step in range(n_rows - 1):
        row = order[found[step]]
        n_left += 1
        if node.by_gain:
            curvature = curvatures[row] if len(curvatures) else 1.0
            left_sum += to_steps(residuals[row], curvature, node.quantiser)
            left_cover += to_cover_steps(curvature, node.quantiser)
            reaches = _score_of(n_left, left_sum, left_cover, node) >= floor
        else:
            left_sum += to_steps(residuals[row], 1.0, node.quantiser) - node.whole_mean
            reaches = cut_reaches(floor, float(n_left), left_sum, node)
        if (
            rarely(reaches)
            and values[row] != values[order[found[step + 1]]]
            and node.min_rows <= n_left <= node.n_rows - node.min_rows
        ):
            score = _score_of(n_left, left_sum, left_cover, node)
            if score >= floor:
                best, floor = Inside(score, signed(found[step + 1]), n_left), score
                if stop_at_first:
                    break
    return best
