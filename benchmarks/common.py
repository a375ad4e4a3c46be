"""Tables to time on, and the clock."""

import time
from collections.abc import Callable, Iterable
from statistics import median

import numpy as np
import pandas as pd


def friedman(n_rows: int, n_features: int, few_values: bool = False, seed: int = 0) -> pd.DataFrame:
    """Friedman's first test function: five features matter and the rest are noise."""
    random = np.random.default_rng(seed)
    x = random.random((n_features, n_rows))
    if few_values:
        x = np.floor(x * 12) / 12
    y = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
    columns = {f"x{index}": values for index, values in enumerate(x)}
    return pd.DataFrame(columns | {"y": y + random.normal(size=n_rows)})


def skewed(n_rows: int, n_features: int) -> pd.DataFrame:
    """Long tails, counts, rare flags, mostly zeros and blanks, in turn. Every third one matters."""
    random = np.random.default_rng(7)
    kinds = (
        lambda: random.lognormal(0, 2, n_rows),
        lambda: random.poisson(1.5, n_rows),
        lambda: random.random(n_rows) < 0.05,
        lambda: random.pareto(1.5, n_rows) * (random.random(n_rows) < 0.3),
        lambda: np.where(random.random(n_rows) < 0.2, np.nan, random.exponential(size=n_rows)),
    )
    x = np.array([kinds[index % len(kinds)]() for index in range(n_features)], float)
    effects = np.log1p(np.nan_to_num(x[::3]))
    y = effects.sum(axis=0) + effects[0] * effects[-1] + random.standard_t(4, n_rows)
    return pd.DataFrame({f"x{index}": values for index, values in enumerate(x)} | {"y": y})


def seconds(action: Callable[[], object], budget: float = 0.6) -> float:
    """The median of as many runs as fit in the budget, and at least one."""
    times: list[float] = []
    while sum(times) < budget and len(times) < 25:
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return median(times)


def print_header(*names: str) -> None:
    print()
    print_row(names)
    print_row("---" for _ in names)


def print_row(cells: Iterable[object]) -> None:
    texts = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)
