"""The Python side of scripts/tab.js."""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, urlencode

import streamlit as st

from gbdt_core.errors import InputError
from gbdt_core.sharing import links, tab_storage
from gbdt_core.ui.state import address_bar
from gbdt_core.ui.state.browser_scripts import mount
from gbdt_core.ui.state.choices import Choices
from gbdt_core.ui.state.session import listen, page_state
from gbdt_core.ui.state.visit import Visit
from gbdt_core.wording.messages import _, in_language, ngettext

NARROW, MEDIUM, WIDE = 360, 960, 1440
RESUMED = "resumed"  # Awaited in place of a table's name: the whole address, after a restart.
_KEY, _STAGE_KEY = "browser", "stage_browser"
# Nothing off the stage changes with these. Other inputs go there too, until a drag ends.
_STAGE_INPUTS = ("n_trees", "learning_rate", "max_depth", "round")


@dataclass
class Tab:
    """What this session knows of its browser tab."""

    session: str = field(default_factory=secrets.token_hex)
    has_storage: bool = True
    takes_input: bool = False  # Only a page that has been drawn listens.
    sent_stamp: str = ""  # Of what it was last given to store.
    linked_page: str = ""  # Where a link that has just been opened leads.


def tab() -> Tab:
    known: Tab = st.session_state.setdefault("tab", Tab())
    return known


def _to_keep(visit: Visit) -> dict[str, Any]:
    """The text is sent once, and again only if the browser says that it missed it."""
    known, own = address_bar.known_tables(), tab()
    text = visit.bench.of_project(tab_storage.pack, visit.choices.work, known)
    stamp = f"{visit.table_id} {hash(text)}"
    is_new, own.sent_stamp = stamp != own.sent_stamp, stamp
    return {"id": visit.table_id, "stamp": stamp} | ({"text": text} if is_new else {})


def connect(visit: Visit) -> None:
    """Last on every page, since it tells the browser which input the page has applied."""
    tab().takes_input = not visit.awaited
    listen("wide_paste", partial(report_wide_paste, visit))
    listen("no_storage", lambda value: setattr(tab(), "has_storage", False))
    listen("missed_table", lambda value: setattr(tab(), "sent_stamp", ""))
    listeners = {f"on_{each}_change": partial(_on_report, visit, _KEY, each) for each in _HANDLERS}
    mount(_KEY, {"tab": _news(visit)}, **listeners)


def connect_stage(visit: Visit, is_alone: bool) -> None:
    """Inputs sent this way rerun only the stage. When it has run alone, this is what answers."""
    data = {"tab": _news(visit) if is_alone else None, "stageInputs": _STAGE_INPUTS}
    mount(_STAGE_KEY, data, on_inputs_change=partial(_on_report, visit, _STAGE_KEY, "inputs"))


def _news(visit: Visit) -> dict[str, Any]:
    is_open, state = not visit.awaited and not visit.missing, page_state()
    data: dict[str, Any] = {
        "session": tab().session,
        "applied": state.applied,
        "awaited": visit.awaited,
        "resumes": visit.awaited == RESUMED,
        "address": urlencode(address_bar.of(visit)) if is_open else None,
        "tableKey": links.TABLE_KEY,
        "fragmentStart": links.FRAGMENT_START,
        "widths": [NARROW, MEDIUM, WIDE],
        "width": visit.width,
        "language": visit.language,
    }
    if is_open and not state.is_mid_gesture and address_bar.needs_storage(visit):
        data["keep"] = _to_keep(visit)
    return data


def _on_inputs(visit: Visit, inputs: list[dict[str, Any]]) -> None:
    """The browser repeats an input until it hears that it was applied."""
    state = page_state()
    for each in inputs if tab().takes_input else ():
        if each["number"] > state.applied:
            state.applied, state.is_mid_gesture = each["number"], each["isLive"]
            state.listeners.run(each["name"], each["value"])


def has_sent_inputs() -> bool:
    """Whether this rerun came from a live control."""
    return any(st.session_state.get(key, {}).get("inputs") for key in (_KEY, _STAGE_KEY))


def _on_report(visit: Visit, key: str, event: str) -> None:
    if value := st.session_state[key].get(event):
        page_state().is_outdated |= key != _STAGE_KEY
        with visit.acting:
            in_language(visit.language, partial(_HANDLERS[event], visit, value))


def _on_width(visit: Visit, width: int) -> None:
    if width in (NARROW, MEDIUM, WIDE):
        visit.width = width


def report_wide_paste(visit: Visit, paste: Mapping[str, int]) -> None:
    visit.problem = ngettext(
        "The paste had {pasted:,} columns, but the grid has room for only {count:,} column from "
        "the selected cell. The rest was left out. Add columns first, on the Data page.",
        "The paste had {pasted:,} columns, but the grid has room for only {count:,} columns from "
        "the selected cell. The rest was left out. Add columns first, on the Data page.",
        paste["room"],
        pasted=paste["pasted"],
    )


def _on_found(visit: Visit, found: dict[str, str | None]) -> None:
    if not visit.awaited and found.get("link") is None:  # It was answered twice.
        return
    if (earlier := found.get("address")) is not None:
        address_bar.read(visit, dict(parse_qsl(earlier.removeprefix("?"))))
    if receive(visit, found.get("link"), found.get("kept")):
        tab().linked_page = visit.view.page


_HANDLERS: dict[str, Callable[[Visit, Any], None]] = {
    "found": _on_found,
    "width": _on_width,
    "inputs": _on_inputs,
    "reconnected": lambda *report: None,  # The rerun is all that it asks for.
}


def receive(visit: Visit, link: str | None, kept: str | None) -> bool:
    """Open what the browser has found. Return whether that was a link."""
    awaited, visit.awaited = visit.awaited, ""
    try:
        if link is not None:
            linked = Choices.of_project(*links.open_link(link, visit.limits))
            is_first = bool(awaited or visit.missing)
            visit.open(linked)
            if is_first:  # There is nothing to go back to.
                visit.history.pop()
            return True
        if kept is not None:
            _restore(
                visit,
                tab_storage.unpack(kept, visit.limits, address_bar.known_tables()),
            )
            visit.table_id = awaited
        elif awaited == links.LINKED_TABLE:
            visit.missing = _(
                "This link is cut off: the part after “#” is missing. Ask for it again."
            )
        elif awaited and "example" in st.query_params:
            visit.problem = _(
                "This address does not carry the roles and rows to predict that its sender chose, "
                "so the example is shown as it comes. A link from the Share page does carry them."
            )
        elif awaited:
            visit.missing = _(
                "This address refers to a table that this browser tab does not have. Upload it "
                "again, or ask its owner for a link from the Share page."
            )
    except InputError as error:
        visit.missing = str(error)
    return False


def _restore(visit: Visit, work: tab_storage.Work) -> None:
    """The address has given the view and the settings, among them the table's own."""
    own = vars(work.project.settings)
    chosen = {name: value for name, value in visit.choices.chosen.items() if value != own[name]}
    visit.choices = replace(visit.choices, work=work, chosen=chosen)
    visit.bench.forget_model()
