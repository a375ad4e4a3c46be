"""Put a node's categories in the order whose cuts are the candidates."""

import numpy as np

from gbdt_core.engine.numba_workarounds import allocating_kernel, inlined_kernel

MANY_CATEGORIES = 10
RARE_ROWS = 10


def fewest_rows_to_name(codes: np.ndarray) -> int:
    """How many rows of a node a category needs to be named, given the column's training rows."""
    n_categories = np.count_nonzero(np.bincount(codes[~np.isnan(codes)].astype(np.intp)))
    return RARE_ROWS if n_categories > MANY_CATEGORIES else 1


@inlined_kernel
def _rounded(mean: float, spread: float) -> float:
    """Means that differ only by rounding are equal."""
    return np.rint(mean / spread * 2.0**30)


@allocating_kernel
def order_categories(
    counts: np.ndarray, means: np.ndarray, spread: float, fewest_rows: int, order: np.ndarray
) -> int:
    """Write the codes with enough rows to `order`, by mean residual. Return how many.

    `means` are taken about the node's. Codes follow the names, and the sort is stable.
    """
    codes = np.empty(len(counts), np.int32)
    keys = np.empty(len(counts))
    n_named = 0
    for code in range(len(counts)):
        if counts[code] >= fewest_rows:
            codes[n_named] = code
            keys[n_named] = _rounded(means[code], spread)
            n_named += 1
    for place, index in enumerate(np.argsort(keys[:n_named], kind="mergesort")):
        order[place] = codes[index]
    return n_named
