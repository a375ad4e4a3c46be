"""How good a cut is in the classic method: its `cut_score`, which `to_gain` gives its units."""

from typing import NamedTuple

from gbdt_core.engine.histograms import Quantiser, row_count
from gbdt_core.engine.numba_workarounds.compiling import inlined_kernel

NO_SCORE = -1.0


class NodeTotals(NamedTuple):
    """The node being searched, in its quantiser's steps."""

    n_rows: int
    whole_mean: int  # The mean is kept in two parts so that no digit cancels.
    fraction_mean: float
    spread: float
    min_rows: int
    quantiser: Quantiser
    tolerance: float  # Scores this close are tied.
    by_gain: bool  # Cuts are scored by `gain_score.py`, which needs the rest and not the mean.
    total: int
    cover: int
    l2: float
    shift: float  # λ times the quantiser's centre.
    min_cover: int
    least_row_cover: int


@inlined_kernel
def centred(total: int, tally: int, node: NodeTotals) -> tuple[int, int]:
    """Some rows' count, and their sum less the whole part of the mean for each."""
    count = row_count(tally)
    return count, total - count * node.whole_mean


@inlined_kernel
def cut_score(left_weight: float, left_sum: int, node: NodeTotals) -> float:
    """The cut's gain over the node's weight. `left_sum` is `centred`.

    With G a sum of residuals and H the weight of those rows, which is their count,

        gain = G_L²/H_L + G_R²/H_R − G²/H = H × (G_L − H_L G/H)² / (H_L H_R).

    The first form is equation 7 of Chen and Guestrin, "XGBoost" (2016), doubled, with h = 1 and
    λ = γ = 0. The second is used because it subtracts no large squares.
    """
    return _excess(left_weight, left_sum, node) ** 2 / weight_product(left_weight, node)


@inlined_kernel
def cut_reaches(floor: float, left_weight: float, left_sum: int, node: NodeTotals) -> bool:
    """True if `cut_score >= floor`, however that rounds, and found without the division."""
    nearly = floor * (1 - 2.0**-50)
    return _excess(left_weight, left_sum, node) ** 2 >= nearly * weight_product(left_weight, node)


@inlined_kernel
def _excess(left_weight: float, left_sum: int, node: NodeTotals) -> float:
    """G_L − H_L G/H: the left side's sum, less its share of the node's."""
    return left_sum - left_weight * node.fraction_mean


@inlined_kernel
def weight_product(left_weight: float, node: NodeTotals) -> float:
    """H_L H_R"""
    return left_weight * (node.n_rows - left_weight)


@inlined_kernel
def to_gain(score: float, node: NodeTotals) -> float:
    """From a score, in steps squared, to the loss that the cut removes."""
    steps_per_unit = node.quantiser.steps_per_unit
    return score / steps_per_unit / steps_per_unit * node.n_rows
