"""Seeded draws."""

import numpy as np

from gbdt_core.engine.row_sampling import draw


def test_draws_are_uniform_and_fixed_for_ever():
    rows = np.arange(10, dtype=np.uint32)
    draws = np.array([draw(rows, 3, 0, stream) for stream in range(3000)])
    assert np.abs(np.bincount(draws.ravel()) - 900).max() < 100
    assert (np.diff(draws.astype(int)) > 0).all()
    assert draw(rows, 3, 7, 1).tolist() == [0, 5, 9]  # Saved projects rely on this stream.
