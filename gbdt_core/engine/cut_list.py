"""List a node's cuts between bins, for all features end to end, so that one loop scores them.

A feature has one run of cuts with its blanks on the right, and another with them on the left if
the node has any. Each cut stands just before a bin, and a run ends with all rows on the left.
The blanks' own bin comes last, so the cut before it is "x is blank".
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from gbdt_core.engine.category_order import order_categories
from gbdt_core.engine.histograms import SUM, TALLY, cover_of, row_count, tally_of
from gbdt_core.engine.numba_workarounds.compiling import inlined_kernel, inner_kernel
from gbdt_core.engine.numba_workarounds.instructions import LANES, unsigned
from gbdt_core.engine.sorted_columns import Columns
from gbdt_core.engine.split_score import NodeTotals, centred

RUNS = np.dtype(
    [
        ("start", "i8"),
        ("n_bins", "i8"),  # Without the blanks'. Of categories, those that the node names.
        ("n_blank", "i8"),  # Rare categories count too.
    ],
    align=True,
)


class CutList(NamedTuple):
    runs: np.ndarray  # (features,)
    left_sums: np.ndarray
    left_tallies: np.ndarray
    left_covers: np.ndarray  # Filled only where cuts are scored by gain.
    scores: np.ndarray
    bounds: np.ndarray  # No cut inside the bin that follows scores more.
    fewest_rows_to_name: np.ndarray  # (features,)
    # Each feature has the same part of these three as of a histogram.
    category_orders: np.ndarray
    category_means: np.ndarray
    spare_codes: np.ndarray


def make_cut_list(columns: Columns, fewest_rows_to_name: np.ndarray) -> CutList:
    n_features, n_bins = len(columns.values), int(columns.first_bin[-1])
    room = 2 * (n_bins + n_features) + LANES
    return CutList(
        runs=np.empty(n_features, RUNS),
        left_sums=np.zeros(room, np.int64),
        left_tallies=np.zeros(room, np.int64),
        left_covers=np.zeros(room, np.int64),
        scores=np.zeros(room),
        bounds=np.zeros(room),
        fewest_rows_to_name=fewest_rows_to_name,
        category_orders=np.empty(n_bins, np.uint32),
        category_means=np.empty(n_bins),
        spare_codes=np.empty(n_bins, np.uint32),
    )


@inlined_kernel
def run_of(feature: int, side: int, cuts: CutList) -> tuple[int, int]:
    """Where the cuts before its bins of values lie. On side 1, the blanks go left."""
    runs = cuts.runs[feature]
    start = runs.start + side * (runs.n_bins + 2)
    return start, start + runs.n_bins


@inlined_kernel
def n_runs(feature: int, cuts: CutList) -> int:
    return 2 if cuts.runs[feature].n_blank else 1


@inner_kernel
def list_cuts(
    histogram: np.ndarray,
    columns: Columns,
    features: tuple[int, int],
    node: NodeTotals,
    cuts: CutList,
) -> tuple[int, int]:
    """List those of a range of features. Return where they begin and end."""
    first = start = 2 * (columns.first_bin[features[0]] + features[0])
    for feature in range(features[0], features[1]):
        bins = histogram[columns.first_bin[feature] : columns.first_bin[feature + 1] - 1]
        if columns.is_category[feature]:
            n_bins = _order_named(bins, feature, columns, node, cuts)
            order = cuts.category_orders[columns.first_bin[feature] :][:n_bins]
            _add_up(bins, order, start, node, cuts)
        else:
            n_bins = len(bins)
            _add_up(bins, range(n_bins), start, node, cuts)
        runs, last = cuts.runs[feature], start + n_bins
        runs.start, runs.n_bins = start, n_bins
        runs.n_blank = node.n_rows - row_count(cuts.left_tallies[last])
        cuts.left_sums[last + 1], cuts.left_covers[last + 1] = node.total, node.cover
        cuts.left_tallies[last + 1] = cuts.left_tallies[last] + tally_of(runs.n_blank)
        if runs.n_blank:
            _add_blanks(cuts.left_sums[start:], n_bins)
            _add_blanks(cuts.left_tallies[start:], n_bins)
            if node.by_gain:
                _add_blanks(cuts.left_covers[start:], n_bins)
        start = last + 2 + (n_bins + 1) * (runs.n_blank > 0)
    return first, start


@inlined_kernel
def _add_up(
    bins: np.ndarray, order: Iterable[int], start: int, node: NodeTotals, cuts: CutList
) -> None:
    sums, tallies, covers = cuts.left_sums, cuts.left_tallies, cuts.left_covers
    total = tally = cover = 0
    place = unsigned(start)
    for index in order:
        sums[place], tallies[place] = total, tally
        total += bins[index, SUM]
        tally += bins[index, TALLY]
        if node.by_gain:
            covers[place] = cover
            cover += cover_of(bins, index)
        place += unsigned(1)
    sums[place], tallies[place], covers[place] = total, tally, cover


@inlined_kernel
def _add_blanks(run: np.ndarray, n_bins: int) -> None:
    """Write the second run after the first."""
    blanks, second = run[n_bins + 1] - run[n_bins], run[n_bins + 2 :]
    for index in range(n_bins + 1):
        second[index] = run[index] + blanks


@inlined_kernel
def _order_named(
    bins: np.ndarray, feature: int, columns: Columns, node: NodeTotals, cuts: CutList
) -> int:
    """Put the categories with enough rows in order. Return how many they are."""
    first, fewest_rows, n_named = columns.first_bin[feature], cuts.fewest_rows_to_name[feature], 0
    named, means = cuts.category_orders[first:], cuts.category_means[first:]
    for code in range(len(bins)):
        named[n_named] = code
        n_named += row_count(bins[code, TALLY]) >= fewest_rows
    for code in named[:n_named]:
        count, bin_sum = centred(bins[code, SUM], bins[code, TALLY], node)
        if node.by_gain:  # G / H, in units of a row's mean h. Some cut of that order is the best.
            covers = node.cover / max(cover_of(bins, code), 1)
            means[code] = (bin_sum * covers - node.total) / node.n_rows
        else:
            means[code] = (bin_sum - count * node.fraction_mean) / count
    order_categories(named[:n_named], means, node.spread, cuts.spare_codes[first:])
    return n_named
