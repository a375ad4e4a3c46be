"""How the methods differ on this table, and what people ask about the libraries."""

import streamlit as st

from gbdt_core.explain.library_questions import library_answers
from gbdt_core.explain.method_comparison import Comparison, compare_methods
from gbdt_core.figures import method_figures
from gbdt_core.model.training import Trainer
from gbdt_core.settings import Settings
from gbdt_core.ui.controls import widgets
from gbdt_core.ui.panels import opened_panels
from gbdt_core.ui.state.scene import Scene
from gbdt_core.ui.state.training_progress import Progress
from gbdt_core.wording.messages import _


def _compare(trainer: Trainer, settings: Settings) -> Comparison:
    with Progress(settings) as on_round:
        return compare_methods(trainer, settings, on_round)


def where_they_part(scene: Scene) -> None:
    box = widgets.expander(_("Where do they part? Classic, XGBoost and LightGBM"), "libraries")
    if not box.open:
        return
    visit, trainer = scene.visit, scene.visit.bench.trainer(scene.visit.project)
    with box:
        opened_panels.ours_not_theirs(scene)
        comparison = scene.remember(_compare, trainer, visit.settings)
        left, right = widgets.panels()
        with left:
            for parting in comparison.partings:
                widgets.say(parting.sentence)
            widgets.note(_("Each method has your settings, and its own defaults for the rest."))
        with right:
            figure = method_figures.method_curves(comparison, 260)
            widgets.chart(figure, _("The loss of each method"), "method_curves")
        answers = scene.remember(library_answers, trainer, visit.settings, scene.output)
        for answer, panel in zip(answers, widgets.panels(len(answers), across=2), strict=True):
            with panel:
                st.markdown(f"**{widgets.literal(answer.question)}**")
                widgets.say(answer.text)
                if answer.lines:
                    widgets.formulas(answer.lines)
