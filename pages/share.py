"""A link that rebuilds the view, and files to keep."""

from gbdt_core.ui import pickers, sharing, shell, widgets
from gbdt_core.ui.scene import Scene

visit = shell.enter()
followed = widgets.slot()

widgets.heading("A link")
selection = widgets.toolbar()
with selection:
    view = sharing.page_picker(visit)
with widgets.slot():
    sharing.link_box(visit, view)

file_panel, python_panel = widgets.panels()
with file_panel:
    widgets.heading("Files")
    sharing.project_download(visit, view, "project")
    widgets.note("The table, roles and settings. Upload it on the Data page, or open it in Python.")

# The link and the project file come first, as they work even when the table cannot be trained.
scene = Scene(visit)
with followed:
    pickers.status_lines(scene)
with selection:
    pickers.tree_picker(scene)
    pickers.class_picker(scene)
    pickers.node_picker(scene)
with file_panel:
    sharing.solution_download(scene)
with python_panel:
    widgets.heading("The same model in Python")
    sharing.python_box(scene)
