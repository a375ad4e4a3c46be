"""Which rounds of boosting get the second core. It makes no difference to their trees."""

import math
import os
import threading
from contextlib import AbstractContextManager, nullcontext
from time import perf_counter

from gbdt_core.engine.second_core import ALONE, Sharing, start_helper

WORK_WORTH_SHARING = 5_000  # Less is done before the helper could start.
N_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_FIRST_WAIT, _LONGEST_WAIT = 4, 32
_CROWD_SECONDS = 0.05  # Longer than the gaps between another visitor's rounds.
_LEAST_STALL_SECONDS, _REST_PER_STALL = 0.0005, 20

_starting, _has_the_helper = threading.Lock(), threading.Lock()
_under_way: set["_Turn"] = set()


def turn_for(sharing: Sharing, n_cells: int) -> AbstractContextManager[None]:
    """To be entered for each round of one run."""
    if N_CORES == 1 or n_cells < WORK_WORTH_SHARING:
        return nullcontext()
    with _starting:
        start_helper()
    return _Turn(sharing)


class Trials:
    """Whether help pays. It does not if the other core is busy, or far off on a large processor.

    Now and then a round is grown the other way, which is kept if it beat the two rounds before.
    """

    def __init__(self) -> None:
        self._help_pays, self._times = True, list[float]()
        self._wait = _FIRST_WAIT

    @property
    def wants_help(self) -> bool:
        return self._help_pays != (len(self._times) == self._wait)

    def note(self, seconds: float) -> None:
        if len(self._times) < self._wait:
            self._times.append(seconds)
            return
        is_quicker = seconds < min(self._times[-2:])
        self._help_pays ^= is_quicker
        self._wait = _FIRST_WAIT if is_quicker else min(2 * self._wait, _LONGEST_WAIT)
        self._times.clear()


class _Turn:
    """There is one helper, and nobody gets it while all cores have visitors of their own."""

    crowded_until = 0.0

    def __init__(self, sharing: Sharing) -> None:
        self._least_work, self._trials, self._started = sharing.least_work, Trials(), 0.0
        self._latest = math.inf

    def __enter__(self) -> None:
        _under_way.add(self)
        if len(_under_way) >= N_CORES:
            _Turn.crowded_until = perf_counter() + _CROWD_SECONDS
        is_wanted = self._trials.wants_help and perf_counter() > _Turn.crowded_until
        if is_wanted and _has_the_helper.acquire(blocking=False):
            self._least_work[0] = WORK_WORTH_SHARING
        self._started = perf_counter()

    def __exit__(self, *details: object) -> None:
        seconds = perf_counter() - self._started
        delay, self._latest = seconds - 2 * self._latest, seconds
        self._trials.note(seconds)
        _under_way.discard(self)
        if self._least_work[0] != ALONE:
            self._least_work[0] = ALONE
            _has_the_helper.release()
            if delay > _LEAST_STALL_SECONDS:  # Another program took a core in mid-step.
                _Turn.crowded_until = perf_counter() + min(_REST_PER_STALL * delay, 1)
