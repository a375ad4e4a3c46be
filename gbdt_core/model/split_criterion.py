"""What makes one split better than another, in plain numpy, with its formulas.

A side's loss is the sum of its residuals' squared distances from their mean, and the least total
wins. Pages, exercises and what-ifs all ask here. The engine's `split_score` is the fast path.
"""

import numpy as np

from gbdt_core.engine.split_search import TIE_TOLERANCE
from gbdt_core.wording.formulas import Expression, squared_distances


def side_mean(residuals: np.ndarray) -> float:
    """Measured from one of them, so that equal residuals have exactly their own mean."""
    return float(residuals[0] + (residuals - residuals[0]).mean())


def side_loss(residuals: np.ndarray) -> float:
    return float(np.square(residuals - side_mean(residuals)).sum()) if len(residuals) else 0.0


def side_loss_formula(residuals: np.ndarray) -> Expression:
    return squared_distances(residuals, side_mean(residuals))


def total_loss(residuals: np.ndarray, groups: np.ndarray) -> float:
    """`groups` has each row's side or leaf."""
    return sum(side_loss(residuals[groups == group]) for group in np.unique(groups))


def side_losses(ordered: np.ndarray, n_left: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`side_loss` of the left and of the right, for many cuts of the same ordered residuals."""
    return _running_loss(ordered)[n_left], _running_loss(ordered[::-1])[len(ordered) - n_left]


def _running_loss(values: np.ndarray) -> np.ndarray:
    """The loss of the first 0, 1, 2, ... values. Welford's update: nothing large cancels."""
    values = values - values[0]
    counts = np.arange(1.0, len(values))
    surprises = values[1:] - np.cumsum(values[:-1]) / counts
    losses = np.zeros(len(values) + 1)
    np.cumsum(surprises * surprises * (counts / (counts + 1)), out=losses[2:])
    return losses


def tie_with(best: float, totals: np.ndarray, node_loss: float) -> np.ndarray:
    """Which totals are as good as the best. Of those, the first by column and then by cut wins."""
    return totals <= best + TIE_TOLERANCE * node_loss
