"""Panels about the rows that the model gets wrong, and why."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from gbdt_core.explain import error_groups
from gbdt_core.explain.class_decisions import Confusion, ThresholdCurves
from gbdt_core.explain.receipts import Receipt
from gbdt_core.explain.row_misses import Misses
from gbdt_core.figures import miss_figures
from gbdt_core.ui.controls import grids, live, pickers, widgets
from gbdt_core.ui.panels import predict_panels, tree_panels
from gbdt_core.ui.state.scene import Scene
from gbdt_core.ui.state.session import listen
from gbdt_core.wording.messages import N_, _, quoted, rows_counted

_PAGE_ROWS = 50
_EVEN = 50  # Per cent.


def _row_list(
    scene: Scene, make: Callable[[range], pd.DataFrame], count: int, field: str
) -> live.Spec:
    page = widgets.page_of(count, _PAGE_ROWS, field)
    frame = make(page)
    clicks = grids.clicks("row", frame.index, scene.visit.view.row)
    grid = grids.grid(frame, _("Rows"), scene.write, most_rows=10, things=clicks, n_pinned=0)
    return live.group("stack", grid, tree_panels.row_turner(field, page, count, _PAGE_ROWS))


def _order(scene: Scene, misses: Misses) -> str:
    order = scene.visit.view.miss_order
    return order if order in misses.orders else "largest"


def largest(scene: Scene, misses: Misses) -> None:
    visit, order = scene.visit, _order(scene, misses)
    widgets.heading(_("The largest misses"))
    sorting = live.select(
        _("Sort by"),
        "miss_order",
        order,
        misses.orders,
        lambda chosen: visit.look(miss_order=chosen, miss_page=0),
        look="inline",
    )
    rows = _row_list(scene, partial(misses.table, order), len(misses.rows), "miss_page")
    hint = live.text(_("Click a row for its receipt."))
    live.show(live.group("stack", live.group("row pickers", sorting, hint), rows), "largest")


def receipt(scene: Scene, misses: Misses) -> None:
    """Of the followed row, or else of the first in the list."""
    model, row = scene.model, scene.followed
    row = int(misses.rows[misses.ranked(_order(scene, misses))[0]]) if row is None else row
    found = Receipt(model, model.data.values[:, row], None)
    message = N_("Why row {number:,} gets {prediction}")
    widgets.heading(_(message, number=model.data.rows[row] + 1, prediction=found.prediction))
    predict_panels.by_feature(found)


def by_feature(scene: Scene, misses: Misses) -> None:
    widgets.heading(_("Errors against a feature"))
    feature = pickers.feature_picker(
        scene, _("Feature"), "error_feature", scene.ranked_features, 260
    )
    figure = miss_figures.errors_by_feature(misses, feature, scene.followed)
    widgets.chart(figure, _("Errors against a feature"), "errors", "row")
    widgets.note(error_groups.drawn_note(misses))


def worst_groups(scene: Scene, misses: Misses) -> None:
    widgets.heading(_("The groups that it serves worst"))
    groups = scene.remember(error_groups.worst_groups, misses)
    if len(groups):
        grids.table(groups, _("The groups that it serves worst"), "groups", scene.write, n_pinned=0)
    widgets.note(error_groups.groups_note(misses, groups))


def _threshold_slider(scene: Scene, name: str, percent: int) -> live.Spec:
    visit = scene.visit
    slider = live.slider(
        _("Say {name} above a probability of", name=quoted(name)),
        "decision",
        percent,
        range(101),
        lambda chosen: visit.look(decision=chosen, cell_page=0),
        lambda stop: f"{stop / 100:g}",
    )
    is_against_rest = scene.model.loss.is_multiclass and visit.view.decision is not None
    back = partial(visit.look, decision=None, cell=None)
    button = live.button(_("Show all classes again"), "all_classes", back, look="link")
    return live.group("stack", slider, button if is_against_rest else None)


def decisions(scene: Scene, misses: Misses) -> None:
    """With several classes, moving the threshold sets one of them against the rest."""
    visit, chosen = scene.visit, scene.visit.view.decision
    percent = _EVEN if chosen is None else chosen
    confusion = Confusion(misses, None if chosen is None else chosen / 100, scene.output)
    curves = scene.remember(ThresholdCurves.of, misses, scene.output)
    widgets.heading(_("From probabilities to classes"))
    with widgets.toolbar():
        pickers.class_picker(scene)
        live.show(_threshold_slider(scene, curves.name, percent), "decision", 420)
    counts, cell = confusion.counts, visit.view.cell
    if cell is None or cell >= counts.size:  # The commonest mistake.
        cell = int((counts * (1 - np.eye(len(counts)))).argmax())
    listen("cell", lambda picked: visit.look(cell=picked, cell_page=0))
    matrix_panel, rows_panel = widgets.panels()
    with matrix_panel:
        figure = miss_figures.confusion_cells(confusion, cell)
        widgets.chart(figure, _("Confusion matrix"), "confusion")
        widgets.note(confusion.note, _("Click a cell for its rows."))
    with rows_panel:
        count = int(counts.ravel()[cell])
        title = live.heading(f"{confusion.cell_title(cell)}: {rows_counted(count)}")
        rows = (
            _row_list(scene, partial(confusion.table, cell), count, "cell_page") if count else None
        )
        live.show(live.group("stack", title, rows), "cell_rows")
    if curves.exist:
        roc_panel, precision_panel = widgets.panels()
        with roc_panel:
            widgets.chart(miss_figures.roc_curve(curves, percent / 100), _("ROC curve"), "roc")
        with precision_panel:
            figure = miss_figures.precision_recall_curve(curves, percent / 100)
            widgets.chart(figure, _("Precision-recall curve"), "precision")
    widgets.note(curves.note(percent / 100))
