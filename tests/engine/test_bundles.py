"""Bundles change no tree."""

import numpy as np
import pandas as pd
import pytest

from gbdt_core.engine import bundles
from tests.conftest import train
from tests.engine.checks import assert_same_trees


@pytest.mark.parametrize(
    "settings", [{"loss": "squared_error"}, {"loss": "log_loss", "method": "xgboost"}]
)
@pytest.mark.parametrize("seed", range(4))
def test_trees_are_the_same_with_and_without_bundles(monkeypatch, seed, settings):
    random = np.random.default_rng(seed)
    sizes = random.choice([2, 2, 3, 5, 5, 12, 1000], 14 + seed)
    table = pd.DataFrame(random.integers(0, sizes, (6000, len(sizes))).astype(float))
    target = table.div(sizes).sum(axis=1) + random.normal(size=len(table))
    table = table.mask(random.random(table.shape) < 0.05).add_prefix("x")
    table["x0"], table["y"] = table["x0"].astype("category"), target > target.median()

    def fit():
        return train(table.astype({"y": int}), n_trees=5, max_depth=4, **settings)

    bundled = fit()
    assert bundled.data.sorted_columns.bundles.fewest_rows < 3000
    monkeypatch.setattr(bundles, "_MOST_BINS", 1)
    assert not fit().data.sorted_columns.bundles.bins.size
    assert_same_trees(bundled, fit())
