"""All that a visitor chose, as one value. The address, links, storage and Undo derive from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from gbdt_core.settings import Settings
from gbdt_core.sharing.project import Project
from gbdt_core.sharing.tab_storage import Work
from gbdt_core.sharing.view import View
from gbdt_core.tables.example_tables import Example
from gbdt_core.tables.file_cells import ReadOptions

_CELLS_PER_NODE = 12  # Of an opened model, as it was stored and as it is laid out.
_OF_A_TARGET = ("loss", "max_step", "start", "min_gain")


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes
    options: ReadOptions


@dataclass(frozen=True)
class Choices:
    work: Work
    chosen: Mapping[str, Any] = field(default_factory=dict)  # Settings that outlast an upload.
    view: View = field(default_factory=View)
    upload: Upload | None = None  # Readable or not, so that its reading can be corrected.

    @classmethod
    def of_example(cls, example: Example, view: View) -> "Choices":
        project = Project.of_example(example)
        return cls(Work(project, project), view=view)

    @classmethod
    def of_project(cls, project: Project, view: View) -> "Choices":
        """Its thresholds, cap and start suit its own table, so they stay with that."""
        chosen = {
            name: value
            for name, value in vars(project.settings).items()
            if value is not None and name not in ("threshold", "max_step", "start")
        }
        return cls(Work(project, project), chosen, view)

    @property
    def settings(self) -> Settings:
        own = self.work.project.settings
        if opened := self.work.project.opened:  # It can only be cut short.
            n_trees = min(self.chosen.get("n_trees", own.n_trees), opened.settings.n_trees)
            return replace(opened.settings, n_trees=n_trees)
        return replace(own, **self.chosen)

    @property
    def saved(self) -> Project:
        """What a link or project file holds."""
        return replace(self.work.project, settings=self.settings)

    @property
    def is_plain_example(self) -> bool:
        """The example's name is enough to rebuild the work."""
        project, example = self.work.project, self.work.project.example
        is_as_opened = project is self.work.original and not project.opened
        return example is not None and is_as_opened and project.settings is example.settings

    def with_project(self, project: Project) -> "Choices":
        """Another target decides its own loss, and whatever is in its units."""
        changed = replace(self, work=replace(self.work, project=project))
        if project.has_target_of(self.work.project):
            return changed
        view = replace(self.view, output=0, receipt_output=None)
        return replace(changed.without(*_OF_A_TARGET), view=view)

    def back_to(self, project: Project, chosen: Mapping[str, Any]) -> "Choices":
        """To an earlier state of this table, for which `chosen` was chosen. The rest stays."""
        now, view, own = self.work.project, self.view, _OF_A_TARGET
        if len(project.source) != len(now.source):
            view = replace(view, row=0)
        if len(project.source.columns) != len(now.source.columns):
            view = view.without_columns()
        kept = dict(self.chosen)
        if not project.has_target_of(now):
            kept = {name: kept[name] for name in kept if name not in own}
            kept |= {name: chosen[name] for name in chosen if name in own}
            view = replace(view, output=0, receipt_output=None)
        return replace(self, work=replace(self.work, project=project), chosen=kept, view=view)

    @property
    def is_edited(self) -> bool:
        project, original = self.work.project, self.work.original
        is_same = project.source is original.source and project.target == original.target
        return not is_same or project.roles != original.roles

    def without(self, *settings: str) -> "Choices":
        """With those settings left to the table again."""
        project = self.work.project
        if any(getattr(project.settings, name) is not None for name in settings):
            cleared: dict[str, Any] = dict.fromkeys(settings)
            project = replace(project, settings=replace(project.settings, **cleared))
        chosen = {name: value for name, value in self.chosen.items() if name not in settings}
        return replace(self, work=replace(self.work, project=project), chosen=chosen)

    def bytes_beside(self, later: "Choices") -> int:
        """About how much memory it takes to keep this value as well."""
        project, kept = self.work.project, later.work.project
        shared = {id(column) for column in kept.source.columns}
        n_cells = sum(len(each.values) for each in project.source.columns if id(each) not in shared)
        if project.new_rows is not None and project.new_rows is not kept.new_rows:
            n_cells += project.new_rows.size
        if project.opened and project.opened is not kept.opened:
            n_cells += _CELLS_PER_NODE * project.opened.n_nodes
        content = self.upload.content if self.upload else b""
        is_shared = later.upload is not None and later.upload.content is content
        return 16 * n_cells + (0 if is_shared else len(content))
