"""Where a table comes from: an example, a file or pasted text."""

import secrets
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gbdt_core.errors import InputError, quoted
from gbdt_core.sharing.tab_storage import MAX_KEPT_MEGABYTES, can_be_kept
from gbdt_core.tables.delimited import SEPARATORS
from gbdt_core.tables.examples import EXAMPLES
from gbdt_core.tables.grid import HEAD_ROWS, ReadOptions
from gbdt_core.tables.packed import sheet_names
from gbdt_core.ui import address, browser, memory, widgets
from gbdt_core.ui.choices import Upload
from gbdt_core.ui.session import callback, current_visit, page_state
from gbdt_core.ui.state import Visit
from gbdt_core.ui.streamlit_workarounds import take_upload
from gbdt_core.ui.workbench import Same

_AUTOMATIC = "*"  # No sheet can have this name.
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Windows-1252 (Western)",
    "cp1250": "Windows-1250 (Central European)",
    "cp1251": "Windows-1251 (Cyrillic)",
    "gb18030": "GBK (Simplified Chinese)",
    "big5": "Big5 (Traditional Chinese)",
    "cp932": "Shift JIS (Japanese)",
    "cp949": "Windows-949 (Korean)",
}


def file_picker(label: str, name: str, on_file: Callable[[Upload], object]) -> None:
    """It empties itself after each file, so that the same file can be chosen again."""
    visit, state = current_visit(), st.session_state
    start = f"file-{name}-"
    key = state.setdefault(start, page_state().missed.key(start) or start + secrets.token_hex(4))

    def take() -> None:
        if state.get(key) and (file := take_upload(state[key].file_id)):
            state[start] = start + secrets.token_hex(4)
            _name_the_file(on_file, Upload(*file, ReadOptions()))

    size = visit.limits.for_projects.megabytes
    st.file_uploader(label, key=key, on_change=callback(name, take), max_upload_size=size)


def _name_the_file(on_file: Callable[[Upload], object], upload: Upload) -> None:
    try:
        on_file(upload)
    except InputError as error:
        raise InputError(f"{quoted(upload.name)} was not opened. {error}") from None
    finally:
        memory.return_what_is_free()


def uploader(visit: Visit) -> None:
    size = f"{visit.limits.megabytes:,}MB"
    label = f"Or upload your own: CSV, TSV, xlsx or Parquet up to {size}, or a project file"
    file_picker(label, "upload", visit.open_file)


def example_picker(visit: Visit) -> None:
    example = visit.project.example
    widgets.control(
        st.pills,
        "Choose an example",
        example.name if example else None,
        lambda name: visit.open_example(EXAMPLES[name]) if name else None,
        "example",
        options=list(EXAMPLES),
    )
    widgets.note(example.story if example else "")


def paste_box(visit: Visit) -> None:
    def take() -> None:
        upload = Upload("pasted table", st.session_state["pasted"].encode(), ReadOptions())
        _name_the_file(visit.open_file, upload)

    with (
        st.popover("Paste a table", icon=":material/content_paste:"),
        st.form("paste", border=False),
    ):
        st.text_area("Cells from a spreadsheet, with their header", key="pasted", height=160)
        widgets.submit("Use this table", take)


def reading_options(visit: Visit) -> None:
    """Lets the visitor correct how the latest file is read, also after it was refused."""
    upload, summary = visit.choices.upload, visit.choices.work.summary
    if upload is None:
        widgets.note(*[summary, "To change that, upload the file again."] * bool(summary))
        return
    widgets.note(summary)
    box = widgets.expander(widgets.literal(f"Correct how {quoted(upload.name)} is read"), "reading")
    if not box.open:
        return
    header_rows = {0: "none"} | {row: f"row {row}" for row in range(1, HEAD_ROWS + 1)}
    choices: dict[str, tuple[str, dict[Any, str]]] = {
        "encoding": ("Encoding", _ENCODINGS),
        "separator": ("Separator", SEPARATORS),
        "decimal": ("Decimal mark", {".": "point: 1.5", ",": "comma: 1,5"}),
        "header_row": ("Header row", header_rows),
        "day_first": ("Date order", {True: "day first", False: "month first"}),
    }
    sheets = visit.bench.memo(
        "sheets", Same(upload.content), lambda: sheet_names(upload.content, visit.limits)
    )
    if sheets:
        del choices["encoding"], choices["separator"]
        choices = {"sheet": ("Sheet", {name: name for name in sheets})} | choices

    def reread(name: str, value: Any) -> None:
        options = replace(upload.options, **{name: None if value == _AUTOMATIC else value})
        _name_the_file(visit.read_again, replace(upload, options=options))

    with box:
        with st.grid(5, min_column_width=140):
            for name, (label, names) in choices.items():
                given = getattr(upload.options, name)
                widgets.control(
                    st.selectbox,
                    label,
                    _AUTOMATIC if given is None else given,
                    partial(reread, name),
                    f"read_{name}",
                    options=[_AUTOMATIC, *names],
                    format_func={_AUTOMATIC: "automatic", **names}.get,
                )
        widgets.note("A change reads the file again. Undo brings back any edits.")


def table_notices(visit: Visit) -> None:
    """Everything that the visitor should know about how the table is being used."""
    project, work = visit.project, visit.choices.work
    texts = [notice.text for notice in project.source.notices]
    if work.summary and project.target == work.original.target != work.original.source.names[-1]:
        texts.append(
            f"The file's last column could not be predicted, so the target is "
            f"{quoted(project.target)}."
        )
    try:
        texts += visit.bench.trainer(project).data.notices
    finally:
        widgets.notices([*texts, *_storage_notices(visit)])


def _storage_notices(visit: Visit) -> list[str]:
    if not address.needs_storage(visit):
        return []
    project, known = visit.project, address.known_tables(visit.limits)
    if not visit.bench.memo("kept?", Same(project.source), lambda: can_be_kept(project, known)):
        return [
            f"This table is larger than {MAX_KEPT_MEGABYTES} MB, so after a reload it must be "
            "uploaded again. A project file from the Share page keeps your edits and choices too."
        ]
    return [
        "This browser does not let the page store the table, so a reload would lose it. "
        "A project file from the Share page keeps it."
    ] * (not browser.tab().has_storage)
