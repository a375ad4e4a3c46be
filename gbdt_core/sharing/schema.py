"""The JSON that links and project files share. docs/sharing.md describes it."""

import json
import os
import re
from dataclasses import asdict, replace
from typing import IO, Any

import numpy as np
import pandas as pd
from pandas.api import types

from gbdt_core.errors import InputError, quoted
from gbdt_core.limits import LOCAL, Limits
from gbdt_core.settings import Settings
from gbdt_core.sharing.project import VIEW_SPECS, Project, View
from gbdt_core.tables.columns import Role
from gbdt_core.tables.dataset import read_columns
from gbdt_core.tables.examples import find_example
from gbdt_core.tables.reader import load
from gbdt_core.tables.roles import assign_roles
from gbdt_core.tables.text import are_whole, column_text
from gbdt_core.training import feature_role

FORMAT, VERSION = "gbdt-explorer", 1


def is_project(content: bytes) -> bool:
    """JSON starts like this, and no table's header does."""
    return re.match(rb'(\xef\xbb\xbf)?\s*\{\s*"[^"]*"\s*:', content) is not None


def to_json(project: Project, view: View) -> bytes:
    table: dict[str, Any] = {"name": project.name, "columns": _dump_table(project.table)}
    document = {
        "format": FORMAT,
        "version": VERSION,
        "table": {"example": project.example.name} if project.example else table,
        "target": project.target,
        # Every role is written out, so that a later release's guesses cannot change the model.
        "roles": _roles(project),
        "settings": asdict(project.settings),
        "new_rows": None if project.new_rows is None else _dump_table(project.new_rows),
        "view": asdict(view),
    }
    return json.dumps(document, ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode()


def _roles(project: Project) -> dict[str, Role]:
    if project.table.empty:
        return dict(project.roles)
    roles = assign_roles(read_columns(project.table), project.target, project.roles)
    # An empty column is still to be filled in, and should then become a feature.
    return {
        name: role
        for name, (role, why) in roles.items()
        if role is not Role.TARGET and why != "empty"
    }


def _dump_table(table: pd.DataFrame) -> list[dict[str, Any]]:
    columns = []
    for name, series in table.items():
        if types.is_numeric_dtype(series.dtype):
            values = series.to_numpy(float)
            cells = values.astype(object)
            is_whole = are_whole(values)
            cells[is_whole], cells[np.isnan(values)] = values[is_whole].astype(np.int64), None
            columns.append({"name": name, "type": "number", "cells": cells.tolist()})
        else:
            kind = "date" if types.is_datetime64_any_dtype(series.dtype) else "text"
            columns.append({"name": name, "type": kind, "cells": column_text(series).to_pylist()})
    return columns


def from_json(content: bytes, limits: Limits, called: str = "project file") -> tuple[Project, View]:
    limits.check_size(len(content), f"The {called}")
    try:
        document = json.loads(content)
        if document.get("format") != FORMAT:
            raise InputError(f"This is not a GBDT Explorer {called}.")
        if _typed(document["version"], int) > VERSION:
            raise InputError(
                f"This {called} was made by a newer GBDT Explorer (format {document['version']}; "
                f"this one reads {VERSION}). Update to open it."
            )
        return _load_project(document, limits), _load_view(document["view"])
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
        raise InputError(f"This {called} is damaged or cut off.") from None


def _typed(value: Any, *allowed: type) -> Any:
    if type(value) not in allowed:
        raise TypeError
    if isinstance(value, str):
        value.encode()  # JSON can spell half a character, which no page could show.
    return value


def _load_project(document: dict[str, Any], limits: Limits) -> Project:
    stored, target = document["table"], _typed(document["target"], str)
    if "example" in stored:
        project = Project.of_example(find_example(stored["example"]))
    else:
        table = _load_table(stored["columns"], limits)
        project = Project(_typed(stored["name"], str), table, target, Settings())
    roles = {name: feature_role(role) for name, role in document["roles"].items()}
    for name in (target, *roles):
        if name not in project.table.columns:
            raise InputError(f"The table has no column {quoted(name)}.")
    new_rows = document["new_rows"]
    project = replace(
        project,
        target=target,
        settings=Settings(**document["settings"]),
        new_rows=None if new_rows is None else _load_table(new_rows, limits),
    )
    # Roles that would be guessed anyway stay guesses, so they keep their reasons and follow edits.
    guessed = _roles(project)
    differing = replace(
        project, roles={name: role for name, role in roles.items() if guessed.get(name) != role}
    )
    return (
        differing if roles.items() <= _roles(differing).items() else replace(project, roles=roles)
    )


def _load_table(columns: list[dict[str, Any]], limits: Limits) -> pd.DataFrame:
    n_rows = len(columns[0]["cells"])
    limits.check_shape(n_rows, len(columns))
    table = {}
    for column in columns:
        name, cells = _typed(column["name"], str), _typed(column["cells"], list)
        allowed = {int, float} if column["type"] == "number" else {str}
        if name in table or len(cells) != n_rows or set(map(type, cells)) - allowed - {type(None)}:
            raise ValueError
        table[name] = _LOADERS[column["type"]](cells)
    return pd.DataFrame(table)


def _load_numbers(cells: list[Any]) -> pd.Series:
    values = np.array(cells, float)
    if np.isinf(values).any():
        raise ValueError
    return pd.Series(values.astype(np.int64) if are_whole(values).all() else values)


_LOADERS = {
    "number": _load_numbers,
    "date": lambda cells: pd.to_datetime(pd.Series(cells), format="ISO8601").astype(
        "datetime64[us]"
    ),
    "text": lambda cells: pd.Series(cells, dtype="str"),
}


def _load_view(stored: dict[str, Any]) -> View:
    return View(**{name: VIEW_SPECS[name].check(value, name) for name, value in stored.items()})


def open_project(source: str | os.PathLike[str] | bytes | IO[bytes]) -> Project:
    """Open a project file from the Share page. `.train()` then gives the model that it showed."""
    limits = LOCAL.overridden()
    project, _ = from_json(load(source, limits), limits)
    return replace(project, table=project.table.copy(deep=False))
