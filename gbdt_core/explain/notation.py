"""How numbers are written."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from gbdt_core.model import Model

HUGE_LOSS = 1e9  # From here on, losses are written with an exponent.
_TERMS_SHOWN = 8
_WORKING_DIGITS = 2  # Formulas carry this many more digits than results do.


def usual_decimals(value: float) -> int:
    """Four decimals, fewer for large values and more for small ones."""
    magnitude = math.floor(math.log10(abs(value))) if value else 0
    return 3 - magnitude if magnitude < 0 else min(4, 5 - magnitude)


def rounded(values: Any, decimals: int) -> Any:
    """Round as a person would: 0.22275 goes up, although its float is slightly below."""
    return np.round(values + np.sign(values) * 10.0 ** -(decimals + 7), decimals) + 0.0


def fixed(value: float, decimals: int) -> str:
    decimals = max(decimals, 0)
    text = f"{rounded(value, decimals):{',' if abs(value) >= 1e4 else ''}.{decimals}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def number(value: float, extra_digits: int = 0, least_decimals: int = 0) -> str:
    if not math.isfinite(value):
        return "blank" if math.isnan(value) else str(value)
    if value and not 1e-5 <= abs(value) < 1e15:
        return f"{value:.{4 + extra_digits}g}"
    return fixed(value, max(usual_decimals(value), least_decimals) + extra_digits)


def bracketed(text: str) -> str:
    return f"({text})" if text.startswith("-") else text


def abridged(terms: list[str], count: int, joiner: str) -> str:
    """Join the first terms of `count`."""
    rest = [f"… {count - len(terms):,} more"] if count > len(terms) else []
    return joiner.join(terms + rest)


@dataclass(frozen=True)
class Worked:
    """A formula once in symbols and once with the table's numbers."""

    name: str
    symbols: str
    numbers: str
    result: str

    def __str__(self) -> str:
        return f"{self.name} = {self.numbers} = {self.result}"


@dataclass(frozen=True)
class Notation:
    """Writes one model's numbers, with enough digits to tell its targets apart."""

    least_decimals: int = 0
    noise: float = 1e-12  # Anything smaller is rounding error, and is written as 0.

    @classmethod
    def of(cls, model: Model) -> "Notation":
        if model.classes is not None:
            return cls()
        targets = model.booster.targets
        spread = float(np.ptp(targets))
        decimals = 3 - math.floor(math.log10(spread)) if spread else 0
        return cls(
            min(max(decimals, 0), 12), max(2e-15 * float(np.abs(targets).max()), 1e-13 * spread)
        )

    @property
    def loss_noise(self) -> float:
        """Split losses are sums of squares, and so is their rounding error."""
        return 100 * self.noise**2

    def short(self, value: float, extra_digits: int = 0) -> str:
        return number(0.0 if abs(value) < self.noise else value, extra_digits, self.least_decimals)

    def long(self, value: float) -> str:
        return self.short(value, _WORKING_DIGITS)

    def loss(self, value: float, extra_digits: int = 0) -> str:
        if value >= HUGE_LOSS:
            return f"{value:.{5 + extra_digits}e}"
        return number(0.0 if abs(value) < self.loss_noise else value, extra_digits)

    def term(self, value: float) -> str:
        return bracketed(self.long(value))

    def total(self, values: np.ndarray) -> str:
        if len(values) == 1 or len(values) > _TERMS_SHOWN:
            return self.term(float(values.sum()))
        return "(" + " + ".join([self.long(values[0]), *map(self.term, values[1:])]) + ")"

    def series(self, values: np.ndarray) -> str:
        """In rising order. Of a long series, only the middle is written."""
        ordered = np.sort(values)
        skipped = max(0, (len(values) - _TERMS_SHOWN + 3) // 2) * (len(values) > _TERMS_SHOWN)
        middle = [self.long(value) for value in ordered[skipped : len(values) - skipped]]
        if not skipped:
            return ", ".join(middle)
        return ", ".join([f"{skipped:,} lower …", *middle, f"… {skipped:,} higher"])

    def squares(self, values: np.ndarray) -> str:
        mean = self.term(values.mean())
        terms = [
            f"({self.long(value)} − {mean})²"
            for value in values[: len(values) if len(values) <= _TERMS_SHOWN else 2]
        ]
        return abridged(terms, len(values), " + ")

    def decimals(self, values: np.ndarray, extra_digits: int = 0) -> int:
        """One count of decimals for a whole column, and no more than it needs."""
        values = values[np.isfinite(values) & (np.abs(values) > self.noise)]
        if not len(values):
            return 0
        most = max(usual_decimals(float(np.quantile(np.abs(values), 0.75))), self.least_decimals, 0)
        most = min(most + extra_digits, 20)
        for decimals in range(most):
            if np.abs(values.round(decimals) - values).max() < 10.0 ** -(most + 3):
                return decimals
        return most
