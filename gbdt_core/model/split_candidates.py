"""List every candidate of one feature in one node, with the loss on each side.

The search skips what cannot win and never needs the two sides' losses, so this is computed only
for the node that somebody is looking at.
"""

from typing import NamedTuple

import numpy as np

from gbdt_core.engine.category_order import order_categories
from gbdt_core.model.fit import Fit
from gbdt_core.model.split_criterion import side_losses
from gbdt_core.tables.typed_columns import Role


class Candidates(NamedTuple):
    """In the order that settles ties. The first has an empty left side: it is "no split"."""

    cut: np.ndarray  # How many of `levels` go left. "x is blank" has 0, and blanks on the left.
    blanks_left: np.ndarray
    n_left: np.ndarray
    left_loss: np.ndarray
    right_loss: np.ndarray
    levels: np.ndarray  # The node's values in rising order, or its named category codes.
    n_blank: int


def list_candidates(
    fit: Fit, feature: int, in_node: np.ndarray, residuals: np.ndarray
) -> Candidates:
    rows, is_category = fit.sorted_rows(feature), fit.data.features[feature].kind is Role.CATEGORY
    rows = rows[in_node.take(rows)]
    values, ordered = fit.data.values[feature].take(rows), residuals.take(rows)
    if is_category:
        codes, values = _rank_categories(values, ordered, fit.fewest_rows_to_name(feature))
        by_rank = np.argsort(values, kind="stable")
        values, ordered = values[by_rank], ordered[by_rank]
    n_filled = int(np.searchsorted(values, np.nan))
    n_blank = len(values) - n_filled
    starts = np.flatnonzero(np.diff(values[:n_filled], prepend=-np.inf))
    levels = codes if is_category else values[starts]
    if not n_filled:
        starts = np.zeros(1, np.intp)
    cuts = np.arange(len(starts))
    parts = [cuts, np.zeros(len(cuts), np.bool_), starts, *side_losses(ordered, starts)]
    if n_blank and n_filled:
        n_left = starts + n_blank
        with_blanks = [cuts, ~parts[1], n_left, *side_losses(np.roll(ordered, n_blank), n_left)]
        # Interleave the two sides. Blanks alone on the left is "x is blank", which comes last.
        order = np.r_[0, 2 : 2 * len(cuts), 1]
        pairs = zip(parts, with_blanks, strict=True)
        parts = [np.column_stack(pair).ravel()[order] for pair in pairs]
    cut, blanks_left, n_left, left_loss, right_loss = parts
    return Candidates(cut, blanks_left, n_left, left_loss, right_loss, levels, n_blank)


def _rank_categories(
    values: np.ndarray, residuals: np.ndarray, fewest_rows: int
) -> tuple[np.ndarray, np.ndarray]:
    """The named codes in order, and each row's place in that order (NaN goes as a blank)."""
    filled = ~np.isnan(values)
    codes = values[filled].astype(np.intp)
    counts = np.bincount(codes)
    centred = residuals - residuals[0]
    centred -= centred.mean()
    sums = np.bincount(codes, centred[filled]).astype(float)
    order = np.empty(len(counts), np.int32)
    order = order[: order_categories(counts, sums, centred.std() or 1.0, fewest_rows, order)]
    place_of_code = np.full(len(counts), np.nan)
    place_of_code[order] = np.arange(len(order))
    places = np.full(len(values), np.nan)
    places[filled] = place_of_code[codes]
    return order, places
