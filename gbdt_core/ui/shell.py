"""What surrounds every page: navigation, the sidebar, messages and the browser link."""

from contextvars import ContextVar
from pathlib import Path
from typing import Any

import streamlit as st

from gbdt_core.errors import InputError
from gbdt_core.limits import HOSTED
from gbdt_core.paths import APP_FOLDER
from gbdt_core.sharing.links import TABLE_KEY
from gbdt_core.sharing.view import PAGES
from gbdt_core.tables.examples import DEFAULT_EXAMPLE
from gbdt_core.ui import address, browser, memory, sidebar, sources, widgets
from gbdt_core.ui.session import PageState, current_visit, page_state
from gbdt_core.ui.state import Visit
from gbdt_core.ui.streamlit_workarounds import keep_uploads_in_memory, wait_for_a_rerun

_FOLDER = Path(__file__).parent
_STYLE = f"<style>{(_FOLDER / 'style.css').read_text(encoding='utf-8')}</style>"
_LOGO = (_FOLDER / "logo.svg").read_text(encoding="utf-8")
_is_inside_shell = ContextVar("is_inside_shell", default=False)


def page_file(name: str) -> Path:
    return APP_FOLDER / "pages" / f"{name}.py"


def navigation() -> Any:
    # No icons: Streamlit would fetch the page's one from Google, for the browser tab.
    pages = [
        st.Page(page_file(name), title=name.title(), default=name == PAGES[0]) for name in PAGES
    ]
    return st.navigation(pages, expanded=True)


def enter() -> Visit:
    """Every page calls this first.

    Until `st.navigation` has been called once, a new server runs a file in pages/ on its own.
    """
    if not _is_inside_shell.get():
        _collect_input()
        navigation()
        st.rerun()
    return current_visit()


def _collect_input() -> PageState:
    state: PageState = st.session_state.setdefault("page", PageState())
    state.missed.collect()
    return state


def _begin(name: str, given: dict[str, str]) -> None:
    """The visit is stored last and whole, since a newer rerun can stop this one at any point."""
    visit = Visit(HOSTED.overridden())
    keep_uploads_in_memory(visit.limits.for_projects.n_bytes)
    st.set_option("client.showErrorDetails", "none")  # A host may overrule the config file.
    visit.look(page=name)
    if page_state().missed:
        visit.awaited = browser.RESUMED
    else:
        address.read(visit, given)
    st.session_state.setdefault("visit", visit)


def _arrive(name: str) -> Visit:
    """The visit, on the page and the table that the browser has asked for."""
    state, given = _collect_input(), st.query_params.to_dict()
    if "visit" not in st.session_state:
        _begin(name, given)
    visit = current_visit()
    with visit.acting:  # Wait for an earlier action, so that the page shows what it did.
        pass
    if (linked := browser.tab().linked_page) not in ("", name):
        st.switch_page(page_file(linked))
    browser.tab().linked_page = ""
    if visit.view.page != name:
        visit.look(page=name)
        visit.problem = ""
        state.clear()
    if not visit.awaited and given.get(TABLE_KEY, visit.table_id) not in visit.seen_ids:
        address.read(visit, given)  # Back and Forward can lead to another session's table.
    return visit


def run(page: Any) -> None:
    name = page.title.lower()
    visit = _arrive(name)
    st.set_page_config(f"{page.title} · GBDT Explorer", _LOGO, "wide")
    st.logo(_LOGO, size="large")
    st.html(_STYLE)
    memory.release_on_leaving(visit)
    state = page_state()
    state.n_runs = this_run = state.n_runs + 1
    st.title("GBDT Explorer" if name == PAGES[0] else page.title, anchor=False)
    # Fixed places, so that a message coming or going does not rebuild the page under it.
    hidden, problem, status = st.container(key="hidden"), st.empty(), st.empty()
    st.session_state["status"] = status
    if visit.problem:
        with problem.container(key="problem"):
            st.error(widgets.literal(visit.problem), icon=":material/error:")
    if visit.awaited:
        status.info("Opening the table…")
    elif visit.missing:
        _offer_another_table(visit)
    else:
        address.write(visit)
        sidebar.draw(visit)
        _is_inside_shell.set(True)
        try:
            with st.spinner("Working…"):
                page.run()
        except InputError as error:
            status.error(widgets.literal(str(error)), icon=":material/error:")
    state.was_replayed = not visit.awaited and state.missed.replay()
    if state.was_replayed:
        st.rerun()
    with hidden:
        browser.connect(visit)
    if visit.awaited == browser.RESUMED:
        wait_for_a_rerun(problem, 10)
    state.last_finished_run = this_run


def _offer_another_table(visit: Visit) -> None:
    st.warning(widgets.literal(visit.missing), icon=":material/link_off:")
    sources.uploader(visit)
    widgets.button("Open the height example instead", visit.open_example, DEFAULT_EXAMPLE)
