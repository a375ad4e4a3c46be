"""Rates and folds against models trained one by one."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import gbdt_core as gbdt
from gbdt_core.explain.fit_quality import metrics
from gbdt_core.explain.rate_trials import can_cross_validate, compare_rates, cross_validate
from gbdt_core.limits import LOCAL
from gbdt_core.model.training import Trainer
from tests.conftest import train


def test_using_a_rate_gives_the_error_in_its_line(model):
    trainer, heard = Trainer(model.data, LOCAL), []
    compared = compare_rates(trainer, model.settings, [0.1, 1], heard.append)
    assert heard == [*range(1, 13)] * 2
    for trial, (_, line) in zip(compared.trials, compared.table().iterrows(), strict=True):
        used = trainer.fit(replace(model.settings, **trial.change))
        error = metrics(used).loc[f"held out: f_{used.n_trees}", compared.error_title]
        wanted = {"best round": used.best_round, f"held-out {compared.error_title}": error}
        assert line.to_dict() == pytest.approx(wanted)
    assert f"Rate {compared.best.rate:g} does best" in compared.note


def test_folds_are_models_of_the_other_rows():
    cars = gbdt.example_table("cars")
    model = train(cars, validation=0.3, patience=1, n_trees=20, learning_rate=1)
    trainer, errors = Trainer(model.data, LOCAL), []
    masks = [trainer.holding_out(fold).fit(model.settings).held_out for fold in range(5)]
    assert (np.sum(masks, axis=0) == 1).all() and np.ptp(np.sum(masks, axis=1)) == 1
    for mask in masks:
        alone = train(cars[~mask], features=model.features, n_trees=20, learning_rate=0.5)
        misses = alone.stages(cars[mask]).sub(cars[mask][model.target], axis=0)
        errors.append(np.sqrt((misses**2).mean()))
    compared = cross_validate(trainer, model.settings, [0.5])
    (trial,), errors = compared.trials, pd.DataFrame(errors)
    assert_allclose([trial.errors, trial.spread], [errors.mean(), errors.std()])
    best = errors.mean().argmin()
    assert_allclose(compared.table(), [[best, errors.mean().min(), errors.std().iloc[best]]])


def test_every_fold_trains_on_every_class():
    table = pd.DataFrame({"x": np.arange(30) % 11, "y": [*"a" * 27, *"bbc"]})
    model = train(table)
    assert np.isfinite(
        cross_validate(Trainer(model.data, LOCAL), model.settings, []).best.runs
    ).all()


def test_a_tiny_table_says_what_it_cannot_do(height):
    model = train(height)
    trainer = Trainer(model.data, LOCAL)
    compared = compare_rates(trainer, model.settings, [0.1])
    assert compared.error_name == "training RMSE" and "Nothing is held out" in compared.note
    assert not can_cross_validate(trainer)
    with pytest.raises(gbdt.InputError, match="25 to 5,000 rows"):
        cross_validate(trainer, model.settings, [0.1])
