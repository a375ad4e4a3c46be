"""Metrics against scikit-learn, and the line on what changed."""

from numpy.testing import assert_allclose
from sklearn import metrics

from gbdt_core.explain import fit_quality
from tests.conftest import train


def test_metrics_match_scikit_learn(model):
    rows = model.data.table[model.held_out]
    actual, ours = rows[model.target], fit_quality.metrics(model).loc["held out: f_12"]
    if not model.loss.classifies:
        scores = (metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score)
        assert_allclose(ours, [score(actual, model.predict(rows)) for score in scores])
    else:
        expected = (
            metrics.log_loss(actual, model.predict_proba(rows)),
            metrics.accuracy_score(actual, model.predict(rows)),
        )
        assert_allclose(ours, expected)


def test_what_moved(height):
    edited = height.assign(age=[25, 7, 21, 30])
    assert fit_quality.what_moved(train(height), train(edited)).startswith(
        "Tree 1 now splits on weight < 60"
    )
