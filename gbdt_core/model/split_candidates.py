"""List every candidate of one feature in one node, with the numbers of each side.

The search skips what cannot win and never needs the two sides' losses, so this is computed only
for the node that somebody is looking at.
"""

from typing import NamedTuple

import numpy as np

from gbdt_core.engine.category_order import order_categories
from gbdt_core.engine.leaf_values import SMALLEST_CURVATURE
from gbdt_core.model.fit import Fit
from gbdt_core.model.split_criterion import Criterion, LeastSquares, Terms, running_sums
from gbdt_core.model.tree_nodes import Rule
from gbdt_core.tables.typed_columns import Role


class Candidates(NamedTuple):
    """In the order that settles ties. The first has an empty left side: it is "no split"."""

    cut: np.ndarray  # How many of `levels` go left. "x is blank" has 0, and blanks on the left.
    blanks_left: np.ndarray
    n_left: np.ndarray
    left_loss: np.ndarray
    right_loss: np.ndarray
    left_score: np.ndarray  # By the criterion: the loss again, or the similarity.
    right_score: np.ndarray
    left_cover: np.ndarray
    right_cover: np.ndarray
    levels: np.ndarray  # The node's values in rising order, or its named category codes.
    n_blank: int


def list_candidates(
    fit: Fit, feature: int, in_node: np.ndarray, terms: Terms, criterion: Criterion
) -> Candidates:
    rows, is_category = fit.sorted_rows(feature), fit.data.features[feature].kind is Role.CATEGORY
    rows = rows[in_node.take(rows)]
    values, ordered = fit.data.values[feature].take(rows), terms.of(rows)
    if is_category:
        codes, values = _rank_categories(values, ordered, fit.fewest_rows_to_name(feature))
        by_rank = np.argsort(values, kind="stable")
        values, ordered = values[by_rank], ordered.of(by_rank)
    n_filled = int(np.searchsorted(values, np.nan))
    n_blank = len(values) - n_filled
    starts = np.flatnonzero(np.diff(values[:n_filled], prepend=-np.inf))
    levels = codes if is_category else values[starts]
    if not n_filled:
        starts = np.zeros(1, np.intp)
    cuts = np.arange(len(starts))
    parts = [cuts, np.zeros(len(cuts), np.bool_), *_sides(ordered, starts, criterion)]
    if n_blank and n_filled:
        blanks_first = Terms(*(np.roll(each, n_blank) for each in ordered))
        with_blanks = [cuts, ~parts[1], *_sides(blanks_first, starts + n_blank, criterion)]
        # Interleave the two sides. Blanks alone on the left is "x is blank", which comes last.
        order = np.r_[0, 2 : 2 * len(cuts), 1]
        pairs = zip(parts, with_blanks, strict=True)
        parts = [np.column_stack(pair).ravel()[order] for pair in pairs]
    return Candidates._make([*parts, levels, n_blank])


def with_division(
    found: Candidates, terms: Terms, is_left: np.ndarray, rule: Rule, criterion: Criterion
) -> tuple[Candidates, int]:
    """With a library's split among them, and its index. It need not be one that we would try."""
    n_left = np.array([is_left.sum()])
    sides = _sides(terms.of(np.argsort(~is_left, kind="stable")), n_left, criterion)
    is_same = found.n_left == n_left
    if found.n_blank:
        is_same &= found.blanks_left == rule.blanks_left
    if is_category := found.levels.dtype.kind == "i":
        goes_left = np.isin(found.levels, rule.left_codes)
        is_same &= goes_left[: goes_left.sum()].all()
    if is_same.any():
        return found, int(is_same.argmax())
    cut = goes_left.sum() if is_category else np.sum(found.levels < rule.least_on_right)
    own = [[cut], [rule.blanks_left], *sides]
    parts = [np.r_[each, more] for each, more in zip(found[:-2], own, strict=True)]
    return Candidates._make([*parts, found.levels, found.n_blank]), len(found.cut)


def _sides(ordered: Terms, n_left: np.ndarray, criterion: Criterion) -> list[np.ndarray]:
    losses = LeastSquares().side_scores(ordered, n_left)
    if isinstance(criterion, LeastSquares):  # Every row counts as 1.
        return [n_left, *losses, *losses, 1.0 * n_left, float(len(ordered.residuals)) - n_left]
    scores = criterion.side_scores(ordered, n_left)
    left_cover = running_sums(ordered.curvatures)[n_left]
    right_cover = running_sums(ordered.curvatures[::-1])[::-1][n_left]
    return [n_left, *losses, *scores, left_cover, right_cover]


def _rank_categories(
    values: np.ndarray, terms: Terms, fewest_rows: int
) -> tuple[np.ndarray, np.ndarray]:
    """The named codes in order, and each row's place in that order (NaN goes as a blank)."""
    filled = ~np.isnan(values)
    codes = values[filled].astype(np.intp)
    counts = np.bincount(codes)
    weights = terms.curvatures / (terms.curvatures.mean() or 1.0)  # 1 in the classic method.
    centred = terms.residuals - terms.residuals[0] * weights
    centred -= centred.mean() * weights
    sums, covers = (np.bincount(codes, each[filled]) for each in (centred, weights))
    means = sums / np.maximum(covers, SMALLEST_CURVATURE)
    order = np.flatnonzero(counts >= fewest_rows).astype(np.uint32)
    order_categories(order, means, terms.residuals.std() or 1.0, np.empty_like(order))
    place_of_code = np.full(len(counts), np.nan)
    place_of_code[order] = np.arange(len(order))
    places = np.full(len(values), np.nan)
    places[filled] = place_of_code[codes]
    return order.astype(np.intp), places
