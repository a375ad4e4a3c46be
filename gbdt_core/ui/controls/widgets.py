"""Thin wrappers around Streamlit's elements, so that escaping and state are handled once."""

import html
import re
import zlib
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from gbdt_core.figures.figure_style import Figure
from gbdt_core.sharing.downloads import to_csv
from gbdt_core.ui.controls import live
from gbdt_core.ui.state import browser_tab
from gbdt_core.ui.state.session import callback, current_visit, page_state
from gbdt_core.ui.streamlit_workarounds import as_default
from gbdt_core.wording.formulas import Worked
from gbdt_core.wording.messages import _, in_language, language, sentences

_JOINER = "\u2060"  # Invisible. Backslashes do not stop bare links or :icons:, but this does.


def literal(text: str) -> str:
    """The one way for users' text to enter Markdown, which most labels and messages are."""
    text = re.sub(r"(?i)(:(?=\S)|@|(?<=www)(?=\.)|[-<>~](?=[-=>] ))", rf"\1{_JOINER}", text)
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))


def say(*texts: str) -> None:
    st.markdown(literal(sentences(*texts)))


def note(*texts: str) -> None:
    if any(texts):
        st.caption(literal(sentences(*texts)))


def heading(text: str) -> None:
    st.subheader(literal(text), anchor=False)


def notices(said: Iterable[str]) -> None:
    texts = dict.fromkeys(said)
    if texts:
        bullet = "- " if len(texts) > 1 else ""
        st.warning("\n".join(bullet + literal(text) for text in texts), icon=":material/info:")


def formulas(lines: Iterable[Worked]) -> None:
    """Each formula once in symbols, then with the numbers."""
    parts, seen = [], set()
    for line in lines:
        name, symbols, lead, result = map(
            html.escape, (line.name, line.symbols, line.lead, line.result)
        )
        if symbols not in seen:
            seen.add(symbols)
            parts.append(f'<div class="symbols">{name} = {symbols}</div>')
        parts.append(f"<div>{lead} = <b>{result}</b></div>")
    unbroken = re.sub(r"[\d.]+e-\d+", r"<nobr>\g<0></nobr>", "".join(parts))
    st.html(f'<div class="worked">{unbroken}</div>')


def panels(count: int = 2, least_width: int = 440, across: int = 0) -> list[Any]:
    """Side by side where there is room, else one under another."""
    grid = st.grid(across or count, min_column_width=least_width, gap=("small", "medium"))
    return [grid.container(gap="xsmall") for _ in range(count)]


def slot() -> Any:
    """Holds a place, so that what comes and goes in it does not rebuild the rest of the page."""
    return st.container(gap="xsmall")


def tabs(field: str, labels: Mapping[str, str]) -> Any:
    """One for each value of that field of the view. Only the open one is computed."""
    visit, values = current_visit(), {label: value for value, label in labels.items()}
    current = labels[getattr(visit.view, field)]
    report = _show(current, lambda label: visit.look(**{field: values[label]}), field, field)
    return st.tabs(list(values), default=current, key=field, on_change=report)


def expander(label: str, field: str) -> Any:
    visit = current_visit()
    is_open = bool(getattr(visit.view, field))
    report = _show(is_open, lambda opened: visit.look(**{field: int(opened)}), field, field)
    return st.expander(label, is_open, key=field, on_change=report)


def toolbar() -> Any:
    return st.container(horizontal=True, vertical_alignment="bottom")


def fingerprint(*parts: object) -> str:
    """For a widget's key. Unlike `hash`, it is the same after a restart."""
    return f"{zlib.crc32(ascii(parts).encode()):x}"


def _is_echo(key: str) -> bool:
    """Live input carries every widget's value, also one that the server has just replaced."""
    earlier = page_state().overwritten
    is_old = key in earlier and earlier[key] == st.session_state[key]
    return is_old and browser_tab.has_sent_inputs()


def _show(
    current: Any, on_change: Callable[[Any], object], name: str, key: str
) -> Callable[[], None]:
    """Give the widget with that key its value, and return its callback."""
    state = st.session_state
    if key not in state or state[key] != current or page_state().was_replayed:
        if key in state:
            page_state().overwritten[key] = state[key]
        state[key] = current

    def report() -> None:
        if key in st.session_state and not _is_echo(key):
            on_change(st.session_state[key])

    return callback(name, report)


def control(
    widget: Callable[..., Any],
    label: str,
    current: Any,
    on_change: Callable[[Any], object],
    name: str,
    /,
    **options: Any,
) -> None:
    """A widget that shows `current`. The visit holds the truth, so page switches lose nothing."""
    key = name
    if widget in (st.selectbox, st.multiselect):
        # Otherwise a late answer to the old options would be read against the new ones.
        key = f"{name}@{fingerprint(*options['options'])}"
    report = _show(current, on_change, name, key)
    options |= as_default(widget, current, options.get("options", ()))
    widget(label, key=key, on_change=report, **options)


def view_control(widget: Callable[..., Any], label: str, field: str, /, **options: Any) -> Any:
    """A widget for a field of the view. Returns its value, made to fit the options."""
    visit = current_visit()
    value = getattr(visit.view, field)
    if "options" in options and value not in options["options"]:
        value = options["options"][0]
    control(widget, label, value, lambda chosen: visit.look(**{field: chosen}), field, **options)
    return value


def button(label: str, action: Callable[..., object], *arguments: Any, **options: Any) -> None:
    st.button(
        label, on_click=callback(options.get("key", label), partial(action, *arguments)), **options
    )


def submit(label: str, action: Callable[[], object], **options: Any) -> None:
    st.form_submit_button(label, on_click=callback(label, action), **options)


def download(
    label: str, make: Callable[[], bytes], file_name: str, key: str, **options: Any
) -> None:
    """`make` runs only on a click. The page's script finds the button again by its key."""
    make = partial(in_language, language.get(), make)  # It runs in another thread.
    st.download_button(
        label, make, file_name, key=key, on_click="ignore", icon=":material/download:", **options
    )


def download_table(label: str, make: Callable[[], pd.DataFrame], file_name: str, key: str) -> None:
    download(label, lambda: to_csv(make()), file_name, key, mime="text/csv", type="tertiary")


def chart(figure: Figure, label: str, key: str, name: str = "") -> None:
    """A click on a point sends its customdata as the input `name`."""
    live.show(live.chart(figure, label, name), key)


def number(label: str, name: str, *arguments: Any, width: int = 150, **options: Any) -> None:
    live.show(live.number(label, name, *arguments, **options), name, width)


def view_number(label: str, field: str, value: int, bounds: tuple[int, int], width: int) -> None:
    visit = current_visit()
    number(label, field, value, bounds, lambda chosen: visit.look(**{field: chosen}), width=width)


def page_of(count: int, per_page: int, field: str, wanted: int | None = None) -> range:
    """The items of the chosen page. Until one is chosen, it is the one with the item `wanted`."""
    page = getattr(current_visit().view, field) or (wanted or 0) // per_page + 1
    first = min(page - 1, max(count - 1, 0) // per_page) * per_page
    return range(first, min(first + per_page, count))


def pager(count: int, per_page: int, field: str, wanted: int | None = None) -> range:
    items = page_of(count, per_page, field, wanted)
    if count > per_page:
        n_pages = -(-count // per_page)
        label = _("Page of {size} (1 to {count:,})", size=per_page, count=n_pages)
        view_number(label, field, items.start // per_page + 1, (1, n_pages), 190)
    return items
