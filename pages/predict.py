"""Predict new rows, with a receipt for each."""

from gbdt_core.ui import pickers, predicting, shell, widgets
from gbdt_core.ui.scene import Scene

scene = Scene(shell.enter())

# The followed row's prediction must not stand above another row's.
pickers.status_lines(scene, follows=scene.visit.project.new_rows is None)
rows_panel, result_panel = widgets.panels()
with rows_panel:
    widgets.heading("Rows to predict")
    page = predicting.row_editor(scene)
with result_panel:
    result = predicting.results(scene, page)

if result:
    receipt, row_name = result
    widgets.heading(f"The receipt of {row_name}: its {receipt.subject}")
    widgets.formulas(receipt.lines())
    tree_tab, feature_tab = widgets.tabs(
        "receipt_tab", {"tree": "By tree", "feature": "By feature"}
    )
    if tree_tab.open:
        with tree_tab:
            predicting.by_tree(scene, receipt)
    if feature_tab.open:
        with feature_tab:
            predicting.by_feature(receipt)
