"""All trees, one of them large, and the selected node in full."""

from gbdt_core.explain.rule_wording import whole_rule
from gbdt_core.model.tree_nodes import Stop
from gbdt_core.ui import shell
from gbdt_core.ui.controls import live, pickers, widgets
from gbdt_core.ui.panels import opened_panels, tree_panels
from gbdt_core.ui.state.scene import Scene
from gbdt_core.wording.messages import _

scene = Scene.for_page(shell.enter())

pickers.status_lines(scene)
with tree_panels.browser(scene):
    widgets.note(
        _("Click a node to inspect it. Wider edges carry more rows."),
        _("Blue leaves lower f and orange ones raise it; values are before the learning rate."),
        tree_panels.key_to_marks(scene),
    )

summary = scene.splits_of(scene.node)
winner = summary.winner
widgets.heading(_("{tree}, node {number}", tree=scene.tree_title, number=scene.node.number))
widgets.note(whole_rule(scene.model, scene.node))
if not winner:
    left, right = widgets.panels()
    with left:
        tree_panels.leaf_reason(scene)
    with right:
        tree_panels.parabola(scene, scene.node)
if best := winner or (summary.best if scene.node.stop is not Stop.MAX_DEPTH else None):
    left, right = widgets.panels(least_width=600 if scene.model.method.uses_gain else 440)
    with left:
        live.show(tree_panels.split_table(summary), "split_table")
        widgets.note(summary.extent, summary.outcome)
        tree_panels.split_download(scene, scene.node)
    with right:
        tree_panels.split_on_data(scene, best.rule)
with widgets.slot():
    opened_panels.stored_beside_ours(scene)
widgets.heading(_("Its rows"))
tree_panels.node_rows(scene)
