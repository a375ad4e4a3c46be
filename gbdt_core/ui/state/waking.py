"""A new server answers small tables at once, and compiles the engine in the background."""

import threading
from functools import cache

import pandas as pd

from gbdt_core.engine.numba_workarounds.interpreting import is_waking
from gbdt_core.model.training import train
from gbdt_core.tables.example_tables import example_table

_HEAD_START_SECONDS = 2  # Compiling holds the GIL, which the first page and its files need.


@cache
def begin() -> None:
    is_waking.set()
    timer = threading.Timer(_HEAD_START_SECONDS, _compile_everything)
    timer.daemon = True
    timer.start()


def _compile_everything() -> None:
    """By training on tables that are too large to be interpreted."""
    try:
        cars, penguins = (pd.concat([example_table(name)] * 4) for name in ("cars", "penguins"))
        model = train(cars, "mpg", n_trees=2, subsample=0.5)
        model.predict(cars)
        model.contributions(cars)
        train(penguins, "species", n_trees=2)
    finally:
        is_waking.clear()
