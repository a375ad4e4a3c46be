"""The Predict page's panels: the rows to predict and one row's receipt."""

from functools import partial

import pandas as pd
import streamlit as st

from gbdt_core.digits import ColumnFormat
from gbdt_core.errors import InputError
from gbdt_core.explain.receipt import Receipt, predictions
from gbdt_core.figures import receipt as figures
from gbdt_core.sharing.tab_storage import MAX_KEPT_MEGABYTES, keeps_new_rows
from gbdt_core.tables.dataset import find_column
from gbdt_core.tables.edits import RowEdit, edit_cells
from gbdt_core.tables.reader import read_as_given
from gbdt_core.ui import editor, grids, pickers, sources, tree_panels, widgets
from gbdt_core.ui.choices import Upload
from gbdt_core.ui.scene import Scene
from gbdt_core.ui.state import Visit
from gbdt_core.ui.workbench import Same


def _table_row(scene: Scene) -> int:
    """Which row of the table stands in while the visitor has given none."""
    return 1 if scene.followed is None else scene.visit.view.row


def given_rows(scene: Scene) -> pd.DataFrame:
    project, number = scene.visit.project, _table_row(scene)
    if project.new_rows is not None:
        return project.new_rows
    rows = project.source.frame.iloc[[number - 1]]
    return scene.for_run(
        "table row", number, lambda: rows[scene.model.features].reset_index(drop=True)
    )


def _with_columns(rows: pd.DataFrame, features: list[str]) -> pd.DataFrame:
    """With a blank column to type in for each feature that the rows lack."""
    missing = [name for name in features if find_column(list(rows.columns), name) is None]
    return rows.reindex(columns=[*rows.columns, *missing]) if missing else rows


def _editable(visit: Visit, rows: pd.DataFrame, features: list[str]) -> pd.DataFrame:
    key = (Same(rows), tuple(features))
    return visit.bench.memo("editable rows", key, lambda: _with_columns(rows, features))


def _edit(visit: Visit, first: pd.DataFrame, features: list[str], edit: RowEdit) -> pd.DataFrame:
    rows = first if visit.project.new_rows is None else visit.project.new_rows
    edited = edit_cells(_with_columns(rows, features), edit)
    untouched = [name for name in edited if name not in rows and edited[name].isna().all()]
    visit.set_new_rows(rows := edited.drop(columns=untouched))
    return _editable(visit, rows, features)


def _open_batch(visit: Visit, upload: Upload) -> None:
    reading = read_as_given(upload.content, visit.limits)
    try:
        visit.bench.trainer(visit.project).data.encode(reading.frame.head(0))
    except InputError as error:
        raise InputError(f"{error} The file had {reading.summary}") from None
    visit.set_new_rows(reading.frame)
    visit.look(receipt_row=1, receipt_output=None, new_rows_page=1)
    st.session_state["batch_notices"] = {Same(reading.frame): reading.notices}


def row_editor(scene: Scene) -> range:
    """Returns the rows that are on the page."""
    visit, rows, features = scene.visit, given_rows(scene), scene.model.features
    with st.container():
        page = widgets.pager(len(rows), editor.PAGE_ROWS, "new_rows_page", "rows")
    on_edit = partial(_edit, visit, rows, features)
    editor.edit_table(_editable(visit, rows, features), on_edit, "new_rows", page, most_rows=4)
    label = f"Or upload rows, up to {visit.limits.megabytes:,}MB; columns are matched by name"
    sources.file_picker(label, "batch", partial(_open_batch, visit))
    if visit.project.new_rows is None:
        widgets.note(
            f"This is row {_table_row(scene):,} of the table. Type over it to try another."
        )
    return page


def _row_name(scene: Scene, number: int) -> str:
    is_from_table = scene.visit.project.new_rows is None
    return f"table row {_table_row(scene):,}" if is_from_table else f"new row {number:,}"


def results(scene: Scene, page: range) -> tuple[Receipt, str] | None:
    """Returns the chosen row's receipt, and which row that is."""
    visit, model, rows = scene.visit, scene.model, given_rows(scene)
    if not len(rows):
        widgets.say("Add a row to see its prediction.")
        return None
    try:
        values, notices = scene.for_run("encoded", Same(rows), lambda: model.data.encode(rows))
    except InputError as error:
        widgets.notices([f"{error} Fill that in, or upload other rows."])
        return None

    def pick_row(number: int) -> None:
        visit.look(receipt_row=number, receipt_output=None)

    number, output = min(visit.view.receipt_row, len(rows)), visit.view.receipt_output
    is_known = output is not None and output < model.loss.n_outputs
    receipt = Receipt(model, values[:, number - 1], output if is_known else None)
    with widgets.toolbar():
        if len(rows) > 1:
            label, ends = f"Row (1 to {len(rows):,})", {"min_value": 1, "max_value": len(rows)}
            widgets.control(
                st.number_input, label, number, pick_row, "receipt_row", width=160, **ends
            )
        pickers.pick_class(model, receipt.output, lambda each: visit.look(receipt_output=each))
        label = f"Predicted {model.target} of {_row_name(scene, number)}"
        st.metric(widgets.literal(label), widgets.literal(receipt.prediction))
    if len(rows) > 1 or model.class_names:
        frame = predictions(model, pd.DataFrame(), values[:, page.start : page.stop])
        frame.index = pd.RangeIndex(page.start + 1, page.stop + 1, name="row")
        if visit.project.new_rows is None:
            frame.index += _table_row(scene) - 1
        grids.table(
            frame,
            "predictions",
            scene.write,
            most_rows=4,
            on_pick=lambda at: pick_row(page[at] + 1),
        )
    make = partial(predictions, model, rows, values)
    widgets.download_table("The rows with their predictions", make, "predictions.csv", "predicted")
    of_file = st.session_state.get("batch_notices", {}).get(Same(rows), ())
    too_large = f"These rows take more than {MAX_KEPT_MEGABYTES} MB, so a reload loses them."
    is_kept = scene.for_run("rows kept?", Same(rows), lambda: keeps_new_rows(visit.project))
    widgets.notices([*(each.text for each in of_file), *notices, *[too_large] * (not is_kept)])
    return receipt, _row_name(scene, number)


def by_tree(scene: Scene, receipt: Receipt) -> None:
    visit, model, n_trees = scene.visit, scene.model, len(receipt.leaves)
    trees = widgets.pager(n_trees + 1, 101, "receipt_page", "steps")
    frame = receipt.table(trees)
    grids.table(
        frame,
        "receipt",
        scene.write,
        most_rows=11,
        formats=dict.fromkeys(frame.columns, ColumnFormat(receipt.decimals)),
        on_pick=lambda place: visit.select_tree(max(trees[place], 1)),
    )
    left, right = widgets.panels()
    with left:
        widgets.heading("How it adds up")
        widgets.chart(figures.by_tree(receipt), "waterfall")
    if not n_trees:
        return
    number = min(scene.number, n_trees)
    with right:
        with widgets.toolbar():
            of_class = f" for {model.output_title(receipt.output)}" * (model.loss.n_outputs > 1)
            widgets.heading(f"Its path in tree {number}{of_class}")
            pickers.tree_picker(scene, "collapsed")
        leaf = int(receipt.leaves["number"][number - 1])
        tree_panels.plain_tree(model, model.tree(number, receipt.output), "path", leaf)
        widgets.note(receipt.path(number))


def by_feature(receipt: Receipt) -> None:
    widgets.chart(figures.by_feature(receipt), "feature_waterfall")
    widgets.note(
        "Each split on the row's paths credits its feature with the change in the mean leaf value",
        "of the rows, from the node to its child. The baseline is f_0 plus the roots' means.",
    )
