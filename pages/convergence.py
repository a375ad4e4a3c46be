"""Watch the model approach the data."""

from gbdt_core.figures.losses import loss_curve
from gbdt_core.ui import fit_panels, pickers, shell, widgets
from gbdt_core.ui.scene import Scene

scene = Scene(shell.enter())
model = scene.model

pickers.status_lines(scene)
fit_panels.advice(scene)

fit_tab, quality_tab, rates_tab = widgets.tabs(
    "convergence_tab",
    {"fit": "Round by round", "quality": "How good is it?", "rates": "Learning rates"},
)
if fit_tab.open:
    with fit_tab:
        motion_panel, curve_panel = widgets.panels()
        with motion_panel:
            fit_panels.animation(scene)
        with curve_panel:
            widgets.heading("The loss")
            widgets.chart(loss_curve(model, 250), "loss_curve")
            widgets.heading("Each row's path to its target")
            fit_panels.row_paths(scene)
        widgets.heading(f"Every row after every round{scene.of_class}")
        fit_panels.full_stage_table(scene)
        with widgets.slot():
            fit_panels.followed_trail(scene)
if quality_tab.open:
    with quality_tab:
        fit_panels.quality(scene)
if rates_tab.open:
    with rates_tab:
        fit_panels.rate_comparison(scene)
