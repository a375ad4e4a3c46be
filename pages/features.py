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

with widgets.toolbar():
    widgets.heading(_("What each feature adds to each row: SHAP values"))
    pickers.class_picker(scene, "collapsed")
feature_panels.shap_summary(scene)

feature = pickers.feature_picker(scene, _("Feature"), "feature", scene.ranked_features, 260)
values_panel, dependence_panel = widgets.panels()
with values_panel:
    widgets.heading(_("SHAP values of this feature"))
    feature_panels.shap_dependence(scene, feature)
with dependence_panel:
    widgets.heading(_("Partial dependence"))
    feature_panels.dependence(scene, feature)
