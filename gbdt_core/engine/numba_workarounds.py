"""How kernels are compiled, and the three compiler features that numba does not expose."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

# numba notices edits to a kernel's own file only, not to the kernels that it calls.
_SOURCE_STAMP = zlib.crc32(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
)


def _compiler(**options: object) -> Callable[[Function], Function]:
    def compile_lazily(function: Function) -> Function:
        function.__qualname__ += f"_{_SOURCE_STAMP:x}"
        # Never parallel=True: without OpenMP it aborts the process when two visitors train.
        compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
        with suppress(RuntimeError):  # If no folder is writable, each process compiles for itself.
            compiled.enable_caching()
        return cast(Function, compiled)

    return compile_lazily


# Counting references to array views would cost more than searching a small node does.
kernel = _compiler(_nrt=False)
inlined_kernel = _compiler(_nrt=False, forceinline=True, no_cpython_wrapper=True)
# Without reference counts, a view can be returned only by pasting the function into its caller.
view_kernel = _compiler(_nrt=False, inline="always")
summing_kernel = _compiler(_nrt=False, fastmath={"reassoc"})  # May add in any order.
allocating_kernel = _compiler(_nrt=True)


def _row_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array_type = signature.args[0]
    array = context.make_array(array_type)(context, builder, arguments[0])
    row = context.cast(builder, arguments[1], signature.args[1], types.intp)
    first_column = context.get_constant(types.intp, 0)
    return cgutils.get_item_pointer(context, builder, array_type, array, [row, first_column])


@intrinsic
def _add_pair(_typing: Any, pairs: Any, row: Any, first: Any, second: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(pairs)(context, builder, arguments[0])
        pair_type = ir.VectorType(ir.IntType(64), 2)
        index = context.cast(builder, arguments[1], row, types.intp)
        address = builder.gep(builder.bitcast(array.data, pair_type.as_pointer()), [index])
        pair = ir.Constant(pair_type, None)
        for lane, value in enumerate(arguments[2:]):
            pair = builder.insert_element(pair, value, ir.IntType(32)(lane))
        builder.store(builder.add(builder.load(address, align=8), pair), address, align=8)

    return types.void(pairs, row, types.int64, types.int64), generate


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


# In a kernel, int() leaves a number unsigned, and mixing signs would give a float.
signed = cast(Callable[[Any], int], np.int64)
# rarely(condition) is the condition. It keeps the compiler from computing both outcomes.
rarely: Any = _rarely
# add_pair(pairs, row, a, b) is `pairs[row] += (a, b)` on a C-ordered int64 array, in one addition.
add_pair: Any = _add_pair
# prefetch_row(matrix, row) asks the processor to start loading a row that is needed soon.
prefetch_row: Any = _prefetch_row
