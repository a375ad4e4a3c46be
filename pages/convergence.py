"""Watch the model approach the data."""

from gbdt_core.figures.loss_figures import loss_curve
from gbdt_core.ui import shell
from gbdt_core.ui.controls import pickers, widgets
from gbdt_core.ui.panels import fit_panels, opened_panels, rate_panels
from gbdt_core.ui.state.scene import Scene
from gbdt_core.wording.messages import _

scene = Scene.for_page(shell.enter())
model = scene.model

pickers.status_lines(scene)
with widgets.slot():
    if scene.visit.view.convergence_tab != "rates":  # That tab gives its own advice.
        fit_panels.advice(scene)

fit_tab, quality_tab, rates_tab = widgets.tabs(
    "convergence_tab",
    {"fit": _("Round by round"), "quality": _("How good is it?"), "rates": _("Learning rates")},
)
if fit_tab.open:
    with fit_tab:
        curve_panel, paths_panel = widgets.panels()
        with curve_panel:
            widgets.heading(_("The loss"))
            widgets.chart(loss_curve(model, 290), _("The loss"), "loss_curve")
        with paths_panel:
            widgets.heading(_("Each row's path to its target"))
            fit_panels.row_paths(scene)
        widgets.heading(_("Every row's {score} after every round", score=scene.score_name))
        fit_panels.full_stage_table(scene)
        with widgets.slot():
            fit_panels.followed_trail(scene)
if quality_tab.open:
    with quality_tab:
        fit_panels.quality(scene)
if rates_tab.open:
    with rates_tab:
        opened_panels.ours_not_theirs(scene)
        rate_panels.comparison(scene)
