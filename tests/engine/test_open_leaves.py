"""The order in which leaves are split, which is the order of a tree's nodes."""

import numpy as np
import pandas as pd
import pytest

from tests.conftest import train


@pytest.mark.parametrize("seed", range(6))
def test_the_smaller_side_is_grown_first_and_the_left_of_equals(seed):
    table = pd.DataFrame({"x": np.arange(64.0), "y": np.arange(64.0)})
    table["y"] += np.random.default_rng(seed).normal(0, seed, 64)
    nodes = train(table, "y", features=["x"], n_trees=1, max_depth=8).tree(1).flat.nodes

    def children_in_order(index):
        if not nodes[index]["stop"]:
            children = [nodes[index]["left"], nodes[index]["left"] + 1]
            yield from children
            for child in sorted(children, key=lambda child: nodes[child]["n_rows"]):
                yield from children_in_order(child)

    assert len(nodes) > 60
    assert list(children_in_order(0)) == list(range(1, len(nodes)))
