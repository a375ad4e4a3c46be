"""The settings, on every page."""

from functools import partial
from typing import Any

import streamlit as st

from gbdt_core.engine.loss_functions import LOSSES
from gbdt_core.errors import InputError
from gbdt_core.settings import SPECS, Settings, choice_title
from gbdt_core.ui.controls import widgets
from gbdt_core.ui.state.visit import Visit
from gbdt_core.wording.messages import _, quoted, rows_counted

# Every small count is its own stop, and the steps widen from there.
_TREE_STOPS = {
    *range(1, 21), *range(25, 50, 5), *range(50, 100, 10),
    100, 125, 150, 200, 250, 300, 400, 500, 750, 1000,
}  # fmt: skip
_FIRST_PATIENCE = 10


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _set(visit: Visit, name: str, value: Any) -> None:
    if value is not None:  # An emptied number box springs back.
        visit.choose(**{name: round(value, 6) if isinstance(value, float) else value})


def _setting(visit: Visit, name: str, widget: Any, shown: Any = None, **options: Any) -> None:
    spec, value = SPECS[name], getattr(visit.settings, name)
    if spec.choices:
        options |= {
            "options": list(spec.choices),
            "format_func": lambda key: _capital(choice_title(name, key)),
        }
    elif "options" not in options:
        kind = int if spec.whole else float
        options |= {"min_value": kind(spec.low), "max_value": kind(spec.high)}
    current = shown if value is None else value
    widgets.control(
        widget,
        _(spec.label),
        current,
        partial(_set, visit, name),
        name,
        help=_(spec.help),
        **options,
    )


def _completed(visit: Visit) -> Settings:
    try:
        return visit.bench.trainer(visit.project).complete(visit.settings)
    except InputError:  # The page says what is wrong with the table.
        return Settings(loss="squared_error", threshold="observed", max_step=0)


def draw(visit: Visit) -> None:
    project, settings = visit.project, visit.settings
    with st.sidebar:
        _setting(
            visit, "n_trees", st.select_slider, options=sorted(_TREE_STOPS | {settings.n_trees})
        )
        _setting(visit, "learning_rate", st.slider, step=0.01, format="%g")
        _setting(visit, "max_depth", st.slider)
        more = widgets.expander(_("More settings"), "more_settings")
        if more.open:
            with more:
                _more_settings(visit)
        fields = {"rows": rows_counted(len(project.source)), "target": quoted(project.target)}
        widgets.note(_("{table}: {rows}, predicting {target}", table=project.name, **fields))


def _more_settings(visit: Visit) -> None:
    usual = _completed(visit)
    _setting(visit, "loss", st.selectbox, usual.loss)
    _setting(visit, "validation", st.slider, step=0.05, format="percent")
    widgets.control(
        st.toggle,
        _("Stop when it no longer improves"),
        visit.settings.patience is not None,
        lambda is_on: visit.choose(patience=_FIRST_PATIENCE if is_on else None),
        "stop_early",
        help=_("Ends training before the last tree once the loss has stopped falling."),
    )
    if visit.settings.patience is not None:
        _setting(visit, "patience", st.number_input)
    _setting(visit, "min_samples_leaf", st.number_input)
    _setting(visit, "subsample", st.slider, step=0.01, format="percent")
    _setting(visit, "seed", st.number_input)
    _setting(visit, "threshold", st.radio, usual.threshold, horizontal=True)
    if LOSSES[str(usual.loss)].usual_max_step or usual.max_step:
        _setting(visit, "max_step", st.number_input, usual.max_step, step=1.0, format="%g")
