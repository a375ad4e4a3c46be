"""Small expressions that print as symbols or as numbers, and can be worked out as printed."""

import decimal
import operator
import statistics
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import partial, reduce

import numpy as np

from gbdt_core.wording.digits import significant
from gbdt_core.wording.messages import _

Spell = Callable[[float], str]
Read = Callable[[float], Decimal]

TERMS_SHOWN = 8
SUM, PRODUCT, ATOM = range(3)  # How tightly an expression holds together.
_OPERATORS = {
    "+": (SUM, operator.add),
    "−": (SUM, operator.sub),
    "×": (PRODUCT, operator.mul),
    "/": (PRODUCT, operator.truediv),
}
_FUNCTIONS: dict[str, Callable[..., Decimal]] = {
    "ln": Decimal.ln,
    "exp": Decimal.exp,
    "sign": lambda value: value.compare(0),
    "median": lambda *values: statistics.median(values),
    "min": Decimal.min,
    "max": Decimal.max,
}
# Dividing by a number that was rounded to 0 gives NaN, which then just fails to agree.
_BY_HAND = decimal.Context(prec=40, traps=[])


class Expression(ABC):
    @abstractmethod
    def write(self, spell: Spell | None) -> tuple[str, int]:
        """The text, in symbols if there is no `spell`, and how tightly it holds together."""

    @abstractmethod
    def evaluate(self, read: Read) -> Decimal: ...

    @property
    def symbols(self) -> str:
        return self.write(None)[0]

    def __add__(self, other: "Expression") -> "Expression":
        return Operation("+", (self, other))

    def __sub__(self, other: "Expression") -> "Expression":
        return Operation("−", (self, other))

    def __mul__(self, other: "Expression") -> "Expression":
        return Operation("×", (self, other))

    def __truediv__(self, other: "Expression") -> "Expression":
        return Operation("/", (self, other))

    def __neg__(self) -> "Expression":
        return Affix("−{}", self, operator.neg)

    def squared(self) -> "Expression":
        return Affix("{}²", self, lambda value: value * value)

    def called(self, symbol: str, binding: int = ATOM) -> "Expression":
        return Named(symbol, binding, self)

    def operand(self, spell: Spell | None, binding: int, is_first: bool = False) -> str:
        text, own = self.write(spell)
        return f"({text})" if own < binding or (text[0] == "-" and not is_first) else text


@dataclass(frozen=True)
class Number(Expression):
    """A Python int is a count, and is never rounded."""

    value: float
    symbol: str = ""
    aside: str = ""

    def write(self, spell: Spell | None) -> tuple[str, int]:
        if spell is None or isinstance(self.value, int):
            return self.symbol if spell is None and self.symbol else str(self.value), ATOM
        return f"{spell(self.value)} {self.aside}".strip(), ATOM

    def evaluate(self, read: Read) -> Decimal:
        return Decimal(self.value) if isinstance(self.value, int) else read(self.value)


@dataclass(frozen=True)
class Operation(Expression):
    sign: str
    operands: tuple[Expression, ...]

    def write(self, spell: Spell | None) -> tuple[str, int]:
        binding, (first, *others) = _OPERATORS[self.sign][0], self.operands
        texts = [each.operand(spell, binding + (self.sign in "−/")) for each in others]
        return f" {self.sign} ".join([first.operand(spell, binding, True), *texts]), binding

    def evaluate(self, read: Read) -> Decimal:
        return reduce(_OPERATORS[self.sign][1], (each.evaluate(read) for each in self.operands))


@dataclass(frozen=True)
class Affix(Expression):
    template: str
    inner: Expression
    function: Callable[[Decimal], Decimal]

    def write(self, spell: Spell | None) -> tuple[str, int]:
        return self.template.format(self.inner.operand(spell, ATOM)), ATOM

    def evaluate(self, read: Read) -> Decimal:
        return self.function(self.inner.evaluate(read))


@dataclass(frozen=True)
class Call(Expression):
    name: str
    arguments: tuple[Expression, ...]
    template: str = "{}"  # Around the arguments.

    def write(self, spell: Spell | None) -> tuple[str, int]:
        arguments = ", ".join(each.write(spell)[0] for each in self.arguments)
        return f"{self.name}({self.template.format(arguments)})", ATOM

    def evaluate(self, read: Read) -> Decimal:
        return _FUNCTIONS[self.name](*(each.evaluate(read) for each in self.arguments))


@dataclass(frozen=True)
class Named(Expression):
    """Words in place of symbols, such as "mean of y"."""

    symbol: str
    binding: int
    inner: Expression

    def write(self, spell: Spell | None) -> tuple[str, int]:
        return (self.symbol, self.binding) if spell is None else self.inner.write(spell)

    def evaluate(self, read: Read) -> Decimal:
        return self.inner.evaluate(read)


def call(name: str, *arguments: Expression) -> Expression:
    return Call(name, arguments)


def added(terms: list[Expression]) -> Expression:
    return Operation("+", tuple(terms)) if len(terms) > 1 else terms[0] if terms else Number(0)


def total(values: np.ndarray, most: int = TERMS_SHOWN) -> Expression:
    """Term by term if they are few. Otherwise their sum, which is 0 if they cancel."""
    if len(values) <= most:
        return added([Number(value) for value in values.tolist()])
    whole = float(values.sum())
    return Number(whole if abs(whole) > 1e-14 * np.abs(values).sum() else 0.0)


def mean(values: np.ndarray) -> Expression:
    return total(values) / Number(len(values))


def median(values: np.ndarray) -> Expression:
    """In rising order. Of a long series, only the middle is written."""
    skipped = (len(values) - TERMS_SHOWN + 3) // 2 if len(values) > TERMS_SHOWN else 0
    middle = np.sort(values)[skipped : len(values) - skipped].tolist()
    around = _("{count:,} lower …, {middle}, … {count:,} higher", count=skipped, middle="{}")
    template = around if skipped else "{}"
    return Call("median", tuple(map(Number, middle)), template)


def squared_distances(values: np.ndarray, centre: float) -> Expression:
    """Of a long series, two terms are written, and the rest are summed."""
    n_shown = len(values) if len(values) <= TERMS_SHOWN else 2
    terms = [(Number(value) - Number(centre)).squared() for value in values[:n_shown].tolist()]
    if len(rest := values[n_shown:]):
        aside = _("[… {count:,} more rows]", count=len(rest))
        terms.append(Number(float(np.square(rest - centre).sum()), aside=aside))
    return added(terms)


@dataclass(frozen=True)
class Worked:
    """A formula once in symbols and once with the table's numbers."""

    name: str
    symbols: str
    numbers: str
    result: str

    @property
    def lead(self) -> str:
        """All that stands before the result."""
        return self.name if self.numbers == self.result else f"{self.name} = {self.numbers}"

    def __str__(self) -> str:
        return f"{self.lead} = {self.result}"


def work_out(
    name: str, formula: Expression, value: float, spell: Spell, spell_result: Spell | None = None
) -> Worked:
    """With the fewest digits at which the formula, as printed, gives the printed `value`."""
    symbols, spell_result = formula.symbols, spell_result or spell
    for terms, result in _spellings(spell, spell_result):
        shown = result(value)
        if all(result(each) == shown for each in _as_printed(formula, terms)):
            return Worked(name, symbols, formula.write(terms)[0], shown)
    # The terms cancel beyond what a float can tell, so the result is what they do give.
    terms = partial(significant, digits=15)
    shown = significant(next(_as_printed(formula, terms)), 1)
    return Worked(name, symbols, formula.write(terms)[0], shown)


def _spellings(spell: Spell, spell_result: Spell) -> Iterator[tuple[Spell, Spell]]:
    """First more digits for the terms. If even all of them will not do, fewer for the result."""
    finer: list[Spell] = [partial(significant, digits=digits) for digits in range(7, 18)]
    coarser: list[Spell] = [partial(significant, digits=digits) for digits in range(5, 0, -1)]
    return ((terms, result) for result in (spell_result, *coarser) for terms in (spell, *finer))


def _as_printed(formula: Expression, spell: Spell) -> Iterator[float]:
    """What the printed numbers give by hand, and then in a spreadsheet, which stores floats."""

    def read(value: float, store: Callable[[str], str | float]) -> Decimal:
        return Decimal(store(spell(value).replace(",", "")))

    for store in (str, float):
        with decimal.localcontext(_BY_HAND):
            result = float(formula.evaluate(partial(read, store=store)))
        yield result
