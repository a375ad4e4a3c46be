"""Features with few values, bundled so that a row adds to one bin for several of them.

A bundle has a bin for each combination of its features' bins. That pays in large nodes only,
because its totals must then be handed out to the features.
"""

import math
from typing import NamedTuple

import numpy as np

_MOST_BINS = 512
_LEAST_ROWS_PER_BIN = 8
_SETUP_PER_PART = 3  # In additions: to clear a bundle's bin, and to read and add it.


class Bundles(NamedTuple):
    """Each half of the features has its own bundles."""

    fewest_rows: int  # Of a node in which they pay.
    bins: np.ndarray  # (rows, bundles), counted over all bundles
    parts: np.ndarray  # Pairs of a bundle's bin and a feature's bin that it counts towards.
    half_starts: np.ndarray  # (3, 3): the first bundle, bin and part of each half, and their ends


def make_bundles(bins: np.ndarray, first_bin: np.ndarray, middle: int) -> Bundles:
    """`bins` is (features, rows), and the second half of the features starts at `middle`."""
    (n_features, n_rows), sizes = bins.shape, np.diff(first_bin).tolist()
    most_bins = min(_MOST_BINS, n_rows // _LEAST_ROWS_PER_BIN)
    halves = [
        _grouped(half, sizes, most_bins) for half in (range(middle), range(middle, n_features))
    ]
    groups = [*halves[0], *halves[1]]
    bundle_sizes = [math.prod(sizes[feature] for feature in group) for group in groups]
    n_parts = [size * len(group) for size, group in zip(bundle_sizes, groups, strict=True)]
    fewest_rows = _SETUP_PER_PART * sum(n_parts) // max(n_features - len(groups), 1)
    is_worth_it = 4 * len(groups) <= 3 * n_features and 2 * fewest_rows < n_rows
    if not is_worth_it or sum(bundle_sizes) > np.iinfo(bins.dtype).max:
        return Bundles(
            n_rows + 1, bins[:0], np.empty((0, 2), np.uint32), np.zeros((3, 3), np.int64)
        )
    starts = np.cumsum(
        [(0, 0, 0), *((1, *each) for each in zip(bundle_sizes, n_parts, strict=True))], axis=0
    )
    bundles = Bundles(
        fewest_rows,
        np.empty((n_rows, len(groups)), bins.dtype),
        np.empty((sum(n_parts), 2), np.uint32),
        starts[[0, len(halves[0]), -1]],
    )
    for group, (bundle, first, first_part), size in zip(
        groups, starts.tolist(), bundle_sizes, strict=False
    ):
        own_bins, combined, weight = np.arange(size), np.full(n_rows, first, bins.dtype), 1
        for place, feature in enumerate(group):
            combined += (bins[feature] - int(first_bin[feature])) * weight
            parts = bundles.parts[first_part + place * size :][:size]
            parts[:, 0] = first + own_bins
            parts[:, 1] = first_bin[feature] + own_bins // weight % sizes[feature]
            weight *= sizes[feature]
        bundles.bins[:, bundle] = combined
    return bundles


def _grouped(features: range, sizes: list[int], most_bins: int) -> list[list[int]]:
    """The largest feature that is left takes the smallest ones, while they fit."""
    waiting, groups = sorted(features, key=sizes.__getitem__), []
    while waiting:
        group = [waiting.pop()]
        size = sizes[group[0]]
        while waiting and (size := size * sizes[waiting[0]]) <= most_bins:
            group.append(waiting.pop(0))
        groups.append(group)
    return groups
