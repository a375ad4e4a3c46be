"""Processor instructions that numba has no words for."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from gbdt_core.engine.numba_workarounds.compiling import compiled_as

LANES = 16


def _add_to_row(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    row_type = ir.VectorType(ir.IntType(64), len(arguments) - 2)
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    address = builder.gep(builder.bitcast(array.data, row_type.as_pointer()), [index])
    terms = ir.Constant(row_type, None)
    for lane, value in enumerate(arguments[2:]):
        terms = builder.insert_element(terms, value, ir.IntType(32)(lane))
    builder.store(builder.add(builder.load(address, align=8), terms), address, align=8)


def _add_pair(_typing: Any, pairs: Any, row: Any, first: Any, second: Any) -> Any:
    return types.void(pairs, row, types.int64, types.int64), _add_to_row


def _add_four(_typing: Any, fours: Any, row: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    return types.void(fours, row, *[types.int64] * 4), _add_to_row


def _prefetch(_typing: Any, array: Any, indexes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0])
        given = zip(cgutils.unpack_tuple(builder, arguments[1]), indexes, strict=True)
        place = [context.cast(builder, value, kind, types.intp) for value, kind in given]
        address = cgutils.get_item_pointer(context, builder, array, data, place)
        flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # read, keep close, data
        call_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t] + [ir.IntType(32)] * 3)
        call = cgutils.get_or_insert_function(builder.module, call_type, "llvm.prefetch.p0")
        builder.call(call, [builder.bitcast(address, cgutils.voidptr_t), *flags])

    return types.void(array, indexes), generate


def _rarely(_typing: Any, condition: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bit = ir.IntType(1)
        call_type = ir.FunctionType(bit, [bit, bit])
        call = cgutils.get_or_insert_function(builder.module, call_type, "llvm.expect.i1")
        return builder.call(call, [arguments[0], bit(0)])

    return types.boolean(types.boolean), generate


def _count_below(_typing: Any, values: Any, start: Any, floor: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        lanes = ir.VectorType(ir.DoubleType(), LANES)
        address = builder.bitcast(builder.gep(array.data, [arguments[1]]), lanes.as_pointer())
        floors = ir.Constant(lanes, None)
        for lane in range(LANES):
            floors = builder.insert_element(floors, arguments[2], ir.IntType(32)(lane))
        reaches = builder.fcmp_ordered(">=", builder.load(address, align=8), floors)
        count = builder.cttz(builder.bitcast(reaches, ir.IntType(LANES)), cgutils.false_bit)
        return builder.zext(count, cgutils.intp_t)

    return types.intp(values, types.intp, types.float64), generate


# In a kernel, int() leaves a number unsigned, and mixing signs would give a float.
# It also spares a kernel that is passed a constant from being compiled again for that value.
signed = cast(Callable[[Any], int], np.int64)
# An index that cannot be negative needs no check for counting from the end.
unsigned = cast(Callable[[Any], int], np.uint64)


@compiled_as(_rarely)
def rarely(condition: Any) -> Any:
    """Keeps the compiler from computing both outcomes."""
    return condition


@compiled_as(_add_pair)
def add_pair(pairs: np.ndarray, row: Any, first: Any, second: Any) -> None:
    """One addition. The array is of C-ordered int64."""
    pairs[row] += (first, second)


@compiled_as(_add_four)
def add_four(fours: np.ndarray, row: Any, a: Any, b: Any, c: Any, d: Any) -> None:
    fours[row] += (a, b, c, d)


@compiled_as(_prefetch)
def prefetch(array: np.ndarray, indexes: tuple[Any, ...]) -> None:
    """Asks the processor to start loading a cell that is needed soon."""


@compiled_as(_count_below)
def count_below(values: np.ndarray, start: int, floor: float) -> int:
    """One comparison of LANES values, which must all exist."""
    return next((lane for lane in range(LANES) if values[start + lane] >= floor), LANES)
