"""What this visitor's session holds: the visit, and the current page's callbacks."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from gbdt_core.ui.state import Visit
from gbdt_core.ui.streamlit_workarounds import MissedInput


@dataclass
class PageState:
    """Cleared on each page switch."""

    actions: dict[str, Callable[[], object]] = field(default_factory=dict)
    editors: dict[str, Any] = field(default_factory=dict)
    n_runs: int = 0
    last_finished_run: int = 0  # Streamlit forgets the widgets that this run did not draw.
    missed: MissedInput = field(default_factory=MissedInput)
    was_replayed: bool = False  # The browser's widgets may not show what the server's hold.

    def clear(self) -> None:
        self.actions.clear()
        self.editors.clear()


def current_visit() -> Visit:
    visit: Visit = st.session_state["visit"]
    return visit


def page_state() -> PageState:
    state: PageState = st.session_state["page"]
    return state


def callback(name: str, action: Callable[[], object]) -> Callable[[], None]:
    """A callback that runs the latest `action` of that name, and shows it if it is refused.

    Streamlit keeps the callback of every widget that it has ever drawn, and each new figure is a
    new widget. A callback that held its action would keep every old one in memory. An action must
    hold no model either: it outlives a dropped connection, and models do not.
    """
    page_state().actions[name] = action
    return partial(_run, name)


def _run(name: str) -> None:
    if action := page_state().actions.get(name):
        current_visit().attempt(action)
