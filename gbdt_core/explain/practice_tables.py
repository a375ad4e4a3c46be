"""Small models to practise on."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gbdt_core.engine.sampling import draw
from gbdt_core.errors import listed
from gbdt_core.explain.features import most_important
from gbdt_core.limits import LOCAL
from gbdt_core.model import Model
from gbdt_core.settings import Settings
from gbdt_core.tables.columns import Role
from gbdt_core.tables.dataset import Dataset, read_columns
from gbdt_core.training import Trainer

MOST_ROWS = 12
_MOST_FEATURES = 3
_SAMPLED_CLASSES = 4


def from_model(model: Model, seed: int, n_rounds: int) -> tuple[Model, str]:
    """A model of the same table, or of a sample of it, and a note on what was changed."""
    data, notes = model.data, []
    rows, features = np.arange(len(data.rows), dtype=np.uint32), list(range(len(model.features)))
    if len(rows) > MOST_ROWS:
        notes.append(f"a sample of {MOST_ROWS} of the {len(rows):,} rows")
        rows = _sample(model, rows, seed)
    if len(features) > _MOST_FEATURES:
        notes.append(f"the {_MOST_FEATURES} most important features")
        features = sorted(most_important(model)[:_MOST_FEATURES])
    roles = {data.features[each].name: data.features[each].kind for each in features}
    table = data.table.iloc[data.rows[rows]].rename(columns=str)[[*roles, model.target]]
    settings = model.settings
    if 2 * settings.min_samples_leaf > len(rows) > 1:
        notes.append("1 row per leaf")
        settings = replace(settings, min_samples_leaf=1)
    if model.has_held_out or settings.subsample < 1:
        notes.append("no held-out or undrawn rows")
    note = f"This exercise uses {listed(notes)}." if notes else ""
    return _train(table.reset_index(drop=True), roles, settings, n_rounds), note


def _sample(model: Model, rows: np.ndarray, seed: int) -> np.ndarray:
    if model.classes is None:
        return draw(rows, MOST_ROWS, seed, 0)
    # A plain sample could hold only one class.
    targets = model.booster.targets.astype(np.intp)
    commonest = np.argsort(-np.bincount(targets), kind="stable")[:_SAMPLED_CLASSES]
    sure = np.concatenate([draw(rows[targets == each], 1, seed, 1 + each) for each in commonest])
    rest = draw(np.delete(rows, sure), MOST_ROWS - len(sure), seed, 0)
    return np.sort(np.r_[sure, rest])


def random_table(model: Model, seed: int, n_rounds: int) -> Model:
    """Six generated pupils with whole numbers and a whole mean, for the model's loss."""
    n_rows = 6

    def pick(pool: range, stream: int) -> np.ndarray:
        return draw(np.array(pool, np.uint32), n_rows, seed, stream).astype(int)

    def shuffled(values: np.ndarray, stream: int) -> np.ndarray:
        left = list(values)
        places = (
            draw(np.arange(size, dtype=np.uint32), 1, seed, stream + size)
            for size in range(n_rows, 0, -1)
        )
        return np.array([left.pop(int(place[0])) for place in places])

    hours, sleep = pick(range(1, 11), 0), shuffled(pick(range(4, 11), 1), 10)
    merit = 2 * hours + 3 * sleep + shuffled(pick(range(8), 2), 20)
    ranks = np.argsort(np.argsort(merit, kind="stable"))
    target: dict[str, np.ndarray] = {"score": 2 * merit}
    target["score"][merit.argmax()] += -target["score"].sum() % n_rows
    if model.loss.n_outputs > 1:
        target = {"grade": np.array(list("CCBBAA"))[ranks]}
    elif model.classes is not None:
        target = {"result": np.where(ranks < 2 + seed % 2, "fail", "pass")}
    table = pd.DataFrame({"hours": hours, "sleep": sleep, **target})
    settings = replace(
        model.settings, min_samples_leaf=1, max_depth=min(model.settings.max_depth, 2)
    )
    return _train(table, {"hours": Role.NUMBER, "sleep": Role.NUMBER}, settings, n_rounds)


def _train(table: pd.DataFrame, roles: dict[str, Role], settings: Settings, n_rounds: int) -> Model:
    data = Dataset(table, read_columns(table), table.columns[-1], roles)
    settings = replace(settings, n_trees=n_rounds, validation=0, subsample=1, patience=None)
    return Trainer(data, LOCAL).fit(settings)
