"""Predict new rows, with a receipt for each."""

from gbdt_core.ui import pickers, predicting, shell, widgets
from gbdt_core.ui.scene import Scene

scene = Scene(shell.enter())

pickers.followed_line(scene)
rows_panel, result_panel = widgets.panels()
with rows_panel:
    widgets.heading("Rows to predict")
    page = predicting.row_editor(scene)
with result_panel:
    receipt = predicting.results(scene, page)

if receipt:
    widgets.heading("The receipt")
    widgets.formulas(receipt.lines())
    tree_tab, feature_tab = widgets.tabs(["By tree", "By feature"], "receipt")
    if tree_tab.open:
        with tree_tab:
            predicting.by_tree(scene, receipt)
    if feature_tab.open:
        with feature_tab:
            predicting.by_feature(receipt)
