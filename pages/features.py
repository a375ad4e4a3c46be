"""What the model learned about each feature."""

from gbdt_core.ui import shell
from gbdt_core.ui.controls import pickers, widgets
from gbdt_core.ui.panels import feature_panels
from gbdt_core.ui.state.scene import Scene
from gbdt_core.wording.messages import _

scene = Scene.for_page(shell.enter())

pickers.status_lines(scene)
widgets.say(
    _(
        "The first measure credits what helped on the training rows, noise included; the second, "
        "only what the model needs on unseen rows. When features tie, the left one gets all the "
        "credit."
    )
)
removed_panel, shuffled_panel = widgets.panels()
with removed_panel:
    feature_panels.by_loss_removed(scene)
with shuffled_panel:
    widgets.heading(_("Permutation importance"))
    feature_panels.by_shuffling(scene)

rounds_panel, dependence_panel = widgets.panels()
with rounds_panel:
    widgets.heading(_("How importance builds up"))
    feature_panels.build_up(scene)
with dependence_panel:
    widgets.heading(_("Partial dependence"))
    feature_panels.dependence(scene)
