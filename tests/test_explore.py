"""What `explore` hands to the app. tests/browser/test_notebook.py starts it."""

import numpy as np
import pytest

import gbdt_core as gbdt
from gbdt_core import notebook
from gbdt_core.sharing.project_format import to_json
from gbdt_core.sharing.view import View
from tests.opening.libraries import fitted, rows_and_target


@pytest.mark.parametrize("is_ours", [True, False])
def test_the_app_gets_the_same_model_and_rows(is_ours, monkeypatch):
    monkeypatch.setattr(notebook, "Explorer", lambda project: to_json(project, View()))
    rows, target = rows_and_target(3)
    table = rows.assign(y=target).astype({"n": "float32"}).set_axis(range(400, 0, -1))
    if is_ours:
        model = gbdt.train(table, features=["n", "kind"], n_trees=4, validation=0.2, seed=3)
    else:
        model = gbdt.open_model(fitted("hist", rows, target), table)
    shown = gbdt.open_project(gbdt.explore(model, browser=False)).train()
    np.testing.assert_array_equal(shown.stages(), model.stages())
