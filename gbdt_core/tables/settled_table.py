"""A table as it was read. Its spelling, kinds and guessed roles are settled once."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace

import pandas as pd

from gbdt_core.errors import InputError
from gbdt_core.tables.column_roles import Assignment, Reason, assign_roles, reasons_to_leave_out
from gbdt_core.tables.table_notices import Notice
from gbdt_core.tables.table_spelling import Spelling
from gbdt_core.tables.typed_columns import Column, Role, read_column
from gbdt_core.wording.messages import N_, _, quoted

SAME_NAME = N_("Two columns are called {name}. Rename one of them.")
_ATTRIBUTE = "gbdt_spelling"  # In DataFrame.attrs, which is how it gets from read_table to train.


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    columns: tuple[Column, ...]
    spelling: Spelling
    left_out: Mapping[str, Reason]  # Why these columns are no features, unless that is chosen.
    notices: tuple[Notice, ...] = ()

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        kinds: Mapping[str, Role] | None = None,
        notices: Sequence[Notice] = (),
    ) -> "Table":
        """Settle a DataFrame. The kinds that are not given are guessed."""
        if frame.columns.has_duplicates:
            name = frame.columns[frame.columns.duplicated()][0]
            raise InputError(_(SAME_NAME, name=quoted(name)))
        if not frame.shape[1]:
            raise InputError(_("The table has no columns."))
        frame = frame.copy(deep=False)  # Copy-on-write then shields it from the caller's edits.
        saved, frame.attrs = frame.attrs.get(_ATTRIBUTE), {}
        columns = tuple(
            read_column(str(name), series, (kinds or {}).get(str(name)))
            for name, series in frame.items()
        )
        spelling = Spelling(**saved) if saved else Spelling(day_first=date_order(columns))
        return cls(
            frame,
            columns,
            replace(spelling, units={**spelling.units, **units_of(columns)}),
            reasons_to_leave_out(columns),
            (*notices, *(notice for column in columns for notice in column.notices)),
        )

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def roles(self, target: str, chosen: Mapping[str, Role]) -> dict[str, Assignment]:
        return assign_roles(self.columns, self.left_out, target, chosen)


def with_spelling(frame: pd.DataFrame, spelling: Spelling) -> pd.DataFrame:
    frame = frame.copy(deep=False)
    frame.attrs = {} if spelling == Spelling() else {_ATTRIBUTE: asdict(spelling)}
    return frame


def units_of(columns: Sequence[Column]) -> dict[str, str]:
    return {column.name: column.unit for column in columns if column.unit}


def date_order(columns: Sequence[Column]) -> bool | None:
    """Whether the day comes first. A column that leaves no doubt about it outranks the others."""
    dated = [column for column in columns if column.day_first is not None]
    return min(dated, key=lambda column: len(column.notices)).day_first if dated else None
