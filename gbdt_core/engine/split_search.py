"""Find a node's best split over all features, and settle ties."""

from typing import NamedTuple

import numpy as np

from gbdt_core.engine.bin_scanning import (
    NO_CUT,
    BinScores,
    RowLookup,
    score_bins,
    score_of,
    walk_bins,
)
from gbdt_core.engine.category_order import order_categories
from gbdt_core.engine.gain_score import gain_of_score
from gbdt_core.engine.histograms import (
    COVER,
    SUM,
    TALLY,
    WIDE,
    Quantiser,
    cover_of,
    row_count,
    to_cover_steps,
)
from gbdt_core.engine.numba_workarounds import inlined_kernel, inner_kernel, pasted_kernel, signed
from gbdt_core.engine.sorted_columns import Columns
from gbdt_core.engine.split_score import (
    NO_SCORE,
    NodeTotals,
    centred,
    to_gain,
)

TIE_TOLERANCE = 1e-12  # Times the node's own loss, or for gains, rows × Σ g² / (H + 2λ).
IS_BLANK = 2**40  # The cut of "x is blank": after every other one, as in ties.


class SplitRules(NamedTuple):
    min_rows: int
    by_gain: bool
    l2: float
    min_cover: float


class CategorySpace(NamedTuple):
    """Apart from the rest, because each array that a kernel is passed costs time."""

    counts: np.ndarray
    means: np.ndarray
    order: np.ndarray
    bins: np.ndarray  # In that order.


class SearchSpace(NamedTuple):
    """Arrays that every search reuses."""

    fewest_rows_to_name: np.ndarray  # (features,)
    scores: np.ndarray  # (features,): the best score so far
    bounds: np.ndarray  # (features, sides for blanks): the highest bound of any bin
    bin_scores: BinScores
    categories: CategorySpace


class Split(NamedTuple):
    feature: int  # NO_CUT if the node cannot be split.
    cut: int  # Numbers: a position in the sorted column. Categories: how many go left.
    blanks_left: bool
    n_blank: int
    n_named: int  # Categories: how many of the ordered ones the node names.
    gain: float


def make_search_space(
    columns: Columns, fewest_rows_to_name: np.ndarray, bin_width: int
) -> SearchSpace:
    most_bins = int(np.diff(columns.first_bin).max())
    return SearchSpace(
        fewest_rows_to_name,
        np.empty(len(columns.values)),
        np.empty((len(columns.values), 2)),
        BinScores(*(np.empty(most_bins, kind) for kind in [np.int64] * 3 + [float] * 2)),
        CategorySpace(
            np.empty(most_bins, np.int64),
            np.empty(most_bins),
            np.empty(most_bins, np.int32),
            np.empty((most_bins, bin_width), np.int64),
        ),
    )


@inlined_kernel
def node_totals(
    histogram: np.ndarray,
    columns: Columns,
    index: int,
    spread: float,
    mean: float,
    least_curvature: float,
    rules: SplitRules,
    quantiser: Quantiser,
) -> NodeTotals:
    """`spread` and `mean` are those of the node's residuals."""
    total = tally = cover = 0
    for each in range(columns.first_bin[1]):
        total += histogram[each, SUM]
        tally += histogram[each, TALLY]
        cover += cover_of(histogram, each)
    n_rows, steps, per_cover = row_count(tally), quantiser.steps_per_unit, quantiser.steps_per_cover
    spread *= steps
    if rules.by_gain:
        whole_mean, fraction_mean = 0, 0.0
        scale = (spread**2 + (mean * steps) ** 2) * n_rows * n_rows
    else:
        whole_mean, fraction_mean, scale = total // n_rows, total % n_rows / n_rows, spread**2
    # A side needs a step of cover or of λ to divide by.
    min_cover = max(signed(np.ceil(rules.min_cover * per_cover)), signed(rules.l2 * per_cover < 1))
    return NodeTotals(
        index, n_rows, whole_mean, fraction_mean, spread, rules.min_rows, quantiser,
        TIE_TOLERANCE * scale, rules.by_gain, total, cover, rules.l2 * per_cover,
        rules.l2 * quantiser.centre * steps, min_cover, to_cover_steps(least_curvature, quantiser),
    )  # fmt: skip


@inner_kernel
def find_split(
    histogram: np.ndarray,
    columns: Columns,
    node: NodeTotals,
    rows: RowLookup,
    space: SearchSpace,
) -> Split:
    """The first candidate, by column and then by cut, that ties with the best."""
    n_features, best, tolerance = len(space.scores), NO_SCORE, node.tolerance
    for feature in range(n_features):
        bins = _bins_of(histogram, columns, feature, node, space)
        score = _score_is_blank(bins, node)
        for side in range(_n_sides(bins)):
            edge, space.bounds[feature, side] = score_bins(bins, side == 1, node, space.bin_scores)
            score = max(score, edge)
        space.scores[feature], best = score, max(best, score)
    # The best edge rules out the insides of most bins, and of most features altogether.
    for feature in range(n_features):
        if not columns.has_mixed_bins[feature]:
            continue
        bins = _bins_of(histogram, columns, feature, node, space)
        for side in range(_n_sides(bins)):
            floor = max(best - tolerance, 0.0)
            if space.bounds[feature, side] >= floor:
                score_bins(bins, side == 1, node, space.bin_scores)
                score, _ = walk_bins(
                    columns, feature, node, rows, space.bin_scores, floor, np.bool_(False)
                )
                space.scores[feature], best = max(space.scores[feature], score), max(best, score)
    floor = max(best - tolerance, 0.0)
    for feature in range(n_features):
        if space.scores[feature] >= floor:
            bins = _bins_of(histogram, columns, feature, node, space)
            cut, blanks_left = _first_cut(
                columns, feature, bins, node, rows, space.bin_scores, floor
            )
            if cut != NO_CUT:
                n_blank = row_count(bins[-1, TALLY])
                gain = gain_of_score(best, node) if node.by_gain else to_gain(best, node)
                return Split(feature, cut, blanks_left, n_blank, len(bins) - 1, gain)
    return Split(NO_CUT, NO_CUT, False, 0, 0, 0.0)


@inlined_kernel
def _n_sides(bins: np.ndarray) -> int:
    """Blanks are tried on the right, and then on the left if there are any."""
    return 2 if bins[-1, TALLY] else 1


@inlined_kernel
def _score_is_blank(bins: np.ndarray, node: NodeTotals) -> float:
    n_blank, blank_sum = centred(bins[-1, SUM], bins[-1, TALLY], node)
    if not node.min_rows <= n_blank <= node.n_rows - node.min_rows:
        return NO_SCORE
    return score_of(n_blank, blank_sum, cover_of(bins, len(bins) - 1), node)


@inner_kernel
def _first_cut(
    columns: Columns,
    feature: int,
    bins: np.ndarray,
    node: NodeTotals,
    rows: RowLookup,
    scores: BinScores,
    floor: float,
) -> tuple[int, bool]:
    """The feature's lowest cut that reaches the floor, and whether blanks then go left."""
    first, blanks_left = IS_BLANK, True
    for side in range(_n_sides(bins)):
        score_bins(bins, side == 1, node, scores)
        cut = IS_BLANK
        for index in range(len(bins) - 1):
            if scores.edges[index] >= floor:
                start = columns.bin_start[columns.first_bin[feature] + index]
                cut = index if columns.is_category[feature] else start
                break
        if columns.has_mixed_bins[feature]:
            _, inside = walk_bins(columns, feature, node, rows, scores, floor, np.bool_(True))
            cut = cut if inside == NO_CUT else min(cut, inside)
        if cut < first:
            first, blanks_left = cut, side == 1
    is_found = first != IS_BLANK or _score_is_blank(bins, node) >= floor
    return first if is_found else NO_CUT, blanks_left


@pasted_kernel
def _bins_of(
    histogram: np.ndarray,
    columns: Columns,
    feature: int,
    node: NodeTotals,
    space: SearchSpace,
) -> np.ndarray:
    """A feature's bins in the order of its cuts, blanks last."""
    bins = histogram[columns.first_bin[feature] : columns.first_bin[feature + 1]]
    if columns.is_category[feature]:
        n_named = _arrange_categories(
            bins, node, space.fewest_rows_to_name[feature], space.categories
        )
        return space.categories.bins[: n_named + 1]
    return bins


@inner_kernel
def _arrange_categories(
    bins: np.ndarray, node: NodeTotals, fewest_rows: int, space: CategorySpace
) -> int:
    n_categories = len(bins) - 1
    counts, means = space.counts[:n_categories], space.means
    for code in range(n_categories):
        counts[code], bin_sum = centred(bins[code, SUM], bins[code, TALLY], node)
        if counts[code] < fewest_rows:
            continue
        if node.by_gain:  # G / H, in units of a row's mean h. Some cut of that order is the best.
            covers = node.cover / max(cover_of(bins, code), 1)
            means[code] = (bin_sum * covers - node.total) / node.n_rows
        else:
            means[code] = (bin_sum - counts[code] * node.fraction_mean) / counts[code]
    n_named = order_categories(counts, means, node.spread, fewest_rows, space.order)
    arranged, is_wide = space.bins, bins.shape[1] == WIDE
    for place in range(n_named + 1):
        code = space.order[place] if place < n_named else n_categories
        arranged[place, SUM], arranged[place, TALLY] = bins[code, SUM], bins[code, TALLY]
        if is_wide:
            arranged[place, COVER] = bins[code, COVER]
    total = tally = cover = 0
    for code in range(n_categories):
        if counts[code] < fewest_rows:
            total, tally = total + bins[code, SUM], tally + bins[code, TALLY]
            cover += cover_of(bins, code)
    arranged[n_named, SUM] += total
    arranged[n_named, TALLY] += tally
    if is_wide:
        arranged[n_named, COVER] += cover
    return n_named
