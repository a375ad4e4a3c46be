"""Training, prediction, reading and memory, beside LightGBM, XGBoost and pandas."""

import argparse
import io
import tracemalloc
import warnings
from functools import partial
from itertools import product
from statistics import geometric_mean

import lightgbm
import pandas as pd
import xgboost

import gbdt_core as gbdt
from benchmarks.common import friedman, print_header, print_row, seconds

SIZES = ((400, 10), (5_000, 10), (50_000, 10), (500_000, 20))
THREADS = (1, 2)


def with_lightgbm(table: pd.DataFrame, depth: int, threads: int) -> lightgbm.Booster:
    shape = {"max_depth": depth, "num_leaves": 2**depth, "min_data_in_leaf": 1}
    data = lightgbm.Dataset(table.iloc[:, :-1], table["y"])
    return lightgbm.train(shape | {"num_threads": threads, "verbose": -1}, data, 100)


def with_xgboost(table: pd.DataFrame, depth: int, threads: int, method: str) -> None:
    shape = {"max_depth": depth, "eta": 0.1, "reg_lambda": 0, "tree_method": method}
    data = xgboost.DMatrix(table.iloc[:, :-1], table["y"], nthread=threads)
    xgboost.train(shape | {"nthread": threads}, data, 100)


def training(sizes: tuple[tuple[int, int], ...]) -> None:
    print_header("rows x features", "over XGBoost exact", "over the fastest", "ours, ms")
    for n_rows, n_features in sizes:
        over_exact, over_fastest, own = [], [], []
        for few_values, depth in product((False, True), (3, 6)):
            table = friedman(n_rows, n_features, few_values)
            ours = seconds(partial(gbdt.train, table, "y", max_depth=depth), 0.6 + n_rows / 1e5)
            exact, *others = (
                min(seconds(partial(peer, table, depth, threads)) for threads in THREADS)
                for peer in (
                    partial(with_xgboost, method="exact"),
                    partial(with_xgboost, method="hist"),
                    with_lightgbm,
                )
            )
            over_exact.append(exact / ours)
            over_fastest.append(min(exact, *others) / ours)
            own.append(1000 * ours)
        ratios = geometric_mean(over_exact), geometric_mean(over_fastest)
        print_row([f"{n_rows:,} x {n_features}", *ratios, f"{geometric_mean(own):,.1f}"])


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
    prediction()
    reading()
    memory()
