"""Put a node's categories in the order whose cuts are the candidates."""

import numpy as np

from gbdt_core.engine.numba_workarounds.compiling import inlined_kernel, inner_kernel, kernel

MANY_CATEGORIES = 10
RARE_ROWS = 10
_RUN = 32


def fewest_rows_to_name(codes: np.ndarray) -> int:
    """How many rows of a node a category needs to be named, given the column's training rows."""
    n_categories = np.count_nonzero(np.bincount(codes[~np.isnan(codes)].astype(np.intp)))
    return RARE_ROWS if n_categories > MANY_CATEGORIES else 1


@inlined_kernel
def _rounded(mean: float, spread: float) -> float:
    """Means that differ only by rounding are equal."""
    return np.rint(mean / spread * 2.0**30)


@kernel
def order_categories(
    named: np.ndarray, means: np.ndarray, spread: float, spare: np.ndarray
) -> None:
    """Sort the codes in `named` by mean residual, which is rounded in place.

    `means` are taken about the node's. Codes follow the names, and the sort is stable.
    """
    for code in named:
        means[code] = _rounded(means[code], spread)
    _merge_sort(named, means, spare)


@inner_kernel
def _merge_sort(codes: np.ndarray, keys: np.ndarray, spare: np.ndarray) -> None:
    """numba's own stable sort takes a tenth of the whole engine's time to compile."""
    for index in range(1, len(codes)):  # Short runs are quicker to sort by insertion.
        code, place = codes[index], index
        while place % _RUN and keys[code] < keys[codes[place - 1]]:
            codes[place] = codes[place - 1]
            place -= 1
        codes[place] = code
    width = _RUN
    while width < len(codes):
        for start in range(0, len(codes) - width, 2 * width):
            for index in range(width):
                spare[index] = codes[start + index]
            left, right, stop = 0, start + width, min(start + 2 * width, len(codes))
            while left < width:
                takes_right = right < stop and keys[codes[right]] < keys[spare[left]]
                codes[left + right - width] = codes[right] if takes_right else spare[left]
                right += takes_right
                left += not takes_right
        width *= 2
