"""How good a cut is under XGBoost's and LightGBM's rules. It mirrors `split_score.py`.

With G a sum of residuals, H a cover, and the weights a = H_L + λ and b = H_R + λ,

    gain = G_L²/a + G_R²/b − G²/(H + λ) = ((G_L b − G_R a)² / (a b) − λ G²/(H + λ)) / (a + b).

The first form is equation 7 of Chen and Guestrin, "XGBoost" (2016), doubled and without γ. In the
second only the score, (G_L b − G_R a)² / (a b), depends on the cut.
"""

from gbdt_core.engine.numba_workarounds.compiling import inlined_kernel
from gbdt_core.engine.split_score import NodeTotals


@inlined_kernel
def imbalance(left_sum: int, left_cover: int, node: NodeTotals) -> float:
    """G_L b − G_R a. Swapping the sides changes only its sign, so mirrored cuts tie exactly.

    Histograms sum residual − centre × h. Of what that leaves out, only `shift` does not cancel.
    """
    left, right = left_sum - node.shift, (node.total - left_sum) - node.shift
    return left * ((node.cover - left_cover) + node.l2) - right * (left_cover + node.l2)


@inlined_kernel
def cover_product(left_cover: int, node: NodeTotals) -> float:
    """a b"""
    return (left_cover + node.l2) * ((node.cover - left_cover) + node.l2)


@inlined_kernel
def gain_score(left_sum: int, left_cover: int, node: NodeTotals) -> float:
    return imbalance(left_sum, left_cover, node) ** 2 / cover_product(left_cover, node)


@inlined_kernel
def most_climb(positive_sum: int, cover: int, node: NodeTotals) -> float:
    """The most that `imbalance` can rise when some of a bin's rows move to the left."""
    return positive_sum * (node.cover + 2 * node.l2) + cover * max(2 * node.shift - node.total, 0.0)


@inlined_kernel
def leaves_enough_cover(left_cover: int, node: NodeTotals) -> bool:
    return (node.min_cover <= left_cover) & (left_cover <= node.cover - node.min_cover)


@inlined_kernel
def gain_of_score(score: float, node: NodeTotals) -> float:
    """In the table's units. A gain that ties with 0 is 0."""
    steps, per_cover = node.quantiser.steps_per_unit, node.quantiser.steps_per_cover
    whole_sum = node.total + node.quantiser.centre * steps * (node.cover / per_cover)
    surplus = score - whole_sum**2 * (node.l2 / (node.cover + node.l2))
    if abs(surplus) <= node.tolerance:
        return 0.0
    return surplus / (node.cover + 2 * node.l2) * per_cover / steps / steps
