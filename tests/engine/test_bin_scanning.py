"""The bounds on bins never hide the best cut."""

import numpy as np
import pytest

from tests import reference
from tests.conftest import train
from tests.engine.checks import check_against_brute_force


@pytest.mark.parametrize("seed", range(6))
def test_cuts_inside_bins_match_brute_force(seed):
    table = reference.random_table(seed, 220)
    table.insert(0, "dense", np.random.default_rng(seed).normal(size=220).round(2))
    table.loc[::9, "dense"] = np.nan
    check_against_brute_force(train(table, n_trees=1, max_depth=3), table, "squared_error")
