"""The Predict page's panels: the rows to predict and one row's receipt."""

import weakref
from functools import partial

import pandas as pd
import streamlit as st

from gbdt_core.errors import InputError
from gbdt_core.explain.fit_quality import tree_title
from gbdt_core.explain.receipts import Receipt, predictions
from gbdt_core.figures import receipt_figures
from gbdt_core.model.trained_model import Model
from gbdt_core.sharing.tab_storage import MAX_KEPT_MEGABYTES, keeps_new_rows
from gbdt_core.tables.row_encoding import encode_rows, find_column
from gbdt_core.tables.settled_table import Table
from gbdt_core.tables.table_edits import RowEdit, edit_cells
from gbdt_core.tables.table_reader import read_as_given
from gbdt_core.ui.controls import grids, pickers, table_editor, widgets
from gbdt_core.ui.panels import source_panels, tree_panels
from gbdt_core.ui.state.choices import Upload
from gbdt_core.ui.state.scene import Scene
from gbdt_core.ui.state.visit import Visit
from gbdt_core.wording.digits import ColumnFormat
from gbdt_core.wording.messages import _, sentences


def _table_row(scene: Scene) -> int:
    """Which row of the table stands in while the visitor has given none."""
    return 1 if scene.followed is None else scene.visit.view.row


def given_rows(scene: Scene) -> pd.DataFrame:
    project, number = scene.visit.project, _table_row(scene)
    if project.new_rows is not None:
        return project.new_rows
    return scene.remember(_one_row, project.source, number, scene.model.features)


def _one_row(table: Table, number: int, features: list[str]) -> pd.DataFrame:
    return table.frame.iloc[[number - 1]][features].reset_index(drop=True)


def _with_columns(rows: pd.DataFrame, features: list[str]) -> pd.DataFrame:
    """With a blank column to type in for each feature that the rows lack."""
    missing = [name for name in features if find_column(list(rows.columns), name) is None]
    return rows.reindex(columns=[*rows.columns, *missing]) if missing else rows


def _edit(visit: Visit, first: pd.DataFrame, features: list[str], edit: RowEdit) -> pd.DataFrame:
    rows = first if visit.project.new_rows is None else visit.project.new_rows
    edited = edit_cells(_with_columns(rows, features), edit, visit.project.source.spelling)
    untouched = [name for name in edited if name not in rows and edited[name].isna().all()]
    visit.set_new_rows(rows := edited.drop(columns=untouched))
    return visit.bench.of_project(_with_columns, rows, features)


def _open_batch(visit: Visit, upload: Upload) -> None:
    reading = read_as_given(upload.content, visit.limits)
    try:
        if visit.project.opened:
            visit.model().encode(reading.frame.head(0))
        else:
            data = visit.bench.trainer(visit.project).data
            encode_rows(reading.frame.head(0), data.features, data.spelling)
    except InputError as error:
        raise InputError(
            sentences(str(error), _("The file had {summary}", summary=reading.summary))
        ) from None
    visit.set_new_rows(reading.frame)
    visit.look(receipt_row=1, receipt_output=None, new_rows_page=1)
    st.session_state["batch_notices"] = (weakref.ref(reading.frame), reading.notices)


def row_editor(scene: Scene) -> range:
    """Returns the rows that are on the page."""
    visit, rows, features = scene.visit, given_rows(scene), scene.model.features
    with st.container():
        page = widgets.pager(len(rows), table_editor.PAGE_ROWS, "new_rows_page")
    on_edit = partial(_edit, visit, rows, features)
    table_editor.edit_table(
        visit.bench.of_project(_with_columns, rows, features),
        on_edit,
        "new_rows",
        page,
        most_rows=4,
    )
    label = _(
        "Or upload rows, up to {size:,}MB; columns are matched by name", size=visit.limits.megabytes
    )
    source_panels.file_picker(label, "batch", partial(_open_batch, visit))
    if not visit.project.has_table:
        widgets.note(_("The model came without a table. Type over the row, or upload your own."))
    elif visit.project.new_rows is None:
        widgets.note(
            _(
                "This is row {number:,} of the table. Type over it to try another.",
                number=_table_row(scene),
            )
        )
    else:
        label = _("Replace them with row {number:,} of the table", number=_table_row(scene))
        widgets.button(label, visit.set_new_rows, None, key="table_row", type="tertiary")
    return page


def _row_name(scene: Scene, number: int) -> str:
    is_from_table = scene.visit.project.new_rows is None
    return (
        _("table row {number:,}", number=_table_row(scene))
        if is_from_table
        else _("new row {number:,}", number=number)
    )


def _with_predictions(scene: Scene, rows: pd.DataFrame) -> pd.DataFrame:
    return predictions(scene.model, rows, scene.model.encode(rows)[0])


def results(scene: Scene, page: range) -> tuple[Receipt, str] | None:
    """Returns the chosen row's receipt, and which row that is."""
    visit, model, rows = scene.visit, scene.model, given_rows(scene)
    if not len(rows):
        widgets.say(_("Add a row to see its prediction."))
        return None
    try:
        values, notices = scene.remember(Model.encode, visit.bench.steady_model(model, 1), rows)
    except InputError as error:
        widgets.notices([sentences(str(error), _("Fill that in, or upload other rows."))])
        return None

    def pick_row(number: int) -> None:
        visit.look(receipt_row=number, receipt_output=None)

    number, output = min(visit.view.receipt_row, len(rows)), visit.view.receipt_output
    is_known = output is not None and output < model.loss.n_outputs
    receipt = Receipt(model, values[:, number - 1], output if is_known else None)
    with widgets.toolbar():
        if len(rows) > 1:
            label = _("Row (1 to {count:,})", count=len(rows))
            widgets.number(label, "receipt_row", number, (1, len(rows)), pick_row, width=160)
        pickers.pick_class(model, receipt.output, lambda each: visit.look(receipt_output=each))
        label = _("Predicted {target} of {row}", target=model.target, row=_row_name(scene, number))
        st.metric(widgets.literal(label), widgets.literal(receipt.prediction))
    if len(rows) > 1 or model.loss.classifies:
        frame = predictions(model, pd.DataFrame(), values[:, page.start : page.stop])
        frame.index = pd.RangeIndex(page.start + 1, page.stop + 1, name=_("row"))
        if visit.project.new_rows is None:
            frame.index += _table_row(scene) - 1
        grids.table(
            frame,
            _("Predictions"),
            "predictions",
            scene.write,
            most_rows=4,
            things=grids.clicks("receipt_row", range(page.start + 1, page.stop + 1), number)
            if len(rows) > 1
            else (),
        )
    make = scene.later(_with_predictions, rows)
    widgets.download_table(
        _("The rows with their predictions"), make, "predictions.csv", "predicted"
    )
    batch, of_file = st.session_state.get("batch_notices", (None, ()))
    of_file = of_file if batch and batch() is rows else ()
    too_large = _(
        "These rows take more than {size} MB, so a reload loses them.", size=MAX_KEPT_MEGABYTES
    )
    is_kept = visit.bench.of_project(keeps_new_rows, visit.project)
    widgets.notices([*(each.text for each in of_file), *notices, *[too_large] * (not is_kept)])
    return receipt, _row_name(scene, number)


def by_tree(scene: Scene, receipt: Receipt) -> None:
    visit, model, n_trees = scene.visit, scene.model, len(receipt.leaves)
    trees = widgets.pager(n_trees + 1, 101, "receipt_page")
    frame = receipt.table(trees)
    grids.table(
        frame,
        _("The receipt"),
        "receipt",
        scene.write,
        most_rows=11,
        formats=dict.fromkeys(frame.columns, ColumnFormat(receipt.decimals)),
        things=grids.clicks("tree", trees, visit.view.tree or None),
        n_pinned=0,
    )
    left, right = widgets.panels()
    with left:
        widgets.heading(_("How it adds up"))
        widgets.chart(receipt_figures.by_tree(receipt), _("How it adds up"), "waterfall")
    if not n_trees:
        return
    number = min(scene.number, n_trees)
    with right:
        with widgets.toolbar():
            widgets.heading(_("Its path: {tree}", tree=tree_title(model, number, receipt.output)))
            pickers.tree_picker(scene, shows_label=False)
        leaf = receipt.leaves[number - 1]
        tree_panels.plain_tree(model, leaf.tree, "path", leaf)
        widgets.note(receipt.path(number))


def by_feature(receipt: Receipt) -> None:
    widgets.chart(receipt_figures.by_feature(receipt), _("By feature"), "feature_waterfall")
    widgets.note(
        _(
            "Each bar is a feature's SHAP value: what knowing it adds to the {score}, averaged "
            "over every order of learning the features. The baseline is the training rows' mean.",
            score=receipt.subject,
        )
    )
