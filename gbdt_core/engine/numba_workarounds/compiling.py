"""The kinds of kernel, and how they are compiled and cached."""

import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.types.functions import Function as FunctionType
from numba.core.typing.templates import infer_global, make_intrinsic_template
from numba.extending import register_jitable

from gbdt_core.engine.numba_workarounds.interpreting import interpret, is_small

Function = TypeVar("Function", bound=Callable[..., Any])

awake = threading.Event()  # Cleared while another process fills the cache.
awake.set()
# Called in a thread that is about to wait for a kernel.
before_compiling = ContextVar[Callable[[], object]]("before_compiling", default=lambda: None)

# numba notices edits to a kernel's own file only, not to the kernels that it calls.
_SOURCE_STAMP = zlib.crc32(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
)


class _Kernel:
    """To numba it is the compiled function. Only an interpreted kernel calls it from Python."""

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
    def __call__(self, *arguments: Any) -> Any:
        if not self.compiled.overloads:
            if not awake.is_set() and is_small(arguments):
                return interpret(self.py_func, arguments)
            before_compiling.get()()
            awake.wait()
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


def is_missing_from_cache(function: Any) -> bool:
    """False if there is nowhere to cache it."""
    files = getattr(function.compiled._cache, "_cache_file", None)
    return files is not None and not files._load_index()


def compile_now(function: Any, *arguments: object) -> None:
    """numba compiles in the thread that calls first, and a daemon can be cut off halfway."""
    function.compiled.compile(tuple(map(numba.typeof, arguments)))


def plain_array(values: np.ndarray) -> np.ndarray:
    """A kernel is compiled again for each other layout or kind, and for a read-only array."""
    plain = np.ascontiguousarray(values, float)
    return plain if plain.flags.writeable else plain.copy()
