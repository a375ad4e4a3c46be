"""Trees predict without the fit that they came from."""

import pytest
from numpy.testing import assert_array_equal

import gbdt_core as gbdt
from gbdt_core.tables.dataset import Target


def test_a_model_without_its_fit_predicts_the_same(model):
    target = Target(model.target, model.classes, model.class_names)
    alone, rows = gbdt.Model(model.ensemble, target, model.settings), model.data.table
    assert_array_equal(alone.predict(rows), model.predict(rows))
    assert_array_equal(alone.stages(rows), model.stages())
    with pytest.raises(gbdt.InputError, match="needs the table"):
        alone.split_table()


def test_a_rule_sends_rows_as_its_tree_does(model):
    for node in (node for node in model.tree(3).nodes if not node.is_leaf):
        rows, rule = model.fit.rows_of(3, node), node.rule
        went_left = rows[rule.goes_left(model.data.values[rule.feature, rows])]
        assert len(went_left) == node.children[0].n_rows
        assert all(child.parent == node for child in node.children)
