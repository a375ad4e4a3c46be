"""What a link or project file holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from gbdt_core.errors import warn
from gbdt_core.limits import LOCAL
from gbdt_core.model import Model
from gbdt_core.settings import MAX_CLASSES, Settings, Spec
from gbdt_core.tables.columns import Role
from gbdt_core.tables.dataset import Dataset, read_columns
from gbdt_core.tables.examples import Example
from gbdt_core.training import Trainer

PAGES = (
    "overview", "data", "walkthrough", "trees", "convergence", "features", "predict", "practice",
    "share",
)  # fmt: skip
EXERCISE_SOURCES = ("table", "random")


@dataclass(frozen=True)
class View:
    """What is being looked at."""

    page: str = PAGES[0]
    tree: int = 0  # 0 is the Walkthrough's start. Other pages then show tree 1.
    node: int = 1
    output: int = 0
    row: int = 0  # The followed row's number in the table, or 0.
    exercise_source: str = EXERCISE_SOURCES[0]
    exercise_seed: int = 0
    exercise_round: int = 1


_VIEW_BOUNDS: dict[str, dict[str, Any]] = {
    "page": {"choices": PAGES},
    "tree": {"high": 1000},
    "node": {"low": 1, "high": 511},
    "output": {"high": MAX_CLASSES - 1},
    "row": {"high": 2**31},
    "exercise_source": {"choices": EXERCISE_SOURCES},
    "exercise_seed": {"high": 2**32 - 1},
    "exercise_round": {"low": 1, "high": 1000},
}
VIEW_SPECS = {
    name: Spec(name, "", "", whole=True, **bounds) for name, bounds in _VIEW_BOUNDS.items()
}


@dataclass(frozen=True, eq=False)
class Project:
    name: str
    table: pd.DataFrame
    target: str
    settings: Settings
    roles: Mapping[str, Role] = field(default_factory=dict)  # Columns not named here are guessed.
    new_rows: pd.DataFrame | None = None
    example: Example | None = None  # Set while the table is that example, unedited.

    @classmethod
    def of_example(cls, example: Example) -> "Project":
        new_rows = pd.DataFrame([example.new_row]) if example.new_row else None
        table = example.table
        return cls(example.name, table, table.columns[-1], example.settings, {}, new_rows, example)

    def train(self) -> Model:
        """The model that the app shows for this project."""
        table = self.table.copy(deep=False)
        data = Dataset(table, read_columns(table), self.target, self.roles)
        model = Trainer(data, LOCAL.overridden()).fit(self.settings)
        warn(data.notices)
        return model
