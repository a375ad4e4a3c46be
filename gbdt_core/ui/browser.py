"""The Python side of browser.js: open links, keep the table across reloads, learn the width."""

from pathlib import Path

import streamlit as st

from gbdt_core.errors import InputError
from gbdt_core.sharing import links
from gbdt_core.ui.state import Visit
from gbdt_core.ui.workbench import Same

NARROW, MEDIUM, WIDE = 360, 960, 1440
_KEY = "browser"
_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


def _kept_copy(visit: Visit) -> str:
    return visit.bench.memo("kept", Same(visit.project), lambda: links.pack_to_keep(visit.project))


def connect(visit: Visit) -> None:
    has_nothing_to_keep = visit.awaited or visit.missing or visit.is_plain_example
    st.components.v2.component("gbdt_browser", js=_SCRIPT)(
        key=_KEY,
        data={
            "visit": visit.table_id,
            "awaited": visit.awaited,
            "keep": None if has_nothing_to_keep else _kept_copy(visit),
            "fragmentStart": links.FRAGMENT_START,
            "widths": [NARROW, MEDIUM, WIDE],
            "width": visit.width,
        },
        on_found_change=lambda: _on_found(visit),
        on_width_change=lambda: _on_width(visit),
    )


def _on_width(visit: Visit) -> None:
    if st.session_state[_KEY].get("width") in (NARROW, MEDIUM, WIDE):
        visit.width = st.session_state[_KEY]["width"]


def _on_found(visit: Visit) -> None:
    if found := st.session_state[_KEY].get("found"):
        receive(visit, found.get("link"), found.get("kept"))


def receive(visit: Visit, link: str | None, kept: str | None) -> None:
    awaited, visit.awaited = visit.awaited, ""
    try:
        if link is not None:
            visit.open_project(*links.open_link(link, visit.limits))
            visit.history.clear()
            st.session_state["linked_page"] = visit.view.page
        elif kept is not None:
            visit.restore(links.unpack(kept, visit.limits, "stored table")[0])
            visit.table_id = awaited
        elif awaited == links.LINKED_TABLE:
            visit.missing = "This link is cut off: the part after “#” is missing. Ask for it again."
        elif "example" in st.query_params:
            visit.problem = (
                "This address does not carry the roles and rows to predict that its sender chose, "
                "so the example is shown as it comes. A link from the Share page does carry them."
            )
        else:
            visit.missing = (
                "This address refers to a table that this browser tab does not have. Upload it "
                "again, or ask its owner for a link from the Share page."
            )
    except InputError as error:
        visit.missing = str(error)
