"""Give memory back when a visitor leaves.

Streamlit keeps a disconnected session until some later visitor displaces it. Its models need not
wait for that, since they can be rebuilt if the visitor does come back.
"""

import ctypes
import gc
import sys
import threading

import pyarrow as pa
import streamlit as st

from gbdt_core.ui.state import Visit
from gbdt_core.ui.workbench import Workbench

_TIDY_DELAY_SECONDS = 3  # A class leaves together, and one pass serves them all.
_tidying = threading.Lock()


def _tidy() -> None:
    _tidying.release()
    gc.collect()
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _release(visit: Visit) -> None:
    visit.bench = Workbench(visit.limits)
    if _tidying.acquire(blocking=False):
        timer = threading.Timer(_TIDY_DELAY_SECONDS, _tidy)
        timer.daemon = True
        timer.start()


@st.cache_resource(scope="session", on_release=_release, show_spinner=False)
def watch(_visit: Visit) -> Visit:
    """A session's cache is the one thing that Streamlit releases on a disconnect."""
    return _visit
