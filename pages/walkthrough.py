"""One round at a time, from f_0 to the last tree."""

from gbdt_core.ui import pickers, shell, walkthrough, widgets
from gbdt_core.ui.scene import Scene

visit = shell.enter()
scene = Scene(visit)
number = min(visit.view.tree, scene.model.n_trees)

pickers.status_lines(scene)
with widgets.toolbar():
    walkthrough.round_buttons(scene, number, "top")
    walkthrough.round_picker(scene, number)
    pickers.class_picker(scene)
walkthrough.other_libraries(scene)

if number == 0:
    walkthrough.start(scene)
else:
    walkthrough.residuals(scene)
    walkthrough.candidates(scene)
    walkthrough.tree(scene)
    walkthrough.update(scene)
    with widgets.toolbar():
        walkthrough.round_buttons(scene, number, "bottom")
