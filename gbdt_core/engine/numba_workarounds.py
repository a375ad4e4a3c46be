"""How kernels are compiled, and all that works around numba. No other file imports it."""

import ctypes
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# numba notices edits to a kernel's own file only, not to the kernels that it calls.
_SOURCE_STAMP = zlib.crc32(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
)


def _compiler(**options: object) -> Callable[[Function], Function]:
    def compile_lazily(function: Function) -> Function:
        function.__qualname__ += f"_{_SOURCE_STAMP:x}"
        # Never parallel=True: without OpenMP it aborts the process when two visitors train.
        decorate = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)
        compiled = decorate(function)
        with suppress(RuntimeError):  # If no folder is writable, each process compiles for itself.
            compiled.enable_caching()
        return cast(Function, compiled)

    return compile_lazily


# Counting references to array views would cost more than searching a small node does.
kernel = _compiler(_nrt=False)
# Only kernels may call the next three. An entry from Python takes long to compile.
# Left unsaid, `forceinline` is inherited from the first caller, and hot loops lose registers.
inner_kernel = _compiler(_nrt=False, no_cpython_wrapper=True, forceinline=False)
inlined_kernel = _compiler(_nrt=False, no_cpython_wrapper=True, forceinline=True)
# Pasted into its caller as source. Without reference counts, nothing else can return a view.
# And numba optimises a kernel again for each level of callers, so a level less compiles sooner.
pasted_kernel = _compiler(_nrt=False, inline="always")
summing_kernel = _compiler(_nrt=False, fastmath={"reassoc"})  # May add in any order.
allocating_kernel = _compiler(_nrt=True)
# Plain numpy when Python calls it, and compiled when a kernel does.
shared_with_numpy: Callable[[Function], Function] = register_jitable


def is_compiled(function: Any) -> bool:
    return bool(function.signatures)


def compile_now(function: Any, *arguments: object) -> None:
    """numba compiles in the thread that calls first, and a daemon can be cut off halfway."""
    function.compile(tuple(map(numba.typeof, arguments)))


def _row_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array_type = signature.args[0]
    array = context.make_array(array_type)(context, builder, arguments[0])
    row = context.cast(builder, arguments[1], signature.args[1], types.intp)
    first_column = context.get_constant(types.intp, 0)
    return cgutils.get_item_pointer(context, builder, array_type, array, [row, first_column])


def _add_to_row(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    row_type = ir.VectorType(ir.IntType(64), len(arguments) - 2)
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    address = builder.gep(builder.bitcast(array.data, row_type.as_pointer()), [index])
    terms = ir.Constant(row_type, None)
    for lane, value in enumerate(arguments[2:]):
        terms = builder.insert_element(terms, value, ir.IntType(32)(lane))
    builder.store(builder.add(builder.load(address, align=8), terms), address, align=8)


@intrinsic
def _add_pair(_typing: Any, pairs: Any, row: Any, first: Any, second: Any) -> Any:
    return types.void(pairs, row, types.int64, types.int64), _add_to_row


@intrinsic
def _add_four(_typing: Any, fours: Any, row: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    return types.void(fours, row, *[types.int64] * 4), _add_to_row


@intrinsic
def _prefetch_row(_typing: Any, matrix: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _row_address(context, builder, signature, arguments)
        flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # read, keep close, data
        call_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t] + [ir.IntType(32)] * 3)
        call = cgutils.get_or_insert_function(builder.module, call_type, "llvm.prefetch.p0")
        builder.call(call, [builder.bitcast(address, cgutils.voidptr_t), *flags])

    return types.void(matrix, row), generate


@intrinsic
def _rarely(_typing: Any, condition: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bit = ir.IntType(1)
        call_type = ir.FunctionType(bit, [bit, bit])
        call = cgutils.get_or_insert_function(builder.module, call_type, "llvm.expect.i1")
        return builder.call(call, [arguments[0], bit(0)])

    return types.boolean(types.boolean), generate


@intrinsic
def _array_at(_typing: Any, address: Any, length: Any, kind: Any) -> Any:
    array_type = types.Array(kind.instance_type, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(array_type)(context, builder)
        data = builder.inttoptr(arguments[0], array.data.type)
        size = context.get_constant(types.intp, array_type.dtype.bitwidth // 8)
        context.populate_array(
            array, data=data, shape=[arguments[1]], strides=[size], itemsize=size, meminfo=None
        )
        return array._getvalue()

    return array_type(types.uintp, types.intp, kind), generate


# In a kernel, int() leaves a number unsigned, and mixing signs would give a float.
# It also spares a kernel that is passed a constant from being compiled again for that value.
signed = cast(Callable[[Any], int], np.int64)
# rarely(condition) is the condition. It keeps the compiler from computing both outcomes.
rarely: Any = _rarely
# add_pair(pairs, row, a, b) is `pairs[row] += (a, b)` on a C-ordered int64 array, in one addition.
add_pair: Any = _add_pair
add_four: Any = _add_four  # The same for rows of four.
# prefetch_row(matrix, row) asks the processor to start loading a row that is needed soon.
prefetch_row: Any = _prefetch_row
# array_at(address, length, kind) lets a running kernel read an array that another thread holds.
# numba's own `carray` needs reference counts.
array_at: Any = _array_at


def _python_api(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.PYFUNCTYPE(result, *arguments)((name, ctypes.pythonapi))


class KernelLock:
    """A lock, held from the start, that kernels use by its `address`.

    numba has no locks. Those of Python's C API need no GIL, and a thread that waits on one sleeps.
    """

    _allocate = _python_api("PyThread_allocate_lock", ctypes.c_void_p)
    _acquire = _python_api("PyThread_acquire_lock", ctypes.c_int, ctypes.c_void_p, ctypes.c_int)
    _release = _python_api("PyThread_release_lock", None, ctypes.c_void_p)
    _free = _python_api("PyThread_free_lock", None, ctypes.c_void_p)

    def __init__(self) -> None:
        self.address: int = self._allocate()
        self._acquire(self.address, 0)

    def release(self) -> None:
        self._release(self.address)

    def __del__(self) -> None:
        self._free(self.address)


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
