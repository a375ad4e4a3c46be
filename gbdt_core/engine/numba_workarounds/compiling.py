"""The kinds of kernel, and how they are compiled and cached."""

import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.types.functions import Function as FunctionType
from numba.core.typing.templates import infer_global, make_intrinsic_template
from numba.extending import register_jitable

from gbdt_core.engine.numba_workarounds.interpreting import interpret, is_small

Function = TypeVar("Function", bound=Callable[..., Any])

cache_is_ready = threading.Event()  # Cleared while another process fills the cache.
cache_is_ready.set()

# numba notices edits to a kernel's own file only, not to the kernels that it calls.
_SOURCE_STAMP = zlib.crc32(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
)


class _Kernel:
    """To numba it is the compiled function. To an interpreted kernel it is the Python one."""

    def __init__(self, function: Callable[..., Any], options: dict[str, object]) -> None:
        function.__qualname__ += f"_{_SOURCE_STAMP:x}"
        # Never parallel=True: without OpenMP it aborts the process when two visitors train.
        decorate = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)
        self.compiled = decorate(function)
        with suppress(RuntimeError):  # If no folder is writable, each process compiles for itself.
            self.compiled.enable_caching()
        self._numba_type_ = self.compiled._numba_type_
        self.py_func, self.targetoptions = function, self.compiled.targetoptions  # For pasting.

    def __call__(self, *arguments: Any) -> Any:
        return self.py_func(*arguments)


class _Entry(_Kernel):
    """One that Python calls. Until the cache is ready, a small call is interpreted."""

    def __call__(self, *arguments: Any) -> Any:
        if not self.compiled.overloads:
            if not cache_is_ready.is_set() and is_small(arguments):
                return interpret(self.py_func, arguments)
            cache_is_ready.wait()
        return self.compiled(*arguments)


def _compiler(kind: type[_Kernel], **options: object) -> Callable[[Function], Function]:
    def compile_lazily(function: Function) -> Function:
        # Counting references to array views would cost more than searching a small node does.
        return cast(Function, kind(function, {"_nrt": False, **options}))

    return compile_lazily


_ANY_ORDER: Any = {"fastmath": {"reassoc"}}
kernel = _compiler(_Entry)
summing_kernel = _compiler(_Entry, **_ANY_ORDER)
# Only kernels may call the rest. An entry from Python takes long to compile.
# Left unsaid, `forceinline` is inherited from the first caller, and hot loops lose registers.
inner_kernel = _compiler(_Kernel, no_cpython_wrapper=True, forceinline=False)
inner_summing_kernel = _compiler(_Kernel, no_cpython_wrapper=True, forceinline=False, **_ANY_ORDER)
inlined_kernel = _compiler(_Kernel, no_cpython_wrapper=True, forceinline=True)
# Pasted into its caller as source. Without reference counts, nothing else can return a view.
# And numba optimises a kernel again for each level of callers, so a level less compiles sooner.
pasted_kernel = _compiler(_Kernel, inline="always")
# Plain numpy when Python calls it, and compiled when a kernel does.
shared_with_numpy: Callable[[Function], Function] = register_jitable


def compiled_as(intrinsic: Callable[..., Any]) -> Callable[[Function], Function]:
    """A kernel that calls the function gets the intrinsic's code instead, unless interpreted."""

    def register(function: Function) -> Function:
        template = make_intrinsic_template(function, intrinsic, function.__name__, kwargs={})
        infer_global(function, FunctionType(template))
        return function

    return register


def is_compiled(function: Any) -> bool:
    return bool(function.compiled.overloads)


def is_missing_from_cache(function: Any) -> bool:
    """For this processor. False if there is nowhere to cache it."""
    files = getattr(function.compiled._cache, "_cache_file", None)
    processor = function.compiled.targetctx.codegen().magic_tuple()
    return files is not None and not any(processor in key for key in files._load_index())


def compile_now(function: Any, *arguments: object) -> None:
    """numba compiles in the thread that calls first, and a daemon can be cut off halfway."""
    function.compiled.compile(tuple(map(numba.typeof, arguments)))


def plain_array(values: np.ndarray) -> np.ndarray:
    """A kernel is compiled again for each other layout or kind, and for a read-only array."""
    plain = np.ascontiguousarray(values, float)
    return plain if plain.flags.writeable else plain.copy()
