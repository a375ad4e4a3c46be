"""All trees, one of them large, and the selected node in full."""

from gbdt_core.ui import pickers, shell, tree_panels, widgets
from gbdt_core.ui.scene import Scene

scene = Scene(shell.enter())

pickers.status_lines(scene)
with widgets.slot():
    tree_panels.thumbnails(scene)

with widgets.toolbar():
    pickers.tree_picker(scene)
    pickers.class_picker(scene)
    pickers.node_picker(scene)
    picture = tree_panels.picture_picker()
with widgets.slot():
    tree_panels.tree_graph(scene, picture)
    widgets.note(
        "Click a node to inspect it. Wider edges carry more rows.",
        "Blue leaves lower f and orange ones raise it; values are before the learning rate.",
    )

winner = scene.splits.winner
widgets.heading(f"{scene.tree_title}, node {scene.node}")
left, right = widgets.panels()
if winner:
    with left:
        tree_panels.split_table(scene.splits)
        widgets.note(scene.splits.extent, scene.splits.outcome)
        tree_panels.split_download(scene, scene.node)
    with right:
        tree_panels.split_on_data(scene, winner.rule)
    widgets.heading("Its rows")
    tree_panels.residual_list(scene, scene.splits.splits.rows, "node_rows", winner.rule.feature)
else:
    with left:
        tree_panels.leaf_reason(scene)
    with right:
        tree_panels.residual_list(scene, scene.splits.splits.rows, "node_rows")
