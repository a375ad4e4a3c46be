"""Learning rates side by side, each with a button to use it."""

from dataclasses import replace
from functools import partial

import streamlit as st

from gbdt_core.explain import rate_trials
from gbdt_core.explain.rate_trials import RateTrials
from gbdt_core.figures import figure_style as style
from gbdt_core.figures import rate_figures
from gbdt_core.model.training import Trainer
from gbdt_core.settings import Settings
from gbdt_core.ui.controls import grids, live, widgets
from gbdt_core.ui.state.scene import Scene
from gbdt_core.ui.state.training_progress import Progress
from gbdt_core.ui.state.visit import Visit
from gbdt_core.wording.messages import _, sentences

_RATES = (0.01, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0)


def _try(trainer: Trainer, settings: Settings, rates: list[float], has_folds: bool) -> RateTrials:
    run = rate_trials.cross_validate if has_folds else rate_trials.compare_rates
    with Progress(settings) as on_round:
        return run(trainer, settings, rates, on_round)


def _choices(visit: Visit, can_fold: bool) -> None:
    rates = list(visit.view.rates)
    widgets.control(
        st.multiselect,
        _("Up to four learning rates"),
        rates,
        lambda chosen: visit.look(rates=tuple(chosen)),
        "rates",
        options=sorted({*_RATES, *rates, visit.settings.learning_rate}),
        max_selections=4,
        width=420,
    )
    if can_fold:
        widgets.control(
            st.toggle,
            _("5-fold cross-validation"),
            bool(visit.view.cross_validate),
            lambda is_on: visit.look(cross_validate=int(is_on)),
            "cross_validate",
            help=_("On a small table, one held-out draw is mostly noise. This averages five."),
        )


def comparison(scene: Scene) -> None:
    visit, trainer = scene.visit, scene.visit.bench.trainer(scene.visit.project)
    can_fold = rate_trials.can_cross_validate(trainer)
    with widgets.toolbar():
        _choices(visit, can_fold)
    rates = sorted(visit.view.rates) or [visit.settings.learning_rate]
    settings = replace(visit.settings, learning_rate=rates[0])  # The slider's changes nothing here.
    has_folds = can_fold and bool(visit.view.cross_validate)
    compared = visit.bench.of_project(_try, trainer, settings, rates, has_folds)
    curve_panel, table_panel = widgets.panels()
    with curve_panel:
        widgets.chart(rate_figures.error_curves(compared), _("Learning rates"), "rate_curves")
    with table_panel:
        table = compared.table().rename(index="{:g}".format)
        tints = (
            style.translucent(style.CHOSEN, 0.3) * (each is compared.best)
            for each in compared.trials
        )
        grid = grids.grid(
            table, _("Learning rates"), scene.write, tints=grids.row_tints(table, tints)
        )
        buttons = (
            live.button(
                _("Use rate {learning_rate:g} with {n_trees:,} trees", **trial.change),
                f"use rate {trial.rate}",
                partial(visit.choose, **trial.change),
                look="primary" if trial is compared.best else "",
            )
            for trial in compared.trials
        )
        note = live.text(sentences(compared.note, _("Stars mark each rate's best round.")))
        live.show(live.group("stack", grid, note, *buttons), "rate_table")
