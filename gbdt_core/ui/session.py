"""What this visitor's session holds: the visit, and the current page's callbacks."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from gbdt_core.ui.state import Visit


@dataclass
class PageState:
    """Cleared on each page switch."""

    actions: dict[str, Callable[[], object]] = field(default_factory=dict)
    editors: dict[str, Any] = field(default_factory=dict)
    n_runs: int = 0
    last_finished_run: int = 0  # Streamlit forgets the widgets that this run did not draw.

    def clear(self) -> None:
        self.actions.clear()
        self.editors.clear()


def current_visit() -> Visit:
    visit: Visit = st.session_state["visit"]
    return visit


def page_state() -> PageState:
    state: PageState = st.session_state["page"]
    return state


def preferences() -> dict[str, Any]:
    """Choices that affect one panel only. They outlast page switches."""
    remembered: dict[str, Any] = st.session_state.setdefault("preferences", {})
    return remembered


def callback(name: str, action: Callable[[], object]) -> Callable[[], None]:
    """A callback that runs the latest `action` of that name, and shows it if it is refused.

    Streamlit keeps the callback of every widget that it has ever drawn, and each new figure is a
    new widget. A callback that held its action would keep every old model in memory.
    """
    page_state().actions[name] = action
    return partial(_run, name)


def _run(name: str) -> None:
    if action := page_state().actions.get(name):
        current_visit().attempt(action)
