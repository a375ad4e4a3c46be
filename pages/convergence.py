"""Watch the model approach the data."""

import streamlit as st

from gbdt_core.explain.fit import early_stop, state_of_fit
from gbdt_core.figures.losses import loss_curve
from gbdt_core.ui import fit_panels, pickers, shell, widgets
from gbdt_core.ui.scene import Scene

scene = Scene(shell.enter())
model = scene.model

pickers.followed_line(scene)
st.info(widgets.literal(f"{state_of_fit(model)} {early_stop(model)}"), icon=":material/insights:")

fit_tab, quality_tab, rates_tab = widgets.tabs(
    ["Round by round", "How good is it?", "Learning rates"], "convergence"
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
        widgets.heading("Every row after every round")
        fit_panels.full_stage_table(scene)
        with widgets.slot():
            fit_panels.followed_trail(scene)
if quality_tab.open:
    with quality_tab:
        fit_panels.quality(scene)
if rates_tab.open:
    with rates_tab:
        fit_panels.rate_comparison(scene)
