"""The order of a node's categories."""

import numpy as np
import pytest

from gbdt_core.engine.category_order import order_categories


@pytest.mark.parametrize("n_categories", [0, 1, 2, 3, 8, 13, 1000])
def test_it_is_a_stable_sort_of_those_with_enough_rows(n_categories):
    random = np.random.default_rng(n_categories)
    counts, means = random.integers(1, 9, n_categories), random.integers(-4, 4, n_categories) / 3
    order, named = np.empty(n_categories, np.int32), np.flatnonzero(counts >= 2)
    n_named = order_categories(counts, means, 1.0, 2, order)
    assert order[:n_named].tolist() == named[np.argsort(means[named], kind="stable")].tolist()
