"""One visitor's session: their choices, the actions that change them, and Undo."""

import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any

import pandas as pd

from gbdt_core.engine.loss_functions import LOSSES
from gbdt_core.errors import InputError
from gbdt_core.limits import Limits
from gbdt_core.model.trained_model import Model
from gbdt_core.opening.column_matching import places_by_name
from gbdt_core.opening.model_sources import is_model, read_model_file
from gbdt_core.opening.opened_model import roles_for
from gbdt_core.settings import Settings
from gbdt_core.sharing.project import Project, usual_settings
from gbdt_core.sharing.project_format import from_json, is_project
from gbdt_core.sharing.tab_storage import Work
from gbdt_core.sharing.view import VIEW_SPECS, View
from gbdt_core.tables import table_edits
from gbdt_core.tables.column_roles import guess_target
from gbdt_core.tables.example_tables import DEFAULT_EXAMPLE, Example
from gbdt_core.tables.settled_table import Table
from gbdt_core.tables.table_reader import read_bytes
from gbdt_core.tables.typed_columns import Role
from gbdt_core.ui.state import memory_budget, memory_release
from gbdt_core.ui.state.choices import Choices, Upload
from gbdt_core.ui.state.workbench import Workbench
from gbdt_core.wording.messages import ENGLISH, N_, _, in_language, quoted

_MOST_UNDO_STEPS = 30
_FIXED = N_(
    "Another library trained this model, so its settings and features are fixed. "
    "To change them, train our own with the button in the sidebar."
)


class Visit:
    def __init__(self, limits: Limits) -> None:
        self.limits, self.bench = limits, Workbench(limits)
        self.choices = Choices.of_example(DEFAULT_EXAMPLE, View())
        self.history: list[Choices] = []
        self.problem = ""  # Why the last action was refused.
        self.awaited = ""  # The address names a table that the browser has yet to hand over.
        self.missing = ""  # Why that table cannot be shown.
        self.table_id = secrets.token_hex(4)  # Its name in the address and in the tab's storage.
        self.seen_ids = {self.table_id}
        self.width = 1440
        self.browser_language, self.chosen_language = ENGLISH, ""
        self._gesture: tuple[int, Project] | None = None  # The latest, and what it left.
        # Streamlit starts a rerun while the one before may still be in a slow action.
        self.acting = threading.RLock()

    @property
    def project(self) -> Project:
        return self.choices.work.project

    @property
    def settings(self) -> Settings:
        return self.choices.settings

    @property
    def view(self) -> View:
        return self.choices.view

    @property
    def language(self) -> str:
        return self.chosen_language or self.browser_language

    def switch_language(self, code: str) -> None:
        self.chosen_language = code
        self.drop_derived()  # It is in the old language.

    @property
    def table_bytes(self) -> int:
        """About how much the table and its history take. An example is everyone's."""
        states = [
            Choices.of_example(DEFAULT_EXAMPLE, View()),
            self.choices,
            *reversed(self.history),
        ]
        return sum(
            each.bytes_beside(later)
            for later, each in pairwise(states)
            if not each.work.project.example
        )

    def drop_derived(self) -> None:
        self.bench = Workbench(self.limits)

    def leave(self) -> None:
        """Streamlit keeps a disconnected session until a later one displaces it. Models go now."""
        self.drop_derived()
        memory_budget.forget(self)
        memory_release.tidy_soon()

    def model(self) -> Model:
        """For an action that needs it. It is at hand, unless the connection has dropped."""
        return self.bench.model(self.project, self.settings)

    def attempt(self, action: Callable[[], object]) -> None:
        """Run a widget's action. A refusal is shown, and changes nothing."""
        with self.acting:
            self.problem = ""
            try:
                in_language(self.language, action)
            except InputError as error:
                self.problem = str(error)

    def choose(self, **settings: Any) -> None:
        wanted = replace(self.settings, **settings)
        if self.project.opened and settings.keys() != {"n_trees"}:
            if wanted != self.settings:
                raise InputError(_(_FIXED))
            return
        if "loss" in settings and "max_step" not in self.choices.chosen:
            self.choices = self.choices.without("max_step")
        self.choices = replace(self.choices, chosen={**self.choices.chosen, **settings})

    def look(self, **changes: Any) -> None:
        changes = {name: VIEW_SPECS[name].check(value, name) for name, value in changes.items()}
        self.choices = replace(self.choices, view=replace(self.view, **changes))

    def select_tree(self, number: int, node: int = 1) -> None:
        self.look(
            tree=number, node=node, candidate_column=None, candidate=0, what_if=0, rows_page=0
        )

    def select_class(self, output: int) -> None:
        self.select_tree(self.view.tree)
        self.look(output=output)

    def follow(self, row_number: int | None) -> None:
        """Every list of rows turns to its page."""
        self.look(row=int(row_number or 0))
        if row_number:
            self.look(table_page=0, stage_page=0, rows_page=0, overview_page=0)

    def open(self, choices: Choices) -> None:
        self._push(choices)
        self.missing = ""
        self.bench.forget_model()

    def open_example(self, example: Example) -> None:
        self.open(Choices.of_example(example, self.view.for_another_table()))

    def open_file(self, upload: Upload) -> None:
        memory_budget.admit(self, len(upload.content), self.limits)
        if is_model(upload.content):
            self._open_model(upload)
            return
        if is_project(upload.content):
            project, view = from_json(upload.content, self.limits)
            self.open(Choices.of_project(project, replace(view, page=self.view.page)))
            return
        work = self._read(upload)
        choices = Choices(work, self.choices.chosen, self.view.for_another_table(), upload)
        if work.project.opened:
            self.open(choices)
            return
        choices = choices.without("start")
        classifies = self.bench.trainer(work.project).data.looks_like_classes
        loss = choices.chosen.get("loss")
        is_suited = loss is None or LOSSES[loss].classifies == classifies
        self.open(choices if is_suited else choices.without("loss"))

    def _open_model(self, upload: Upload) -> None:
        """On the table that is open, if that has its columns by name. Otherwise alone."""
        opened, now = read_model_file(upload.content, self.limits), self.project
        project, view = Project.of_model(upload.name, opened), self.view.for_another_table()
        if now.has_table and None not in places_by_name(opened, now.source.names):
            with suppress(InputError):  # It says why when the table is uploaded to it.
                project = now.with_model(opened)
        self.open(Choices(Work(project, project), view=view))

    def train_our_own(self) -> None:
        """With the opened model's settings and features. Its losses stay, to compare with."""
        if opened := (now := self.project).opened:
            roles = roles_for(opened, now.source, now.target)
            project = replace(now, opened=None, settings=self.settings, roles=roles)
            self._push(Choices(Work(project, project), view=self.view))

    def _for_the_opened_model(self, project: Project) -> Project:
        """A table that shares no column with the model takes its place."""
        opened, names = self.project.opened, project.source.names
        if not opened:
            return project
        shares_columns = any(place is not None for place in places_by_name(opened, names))
        is_awaited = not opened.has_names and not self.project.has_table
        return project.with_model(opened) if shares_columns or is_awaited else project

    def read_again(self, upload: Upload) -> None:
        """With other options. What was chosen for its columns stays, if they are still there."""
        old = self.project
        if old.name != upload.name or not self.choices.work.summary:  # It was refused before.
            self.open_file(upload)
            return
        work = self._read(upload)
        names, project = work.project.source.names, work.project
        target = old.target if old.target in names else project.target
        roles = {name: role for name, role in old.roles.items() if name in names}
        if target != project.target or roles or old.new_rows is not None:
            project = replace(project, target=target, roles=roles, new_rows=old.new_rows)
        choices = replace(self.choices, work=replace(work, project=old), upload=upload)
        self.open(choices.with_project(project))

    def _read(self, upload: Upload) -> Work:
        self.limits.check_size(len(upload.content))
        try:
            reading = read_bytes(upload.content, upload.options, self.limits)
            table = Table.of(reading.frame, notices=reading.notices)
            project = Project(
                upload.name, table, guess_target(table.columns), usual_settings(table)
            )
            project = self._for_the_opened_model(project)
            self.bench.trainer(project)  # This refuses a table with no usable feature.
        except InputError:
            self.choices = replace(self.choices, upload=upload)
            raise
        return Work(project, project, reading.summary)

    def _change(self, **changes: Any) -> None:
        self._push(self.choices.with_project(replace(self.project, **changes)))

    def _check_column(self, name: str) -> None:
        """A click can arrive just after the table that it was meant for was replaced."""
        if name not in self.project.source.names:
            raise InputError(_("The table no longer has a column {name}.", name=quoted(name)))

    def set_target(self, target: str) -> None:
        self._check_column(target)
        if target != self.project.target:  # The previous table's picker can echo late.
            self._change(target=target, roles=self._roles_without(target))

    def set_roles(self, roles: dict[str, Role]) -> None:
        for name, role in roles.items():
            self._check_column(name)
            if role is Role.TARGET:
                self.set_target(name)
                return
        if self.project.opened:
            raise InputError(_(_FIXED))
        self._change(roles={**self.project.roles, **roles})

    def set_new_rows(self, rows: pd.DataFrame | None) -> None:
        if rows is not None:
            self.limits.check_shape(*rows.shape)
        self._change(new_rows=rows)

    def _set_table(self, table: Table, **changes: Any) -> None:
        self.limits.check_shape(*table.frame.shape)
        self._change(source=table, example=None, **changes)

    def edit_rows(self, edit: table_edits.RowEdit, gesture: int = 0) -> pd.DataFrame:
        """All edits of one gesture are one step of Undo."""
        table, followed = self.project.source, self.view.row
        goes_on = gesture and self._gesture == (gesture, self.project)
        self._set_table(table_edits.edit_rows(table, edit))
        if goes_on:
            self.history.pop()
        self._gesture = (gesture, self.project)
        if 0 < followed <= len(table):
            self.look(row=int(edit.places(len(table))[followed - 1]) + 1)
        return self.project.source.frame

    def add_column(self, name: str) -> None:
        self._set_table(table_edits.add_column(self.project.source, name))

    def rename_column(self, old: str, new: str) -> None:
        self._check_column(old)
        project = self.project
        table = table_edits.rename_column(project.source, old, new)
        renamed = dict(zip(project.source.names, table.names, strict=True))
        new_rows = project.new_rows
        if new_rows is not None and renamed[old] not in new_rows.columns:
            new_rows = new_rows.rename(columns=renamed)
        roles = {renamed[name]: role for name, role in project.roles.items()}
        self._set_table(table, target=renamed[project.target], roles=roles, new_rows=new_rows)

    def remove_column(self, name: str) -> None:
        self._check_column(name)
        old, target = self.project.source, self.project.target
        table = table_edits.remove_column(old, name)
        if name == target:
            target = table.names[-1]
            with suppress(InputError):  # The page then says what the last column lacks.
                target = guess_target(table.columns)
        self._set_table(table, target=target, roles=self._roles_without(name, target))
        self.look(**vars(self.view.without_column(old.names.index(name) + 1)))

    def _roles_without(self, *names: str) -> dict[str, Role]:
        return {name: role for name, role in self.project.roles.items() if name not in names}

    def undo(self) -> None:
        """Back to an earlier table with its settings and view. An edit leaves the sliders alone."""
        if not self.history:
            return
        now, earlier = self.choices, self.history.pop()
        if earlier.work.original is now.work.original:
            self.choices = now.back_to(earlier.work.project, earlier.chosen)
        else:
            self.choices = replace(earlier, view=replace(earlier.view, page=now.view.page))
            self.bench.forget_model()

    def reset(self) -> None:
        """The table, its target and its roles. The rows to predict stay."""
        original, rows = self.choices.work.original, self.project.new_rows
        if rows is not original.new_rows:
            original = replace(original, new_rows=rows)
        self._push(self.choices.back_to(original, {}))

    def _push(self, choices: Choices) -> None:
        """Beyond its latest step, the history takes about the memory of one largest file."""
        self.history.append(self.choices)
        self.choices, n_bytes = choices, 0
        for age, (later, earlier) in enumerate(pairwise([choices, *reversed(self.history)])):
            n_bytes += earlier.bytes_beside(later)
            if age and (age >= _MOST_UNDO_STEPS or n_bytes > self.limits.n_bytes):
                del self.history[:-age]
                break
