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


@pytest.mark.parametrize("method", ["xgboost", "lightgbm"])
@pytest.mark.parametrize("loss", ["squared_error", "log_loss"])
@pytest.mark.parametrize("seed", range(4))
def test_bounds_on_gain_hide_no_cut_in_late_rounds(method, loss, seed):
    """The split table tries every cut. By round 25, h differs widely between rows."""
    random = np.random.default_rng(seed)
    table = reference.random_table(seed, 3000, loss)
    table.insert(
        0,
        "dense",
        np.where(random.random(3000) < 0.1, np.nan, table["y"] + random.normal(0, 0.4, 3000)),
    )
    settings = {"l2": [0, 1, 30, 0][seed], "min_cover": [0, 1, 5, 0.001][seed], "start": 3}
    model = train(
        table,
        "y",
        features=table.columns[:-1],
        method=method,
        loss=loss,
        n_trees=25,
        max_depth=4,
        learning_rate=0.3,
        max_step=4,
        **settings,
    )
    for number in (1, 25):
        for node in (node for node in model.tree(number).nodes if not node.is_leaf):
            listed = model.split_table(number, node.number).query("allowed")
            assert listed["gain"].max() == pytest.approx(node.gain, rel=1e-7)
            assert listed.query("chosen")["gain"].item() == pytest.approx(node.gain, rel=1e-7)
