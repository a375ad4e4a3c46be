"""The settings, on every page. On a phone the three sliders stand above the page instead."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gbdt_core.engine.methods import METHODS
from gbdt_core.errors import InputError
from gbdt_core.opening.stored_model import StoredModel
from gbdt_core.settings import SPECS, Settings, choice_title
from gbdt_core.ui.controls import live, widgets
from gbdt_core.ui.state import browser_tab
from gbdt_core.ui.state.session import page_state
from gbdt_core.ui.state.visit import Visit
from gbdt_core.wording.digits import number
from gbdt_core.wording.messages import LANGUAGES, N_, _, quoted, rows_counted

# Every small count is its own stop, and the steps widen from there. Any other can be typed.
_TREE_STOPS = {
    *range(1, 21), *range(25, 50, 5), *range(50, 100, 10),
    100, 125, 150, 200, 250, 300, 400, 500, 750, 1000,
}  # fmt: skip
_HUNDREDTHS = [step / 100 for step in range(1, 101)]
_L2_STOPS = (0, 0.1, 0.2, 0.5, 1, 1.5, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 100)
# A gain is in the target's units squared, so it can have any size.
_GAIN_STOPS = (0, *(float(f"{digit}e{power}") for power in range(-3, 7) for digit in (1, 2, 5)))
_LEAF_STOPS = (*range(2, 17), 20, 24, 31, 40, 50, 63, 100, 127, 200, 255)
_FIRST_PATIENCE = 10


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _choose(visit: Visit, **settings: Any) -> None:
    """Without a leaf limit, a tree needs its depth again."""
    visit.choose(**settings)
    if visit.settings.max_depth is None and not visit.settings.leaf_limit:
        visit.choose(max_depth=visit.settings.rules.library_defaults["max_depth"])


def _chooser(visit: Visit, name: str) -> live.Action:
    return lambda value: _choose(visit, **{name: value})


def _slider(
    visit: Visit, name: str, stops: Iterable[float], pattern: str = "", **more: Any
) -> live.Spec:
    spec, value = SPECS[name], getattr(visit.settings.for_method(), name)
    write = (lambda stop: format(stop, pattern)) if pattern else None
    return live.slider(
        _(spec.label), name, value, stops, _chooser(visit, name), write, help=_(spec.help), **more
    )


def _typed_slider(visit: Visit, name: str, stops: Iterable[float], box_label: str) -> live.Spec:
    """Any value between its stops can be typed."""
    spec = SPECS[name]
    box = {"low": spec.low, "high": spec.high, "step": 1 if spec.whole else 0.5}
    return _slider(visit, name, stops, "", boxLabel=box_label, **box)


def _depth_slider(visit: Visit) -> live.Spec:
    """With a leaf limit, its last stop is no depth limit at all."""
    spec, settings = SPECS["max_depth"], visit.settings
    unlimited = int(spec.high) + 1
    return live.slider(
        _(spec.label),
        "max_depth",
        settings.max_depth or unlimited,
        range(1, unlimited + bool(settings.leaf_limit)),
        lambda depth: _choose(visit, max_depth=None if depth == unlimited else depth),
        lambda depth: _("any") if depth == unlimited else str(depth),
        help=_(spec.help),
    )


def _number(visit: Visit, name: str, shown: Settings, if_blank: str = "") -> live.Spec:
    spec, value = SPECS[name], getattr(shown, name)
    bounds, step = (spec.low, spec.high), 1 if spec.whole else 0.5
    more = {"help": _(spec.help), "isOptional": bool(if_blank), "placeholder": if_blank}
    return live.number(_(spec.label), name, value, bounds, _chooser(visit, name), step, **more)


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
        plain: dict[str, Any] = {"loss": "squared_error", "threshold": "observed", "max_step": 0}
        return replace(visit.settings, **plain).for_method()


def _rounds_slider(visit: Visit, opened: StoredModel) -> live.Spec:
    """It cuts the model short. Its last stop is the whole, however long that is."""
    last, whole = opened.settings.n_trees, opened.ensemble.n_rounds
    return live.slider(
        _(SPECS["n_trees"].label),
        "n_trees",
        visit.settings.n_trees,
        {*(stop for stop in _TREE_STOPS if stop < last), last},
        _chooser(visit, "n_trees"),
        lambda stop: str(whole if stop == last else stop),
        help=_("Use only the first rounds of the stored model."),
    )


def _fixed_settings(visit: Visit, opened: StoredModel) -> None:
    origin = opened.origin
    lines = [live.heading(_("Fixed by {library}", library=origin.library))]
    for name, value in {"loss": 0, **origin.settings}.items():
        written = choice_title(name, opened.loss_name) if name == "loss" else number(value)
        is_inferred = name in origin.inferred
        message = N_("{name}: {value} (inferred)") if is_inferred else N_("{name}: {value}")
        message = N_("{name}: {value} (a guess)") if name in origin.guessed else message
        if value or name in ("loss", "l2"):
            lines.append(live.text(_(message, name=_(SPECS[name].label), value=written)))
    if visit.project.has_table:
        label = _("Train our own to compare")
        lines.append(live.button(label, "train_our_own", visit.train_our_own))
    live.show(live.group("stack", *lines), "method")


def sliders(visit: Visit) -> None:
    if opened := visit.project.opened:
        live.show(live.group("sliders", _rounds_slider(visit, opened)), "sliders")
        return
    three = live.group(
        "sliders",
        _typed_slider(visit, "n_trees", _TREE_STOPS, _("Tree count")),
        _slider(visit, "learning_rate", _HUNDREDTHS, "g"),
        _depth_slider(visit),
    )
    live.show(three, "sliders")


def _method(visit: Visit) -> None:
    method, titles = visit.settings.rules, {name: _(each.title) for name, each in METHODS.items()}
    choice = live.select(
        _("Method"), "method", method.name, titles, _chooser(visit, "method"), look="inline"
    )
    own = [
        _typed_slider(visit, "l2", _L2_STOPS, _("λ, typed")) if method.has("l2") else None,
        _typed_slider(visit, "min_gain", _GAIN_STOPS, _("γ, typed"))
        if method.has("min_gain")
        else None,
        _typed_slider(visit, "max_leaves", _LEAF_STOPS, _("Leaf count"))
        if "max_leaves" in method.defaults
        else None,
    ]
    label = _("Use {method}'s own defaults", method=_(method.title))
    defaults = live.button(label, "library_defaults", partial(_use_defaults, visit), look="link")
    parts = [choice | {"help": _(method.summary)}, *own, defaults]
    live.show(live.group("stack method", *parts), "method")


def _use_defaults(visit: Visit) -> None:
    visit.choose(**visit.settings.rules.library_defaults)


def _changeable_settings(visit: Visit) -> None:
    if visit.history and visit.history[-1].work.project.opened:
        widgets.button(_("Back to the opened model"), visit.undo, icon=":material/undo:")
    _method(visit)
    more = widgets.expander(_("More settings"), "more_settings")
    if more.open:
        with more:
            _more_settings(visit)


def draw(visit: Visit) -> None:
    project = visit.project
    with st.sidebar:
        if visit.width != browser_tab.NARROW:
            sliders(visit)
        if project.opened:
            _fixed_settings(visit, project.opened)
        else:
            _changeable_settings(visit)
        if not project.has_table:
            live.show(language_switch(visit), "following")
            return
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
        live.show(live.group("stack", follow, about, language_switch(visit)), "following")


def _switch_language(visit: Visit, code: str) -> None:
    visit.switch_language(code)
    page_state().was_replayed = True  # Streamlit's widgets remember their values as text.


def language_switch(visit: Visit) -> live.Spec:
    """Its label is for those who cannot read the present language."""
    return live.select(
        "文 / A",
        "language",
        visit.language,
        LANGUAGES,
        partial(_switch_language, visit),
        look="inline language",
    )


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
    method = shown.rules
    numbers = live.group(
        "stack",
        _number(visit, "patience", shown) if shown.patience is not None else None,
        _slider(visit, "validation", [step / 20 for step in range(19)], ".0%"),
        _slider(visit, "subsample", _HUNDREDTHS, ".0%"),
        _number(visit, "min_samples_leaf", shown),
        _number(visit, "min_cover", shown) if method.has("min_cover") else None,
        None if "max_leaves" in method.defaults else _number(visit, "max_leaves", shown, _("any")),
        _number(visit, "max_step", shown),
        _number(visit, "start", shown, _("the best constant")),
        _number(visit, "seed", shown),
    )
    live.show(numbers, "more_numbers")
    _choice(visit, "threshold", st.radio, shown, horizontal=True)
