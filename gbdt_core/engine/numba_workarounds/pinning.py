"""Pass a named tuple of arrays by its address.

numba copies every field of every array at each call, which costs more than a small node's search.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np
from numba.core import cgutils, types
from numba.core.imputils import lower_getattr_generic
from numba.core.types.containers import BaseNamedTuple
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import NativeValue, box, intrinsic, models, register_model, unbox

from gbdt_core.engine.numba_workarounds.compiling import kernel

Tuple = TypeVar("Tuple", bound=tuple[Any, ...])

_MOST_BYTES = 4096


def pinned(fields: Tuple) -> Tuple:
    """Its fields are read by name as before. A kernel cannot unpack it."""
    return cast(Tuple, _Pinned(fields))


class _Pinned:
    def __init__(self, fields: Any) -> None:
        vars(self).update(fields._asdict())
        # `_fields` keeps alive what the copy points to. `_make` and iterating are as a tuple's.
        self._fields, self._make = fields, fields._make
        self._copy = np.empty(_MOST_BYTES // 8, np.int64)
        self._address = self._copy.ctypes.data

    def __reduce__(self) -> Any:
        return _Pinned, (self._fields,)  # A copy needs an address of its own.

    def __iter__(self) -> Iterator[Any]:
        return iter(self._fields)

    @cached_property
    def _numba_type_(self) -> Any:
        return cast(Any, _copy_to).compiled(self._address, self._fields)


class _Pointer(types.Type):
    def __init__(self, fields: Any) -> None:
        self.fields = fields
        super().__init__(f"pinned {fields}")

    @property
    def key(self) -> Any:
        return self.fields

    @property
    def mangling_args(self) -> Any:
        return "pinned", [self.fields]

    def field(self, name: str) -> Any:
        """Tuples within are passed by their addresses too."""
        kind = self.fields[self.fields.fields.index(name)]
        return _Pointer(kind) if isinstance(kind, BaseNamedTuple) else kind


@register_model(_Pointer)
class _PointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, pointer: _Pointer) -> None:
        super().__init__(manager, pointer, manager[pointer.fields].get_value_type().as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):
    key = _Pointer

    def generic_resolve(self, pointer: _Pointer, name: str) -> Any:
        return pointer.field(name)


@lower_getattr_generic(_Pointer)
def _read(context: Any, builder: Any, pointer: _Pointer, address: Any, name: str) -> Any:
    place = cgutils.gep_inbounds(builder, address, 0, pointer.fields.fields.index(name))
    return place if isinstance(pointer.field(name), _Pointer) else builder.load(place)


@unbox(_Pointer)
def _unbox(pointer: _Pointer, instance: Any, caller: Any) -> Any:
    number = caller.pyapi.object_getattr_string(instance, "_address")
    address = caller.pyapi.long_as_voidptr(number)
    caller.pyapi.decref(number)
    return NativeValue(caller.builder.bitcast(address, caller.context.get_value_type(pointer)))


@box(_Pointer)
def _box(pointer: _Pointer, address: Any, caller: Any) -> Any:
    """Python gets the pointer's type, which it would take far longer to work out itself."""
    return caller.pyapi.unserialize(caller.pyapi.serialize_object(pointer))


@intrinsic
def _store(_typing: Any, address: Any, fields: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, value = arguments
        assert context.get_abi_sizeof(value.type) <= _MOST_BYTES
        pointer = builder.inttoptr(address, value.type.as_pointer())
        builder.store(value, pointer)
        return pointer

    return _Pointer(fields)(types.intp, fields), generate


@kernel
def _copy_to(address: int, fields: Any) -> Any:
    return _store(address, fields)
