"""Give free memory back to the system."""

import ctypes
import gc
import sys
import threading
from functools import cache
from typing import Any

import pyarrow as pa

_TIDY_DELAY_SECONDS = 3  # A class leaves together, and one pass serves them all.
_MOST_ARENAS = -8  # glibc's name for that option.
_tidying = threading.Lock()
_libc: Any = ctypes.CDLL(None) if sys.platform == "linux" else None

# Every rerun has a new thread. With an arena each, none could reuse what the others have freed.
if hasattr(_libc, "mallopt"):
    _libc.mallopt(_MOST_ARENAS, 1)
    pa.set_memory_pool(pa.system_memory_pool())  # Its own pool keeps what any thread has used.


def return_what_is_free() -> None:
    pa.default_memory_pool().release_unused()
    if hasattr(_libc, "malloc_trim"):
        _libc.malloc_trim(0)


@cache
def spare_the_collector() -> None:
    """Otherwise a drag stalls for 0.1 s now and then, while it inspects every loaded library."""
    gc.freeze()


def _tidy() -> None:
    _tidying.release()
    gc.unfreeze()  # Among it is what a visitor has left.
    gc.collect()
    gc.freeze()
    return_what_is_free()


def tidy_soon() -> None:
    if _tidying.acquire(blocking=False):
        timer = threading.Timer(_TIDY_DELAY_SECONDS, _tidy)
        timer.daemon = True
        timer.start()
