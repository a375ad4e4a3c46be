"""One round at a time, from f_0 to the last tree."""

from gbdt_core.ui import shell
from gbdt_core.ui.controls import pickers, widgets
from gbdt_core.ui.panels import walkthrough_panels
from gbdt_core.ui.state.scene import Scene

visit = shell.enter()
scene = Scene(visit)
number = min(visit.view.tree, scene.model.n_trees)

pickers.status_lines(scene)
with widgets.toolbar():
    walkthrough_panels.round_buttons(scene, number, "top")
    walkthrough_panels.round_picker(scene, number)
    pickers.class_picker(scene)
walkthrough_panels.libraries_panel(scene)

if number == 0:
    walkthrough_panels.start(scene)
else:
    walkthrough_panels.residuals(scene)
    walkthrough_panels.candidates(scene)
    walkthrough_panels.tree(scene)
    walkthrough_panels.update(scene)
    with widgets.toolbar():
        walkthrough_panels.round_buttons(scene, number, "bottom")
