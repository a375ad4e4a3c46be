"""Each workaround does its job."""

import os
import shutil
import subprocess
import sys
import threading
import time

import numba
import numpy as np
import pytest

from gbdt_core.engine import numba_workarounds
from gbdt_core.engine.numba_workarounds import (
    KernelLock,
    acquire,
    add_pair,
    allocating_kernel,
    array_at,
    compile_now,
    inlined_kernel,
    inner_kernel,
    kernel,
    pasted_kernel,
    prefetch_row,
    rarely,
    release,
    signed,
    try_acquire,
)

CALLEE = "from numba_workarounds import kernel\n@kernel\ndef callee(): return {}\n"
CALLER = """
from callee import callee, kernel
@kernel
def caller(): return callee()
print(caller(), "cached" if caller.stats.cache_hits else "compiled")
"""


@pytest.fixture
def tiny_engine(tmp_path):
    """Runs a kernel that calls one in another file, in a new process."""
    shutil.copy(numba_workarounds.__file__, tmp_path)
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


@pytest.mark.parametrize(("kind", "counts"), [(kernel, False), (allocating_kernel, True)])
def test_only_allocating_kernels_count_references(kind, counts):
    same = uncached(lambda values: values, kind)
    same(np.zeros(3))
    assert ("@NRT_incref" in code_of(same)) == counts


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
def test_compile_now_builds_only_the_entries_that_are_needed(kind, has_entry):
    double = uncached(lambda number: 2 * number, kind)
    compile_now(double, 1)
    assert ("@_ZN7cpython" in code_of(double)) == has_entry
    assert "@cfunc." not in code_of(double)


def test_an_inner_kernel_is_not_inlined_just_because_its_caller_is():
    callee = uncached(lambda number: 2 * number, inner_kernel)
    caller = uncached(lambda number: callee(number), inlined_kernel)
    compile_now(caller, 1)
    assert "alwaysinline" in code_of(caller)
    assert "alwaysinline" not in code_of(callee)


def test_add_pair_is_one_addition_without_a_carry():
    pairs = np.array([[1, 2], [-1, 4], [5, 6]])
    add = uncached(lambda pairs, row, first, second: add_pair(pairs, row, first, second))
    add(pairs, np.uint16(1), 1, 2**40)
    assert pairs.tolist() == [[1, 2], [0, 2**40 + 4], [5, 6]]
    assert "add <2 x i64>" in code_of(add)


def test_prefetch_row_reaches_the_compiled_code():
    fetch = uncached(lambda matrix, row: prefetch_row(matrix, row))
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


def test_array_at_reads_the_array_that_lies_there():
    values = np.array([3, 1, 4, 1, 5], np.uint32)
    add_up = uncached(lambda address, length: array_at(address, length, np.uint32).sum())
    assert add_up(np.uintp(values[1:].ctypes.data), 3) == 6


def test_a_kernel_lock_starts_held_and_is_taken_once():
    lock, take = KernelLock(), uncached(lambda lock: try_acquire(lock))
    assert not take(lock.address)
    uncached(lambda lock: release(lock))(lock.address)
    assert [take(lock.address), take(lock.address)] == [True, False]


def test_a_kernel_that_waits_for_a_lock_sleeps():
    lock, wait = KernelLock(), uncached(lambda lock: acquire(lock))
    compile_now(wait, lock.address)
    threading.Timer(0.3, lock.release).start()
    clock, processor = time.perf_counter(), time.thread_time()
    wait(lock.address)
    assert time.perf_counter() - clock > 0.1 > time.thread_time() - processor
