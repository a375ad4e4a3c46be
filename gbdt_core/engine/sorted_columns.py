"""Sort and bin each feature, once per table.

Bins only speed the search up. They never change its answer, so they may span held-out rows.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from gbdt_core.engine.bundles import Bundles, make_bundles
from gbdt_core.engine.numba_workarounds.compiling import kernel
from gbdt_core.engine.second_core import span

_SHORT_BINS = 2**16  # Bin numbers take 16 bits, unless there are more than this.
_ROWS_WORTH_THREADS = 20_000


class Columns(NamedTuple):
    """Features for the search. Each feature's bins end with one for its blanks."""

    values: np.ndarray  # (features, rows); NaN is blank, and a category is its code
    is_category: np.ndarray  # (features,)
    order: np.ndarray  # (features, rows): rows by rising value, blanks last
    bins: np.ndarray  # (rows, features), counted over all features
    bins_by_feature: np.ndarray  # The same, transposed.
    first_bin: np.ndarray  # (features + 1,)
    bin_start: np.ndarray  # (all bins,): where the bin begins in `order`
    bin_is_mixed: np.ndarray  # (all bins,): it holds more than one value
    has_mixed_bins: np.ndarray  # (features,)
    bundles: Bundles


def sort_columns(values: np.ndarray, is_category: np.ndarray) -> Columns:
    n_features, n_rows = values.shape
    n_bins = max(24, min(int(3 * np.sqrt(n_rows)), _SHORT_BINS // 2 // n_features - 1))
    # Narrow at the tails, where few rows on one side make the bound on a bin's gain loose.
    edge_shares = (1 - np.cos(np.linspace(0, np.pi, n_bins + 1))) / 2
    order = np.empty((n_features, n_rows), np.uint32)
    most_values = [
        int(np.fmax.reduce(column, initial=0)) + 1 if flag else n_bins
        for column, flag in zip(values, is_category, strict=True)
    ]
    room = np.where(is_category, most_values, 2 * n_bins) + 1
    bins = np.empty((n_features, n_rows), np.uint16 if room.sum() <= _SHORT_BINS else np.uint32)

    def sort_feature(feature: int) -> tuple[np.ndarray, np.ndarray]:
        column = np.fmin(values[feature], np.inf)  # NaN would put numpy on its slow sort.
        if is_category[feature] and most_values[feature] < _SHORT_BINS:  # Sorted by counting.
            rows = np.argsort(
                np.minimum(column, most_values[feature]).astype(np.uint16), kind="stable"
            )
        else:
            rows = np.argsort(column)
        order[feature] = rows
        starts = np.empty(room[feature], np.int64)
        mixed = np.zeros(len(starts), np.bool_)
        used = _cut_into_bins(
            column[rows], rows, edge_shares, most_values[feature], bins[feature], starts, mixed
        )
        return starts[:used].copy(), mixed[:used].copy()

    if n_rows < _ROWS_WORTH_THREADS:
        layouts = list(map(sort_feature, range(n_features)))
    else:
        with ThreadPoolExecutor(2) as pool:
            layouts = list(pool.map(sort_feature, range(n_features)))
    starts, mixed = zip(*layouts, strict=True)
    first_bin = np.cumsum([0, *map(len, starts)]).astype(np.uint32)
    bins += first_bin[:-1, None].astype(bins.dtype)
    return Columns(
        values,
        is_category,
        order,
        np.ascontiguousarray(bins.T),
        bins,
        first_bin,
        np.concatenate(starts),
        np.concatenate(mixed),
        np.array([flags.any() for flags in mixed]),
        make_bundles(bins, first_bin, span(n_features, 1, 2)[0]),
    )


@kernel
def _cut_into_bins(
    ordered: np.ndarray,
    rows: np.ndarray,
    edge_shares: np.ndarray,
    most_values: int,
    bins: np.ndarray,
    starts: np.ndarray,
    mixed: np.ndarray,
) -> int:
    """Fill `bins`, `starts` and `mixed` for one feature. Return its number of bins."""
    n_filled, n_values = 0, 0
    while n_filled < len(ordered) and ordered[n_filled] < np.inf:
        n_values += n_filled == 0 or ordered[n_filled] != ordered[n_filled - 1]
        n_filled += 1
    n_bins = n_edges = edge = run_start = 0
    while run_start < n_filled:
        run_end = run_start + 1
        while run_end < n_filled and ordered[run_end] == ordered[run_start]:
            run_end += 1
        # A run of equal values that crosses an edge ends up in a bin of its own.
        if n_values <= most_values or run_end > edge:
            starts[n_bins] = run_start
            n_bins += 1
            while edge <= run_start:
                n_edges += 1
                edge = round(edge_shares[n_edges] * n_filled)
        else:
            mixed[n_bins - 1] = True
        for position in range(run_start, run_end):
            bins[rows[position]] = n_bins - 1
        run_start = run_end
    starts[n_bins] = n_filled
    for position in range(n_filled, len(rows)):
        bins[rows[position]] = n_bins
    return n_bins + 1
