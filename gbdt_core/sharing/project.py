"""A table with its target, roles, settings and rows to predict."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import pandas as pd

from gbdt_core.errors import warn
from gbdt_core.limits import LOCAL
from gbdt_core.model.trained_model import Model
from gbdt_core.model.training import Trainer
from gbdt_core.opening.opened_model import (
    UNNAMED_TARGET,
    MatchedData,
    OpenedModel,
    likely_target,
    roles_for,
)
from gbdt_core.opening.stored_model import StoredModel
from gbdt_core.settings import REAL_TABLE_ROWS, Settings
from gbdt_core.tables.column_roles import Reason
from gbdt_core.tables.dataset import Dataset
from gbdt_core.tables.example_tables import DEFAULT_EXAMPLE, Example
from gbdt_core.tables.settled_table import Table, with_spelling
from gbdt_core.tables.typed_columns import Role

REAL_TABLE_SETTINGS = Settings(n_trees=100, max_depth=3, validation=0.2)


def usual_settings(table: Table) -> Settings:
    return REAL_TABLE_SETTINGS if len(table) >= REAL_TABLE_ROWS else DEFAULT_EXAMPLE.settings


@dataclass(frozen=True, eq=False)
class Project:
    name: str
    source: Table
    target: str
    settings: Settings
    roles: Mapping[str, Role] = field(default_factory=dict)  # Those that were chosen.
    new_rows: pd.DataFrame | None = None
    example: Example | None = None  # Set while the table is that example, unedited.
    opened: StoredModel | None = None  # Another library's trees, shown in place of our own.
    has_table: bool = True  # Otherwise `source` is one made-up row with that model's columns.

    @classmethod
    def of_model(cls, name: str, opened: StoredModel) -> "Project":
        features = opened.ensemble.features
        row = pd.DataFrame([{each.name: (*each.categories, 0.0)[0] for each in features}])
        target = UNNAMED_TARGET + "_" * max(map(len, opened.names)) * (UNNAMED_TARGET in row)
        table = Table.of(row.assign(**{target: 0.0}))
        return cls(name, table, target, opened.settings, {}, row, None, opened, has_table=False)

    def with_model(self, opened: StoredModel, target: str | None = None) -> "Project":
        """It refuses a model that does not suit the table."""
        target = target or likely_target(opened, self.source)
        roles = roles_to_choose(self.source, target, roles_for(opened, self.source, target))
        MatchedData(opened, self.source, target)
        return replace(self, target=target, roles=roles, settings=opened.settings, opened=opened)

    @classmethod
    def of_example(cls, example: Example) -> "Project":
        new_rows = pd.DataFrame([example.new_row]) if example.new_row else None
        table = example.table
        return cls(example.name, table, table.names[-1], example.settings, {}, new_rows, example)

    @property
    def table(self) -> pd.DataFrame:
        return with_spelling(self.source.frame, self.source.spelling)

    @property
    def feature_roles(self) -> dict[str, Role]:
        """Chosen or not. An empty column has none: once filled in, it should become a feature."""
        return {
            name: role
            for name, (role, why) in self.source.roles(self.target, self.roles).items()
            if role is not Role.TARGET and why != Reason.EMPTY
        }

    def has_target_of(self, other: "Project") -> bool:
        """The same column, even if it has been renamed."""
        mine, theirs = self.source.names, other.source.names
        is_renamed = self.target not in theirs and other.target not in mine
        is_in_place = mine.index(self.target) == theirs.index(other.target)
        return self.target == other.target or (is_renamed and is_in_place)

    def roles_for_train(self) -> dict[str, Role]:
        """What `train` must be told, since it guesses afresh from the table as it is now."""
        return roles_to_choose(Table.of(self.source.frame), self.target, self.feature_roles)

    def train(self) -> Model:
        """The model that the app shows for this project."""
        if self.opened:
            matched = MatchedData(self.opened, self.source, self.target) if self.has_table else None
            return OpenedModel(self.opened, matched, self.settings.n_trees)
        data = Dataset(self.source, self.target, self.roles)
        model = Trainer(data, LOCAL.overridden()).fit(self.settings)
        warn(data.notices)
        return model


def roles_to_choose(table: Table, target: str, wanted: Mapping[str, Role]) -> dict[str, Role]:
    """Those of `wanted` that the table would not get by itself. The others keep their reasons."""
    chosen: dict[str, Role] = {}
    while True:  # One choice can change another column's guess.
        roles = table.roles(target, chosen)
        wrong = {
            name: role
            for name, role in wanted.items()
            if name != target and roles[name].role is not role
        }
        if not wrong:
            return chosen
        chosen |= wrong
