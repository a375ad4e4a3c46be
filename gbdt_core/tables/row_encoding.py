"""Rows to predict, as the numbers that a model's trees read."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gbdt_core.errors import InputError
from gbdt_core.tables.settled_table import SAME_NAME
from gbdt_core.tables.table_reader import tidy_name
from gbdt_core.tables.table_spelling import Spelling
from gbdt_core.tables.typed_columns import Column, Role
from gbdt_core.wording.messages import N_, _, listed, ngettext, quoted


@dataclass(frozen=True)
class Feature:
    name: str
    kind: Role
    categories: tuple[str, ...]


def find_column(names: Sequence[str], wanted: object) -> int | None:
    """The position of a column, whatever its letter case and spacing."""
    if str(wanted) in names:
        return names.index(str(wanted))
    key = tidy_name(str(wanted)).casefold()
    found = [place for place, name in enumerate(names) if tidy_name(name).casefold() == key]
    if len(found) > 1:
        alike = listed([quoted(names[place]) for place in found])
        message = N_("{name} could be {columns}. Rename one of them.")
        raise InputError(_(message, name=quoted(wanted), columns=alike))
    return found[0] if found else None


def encode_rows(
    rows: pd.DataFrame,
    features: Sequence[Feature],
    spelling: Spelling,
    known: np.ndarray | None = None,
) -> tuple[np.ndarray, list[str]]:
    """(features, rows), matched by name, and notices. `known` is the table's own values."""
    names = [str(name) for name in rows.columns]
    places = {feature: find_column(names, feature.name) for feature in features}
    if missing := [quoted(feature.name) for feature, place in places.items() if place is None]:
        raise InputError(
            ngettext(
                "The rows to predict lack the column {names}.",
                "The rows to predict lack the columns {names}.",
                len(missing),
                names=listed(missing),
            )
        )
    values = np.empty((len(places), len(rows)))
    notices: list[str] = []
    for index, (feature, place) in enumerate(places.items()):
        if names.count(names[place or 0]) > 1:
            raise InputError(_(SAME_NAME, name=quoted(feature.name)))
        cells, usual = rows.iloc[:, place or 0], np.empty(0) if known is None else known[index]
        column = spelling.read(feature.name, cells, feature.kind, usual)
        notices += [*(notice.text for notice in column.notices), *column.stray_notices()]
        is_category = feature.kind is Role.CATEGORY
        values[index] = _recode(column, feature, notices) if is_category else column.values
    return values, notices


def loose_key(name: str) -> str | float:
    """A file with few rows may turn "007" into the number 7, or "true" into True."""
    try:
        return float(name)
    except ValueError:
        return name.casefold()


def _recode(column: Column, feature: Feature, notices: list[str]) -> np.ndarray:
    code_of = {name: code for code, name in enumerate(feature.categories)}
    code_of_key = {loose_key(name): code for name, code in code_of.items()}
    codes, respelled, unseen = [], [], []
    for name in column.categories:
        codes.append(code := code_of.get(name, code_of_key.get(loose_key(name), -1)))
        if code < 0:
            unseen.append(quoted(name))
        elif name not in code_of and name.lower() != name.upper() and name not in ("True", "False"):
            respelled.append(
                _(
                    "{cell} as {category}",
                    cell=quoted(name),
                    category=quoted(feature.categories[code]),
                )
            )
    for message, cells in (
        (N_("Column {name} counts {cells}."), respelled),
        (
            N_("Column {name} has {cells}, which the table lacks. Such rows go as blanks do."),
            unseen,
        ),
    ):
        notices += [_(message, name=quoted(feature.name), cells=listed(cells))] * bool(cells)
    recoded = np.array([*codes, -1])[np.nan_to_num(column.values, nan=-1).astype(np.intp)]
    return np.where(recoded < 0, np.nan, recoded)
