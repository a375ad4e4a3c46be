"""Run a kernel's own source as plain Python, so that a small table need not wait for numba."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

_MOST_CELLS = 1000  # Python is some thousand times slower.


def is_small(arguments: Iterable[Any]) -> bool:
    """A pinned tuple is room to work in, and does not count."""
    return all(
        is_small(each) if isinstance(each, tuple) else getattr(each, "size", 0) <= _MOST_CELLS
        for each in arguments
    )


def interpret(function: Callable[..., Any], arguments: Iterable[Any]) -> Any:
    with np.errstate(all="ignore"):  # Kernels divide by zero and overflow without a word.
        return function(*map(_with_attributes, arguments))


def _with_attributes(argument: Any) -> Any:
    """In a kernel, a record's fields are attributes."""
    if isinstance(argument, np.ndarray) and argument.dtype.names:
        return argument.view((np.record, argument.dtype))
    if hasattr(argument, "_make"):
        return argument._make(map(_with_attributes, argument))
    return argument
