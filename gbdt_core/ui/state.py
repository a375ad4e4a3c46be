"""What one visitor has chosen: the project, the settings and the view."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from gbdt_core.errors import InputError, quoted
from gbdt_core.limits import Limits
from gbdt_core.settings import REAL_TABLE_ROWS, Settings
from gbdt_core.sharing.project import Project, View
from gbdt_core.sharing.schema import from_json, is_project
from gbdt_core.tables import edits
from gbdt_core.tables.columns import Role
from gbdt_core.tables.examples import DEFAULT_EXAMPLE, Example
from gbdt_core.tables.grid import ReadOptions
from gbdt_core.tables.reader import Reading, read_bytes
from gbdt_core.tables.roles import guess_target
from gbdt_core.ui.workbench import Workbench

REAL_TABLE_SETTINGS = Settings(n_trees=100, max_depth=3, validation=0.2)
_MOST_UNDO_STEPS = 30


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes
    options: ReadOptions


@dataclass(frozen=True)
class Step:
    """One entry of the undo history."""

    project: Project
    original: Project  # What Reset goes back to.
    reading: Reading | None = None
    notices: tuple[str, ...] = ()


class Visit:
    def __init__(self, limits: Limits) -> None:
        self.limits, self.bench = limits, Workbench(limits)
        project = Project.of_example(DEFAULT_EXAMPLE)
        self.step = Step(project, project)
        self.history: list[Step] = []
        self.chosen: dict[str, Any] = {}  # Settings from the visitor or a link.
        self.view = View()
        self.upload: Upload | None = None  # Readable or not, so that its reading can be corrected.
        self.problem = ""  # Why the last action was refused.
        self.awaited = ""  # The address names a table that the browser has yet to hand over.
        self.missing = ""  # Why that table cannot be shown.
        self.table_id = secrets.token_hex(4)
        self.width = 1440
        self.n_changes = 0

    @property
    def project(self) -> Project:
        return self.step.project

    @property
    def settings(self) -> Settings:
        return replace(self.project.settings, **self.chosen)

    @property
    def is_plain_example(self) -> bool:
        """The example's name is enough to rebuild the project."""
        example = self.project.example
        is_as_opened = self.project is self.step.original
        return example is not None and is_as_opened and self.project.settings is example.settings

    def attempt(self, action: Callable[[], object]) -> None:
        """Run a widget's action. A refusal is shown, and changes nothing."""
        self.problem, self.n_changes = "", self.n_changes + 1
        try:
            action()
        except InputError as error:
            self.problem = str(error)

    def choose(self, **settings: Any) -> None:
        replace(self.settings, **settings)
        self.chosen = self.chosen | settings

    def look(self, **changes: Any) -> None:
        self.view = replace(self.view, **changes)

    def open_example(self, example: Example) -> None:
        self._open(Project.of_example(example))
        self.chosen, self.upload = {}, None

    def open_project(self, project: Project, view: View) -> None:
        self._open(replace(project, settings=replace(project.settings, loss=None)))
        self.chosen = dict(vars(project.settings))
        self.view, self.upload = view, None

    def restore(self, project: Project) -> None:
        """After a reload. The address has already given the chosen settings."""
        self.step, self.missing = Step(project, project), ""

    def open_file(self, upload: Upload) -> None:
        if is_project(upload.content):
            self.open_project(*from_json(upload.content, self.limits))
            return
        self.upload = upload
        reading = read_bytes(upload.content, upload.options, self.limits)
        table = reading.table
        settings = (
            REAL_TABLE_SETTINGS if len(table) >= REAL_TABLE_ROWS else DEFAULT_EXAMPLE.settings
        )
        project = Project(upload.name, table, guess_target(self.bench.columns(table)), settings)
        self._drop_unsuited_loss(project)  # This also refuses a table with no usable feature.
        self._open(project, reading)

    def _open(self, project: Project, reading: Reading | None = None) -> None:
        self._push(Step(project, project, reading, reading.notices if reading else ()))
        self.view, self.missing = View(page=self.view.page), ""
        self.bench.forget_model()

    def _drop_unsuited_loss(self, project: Project) -> None:
        classifies = self.bench.trainer(project).data.usual_loss == "log_loss"
        if classifies != (self.chosen.get("loss") == "log_loss"):
            self._forget_loss()

    def _forget_loss(self) -> None:
        """A loss is chosen for one target. Another target decides its own."""
        self.chosen = {name: value for name, value in self.chosen.items() if name != "loss"}

    def change(self, **changes: Any) -> None:
        self._push(replace(self.step, project=replace(self.project, **changes)))

    def _check_column(self, name: str) -> None:
        """A click can arrive just after the table that it was meant for was replaced."""
        if name not in self.project.table.columns:
            raise InputError(f"The table no longer has a column {quoted(name)}.")

    def set_target(self, target: str) -> None:
        self._check_column(target)
        self.change(target=target, roles=self._roles_without(target))
        self._forget_loss()
        self.look(output=0)

    def set_roles(self, roles: dict[str, Role]) -> None:
        for name, role in roles.items():
            self._check_column(name)
            if role is Role.TARGET:
                self.set_target(name)
                return
        self.change(roles={**self.project.roles, **roles})

    def set_table(self, table: pd.DataFrame, notices: list[str], **changes: Any) -> None:
        self.limits.check_shape(*table.shape)
        if len(table) < len(self.project.table):  # Row numbers have moved.
            self.look(row=0)
        project = replace(self.project, table=table, example=None, **changes)
        known = tuple(dict.fromkeys([*self.step.notices, *notices]))
        self._push(replace(self.step, project=project, notices=known))

    def add_column(self, name: str) -> None:
        self.set_table(edits.add_column(self.project.table, name), [])

    def rename_column(self, old: str, new: str) -> None:
        self._check_column(old)
        project = self.project
        table = edits.rename_column(project.table, old, new)
        renamed = dict(zip(project.table.columns, table.columns, strict=True))
        new_rows = project.new_rows
        if new_rows is not None and renamed[old] not in new_rows.columns:
            new_rows = new_rows.rename(columns=renamed)
        roles = {renamed[name]: role for name, role in project.roles.items()}
        self.set_table(table, [], target=renamed[project.target], roles=roles, new_rows=new_rows)

    def remove_column(self, name: str) -> None:
        self._check_column(name)
        table = edits.remove_column(self.project.table, name)
        target = self.project.target
        if name == target:
            target = table.columns[-1]
            with suppress(InputError):  # The page then says what the last column lacks.
                target = guess_target(self.bench.columns(table))
            self._forget_loss()
        self.set_table(table, [], target=target, roles=self._roles_without(name, target))

    def _roles_without(self, *names: str) -> dict[str, Role]:
        return {name: role for name, role in self.project.roles.items() if name not in names}

    def undo(self) -> None:
        if self.history:
            undone, self.step = self.step, self.history.pop()
            if undone.original is not self.step.original:
                self.upload, self.view = None, View(page=self.view.page)
                self._forget_loss()
                self.bench.forget_model()

    def reset(self) -> None:
        self._push(replace(self.step, project=self.step.original))

    def _push(self, step: Step) -> None:
        """The history takes about as much memory as one file of the largest size, at most."""
        self.history.append(self.step)
        self.step = step
        n_bytes = 0
        for age, earlier in enumerate(reversed(self.history)):
            n_bytes += 8 * earlier.project.table.size
            if age and (age >= _MOST_UNDO_STEPS or n_bytes > self.limits.n_bytes):
                del self.history[:-age]
                break
