"""Held-out error and training time beside LightGBM, on tables with categories and blanks.

Give your own as PATH:TARGET. The bundled cars and penguins are always used.
"""

import argparse
import warnings
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import lightgbm
import numpy as np
import pandas as pd

import gbdt_core as gbdt
from benchmarks.common import print_header, print_row, seconds
from gbdt_core.tables.typed_columns import Role

SEEDS = range(10)
SETTINGS: dict[str, Any] = {
    "n_trees": 100,
    "max_depth": 3,
    "learning_rate": 0.1,
    "min_samples_leaf": 20,
}


def as_lightgbm_takes_it(model: gbdt.Model) -> pd.DataFrame:
    """The same features, with categories marked as such."""
    frame = pd.DataFrame(model.data.values.T)
    for index, feature in enumerate(model.ensemble.features):
        if feature.kind is Role.CATEGORY:
            frame[index] = frame[index].astype("category")
    return frame


def fit_lightgbm(model: gbdt.Model, frame: pd.DataFrame, threads: int) -> lightgbm.Booster:
    objective = {"squared_error": "l2", "absolute_error": "l1", "log_loss": "binary"}[
        model.loss.name
    ]
    parameters: dict[str, Any] = {
        "objective": objective,
        "max_depth": 3,
        "num_leaves": 8,
        "min_data_in_leaf": 20,
    }
    if model.loss.is_multiclass:
        parameters |= {"objective": "multiclass", "num_class": model.loss.n_outputs}
    data = lightgbm.Dataset(frame, model.fit.targets[~model.held_out])
    return lightgbm.train(parameters | {"num_threads": threads, "verbose": -1}, data, 100)


def error_ratios(table: pd.DataFrame, target: str, loss: str) -> list[float]:
    """With observed thresholds, and with midpoints as LightGBM has them."""
    errors = []
    for seed in SEEDS:
        train = partial(gbdt.train, table, target, loss=loss, validation=0.2, seed=seed, **SETTINGS)
        models = [train(threshold="observed"), train(threshold="midpoint")]
        model, frame = models[0], as_lightgbm_takes_it(models[0])
        peer = fit_lightgbm(model, frame[~model.held_out], 2)
        scores = np.atleast_2d(np.transpose(peer.predict(frame[model.held_out], raw_score=True)))
        theirs = model.loss.slopes(model.fit.targets[model.held_out], scores).losses.mean()
        errors.append([*(each.losses["held_out"].iloc[-1] for each in models), theirs])
    means = np.mean(errors, axis=0) ** (0.5 if loss == "squared_error" else 1)
    return list((means[:2] / means[2]).tolist())


def time_ratio(table: pd.DataFrame, target: str, loss: str) -> float:
    train = partial(gbdt.train, table, target, loss=loss, **SETTINGS)
    model = train()
    peer = partial(fit_lightgbm, model, as_lightgbm_takes_it(model))
    return seconds(train) / min(seconds(partial(peer, threads)) for threads in (1, 2))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="PATH:TARGET")
    warnings.simplefilter("ignore", gbdt.InputWarning)
    tables = {
        name: (gbdt.example_table(name), target)
        for name, target in (("cars", "mpg"), ("penguins", "species"))
    }
    for path, _, target in (each.rpartition(":") for each in parser.parse_args().tables):
        tables[Path(path).stem] = gbdt.read_table(path), target
    print_header("table", "loss", "error, observed", "error, midpoints", "time")
    ratios = []
    for name, (table, target) in tables.items():
        usual = gbdt.train(table, target, n_trees=1).loss.name
        for loss in [usual, *["absolute_error"] * (usual == "squared_error")]:
            errors = error_ratios(table, target, loss)
            ratios += [errors] * (loss == usual)
            print_row([name, loss.replace("_", " "), *errors, time_ratio(table, target, loss)])
    print_row(
        [
            "geometric mean",
            "squared error and log loss",
            *map(geometric_mean, zip(*ratios, strict=True)),
            "",
        ]
    )
