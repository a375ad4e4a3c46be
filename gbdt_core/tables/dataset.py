"""A table with its roles settled, as the arrays that the engine trains on."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from pandas.api import types

from gbdt_core.engine.histograms import MAX_ROWS
from gbdt_core.engine.sorted_columns import Columns, sort_columns
from gbdt_core.errors import InputError, counted, listed, quoted
from gbdt_core.settings import MAX_CLASSES
from gbdt_core.tables.columns import KINDS, Column, Role, keep_rows, read_column
from gbdt_core.tables.reader import tidy_name
from gbdt_core.tables.table import Table

_LARGEST_TARGET = 1e100  # Its square, summed over every row, is still finite.


@dataclass(frozen=True)
class Feature:
    name: str
    kind: Role
    categories: tuple[str, ...]


@dataclass(frozen=True)
class Target:
    values: np.ndarray  # Numbers, or indexes into `classes`.
    classes: np.ndarray | None = None  # The labels as the table has them.
    class_names: tuple[str, ...] = ()


def find_column(names: Sequence[str], wanted: object) -> int | None:
    """The position of a column, whatever its letter case and spacing."""
    if str(wanted) in names:
        return names.index(str(wanted))
    key = tidy_name(str(wanted)).casefold()
    found = [place for place, name in enumerate(names) if tidy_name(name).casefold() == key]
    if len(found) > 1:
        alike = listed([quoted(names[place]) for place in found])
        raise InputError(f"{quoted(wanted)} could be {alike}. Rename one of them.")
    return found[0] if found else None


class Dataset:
    """Holds only the rows that have a target; `rows` gives their positions in `table`."""

    def __init__(self, table: Table, target: str, chosen: Mapping[str, Role]) -> None:
        if not len(table):
            raise InputError("The table has no rows.")
        self.table, self.target_name, self.spelling = table.frame, target, table.spelling
        self.roles = table.roles(target, chosen)
        self._target_place = table.names.index(target)
        self._target = table.columns[self._target_place]
        has_target = ~np.isnan(self._target.values)
        has_target[list(self._target.strays)] = True
        self.rows = np.flatnonzero(has_target)
        if not len(self.rows):
            raise InputError(f"The target {quoted(target)} is blank in every row.")
        if len(self.rows) > MAX_ROWS:
            raise InputError(f"The engine cannot train on more than {MAX_ROWS:,} rows.")
        self.notices = []
        if n_blank := len(table) - len(self.rows):
            self.notices.append(
                f"{counted(n_blank, 'row')} with a blank {quoted(target)} set aside: "
                f"{'row' if n_blank == 1 else 'rows'} "
                f"{listed([str(row + 1) for row in np.flatnonzero(~has_target)])}."
            )
        used = []
        for place, column in enumerate(table.columns):
            role = self.roles[column.name].role
            if role in KINDS:
                if role is not column.kind:
                    column = self._read_as(role, column, place)
                    self.notices += [notice.text for notice in column.notices]
                self.notices += [*_stray_notices(column), *_spelling_notices(column)]
                used.append(keep_rows(column, self.rows) if n_blank else column)
        self._check_features(used)
        self.features = [Feature(column.name, column.kind, column.categories) for column in used]
        self.values = np.array([column.values for column in used])

    def _read_as(self, kind: Role, column: Column, place: int) -> Column:
        return self.spelling.read(column.name, self.table.iloc[:, place], kind, np.empty(0))

    def _check_features(self, used: Sequence[Column]) -> None:
        left_out = {name: why for name, (role, why) in self.roles.items() if role is Role.LEFT_OUT}
        if not used:
            reasons = listed(
                [f"{quoted(name)} is left out ({why})" for name, why in left_out.items()]
            )
            raise InputError(
                f"There is no usable feature to predict {quoted(self.target_name)} from: "
                f"{reasons or 'it is the only column'}."
            )
        unexpected = [
            f"{quoted(name)} ({why})"
            for name, why in left_out.items()
            if why not in ("identifier", "constant", "empty", "your choice")
        ]
        if unexpected:
            self.notices.append(f"Left out of the features: {listed(unexpected)}.")

    @cached_property
    def sorted_columns(self) -> Columns:
        is_category = np.array([feature.kind is Role.CATEGORY for feature in self.features])
        return sort_columns(self.values, is_category)

    @cached_property
    def usual_loss(self) -> str:
        """Text, true/false and 0/1 targets are classified; other numbers are regressed."""
        values = self._target.values[self.rows]
        is_binary = values.min() == 0 and values.max() == 1 and np.isin(values, (0, 1)).all()
        return "log_loss" if self._target.kind is Role.CATEGORY or is_binary else "squared_error"

    def target(self, loss: str) -> Target:
        return self._classes if loss == "log_loss" else self._numbers

    @cached_property
    def _numbers(self) -> Target:
        column, name = self._target, quoted(self.target_name)
        if column.kind is Role.DATE:
            raise InputError(
                f"The target {name} holds dates. Choose a column of numbers or labels."
            )
        if column.kind is Role.CATEGORY:
            column = self._read_as(Role.NUMBER, column, self._target_place)
        if column.strays:
            raise InputError(
                f"The target {name} has cells that are not finite numbers: {column.name_strays()}. "
                "Mend them, or choose log loss to treat the values as classes."
            )
        values = column.values[self.rows]
        if np.abs(values).max() > _LARGEST_TARGET:
            raise InputError(f"The target {name} has values beyond 1e100. Use a larger unit.")
        return Target(values)

    @cached_property
    def _classes(self) -> Target:
        series = self.table.iloc[:, self._target_place]
        column = self._target
        if column.kind is not Role.CATEGORY:
            column = read_column(column.name, series, Role.CATEGORY)
        name, n_classes = quoted(self.target_name), len(column.categories)
        if n_classes < 2:
            raise InputError(
                f"The target {name} has only one class, {quoted(column.categories[0])}. "
                "Add rows of another class, or choose another target."
            )
        if n_classes > MAX_CLASSES:
            advice = "Merge the rare ones" if self.usual_loss == "log_loss" else "Use squared error"
            raise InputError(
                f"The target {name} has {n_classes:,} classes, and the most is {MAX_CLASSES}. "
                f"{advice}, or choose another target."
            )
        codes = column.values[self.rows].astype(np.intp)
        first_rows = self.rows[[int(np.argmax(codes == code)) for code in range(n_classes)]]
        examples = series.iloc[first_rows].tolist()
        is_text = types.is_string_dtype(series.dtype) and isinstance(examples[0], str)
        labels = np.array(column.categories, object) if is_text else pd.Series(examples).to_numpy()
        order = np.argsort(labels) if labels.dtype.kind in "iuf" else np.arange(n_classes)
        names = tuple(column.categories[code] for code in order)
        return Target(np.argsort(order)[codes].astype(float), labels[order], names)

    def encode(self, rows: pd.DataFrame) -> tuple[np.ndarray, list[str]]:
        """Other rows as (features, rows), matched by column name, and notices about them."""
        names = [str(name) for name in rows.columns]
        places = {feature: find_column(names, feature.name) for feature in self.features}
        if missing := [quoted(feature.name) for feature, place in places.items() if place is None]:
            noun = "column" if len(missing) == 1 else "columns"
            raise InputError(f"The rows to predict lack the {noun} {listed(missing)}.")
        values = np.empty((len(places), len(rows)))
        notices: list[str] = []
        for index, (feature, place) in enumerate(places.items()):
            if names.count(names[place or 0]) > 1:
                raise InputError(
                    f"Two columns are called {quoted(feature.name)}. Rename one of them."
                )
            cells = rows.iloc[:, place or 0]
            column = self.spelling.read(feature.name, cells, feature.kind, self.values[index])
            notices += [*(notice.text for notice in column.notices), *_stray_notices(column)]
            is_category = feature.kind is Role.CATEGORY
            values[index] = _recode(column, feature, notices) if is_category else column.values
        return values, notices


def _loose_key(name: str) -> str | float:
    """A file with few rows may turn "007" into the number 7, or "true" into True."""
    try:
        return float(name)
    except ValueError:
        return name.casefold()


def _recode(column: Column, feature: Feature, notices: list[str]) -> np.ndarray:
    code_of = {name: code for code, name in enumerate(feature.categories)}
    code_of_key = {_loose_key(name): code for name, code in code_of.items()}
    codes = [
        code_of.get(name, code_of_key.get(_loose_key(name), np.nan)) for name in column.categories
    ]
    respelled = [
        f"{quoted(name)} as {quoted(feature.categories[int(code)])}"
        for name, code in zip(column.categories, codes, strict=True)
        if name not in code_of
        and name not in ("True", "False")
        and not np.isnan(code)
        and isinstance(_loose_key(name), str)
    ]
    if respelled:
        notices.append(f"Column {quoted(feature.name)} counts {listed(respelled)}.")
    unseen = [name for name, code in zip(column.categories, codes, strict=True) if np.isnan(code)]
    if unseen:
        notices.append(
            f"Column {quoted(feature.name)} has {listed([quoted(name) for name in unseen])}, "
            "which the table lacks. Such rows go as blanks do."
        )
    return np.array([*codes, np.nan])[np.nan_to_num(column.values, nan=-1).astype(np.intp)]


def _stray_notices(column: Column) -> Iterable[str]:
    if column.strays:
        wanted = "finite numbers" if column.kind is Role.NUMBER else "dates"
        yield (
            f"Column {quoted(column.name)} has cells that are not {wanted}: "
            f"{column.name_strays()}. They count as blank until they are mended."
        )


def _spelling_notices(column: Column) -> Iterable[str]:
    spellings: dict[str, str] = {}
    for name in column.categories:
        key = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
        if spellings.setdefault(key, name) != name:
            yield (
                f"Column {quoted(column.name)} has both {quoted(spellings[key])} and "
                f"{quoted(name)}. They count as different categories."
            )
            break
