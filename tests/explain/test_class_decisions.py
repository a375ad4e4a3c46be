"""Confusion matrices and curves against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics

import gbdt_core as gbdt
from gbdt_core.explain.class_decisions import Confusion, ThresholdCurves
from gbdt_core.explain.row_misses import Misses
from tests.conftest import train


@pytest.fixture(scope="module", params=[("moons", 0), ("penguins", 0), ("penguins", 1)])
def case(request):
    """A weak model, so that it errs and many probabilities tie."""
    name, output = request.param
    model = train(gbdt.example_table(name), validation=0.4)
    rows, label = model.data.table[model.held_out], model.output_name(output)
    chances = model.predict_proba(rows).rename(columns=str)[label]
    return Misses(model), output, rows[model.target].astype(str) == label, chances


def test_without_a_threshold_each_row_gets_its_likeliest_class(case):
    model = case[0].model
    rows, confusion = model.data.table[model.held_out], Confusion(case[0])
    wanted = metrics.confusion_matrix(rows[model.target], model.predict(rows))
    assert_array_equal(confusion.counts, wanted)
    assert [len(confusion.table(cell)) for cell in range(wanted.size)] == list(wanted.ravel())


@pytest.mark.parametrize("threshold", [0, 0.3, 0.5, 1])
def test_a_threshold_gives_the_matrix_its_rows_and_a_point_of_the_curves(case, threshold):
    misses, output, actual, chances = case
    confusion, predicted = Confusion(misses, threshold, output), chances > threshold
    assert_array_equal(confusion.counts, metrics.confusion_matrix(actual, predicted))
    for cell in range(4):
        wanted = actual.index[2 * actual + predicted == cell] + 1
        assert sorted(confusion.table(cell, range(999)).index) == list(wanted)
    curves = ThresholdCurves.of(misses, output)
    point = curves.point_at(threshold)
    assert curves.recall[point] == metrics.recall_score(actual, predicted)
    assert curves.precision[point] == metrics.precision_score(actual, predicted, zero_division=1)
    assert curves.name in curves.note(threshold)


def test_curves_and_areas(case):
    misses, output, actual, chances = case
    curves = ThresholdCurves.of(misses, output)
    roc = metrics.roc_curve(actual, chances, drop_intermediate=False)
    assert_allclose([curves.false_positive_rate, curves.recall], roc[:2])
    precision_recall = metrics.precision_recall_curve(actual, chances)
    assert_allclose([curves.precision[::-1], curves.recall[::-1]], precision_recall[:2])
    assert_allclose(curves.roc_area, metrics.roc_auc_score(actual, chances))
    assert_allclose(curves.average_precision, metrics.average_precision_score(actual, chances))


def test_a_class_with_no_held_out_row_has_no_curves():
    table = pd.DataFrame({"x": np.arange(10.0) % 7, "y": ["a"] * 9 + ["b"]})
    curves = ThresholdCurves.of(Misses(train(table, validation=0.3)))
    assert not curves.exist and np.isnan(curves.roc_area)
    assert curves.note(0.5).startswith("The curves need")
