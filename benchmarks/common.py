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
