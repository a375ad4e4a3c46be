"""The settings, on every page. On a phone the three sliders stand above the page instead."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import streamlit as st

from gbdt_core.engine.loss_functions import LOSSES
from gbdt_core.errors import InputError
from gbdt_core.settings import SPECS, Settings, choice_title
from gbdt_core.ui.controls import live, widgets
from gbdt_core.ui.state import browser_tab
from gbdt_core.ui.state.visit import Visit
from gbdt_core.wording.messages import _, quoted, rows_counted

# Every small count is its own stop, and the steps widen from there. Any other can be typed.
_TREE_STOPS = {
    *range(1, 21), *range(25, 50, 5), *range(50, 100, 10),
    100, 125, 150, 200, 250, 300, 400, 500, 750, 1000,
}  # fmt: skip
_HUNDREDTHS = [step / 100 for step in range(1, 101)]
_FIRST_PATIENCE = 10


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _chooser(visit: Visit, name: str) -> live.Action:
    return lambda value: visit.choose(**{name: value})


def _slider(
    visit: Visit, name: str, stops: Iterable[float], pattern: str = "", **more: Any
) -> live.Spec:
    spec, value = SPECS[name], getattr(visit.settings, name)
    write = (lambda stop: format(stop, pattern)) if pattern else None
    return live.slider(
        _(spec.label), name, value, stops, _chooser(visit, name), write, help=_(spec.help), **more
    )


def _number(visit: Visit, name: str, shown: Settings) -> live.Spec:
    spec, value = SPECS[name], getattr(shown, name)
    bounds, step = (spec.low, spec.high), 1 if spec.whole else 0.5
    return live.number(
        _(spec.label), name, value, bounds, _chooser(visit, name), step, help=_(spec.help)
    )


def _choice(visit: Visit, name: str, widget: Any, shown: Settings, **options: Any) -> None:
    spec = SPECS[name]
    options |= {
        "options": list(spec.choices),
        "format_func": lambda key: _capital(choice_title(name, key)),
    }
    widgets.control(
        widget,
        _(spec.label),
        getattr(shown, name),
        _chooser(visit, name),
        name,
        help=_(spec.help),
        **options,
    )


def _completed(visit: Visit) -> Settings:
    try:
        return visit.bench.trainer(visit.project).complete(visit.settings)
    except InputError:  # The page says what is wrong with the table.
        return replace(visit.settings, loss="squared_error", threshold="observed", max_step=0)


def sliders(visit: Visit) -> None:
    most = SPECS["n_trees"].high
    three = live.group(
        "sliders",
        _slider(visit, "n_trees", _TREE_STOPS, boxLabel=_("Tree count"), low=1, high=most, step=1),
        _slider(visit, "learning_rate", _HUNDREDTHS, "g"),
        _slider(visit, "max_depth", range(1, int(SPECS["max_depth"].high) + 1)),
    )
    live.show(three, "sliders")


def draw(visit: Visit) -> None:
    project = visit.project
    with st.sidebar:
        if visit.width != browser_tab.NARROW:
            sliders(visit)
        more = widgets.expander(_("More settings"), "more_settings")
        if more.open:
            with more:
                _more_settings(visit)
        follow = live.number(
            _("Follow row"),
            "followed_row",
            visit.view.row or None,
            (1, len(project.source)),
            visit.follow,
            isOptional=True,
            placeholder=_("none"),
            help=_("Marks one row on every page. Clicking a row in a table or plot does the same."),
            look="inline",
        )
        fields = {"rows": rows_counted(len(project.source)), "target": quoted(project.target)}
        about = live.text(_("{table}: {rows}, predicting {target}", table=project.name, **fields))
        live.show(live.group("stack", follow, about), "following")


def _more_settings(visit: Visit) -> None:
    shown = _completed(visit)
    _choice(visit, "loss", st.selectbox, shown)
    widgets.control(
        st.toggle,
        _("Stop when it no longer improves"),
        shown.patience is not None,
        lambda is_on: visit.choose(patience=_FIRST_PATIENCE if is_on else None),
        "stop_early",
        help=_("Ends training before the last tree once the loss has stopped falling."),
    )
    has_cap = LOSSES[str(shown.loss)].usual_max_step or shown.max_step
    numbers = live.group(
        "stack",
        _number(visit, "patience", shown) if shown.patience is not None else None,
        _slider(visit, "validation", [step / 20 for step in range(19)], ".0%"),
        _slider(visit, "subsample", _HUNDREDTHS, ".0%"),
        _number(visit, "min_samples_leaf", shown),
        _number(visit, "seed", shown),
        _number(visit, "max_step", shown) if has_cap else None,
    )
    live.show(numbers, "more_numbers")
    _choice(visit, "threshold", st.radio, shown, horizontal=True)
