"""The Predict page's panels: the rows to predict and one row's receipt."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from gbdt_core.errors import InputError
from gbdt_core.explain.receipt import Receipt, predictions
from gbdt_core.figures import receipt as figures
from gbdt_core.tables.dataset import find_column
from gbdt_core.tables.reader import read_bytes
from gbdt_core.ui import editor, grids, pickers, sources, tree_panels, widgets
from gbdt_core.ui.scene import Scene
from gbdt_core.ui.session import preferences
from gbdt_core.ui.state import Upload
from gbdt_core.ui.workbench import Same


def new_rows(scene: Scene) -> pd.DataFrame:
    """The visitor's rows with a column for every feature. To begin with, the table's first row."""
    project, features = scene.visit.project, scene.model.features

    def complete() -> pd.DataFrame:
        rows = project.new_rows
        if rows is None:
            return project.table.loc[[0], features]
        missing = [name for name in features if find_column(list(rows.columns), name) is None]
        return rows.reindex(columns=[*rows.columns, *missing]) if missing else rows

    key = (Same(project.table if project.new_rows is None else project.new_rows), tuple(features))
    return scene.visit.bench.memo("new rows", key, complete)


def _set_rows(scene: Scene, rows: pd.DataFrame, notices: list[str]) -> None:
    scene.visit.limits.check_shape(*rows.shape)
    scene.visit.change(new_rows=rows)
    st.session_state["new_row_notices"] = {Same(rows): notices}


def _open_batch(scene: Scene, upload: Upload) -> None:
    visit = scene.visit
    table_options = visit.upload.options if visit.upload else upload.options
    options = replace(upload.options, day_first=table_options.day_first)
    reading = read_bytes(upload.content, options, visit.limits)
    try:
        scene.model.data.encode(reading.table.head(0))
    except InputError as error:
        raise InputError(f"{error} The file had {reading.summary}") from None
    _set_rows(scene, reading.table, list(reading.notices))


def row_editor(scene: Scene) -> range:
    """Returns the rows that are on the page."""
    rows = new_rows(scene)
    with st.container():
        page = widgets.pager(len(rows), editor.PAGE_ROWS, "new_rows_page", "rows")
    editor.edit_table(rows, partial(_set_rows, scene), "new_rows_editor", page, most_rows=4)
    sources.file_picker(
        "Or upload rows; columns are matched by name", "batch", partial(_open_batch, scene)
    )
    return page


def results(scene: Scene, page: range) -> Receipt | None:
    model, rows = scene.model, new_rows(scene)
    if rows.empty:
        widgets.say("Add a row to see its prediction.")
        return None
    values, notices = scene.for_run("encoded", Same(rows), lambda: model.data.encode(rows))
    with widgets.toolbar():
        number = 1
        if len(rows) > 1:
            label = f"Row (1 to {len(rows):,})"
            number = widgets.preference(
                st.number_input,
                label,
                1,
                "receipt_row",
                min_value=1,
                max_value=len(rows),
                width=160,
            )
        pickers.class_picker(scene)
        receipt = Receipt(model, values[:, number - 1], scene.output)
        st.metric(widgets.literal(f"Predicted {model.target}"), widgets.literal(receipt.prediction))
    if len(rows) > 1 or model.class_names:
        frame = predictions(model, pd.DataFrame(), values[:, page.start : page.stop])
        frame.index = pd.RangeIndex(page.start + 1, page.stop + 1, name="row")
        grids.table(
            frame,
            "predictions",
            scene.write,
            most_rows=4,
            on_pick=lambda place: preferences().update(receipt_row=page[place] + 1),
        )
    widgets.download_table(
        "The rows with their predictions",
        partial(predictions, model, rows, values),
        "predictions.csv",
    )
    widgets.notices([*st.session_state.get("new_row_notices", {}).get(Same(rows), []), *notices])
    return receipt


def by_tree(scene: Scene, receipt: Receipt) -> None:
    trees = widgets.pager(scene.model.n_trees + 1, 101, "receipt_page", "steps")
    frame = receipt.table(trees)
    decimals = dict.fromkeys(frame.columns, receipt.decimals)
    grids.table(
        frame,
        "receipt",
        scene.write,
        most_rows=11,
        decimals=decimals,
        on_pick=lambda place: scene.select_tree(max(trees[place], 1)),
    )
    left, right = widgets.panels()
    with left:
        widgets.heading("How it adds up")
        widgets.chart(figures.by_tree(receipt), "waterfall")
    with right:
        with widgets.toolbar():
            widgets.heading(f"Its path in {scene.tree_title[0].lower()}{scene.tree_title[1:]}")
            pickers.tree_picker(scene, "collapsed")
        tree_panels.plain_tree(
            scene.model, scene.tree, "path", int(receipt.leaves["number"][scene.number - 1])
        )
        widgets.note(receipt.path(scene.number))


def by_feature(receipt: Receipt) -> None:
    widgets.chart(figures.by_feature(receipt), "feature_waterfall")
    widgets.note(
        "Each split on the row's paths credits its feature with the change in value from the node "
        "to the child. The baseline is f_0 plus the trees' root values."
    )
