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
    # Where each half begins, and where the second ends.
    first_bundle: np.ndarray
    first_bin: np.ndarray
    first_part: np.ndarray


def make_bundles(bins: np.ndarray, first_bin: np.ndarray, middle: int) -> Bundles:
    """`bins` is (features, rows), and the second half of the features starts at `middle`."""
    (n_features, n_rows), sizes = bins.shape, np.diff(first_bin).tolist()
    most_bins = min(_MOST_BINS, n_rows // _LEAST_ROWS_PER_BIN)
    halves = [
        _grouped(half, sizes, most_bins) for half in (range(middle), range(middle, n_features))
    ]
    groups = [*halves[0], *halves[1]]
    shapes = [[sizes[feature] for feature in group] for group in groups]
    firsts = np.cumsum([0, *map(math.prod, shapes)])
    first_parts = np.cumsum([0, *(math.prod(shape) * len(shape) for shape in shapes)])
    fewest_rows = _SETUP_PER_PART * int(first_parts[-1]) // max(n_features - len(groups), 1)
    is_worth_it = 4 * len(groups) <= 3 * n_features and 2 * fewest_rows < n_rows
    if not is_worth_it or firsts[-1] > np.iinfo(bins.dtype).max:
        nowhere = np.zeros(3, np.int64)
        return Bundles(n_rows + 1, bins[:0], np.empty((0, 2), np.uint32), nowhere, nowhere, nowhere)
    bundle_bins, parts = (
        np.empty((n_rows, len(groups)), bins.dtype),
        np.empty((first_parts[-1], 2), np.uint32),
    )
    for bundle, group in enumerate(groups):
        own_parts = parts[first_parts[bundle] : first_parts[bundle + 1]]
        bundle_bins[:, bundle] = _combine(group, int(firsts[bundle]), bins, first_bin, own_parts)
    edges = np.array([0, len(halves[0]), len(groups)])
    return Bundles(fewest_rows, bundle_bins, parts, edges, firsts[edges], first_parts[edges])


def _combine(
    group: list[int], first: int, bins: np.ndarray, first_bin: np.ndarray, parts: np.ndarray
) -> np.ndarray:
    """Each row's bin in the bundle, whose digits are its features' bins. Fills in `parts`."""
    combined, weight = np.full(bins.shape[1], first, bins.dtype), 1
    own_bins = np.arange(len(parts) // len(group))
    for feature, pairs in zip(group, parts.reshape(len(group), -1, 2), strict=True):
        start, stop = first_bin[feature : feature + 2].tolist()
        combined += (bins[feature] - start) * weight
        pairs[:, 0], pairs[:, 1] = first + own_bins, start + own_bins // weight % (stop - start)
        weight *= stop - start
    return combined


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
