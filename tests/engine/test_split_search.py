"""Ties between candidates."""

import numpy as np
import pandas as pd

from tests.conftest import train


def test_ties_are_found_among_small_residuals_beside_huge_ones():
    small = np.array([0.1, 0.3, 0.3, 0.1]) * 1e-4
    table = pd.DataFrame({"x": range(6), "y": [*small, -1e6, 1e6]})
    table["group"] = [1, 1, 1, 1, 0, 2]
    model = train(table[["group", "x", "y"]], "y", n_trees=1, max_depth=3)
    (node,) = [each for each in model.tree(1).nodes if each.n_rows == 4]
    assert node.rule.threshold == 1
    assert model.split_table(1, node.number).query("tied")["threshold"].tolist() == [3]
