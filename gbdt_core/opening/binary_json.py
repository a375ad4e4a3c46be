"""Universal Binary JSON, as XGBoost writes it. Typed lists become arrays in one step."""

import io
from typing import Any

import numpy as np

from gbdt_core.model.stored_trees import require

_NUMBERS = {b"i": "i1", b"U": "u1", b"I": ">i2", b"l": ">i4", b"L": ">i8", b"d": ">f4", b"D": ">f8"}
_CONSTANTS = {b"Z": None, b"T": True, b"F": False}


def parse(content: bytes) -> Any:
    """Raises ValueError or LookupError if it is malformed."""
    stream = io.BytesIO(content)

    def take(size: int) -> bytes:
        require(0 <= size <= len(content) - stream.tell())
        return stream.read(size)

    def is_next(marker: bytes) -> bool:
        return content.startswith(marker, stream.tell()) and bool(take(1))

    def numbers(marker: bytes, count: int) -> np.ndarray:
        kind = np.dtype(_NUMBERS[marker])
        return np.frombuffer(take(count * kind.itemsize), kind)

    def length() -> int:
        return int(numbers(take(1), 1)[0])

    def value() -> Any:
        marker = take(1)
        if marker == b"S":
            return take(length()).decode()
        if marker == b"{":
            members = {}
            while not is_next(b"}"):
                key = take(length()).decode()
                members[key] = value()
            return members
        if marker != b"[":
            return _CONSTANTS[marker] if marker in _CONSTANTS else numbers(marker, 1).item()
        if is_next(b"$"):
            kind = take(1)
            require(is_next(b"#"))
            return numbers(kind, length())
        if is_next(b"#"):
            return [value() for _ in range(length())]
        items = []
        while not is_next(b"]"):
            items.append(value())
        return items

    return value()
