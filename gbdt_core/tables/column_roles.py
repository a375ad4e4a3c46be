"""What each column is for. Guesses are cautious: when in doubt, a column is a feature."""

import re
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from gbdt_core.engine.category_order import MANY_CATEGORIES, RARE_ROWS
from gbdt_core.errors import InputError
from gbdt_core.settings import MAX_CLASSES
from gbdt_core.tables.cell_texts import are_whole
from gbdt_core.tables.typed_columns import Column, Role
from gbdt_core.wording.messages import N_, _

_ROWS_TO_TRUST_A_COUNT = 50
_NAMED_ID = re.compile(r"(?i:(.*[\W_])?(id|uuid|guid)|id[\W_].*)|.*[a-z]I[dD]|编号|序号")
_NAMED_COUNTER = re.compile(r"(?i)#|n°|no\.?|nr\.?|row|(row.?)?(num|number)|idx|order|record|key")
_NAMED_MEASURE = re.compile(
    r"(?i)[a-z]_?\d*|(.*[\W_])?(time|second|minute|hour|day|week|month|year|age|step|dose|size"
    r"|feature|temp|temperature|speed|weight|value|rank|level)s?([\W_\d].*)?"
)
_NAMED_ROWS = re.compile(r"index|Unnamed: 0|(?i:row[\W_]?names?)")
# The surest first: `class` can be a ticket's, and `y` a coordinate.
_NAMED_TARGET = ("target|目标", "labels?|标签", "class|outcome", "y", "是否.+")
_NAMED_NOTE = re.compile(r"(?i)(comment|note|remark|description)s?")


class Reason(StrEnum):
    """Why a column is left out. Project files hold these values."""

    IDENTIFIER = N_("identifier")
    ROW_NUMBER = N_("row number")
    EMPTY = N_("empty")
    CONSTANT = N_("constant")
    FREE_TEXT = N_("free text")
    ALL_RARE = N_("every category is rare")
    CHOSEN = N_("your choice")

    @property
    def label(self) -> str:
        return _(self.value)


class Assignment(NamedTuple):
    role: Role
    reason: Reason | None = None


def reasons_to_leave_out(columns: Sequence[Column]) -> dict[str, Reason]:
    reasons = {column.name: reason_to_leave_out(column) for column in columns}
    if not reasons[columns[0].name] and _numbers_the_rows(columns[0]):
        reasons[columns[0].name] = Reason.ROW_NUMBER
    return {name: reason for name, reason in reasons.items() if reason}


def assign_roles(
    columns: Sequence[Column],
    left_out: Mapping[str, Reason],
    target: str,
    chosen: Mapping[str, Role],
) -> dict[str, Assignment]:
    reasons = {
        column.name: left_out.get(column.name)
        for column in columns
        if column.name != target and column.name not in chosen
    }
    has_features = not all(reasons.values()) or any(
        role is not Role.LEFT_OUT for name, role in chosen.items() if name != target
    )
    if not has_features:  # One row makes every column constant, and that still trains.
        last_resort = (
            Reason.ROW_NUMBER if Reason.ROW_NUMBER in reasons.values() else Reason.CONSTANT
        )
        reasons = {name: None if why == last_resort else why for name, why in reasons.items()}

    def assign(column: Column) -> Assignment:
        if column.name == target:
            return Assignment(Role.TARGET)
        if column.name in chosen:
            role = chosen[column.name]
            return Assignment(role, Reason.CHOSEN if role is Role.LEFT_OUT else None)
        reason = reasons[column.name]
        return Assignment(Role.LEFT_OUT if reason else column.kind, reason)

    return {column.name: assign(column) for column in columns}


def reason_to_leave_out(column: Column) -> Reason | None:
    name, values = column.name, column.values
    is_named_so = _NAMED_ID.fullmatch(name) or _NAMED_ROWS.fullmatch(name)
    if name.lower() == "id" or (is_named_so and _are_labels(column)):
        return Reason.IDENTIFIER
    if column.is_empty:
        return Reason.EMPTY
    if _NAMED_COUNTER.fullmatch(name) and _counts_up(values):
        return Reason.IDENTIFIER
    if values[0] == values[-1] and (values == values[0]).all():
        return Reason.CONSTANT
    if column.kind is Role.CATEGORY:
        counts = np.bincount(values[~np.isnan(values)].astype(np.intp))
        if len(counts) > MANY_CATEGORIES and counts.max() < RARE_ROWS:  # No split could name one.
            is_code = counts.max() == 1 and not any(" " in each for each in column.categories)
            if is_code or _NAMED_ID.fullmatch(name):
                return Reason.IDENTIFIER
            return Reason.FREE_TEXT if len(counts) > counts.sum() / 3 else Reason.ALL_RARE
        if name.lower() == "name" and counts.max() == 1 and len(counts) > 1:
            return Reason.IDENTIFIER
        if _NAMED_NOTE.fullmatch(name) and any(each.count(" ") > 3 for each in column.categories):
            return Reason.FREE_TEXT
    return None


def _are_labels(column: Column) -> bool:
    """All different, and not measured."""
    values = column.values[~np.isnan(column.values)]
    is_whole = column.kind not in (Role.DATE, Role.TIME) and are_whole(values).all()
    return is_whole and len(np.unique(values)) == len(values)


def _counts_up(values: np.ndarray) -> bool:
    return values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _numbers_the_rows(column: Column) -> bool:
    is_long = len(column.values) >= _ROWS_TO_TRUST_A_COUNT and column.kind is Role.NUMBER
    return is_long and not _NAMED_MEASURE.fullmatch(column.name) and _counts_up(column.values)


def is_named_like_a_target(name: str) -> bool:
    return any(re.fullmatch(pattern, name.lower()) for pattern in _NAMED_TARGET)


def guess_target(columns: Sequence[Column]) -> str:
    """Of the columns that can be predicted, one that is named like a target, or else the last."""
    # Beside an x, a y that is not last is a coordinate.
    has_x = any(column.name.lower() == "x" for column in columns)
    named = [
        column
        for pattern in _NAMED_TARGET
        for column in reversed(columns)
        if re.fullmatch(pattern, column.name.lower()) and not (has_x and pattern == "y")
    ]
    for column in (*named, *reversed(columns)):
        is_measured = column.kind in (Role.NUMBER, Role.TIME)
        is_predictable = is_measured or 2 <= len(column.categories) <= MAX_CLASSES
        if is_predictable and reason_to_leave_out(column) in (None, Reason.CONSTANT):
            return column.name
    raise InputError(
        _(
            "No column can be the target: it needs numbers, or 2 to {most} different labels.",
            most=MAX_CLASSES,
        )
    )
