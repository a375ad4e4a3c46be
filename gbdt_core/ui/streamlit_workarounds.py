"""All that works around Streamlit, each with its reason. See also its .js and style.css."""

import json
import math
import re
import socket
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import ContextVar
from functools import cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil
import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit.components.v1 import declare_component
from streamlit.proto.WidgetStates_pb2 import WidgetState, WidgetStates
from streamlit.runtime import media_file_manager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from gbdt_core.sharing.view import PAGES

_WIDGET_ID = re.compile(r"\$\$ID-\w+-(.*)")
_DOWNLOAD_SECONDS = 20


def _context() -> Any:
    return get_script_run_ctx()


_is_navigating = ContextVar("is_navigating", default=False)


def run_page(page: Any) -> None:
    _is_navigating.set(True)
    page.run()


def insist_on_navigation(navigate: Callable[[], object]) -> None:
    """Until `st.navigation` has been called once, a new server runs a file in pages/ on its own."""
    if not _is_navigating.get():
        navigate()
        st.rerun()


def is_fragment_rerun() -> bool:
    return bool(_context().fragment_ids_this_run)


def hide_tracebacks() -> None:
    """Community Cloud overrules the config file."""
    st.set_option("client.showErrorDetails", "none")


class Actions(dict[str, Callable[..., object]]):
    """Streamlit keeps the callback of every widget that it has ever drawn, with all that it holds.

    So a callback holds only a name, and runs the latest action of that name."""

    def callback(self, name: str, action: Callable[[], object]) -> Callable[[], None]:
        self[name] = action
        return partial(self.run, name)

    def run(self, name: str, *arguments: object) -> None:
        if action := self.get(name):
            action(*arguments)


def as_default(widget: Callable[..., Any], value: Any, options: Sequence[Any]) -> dict[str, Any]:
    """A browser that draws a widget late misses a value from the session, and takes the default."""
    if widget in (st.selectbox, st.radio):
        return {"index": None if value is None else list(options).index(value)}
    return {"value" if widget == st.toggle else "default": value}


@st.cache_resource(scope="session", on_release=lambda action: action(), show_spinner=False)
def on_disconnect(_action: Callable[[], None]) -> Callable[[], None]:
    """A session's cache is the one thing that Streamlit releases when its connection ends."""
    return _action


@cache
def send_without_delay(port: int) -> None:
    """Streamlit leaves Nagle's algorithm on, which holds each answer in a drag back for 40 ms.

    Later connections inherit this from the listening socket. Windows names no descriptors.
    """
    with suppress(psutil.Error):
        for each in psutil.Process().net_connections("tcp"):
            if each.laddr.port == port:
                with suppress(OSError), socket.fromfd(each.fd, each.family, each.type) as own:
                    own.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def keep_uploads_in_memory(most_bytes: int) -> None:
    """By default, an upload of over 1 MB passes through a temporary file."""
    MultiPartParser.spool_max_size = 2 * most_bytes


class _PatientMetadata(media_file_manager.MediaFileMetadata):
    _orphaned_at = math.inf

    def mark_for_delete(self) -> None:
        self._orphaned_at = min(self._orphaned_at, time.monotonic())

    @property
    def is_marked_for_delete(self) -> bool:
        return time.monotonic() - self._orphaned_at > _DOWNLOAD_SECONDS


def give_downloads_time() -> None:
    """A download that was just made is deleted after any two reruns, even other visitors'."""
    vars(media_file_manager)["MediaFileMetadata"] = _PatientMetadata


def take_upload(file_id: str) -> tuple[str, bytes] | None:
    """A file's name and content. Left to itself, Streamlit keeps every file of a session."""
    manager, session = _context().uploaded_file_mgr, _context().session_id
    files = manager.get_files(session, [file_id])
    manager.remove_file(session, file_id)
    return (files[0].name, files[0].data) if files else None


def base_address() -> str:
    """The app's address without the page. `st.context.url` cuts "trees" off "boosted-trees" too."""
    parts = urlsplit(getattr(_context().context_info, "url", ""))
    path, base = parts.path.rstrip("/"), "/" + st.get_option("server.baseUrlPath").strip("/")
    folder, _, last = path.rpartition("/")
    path = base if f"{path}/".startswith(f"{base}/") else folder if last in PAGES else path
    # Community Cloud adds /~/+ inside its frame.
    return parts._replace(path=path.removesuffix("/~/+"), query="", fragment="").geturl()


def serve_folder(name: str, folder: Path) -> str:
    """Its address, relative to a page. Otherwise a script would travel with every rerun."""
    return f"component/{declare_component(name, path=folder).name}"


class MissedInput:
    """What a browser sent before this session had drawn the widgets that it came from.

    After a restart, the visitor's first action starts a new session. Streamlit has no callback for
    it yet, and drops it. So it is kept until the page is drawn, and then sent through again.
    """

    def __init__(self) -> None:
        self._states: dict[str, WidgetState] = {}
        self._editors: dict[str, Callable[[], None]] = {}
        self._is_over = False

    def __bool__(self) -> bool:
        return bool(self._states)

    def collect(self) -> None:
        if not self._is_over:
            states = _context().session_state.get_widget_states()
            self._states |= {state.id: state for state in states if _WIDGET_ID.match(state.id)}

    def key(self, start: str) -> str | None:
        """Of a widget whose key this session cannot know."""
        keys = (_WIDGET_ID.sub(r"\1", widget_id) for widget_id in self._states)
        return next((key for key in keys if key.startswith(start)), None)

    def hand_over_edits(self, key: str, on_edits: Callable[[dict[str, Any]], None]) -> None:
        """A data editor is drawn anew on the edited table, so its callback would miss them."""
        state = next(state for each, state in self._states.items() if each.endswith(key))
        if state.string_value:
            self._editors[key] = partial(on_edits, json.loads(state.string_value))

    def replay(self) -> bool:
        """Run the callbacks of the widgets that differ from how they were drawn, if any is left."""
        states, self._states, self._is_over = list(self._states.values()), {}, True
        if states:
            _context().session_state.on_script_will_rerun(WidgetStates(widgets=states))
        while self._editors:
            self._editors.popitem()[1]()
        return bool(states)


def wait_for_a_rerun(slot: Any, most_seconds: float) -> None:
    """While a script runs, the page before it stays on screen, with whatever is half typed."""
    deadline = time.monotonic() + most_seconds
    while time.monotonic() < deadline:
        slot.empty()  # A script can only be stopped when it draws.
        time.sleep(0.05)
