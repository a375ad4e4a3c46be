"""The Data page's controls for columns: add, rename and remove them, and choose their roles."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from gbdt_core.engine.loss_functions import LOSSES
from gbdt_core.errors import InputError
from gbdt_core.tables.column_roles import Assignment
from gbdt_core.tables.table_edits import merge_spellings
from gbdt_core.tables.typed_columns import KINDS, Column, Role
from gbdt_core.ui.controls import table_editor, widgets
from gbdt_core.ui.state.session import callback
from gbdt_core.ui.state.visit import Visit
from gbdt_core.wording.messages import N_, _, quoted


def column_buttons(visit: Visit) -> None:
    names, state = visit.project.source.names, st.session_state
    with st.popover(_("Add column"), icon=":material/add:"), st.form("add", True, border=False):
        st.text_input(_("Name of the new column"), key="added_name")
        widgets.submit(_("Add"), lambda: visit.add_column(state["added_name"]))
    with st.popover(_("Rename"), icon=":material/edit:"), st.form("rename", True, border=False):
        st.selectbox(_("Column to rename"), names, key="old_name")
        st.text_input(_("New name"), key="new_name")
        widgets.submit(
            _("Rename column"), lambda: visit.rename_column(state["old_name"], state["new_name"])
        )
    with st.popover(_("Remove"), icon=":material/delete:"), st.form("remove", border=False):
        st.selectbox(_("Column to remove"), names, key="removed_name")
        widgets.submit(_("Remove column"), lambda: visit.remove_column(state["removed_name"]))


def target_picker(visit: Visit, is_compact: bool = False) -> None:
    project = visit.project
    compact: dict[str, Any] = {
        "label_visibility": "collapsed",
        "format_func": lambda name: _("Target: {name}", name=name),
        "width": 190,
    }
    widgets.control(
        st.selectbox,
        _("Target"),
        project.target,
        visit.set_target,
        "compact_target" if is_compact else "target",
        options=project.source.names,
        **(compact if is_compact else {"width": 300}),
    )


def offers(visit: Visit) -> None:
    """One click each: classes for a target of few numbers, and one spelling for each category."""
    project = visit.project
    if project.example:
        return
    try:
        data = visit.bench.trainer(project).data
    except InputError:  # The page says what is wrong when it trains.
        return
    loss = visit.settings.loss
    classifies = LOSSES[loss].classifies if loss else data.looks_like_classes
    if data.n_possible_classes and not classifies:
        label = _("Treat as {count} classes", count=data.n_possible_classes)
        widgets.button(label, partial(visit.choose, loss="log_loss"), key="as_classes")
    if names := data.unevenly_spelled:
        label = _("Merge the spellings in {name}", name=quoted(names[0]))
        widgets.button(widgets.literal(label), _merge, visit, names[0], key="merge")


def _merge(visit: Visit, name: str) -> None:
    for column in visit.project.source.columns:
        if column.name == name:
            visit.edit_rows(merge_spellings(column))


def feature_picker(visit: Visit) -> None:
    project = visit.project
    roles = project.source.roles(project.target, project.roles)
    columns = {column.name: column for column in project.source.columns}
    used = [name for name, (role, _why) in roles.items() if role in KINDS]

    def set_features(wanted: list[str]) -> None:
        added = {name: columns[name].kind for name in wanted if name not in used}
        visit.set_roles(added | {name: Role.LEFT_OUT for name in used if name not in wanted})

    others = [name for name in columns if name != project.target]
    widgets.control(st.multiselect, _("Features"), used, set_features, "features", options=others)


def role_table(visit: Visit) -> None:
    project = visit.project
    columns, roles = project.source.columns, project.source.roles(project.target, project.roles)
    frame = pd.DataFrame(
        {
            "column": list(roles),
            "role": [str(role) for role, _why in roles.values()],
            "note": [_describe(column, roles[column.name]) for column in columns],
        }
    )
    # A new key after each change, so that old edits are never applied to newer roles.
    key = f"editor-roles-{widgets.fingerprint(roles, sorted(project.roles.items()))}"

    def apply() -> None:
        edits = st.session_state[key]["edited_rows"]
        picked = {columns[int(row)].name: cells.get("role") for row, cells in edits.items()}
        visit.set_roles({name: Role(role) for name, role in picked.items() if role})

    choice = st.column_config.SelectboxColumn(
        _("role"),
        options=[str(role) for role in Role],
        format_func=lambda role: Role(str(role)).label,
        required=True,
    )
    st.data_editor(
        frame,
        key=key,
        hide_index=True,
        disabled=["column", "note"],
        column_config={"column": _("column"), "role": choice, "note": _("note")},
        height=table_editor.editor_height(min(len(frame), 12)),
        row_height=table_editor.ROW_PIXELS,
        on_change=callback("roles", apply),
    )
    widgets.note(_("Double-click a role to change it."))


def _describe(column: Column, assignment: Assignment) -> str:
    counts = {
        N_("{count:,} different"): len(column.categories),
        N_("{count:,} blank"): int(np.isnan(column.values).sum()) - len(column.strays),
        N_("{count:,} stray"): len(column.strays),
    }
    facts = [_(what, count=count) for what, count in counts.items() if count]
    return ", ".join(filter(None, [assignment.reason and assignment.reason.label, *facts]))
