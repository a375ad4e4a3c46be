"""The order of a node's categories."""

import numpy as np
import pytest

from gbdt_core.engine.category_order import order_categories


@pytest.mark.parametrize("n_categories", [0, 1, 2, 3, 8, 13, 1000])
def test_it_is_a_stable_sort_by_means_that_differ_by_more_than_rounding(n_categories):
    random = np.random.default_rng(n_categories)
    means = random.integers(-4, 4, n_categories) / 3
    named = np.flatnonzero(random.random(n_categories) < 0.9).astype(np.uint32)
    expected = named[np.argsort(means[named], kind="stable")]
    order_categories(named, means + random.normal(0, 1e-15, n_categories), 1.0, named.copy())
    assert named.tolist() == expected.tolist()
