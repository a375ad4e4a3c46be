"""Show long training. Streamlit stops a script only when it draws, so this also gives way."""

import time
from collections.abc import Callable

import streamlit as st

from gbdt_core.engine.numba_workarounds.compiling import cache_is_ready
from gbdt_core.model import waking
from gbdt_core.settings import Settings
from gbdt_core.ui.state import memory_budget
from gbdt_core.ui.state.session import current_visit
from gbdt_core.wording.messages import _

_QUIET_SECONDS, _PROGRESS_SECONDS, _WAIT_SECONDS = 0.3, 0.1, 1


class Progress:
    def __init__(self, settings: Settings) -> None:
        self._slot, self._n_trees = st.session_state["status"], settings.n_trees
        self._due, self._is_shown = time.monotonic() + _QUIET_SECONDS, False
        self._has_turn = False

    def __enter__(self) -> Callable[[int], None]:
        n_cells = current_visit().project.source.frame.size
        while waking.must_wait(n_cells):  # Drawing is what lets a newer rerun stop this one.
            self._slot.info(
                _("Getting ready: the engine is compiled once, which takes a few seconds.")
            )
            self._is_shown = True
            if cache_is_ready.wait(_WAIT_SECONDS):
                break
        return self._on_round

    def _on_round(self, number: int) -> None:
        if time.monotonic() > self._due:
            self._wait_for_memory()
            text = _("Training round {number:,} of {count:,}", number=number, count=self._n_trees)
            self._slot.progress(number / self._n_trees, text)
            self._due, self._is_shown = time.monotonic() + _PROGRESS_SECONDS, True

    def _wait_for_memory(self) -> None:
        while not (memory_budget.make_room(current_visit().limits) or self._has_turn):
            self._has_turn = memory_budget.turns.acquire(timeout=_WAIT_SECONDS)
            if not self._has_turn:  # Drawing is also what lets a newer rerun stop this one.
                self._slot.info(_("The server is busy. Training goes on in a moment."))

    def __exit__(self, kind: type | None, *details: object) -> None:
        if self._has_turn:
            memory_budget.turns.release()
        if self._is_shown and kind is None:
            self._slot.empty()
