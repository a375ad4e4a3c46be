"""How numbers are written."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gbdt_core.wording.messages import _

HUGE_LOSS = 1e9  # From here on, losses are written with an exponent.
_TINY = 1e-5  # And so is everything below this.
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
        return _("blank") if math.isnan(value) else str(value)
    if value and not _TINY <= abs(value) < 1e15:
        return f"{value:.{4 + extra_digits}g}"
    return fixed(value, max(usual_decimals(value), least_decimals) + extra_digits)


def significant(value: float, digits: int) -> str:
    """To that many digits, or fewer if they already give the very same float."""
    nearest = float(f"{value:.{digits}g}")
    if nearest and not _TINY <= abs(nearest) < 1e15:
        return repr(nearest)
    return f"{nearest + 0.0:{',' if abs(nearest) >= 1e4 else ''}}".removesuffix(".0")


@dataclass(frozen=True)
class ColumnFormat:
    """One way to write all numbers of a column."""

    decimals: int
    has_exponent: bool = False
    is_grouped: bool = False  # In thousands.

    def shown(self, values: np.ndarray) -> np.ndarray:
        return values if self.has_exponent else rounded(values, self.decimals)

    @property
    def pattern(self) -> str:
        """For `format`, and after a % for printf."""
        return f"{',' * self.is_grouped}.{self.decimals}{'e' if self.has_exponent else 'f'}"

    def texts(self, values: np.ndarray) -> list[str]:
        shown = self.shown(values).tolist()
        return ["" if math.isnan(value) else format(value, self.pattern) for value in shown]


@dataclass(frozen=True)
class Notation:
    """Writes one model's numbers, with enough digits to tell its targets apart."""

    least_decimals: int = 0
    noise: float = 1e-12  # Anything smaller is rounding error, and is written as 0.

    @classmethod
    def for_targets(cls, targets: np.ndarray) -> "Notation":
        spread = float(np.ptp(targets))
        decimals = 3 - math.floor(math.log10(spread)) if spread else 0
        return cls(
            min(max(decimals, 0), 12), max(2e-15 * float(np.abs(targets).max()), 1e-13 * spread)
        )

    def telling_apart(self, values: np.ndarray) -> "Notation":
        """For values whose differences matter, however small late rounds have made them."""
        spread = float(np.ptp(values)) or float(np.abs(values).max())
        return replace(self, noise=min(self.noise, 1e-9 * spread))

    @property
    def loss_noise(self) -> float:
        """Split losses are sums of squares, and so is their rounding error."""
        return 100 * self.noise**2

    def short(self, value: float, extra_digits: int = 0) -> str:
        return number(0.0 if abs(value) < self.noise else value, extra_digits, self.least_decimals)

    def long(self, value: float) -> str:
        return self.short(value, _WORKING_DIGITS)

    def loss(self, value: float, extra_digits: int = 0) -> str:
        if abs(value) >= HUGE_LOSS:
            return f"{value:.{5 + extra_digits}e}"
        return number(0.0 if abs(value) < self.loss_noise else value, extra_digits)

    def long_loss(self, value: float) -> str:
        return self.loss(value, _WORKING_DIGITS)

    def column(self, values: np.ndarray, extra_digits: int = 0) -> ColumnFormat:
        """With no more decimals than the column needs."""
        values = values[np.isfinite(values) & (np.abs(values) > self.noise)]
        if not len(values):
            return ColumnFormat(0)
        if not _TINY <= np.abs(values).max() < 1e15:
            return ColumnFormat(3 + extra_digits, has_exponent=True)
        typical = max(float(np.quantile(np.abs(values), 0.75)), _TINY)
        most = max(usual_decimals(typical), self.least_decimals, 0) + extra_digits
        exact = 10.0 ** -(most + 3)
        enough = (each for each in range(most) if np.abs(values.round(each) - values).max() < exact)
        return ColumnFormat(next(enough, most), is_grouped=bool(np.abs(values).max() >= 1e4))

    def loss_column(self, losses: np.ndarray, gap: float, extra_digits: int) -> ColumnFormat:
        """With enough digits to show a difference of `gap`, if that is above 0."""
        usual = Notation(noise=self.loss_noise).column(losses, extra_digits)
        largest = float(np.abs(losses).max())
        if largest >= HUGE_LOSS:
            usual = ColumnFormat(5 + extra_digits, has_exponent=True)
        if gap <= 0 or largest <= self.loss_noise:
            return usual
        unit = 10.0 ** math.floor(math.log10(largest)) if usual.has_exponent else 1
        needed = math.ceil(-math.log10(gap / unit))
        return replace(usual, decimals=max(usual.decimals, min(needed, usual.decimals + 6)))
