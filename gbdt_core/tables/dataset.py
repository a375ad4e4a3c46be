"""A table with its target and features chosen, as the arrays that the engine trains on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from pandas.api import types

from gbdt_core.engine.histograms import MAX_ROWS
from gbdt_core.engine.sorted_columns import Columns, sort_columns
from gbdt_core.errors import InputError
from gbdt_core.settings import MAX_CLASSES
from gbdt_core.tables.column_roles import Reason
from gbdt_core.tables.row_encoding import Feature
from gbdt_core.tables.settled_table import Table
from gbdt_core.tables.table_edits import spelled_alike
from gbdt_core.tables.typed_columns import KINDS, Column, Role, keep_rows, read_column
from gbdt_core.wording.messages import N_, _, listed, ngettext, quoted

_LARGEST_TARGET = 1e100  # Its square, summed over every row, is still finite.
_FEW_VALUES = 10
_PLAIN_REASONS = (Reason.IDENTIFIER, Reason.CONSTANT, Reason.EMPTY, Reason.CHOSEN)


@dataclass(frozen=True)
class Target:
    name: str
    classes: np.ndarray | None = None  # The labels as the table has them.
    class_names: tuple[str, ...] = ()


class Dataset:
    """Holds only the rows that have a target; `rows` gives their positions in `table`."""

    def __init__(self, table: Table, target: str, chosen: Mapping[str, Role]) -> None:
        if not len(table):
            raise InputError(_("The table has no rows."))
        if all(column.is_empty and not column.strays for column in table.columns):
            raise InputError(_("The table is empty. Type or paste its cells on the Data page."))
        self.table, self.spelling = table.frame, table.spelling
        self.roles = table.roles(target, chosen)
        self._target_place = table.names.index(target)
        self._target = table.columns[self._target_place]
        has_target = ~np.isnan(self._target.values)
        has_target[list(self._target.strays)] = True
        self.rows = np.flatnonzero(has_target)
        if not len(self.rows):
            raise self._refusal(N_("The target {name} is blank in every row."))
        if len(self.rows) > MAX_ROWS:
            raise InputError(
                _("The engine cannot train on more than {most:,} rows.", most=MAX_ROWS)
            )
        self.notices = list(_set_aside_notices(target, np.flatnonzero(~has_target)))
        self.unevenly_spelled: list[str] = []  # Columns with both Yes and yes.
        self._check_spelling(self._target)
        if self._target.kind is Role.TIME:
            message = N_("The target {name} holds times, so the model counts it in seconds.")
            self.notices.append(_(message, name=quoted(target)))
        used = []
        for place, column in enumerate(table.columns):
            role = self.roles[column.name].role
            if role in KINDS:
                if role is not column.kind:
                    column = self._read_as(role, column, place)
                    self.notices += [notice.text for notice in column.notices]
                self.notices += column.stray_notices()
                self._check_spelling(column)
                used.append(
                    column if len(self.rows) == len(table) else keep_rows(column, self.rows)
                )
        self._check_features(used)
        self.features = tuple(Feature(each.name, each.kind, each.categories) for each in used)
        self.values = np.array([column.values for column in used])

    def _refusal(self, message: str, **fields: object) -> InputError:
        return InputError(_(message, name=quoted(self._target.name), **fields))

    def _read_as(self, kind: Role, column: Column, place: int) -> Column:
        return self.spelling.read(column.name, self.table.iloc[:, place], kind, np.empty(0))

    def _check_spelling(self, column: Column) -> None:
        if alike := spelled_alike(column):
            one, other = map(quoted, sorted(min(alike.items())))
            message = N_(
                "Column {name} has both {one} and {other}. They count as different categories."
            )
            self.notices.append(_(message, name=quoted(column.name), one=one, other=other))
            self.unevenly_spelled.append(column.name)

    def _check_features(self, used: Sequence[Column]) -> None:
        left_out = {name: each.reason for name, each in self.roles.items() if each.reason}
        named = {name: f"{quoted(name)} ({why.label})" for name, why in left_out.items()}
        if not used:
            raise self._refusal(
                N_("There is no usable feature to predict {name} from. Left out: {columns}.")
                if named
                else N_(
                    "There is no usable feature to predict {name} from: it is the only column."
                ),
                columns=listed(list(named.values())),
            )
        if unexpected := [
            named[name] for name, why in left_out.items() if why not in _PLAIN_REASONS
        ]:
            self.notices.append(
                _("Left out of the features: {columns}.", columns=listed(unexpected))
            )

    @cached_property
    def sorted_columns(self) -> Columns:
        is_category = np.array([feature.kind is Role.CATEGORY for feature in self.features])
        return sort_columns(self.values, is_category)

    @cached_property
    def looks_like_classes(self) -> bool:
        """Text, true/false and 0/1 targets do; other numbers do not."""
        values = self._target.values[self.rows]
        is_binary = values.min() == 0 and values.max() == 1 and np.isin(values, (0, 1)).all()
        return bool(self._target.kind is Role.CATEGORY or is_binary)

    @cached_property
    def n_possible_classes(self) -> int:
        """Of a target whose few, repeated numbers might be labels. Otherwise 0."""
        values = self._target.values[self.rows]
        if self._target.kind is not Role.NUMBER or self._target.strays:
            return 0
        count = len(pd.unique(values))
        return count if 2 <= count <= min(_FEW_VALUES, len(values) / 2) else 0

    @cached_property
    def numbers(self) -> tuple[Target, np.ndarray]:
        """The target as numbers."""
        column = self._target
        if column.kind is Role.DATE:
            raise self._refusal(
                N_("The target {name} holds dates. Choose a column of numbers or labels.")
            )
        if column.kind is Role.CATEGORY:
            column = self._read_as(Role.NUMBER, column, self._target_place)
        if column.strays:
            message = N_(
                "The target {name} has cells that are not finite numbers: {cells}. "
                "Mend them, or choose log loss to treat the values as classes."
            )
            raise self._refusal(message, cells=column.name_strays())
        values = column.values[self.rows]
        if np.abs(values).max() > _LARGEST_TARGET:
            raise self._refusal(N_("The target {name} has values beyond 1e100. Use a larger unit."))
        return Target(column.name), values

    @cached_property
    def classes(self) -> tuple[Target, np.ndarray]:
        """The target as indexes into its classes."""
        column, series = self._target, self.table.iloc[:, self._target_place]
        if column.kind is not Role.CATEGORY:
            column = read_column(column.name, series, Role.CATEGORY)
        column = keep_rows(column, self.rows)
        self._check_classes(column.categories)
        codes, n_classes = column.values.astype(np.intp), len(column.categories)
        first_rows = self.rows[[int(np.argmax(codes == code)) for code in range(n_classes)]]
        examples = series.iloc[first_rows].tolist()
        is_text = types.is_string_dtype(series.dtype) and isinstance(examples[0], str)
        labels = np.array(column.categories, object) if is_text else pd.Series(examples).to_numpy()
        order = np.argsort(labels) if labels.dtype.kind in "iuf" else np.arange(n_classes)
        names = tuple(column.categories[code] for code in order)
        return Target(column.name, labels[order], names), np.argsort(order)[codes].astype(float)

    def _check_classes(self, names: Sequence[str]) -> None:
        if len(names) < 2:
            message = N_(
                "The target {name} has only one class, {only}. "
                "Add rows of another class, or choose another target."
            )
            raise self._refusal(message, only=quoted(names[0]))
        if len(names) > MAX_CLASSES:
            message = N_(
                "The target {name} has {count:,} classes, and the most is {most}. {advice}"
            )
            advice = (
                _("Merge the rare ones, or choose another target.")
                if self.looks_like_classes
                else _("Use squared error, or choose another target.")
            )
            raise self._refusal(message, count=len(names), most=MAX_CLASSES, advice=advice)


def _set_aside_notices(target: str, rows: np.ndarray) -> Iterator[str]:
    if len(rows):
        yield ngettext(
            "{count:,} row with a blank {name} set aside: row {rows}.",
            "{count:,} rows with a blank {name} set aside: rows {rows}.",
            len(rows),
            name=quoted(target),
            rows=listed([str(row + 1) for row in rows[:5]], count=len(rows)),
        )
