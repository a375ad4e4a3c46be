"""Tables with the app's rounding, tints and clicks."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from gbdt_core.figures.figure_style import display_width
from gbdt_core.figures.things import Thing
from gbdt_core.ui.controls import live
from gbdt_core.wording.digits import ColumnFormat, Notation

_MOST_CHARACTERS = 34  # For any column but the last, so that long text cannot crowd out numbers.


def row_tints(frame: pd.DataFrame, colours: Iterable[str] = ()) -> np.ndarray:
    tints = np.full(frame.shape, "", object)
    for line, colour in zip(tints, colours, strict=False):
        line[:] = colour
    return tints


def grid(
    frame: pd.DataFrame,
    label: str,
    write: Notation,
    *,
    most_rows: int = 8,
    tints: np.ndarray | None = None,
    formats: Mapping[str, ColumnFormat] | None = None,
    things: Sequence[Thing] = (),
    n_pinned: int = 1,
) -> live.Spec:
    """`tints` has a colour or "" for each cell. The last `n_pinned` columns never scroll away."""
    columns, texts = [], []
    named = [(frame.index.name, frame.index)] * (frame.index.name is not None)
    for name, series in [*named, *frame.items()]:
        cells = series.to_numpy()
        if cells.dtype == float:
            texts.append(((formats or {}).get(name) or write.column(cells)).texts(cells))
        else:
            texts.append(list(map(str, cells.tolist())))
        is_number = cells.dtype.kind in "fiu"  # Its title may wrap.
        width = display_width(
            max([*texts[-1], *(name.split() if is_number else [name]), ""], key=len)
        )
        columns.append({"title": name, "isNumber": is_number, "characters": width})
    for column in columns[:-1]:
        if column["characters"] > _MOST_CHARACTERS:
            column |= {"characters": _MOST_CHARACTERS, "isLong": True}
    for column in columns[len(columns) - n_pinned :]:
        column["isPinned"] = True
    rows: list[dict[str, Any]] = [{"cells": cells} for cells in zip(*texts, strict=True)]
    for row, thing in zip(rows, things, strict=False):
        row |= thing
    for row, line in zip(rows, () if tints is None else tints.tolist(), strict=False):
        row["tints"] = [""] * len(named) + line
    return {
        "kind": "table",
        "label": label,
        "columns": columns,
        "rows": rows,
        "mostRows": most_rows,
    }


def narrowed(spec: live.Spec, spare: Sequence[str], room: int) -> live.Spec:
    """Without the `spare` columns, if they would be cut off: half a number misleads."""
    if sum(column["characters"] + 1 for column in spec["columns"]) <= room:
        return spec
    kept = [column["title"] not in spare for column in spec["columns"]]
    for row in spec["rows"]:
        row |= {part: list(compress(row[part], kept)) for part in ("cells", "tints") if part in row}
    return spec | {"columns": list(compress(spec["columns"], kept))}


def table(frame: pd.DataFrame, label: str, key: str, write: Notation, **options: Any) -> None:
    live.show(grid(frame, label, write, **options), key)


def clicks(name: str, values: Iterable[int], selected: int | None = None) -> list[Thing]:
    """For rows that only send a number."""
    return [{"click": [name, int(each)], "isSelected": bool(each == selected)} for each in values]
