"""One visitor's derived values. Each is rebuilt only when what it depends on has changed.

Nothing here is shared between visitors, so it all goes when their session does.
"""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import pandas as pd

from gbdt_core.explain.fit import what_moved
from gbdt_core.limits import Limits
from gbdt_core.model import Model
from gbdt_core.settings import Settings
from gbdt_core.sharing.project import Project
from gbdt_core.tables.dataset import Dataset
from gbdt_core.training import Trainer

Value = TypeVar("Value")


class Same:
    """A key that equals only another key for the very same object."""

    def __init__(self, subject: object) -> None:
        self.subject = subject

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Same) and other.subject is self.subject

    def __hash__(self) -> int:
        return id(self.subject)


class Memo:
    """Remembers the latest value under each name."""

    def __init__(self) -> None:
        self._latest: dict[str, tuple[Hashable, Any]] = {}

    def __call__(self, name: str, key: Hashable, compute: Callable[[], Value]) -> Value:
        entry = self._latest.get(name)
        if entry is None or entry[0] != key:
            entry = self._latest[name] = (key, compute())
        value: Value = entry[1]
        return value


class Workbench:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self.memo = Memo()
        self.run_memo = Memo()  # For what holds however many trees the run has.
        self.model_memo = Memo()
        self._model: Model | None = None
        self._trained_with: Hashable = None
        self.previous_losses: pd.DataFrame | None = None
        self.what_moved = ""

    def trainer(self, project: Project) -> Trainer:
        def prepare() -> Trainer:
            return Trainer(Dataset(project.source, project.target, project.roles), self._limits)

        key = (Same(project.source), project.target, tuple(project.roles.items()))
        return self.memo("trainer", key, prepare)

    def model(self, project: Project, settings: Settings, on_round: Callable[[int], None]) -> Model:
        trainer, old = self.trainer(project), self._model
        if old is not None and self._trained_with == (Same(trainer), settings):
            return old
        model = trainer.fit(settings, on_round)
        self.what_moved, self.previous_losses = "", None
        if old is not None and old.target == model.target:
            self.what_moved = what_moved(old, model)
            if old.loss.name == model.loss.name:
                self.previous_losses = old.losses
        if old is None or old.booster is not model.booster:
            self.run_memo = Memo()
        self.model_memo = Memo()
        self._model, self._trained_with = model, (Same(trainer), settings)
        return model

    def forget_model(self) -> None:
        self._model = None
