"""What two running kernels need to share work: locks, and calls that can be handed over."""

import ctypes
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.types.containers import UniTuple

from gbdt_core.engine.numba_workarounds.compiling import compiled_as, inlined_kernel

Task = Any  # In a compiled kernel, the addresses of a function and of its arguments.

_TASK = UniTuple(types.intp, 2)
_TASK_FUNCTION = ir.FunctionType(ir.VoidType(), [cgutils.intp_t] * 3)


def _bind(typing: Any, function: Any, arguments: Any) -> Any:
    call = typing.resolve_function_type(function, (types.intp, types.intp, *arguments), {})

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        stored = cgutils.alloca_once_value(builder, given[1])
        entry = ir.Function(builder.module, _TASK_FUNCTION, builder.module.get_unique_name("task"))
        entry.linkage = "internal"
        body = ir.IRBuilder(entry.append_basic_block())
        address, *own = entry.args
        bound = cgutils.unpack_tuple(body, body.load(body.inttoptr(address, stored.type)))
        compiled = function.dispatcher.overloads[call.args]
        context.add_linking_libs([compiled.library])
        context.call_internal_no_propagate(body, compiled.fndesc, call, [*own, *bound])
        body.ret_void()
        addresses = [builder.ptrtoint(each, cgutils.intp_t) for each in (entry, stored)]
        return context.make_tuple(builder, _TASK, addresses)

    return _TASK(function, arguments), generate


def _run(_typing: Any, task: Any, first: Any, second: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> None:
        entry, stored = cgutils.unpack_tuple(builder, given[0])
        builder.call(builder.inttoptr(entry, _TASK_FUNCTION.as_pointer()), [stored, *given[1:]])

    return types.void(_TASK, types.intp, types.intp), generate


@compiled_as(_bind)
def bind(function: Callable[..., None], arguments: tuple[Any, ...]) -> Task:
    """Any thread can run the task, until the kernel that bound it returns.

    A compiled task loses its exceptions, NUMBA_BOUNDSCHECK's too. An interpreted one raises them.
    """
    return lambda first, second: function(first, second, *arguments)


@compiled_as(_run)
def run(task: Task, first: int, second: int) -> None:
    task(first, second)


# numba has no locks. Those of Python's C API need no GIL, and a thread that waits on one sleeps.
_allocate_lock = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_allocate_lock", ctypes.pythonapi))
_take_lock = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int)(
    ("PyThread_acquire_lock", ctypes.pythonapi)
)


def make_held_lock() -> int:
    """Kernels use it by this address. It is never freed."""
    address: int = _allocate_lock()
    _take_lock(address, 0)
    return address


# By name, because a kernel that holds a function's address cannot be cached.
_acquire_lock: Any = types.ExternalFunction(
    "PyThread_acquire_lock", types.intc(types.intp, types.intc)
)
release: Any = types.ExternalFunction("PyThread_release_lock", types.void(types.intp))


@inlined_kernel
def acquire(lock: int) -> None:
    _acquire_lock(lock, 1)


@inlined_kernel
def try_acquire(lock: int) -> bool:
    return _acquire_lock(lock, 0) != 0
