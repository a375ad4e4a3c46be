"""Per-bin totals of a node's residuals, in whole numbers.

Whole numbers add up to the same total in any order. So two features that cut the rows alike
tie exactly, and a node's histogram is exactly its parent's minus its sibling's.

A bin is two int64: the sum of its residuals, and a tally that packs its row count above a
rounded-up sum of its positive residuals. If rows differ in h, a bin is wide: it also has their sum
of h, and a fourth number that only pads it to one vector. Otherwise `curvatures` is empty.
"""

from typing import Any, NamedTuple

import numpy as np

from gbdt_core.engine.numba_workarounds.compiling import inlined_kernel, inner_kernel, pasted_kernel
from gbdt_core.engine.numba_workarounds.instructions import (
    add_four,
    add_pair,
    prefetch,
    signed,
    unsigned,
)
from gbdt_core.engine.second_core import span
from gbdt_core.engine.sorted_columns import Columns

SUM, TALLY, COVER = 0, 1, 2
NARROW, WIDE = 2, 4
ALL_STEPS = 2.0**61
_COUNT_SHIFT = 42
_POSITIVE_SHIFT = 21
MAX_ROWS = 2**21 - 1  # What the tally's upper bits can count.
_PREFETCH_DISTANCE = 40
_CELLS_IN_CACHE = 2**20


class RowTerms(NamedTuple):
    """What a tree is fitted to."""

    residuals: np.ndarray
    curvatures: np.ndarray  # Each row's h. Empty if every row counts as 1.
    least_curvature: float


class Quantiser(NamedTuple):
    """Maps residual − centre × h, and h, to whole numbers of steps."""

    centre: float
    steps_per_unit: float
    spread: float  # Of the rows that the quantiser was made for.
    steps_per_cover: float


@inlined_kernel
def make_quantiser(centre: float, spread: float, n_rows: int, steps_per_cover: float) -> Quantiser:
    # The distances from the centre add up to at most 2 n × spread, so no sum can overflow.
    return Quantiser(centre, ALL_STEPS / (n_rows * spread), spread, steps_per_cover)


@inlined_kernel
def quantiser_of(record: Any) -> Quantiser:
    """From a record that has a quantiser's fields."""
    return Quantiser(record.centre, record.steps_per_unit, record.spread, record.steps_per_cover)


@inlined_kernel
def to_steps(residual: float, curvature: float, quantiser: Quantiser) -> int:
    return signed(np.rint((residual - quantiser.centre * curvature) * quantiser.steps_per_unit))


@inlined_kernel
def to_cover_steps(curvature: float, quantiser: Quantiser) -> int:
    return signed(np.rint(curvature * quantiser.steps_per_cover))


@inlined_kernel
def cover_of(bins: np.ndarray, index: int) -> int:
    return bins[index, COVER] if bins.shape[1] == WIDE else row_count(bins[index, TALLY])


@inlined_kernel
def row_count(tally: int) -> int:
    return tally >> _COUNT_SHIFT


@inlined_kernel
def positive_sum(tally: int) -> int:
    """No less than the sum of the bin's positive residuals."""
    return (tally & ((1 << _COUNT_SHIFT) - 1)) << _POSITIVE_SHIFT


@inlined_kernel
def tally_of(n_rows: int) -> int:
    return n_rows << _COUNT_SHIFT


@pasted_kernel
def fill_histogram(
    histogram: np.ndarray,
    halves: tuple[int, int],
    rows: np.ndarray,
    terms: RowTerms,
    quantiser: Quantiser,
    columns: Columns,
    bundle_totals: np.ndarray,
) -> None:
    """Only the bins of those halves of the features. `bundle_totals` is room to work in."""
    features, bundles = span(len(columns.values), halves[0], halves[1]), columns.bundles
    _clear(histogram[columns.first_bin[features[0]] : columns.first_bin[features[1]]])
    if len(rows) < bundles.fewest_rows:
        _add_rows(histogram, columns.bins, features, rows, terms, quantiser)
        return
    first, stop = halves
    _clear(bundle_totals[bundles.first_bin[first] : bundles.first_bin[stop]])
    own_bundles = bundles.first_bundle[first], bundles.first_bundle[stop]
    _add_rows(bundle_totals, bundles.bins, own_bundles, rows, terms, quantiser)
    for part in range(bundles.first_part[first], bundles.first_part[stop]):
        totals, own_bin = bundle_totals[bundles.parts[part, 0]], bundles.parts[part, 1]
        if len(totals) == WIDE:
            add_four(histogram, own_bin, totals[SUM], totals[TALLY], totals[COVER], 0)
        else:
            add_pair(histogram, own_bin, totals[SUM], totals[TALLY])


@inlined_kernel
def _clear(bins: np.ndarray) -> None:
    for index in range(bins.size):
        bins.flat[index] = 0


@inner_kernel
def _add_rows(
    histogram: np.ndarray,
    bins: np.ndarray,
    features: tuple[int, int],
    rows: np.ndarray,
    terms: RowTerms,
    quantiser: Quantiser,
) -> None:
    residuals, curvatures = terms.residuals, terms.curvatures
    first, stop = unsigned(features[0]), unsigned(features[1])
    if len(curvatures):
        for index in range(len(rows)):
            _fetch_ahead(index, rows, first, stop, bins, residuals)
            row = rows[index]
            steps = to_steps(residuals[row], curvatures[row], quantiser)
            tally, cover = _tally(steps), to_cover_steps(curvatures[row], quantiser)
            for feature in range(first, stop):
                add_four(histogram, bins[row, feature], steps, tally, cover, 0)
    else:
        for index in range(len(rows)):
            _fetch_ahead(index, rows, first, stop, bins, residuals)
            row = rows[index]
            steps = to_steps(residuals[row], 1.0, quantiser)
            tally = _tally(steps)
            for feature in range(first, stop):
                add_pair(histogram, bins[row, feature], steps, tally)


@inlined_kernel
def _fetch_ahead(
    index: int, rows: np.ndarray, first: int, stop: int, bins: np.ndarray, residuals: np.ndarray
) -> None:
    if bins.size > _CELLS_IN_CACHE:
        row = rows[unsigned(min(index + _PREFETCH_DISTANCE, len(rows) - 1))]
        prefetch(bins, (row, first))
        prefetch(bins, (row, stop - unsigned(1)))
        prefetch(residuals, (row,))


@inlined_kernel
def _tally(steps: int) -> int:
    return tally_of(1) + max((steps >> _POSITIVE_SHIFT) + 1, 0)


@inlined_kernel
def subtract_histogram(
    histogram: np.ndarray, part: np.ndarray, columns: Columns, features: tuple[int, int]
) -> None:
    first, stop = columns.first_bin[features[0]], columns.first_bin[features[1]]
    own, other = histogram[first:stop], part[first:stop]
    for index in range(own.size):
        own.flat[index] -= other.flat[index]
