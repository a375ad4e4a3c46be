"""One step for each press, from f_0 to the last tree."""

import streamlit as st

from gbdt_core.ui import shell
from gbdt_core.ui.controls import pickers
from gbdt_core.ui.panels import method_panels, walkthrough_panels, walkthrough_steps
from gbdt_core.ui.state.scene import Scene

scene = Scene.for_page(shell.enter())
number, step, node = walkthrough_steps.current(scene)

with shell.header():
    walkthrough_steps.controls(scene)
pickers.status_lines(scene)

if number and scene.visit.view.whole_round:
    walkthrough_panels.residuals(scene)
    walkthrough_panels.split(scene)
    walkthrough_panels.sides(scene)
    walkthrough_panels.leaves(scene)
    walkthrough_panels.update(scene)
else:
    beside, main = st.columns([1, 4.4], gap="medium")
    with beside:
        walkthrough_steps.algorithm(scene)
    with main, st.container(key="step"):
        walkthrough_panels.PANELS[step](scene)
method_panels.where_they_part(scene)
