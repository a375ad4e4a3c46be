"""Find a node's best split over all features, and settle ties."""

from typing import NamedTuple

import numpy as np

from gbdt_core.engine.bin_scanning import NO_CUT, NodeSearch, next_reaching, score_cuts, walk_bin
from gbdt_core.engine.cut_list import CutList, list_cuts, make_cut_list, n_runs, run_of
from gbdt_core.engine.gain_score import gain_of_score
from gbdt_core.engine.histograms import (
    SUM,
    TALLY,
    Quantiser,
    cover_of,
    row_count,
    to_cover_steps,
)
from gbdt_core.engine.numba_workarounds.compiling import inlined_kernel, pasted_kernel
from gbdt_core.engine.numba_workarounds.instructions import signed
from gbdt_core.engine.numba_workarounds.threads import bind
from gbdt_core.engine.second_core import Sharing, share, span
from gbdt_core.engine.sorted_columns import Columns
from gbdt_core.engine.split_score import (
    NO_SCORE,
    NodeTotals,
    to_gain,
)

TIE_TOLERANCE = 1e-12  # Times the node's own loss, or for gains, rows × Σ g² / (H + 2λ).
IS_BLANK = 2**40  # The cut of "x is blank": after every other one, as in ties.
_WORK_PER_BIN = 4
_LARGE_NODE = 0.25  # Rows for each bin of the histogram.
_CACHE_LINE = 16  # Positions. It keeps the two threads' writes apart.


class SplitRules(NamedTuple):
    min_rows: int
    by_gain: bool
    l2: float
    min_cover: float


class SearchSpace(NamedTuple):
    """Arrays that every search reuses."""

    cuts: CutList
    bests: np.ndarray  # (halves,)
    found: np.ndarray  # (halves, rows of the longest mixed bin)


class Split(NamedTuple):
    feature: int  # NO_CUT if the node cannot be split.
    cut: int  # Numbers: a position in the sorted column. Categories: how many go left.
    blanks_left: bool
    n_left: int
    n_blank: int
    n_named: int  # Categories: how many of the ordered ones the node names.
    gain: float


def make_search_space(columns: Columns, fewest_rows_to_name: np.ndarray) -> SearchSpace:
    longest = np.diff(columns.bin_start)[columns.bin_is_mixed[:-1]].max(initial=0)
    found = np.empty((2, longest + _CACHE_LINE), np.uint32)
    return SearchSpace(make_cut_list(columns, fewest_rows_to_name), np.empty(2), found)


@inlined_kernel
def search_work(columns: Columns) -> int:
    return _WORK_PER_BIN * columns.first_bin[-1]


@inlined_kernel
def node_totals(
    bins: np.ndarray,
    spread: float,
    mean: float,
    least_curvature: float,
    rules: SplitRules,
    quantiser: Quantiser,
) -> NodeTotals:
    """From one feature's bins. `spread` and `mean` are those of the node's residuals."""
    total = tally = cover = 0
    for each in range(len(bins)):
        total += bins[each, SUM]
        tally += bins[each, TALLY]
        cover += cover_of(bins, each)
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
        n_rows, whole_mean, fraction_mean, spread, rules.min_rows, quantiser,
        TIE_TOLERANCE * scale, rules.by_gain, total, cover, rules.l2 * per_cover,
        rules.l2 * quantiser.centre * steps, min_cover, to_cover_steps(least_curvature, quantiser),
    )  # fmt: skip


@pasted_kernel
def find_split(
    histogram: np.ndarray, search: NodeSearch, space: SearchSpace, sharing: Sharing
) -> Split:
    """The first candidate, by column and then by cut, that ties with the best."""
    node, bests, work = search.node, space.bests, search_work(search.columns)
    bests[0] = bests[1] = NO_SCORE
    share(bind(_score_between, (histogram, search, space)), work, sharing)
    # The best cut between bins rules out the insides of most bins.
    share(bind(_score_inside, (max(bests[0], bests[1]), search, space)), work, sharing)
    best = max(bests[0], bests[1])
    for feature in range(len(search.columns.values)):
        cut, n_left, blanks_left = _first_cut(feature, _floor(best, node), search, space)
        if cut != NO_CUT:
            runs = space.cuts.runs[feature]
            gain = gain_of_score(best, node) if node.by_gain else to_gain(best, node)
            return Split(feature, cut, blanks_left, n_left, runs.n_blank, runs.n_bins, gain)
    return Split(NO_CUT, NO_CUT, False, 0, 0, 0, 0.0)


@inlined_kernel
def _floor(best: float, node: NodeTotals) -> float:
    """The least score that ties with the best."""
    return max(best - node.tolerance, 0.0)


@inlined_kernel
def _score_between(
    first: int, stop: int, histogram: np.ndarray, search: NodeSearch, space: SearchSpace
) -> None:
    features = span(len(search.columns.values), first, stop)
    start, end = list_cuts(histogram, search.columns, features, search.node, space.cuts)
    space.bests[first] = score_cuts(start, end, search.node, space.cuts)


@inlined_kernel
def _score_inside(
    first: int, stop: int, best: float, search: NodeSearch, space: SearchSpace
) -> None:
    """Each bound that ties with the best so far gives way to its bin's own best score.

    A large node's walks are long and mostly in one feature, so its halves are even and odd bins.
    Each thread may then see the other's bounds change, but acts only on its own.
    """
    columns, cuts, found = search.columns, space.cuts, space.found[first]
    n_features = len(columns.values)
    by_bins = search.node.n_rows > _LARGE_NODE * columns.first_bin[-1]
    features = (0, n_features) if by_bins else span(n_features, first, stop)
    for feature in range(features[0], features[1]):
        for side in range(n_runs(feature, cuts) * columns.has_mixed_bins[feature]):
            start, end = run_of(feature, side, cuts)
            place = next_reaching(_floor(best, search.node), cuts.bounds, start, end)
            while place < end:
                floor = _floor(best, search.node)
                if not by_bins or first <= (place & 1) < stop:
                    inside = walk_bin(
                        feature, place - start, place, floor, np.bool_(False), search, cuts, found
                    )
                    cuts.bounds[place], best = inside.score, max(best, inside.score)
                place = next_reaching(floor, cuts.bounds, place + 1, end)
    space.bests[first] = best


@inlined_kernel
def _first_cut(
    feature: int, floor: float, search: NodeSearch, space: SearchSpace
) -> tuple[int, int, bool]:
    """The feature's lowest cut that reaches the floor, its rows on the left, and `blanks_left`."""
    columns, cuts, runs = search.columns, space.cuts, space.cuts.runs[feature]
    first, n_first, blanks_left = IS_BLANK, runs.n_blank, True
    for side in range(n_runs(feature, cuts)):
        (start, end), cut, n_left = run_of(feature, side, cuts), IS_BLANK, 0
        place = next_reaching(floor, cuts.scores, start, end)
        if side and place < end and row_count(cuts.left_tallies[place]) == runs.n_blank:
            place = next_reaching(floor, cuts.scores, place + 1, end)  # That was "x is blank".
        if place < end:
            end, cut, n_left = place, place - start, row_count(cuts.left_tallies[place])
            if not columns.is_category[feature]:
                cut = columns.bin_start[columns.first_bin[feature] + cut]
        if columns.has_mixed_bins[feature]:
            place = next_reaching(floor, cuts.bounds, start, end)
            if place < end:
                _, cut, n_left = walk_bin(
                    feature,
                    place - start,
                    place,
                    floor,
                    np.bool_(True),
                    search,
                    cuts,
                    space.found[0],
                )
        if cut < first:
            first, n_first, blanks_left = cut, n_left, side == 1
    is_found = first != IS_BLANK or cuts.scores[runs.start + runs.n_bins] >= floor
    return first if is_found else NO_CUT, n_first, blanks_left
