"""Choose, upload or edit the table, and say what each column is for."""

from gbdt_core.ui import columns, editor, pickers, shell, sources, widgets
from gbdt_core.ui.scene import Scene

visit = shell.enter()
table = visit.project.source.frame
followed = widgets.slot()

example_panel, upload_panel = widgets.panels()
with example_panel:
    sources.example_picker(visit)
with upload_panel:
    sources.uploader(visit)
with widgets.slot():
    sources.reading_options(visit)

widgets.heading("The table")
with widgets.toolbar():
    widgets.button("Undo", visit.undo, icon=":material/undo:", disabled=not visit.history)
    is_changed = visit.project is not visit.choices.work.original
    widgets.button("Reset", visit.reset, icon=":material/restart_alt:", disabled=not is_changed)
    columns.column_buttons(visit)
    sources.paste_box(visit)
    page = widgets.pager(len(table), editor.PAGE_ROWS, "table_page", "rows")
editor.edit_table(table, visit.edit_rows, "data", page, most_rows=10)
widgets.note(
    "Type over a cell, or paste cells from a spreadsheet. The last line adds a row;",
    "tick rows at the left and press Delete to remove them.",
)
messages = widgets.slot()

widgets.heading("The columns")
choice_panel, role_panel = widgets.panels()
with choice_panel:
    columns.target_picker(visit)
    columns.feature_picker(visit)
with role_panel:
    columns.role_table(visit)

with messages:
    sources.table_notices(visit)
scene = Scene(visit)
with followed:
    pickers.status_lines(scene)
