"""The whole loop on one screen."""

from gbdt_core.ui import shell
from gbdt_core.ui.controls import widgets
from gbdt_core.ui.panels import column_panels, overview_panels, source_panels

visit = shell.enter()
with shell.header():
    source_panels.example_list(visit)
    column_panels.target_picker(visit, is_compact=True)
    source_panels.uploader(visit, is_compact=True)
    source_panels.part_pickers(visit)
    column_panels.offers(visit)
with widgets.slot():
    source_panels.compact_notices(visit)
shell.stage(overview_panels.draw)
