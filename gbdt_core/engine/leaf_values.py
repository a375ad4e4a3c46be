"""Leaf values for the losses whose best constant is not the mean residual.

`rows` is the grower's list, in which each node's rows are adjacent.
"""

import numpy as np

from gbdt_core.engine.numba_workarounds.compiling import inlined_kernel, kernel

SMALLEST_CURVATURE = 1e-150


@kernel
def set_newton_steps(
    nodes: np.ndarray, rows: np.ndarray, curvatures: np.ndarray, damping: float
) -> None:
    for node in nodes:
        if node.stop:
            curvature = 0.0
            for row in rows[node.first_row : node.first_row + node.n_rows]:
                curvature += curvatures[row]
            residual_sum = node.value * node.n_rows
            node.value = (
                damping * residual_sum / curvature if curvature >= SMALLEST_CURVATURE else 0
            )
    _average_upwards(nodes)


@kernel
def set_shrunk_steps(nodes: np.ndarray, l2: float) -> None:
    """−G / (H + λ)"""
    for node in nodes:
        weight = node.cover + l2
        node.value = node.value * node.n_rows / weight if weight >= SMALLEST_CURVATURE else 0
    _average_upwards(nodes)


@kernel
def set_medians(nodes: np.ndarray, ordered_errors: np.ndarray) -> None:
    """`ordered_errors` follows `rows`, and is rearranged within each leaf."""
    for node in nodes:
        if node.stop:
            errors = ordered_errors[node.first_row : node.first_row + node.n_rows]
            middle = len(errors) // 2
            upper = _select(errors, middle)
            lower = upper if len(errors) % 2 else -np.inf
            for error in errors[:middle]:
                lower = max(lower, error)
            node.value = (lower + upper) / 2
    _average_upwards(nodes)


@kernel
def cap_leaves(nodes: np.ndarray, max_step: float) -> None:
    for node in nodes:
        node.value = min(max(node.value, -max_step), max_step)
    _average_upwards(nodes)


@inlined_kernel
def _select(values: np.ndarray, rank: int) -> float:
    """Quickselect: put the value of that rank in place, with none larger before it.

    numba's own median is several times slower, as it branches on every comparison.
    """
    start, stop = 0, len(values)
    while True:
        first, middle, last = values[start], values[(start + stop) // 2], values[stop - 1]
        pivot = max(min(first, middle), min(max(first, middle), last))
        n_below = start + _move_to_front(values[start:stop], pivot)
        if rank < n_below:
            stop = n_below
        else:
            start = n_below + _move_to_front(values[n_below:stop], np.nextafter(pivot, np.inf))
            if rank < start:
                return pivot


@inlined_kernel
def _move_to_front(values: np.ndarray, limit: float) -> int:
    n_below = 0
    for index in range(len(values)):
        value = values[index]
        values[index] = values[np.uint64(n_below)]
        values[np.uint64(n_below)] = value
        n_below += value < limit
    return n_below


@inlined_kernel
def _average_upwards(nodes: np.ndarray) -> None:
    for index in range(len(nodes) - 1, -1, -1):  # Children stand after their parent.
        node = nodes[index]
        if not node.stop:
            left, right = nodes[node.left], nodes[node.left + 1]
            node.value = (left.value * left.n_rows + right.value * right.n_rows) / node.n_rows
