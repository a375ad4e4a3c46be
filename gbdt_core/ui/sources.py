"""Where a table comes from: an example, a file or pasted text."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gbdt_core.errors import InputError, quoted
from gbdt_core.sharing.links import MAX_KEPT_MEGABYTES, can_be_kept
from gbdt_core.tables.delimited import SEPARATORS
from gbdt_core.tables.examples import EXAMPLES
from gbdt_core.tables.grid import HEAD_ROWS, ReadOptions
from gbdt_core.tables.packed import sheet_names
from gbdt_core.ui import widgets
from gbdt_core.ui.session import callback, current_visit
from gbdt_core.ui.state import Upload, Visit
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


def file_picker(label: str, key: str, on_file: Callable[[Upload], object], **options: Any) -> None:
    """It empties itself after each file, so that the same file can be chosen again."""
    visit, count = current_visit(), st.session_state.get(f"{key}_count", 0)

    def take() -> None:
        file = st.session_state[f"{key}_{count}"]
        if file is not None:
            st.session_state[f"{key}_count"] = count + 1
            _name_the_file(on_file, Upload(file.name, file.getvalue(), ReadOptions()))

    size = visit.limits.megabytes
    st.file_uploader(
        label, key=f"{key}_{count}", on_change=callback(key, take), max_upload_size=size, **options
    )


def _name_the_file(on_file: Callable[[Upload], object], upload: Upload) -> None:
    try:
        on_file(upload)
    except InputError as error:
        raise InputError(f"{quoted(upload.name)} was not opened. {error}") from None


def uploader(visit: Visit) -> None:
    file_picker(
        "Or upload your own: CSV, TSV, xlsx, Parquet or a project file", "upload", visit.open_file
    )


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
    upload, reading = visit.upload, visit.step.reading
    if reading:
        widgets.note(reading.summary)
    if upload is None:
        return
    box = st.expander(
        widgets.literal(f"Correct how {quoted(upload.name)} is read"),
        key="reading",
        on_change="rerun",
    )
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
        _name_the_file(visit.open_file, replace(upload, options=options))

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
    table, texts = visit.project.table, list(visit.step.notices)
    target, original = visit.project.target, visit.step.original
    if visit.step.reading and target == original.target != original.table.columns[-1]:
        texts.append(f"The last column cannot be predicted, so the target is {quoted(target)}.")
    try:
        texts += visit.bench.trainer(visit.project).data.notices
    finally:
        if not visit.bench.memo("can be kept", Same(table), lambda: can_be_kept(table)):
            texts.append(
                f"This table is larger than {MAX_KEPT_MEGABYTES} MB, so after a reload it must be "
                "uploaded again."
            )
        widgets.notices(list(dict.fromkeys(texts)))
