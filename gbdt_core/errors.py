"""What the package raises and warns."""

import warnings
from collections.abc import Iterable, Sequence


class InputError(ValueError):
    """Bad input. The message is plain text that can be shown as it is."""


class InputWarning(UserWarning):
    """Input that was used, but not quite as it came."""


def warn(notices: Iterable[str]) -> None:
    """Raise notices as warnings at the line that called the public function."""
    for notice in notices:
        warnings.warn(notice, InputWarning, stacklevel=3)


def shorten(text: str, most: int = 40) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def quoted(value: object) -> str:
    return f"“{shorten(str(value))}”"


def listed(items: Sequence[str], most: int = 5) -> str:
    """Join items for a sentence, counting those that do not fit."""
    if len(items) > most:
        return f"{', '.join(items[:most])} and {len(items) - most:,} more"
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
