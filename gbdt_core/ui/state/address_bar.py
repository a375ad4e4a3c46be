"""The address bar. It carries the settings, the view and a table's name, never its rows."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import streamlit as st

from gbdt_core.errors import InputError
from gbdt_core.limits import Limits
from gbdt_core.opening.model_sources import is_model
from gbdt_core.settings import SPECS
from gbdt_core.sharing.links import TABLE_KEY
from gbdt_core.sharing.project_format import KnownTables
from gbdt_core.sharing.view import VIEW_SPECS, View
from gbdt_core.tables.example_tables import DEFAULT_EXAMPLE, FIRST_EXAMPLES, find_example
from gbdt_core.tables.file_cells import ReadOptions
from gbdt_core.ui.state.choices import Choices, Upload
from gbdt_core.ui.state.visit import Visit
from gbdt_core.wording.messages import LANGUAGES, _, language, sentences

LANGUAGE_KEY = "lang"
_VIEW_SPECS = {name: spec for name, spec in VIEW_SPECS.items() if name != "page"}  # It is the path.


_given_to_the_command: list[Choices] = []


def start_with(files: Iterable[tuple[str, bytes]], limits: Limits) -> None:
    """Every visit to this process starts on these files, each a name and its content."""
    visit = Visit(limits)
    for name, content in sorted(files, key=lambda file: not is_model(file[1])):
        had_model = visit.project.opened
        visit.open_file(Upload(name, content, ReadOptions()))
        if had_model and not visit.project.opened:
            visit.project.with_model(had_model)  # This says what the table lacks.
    _given_to_the_command[:] = [visit.choices]


def _start() -> Choices | None:
    """What the command was given. A reload opens it again, whatever its size."""
    return next(iter(_given_to_the_command), None)


def known_tables() -> KnownTables:
    start = _start()
    return {"command": start.work.project.source} if start else {}


def _is_start(visit: Visit) -> bool:
    start = _start()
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
        elif not visit.awaited and (start := _start()):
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
    is_implied = example is DEFAULT_EXAMPLE and not (needs_storage(visit) or _start())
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
