"""Each workaround does its job."""

import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
import pytest

from gbdt_core.engine import numba_workarounds
from gbdt_core.engine.numba_workarounds.compiling import (
    inlined_kernel,
    inner_kernel,
    kernel,
    pasted_kernel,
)
from gbdt_core.engine.numba_workarounds.instructions import (
    add_pair,
    count_below,
    prefetch,
    rarely,
    signed,
)
from gbdt_core.engine.numba_workarounds.pinning import pinned
from gbdt_core.engine.numba_workarounds.threads import (
    acquire,
    bind,
    make_held_lock,
    release,
    run,
    try_acquire,
)

CALLEE = "from workarounds.compiling import kernel\n@kernel\ndef callee(): return {}\n"
CALLER = """
from callee import callee, kernel
@kernel
def caller(): return callee()
print(caller(), "cached" if caller.compiled.stats.cache_hits else "compiled")
"""


@pytest.fixture
def tiny_engine(tmp_path):
    """Runs a kernel that calls one in another file, in a new process."""
    (tmp_path / "workarounds").mkdir()
    shutil.copy(
        Path(numba_workarounds.__file__).with_name("compiling.py"), tmp_path / "workarounds"
    )
    (tmp_path / "caller.py").write_text(CALLER)

    def run(answer, **environment):
        (tmp_path / "callee.py").write_text(CALLEE.format(answer))
        return subprocess.check_output(
            [sys.executable, "-B", tmp_path / "caller.py"],
            env=os.environ | {"NUMBA_CACHE_DIR": ""} | environment,
            text=True,
        ).strip()

    return run


def uncached(function, like=kernel):
    """numba does not show the code of a kernel that came from its cache."""
    options = {**like(lambda: None).targetoptions}
    del options["nopython"]
    return numba.njit(**options)(function)


def code_of(compiled):
    return compiled.inspect_llvm(compiled.signatures[0])


def test_editing_a_called_kernel_recompiles_its_caller(tiny_engine):
    assert [tiny_engine(answer) for answer in (1, 1, 2)] == ["1 compiled", "1 cached", "2 compiled"]


def test_kernels_run_where_no_cache_can_be_written(tiny_engine, tmp_path):
    # A file stands where numba wants folders, which stops root too.
    (blocker := tmp_path / "__pycache__").touch()
    homes = {"XDG_CACHE_HOME": str(blocker), "HOME": str(blocker)}
    assert [tiny_engine(1, **homes) for _ in range(2)] == ["1 compiled"] * 2


def test_kernels_count_no_references():
    same, usual = uncached(lambda values: values), numba.njit(lambda values: values)
    same(np.zeros(3)), usual(np.zeros(3))
    assert ["@NRT_incref" in code_of(each) for each in (same, usual)] == [False, True]


def test_only_a_pasted_kernel_can_return_a_view():
    def first_of_tail(kind):
        tail = uncached(lambda values: values[1:], kind)
        return uncached(lambda values: tail(values)[0])(np.arange(3))

    assert first_of_tail(pasted_kernel) == 1
    with pytest.raises(numba.TypingError, match="returning of array"):
        first_of_tail(inlined_kernel)


@pytest.mark.parametrize(
    ("kind", "has_entry"), [(kernel, True), (inner_kernel, False), (inlined_kernel, False)]
)
def test_only_the_entries_that_are_needed_are_built(kind, has_entry):
    double = uncached(lambda number: 2 * number, kind)
    double.compile((numba.int64,))
    assert ("@_ZN7cpython" in code_of(double)) == has_entry
    assert "@cfunc." not in code_of(double)


def test_an_inner_kernel_is_not_inlined_just_because_its_caller_is():
    callee = uncached(lambda number: 2 * number, inner_kernel)
    caller = uncached(lambda number: callee(number), inlined_kernel)
    caller.compile((numba.int64,))
    assert "alwaysinline" in code_of(caller)
    assert "alwaysinline" not in code_of(callee)


def test_add_pair_is_one_addition_without_a_carry():
    pairs = np.array([[1, 2], [-1, 4], [5, 6]])
    add = uncached(lambda pairs, row, first, second: add_pair(pairs, row, first, second))
    add(pairs, np.uint16(1), 1, 2**40)
    assert pairs.tolist() == [[1, 2], [0, 2**40 + 4], [5, 6]]
    assert "add <2 x i64>" in code_of(add)


def test_prefetch_reaches_the_compiled_code():
    fetch = uncached(lambda matrix, row: prefetch(matrix, (row, 1)))
    fetch(np.zeros((3, 2), np.uint16), np.uint32(2))
    assert "call void @llvm.prefetch" in code_of(fetch)


def test_rarely_keeps_the_condition_and_marks_the_branch():
    @uncached
    def mend(values):
        if rarely(values[0] < 0):
            values[1] = 7

    for first, expected in [(-1, 7), (1, 0)]:
        mend(values := np.array([first, 0]))
        assert values[1] == expected
    assert '"expected"' in code_of(mend)


def test_signed_keeps_whole_numbers_whole():
    def either(convert):
        return uncached(lambda number: convert(number) if number else -1)(np.uint64(2**53 + 1))

    assert either(signed) == 2**53 + 1
    assert isinstance(either(int), float)  # Once this fails, int() will do.


@pytest.mark.parametrize("first", [0, 7, 15, 16])
def test_count_below_stops_at_the_first_value_that_reaches_the_floor(first):
    values = np.where(np.arange(20) - 2 >= first, 0.5, [np.nan, -1, 0.4, 0.4] * 5)
    count = uncached(lambda values: count_below(values, 2, 0.5))
    assert count(values) == count_below(values, 2, 0.5) == first


class Inner(NamedTuple):
    flag: bool
    numbers: np.ndarray


class Outer(NamedTuple):
    factor: float
    inner: Inner


def test_a_pinned_tuple_is_passed_as_one_address_and_shares_its_arrays():
    @uncached
    def scale(outer):
        outer.inner.numbers[1] *= outer.factor * outer.inner.flag

    scale(outer := pinned(Outer(2.5, Inner(True, np.array([1.0, 2.0])))))
    assert outer.inner.numbers.tolist() == [1, 5]
    assert code_of(scale).count("%arg.outer.") == 0


def test_a_bound_task_runs_with_its_arguments():
    @uncached
    def write(first, stop, values, number):
        values[first:stop] = number

    @uncached
    def twice(values):
        task = bind(write, (values, 7))
        run(task, 0, 1)
        run(task, 2, 4)

    twice(values := np.zeros(5))
    assert values.tolist() == [7, 0, 7, 7, 0]


def test_a_kernel_lock_starts_held_and_is_taken_once():
    lock, take = make_held_lock(), uncached(lambda lock: try_acquire(lock))
    assert not take(lock)
    uncached(lambda lock: release(lock))(lock)
    assert [take(lock), take(lock)] == [True, False]


def test_a_kernel_that_waits_for_a_lock_sleeps():
    lock, wait = make_held_lock(), uncached(lambda lock: acquire(lock))
    let_go = uncached(lambda lock: release(lock))
    let_go(lock)
    wait(lock)
    threading.Timer(0.3, let_go, [lock]).start()
    clock, processor = time.perf_counter(), time.thread_time()
    wait(lock)
    assert time.perf_counter() - clock > 0.1 > time.thread_time() - processor
