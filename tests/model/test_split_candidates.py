"""Listed candidates against the brute-force reference."""

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from gbdt_core.explain.split_summary import SplitSummary
from tests import reference
from tests.conftest import train


@given(seed=st.integers(0, 10**6), n_rows=st.integers(4, 60), min_rows=st.integers(1, 3))
def test_split_tables_match_brute_force(seed, n_rows, min_rows):
    table = reference.random_table(seed, n_rows)
    model = train(
        table, features=table.columns[:-1], n_trees=2, max_depth=2, min_samples_leaf=min_rows
    )
    residuals = (table["y"] - model.stages()["f_1"]).to_numpy()
    for node in model.tree(2).nodes:
        number = node.number
        rows = model.fit.rows_of(2, model.tree(2).nearest(number)).tolist()
        listed = model.split_table(2, number)
        expected = list(reference.split_losses(table[model.features], rows, residuals, table.index))
        assert listed["feature"].tolist() == [each[0] for each in expected]
        assert listed["left_rows"].tolist() == [len(each[1]) for each in expected]
        losses = [[float(left), float(right)] for _, _, left, right in expected]
        np.testing.assert_allclose(listed[["left_loss", "right_loss"]], losses, atol=1e-11)
        assert listed["chosen"].sum() == (not node.is_leaf)
        if not node.is_leaf:
            chosen = listed.index[listed["chosen"]][0]
            assert (
                expected[chosen][1]
                == model.fit.rows_of(2, model.tree(2).nearest(2 * number)).tolist()
            )
            assert (listed.index[listed["tied"]] > chosen).all()


def test_every_candidate_of_a_category_names_its_sides():
    table = pd.DataFrame({"kind": list("bbaacc"), "y": [1, 1, 2, 2, 9, 9]})
    listed = train(table, n_trees=1).split_table().query("allowed")
    assert listed["threshold"].tolist() == ["{b} | {a, c}", "{a, b} | {c}"]
    rules = [each.rule for each in SplitSummary(train(table, n_trees=1), 1, 1, 0).candidates]
    assert [rule.left_codes for rule in rules] == [(), (1,), (0, 1)]
