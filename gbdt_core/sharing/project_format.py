"""The JSON that links, project files and a tab's storage share. docs/sharing.md describes it."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import IO, Any, NamedTuple

from gbdt_core.errors import InputError
from gbdt_core.limits import LOCAL, Limits
from gbdt_core.model.training import feature_role
from gbdt_core.opening.stored_model import StoredModel
from gbdt_core.settings import Settings
from gbdt_core.sharing.project import Project, roles_to_choose
from gbdt_core.sharing.stored_tables import dump_frame, load_frame, of_type
from gbdt_core.sharing.view import VIEW_SPECS, View
from gbdt_core.tables.column_roles import Reason
from gbdt_core.tables.example_tables import find_example
from gbdt_core.tables.file_cells import ReadOptions
from gbdt_core.tables.settled_table import Table
from gbdt_core.tables.table_reader import load
from gbdt_core.tables.table_spelling import Spelling
from gbdt_core.tables.typed_columns import KINDS, Role
from gbdt_core.wording.messages import N_, _, quoted

FORMAT, VERSION = "gbdt-explorer", 2

Document = dict[str, Any]
KnownTables = Mapping[str, Table]  # Those that the reader has already, which are only named.


class Refusals(NamedTuple):
    """In the words of what is being opened."""

    too_large: str
    foreign: str
    newer: str
    damaged: str


OF_A_FILE = Refusals(
    N_("The project file is larger than the limit of {megabytes:,} MB."),
    N_("This is not a GBDT Explorer project file."),
    N_("This project file was made by a newer GBDT Explorer. Update to open it."),
    N_("This project file is damaged or cut off."),
)


def is_project(content: bytes) -> bool:
    """JSON starts like this, and no table's header does. The table reader refuses other JSON."""
    is_json = re.match(rb'(\xef\xbb\xbf)?\s*\{\s*"[^"]*"\s*:', content) is not None
    return is_json and FORMAT.encode() in content


def to_json(project: Project, view: View) -> bytes:
    return encode(dump_project(project, {}) | {"view": view.changes})


def from_json(
    content: bytes, limits: Limits, refusals: Refusals = OF_A_FILE
) -> tuple[Project, View]:
    with decoded(content, limits, refusals) as document:
        view = {name: VIEW_SPECS[name].check(item, name) for name, item in document["view"].items()}
        return load_project(document, limits, {}), View(**view)


def open_project(source: str | os.PathLike[str] | bytes | IO[bytes]) -> Project:
    """Open a project file from the Share page. `.train()` then gives the model that it showed."""
    limits = LOCAL.overridden()
    project = from_json(load(source, limits.for_projects), limits)[0]
    return replace(project, roles={**project.roles, **project.roles_for_train()})


def encode(document: Document) -> bytes:
    whole = {"format": FORMAT, "version": VERSION, **document}
    return json.dumps(whole, ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode()


@contextmanager
def decoded(content: bytes, limits: Limits, refusals: Refusals) -> Iterator[Document]:
    """The document in today's version. What goes wrong while reading it counts as damage."""
    limits.for_projects.check_size(len(content), refusals.too_large)
    # Each value becomes an object in memory, so no more are taken than a CSV file could hold.
    n_values = sum(map(content.count, (b",", b"[", b"{"))) - content.count(b"null")
    limits.check_size(2 * n_values, refusals.too_large)
    try:
        document = json.loads(content)
        if document.get("format") != FORMAT:
            raise InputError(_(refusals.foreign))
        if of_type(document["version"], int) > VERSION:
            raise InputError(_(refusals.newer))
        yield _from_version_1(document) if document["version"] == 1 else document
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
        raise InputError(_(refusals.damaged)) from None


def _from_version_1(document: Document) -> Document:
    """It had no leaf cap, observed thresholds by default, and no record of a table's reading."""
    settings = {"threshold": "observed", **document["settings"], "max_step": 0}
    view = document["view"]  # Its Walkthrough showed a whole round.
    view = view | {"whole_round": 1} if view.get("page") == "walkthrough" else view
    return document | {"settings": settings, "view": view}


def dump_project(project: Project, known: KnownTables) -> Document:
    model = {"model": project.opened.to_document()} if project.opened else {}
    return model | {
        "table": _dump_table(project, known),
        "target": project.target,
        # Every role is written out, so that a later release's guesses cannot change the model.
        "roles": project.feature_roles,
        "settings": asdict(project.settings),
        "new_rows": None if project.new_rows is None else dump_frame(project.new_rows),
    }


def _dump_table(project: Project, known: KnownTables) -> Document:
    table = project.source
    if not project.has_table:
        return {"name": project.name}
    if project.example:
        return {"example": project.example.name}
    for name, each in known.items():
        if each is table:
            return {"name": project.name, "same_as": name}
    reading = {
        **asdict(table.spelling),
        "kinds": [column.kind for column in table.columns],
        "left_out": table.left_out,
    }
    return {"name": project.name, "columns": dump_frame(table.frame), "reading": reading}


def load_project(document: Document, limits: Limits, known: KnownTables) -> Project:
    stored, target = document["table"], of_type(document["target"], str)
    opened = StoredModel.of_document(document["model"]) if "model" in document else None
    if opened and stored.keys() == {"name"}:
        project = Project.of_model(of_type(stored["name"], str), opened)
    elif "example" in stored:
        project = Project.of_example(find_example(stored["example"]))
    else:
        table = known[stored["same_as"]] if "same_as" in stored else _load_table(stored, limits)
        project = Project(of_type(stored["name"], str), table, target, Settings())
    roles = {name: feature_role(role) for name, role in document["roles"].items()}
    for name in (target, *roles):
        if name not in project.source.names:
            raise InputError(_("The table has no column {name}.", name=quoted(name)))
    new_rows = document["new_rows"]
    return replace(
        project,
        target=target,
        opened=opened,
        roles=roles_to_choose(project.source, target, roles),
        settings=Settings(**document["settings"]),
        new_rows=None if new_rows is None else load_frame(new_rows, limits),
    )


def _load_table(stored: Document, limits: Limits) -> Table:
    frame = load_frame(stored["columns"], limits)
    if "reading" not in stored:  # In version 1, times and numbers with a unit were categories.
        newer = [each for each in Table.of(frame).columns if each.unit or each.kind is Role.TIME]
        return Table.of(frame, {each.name: Role.CATEGORY for each in newer})
    reading = stored["reading"]
    kinds = dict(zip(frame.columns, map(Role, reading["kinds"]), strict=True))
    if not set(kinds.values()) <= set(KINDS):
        raise ValueError
    decimal = ReadOptions(decimal=of_type(reading["decimal"], str)).decimal or "."
    units = {name: of_type(unit, str) for name, unit in reading.get("units", {}).items()}
    return replace(
        Table.of(frame, kinds),
        spelling=Spelling(decimal, of_type(reading["day_first"], bool, type(None)), units),
        left_out={name: Reason(why) for name, why in reading["left_out"].items()},
    )
