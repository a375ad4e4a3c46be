"""What surrounds every page: navigation, the sidebar, messages and the browser link."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st

from gbdt_core.errors import InputError
from gbdt_core.limits import HOSTED
from gbdt_core.model import waking
from gbdt_core.paths import APP_FOLDER
from gbdt_core.sharing.links import TABLE_KEY
from gbdt_core.sharing.view import PAGE_TITLES, PAGES
from gbdt_core.tables.example_tables import DEFAULT_EXAMPLE
from gbdt_core.ui.controls import live, settings_sidebar, widgets
from gbdt_core.ui.panels import opened_panels, source_panels
from gbdt_core.ui.state import address_bar, browser_tab, memory_budget, memory_release
from gbdt_core.ui.state.session import current_visit, page_state
from gbdt_core.ui.state.visit import Visit
from gbdt_core.ui.streamlit_workarounds import (
    give_downloads_time,
    hide_tracebacks,
    insist_on_navigation,
    is_fragment_rerun,
    keep_uploads_in_memory,
    on_disconnect,
    run_page,
    send_without_delay,
    wait_for_a_rerun,
)
from gbdt_core.wording.messages import ENGLISH, LANGUAGES, _, language

_FOLDER = Path(__file__).parent
_SHEETS = [(_FOLDER / name).read_text(encoding="utf-8") for name in ("style.css", "live.css")]
_LOGO = (_FOLDER / "logo.svg").read_text(encoding="utf-8")


def _style() -> str:
    upload = json.dumps(_("Upload"), ensure_ascii=False)
    return f"<style>{''.join(_SHEETS)} :root {{ --upload: {upload}; }}</style>"


def page_file(name: str) -> Path:
    return APP_FOLDER / "pages" / f"{name}.py"


def _browser_language() -> str:
    code = (st.context.locale or "").partition("-")[0].lower()
    return code if code in LANGUAGES else ENGLISH


def _is_for_students(visit: Visit | None) -> bool:
    return visit is not None and bool(visit.view.student) and visit.view.page == "practice"


def navigation() -> Any:
    """It comes first in every run, so it also sets the run's language."""
    visit, asked = st.session_state.get("visit"), st.query_params.get(address_bar.LANGUAGE_KEY)
    language.set(visit.language if visit else asked if asked in LANGUAGES else _browser_language())
    # No icons: Streamlit would fetch the page's one from Google, for the browser tab.
    pages = [
        st.Page(page_file(name), title=_(PAGE_TITLES[name]), default=name == PAGES[0])
        for name in PAGES
    ]
    position: Any = "hidden" if _is_for_students(visit) else "sidebar"
    return st.navigation(pages, position=position, expanded=True)


def enter() -> Visit:
    """Every page calls this first."""
    page_state().missed.collect()
    insist_on_navigation(navigation)
    return current_visit()


def header() -> Any:
    """The row of the page's title, for the few controls that belong beside it."""
    return st.session_state["header_row"]


def _begin(name: str, given: dict[str, str]) -> None:
    """The visit is stored last and whole, since a newer rerun can stop this one at any point."""
    waking.begin()
    visit = Visit(HOSTED.overridden())
    keep_uploads_in_memory(visit.limits.for_projects.n_bytes)
    hide_tracebacks()
    give_downloads_time()
    send_without_delay(st.get_option("server.port"))
    visit.browser_language = _browser_language()
    visit.look(page=name)
    if page_state().missed:
        visit.awaited = browser_tab.RESUMED
    else:
        address_bar.read(visit, given)
    st.session_state.setdefault("visit", visit)


def _arrive(name: str) -> Visit:
    """The visit, on the page and the table that the browser has asked for."""
    state, given = page_state(), st.query_params.to_dict()
    state.missed.collect()
    if "visit" not in st.session_state:
        _begin(name, given)
    visit = current_visit()
    with visit.acting:  # Wait for an earlier action, so that the page shows what it did.
        pass
    if (linked := browser_tab.tab().linked_page) not in ("", name):
        st.switch_page(page_file(linked))
    browser_tab.tab().linked_page = ""
    if visit.view.page != name:
        visit.look(page=name)
        visit.problem = ""
        state.leave()
    if not visit.awaited and given.get(TABLE_KEY, visit.table_id) not in visit.seen_ids:
        address_bar.read(visit, given)  # Back and Forward can lead to another session's table.
    return visit


def run(page: Any) -> None:
    name = page.url_path or PAGES[0]
    visit = _arrive(name)
    st.set_page_config(f"{page.title} · GBDT Explorer", _LOGO, "wide")
    st.logo(_LOGO, size="large")
    st.html(_style())
    on_disconnect(visit.leave)
    _wake(visit)
    state = page_state()
    state.is_outdated = False
    state.n_runs = this_run = state.n_runs + 1
    st.session_state["header_row"] = st.container(
        key="header", horizontal=True, vertical_alignment="center"
    )
    with header():
        st.title("GBDT Explorer" if name == PAGES[0] else page.title, anchor=False, width="content")
    with st.container(key="on_top"):
        has_settings = not (visit.awaited or visit.missing or _is_for_students(visit))
        if visit.width == browser_tab.NARROW and has_settings:
            settings_sidebar.sliders(visit)
    # Fixed places, so that a message coming or going does not rebuild the page under it.
    hidden, problem, status = st.container(key="hidden"), st.empty(), st.empty()
    st.session_state["status"] = status
    if visit.problem:
        with problem.container(key="problem"):
            st.error(widgets.literal(visit.problem), icon=":material/error:")
    if visit.awaited:
        status.info(_("Opening the table…"))
    elif visit.missing:
        _offer_another_table(visit)
    else:
        if not state.is_mid_gesture:
            address_bar.write(visit)
        if _is_for_students(visit):
            with header():
                live.show(settings_sidebar.language_switch(visit), "language", 190)
        else:
            settings_sidebar.draw(visit)
        try:
            with st.spinner(_("Working…")):
                if visit.project.has_table or name in opened_panels.PAGES_WITHOUT_A_TABLE:
                    run_page(page)
                else:
                    opened_panels.without_a_table(visit, name)
        except InputError as error:
            status.error(widgets.literal(str(error)), icon=":material/error:")
    state.was_replayed = not visit.awaited and state.missed.replay()
    if state.was_replayed:
        st.rerun()
    with hidden:
        browser_tab.connect(visit)
    if visit.awaited == browser_tab.RESUMED:
        wait_for_a_rerun(problem, 10)
    _rest(visit)
    state.last_finished_run = this_run
    memory_release.spare_the_collector()


def _wake(visit: Visit) -> None:
    memory_budget.note_activity(visit, is_resting=False)
    memory_budget.make_room(visit.limits)


def _rest(visit: Visit) -> None:
    state = page_state()
    if not state.is_mid_gesture:
        visit.bench.end_gesture()
    memory_budget.note_activity(visit, is_resting=True)
    state.is_mid_gesture = False


def stage(draw: Callable[[Visit], None]) -> None:
    """For the only part of a page that shows the model. Sliders and drags rerun just this."""
    errors: list[InputError] = []  # Streamlit would show one that leaves a fragment as a crash.

    @st.fragment
    def fragment() -> None:
        visit = current_visit()
        st.session_state["status"] = st.empty()  # A fragment draws only within itself.
        if is_fragment_rerun():
            _rerun_stage(visit, draw)
            return
        try:
            draw(visit)
        except InputError as error:
            errors.append(error)
        if not (errors or visit.problem):  # Only a whole rerun would take their messages away.
            browser_tab.connect_stage(visit, is_alone=False)

    fragment()
    if errors:
        raise errors.pop()


def _rerun_stage(visit: Visit, draw: Callable[[Visit], None]) -> None:
    """What `run` does, for the stage alone."""
    state = page_state()
    if state.is_outdated or visit.problem:
        st.rerun()
    language.set(visit.language)
    _wake(visit)
    try:
        draw(visit)
    except InputError:
        st.rerun()
    if not state.is_mid_gesture:
        address_bar.write(visit)
    browser_tab.connect_stage(visit, is_alone=True)
    _rest(visit)


def _offer_another_table(visit: Visit) -> None:
    st.warning(widgets.literal(visit.missing), icon=":material/link_off:")
    source_panels.uploader(visit)
    widgets.button(_("Open the height example instead"), visit.open_example, DEFAULT_EXAMPLE)
