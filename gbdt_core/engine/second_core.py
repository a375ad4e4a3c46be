"""Share a large node's histogram with a helper thread.

The growing thread offers part of the rows and fills in the rest. The helper sleeps on a lock
between offers. If it has not woken in time, as on a busy server, the offer is taken back.
Histograms hold whole numbers, so it makes no difference to the tree who fills which part.
"""

import os
import threading
import weakref
from typing import Any, NamedTuple

import numpy as np

from gbdt_core.engine.histograms import Quantiser, add_histogram, fill_histogram, quantiser_of
from gbdt_core.engine.numba_workarounds import (
    KernelLock,
    acquire,
    array_at,
    compile_now,
    inlined_kernel,
    kernel,
    release,
    try_acquire,
)
from gbdt_core.engine.sorted_columns import Columns

CELLS_WORTH_A_THREAD = 450_000 if (os.cpu_count() or 1) > 1 else 2**62
_OFFER = np.dtype(
    [
        ("rows_address", "u8"),
        ("n_rows", "i8"),
        ("residuals_address", "u8"),
        ("curvatures_address", "u8"),
        ("n_curvatures", "i8"),
        *Quantiser.__annotations__.items(),
        ("n_taken", "i8"),  # How many offers the helper has filled.
        ("is_dismissal", "?"),
    ],
    align=True,
)


class Handover(NamedTuple):
    """What the two threads share."""

    rows_worth_a_thread: int
    offer: Any  # One record of _OFFER.
    histogram: np.ndarray  # Of the offered rows.
    offered: int  # A lock, released to make an offer. Whoever acquires it does the work.
    filled: int  # A lock, released when the helper has done it.


class SecondCore:
    """A helper thread for as long as this object lives, if the table is large enough."""

    def __init__(self, columns: Columns, bin_width: int) -> None:
        n_rows, n_features = columns.bins.shape
        self._locks = offered, filled = KernelLock(), KernelLock()
        rows_worth_a_thread = CELLS_WORTH_A_THREAD // n_features
        is_large = n_rows >= rows_worth_a_thread
        self.handover = Handover(
            rows_worth_a_thread,
            np.zeros(1, _OFFER)[0],
            np.empty((columns.first_bin[-1] if is_large else 0, bin_width), np.int64),
            offered.address,
            filled.address,
        )
        if is_large:
            compile_now(_take_offers, columns.bins, self.handover)
            # A daemon, which is left asleep at exit, so that a model never keeps Python running.
            arguments = columns.bins, self.handover, self._locks
            threading.Thread(target=_help, name="second core", args=arguments, daemon=True).start()
            weakref.finalize(self, _dismiss, self.handover, offered).atexit = False


def _help(bins: np.ndarray, handover: Handover, locks: tuple[KernelLock, ...]) -> None:
    """Holds on to `locks`, of which the handover has only the addresses."""
    _take_offers(bins, handover)


def _dismiss(handover: Handover, offered: KernelLock) -> None:
    handover.offer["is_dismissal"] = True
    offered.release()


@inlined_kernel
def fill_with_help(
    histogram: np.ndarray,
    bins: np.ndarray,
    rows: np.ndarray,
    residuals: np.ndarray,
    curvatures: np.ndarray,
    quantiser: Quantiser,
    handover: Handover,
) -> None:
    """`fill_histogram`, on two threads if there are enough rows."""
    if len(rows) < handover.rows_worth_a_thread:
        fill_histogram(histogram, bins, rows, residuals, curvatures, quantiser)
        return
    # The helper takes a moment to wake, so it gets the smaller part.
    n_own = (len(rows) + handover.rows_worth_a_thread // 4) // 2
    _make_offer(rows[n_own:], residuals, curvatures, quantiser, handover)
    fill_histogram(histogram, bins, rows[:n_own], residuals, curvatures, quantiser)
    if try_acquire(handover.offered):
        _fill_offer(bins, handover)
    else:
        acquire(handover.filled)
    add_histogram(histogram, handover.histogram)


@kernel
def _take_offers(bins: np.ndarray, handover: Handover) -> None:
    while True:
        acquire(handover.offered)
        if handover.offer.is_dismissal:
            return
        _fill_offer(bins, handover)
        handover.offer.n_taken += 1
        release(handover.filled)


@inlined_kernel
def _make_offer(
    rows: np.ndarray,
    residuals: np.ndarray,
    curvatures: np.ndarray,
    quantiser: Quantiser,
    handover: Handover,
) -> None:
    """Addresses are safe to pass, because the arrays' owner waits until the offer is filled."""
    offer = handover.offer
    offer.rows_address, offer.n_rows = rows.ctypes.data, len(rows)
    offer.residuals_address = residuals.ctypes.data
    offer.curvatures_address, offer.n_curvatures = curvatures.ctypes.data, len(curvatures)
    offer.centre, offer.steps_per_unit, offer.spread, offer.steps_per_cover = quantiser
    release(handover.offered)


@inlined_kernel
def _fill_offer(bins: np.ndarray, handover: Handover) -> None:
    offer = handover.offer
    rows = array_at(offer.rows_address, offer.n_rows, np.uint32)
    residuals = array_at(offer.residuals_address, len(bins), np.float64)
    curvatures = array_at(offer.curvatures_address, offer.n_curvatures, np.float64)
    fill_histogram(handover.histogram, bins, rows, residuals, curvatures, quantiser_of(offer))
