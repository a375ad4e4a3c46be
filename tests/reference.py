"""docs/algorithm.md in exact fractions, by trying everything. It shares no code with the engine."""

from fractions import Fraction

import numpy as np
import pandas as pd


def loss_of(values):
    values = [Fraction(value) for value in values]
    mean = sum(values) / len(values) if values else 0
    return sum((value - mean) ** 2 for value in values)


def candidates(column, rows, residuals, many_categories):
    """The left side's rows for each candidate, in the order that settles ties."""
    filled = [row for row in rows if not pd.isna(column[row])]
    if filled and isinstance(column[filled[0]], str):
        groups = {}
        for row in filled:
            groups.setdefault(column[row], []).append(row)
        named = [name for name in groups if not many_categories or len(groups[name]) >= 10]
        named.sort(key=lambda name: (round(np.mean(residuals[groups[name]]), 11), name))
        filled = [row for name in named for row in groups[name]]
        cuts = [[row for name in named[:cut] for row in groups[name]] for cut in range(len(named))]
    else:
        values = sorted({column[row] for row in filled})
        cuts = [[row for row in filled if column[row] < value] for value in values]
    blanks = sorted(set(rows) - set(filled))
    yield []
    for left in cuts[1:]:
        yield left
        if blanks:
            yield left + blanks
    if blanks and filled:
        yield blanks


def split_losses(table, rows, residuals, training):
    """(feature, left rows, left loss, right loss) of every candidate."""
    for name in table:
        column = table[name].tolist()
        many = table[name].iloc[training].nunique() > 10
        for left in candidates(column, rows, residuals, many):
            right = sorted(set(rows) - set(left))
            yield name, sorted(left), loss_of(residuals[left]), loss_of(residuals[right])


def grow(table, rows, residuals, training, depth, min_rows, number=1):
    """{node number: (feature or None, rows)}"""
    leaf = {number: (None, rows)}
    if depth == 0 or np.ptp(residuals[rows]) < 1e-14:
        return leaf
    allowed = [
        (name, left, left_loss + right_loss)
        for name, left, left_loss, right_loss in split_losses(table, rows, residuals, training)
        if min_rows <= len(left) <= len(rows) - min_rows
    ]
    if not allowed:
        return leaf
    limit = min(total for *_, total in allowed) + loss_of(residuals[rows]) / 10**12
    name, left, _ = next(candidate for candidate in allowed if candidate[2] <= limit)
    nodes = {number: (name, rows)}
    for child, side in enumerate((left, sorted(set(rows) - set(left))), 2 * number):
        nodes |= grow(table, side, residuals, training, depth - 1, min_rows, child)
    return nodes


def residuals_and_leaf(loss, targets, scores, output):
    """The residuals, and a function from a leaf's rows to its value."""
    if loss != "log_loss":
        errors = targets - scores[0]
        if loss == "squared_error":
            return errors, lambda rows: errors[rows].mean()
        return np.sign(errors.round(12)), lambda rows: np.median(errors[rows])
    if len(scores) == 1:
        y, p, damping = targets, 1 / (1 + np.exp(-scores[0])), 1
    else:
        y, p = targets == output, np.exp(scores[output]) / np.exp(scores).sum(axis=0)
        damping = (len(scores) - 1) / len(scores)
    return y - p, lambda rows: damping * (y - p)[rows].sum() / (p * (1 - p))[rows].sum()


def random_table(seed, n_rows, loss="squared_error"):
    """Numbers with and without repeats, categories, blanks, and a twin column that must tie."""
    random = np.random.default_rng(seed)
    makers = [
        lambda: random.normal(size=n_rows),
        lambda: random.integers(0, 4, n_rows).astype(float),
        lambda: random.integers(0, n_rows, n_rows) * (random.random(n_rows) < 0.7) * 1.0,
        lambda: random.choice(list("abcd"), n_rows),
        lambda: np.array(list("abcdefghijklmnop"))[random.geometric(0.22, n_rows) % 16],
    ]
    table = pd.DataFrame()
    for index in range(random.integers(1, 4)):
        cells = pd.Series(makers[random.integers(len(makers))]())
        table[f"x{index}"] = cells.mask(random.random(n_rows) < random.choice([0, 0, 0.2]))
    if random.random() < 0.4 and table["x0"].dtype == float:
        table["twin"] = -table["x0"]
    if loss == "log_loss":
        table["y"] = random.permutation(np.arange(n_rows) % random.integers(2, 4))
    else:
        table["y"] = random.normal(size=n_rows) if seed % 2 else random.integers(2, 6, n_rows)
    return table
