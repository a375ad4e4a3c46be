"""What each column is guessed to be for."""

import numpy as np
import pandas as pd
import pytest

from tests.conftest import train


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("PassengerId", range(1, 61), "identifier"),
        ("No", range(1, 61), "identifier"),
        ("entry", range(1, 61), "row number"),
        ("entry", range(1, 6), ""),
        ("day", range(1, 61), ""),
        ("x", range(60), ""),
        ("price", np.arange(60) * 7 + 3, ""),
        ("humid", np.arange(60) * 3, ""),
        ("store_id", np.arange(60) % 5, ""),
        ("ticket", [f"T{number}" for number in range(60)], "identifier"),
        ("story", [f"it was day {number}" for number in range(60)], "free text"),
        ("site", ["Oslo"] * 60, "constant"),
        ("flag", ["x", None] * 30, ""),
    ],
)
def test_roles_are_guessed_cautiously(name, cells, reason):
    random = np.random.default_rng(0)
    table = pd.DataFrame({name: cells}).assign(**{key: random.random(len(cells)) for key in "aby"})
    assert train(table).data.roles[name].reason == (reason or None)
    assert name in train(table, features=[name]).features
