"""The Data page's controls for columns: add, rename and remove them, and choose their roles."""

import numpy as np
import pandas as pd
import streamlit as st

from gbdt_core.tables.columns import KINDS, Column, Role
from gbdt_core.tables.roles import Assignment
from gbdt_core.ui import grids, widgets
from gbdt_core.ui.session import callback
from gbdt_core.ui.state import Visit


def column_buttons(visit: Visit) -> None:
    names, state = visit.project.source.names, st.session_state
    with st.popover("Add column", icon=":material/add:"), st.form("add", True, border=False):
        st.text_input("Name of the new column", key="added_name")
        widgets.submit("Add", lambda: visit.add_column(state["added_name"]))
    with st.popover("Rename", icon=":material/edit:"), st.form("rename", True, border=False):
        st.selectbox("Column to rename", names, key="old_name")
        st.text_input("New name", key="new_name")
        widgets.submit(
            "Rename column", lambda: visit.rename_column(state["old_name"], state["new_name"])
        )
    with st.popover("Remove", icon=":material/delete:"), st.form("remove", border=False):
        st.selectbox("Column to remove", names, key="removed_name")
        widgets.submit("Remove column", lambda: visit.remove_column(state["removed_name"]))


def target_picker(visit: Visit, is_compact: bool = False) -> None:
    project = visit.project
    compact = {"label_visibility": "collapsed", "format_func": "Target: {}".format, "width": 230}
    widgets.control(
        st.selectbox,
        "Target",
        project.target,
        visit.set_target,
        "compact_target" if is_compact else "target",
        options=project.source.names,
        **(compact if is_compact else {}),
    )


def feature_picker(visit: Visit) -> None:
    project = visit.project
    roles = project.source.roles(project.target, project.roles)
    columns = {column.name: column for column in project.source.columns}
    used = [name for name, (role, _) in roles.items() if role in KINDS]

    def set_features(wanted: list[str]) -> None:
        added = {name: columns[name].kind for name in wanted if name not in used}
        visit.set_roles(added | {name: Role.LEFT_OUT for name in used if name not in wanted})

    others = [name for name in columns if name != project.target]
    widgets.control(st.multiselect, "Features", used, set_features, "features", options=others)


def role_table(visit: Visit) -> None:
    project = visit.project
    columns, roles = project.source.columns, project.source.roles(project.target, project.roles)
    frame = pd.DataFrame(
        {
            "column": list(roles),
            "role": [str(role) for role, _ in roles.values()],
            "note": [_describe(column, roles[column.name]) for column in columns],
        }
    )
    # A new key after each change, so that old edits are never applied to newer roles.
    key = f"roles_{widgets.fingerprint(roles, sorted(project.roles.items()))}"

    def apply() -> None:
        edits = st.session_state[key]["edited_rows"]
        picked = {columns[int(row)].name: cells.get("role") for row, cells in edits.items()}
        visit.set_roles({name: Role(role) for name, role in picked.items() if role})

    choice = st.column_config.SelectboxColumn(options=[str(role) for role in Role], required=True)
    st.data_editor(
        frame,
        key=key,
        hide_index=True,
        disabled=["column", "note"],
        column_config={"role": choice},
        height=grids.table_height(len(frame), 12),
        row_height=grids.ROW_PIXELS,
        on_change=callback("roles", apply),
    )
    widgets.note("Double-click a role to change it.")


def _describe(column: Column, assignment: Assignment) -> str:
    counts = {
        "different": len(column.categories),
        "blank": int(np.isnan(column.values).sum()) - len(column.strays),
        "stray": len(column.strays),
    }
    facts = [f"{count:,} {what}" for what, count in counts.items() if count]
    return ", ".join(filter(None, [assignment.reason, *facts]))
