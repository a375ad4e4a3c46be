"""The address bar. It carries the settings, the view and a table's name, never its rows."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import streamlit as st

from gbdt_core.errors import InputError
from gbdt_core.limits import Limits
from gbdt_core.settings import SPECS
from gbdt_core.sharing.links import TABLE_KEY
from gbdt_core.sharing.project_format import KnownTables
from gbdt_core.sharing.view import VIEW_SPECS, View
from gbdt_core.tables.example_tables import DEFAULT_EXAMPLE, FIRST_EXAMPLES, find_example
from gbdt_core.tables.file_cells import ReadOptions
from gbdt_core.tables.table_reader import load
from gbdt_core.ui.state.choices import Choices, Upload
from gbdt_core.ui.state.visit import Visit
from gbdt_core.wording.messages import ENGLISH, LANGUAGES, _, in_language, language, sentences

START_FILE_VARIABLE, LANGUAGE_KEY = "GBDT_TABLE", "lang"
_VIEW_SPECS = {name: spec for name, spec in VIEW_SPECS.items() if name != "page"}  # It is the path.


@cache
def open_start_file(path: Path, limits: Limits) -> Choices:
    visit = Visit(limits)
    upload = Upload(path.name, load(path, limits.for_projects), ReadOptions())
    in_language(ENGLISH, partial(visit.open_file, upload))  # All visitors share its notices.
    return visit.choices


def _start(limits: Limits) -> Choices | None:
    """The file that the command was given. A reload opens it again, whatever its size."""
    path = os.environ.get(START_FILE_VARIABLE)
    return open_start_file(Path(path), limits) if path else None


def known_tables(limits: Limits) -> KnownTables:
    start = _start(limits)
    return {"command": start.work.project.source} if start else {}


def _is_start(visit: Visit) -> bool:
    start = _start(visit.limits)
    return start is not None and visit.project is start.work.project


def needs_storage(visit: Visit) -> bool:
    return not visit.choices.is_plain_example and not _is_start(visit)


def read(visit: Visit, given: Mapping[str, str]) -> None:
    """Go to what an address says. A bad value is named and left out."""
    problems, view = [], View(page=visit.view.page)
    if given.get(LANGUAGE_KEY) in LANGUAGES:
        visit.chosen_language = given[LANGUAGE_KEY]
        language.set(visit.language)
    given = {key: value for key, value in given.items() if key != LANGUAGE_KEY}
    choices, visit.awaited = Choices.of_example(DEFAULT_EXAMPLE, view), given.get(TABLE_KEY, "")
    visit.seen_ids.add(visit.awaited)
    try:
        if "example" in given:
            choices = Choices.of_example(find_example(given["example"]), view)
        elif not visit.awaited and (start := _start(visit.limits)):
            choices = replace(start, view=view if given else replace(start.view, page=view.page))
        elif not given and visit.language in FIRST_EXAMPLES:
            choices = Choices.of_example(FIRST_EXAMPLES[visit.language], view)
    except InputError as error:
        problems.append(str(error))
    visit.choices, visit.missing = choices, ""
    if view.page == "walkthrough" and "tree" in given and "step" not in given:
        visit.look(whole_round=1)
    for specs, apply in ((SPECS, visit.choose), (_VIEW_SPECS, visit.look)):
        for name, spec in specs.items():
            try:
                if spec.link_key in given:
                    apply(**{name: spec.parse(given[spec.link_key])})
            except InputError as error:
                problems.append(str(error))
    if problems:
        visit.problem = sentences(_("Part of this address was ignored."), *problems)


def of(visit: Visit) -> dict[str, str]:
    example, settings = None if _is_start(visit) else visit.project.example, visit.settings
    keys = {LANGUAGE_KEY: visit.chosen_language} if visit.chosen_language else {}
    is_implied = example is DEFAULT_EXAMPLE and not (needs_storage(visit) or _start(visit.limits))
    is_implied &= visit.language not in FIRST_EXAMPLES
    if example and not is_implied:
        keys["example"] = example.name
    if needs_storage(visit):
        keys[TABLE_KEY] = visit.table_id
    implied = (example or DEFAULT_EXAMPLE).settings
    for name, spec in SPECS.items():
        value = getattr(settings, name)
        if name in visit.choices.chosen or value != getattr(implied, name):
            keys[spec.link_key] = spec.spell(value)
    for name, value in visit.view.changes.items():
        if name in _VIEW_SPECS:
            keys[_VIEW_SPECS[name].link_key] = _VIEW_SPECS[name].spell(value)
    if visit.view.page == "walkthrough" and "tree" in keys:  # Without it, the round opens whole.
        keys["step"] = visit.view.step
    return keys


def write(visit: Visit) -> None:
    if st.query_params.to_dict() != (keys := of(visit)):
        st.query_params.from_dict(keys)
