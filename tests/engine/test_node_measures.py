"""Measures that come from a subtraction are as good as those read from the rows."""

import math

import numpy as np
import pandas as pd
import pytest

from tests.conftest import train


@pytest.mark.parametrize("scale", [1, 1e3, 1e6, 1e12])
def test_leaves_beside_huge_residuals_keep_their_digits(scale):
    random = np.random.default_rng(0)
    x = random.random(3000)
    table = pd.DataFrame({"x": x, "y": random.normal(size=3000) + scale * (x > 0.9) * x})
    model = train(table, n_trees=1, max_depth=6, start=0)
    for leaf in (node for node in model.tree(1).nodes if node.is_leaf):
        targets = table["y"].to_numpy()[model.fit.rows_of(1, leaf)]
        expected = math.fsum(targets) / len(targets)
        assert leaf.value == pytest.approx(expected, rel=1e-13, abs=1e-13)


def test_covers_beside_far_larger_ones_keep_their_digits():
    table = pd.DataFrame({"x": [0] * 100 + [1] * 900, "y": [0, 1] * 50 + [1] * 900})
    model = train(table, method="lightgbm", n_trees=14, learning_rate=1, min_cover=0, start=0)
    curvatures = model.fit.terms_before(14, 0).curvatures
    sure = model.tree(14).root.children[1]
    assert sure.cover == pytest.approx(math.fsum(curvatures[100:]), rel=1e-13, abs=0)
    assert sure.cover < 1e-3
