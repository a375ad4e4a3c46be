"""What a setting or a part of the view may be, and how an address spells it."""

from collections.abc import Collection
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any

from gbdt_core.errors import InputError
from gbdt_core.wording.messages import N_, _, listed, quoted


@dataclass(frozen=True)
class Spec:
    link_key: str = ""
    label: str = ""
    help: str = ""
    low: float = 0
    high: float = 0
    whole: bool = False
    choices: Collection[str] = ()
    optional: bool = False
    most_items: int = 0  # If set, the value is a tuple of up to this many.

    def check(self, value: object, called: str) -> Any:
        """Return the value as a plain Python one, or refuse it under the name `called`."""
        if value is None and self.optional:
            return None
        if not self.most_items:
            return self._check_one(value, called)
        if not isinstance(value, list | tuple) or len(value) > self.most_items:
            message = N_("{name} must be a list of up to {count} values.")
            raise InputError(_(message, name=called, count=self.most_items))
        return tuple(self._check_one(item, called) for item in value)

    def _check_one(self, value: object, called: str) -> Any:
        if self.choices:
            if isinstance(value, str) and value in self.choices:
                return value
            message = N_("{name} must be one of {choices}, not {value}.")
            raise InputError(
                _(message, name=called, choices=listed([*self.choices]), value=quoted(value))
            )
        if isinstance(value, Real) and not isinstance(value, bool):
            number: Any = value
            if self.low <= number <= self.high and not (self.whole and number % 1):
                return int(number) if self.whole else float(number)
        message = (
            N_("{name} must be a whole number from {low:,} to {high:,}, not {value}.")
            if self.whole
            else N_("{name} must be a number from {low:,} to {high:,}, not {value}.")
        )
        raise InputError(_(message, name=called, low=self.low, high=self.high, value=quoted(value)))

    def parse(self, text: str) -> Any:
        """Read the value from an address."""
        if text == "none" and (self.optional or self.most_items):
            return None if self.optional else ()
        items = [_number_or_word(item) for item in text.split("~")]
        return self.check(items if self.most_items else _number_or_word(text), self.link_key)

    def spell(self, value: Any) -> str:
        items = value if self.most_items else [value]
        return "~".join(str(item).lower().removesuffix(".0") for item in items) or "none"


def _number_or_word(text: str) -> object:
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        return text


def described(default: Any, link_key: str, **description: Any) -> Any:
    """A dataclass field that carries its `Spec`."""
    spec = Spec(link_key, **{"optional": default is None, **description})
    return field(default=default, metadata={"spec": spec})


def specs_of(described_class: Any) -> dict[str, Spec]:
    return {item.name: item.metadata["spec"] for item in fields(described_class)}
