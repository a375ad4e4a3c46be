"""What the package raises and warns."""

import warnings
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message is plain text that can be shown as it is."""


class InputWarning(UserWarning):
    """Input that was used, but not quite as it came."""


def warn(notices: Iterable[str]) -> None:
    """Raise notices as warnings at the line that called the public function."""
    for notice in notices:
        warnings.warn(notice, InputWarning, stacklevel=3)
