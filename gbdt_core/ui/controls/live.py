"""Descriptions of what scripts/main.js draws: controls that report during a drag, and charts.

Unlike Streamlit's own widgets, these never echo a stale value, and many share one element.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from gbdt_core.figures.figure_style import Figure
from gbdt_core.ui.state.browser_scripts import mount
from gbdt_core.ui.state.session import listen, page_state
from gbdt_core.wording.messages import _

Spec = dict[str, Any]
Action = Callable[[Any], object]


def show(spec: Spec, key: str, width: int | str = "stretch") -> None:
    mount(key, {"spec": _to_json(spec)}, width=width)


def _to_json(spec: Spec) -> str:
    """JSON has no arrays of numpy's, and no NaN."""
    write = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_plain).encode
    text = write(spec)
    if "NaN" in text or "Infinity" in text:
        return write(json.loads(text, parse_constant=lambda name: None))
    return text


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return np.where(np.isfinite(value), value, np.array(None)).tolist()
    return value.item() if isinstance(value, np.generic) else list(value)


def group(look: str, *children: Spec | None) -> Spec:
    """`look` is its class in live.css."""
    return {"kind": "group", "look": look, "children": [child for child in children if child]}


def footer(look: str, *children: Spec) -> Spec:
    """A group whose style can use `--top`, its distance from the top of the page."""
    return group(look, *children) | {"kind": "footer"}


def text(words: str, look: str = "note", **aria: object) -> Spec:
    return {"kind": "text", "look": look, "parts": [[words]], **aria}


def heading(words: str) -> Spec:
    return text(words, "heading", role="heading", level="2")


def key_line(*parts: tuple[str, str, str]) -> Spec:
    """Each part is its words, its colour, and its sample: dot, line, dashes or none."""
    return {"kind": "text", "look": "key", "parts": parts}


def reporting(name: str, action: Action | None = None) -> Spec:
    """With no `action`, something else listens to that name."""
    if action:
        listen(name, action)
    return {"name": name, "applied": page_state().applied}


def slider(
    label: str,
    name: str,
    value: float,
    stops: Iterable[float],
    action: Action,
    write: Callable[[float], str] | None = None,
    **more: object,
) -> Spec:
    every = sorted({*stops, value})
    texts = {"texts": list(map(write, every))} if write else {}
    own = {"kind": "slider", "label": label, "value": value, "stops": every}
    return own | texts | reporting(name, action) | more


def number(
    label: str,
    name: str,
    value: float | None,
    bounds: tuple[float, float],
    action: Action,
    step: float = 1,
    **more: object,
) -> Spec:
    buttons = [_("{name}: less", name=label), _("{name}: more", name=label)]
    own = {"kind": "number", "label": label, "value": value, "step": step, "buttonLabels": buttons}
    return own | {"low": bounds[0], "high": bounds[1]} | reporting(name, action) | more


def select(
    label: str,
    name: str,
    value: str,
    options: Mapping[str, str],
    action: Action | None = None,
    **more: object,
) -> Spec:
    own = {"kind": "select", "label": label, "value": value, "options": list(options.items())}
    return own | reporting(name, action) | more


def button(words: str, name: str, action: Callable[[], object], **more: object) -> Spec:
    listen(name, lambda value: action())
    return {"kind": "button", "text": words, "name": name, "value": None, **more}


def chart(figure: Figure, label: str, name: str = "", **config: object) -> Spec:
    """A click on a point sends its customdata as the input `name`.

    A figure with things on it is pointed at through those, so Plotly need only draw it.
    """
    usual = {"displayModeBar": False, "showTips": False, "staticPlot": "things" in figure}
    own = {"kind": "chart", "figure": figure, "label": label, "config": usual | config}
    return own | ({"name": name} if name else {})
