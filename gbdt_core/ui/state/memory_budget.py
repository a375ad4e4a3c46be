"""One memory budget for all visitors. What can be rebuilt goes first, and tables never do."""

import threading
import weakref
from typing import Protocol

import psutil

from gbdt_core.errors import InputError
from gbdt_core.limits import Limits
from gbdt_core.ui.state.memory_release import return_what_is_free
from gbdt_core.wording.messages import _

# Of the budget. The rest is for the work in hand, such as an upload that is being read.
_RESTING_SHARE, _TABLES_SHARE = 0.7, 0.2
_TABLE_BYTES_PER_FILE_BYTE = 8

# When memory is tight, only those with a turn go on training.
turns = threading.Semaphore(2)


class Holder(Protocol):
    @property
    def table_bytes(self) -> int: ...

    def drop_derived(self) -> None: ...


_lock = threading.RLock()
# Whether each has something to drop and is not using it. The least recently active come first.
_holders: weakref.WeakKeyDictionary[Holder, bool] = weakref.WeakKeyDictionary()


def note_activity(holder: Holder, is_resting: bool) -> None:
    with _lock:
        _holders.pop(holder, None)
        _holders[holder] = is_resting


def forget(holder: Holder) -> None:
    with _lock:
        _holders.pop(holder, None)


def _is_tight(limits: Limits) -> bool:
    return bool(psutil.Process().memory_info().rss > _RESTING_SHARE * limits.memory * 2**20)


def make_room(limits: Limits) -> bool:
    """Returns whether that was enough."""
    if _is_tight(limits):
        return_what_is_free()
    with _lock:
        for holder in [each for each, is_resting in _holders.items() if is_resting]:
            if not _is_tight(limits):
                break
            holder.drop_derived()
            _holders[holder] = False
            return_what_is_free()
    return not _is_tight(limits)


def admit(holder: Holder, file_bytes: int, limits: Limits) -> None:
    """Refuses a file whose table would not fit beside the other visitors'."""
    with _lock:
        others = sum(each.table_bytes for each in _holders if each is not holder)
    room = _TABLES_SHARE * limits.memory * 2**20
    if others + min(_TABLE_BYTES_PER_FILE_BYTE * file_bytes, room / 2) > room:
        raise InputError(_("The server is full. Try again later, or with a smaller file."))
    make_room(limits)
