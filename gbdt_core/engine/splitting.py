"""Find a node's best split over all features, and settle ties."""

from typing import NamedTuple

import numpy as np

from gbdt_core.engine.categories import order_categories
from gbdt_core.engine.columns import Columns
from gbdt_core.engine.compiling import add_pair, inlined_kernel, kernel, view_kernel
from gbdt_core.engine.histograms import SUM, TALLY, Grid, row_count
from gbdt_core.engine.scanning import (
    NO_CUT,
    Goal,
    Rows,
    Totals,
    centred,
    scan_edges,
    scan_inside,
    score_cut,
)

TIE_TOLERANCE = 1e-12  # Times the node's own loss.
IS_BLANK = 2**40  # The cut of "x is blank": after every other one, as in ties.


class SearchSpace(NamedTuple):
    """Arrays that every search reuses."""

    fewest_rows_to_name: np.ndarray  # (features,)
    scores: np.ndarray  # (features,)
    category_counts: np.ndarray
    category_sums: np.ndarray
    category_order: np.ndarray
    category_bins: np.ndarray


class Split(NamedTuple):
    feature: int  # NO_CUT if the node cannot be split.
    cut: int  # Numbers: a position in the sorted column. Categories: how many go left.
    blanks_left: bool
    n_blank: int
    n_named: int  # Categories: how many of `category_order` the node names.
    gain: float


def make_search_space(columns: Columns, fewest_rows_to_name: np.ndarray) -> SearchSpace:
    most_bins = int(np.diff(columns.first_bin).max())
    return SearchSpace(
        fewest_rows_to_name,
        np.empty(len(columns.values)),
        np.empty(most_bins, np.int64),
        np.empty(most_bins),
        np.empty(most_bins, np.int32),
        np.empty((most_bins, 2), np.int64),
    )


@inlined_kernel
def node_totals(histogram: np.ndarray, columns: Columns, index: int, min_rows: int, grid: Grid) -> Totals:
    total, tally = 0, 0
    for each in range(columns.first_bin[1]):
        total += histogram[each, SUM]
        tally += histogram[each, TALLY]
    n_rows = row_count(tally)
    return Totals(index, n_rows, total // n_rows, total % n_rows / n_rows, min_rows, grid)


@kernel
def find_split(
    histogram: np.ndarray,
    columns: Columns,
    node: Totals,
    spread: float,
    rows: Rows,
    space: SearchSpace,
) -> Split:
    """The first candidate, by column and then by cut, that ties with the best."""
    spread_in_steps = spread * node.grid.steps_per_unit
    tolerance = TIE_TOLERANCE * spread_in_steps**2
    n_features = len(space.scores)
    best = -tolerance
    # Bin edges are cheap, and their best score rules out the insides of most bins.
    for inside in (False, True):
        for feature in range(n_features):
            if inside and not columns.has_mixed_bins[feature]:
                continue
            bins = _bins_of(histogram, columns, feature, node, spread_in_steps, space)
            goal = Goal(best - tolerance, False)
            score, cut, _ = _scan(columns, feature, bins, node, rows, goal, not inside, inside)
            earlier = space.scores[feature] if inside else -np.inf
            space.scores[feature] = earlier if cut == NO_CUT else max(earlier, score)
            best = max(best, space.scores[feature])
    for feature in range(n_features):
        if space.scores[feature] < best - tolerance:
            continue
        bins = _bins_of(histogram, columns, feature, node, spread_in_steps, space)
        goal, mixed = Goal(best - tolerance, True), columns.has_mixed_bins[feature]
        score, cut, blanks_left = _scan(columns, feature, bins, node, rows, goal, True, mixed)
        if cut != NO_CUT:
            gain = score / node.grid.steps_per_unit / node.grid.steps_per_unit * node.n_rows
            n_blank = row_count(bins[-1, TALLY])
            return Split(feature, cut, blanks_left, n_blank, len(bins) - 1, gain)
    return Split(NO_CUT, NO_CUT, False, 0, 0, 0.0)


@inlined_kernel
def _scan(
    columns: Columns,
    feature: int,
    bins: np.ndarray,
    node: Totals,
    rows: Rows,
    goal: Goal,
    edges: bool,
    inside: bool,
) -> tuple[float, int, bool]:
    """One feature's score, cut and side for blanks, trying blanks on the right first."""
    choice = (goal.floor, NO_CUT, False)
    n_blank, blank_sum = centred(bins, len(bins) - 1, node)
    for side in range(2 if n_blank else 1):
        blanks_left = side == 1
        if edges:
            score, cut = scan_edges(bins, blanks_left, node, goal)
            if cut != NO_CUT and not columns.is_category[feature]:
                cut = columns.bin_start[columns.first_bin[feature] + cut]
            choice = _better(choice, (score, cut, blanks_left), goal)
        if inside:
            score, cut = scan_inside(columns, feature, bins, blanks_left, node, rows, goal)
            choice = _better(choice, (score, cut, blanks_left), goal)
    if edges and node.min_rows <= n_blank <= node.n_rows - node.min_rows:
        above, below = score_cut(n_blank, blank_sum, node)
        if above >= goal.floor * below:
            choice = _better(choice, (above / below, IS_BLANK, True), goal)
    return choice


@inlined_kernel
def _better(
    held: tuple[float, int, bool], new: tuple[float, int, bool], goal: Goal
) -> tuple[float, int, bool]:
    if new[1] == NO_CUT:
        return held
    wins = new[1] < held[1] if goal.first else new[0] > held[0]
    return new if wins or held[1] == NO_CUT else held


@view_kernel
def _bins_of(
    histogram: np.ndarray,
    columns: Columns,
    feature: int,
    node: Totals,
    spread: float,
    space: SearchSpace,
) -> np.ndarray:
    """A feature's bins in the order of its cuts, blanks last."""
    bins = histogram[columns.first_bin[feature] : columns.first_bin[feature + 1]]
    if columns.is_category[feature]:
        n_named = _arrange_categories(bins, node, spread, space.fewest_rows_to_name[feature], space)
        return space.category_bins[: n_named + 1]
    return bins


@kernel
def _arrange_categories(
    bins: np.ndarray, node: Totals, spread: float, fewest_rows: int, space: SearchSpace
) -> int:
    n_categories = len(bins) - 1
    counts, sums = space.category_counts[:n_categories], space.category_sums
    for code in range(n_categories):
        counts[code], bin_sum = centred(bins, code, node)
        sums[code] = bin_sum - counts[code] * node.fraction_mean
    n_named = order_categories(counts, sums, spread, fewest_rows, space.category_order)
    arranged = space.category_bins
    for place in range(n_named + 1):
        code = space.category_order[place] if place < n_named else n_categories
        arranged[place, SUM], arranged[place, TALLY] = bins[code, SUM], bins[code, TALLY]
    for code in range(n_categories):
        if counts[code] < fewest_rows:
            add_pair(arranged, n_named, bins[code, SUM], bins[code, TALLY])
    return n_named
