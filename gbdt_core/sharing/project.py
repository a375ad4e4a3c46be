"""A table with its target, roles, settings and rows to predict."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from gbdt_core.errors import warn
from gbdt_core.limits import LOCAL
from gbdt_core.model.trained_model import Model
from gbdt_core.model.training import Trainer
from gbdt_core.settings import Settings
from gbdt_core.tables.column_roles import Reason
from gbdt_core.tables.dataset import Dataset
from gbdt_core.tables.example_tables import Example
from gbdt_core.tables.settled_table import Table, with_spelling
from gbdt_core.tables.typed_columns import Role


@dataclass(frozen=True, eq=False)
class Project:
    name: str
    source: Table
    target: str
    settings: Settings
    roles: Mapping[str, Role] = field(default_factory=dict)  # Those that were chosen.
    new_rows: pd.DataFrame | None = None
    example: Example | None = None  # Set while the table is that example, unedited.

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
