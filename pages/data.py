"""Choose, upload or edit the table, and say what each column is for."""

from gbdt_core.ui import shell
from gbdt_core.ui.controls import pickers, table_editor, widgets
from gbdt_core.ui.panels import column_panels, source_panels
from gbdt_core.ui.state.scene import Scene
from gbdt_core.wording.messages import _

visit = shell.enter()
table = visit.project.source.frame
followed = widgets.slot()

example_panel, upload_panel = widgets.panels()
with example_panel:
    source_panels.example_picker(visit)
with upload_panel:
    source_panels.uploader(visit)
with widgets.toolbar():
    column_panels.target_picker(visit)
    source_panels.part_pickers(visit)
    column_panels.offers(visit)
with widgets.slot():
    source_panels.reading_options(visit)

widgets.heading(_("The table"))
with widgets.toolbar():
    widgets.button(_("Undo"), visit.undo, icon=":material/undo:", disabled=not visit.history)
    is_changed = visit.choices.is_edited
    widgets.button(_("Reset"), visit.reset, icon=":material/restart_alt:", disabled=not is_changed)
    column_panels.column_buttons(visit)
    source_panels.paste_box(visit)
    source_panels.empty_table_button(visit)
    page = widgets.pager(
        len(table), table_editor.PAGE_ROWS, "table_page", visit.view.row and visit.view.row - 1
    )
table_editor.edit_table(table, visit.edit_rows, "data", page, most_rows=10)
widgets.note(
    _(
        "Type over a cell, or paste cells from a spreadsheet. The last line adds a row; "
        "tick rows at the left and press Delete to remove them."
    )
)
messages = widgets.slot()

widgets.heading(_("The columns"))
choice_panel, role_panel = widgets.panels()
with choice_panel:
    column_panels.feature_picker(visit)
with role_panel:
    column_panels.role_table(visit)

with messages:
    source_panels.table_notices(visit)
scene = Scene.for_page(visit)
with followed:
    pickers.status_lines(scene)
