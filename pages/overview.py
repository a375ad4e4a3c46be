"""The whole loop on one screen."""

from gbdt_core.explain.row_tables import all_rows, first_of, first_rows, spread_rounds
from gbdt_core.figures.loss_figures import loss_curve
from gbdt_core.ui import shell
from gbdt_core.ui.controls import pickers, table_editor, widgets
from gbdt_core.ui.panels import column_panels, fit_panels, source_panels, tree_panels
from gbdt_core.ui.state.scene import Scene
from gbdt_core.wording.messages import N_, _, quoted

visit = shell.enter()
table = visit.project.source.frame
intro = widgets.slot()
table_panel, tree_panel = widgets.panels()
split_panel, fit_panel = widgets.panels()

with table_panel:
    with widgets.toolbar():
        widgets.heading(_("1. The table"))
        column_panels.target_picker(visit, is_compact=True)
    shown = range(min(len(table), table_editor.PAGE_ROWS))
    table_editor.edit_table(table, visit.edit_rows, "overview", shown, most_rows=6)
    source_panels.uploader(visit)
    if len(shown) < len(table):
        widgets.note(first_of(len(shown), len(table)), _("The Data page has them all."))
    if visit.project.source.notices:  # They may advise correcting how the file is read.
        source_panels.reading_options(visit)
    source_panels.table_notices(visit)

scene = Scene(visit)
model = scene.model
with intro:
    widgets.say(
        visit.bench.what_moved
        or _(
            "Each tree corrects what the trees before it got wrong about {target}. "
            "Change a cell or a slider, and watch everything move.",
            target=quoted(model.target),
        ),
    )
    pickers.status_lines(scene)

with tree_panel:
    with widgets.toolbar():
        message = (
            N_("2. Tree {number}")
            if model.loss.is_multiclass
            else N_("2. Tree {number}, fitted to the residuals")
        )
        widgets.heading(_(message, number=scene.number))
        pickers.class_picker(scene, "collapsed")
        pickers.tree_picker(scene, "collapsed")
    tree_panels.tree_graph(scene)

with split_panel:
    message = (
        N_("3. Split losses at node {number}")
        if scene.node.depth
        else N_("3. Split losses at its root")
    )
    widgets.heading(_(message, number=scene.node.number))
    summary = scene.splits_of(scene.node)
    tree_panels.split_table(summary)
    widgets.note(summary.extent, summary.outcome)

with fit_panel:
    widgets.heading(
        _(
            "4. The {score} after each round",
            score=scene.score_name if model.loss.fitted_symbol else _("prediction"),
        )
    )
    rows = first_rows(all_rows(model), 20, scene.followed)
    thinned = fit_panels.stage_table(
        scene,
        rows,
        spread_rounds(model.n_trees_used, 7 if len(table) <= len(rows) else 4),
        7 if len(rows) <= 7 else 4,
    )
    widgets.chart(loss_curve(model, 210, visit.bench.previous_losses), "loss_curve")
    widgets.note(first_of(len(rows), len(model.data.rows)), thinned)
