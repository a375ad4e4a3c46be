"""One visitor's derived values. Each is rebuilt only when what it depends on has changed.

Nothing here is shared between visitors, so it all goes when their session does.
"""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import pandas as pd

from gbdt_core.explain.fit_quality import what_moved
from gbdt_core.limits import Limits
from gbdt_core.model.trained_model import Model
from gbdt_core.model.training import Trainer
from gbdt_core.opening.opened_model import MatchedData, OpenedModel
from gbdt_core.opening.stored_model import StoredModel
from gbdt_core.settings import Settings
from gbdt_core.sharing.project import Project
from gbdt_core.tables.dataset import Dataset
from gbdt_core.tables.settled_table import Table
from gbdt_core.tables.typed_columns import Role

Value = TypeVar("Value")


class Memo:
    """Calls a function, unless its latest call had the same arguments."""

    def __init__(self) -> None:
        self._latest: dict[Callable[..., Any], tuple[tuple[Any, ...], Any]] = {}

    def __call__(self, function: Callable[..., Value], *arguments: Any) -> Value:
        entry = self._latest.get(function)
        if entry is None or not all(map(_is_same, entry[0], arguments)):
            entry = self._latest[function] = (arguments, function(*arguments))
        value: Value = entry[1]
        return value


def _is_same(old: Any, new: Any) -> bool:
    """Comparing two tables cell by cell could take longer than the function does."""
    is_table = isinstance(old, pd.DataFrame) or isinstance(new, pd.DataFrame)
    return old is new or (not is_table and old == new)


def _prepare(
    table: Table, target: str, roles: Mapping[str, Role], opened: StoredModel | None, limits: Limits
) -> Trainer:
    if not opened:
        return Trainer(Dataset(table, target, roles), limits)
    limits.check_replay(len(table), len(opened.trees), opened.settings)
    return Trainer(MatchedData(opened, table, target), limits)


class Workbench:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self.of_project = Memo()
        self.of_run = Memo()  # Emptied with other trees, so that it keeps no old model.
        self._model: Model | None = None
        self._before_gesture: Model | None = None
        self._trained_with: tuple[Trainer, Settings] | None = None
        self._first_of_run: Model | None = None
        self.previous_losses: pd.DataFrame | None = None
        self.what_moved = ""

    def trainer(self, project: Project) -> Trainer:
        return self.of_project(
            _prepare, project.source, project.target, project.roles, project.opened, self._limits
        )

    def model(
        self, project: Project, settings: Settings, on_round: Callable[[int], None] | None = None
    ) -> Model:
        if project.opened and not project.has_table:
            return self.of_project(OpenedModel, project.opened, None, settings.n_trees)
        trainer, old = self.trainer(project), self._model
        if old is not None and self._trained_with == (trainer, settings):
            return old
        if isinstance(data := trainer.data, MatchedData):
            model: Model = OpenedModel(data.stored, data, settings.n_trees)
        else:
            model = trainer.fit(settings, on_round)
        self.what_moved, self.previous_losses = "", None
        before = self._before_gesture = self._before_gesture or old
        if before is not None and before.target == model.target:
            self.what_moved = what_moved(before, model)
            if before.loss.name == model.loss.name:
                self.previous_losses = before.losses
        if old is None or not old.fit.shares_trees_with(model.fit):
            self.of_run, self._first_of_run = Memo(), model
        self._model, self._trained_with = model, (trainer, settings)
        return model

    def steady_model(self, model: Model, number: int) -> Model:
        """One with the same round `number`, which does not change when Trees does."""
        if not model.has_table:
            return model
        steady = self._first_of_run
        if steady is None or steady.n_trees < number or not steady.fit.shares_trees_with(model.fit):
            steady = self._first_of_run = model
        return steady

    def end_gesture(self) -> None:
        """Until then, each new model is compared with the one from before the drag."""
        self._before_gesture = None

    def forget_model(self) -> None:
        self._model = self._before_gesture = None
