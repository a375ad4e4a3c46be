"""The largest misses, against predictions made through the public interface."""

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

from gbdt_core.explain.row_misses import Misses
from tests.conftest import train


def test_the_table_ranks_all_held_out_rows(model):
    misses, rows = Misses(model), model.data.table[model.held_out]
    table = misses.table(page=range(1000))
    assert sorted(table.index) == list(rows.index + 1)
    assert f"all {len(rows)} held-out rows" in misses.note
    rows = rows.loc[table.index - 1]
    if model.loss.classifies:
        chances = model.predict_proba(rows)
        own = [chances.loc[row, label] for row, label in rows[model.target].items()]
        assert_allclose(table["p(actual)"], own)
        assert (np.diff(own) > -1e-12).all()
        assert list(table["predicted"]) == list(map(str, model.predict(rows)))
    else:
        assert_allclose(table["error"], rows[model.target] - model.predict(rows))
        assert table["error"].abs().is_monotonic_decreasing
    assert misses.table(page=range(3, 5)).equals(table[3:5])
    assert all(len(misses.table(order, range(2))) == 2 for order in [*misses.orders, "relative"])


def test_orders_and_row_numbers_with_nothing_held_out():
    table = pd.DataFrame({"error": [1, 1, 1, 1, 1, 2], "y": [None, 0.5, 20, 9, 10.5, 0]})
    misses = Misses(train(table, n_trees=1, learning_rate=1))
    firsts = {order: misses.table(order).index[0] for order in misses.orders}
    assert firsts == {"largest": 3, "too_high": 2, "too_low": 3, "relative": 2}
    assert list(misses.table().columns) == ["y", "predicted", "error", "error (table)"]
    assert "all 5 training rows" in misses.note
