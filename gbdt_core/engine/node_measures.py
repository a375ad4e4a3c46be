"""A new node's mean residual, spread and cover, and the mark by which its rows are known.

Only the smaller child's rows are read. The larger child's keep their parent's mark, and its
measures are the parent's less its sibling's, unless that would cancel too many digits.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from gbdt_core.engine.grower_workspace import Workspace, rows_of
from gbdt_core.engine.histograms import RowTerms
from gbdt_core.engine.numba_workarounds.compiling import (
    inlined_kernel,
    inner_kernel,
    inner_summing_kernel,
)
from gbdt_core.engine.numba_workarounds.instructions import unsigned
from gbdt_core.engine.numba_workarounds.threads import bind
from gbdt_core.engine.second_core import share

_LEAST_SHARE = 2.0**-10
_ROWS_WORTH_DERIVING = 64
_ROWS_WORTH_HALVING = 1024
_WORK_PER_ROW = 2


@inlined_kernel
def spread_of(index: int, work: Workspace) -> float:
    """The standard deviation of the node's residuals."""
    return np.sqrt(work.measures[index].squares / work.nodes[index].n_rows)


@inner_kernel
def mark_and_measure(index: int, terms: RowTerms, work: Workspace) -> None:
    node, measures = work.nodes[index], work.measures[index]
    rows, sums = rows_of(node, work), work.half_sums
    # Measuring from one of them keeps a large mean from cancelling.
    origin = terms.residuals[rows[0]]
    task = bind(_read_rows, (rows, terms, origin, index, work))
    share(task, _WORK_PER_ROW * len(rows), work.sharing)
    total, squares = sums[0].total + sums[1].total, sums[0].squares + sums[1].squares
    node.value = origin + total / len(rows)
    node.cover = sums[0].cover + sums[1].cover if len(terms.curvatures) else len(rows)
    measures.mark, measures.squares = index, max(squares - total * (total / len(rows)), 0.0)
    measures.read_squares = measures.squares + len(rows) * node.value**2
    measures.read_cover = node.cover


@inlined_kernel
def _read_rows(
    first: int,
    stop: int,
    rows: np.ndarray,
    terms: RowTerms,
    origin: float,
    mark: int,
    work: Workspace,
) -> None:
    """Each half has its own sums, so that they round alike on one thread and on two."""
    middle = len(rows) if len(rows) < _ROWS_WORTH_HALVING else len(rows) // 2
    for half in range(first, stop):
        start, end = (middle, len(rows)) if half else (0, middle)
        sums = work.half_sums[half]
        if len(rows) == len(work.marks):  # With no list to follow, the loop is vectorised.
            _add_up(range(unsigned(start), unsigned(end)), terms, origin, mark, work.marks, sums)
        else:
            _add_up(rows[start:end], terms, origin, mark, work.marks, sums)


@inner_summing_kernel
def _add_up(
    rows: Iterable[int], terms: RowTerms, origin: float, mark: int, marks: np.ndarray, sums: Any
) -> None:
    total = squares = cover = 0.0
    for row in rows:
        marks[row] = mark
        distance = terms.residuals[row] - origin
        total += distance
        squares += distance * distance
        if len(terms.curvatures):
            cover += terms.curvatures[row]
    sums.total, sums.squares, sums.cover = total, squares, cover


@inlined_kernel
def derive_measures(index: int, sibling_index: int, parent_index: int, work: Workspace) -> bool:
    """Return whether they can be trusted."""
    nodes, measures = work.nodes, work.measures
    node, sibling, parent = nodes[index], nodes[sibling_index], nodes[parent_index]
    measures[index] = measures[parent_index]
    own = measures[index]
    node.value = parent.value + (parent.value - sibling.value) * sibling.n_rows / node.n_rows
    node.cover = parent.cover - sibling.cover
    between = (node.value - sibling.value) ** 2 * node.n_rows * sibling.n_rows / parent.n_rows
    own.squares -= measures[sibling_index].squares + between
    return (
        node.n_rows >= _ROWS_WORTH_DERIVING
        and own.squares > _LEAST_SHARE * own.read_squares
        and node.cover > _LEAST_SHARE * own.read_cover
    )
