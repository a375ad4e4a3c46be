"""Read-only tables, with the app's rounding, tints and clicks."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from gbdt_core.figures.figure_style import display_width
from gbdt_core.ui.state.session import callback
from gbdt_core.wording.digits import ColumnFormat, Notation

ROW_PIXELS = 28
_MOST_PIXELS = 210  # For any column but the last, so that long text cannot crowd out numbers.


def table_height(n_rows: int, most_rows: int) -> int:
    return 37 + ROW_PIXELS * max(min(n_rows, most_rows), 1)


def row_tints(frame: pd.DataFrame, colours: Iterable[str]) -> np.ndarray:
    return np.repeat(np.array(list(colours), object).reshape(-1, 1), frame.shape[1], axis=1)


def table(
    frame: pd.DataFrame,
    key: str,
    write: Notation,
    *,
    most_rows: int = 8,
    tints: np.ndarray | None = None,
    formats: Mapping[str, ColumnFormat] | None = None,
    on_pick: Callable[[int], object] | None = None,
) -> None:
    """`tints` has a colour or "" for each cell. `on_pick` gets a clicked row's position."""
    # Headers are always on the left, so cells are too. Widths are set because Streamlit's own
    # clip a rare long word, and are kept when the table changes.
    config: dict[str, Any] = {"_index": {"alignment": "left"}}
    columns = {}
    for name, series in frame.items():
        cells, pattern = series.to_numpy(), None
        if cells.dtype == float:
            written = formats[name] if formats and name in formats else write.column(cells)
            cells, pattern = written.shown(cells), f"%{written.pattern}"
            ends = np.array([np.nanmin(cells, initial=0), np.nanmax(cells, initial=0)])
            longest = max(written.texts(ends), key=len)
        else:
            longest = max(map(str, cells), key=display_width, default="")
        width = 20 + round(6.2 * max(display_width(longest), display_width(name) + 1))
        width = width if name == frame.columns[-1] else min(width, _MOST_PIXELS)
        config[name] = {"alignment": "left", "width": width}
        if pattern:
            config[name] = st.column_config.NumberColumn(format=pattern, **config[name])
        columns[name] = cells
    shown = pd.DataFrame(columns, frame.index)
    if tints is not None and tints.any():
        styles = np.where(tints == "", "", np.char.add("background-color: ", tints.astype(str)))
        shown = shown.style.apply(lambda _: styles, axis=None)

    n_rows = len(frame)

    def on_select() -> None:
        for position, _ in st.session_state[key]["selection"]["cells"]:
            if on_pick and position < n_rows:
                on_pick(position)
        # A cell that stayed selected would ignore the next click, and be picked again on a restart.
        st.session_state[key] = {"selection": {"cells": []}}

    st.dataframe(
        shown,
        key=key,
        height=table_height(len(frame), most_rows),
        row_height=ROW_PIXELS,
        hide_index=frame.index.name is None,
        column_config=config,
        placeholder="",
        on_select=callback(key, on_select) if on_pick else "ignore",
        selection_mode="single-cell",
    )
