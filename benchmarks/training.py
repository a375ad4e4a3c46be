"""Training, prediction, reading and memory, beside LightGBM, XGBoost and pandas."""

import argparse
import io
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from statistics import geometric_mean
from typing import Any
from unittest.mock import patch

import lightgbm
import pandas as pd
import xgboost

import gbdt_core as gbdt
from benchmarks.common import friedman, print_header, print_row, seconds, skewed
from gbdt_core.engine import helper_turns
from gbdt_core.engine.methods import METHODS

SIZES = ((400, 10), (5_000, 10), (50_000, 10), (500_000, 20))
SKEWED_SIZES = ((1_200, 25), (20_000, 40), (200_000, 8))
THREADS, DEPTHS = (1, 2), (3, 6)
Sizes = tuple[tuple[int, int], ...]


def with_lightgbm(
    table: pd.DataFrame, depth: int, threads: int, n_classes: int = 0
) -> lightgbm.Booster:
    shape = {"max_depth": depth, "num_leaves": 2**depth, "min_data_in_leaf": 1}
    loss = _objective(n_classes, "binary", "multiclass")
    data = lightgbm.Dataset(table.iloc[:, :-1], table["y"])
    return lightgbm.train(shape | loss | {"num_threads": threads, "verbose": -1}, data, 100)


def with_xgboost(
    table: pd.DataFrame, depth: int, threads: int, n_classes: int = 0, method: str = "hist"
) -> None:
    shape = {"max_depth": depth, "eta": 0.1, "reg_lambda": 0, "tree_method": method}
    loss = _objective(n_classes, "binary:logistic", "multi:softprob")
    data = xgboost.DMatrix(table.iloc[:, :-1], table["y"], nthread=threads)
    xgboost.train(shape | loss | {"nthread": threads}, data, 100)


def _objective(n_classes: int, of_two: str, of_many: str) -> dict[str, Any]:
    if n_classes > 2:
        return {"objective": of_many, "num_class": n_classes}
    return {"objective": of_two} if n_classes else {}


def peer_seconds(
    peer: Callable[..., object], table: pd.DataFrame, depth: int, **more: Any
) -> float:
    return min(seconds(partial(peer, table, depth, threads, **more)) for threads in THREADS)


def fastest_seconds(table: pd.DataFrame, depth: int, n_classes: int = 0) -> float:
    peers = (with_xgboost, with_lightgbm)
    return min(peer_seconds(peer, table, depth, n_classes=n_classes) for peer in peers)


def own_seconds(table: pd.DataFrame, depth: int, **settings: Any) -> float:
    train = partial(gbdt.train, table, "y", max_depth=depth, **settings)
    if settings.get("method") == "lightgbm":
        train = partial(train, max_leaves=2**depth)
    return seconds(train, 0.6 + len(table) / 1e5)


def cases(n_rows: int, n_features: int) -> Iterator[tuple[pd.DataFrame, int]]:
    for few_values, depth in product((False, True), DEPTHS):
        yield friedman(n_rows, n_features, few_values), depth


def training(sizes: Sizes) -> None:
    print_header("rows x features", "over XGBoost exact", "over the fastest", "ours, ms")
    for n_rows, n_features in sizes:
        runs = []
        for table, depth in cases(n_rows, n_features):
            ours = own_seconds(table, depth)
            exact = peer_seconds(with_xgboost, table, depth, method="exact")
            runs.append((exact / ours, min(exact, fastest_seconds(table, depth)) / ours, ours))
        *ratios, own = map(geometric_mean, zip(*runs, strict=True))
        print_row([f"{n_rows:,} x {n_features}", *ratios, f"{1000 * own:,.1f}"])


def classes(sizes: Sizes) -> None:
    print_header("rows x features", "classes", *METHODS)
    for (n_rows, n_features), n_classes in product(sizes, (2, 5)):
        runs = []
        for table, depth in cases(n_rows, n_features):
            table["y"] = pd.qcut(table["y"], n_classes, labels=False)
            peer = fastest_seconds(table, depth, n_classes)
            runs.append(
                [peer / own_seconds(table, depth, loss="log_loss", method=each) for each in METHODS]
            )
        ratios = map(geometric_mean, zip(*runs, strict=True))
        print_row([f"{n_rows:,} x {n_features}", n_classes, *ratios])


def other_shapes(sizes: Sizes) -> None:
    print_header("rows x features, skewed", *(f"depth {depth}" for depth in DEPTHS))
    for n_rows, n_features in sizes:
        table = skewed(n_rows, n_features)
        ratios = [fastest_seconds(table, depth) / own_seconds(table, depth) for depth in DEPTHS]
        print_row([f"{n_rows:,} x {n_features}", *ratios])


def visitors() -> None:
    """The time without the second core's helper, over the time with it."""
    counts = (1, 2, 4)
    print_header("rows x features", *(f"{count} at once" for count in counts))

    def together(table: pd.DataFrame, count: int) -> None:
        with ThreadPoolExecutor(count) as pool:
            list(pool.map(partial(gbdt.train, max_depth=6), [table] * count))

    for n_rows, n_features in SIZES[1:3]:
        table, ratios = friedman(n_rows, n_features), []
        for count in counts:
            with patch.object(helper_turns, "N_CORES", 1):
                alone = seconds(partial(together, table, count), 2)
            ratios.append(alone / seconds(partial(together, table, count), 2))
        print_row([f"{n_rows:,} x {n_features}", *ratios])


def prediction() -> None:
    print_header("rows predicted", "depth", "LightGBM's time over ours")
    for n_rows, depth in product((1_000, 200_000), (3, 6)):
        table, rows = friedman(5_000, 10), friedman(n_rows, 10, seed=1).iloc[:, :-1]
        ours, theirs = gbdt.train(table, "y", max_depth=depth), with_lightgbm(table, depth, 2)
        peer = min(seconds(partial(theirs.predict, rows, num_threads=each)) for each in THREADS)
        print_row([f"{n_rows:,}", depth, peer / seconds(partial(ours.predict, rows))])


def reading() -> None:
    print_header("file", "our time over pandas'")
    mixed = friedman(650_000, 10).round(4)
    mixed["x8"] = pd.cut(mixed["x8"], 4, labels=["Lyon", "Oslo", "Porto", "Zürich"])
    mixed["x9"] = pd.Timestamp("2020-01-01") + pd.to_timedelta((mixed["x9"] * 999).round(), "D")
    lines = mixed[:200_000].to_csv(index=False).splitlines(keepends=True)
    lines[100_000] = lines[100_000].rpartition(",")[0] + "\n"
    mixed[:30_000].to_excel(workbook := io.BytesIO(), index=False)
    files = {
        "CSV of numbers": friedman(250_000, 10).to_csv(index=False).encode(),
        "CSV of numbers, text and dates": mixed.to_csv(index=False).encode(),
        "CSV of 200,000 rows, one of them short": "".join(lines).encode(),
        "xlsx of 30,000 x 11": workbook.getvalue(),
    }
    warnings.simplefilter("ignore", gbdt.InputWarning)
    for name, content in files.items():
        peer = partial(pd.read_excel, engine="calamine") if "xlsx" in name else pd.read_csv
        theirs = seconds(lambda: peer(io.BytesIO(content)), 2)  # noqa: B023
        ours = seconds(partial(gbdt.read_table, content), 2)
        print_row([f"{name}, {len(content) / 2**20:.0f} MB", ours / theirs])


def memory() -> None:
    """The kernels allocate nothing of size, so numpy's arrays are what there is to trace."""
    print_header("rows x features", "peak memory of training over the table's")
    table = friedman(*SIZES[-1])
    tracemalloc.start()
    gbdt.train(table, "y", max_depth=6)
    print_row(
        [
            "{:,} x {}".format(*SIZES[-1]),
            float(tracemalloc.get_traced_memory()[1] / table.memory_usage().sum()),
        ]
    )
    tracemalloc.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="skip the largest size")
    quick = parser.parse_args().quick
    gbdt.train(friedman(100_000, 10), "y").predict(friedman(10, 10))  # Loads the kernels.
    training(SIZES[:-1] if quick else SIZES)
    classes(SIZES[:-1] if quick else SIZES)
    other_shapes(SKEWED_SIZES)
    visitors()
    prediction()
    reading()
    memory()
