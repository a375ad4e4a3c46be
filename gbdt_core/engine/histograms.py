"""Per-bin totals of a node's residuals, in whole numbers.

Whole numbers add up to the same total in any order. So two features that cut the rows alike
tie exactly, and a node's histogram is exactly its parent's minus its sibling's.

A bin is two int64: the sum of its residuals, and a tally that packs its row count above a
rounded-up sum of its positive residuals. If rows differ in h, a bin is wide: it also has their sum
of h, and a fourth number that only pads it to one vector. Otherwise `curvatures` is empty.
"""

from typing import Any, NamedTuple

import numpy as np

from gbdt_core.engine.numba_workarounds import (
    add_four,
    add_pair,
    inlined_kernel,
    inner_kernel,
    pasted_kernel,
    prefetch_row,
    signed,
)

SUM, TALLY, COVER = 0, 1, 2
NARROW, WIDE = 2, 4
ALL_STEPS = 2.0**61
_COUNT_SHIFT = 42
_POSITIVE_SHIFT = 21
MAX_ROWS = 2**21 - 1  # What the tally's upper bits can count.
_PREFETCH_DISTANCE = 16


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


@inner_kernel
def fill_histogram(
    histogram: np.ndarray,
    bins: np.ndarray,
    rows: np.ndarray,
    residuals: np.ndarray,
    curvatures: np.ndarray,
    quantiser: Quantiser,
) -> None:
    if len(curvatures):
        _fill_wide(histogram, bins, rows, residuals, curvatures, quantiser)
        return
    for index in range(len(histogram)):
        histogram[index, SUM] = histogram[index, TALLY] = 0
    for index in range(len(rows)):
        row = _fetch_row(bins, rows, index)
        steps = to_steps(residuals[row], 1.0, quantiser)
        tally = _tally(steps)
        for feature in range(bins.shape[1]):
            add_pair(histogram, bins[row, feature], steps, tally)


@pasted_kernel
def _fill_wide(
    histogram: np.ndarray,
    bins: np.ndarray,
    rows: np.ndarray,
    residuals: np.ndarray,
    curvatures: np.ndarray,
    quantiser: Quantiser,
) -> None:
    for index in range(len(histogram)):
        histogram[index, SUM] = histogram[index, TALLY] = histogram[index, COVER] = 0
    for index in range(len(rows)):
        row = _fetch_row(bins, rows, index)
        steps = to_steps(residuals[row], curvatures[row], quantiser)
        tally, cover = _tally(steps), to_cover_steps(curvatures[row], quantiser)
        for feature in range(bins.shape[1]):
            add_four(histogram, bins[row, feature], steps, tally, cover, 0)


@inlined_kernel
def _fetch_row(bins: np.ndarray, rows: np.ndarray, index: int) -> int:
    prefetch_row(bins, rows[min(index + _PREFETCH_DISTANCE, len(rows) - 1)])
    return rows[index]


@inlined_kernel
def _tally(steps: int) -> int:
    return (1 << _COUNT_SHIFT) + max((steps >> _POSITIVE_SHIFT) + 1, 0)


@inner_kernel
def add_histogram(histogram: np.ndarray, part: np.ndarray) -> None:
    for index in range(histogram.size):
        histogram.flat[index] += part.flat[index]


@inner_kernel
def subtract_histogram(histogram: np.ndarray, part: np.ndarray) -> None:
    for index in range(histogram.size):
        histogram.flat[index] -= part.flat[index]
