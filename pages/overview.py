"""The whole loop on one screen."""

from gbdt_core.explain.rows import all_rows, extent, first_rows, spread_rounds
from gbdt_core.figures.losses import loss_curve
from gbdt_core.ui import columns, editor, fit_panels, pickers, shell, sources, tree_panels, widgets
from gbdt_core.ui.scene import Scene

visit = shell.enter()
table = visit.project.source.frame
intro = widgets.slot()
table_panel, tree_panel = widgets.panels()
split_panel, fit_panel = widgets.panels()

with table_panel:
    with widgets.toolbar():
        widgets.heading("1. The table")
        columns.target_picker(visit, is_compact=True)
    shown = range(min(len(table), editor.PAGE_ROWS))
    editor.edit_table(table, visit.edit_rows, "overview", shown, most_rows=6)
    sources.uploader(visit)
    if len(shown) < len(table):
        widgets.note(extent(len(shown), len(table)), "The Data page has them all.")
    if visit.project.source.notices:  # They may advise correcting how the file is read.
        sources.reading_options(visit)
    sources.table_notices(visit)

scene = Scene(visit)
model = scene.model
with intro:
    widgets.say(
        visit.bench.what_moved
        or f"Each tree corrects what the trees before it got wrong about “{model.target}”. "
        "Change a cell or a slider, and watch everything move.",
    )
    pickers.status_lines(scene)

with tree_panel:
    with widgets.toolbar():
        widgets.heading(
            f"2. Tree {scene.number}" + ", fitted to the residuals" * (model.loss.n_outputs == 1)
        )
        pickers.class_picker(scene, "collapsed")
        pickers.tree_picker(scene, "collapsed")
    tree_panels.tree_graph(scene)

with split_panel:
    widgets.heading(f"3. Split losses at {'its root' if scene.node == 1 else f'node {scene.node}'}")
    tree_panels.split_table(scene.splits)
    widgets.note(scene.splits.extent, scene.splits.outcome)

with fit_panel:
    widgets.heading(f"4. The {model.loss.score_title}{scene.of_class} after each round")
    rows = first_rows(all_rows(model), 20, scene.followed)
    thinned = fit_panels.stage_table(
        scene,
        rows,
        spread_rounds(model.n_trees_used, 7 if len(table) <= len(rows) else 4),
        7 if len(rows) <= 7 else 4,
    )
    widgets.chart(loss_curve(model, 210, visit.bench.previous_losses), "loss_curve")
    widgets.note(extent(len(rows), len(model.data.rows)), thinned)
