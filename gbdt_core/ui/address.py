"""The address bar. It carries settings and an example's name, never the visitor's rows."""

import os
from functools import cache
from pathlib import Path

import streamlit as st

from gbdt_core.errors import InputError
from gbdt_core.settings import SPECS
from gbdt_core.sharing.links import TABLE_KEY
from gbdt_core.sharing.project import VIEW_SPECS, View
from gbdt_core.tables.examples import DEFAULT_EXAMPLE, find_example
from gbdt_core.tables.grid import ReadOptions
from gbdt_core.ui.state import Upload, Visit

START_FILE_VARIABLE = "GBDT_TABLE"
_VIEW_KEYS = ("tree", "node")


@cache
def _start_file(path: str) -> Upload:
    return Upload(Path(path).name, Path(path).read_bytes(), ReadOptions())


def _is_start_file(visit: Visit) -> bool:
    """The command's own table, unchanged, which a reload opens again whatever its size."""
    path = os.environ.get(START_FILE_VARIABLE)
    is_unchanged = visit.step.reading is not None and visit.project is visit.step.original
    return path is not None and visit.upload is _start_file(path) and is_unchanged


def read(visit: Visit) -> None:
    """Start a visit from the address. A bad value is named and left out."""
    given, problems = st.query_params.to_dict(), []
    visit.awaited = given.get(TABLE_KEY, "")
    try:
        if "example" in given:
            visit.open_example(find_example(given["example"]))
        elif START_FILE_VARIABLE in os.environ and not visit.awaited:
            visit.open_file(_start_file(os.environ[START_FILE_VARIABLE]))
    except InputError as error:
        problems.append(str(error))
    visit.history.clear()
    views = {name: VIEW_SPECS[name] for name in _VIEW_KEYS}
    for specs, apply in ((SPECS, visit.choose), (views, visit.look)):
        for name, spec in specs.items():
            try:
                if spec.link_key in given:
                    apply(**{name: spec.parse(given[spec.link_key])})
            except InputError as error:
                problems.append(str(error))
    if problems:
        visit.problem = f"Part of this address was ignored. {' '.join(problems)}"


def write(visit: Visit) -> None:
    example, settings = visit.project.example, visit.settings
    wanted = {}
    if example and (
        example is not DEFAULT_EXAMPLE
        or START_FILE_VARIABLE in os.environ
        or not visit.is_plain_example
    ):
        wanted["example"] = example.name
    if not visit.is_plain_example and not _is_start_file(visit):
        wanted[TABLE_KEY] = visit.table_id
    implied = (example or DEFAULT_EXAMPLE).settings
    for name, spec in SPECS.items():
        value = getattr(settings, name)
        if name in visit.chosen or value != getattr(implied, name):
            wanted[spec.link_key] = str(value).lower().removesuffix(".0")
    for name in _VIEW_KEYS:
        if getattr(visit.view, name) != getattr(View, name):
            wanted[name] = str(getattr(visit.view, name))
    if st.query_params.to_dict() != wanted:
        st.query_params.from_dict(wanted)
