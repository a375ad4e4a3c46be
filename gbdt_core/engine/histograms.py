"""Per-bin totals of a node's residuals, in whole numbers.

Whole numbers add up to the same total in any order. So two features that cut the rows alike
tie exactly, and a node's histogram is exactly its parent's minus its sibling's.

A bin is two int64: the sum of its residuals, and a tally that packs its row count above a
rounded-up sum of its positive residuals.
"""

from typing import Any, NamedTuple

import numpy as np

from gbdt_core.engine.numba_workarounds import (
    add_pair,
    inlined_kernel,
    inner_kernel,
    prefetch_row,
    signed,
)

SUM, TALLY = 0, 1
_COUNT_SHIFT = 42
_POSITIVE_SHIFT = 21
MAX_ROWS = 2**21 - 1  # What the tally's upper bits can count.
_PREFETCH_DISTANCE = 16


class Quantiser(NamedTuple):
    """Maps a residual to a whole number of steps."""

    centre: float
    steps_per_unit: float
    spread: float  # Standard deviation of the rows that the quantiser was made for.


@inlined_kernel
def make_quantiser(mean: float, spread: float, n_rows: int) -> Quantiser:
    # The distances from the mean add up to at most n * spread, so no sum can overflow.
    return Quantiser(mean, 2.0**61 / (n_rows * spread), spread)


@inlined_kernel
def quantiser_of(record: Any) -> Quantiser:
    """From a record that has a quantiser's fields."""
    return Quantiser(record.centre, record.steps_per_unit, record.spread)


@inlined_kernel
def to_steps(residual: float, quantiser: Quantiser) -> int:
    return signed(np.rint((residual - quantiser.centre) * quantiser.steps_per_unit))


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
    quantiser: Quantiser,
) -> None:
    for index in range(len(histogram)):
        histogram[index, SUM] = histogram[index, TALLY] = 0
    for index in range(len(rows)):
        prefetch_row(bins, rows[min(index + _PREFETCH_DISTANCE, len(rows) - 1)])
        row = rows[index]
        steps = to_steps(residuals[row], quantiser)
        tally = (1 << _COUNT_SHIFT) + max((steps >> _POSITIVE_SHIFT) + 1, 0)
        for feature in range(bins.shape[1]):
            add_pair(histogram, bins[row, feature], steps, tally)


@inner_kernel
def add_histogram(histogram: np.ndarray, part: np.ndarray) -> None:
    for index in range(len(histogram)):
        add_pair(histogram, index, part[index, SUM], part[index, TALLY])


@inner_kernel
def subtract_histogram(histogram: np.ndarray, part: np.ndarray) -> None:
    for index in range(len(histogram)):
        add_pair(histogram, index, -part[index, SUM], -part[index, TALLY])
