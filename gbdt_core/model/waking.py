"""With an empty cache, a server has the engine compiled by another process.

Small tables are interpreted meanwhile. Compiling in the server would hold the GIL, and leave
100 MB behind that is never given back.
"""

import os
import subprocess
import sys
import threading
from functools import cache
from pathlib import Path

import pandas as pd

from gbdt_core.engine.grower import grow
from gbdt_core.engine.numba_workarounds.compiling import (
    cache_is_ready,
    is_compiled,
    is_missing_from_cache,
)
from gbdt_core.model.training import train
from gbdt_core.tables.example_tables import example_table

_MOST_SECONDS = 300
_MOST_CELLS_AT_ONCE = 800
_beginning = threading.Lock()


def begin() -> None:
    with _beginning:  # A class arrives together.
        _begin_once()


@cache
def _begin_once() -> None:
    if is_missing_from_cache(grow):
        cache_is_ready.clear()
        threading.Thread(target=_wait_for_the_compiler, daemon=True).start()


def must_wait(n_cells: int) -> bool:
    """Whether training on such a table starts with a wait for the engine."""
    return not is_compiled(grow) and (cache_is_ready.is_set() or n_cells > _MOST_CELLS_AT_ONCE)


def _wait_for_the_compiler() -> None:
    """If it fails, each kernel is compiled here when it is needed."""
    command = [sys.executable, "-P", "-m", __name__]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[2]), *sys.path])
    }
    try:
        with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE) as compiler:
            compiler.wait(_MOST_SECONDS)  # Leaving closes its input, which ends it.
    finally:
        cache_is_ready.set()


def end_with_the_caller() -> None:
    """For a process whose input is a pipe that its caller holds open."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    threading.Thread(target=wait, daemon=True).start()


def use_every_kernel() -> None:
    cars = pd.concat([example_table("cars")] * 3)  # Enough for the second core.
    model = train(cars, "mpg", n_trees=1, subsample=0.5, loss="absolute_error")
    model.stages(cars)
    model.contributions(cars)
    model.leaves_of(model.data.values[:, 0], 0)
    model.split_table(1, 2)
    train(cars, "origin", n_trees=1)
    train(cars.assign(mpg=cars["mpg"] > 20), "mpg", n_trees=1, method="xgboost", min_gain=1)


if __name__ == "__main__":
    end_with_the_caller()
    use_every_kernel()
