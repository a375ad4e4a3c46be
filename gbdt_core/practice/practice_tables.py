"""Small models to practise on."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gbdt_core.engine.row_sampling import draw
from gbdt_core.explain.feature_effects import most_important
from gbdt_core.limits import LOCAL
from gbdt_core.model.trained_model import Model
from gbdt_core.model.training import Trainer
from gbdt_core.practice.exercises import Exercise
from gbdt_core.settings import Settings
from gbdt_core.tables.dataset import Dataset
from gbdt_core.tables.settled_table import Table
from gbdt_core.tables.table_spelling import Spelling
from gbdt_core.tables.typed_columns import Role
from gbdt_core.wording.messages import _, listed

MOST_ROWS = 12
_MOST_FEATURES = 3
_SAMPLED_CLASSES = 4


def features_to_use(model: Model) -> list[int]:
    return sorted(most_important(model)[:_MOST_FEATURES])


def from_model(
    model: Model, settings: Settings, seed: int, features: list[int], output: int = 0
) -> tuple[Model, str]:
    """A model of the same table, or of a sample with the class `output`, and a note on that."""
    data, notes = model.data, []
    rows = np.arange(len(data.rows), dtype=np.uint32)
    if len(rows) > MOST_ROWS:
        notes.append(_("a sample of {most} of the {count:,} rows", most=MOST_ROWS, count=len(rows)))
        rows = _sample(model, rows, seed, output)
    if len(features) < len(model.features):
        notes.append(_("the {count} most important features", count=len(features)))
    roles = {data.features[each].name: data.features[each].kind for each in features}
    table = data.table.iloc[data.rows[rows]].rename(columns=str)[[*roles, model.target]]
    settings = replace(settings, loss=model.loss.name)
    if 2 * settings.min_samples_leaf > len(rows) > 1:
        notes.append(_("1 row per leaf"))
        settings = replace(settings, min_samples_leaf=1)
    # A few rows have so little cover that the usual limit would allow hardly any split.
    if len(rows) < len(data.rows) and _lacks_cover(model):
        notes.append(_("no least cover"))
        settings = replace(settings, min_cover=0)
    if model.fit.has_held_out or settings.subsample < 1:
        notes.append(_("no held-out or undrawn rows"))
    note = _("This exercise uses {changes}.", changes=listed(notes)) if notes else ""
    return _train(table.reset_index(drop=True), roles, settings, data.spelling), note


def _lacks_cover(model: Model) -> bool:
    cover_of_a_row = model.tree(1).root.cover / model.tree(1).root.n_rows
    return (model.settings.min_cover or 0) > cover_of_a_row


def _sample(model: Model, rows: np.ndarray, seed: int, wanted: int) -> np.ndarray:
    if not model.loss.classifies:
        return draw(rows, MOST_ROWS, seed, 0)
    # A plain sample could hold only one class.
    targets = model.fit.targets.astype(np.intp)
    commonest = np.argsort(-np.bincount(targets), kind="stable")[:_SAMPLED_CLASSES]
    sure = np.concatenate([draw(rows[targets == each], 1, seed, 1 + each) for each in commonest])
    rest = draw(np.delete(rows, sure), MOST_ROWS - len(sure), seed, 0)
    if wanted not in targets[np.r_[sure, rest]]:
        rest[0] = draw(rows[targets == wanted], 1, seed, 1 + wanted)[0]
    return np.sort(np.r_[sure, rest])


def random_table(model: Model, settings: Settings, seed: int) -> Model:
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
    target: dict[str, np.ndarray] = {_("score"): 2 * merit}
    target[_("score")][merit.argmax()] += -target[_("score")].sum() % n_rows
    if model.loss.is_multiclass:
        target = {_("grade"): np.array(list("CCBBAA"))[ranks]}
    elif model.loss.classifies:
        # The classes are not translated: their order decides which one f is about.
        target = {_("result"): np.where(ranks < 2 + seed % 2, "fail", "pass")}
    table = pd.DataFrame({_("hours"): hours, _("sleep"): sleep, **target})
    depth, roles = min(settings.depth_limit, 2), {_("hours"): Role.NUMBER, _("sleep"): Role.NUMBER}
    settings = replace(settings, loss=model.loss.name, min_samples_leaf=1, max_depth=depth)
    # These are in the units of another table.
    settings = replace(settings, min_cover=0, min_gain=None, start=None)
    return _train(table, roles, settings, Spelling())


def _train(
    frame: pd.DataFrame, roles: dict[str, Role], settings: Settings, spelling: Spelling
) -> Model:
    data = Dataset(replace(Table.of(frame), spelling=spelling), frame.columns[-1], roles)
    return Trainer(data, LOCAL).fit(replace(settings, validation=0, subsample=1, patience=None))


def make_exercise(
    model: Model, settings: Settings, seed: int, features: list[int], output: int
) -> Exercise:
    """With no features, it is on a generated table."""
    if not features:
        small, note = random_table(model, settings, seed), _("These six pupils are generated.")
        return Exercise(small, min(output, small.loss.n_outputs - 1), seed, note)
    small, note = from_model(model, settings, seed, features, output)
    same_class = (
        small.class_names.index(model.output_name(output)) if small.loss.is_multiclass else 0
    )
    return Exercise(small, same_class, seed, note)
