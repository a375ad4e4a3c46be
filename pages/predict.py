"""Predict new rows, with a receipt for each."""

from gbdt_core.ui import shell
from gbdt_core.ui.controls import pickers, widgets
from gbdt_core.ui.panels import predict_panels
from gbdt_core.ui.state.scene import Scene
from gbdt_core.wording.messages import _

scene = Scene.for_page(shell.enter())

# The followed row's prediction must not stand above another row's.
pickers.status_lines(scene, follows=scene.visit.project.new_rows is None)
rows_panel, result_panel = widgets.panels()
with rows_panel:
    widgets.heading(_("Rows to predict"))
    page = predict_panels.row_editor(scene)
with result_panel:
    result = predict_panels.results(scene, page)

if result:
    receipt, row_name = result
    widgets.heading(_("The receipt of {row}: its {score}", row=row_name, score=receipt.subject))
    widgets.formulas(receipt.lines())
    tree_tab, feature_tab = widgets.tabs(
        "receipt_tab", {"tree": _("By tree"), "feature": _("By feature")}
    )
    if tree_tab.open:
        with tree_tab:
            predict_panels.by_tree(scene, receipt)
    if feature_tab.open:
        with feature_tab:
            predict_panels.by_feature(receipt)
