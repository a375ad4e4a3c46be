"""The Share page's panels."""

from dataclasses import replace
from functools import partial

import streamlit as st

from gbdt_core.sharing import links, report
from gbdt_core.sharing.downloads import file_stem, project_file_name, python_code
from gbdt_core.sharing.project_format import to_json
from gbdt_core.sharing.view import PAGES, View
from gbdt_core.ui import predicting, widgets
from gbdt_core.ui.scene import Scene
from gbdt_core.ui.state import Visit
from gbdt_core.ui.streamlit_workarounds import base_address


def link_box(visit: Visit, view: View) -> None:
    project = visit.choices.saved
    link = links.make_link(base_address(), project, view)
    if link is None:
        st.info(
            f"This table does not fit in a link of {links.MAX_LINK_CHARACTERS:,} characters. "
            "Send the project file instead: whoever uploads it gets the same model.",
            icon=":material/link_off:",
        )
        project_download(visit, view, "project_instead")
        return
    st.code(link, language=None, wrap_lines=True, height=150 if len(link) > 900 else "content")
    holds = "the example's name" if project.example else "your whole table"
    widgets.note(
        f"The link holds {holds} and the rows to predict: whoever has the link has that data.",
        "It is in the part after #, which is not sent with the address, so no proxy logs it.",
    )


def page_picker(visit: Visit) -> View:
    page = widgets.view_control(
        st.selectbox,
        "Open on page",
        "link_page",
        options=PAGES[:-1],
        format_func=str.title,
        width=200,
    )
    return replace(visit.view, page=page)


def project_download(visit: Visit, view: View, key: str) -> None:
    project = visit.choices.saved
    make = partial(to_json, project, view)
    widgets.download("Project file", make, project_file_name(project), key, mime="application/json")


def solution_download(scene: Scene) -> None:
    project = scene.visit.project
    make = partial(report.worked_solution, scene.model, project.name, predicting.given_rows(scene))
    widgets.download(
        "Worked solution", make, f"{file_stem(project)}_solution.html", "solution", mime="text/html"
    )
    widgets.note(
        "One HTML file that opens offline and prints: residuals, split losses, tree and update "
        f"for up to {report.MOST_TREES} trees and {report.MOST_ROWS} rows, then the prediction."
    )


def python_box(scene: Scene) -> None:
    project = scene.visit.choices.saved
    roles = scene.for_run("roles", (), project.roles_for_train)
    st.code(python_code(project, scene.model.loss.name, roles), wrap_lines=True)
    widgets.note("" if scene.visit.project.example else "Put the project file beside the script.")
