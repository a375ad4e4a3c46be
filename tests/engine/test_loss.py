"""A loss is one class: here is one that the package has never seen."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import mean_poisson_deviance

import gbdt_core as gbdt
from gbdt_core.engine.loss import Loss, Slopes
from gbdt_core.engine.loss_functions import LOSSES
from gbdt_core.explain import fit_quality
from gbdt_core.explain.receipts import Receipt
from gbdt_core.sharing.reports import worked_solution
from gbdt_core.wording.formulas import Number, call, mean
from tests.app import go_to, start, text, tour, upload
from tests.conftest import train
from tests.wording.test_formulas import assert_true_as_printed, lines_of


class Poisson(Loss):
    name, title, mean_title = "poisson", "Poisson loss", "half Poisson deviance"
    score_title, fitted_symbol, curvature_symbol = "log", "μ", "μ"
    loss_formula = "exp(f) − y f"
    leaf_reason = "One unit of f moves μ by about μ, so dividing by that converts the step."

    def problem_with(self, targets):
        return "Poisson loss needs counts." if targets.min() < 0 else ""

    def start(self, targets):
        return np.log(targets.mean(keepdims=True))

    def start_formula(self, targets, output):
        return call("ln", mean(targets).called("mean of y"))

    def slopes(self, targets, scores):
        means = np.exp(scores)
        least = targets - targets * np.log(np.maximum(targets, 1e-300))
        return Slopes((means - targets * scores - least)[0], targets - means, means)

    def fitted(self, scores):
        return np.exp(scores)

    def fitted_formula(self, scores, output, f):
        return call("exp", Number(scores[output], f))


COUNTS = pd.DataFrame({"x": range(6), "y": [2, 0, 4, 14, 19, 15]})


@pytest.fixture(autouse=True)
def poisson(monkeypatch):
    monkeypatch.setitem(LOSSES, Poisson.name, Poisson)


def test_its_predictions_are_counts():
    first = train(COUNTS, loss="poisson", n_trees=1, learning_rate=1)
    assert_allclose(first.predict({"x": [0, 5]}), 9 * np.exp([2 / 9 - 1, 16 / 9 - 1]))
    model = train(COUNTS, loss="poisson", n_trees=200, max_depth=3, learning_rate=0.3)
    assert_allclose(model.predict(COUNTS), COUNTS["y"], atol=1e-6)
    deviance = mean_poisson_deviance(COUNTS["y"], first.predict(COUNTS))
    assert 2 * first.losses["training"][1] == pytest.approx(deviance)
    errors = COUNTS["y"] - first.predict(COUNTS)
    assert fit_quality.metrics(first)["MAE"].iloc[0] == pytest.approx(errors.abs().mean())


def test_it_refuses_its_own_bad_targets():
    with pytest.raises(gbdt.InputError, match="needs counts"):
        train(COUNTS.assign(y=COUNTS["y"] - 1), loss="poisson")


def test_its_receipt_ends_in_the_prediction():
    model = train(COUNTS, loss="poisson", max_depth=2)
    receipt, expected = Receipt(model, np.array([4.0])), model.predict({"x": 4})[0]
    assert float(receipt.prediction) == pytest.approx(expected, abs=1e-4)
    assert receipt.lines()[-1].symbols == "exp(f_5)" and receipt.subject == "log of y"
    for line in lines_of(model, 5, 0):
        assert_true_as_printed(line)
    assert f"Prediction: {receipt.prediction}" in worked_solution(model, "", COUNTS[4:]).decode()


def test_every_page_works_with_it():
    app = upload(start(loss="poisson"), COUNTS.to_csv(index=False).encode())
    tour(app)
    expected = train(COUNTS, loss="poisson").predict(COUNTS)[0]
    assert float(go_to(app, "predict").metric[0].value.replace("\\", "")) == round(expected, 4)
    assert f"is 2, predicted {round(expected, 4)}" in text(app)
    assert "sum of res_2 / sum of μ" in text(go_to(app, "walkthrough"))
