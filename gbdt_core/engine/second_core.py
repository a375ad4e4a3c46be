"""Share a step of growing a tree with a helper thread.

A step is written for halves of its rows or features: `step(first, stop, ...)` does the halves in
`range(first, stop)`. The grower offers the second and does the first. If the helper has not come
by then, as on a busy machine, the offer is taken back. No result depends on who did which half.
"""

import threading
from functools import cache
from typing import NamedTuple

import numpy as np

from gbdt_core.engine.numba_workarounds.compiling import (
    compile_now,
    inlined_kernel,
    inner_kernel,
    kernel,
    shared_with_numpy,
)
from gbdt_core.engine.numba_workarounds.threads import (
    Task,
    acquire,
    make_held_lock,
    release,
    run,
    try_acquire,
)

ALONE = 2**62
_TRIES_BEFORE_SLEEP = 8_000  # About 0.2 ms. Steps follow each other sooner than a thread wakes.


class Helper(NamedTuple):
    offer: np.ndarray  # A task's two addresses.
    n_done: np.ndarray  # One number: how many tasks the helper has done.
    offered: int  # A lock, released to make an offer. Whoever acquires it does the work.
    done: int  # A lock, released when the helper has done it.


class Sharing(NamedTuple):
    helper: Helper
    # One number, in additions to a histogram. It is ALONE unless this run has the helper now.
    least_work: np.ndarray


HELPER = Helper(np.zeros(2, np.int64), np.zeros(1, np.int64), make_held_lock(), make_held_lock())


def make_sharing() -> Sharing:
    return Sharing(HELPER, np.full(1, ALONE))


@cache
def start_helper() -> None:
    compile_now(_take_offers, HELPER)
    # A daemon, which is left asleep at exit, so that it never keeps Python running.
    threading.Thread(target=_take_offers, name="second core", args=[HELPER], daemon=True).start()


@shared_with_numpy
def span(length: int, first: int, stop: int) -> tuple[int, int]:
    """Where those halves begin and end. The first is the larger, as the helper starts later."""
    return (length * first + 1) // 2, (length * stop + 1) // 2


@inlined_kernel
def share(task: Task, work: int, sharing: Sharing) -> None:
    if work < sharing.least_work[0]:
        run(task, 0, 2)
    else:
        _run_with_help(task, sharing.helper)


@inner_kernel
def _run_with_help(task: Task, helper: Helper) -> None:
    helper.offer[0], helper.offer[1] = task
    release(helper.offered)
    run(task, 0, 1)
    if try_acquire(helper.offered):
        run(task, 1, 2)
    else:
        _wait_for(helper.done)


@kernel
def _take_offers(helper: Helper) -> None:
    while True:
        _wait_for(helper.offered)
        run((helper.offer[0], helper.offer[1]), 1, 2)
        helper.n_done[0] += 1
        release(helper.done)


@inlined_kernel
def _wait_for(lock: int) -> None:
    for _ in range(_TRIES_BEFORE_SLEEP):
        if try_acquire(lock):
            return
    acquire(lock)
