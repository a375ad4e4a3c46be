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
with widgets.toolbar():
    pickers.row_picker(scene)
    pickers.class_picker(scene)

rows_tab, fit_tab, rates_tab = widgets.tabs(["Row by row", "The fit in motion", "Learning rates"], "convergence")
if rows_tab.open:
    with rows_tab:
        fit_panels.full_stage_table(scene)
        loss_panel, path_panel = widgets.panels()
        with loss_panel:
            widgets.heading("The loss")
            widgets.chart(loss_curve(model, 320), "loss_curve")
        with path_panel:
            widgets.heading("Each row's path to its target")
            fit_panels.row_paths(scene)
        widgets.heading("Against f_0 alone")
        fit_panels.quality(scene)
if fit_tab.open:
    with fit_tab:
        fit_panels.animation(scene)
if rates_tab.open:
    with rates_tab:
        fit_panels.rate_comparison(scene)

fit_panels.followed_trail(scene)
