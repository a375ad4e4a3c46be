"""Where a table comes from: an example, a file or pasted text."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gbdt_core.errors import InputError
from gbdt_core.sharing.project import Project
from gbdt_core.sharing.tab_storage import MAX_KEPT_MEGABYTES, MOST_KEPT_NODES, Work, can_be_kept
from gbdt_core.tables.column_roles import is_named_like_a_target
from gbdt_core.tables.example_tables import DEFAULT_EXAMPLE, EXAMPLES
from gbdt_core.tables.file_cells import HEAD_ROWS, ReadOptions
from gbdt_core.tables.table_edits import empty_table
from gbdt_core.tables.table_reader import parts_of
from gbdt_core.tables.text_dialects import ENCODINGS, SEPARATORS
from gbdt_core.ui.controls import widgets
from gbdt_core.ui.state import address_bar, browser_tab, memory_release
from gbdt_core.ui.state.choices import Choices, Upload
from gbdt_core.ui.state.session import callback, current_visit, page_state
from gbdt_core.ui.state.visit import Visit
from gbdt_core.ui.streamlit_workarounds import take_upload
from gbdt_core.wording.messages import N_, _, quoted

_AUTOMATIC = "*"  # No sheet can have this name.


def file_picker(label: str, name: str, on_file: Callable[[Upload], object], **options: Any) -> None:
    """It empties itself after each file, so that the same file can be chosen again."""
    visit, state = current_visit(), st.session_state
    start = f"file-{name}-"
    key = state.setdefault(start, page_state().missed.key(start) or start + secrets.token_hex(4))

    def take() -> None:
        if state.get(key) and (file := take_upload(state[key].file_id)):
            state[start] = start + secrets.token_hex(4)
            _name_the_file(on_file, Upload(*file, ReadOptions()))

    size = visit.limits.for_projects.megabytes
    st.file_uploader(
        label, key=key, on_change=callback(name, take), max_upload_size=size, **options
    )


def _name_the_file(on_file: Callable[[Upload], object], upload: Upload) -> None:
    try:
        on_file(upload)
    except InputError as error:
        raise InputError(
            _("{name} was not opened. {reason}", name=quoted(upload.name), reason=error)
        ) from None
    finally:
        memory_release.return_what_is_free()


def uploader(visit: Visit, is_compact: bool = False) -> None:
    label = _(
        "Or upload a table (CSV, Excel, ods, Parquet or zip, up to {size:,}MB), project or model",
        size=visit.limits.megabytes,
    )
    compact = {"label_visibility": "collapsed", "width": 110} if is_compact else {}
    file_picker(label, "upload", visit.open_file, **compact)


def _example_control(
    visit: Visit, widget: Callable[..., Any], label: str, name: str, **options: Any
) -> None:
    """An edit clears it. With one key, the browser's late echo would reopen the example."""
    example = visit.project.example
    widgets.control(
        widget,
        label,
        example.name if example else None,
        lambda chosen: visit.open_example(EXAMPLES[chosen]) if chosen else None,
        name if example else f"{name}_of_none",
        options=list(EXAMPLES),
        **options,
    )


def example_list(visit: Visit) -> None:
    _example_control(
        visit,
        st.selectbox,
        _("Example"),
        "example_list",
        format_func=lambda name: _("Example: {name}", name=_(name)),
        placeholder=_("Choose an example"),
        label_visibility="collapsed",
        width=190,
    )


def example_picker(visit: Visit) -> None:
    example, label = visit.project.example, _("Choose an example")
    _example_control(visit, st.pills, label, "example", format_func=_, required=example is not None)
    widgets.note(_(example.story) if example else "")


def paste_box(visit: Visit) -> None:
    def take() -> None:
        upload = Upload(_("pasted table"), st.session_state["pasted"].encode(), ReadOptions())
        _name_the_file(visit.open_file, upload)

    with (
        st.popover(_("Paste a table"), icon=":material/content_paste:"),
        st.form("paste", border=False),
    ):
        st.text_area(_("Cells from a spreadsheet, with their header"), key="pasted", height=160)
        widgets.submit(_("Use this table"), take)


def empty_table_button(visit: Visit) -> None:
    def start() -> None:
        project = Project(_("new table"), empty_table(), "y", DEFAULT_EXAMPLE.settings)
        visit.open(Choices(Work(project, project), view=visit.view.for_another_table()))

    widgets.button(_("New table"), start, icon=":material/table:")


def _reread(visit: Visit, name: str, value: Any) -> None:
    if upload := visit.choices.upload:
        # What was set for one file of an archive does not hold for another.
        options = ReadOptions() if name == "member" else upload.options
        options = replace(options, **{name: None if value == _AUTOMATIC else value})
        _name_the_file(visit.read_again, replace(upload, options=options))


def _parts(visit: Visit, upload: Upload) -> dict[str, list[str]]:
    return visit.bench.of_project(parts_of, upload.content, upload.options.member, visit.limits)


def part_pickers(visit: Visit) -> None:
    """For an archive of several files, and a workbook of several sheets."""
    upload = visit.choices.upload
    if upload is None:
        return
    labels = {"member": _("File"), "sheet": _("Sheet")}
    prompts = {"member": _("Another file"), "sheet": _("Another sheet")}
    for name, options in _parts(visit, upload).items():
        if len(options) > 1:
            widgets.control(
                st.selectbox,
                labels[name],
                getattr(upload.options, name),
                partial(_reread, visit, name),
                f"read_{name}",
                options=options,
                placeholder=prompts[name],
                label_visibility="collapsed",
                width=190,
            )


def reading_options(visit: Visit) -> None:
    """Lets the visitor correct how the latest file is read, also after it was refused."""
    upload, summary = visit.choices.upload, visit.choices.work.summary
    if upload is None:
        widgets.note(*[summary, _("To change that, upload the file again.")] * bool(summary))
        return
    widgets.note(summary)
    box = widgets.expander(
        widgets.literal(_("Correct how {name} is read", name=quoted(upload.name))), "reading"
    )
    if not box.open:
        return
    header_rows = {0: _("none")} | {
        row: _("row {number}", number=row) for row in range(1, HEAD_ROWS + 1)
    }
    choices: dict[str, tuple[str, dict[Any, str]]] = {
        "encoding": (_("Encoding"), {code: _(name) for code, name in ENCODINGS.items()}),
        "separator": (_("Separator"), {mark: _(name) for mark, name in SEPARATORS.items()}),
        "decimal": (_("Decimal mark"), {".": _("point: 1.5"), ",": _("comma: 1,5")}),
        "header_row": (_("Header row"), header_rows),
        "day_first": (_("Date order"), {True: _("day first"), False: _("month first")}),
    }
    if "sheet" in _parts(visit, upload):
        del choices["encoding"], choices["separator"]
    with box:
        with st.grid(5, min_column_width=140):
            for name, (label, names) in choices.items():
                given = getattr(upload.options, name)
                widgets.control(
                    st.selectbox,
                    label,
                    _AUTOMATIC if given is None else given,
                    partial(_reread, visit, name),
                    f"read_{name}",
                    options=[_AUTOMATIC, *names],
                    format_func={_AUTOMATIC: _("automatic"), **names}.get,
                )
        widgets.note(_("A change reads the file again. Undo brings back any edits."))


def table_notices(visit: Visit) -> None:
    """Everything that the visitor should know about how the table is being used."""
    project, work = visit.project, visit.choices.work
    texts = [notice.text for notice in project.source.notices]
    is_guessed = work.summary and not project.opened
    if is_guessed and project.target == work.original.target != work.original.source.names[-1]:
        message = (
            N_("The target is {name} because of its name, and not the file's last column.")
            if is_named_like_a_target(project.target)
            else N_("The file's last column could not be predicted, so the target is {name}.")
        )
        texts.insert(0, _(message, name=quoted(project.target)))
    with suppress(InputError):  # The page says what is wrong when it trains.
        texts += visit.bench.trainer(project).data.notices
    widgets.notices([*texts, *storage_notices(visit)])


def compact_notices(visit: Visit) -> None:
    """Notices may advise correcting how the file is read, so the options stand beside them."""
    with st.container(key="notices", horizontal=True, gap="xsmall"):
        table_notices(visit)
        if visit.project.source.notices:
            with st.container(key="reading_options", gap="xxsmall"):
                reading_options(visit)


def storage_notices(visit: Visit) -> list[str]:
    if not address_bar.needs_storage(visit):
        return []
    project, known = visit.project, address_bar.known_tables()
    if project.opened and project.opened.n_nodes > MOST_KEPT_NODES:
        return [_("This model is too large for the tab to store, so a reload would lose it.")]
    if not visit.bench.of_project(can_be_kept, project, known):
        message = N_(
            "This table is larger than {size} MB, so after a reload it must be uploaded again. "
            "A project file from the Share page keeps your edits and choices too."
        )
        return [_(message, size=MAX_KEPT_MEGABYTES)]
    message = N_(
        "This browser does not let the page store the table, so a reload would lose it. "
        "A project file from the Share page keeps it."
    )
    return [] if browser_tab.tab().has_storage else [_(message)]
