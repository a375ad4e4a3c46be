"""A link that rebuilds the view, and files to keep."""

from gbdt_core.ui import shell
from gbdt_core.ui.controls import pickers, widgets
from gbdt_core.ui.panels import share_panels
from gbdt_core.ui.state.scene import Scene
from gbdt_core.wording.messages import _

visit = shell.enter()
followed = widgets.slot()

widgets.heading(_("A link"))
selection = widgets.toolbar()
with selection:
    view = share_panels.page_picker(visit)
with widgets.slot():
    share_panels.link_box(visit, view)

file_panel, python_panel = widgets.panels()
with file_panel:
    widgets.heading(_("Files"))
    share_panels.project_download(visit, view)
    widgets.note(
        _("The table, roles and settings. Upload it on the Data page, or open it in Python.")
    )

# The link and the project file come first, as they work even when the table cannot be trained.
scene = Scene.for_page(visit)
with followed:
    pickers.status_lines(scene)
with selection:
    pickers.tree_picker(scene)
    pickers.class_picker(scene)
    pickers.node_picker(scene)
with python_panel:
    widgets.heading(_("The same model in Python"))
    share_panels.python_box(scene)

if scene.model.origin:
    widgets.note(_("The worked solution and the library scripts are for our own trees."))
else:
    with file_panel:
        share_panels.solution_download(scene)
    widgets.heading(_("Take it home: a script for your library"))
    with widgets.slot():
        share_panels.library_script(scene)
