"""docs/algorithm.md in exact fractions, by trying everything. It shares no code with the engine."""

from fractions import Fraction

import numpy as np
import pandas as pd


def loss_of(values):
    values = [Fraction(value) for value in values]
    mean = sum(values) / len(values) if values else 0
    return sum((value - mean) ** 2 for value in values)


def candidates(column, rows, residuals, many_categories, h=None):
    """The left side's rows for each candidate, in the order that settles ties."""
    filled = [row for row in rows if not pd.isna(column[row])]
    if filled and isinstance(column[filled[0]], str):
        groups = {}
        for row in filled:
            groups.setdefault(column[row], []).append(row)
        named = [name for name in groups if not many_categories or len(groups[name]) >= 10]
        h = np.ones(len(residuals)) if h is None else h
        means = {name: residuals[group].sum() / h[group].sum() for name, group in groups.items()}
        named.sort(key=lambda name: (round(means[name], 11), name))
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


def similarity(residuals, h, l2):
    return sum(map(Fraction, residuals)) ** 2 / (sum(map(Fraction, h)) + Fraction(l2))


def best_split(table, rows, residuals, h, training, settings):
    """(gain, feature, left rows, right rows), or None. In the classic method h is 1."""
    l2, min_rows, allowed = settings.l2 or 0, settings.min_samples_leaf, []
    min_cover, own = (
        (settings.min_cover or 0) * (1 - 1e-9),
        similarity(residuals[rows], h[rows], l2),
    )
    for name in table:
        many = table[name].iloc[training].nunique() > 10
        for left in candidates(table[name].tolist(), rows, residuals, many, h):
            sides = sorted(left), sorted(set(rows) - set(left))
            if all(len(side) >= min_rows and h[side].sum() >= min_cover for side in sides):
                gain = sum(similarity(residuals[side], h[side], l2) for side in sides) - own
                allowed.append((gain, name, *sides))
    if not allowed or np.ptp(residuals[rows]) < 1e-14:
        return None
    tolerance = loss_of(residuals[rows]) / 10**12
    if settings.method != "classic":
        tolerance = Fraction(
            len(rows) * (residuals[rows] ** 2).sum() / (h[rows].sum() + 2 * l2) / 1e12
        )
    most = max(gain for gain, *_ in allowed)
    least = {"classic": -1, "xgboost": 1e-6, "lightgbm": (settings.min_gain or 0) * (1 + 1e-9)}
    if (most if most > tolerance else 0) <= least[settings.method]:
        return None
    return next(each for each in allowed if each[0] >= most - tolerance)


def grow(table, rows, residuals, h, training, settings):
    """{node number: (feature or None, rows, gain)}, and the order of the splits."""
    nodes, waiting, order = {}, {}, []

    def add_leaf(number, rows):
        nodes[number] = None, rows, 0
        if number.bit_length() <= (settings.max_depth or np.inf):
            split = best_split(table, rows, residuals, h, training, settings)
            waiting.update({number: split} if split else {})

    add_leaf(1, rows)
    while waiting and len(order) + 1 != settings.max_leaves:
        most = max(split[0] for split in waiting.values())
        number = next(key for key, split in waiting.items() if split[0] >= most * (1 - 1e-9))
        gain, name, left, right = waiting.pop(number)
        nodes[number] = name, nodes[number][1], gain
        order.append(number)
        add_leaf(2 * number, left)
        add_leaf(2 * number + 1, right)
    for number in reversed(order) if settings.method == "xgboost" else ():
        is_last = nodes[2 * number][0] is nodes[2 * number + 1][0] is None
        if is_last and nodes[number][2] < settings.min_gain * (1 - 1e-9):
            del nodes[2 * number], nodes[2 * number + 1]
            nodes[number] = None, nodes[number][1], 0
    return nodes, order


def curvatures(method, loss, scores, output):
    if method == "classic" or loss != "log_loss":
        return np.ones(scores.shape[1])
    if len(scores) == 1:
        p, factor = 1 / (1 + np.exp(-scores[0])), 1
    else:
        p = np.exp(scores[output]) / np.exp(scores).sum(axis=0)
        factor = 2 if method == "xgboost" else len(scores) / (len(scores) - 1)
    return factor * p * (1 - p)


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
