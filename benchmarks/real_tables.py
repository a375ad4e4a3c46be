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
from gbdt_core.tables.columns import Role

SEEDS = range(5)
SETTINGS: dict[str, Any] = {"n_trees": 100, "max_depth": 3, "learning_rate": 0.1, "min_samples_leaf": 20}


def as_lightgbm_takes_it(model: gbdt.Model) -> pd.DataFrame:
    """The same features, with categories marked as such."""
    frame = pd.DataFrame(model.data.values.T)
    for index, feature in enumerate(model.data.features):
        if feature.kind is Role.CATEGORY:
            frame[index] = frame[index].astype("category")
    return frame


def fit_lightgbm(model: gbdt.Model, frame: pd.DataFrame, threads: int) -> lightgbm.Booster:
    objective = {"squared_error": "l2", "absolute_error": "l1", "log_loss": "binary"}[model.loss.name]
    parameters: dict[str, Any] = {"objective": objective, "max_depth": 3, "num_leaves": 8, "min_data_in_leaf": 20}
    if model.loss.n_outputs > 1:
        parameters |= {"objective": "multiclass", "num_class": model.loss.n_outputs}
    data = lightgbm.Dataset(frame, model.booster.targets[~model.held_out])
    return lightgbm.train(parameters | {"num_threads": threads, "verbose": -1}, data, 100)


def compare(table: pd.DataFrame, target: str, loss: str | None) -> tuple[str, float, float]:
    """The loss's name, then our error and our time over LightGBM's."""
    errors = []
    for seed in SEEDS:
        model = gbdt.train(table, target, loss=loss, validation=0.2, seed=seed, **SETTINGS)
        frame, held_out = as_lightgbm_takes_it(model), model.held_out
        scores = fit_lightgbm(model, frame[~held_out], 2).predict(frame[held_out], raw_score=True)
        theirs = model.loss.slopes(model.booster.targets[held_out], np.atleast_2d(np.transpose(scores)))
        errors.append([model.losses["held_out"].iloc[-1], theirs.losses.mean()])
    ours, peer = np.mean(errors, axis=0) ** (0.5 if model.loss.name == "squared_error" else 1)
    training = table.iloc[model.data.rows[~held_out]]
    our_time = seconds(partial(gbdt.train, training, target, loss=loss, **SETTINGS))
    their_time = min(seconds(partial(fit_lightgbm, model, frame[~held_out], threads)) for threads in (1, 2))
    return model.loss.title.lower(), float(ours / peer), our_time / their_time


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="PATH:TARGET")
    warnings.simplefilter("ignore", gbdt.InputWarning)
    tables = {name: (gbdt.example_table(name), target) for name, target in (("cars", "mpg"), ("penguins", "species"))}
    for path, _, target in (each.rpartition(":") for each in parser.parse_args().tables):
        tables[Path(path).stem] = gbdt.read_table(path), target
    print_header("table", "loss", "our held-out error over LightGBM's", "our time over LightGBM's")
    ratios = []
    for name, (table, target) in tables.items():
        title, error, time = compare(table, target, None)
        ratios.append(error)
        print_row([name, title, error, time])
        if title == "squared error":
            print_row([name, *compare(table, target, "absolute_error")])
    print(f"\nGeometric mean of the RMSE and log loss ratios: {geometric_mean(ratios):.3f}")
