"""Where the model is wrong, and why."""

from gbdt_core.explain.row_misses import Misses
from gbdt_core.ui import shell
from gbdt_core.ui.controls import pickers, widgets
from gbdt_core.ui.panels import miss_panels
from gbdt_core.ui.state.scene import Scene

scene = Scene.for_page(shell.enter())
misses = scene.remember(Misses, scene.model)

pickers.status_lines(scene)
widgets.say(misses.note)
parts = (miss_panels.largest, miss_panels.receipt, miss_panels.by_feature, miss_panels.worst_groups)
for draw, panel in zip(parts, widgets.panels(len(parts), across=2), strict=True):
    with panel:
        draw(scene, misses)
if scene.model.loss.classifies:
    miss_panels.decisions(scene, misses)
