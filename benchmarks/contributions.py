"""SHAP values beside LightGBM's `pred_contrib`, on models of the same shape."""

from functools import partial
from itertools import product

import gbdt_core as gbdt
from benchmarks.common import friedman, print_header, print_row, seconds
from benchmarks.training import THREADS, with_lightgbm


def contributions() -> None:
    print_header("rows", "depth", "our leaves over LightGBM's", "our time over its", "ours, ms")
    table = friedman(5_000, 10)
    for n_rows, depth in product((1_000, 10_000), (3, 6)):
        rows = friedman(n_rows, 10, seed=1).iloc[:, :-1]
        ours, theirs = gbdt.train(table, "y", max_depth=depth), with_lightgbm(table, depth, 2)
        ours.contributions(rows[:1])  # Loads the kernel.
        our_leaves = sum(len(ours.tree(number + 1).leaves) for number in range(ours.n_trees))
        their_leaves = sum(tree["num_leaves"] for tree in theirs.dump_model()["tree_info"])
        explain = partial(theirs.predict, rows, pred_contrib=True)
        peer = min(seconds(partial(explain, num_threads=each)) for each in THREADS)
        own = seconds(partial(ours.contributions, rows))
        print_row([f"{n_rows:,}", depth, our_leaves / their_leaves, own / peer, 1000 * own])


if __name__ == "__main__":
    contributions()
