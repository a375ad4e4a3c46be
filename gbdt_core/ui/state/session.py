"""What this visitor's session holds: the visit, and the state of the page that is open."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from gbdt_core.ui.state.visit import Visit
from gbdt_core.ui.streamlit_workarounds import Actions, MissedInput


@dataclass
class PageState:
    actions: Actions = field(default_factory=Actions)
    # Kept over a page switch, since an input that was sent again may come after it.
    listeners: Actions = field(default_factory=Actions)
    overwritten: dict[str, Any] = field(default_factory=dict)  # By widget, its value before.
    editors: dict[str, Any] = field(default_factory=dict)
    n_runs: int = 0
    last_finished_run: int = 0  # Streamlit forgets the widgets that this run did not draw.
    missed: MissedInput = field(default_factory=MissedInput)
    applied: int = 0  # The number of the latest input from scripts/channel.js.
    is_mid_gesture: bool = False  # That input is one of a drag, and more will follow.
    dragged_row: int = 0  # The number of the point that was dragged last.
    is_outdated: bool = False  # Since the last whole rerun, something off the stage has acted.
    was_replayed: bool = False  # The browser's widgets may not show what the server's hold.

    def leave(self) -> None:
        self.actions.clear()
        self.editors.clear()


def current_visit() -> Visit:
    visit: Visit = st.session_state["visit"]
    return visit


def page_state() -> PageState:
    state: PageState = st.session_state.setdefault("page", PageState())
    return state


def callback(name: str, action: Callable[[], object]) -> Callable[[], None]:
    """For a widget. A refusal is shown on the page.

    An action must hold no model: it outlives a dropped connection, and models do not.
    """
    visit = current_visit()

    def act() -> None:
        page_state().is_outdated = True
        visit.attempt(action)

    return page_state().actions.callback(name, act)


def listen(name: str, action: Callable[[Any], object]) -> None:
    """As `callback`, for the input of that name from a live control. It gets the value."""
    visit = current_visit()
    page_state().listeners[name] = lambda value: visit.attempt(partial(action, value))
