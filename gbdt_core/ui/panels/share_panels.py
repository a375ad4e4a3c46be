"""The Share page's panels."""

from dataclasses import replace
from functools import partial

import streamlit as st

from gbdt_core.sharing import library_scripts, links, reports
from gbdt_core.sharing.downloads import file_stem, project_file_name, python_code
from gbdt_core.sharing.project import Project
from gbdt_core.sharing.project_format import to_json
from gbdt_core.sharing.script_table import script_data
from gbdt_core.sharing.view import PAGE_TITLES, PAGES, View
from gbdt_core.ui.controls import widgets
from gbdt_core.ui.panels import predict_panels
from gbdt_core.ui.state.scene import Scene
from gbdt_core.ui.state.visit import Visit
from gbdt_core.ui.streamlit_workarounds import base_address
from gbdt_core.wording.messages import N_, _


def show_link(project: Project, view: View) -> bool:
    """Returns whether there is one."""
    link = links.make_link(base := base_address(), project, view)
    if link is None:
        message = N_(
            "This table does not fit in a link of {most:,} characters. "
            "Send the project file instead: whoever uploads it gets the same model."
        )
        if project.opened:
            message = N_(
                "This model does not fit in a link of {most:,} characters. "
                "Send the project file instead."
            )
        st.info(_(message, most=links.MAX_LINK_CHARACTERS), icon=":material/link_off:")
        make, name = partial(to_json, project, view), project_file_name(project)
        widgets.download(_("Project file"), make, name, "project_instead", mime="application/json")
        return False
    st.code(link, language=None, wrap_lines=True, height=150 if len(link) > 900 else "content")
    if links.is_local(base):
        message = N_(
            "This link works only on this computer. To reach others on your network, start the "
            "app with --host 0.0.0.0 and open it by this computer's name. Or put the part from "
            "“?” on behind the address of any other copy of the app."
        )
        widgets.notices([_(message)])
    return True


def link_box(visit: Visit, view: View) -> None:
    project = visit.choices.saved
    if not show_link(project, view):
        return
    widgets.note(
        _(
            "The link holds the example's name and the rows to predict: whoever has the link "
            "has that data."
        )
        if project.example
        else _(
            "The link holds your whole table and the rows to predict: whoever has the link "
            "has that data."
        ),
        _("It holds the opened model too.") * bool(project.opened),
        _("It is in the part after #, which is not sent with the address, so no proxy logs it."),
    )


def page_picker(visit: Visit) -> View:
    page = widgets.view_control(
        st.selectbox,
        _("Open on page"),
        "link_page",
        options=PAGES[:-1],
        format_func=lambda name: _(PAGE_TITLES[name]),
        width=200,
    )
    return replace(visit.view, page=page)


def project_download(visit: Visit, view: View) -> None:
    project = visit.choices.saved
    make = partial(to_json, project, view)
    widgets.download(
        _("Project file"), make, project_file_name(project), "project", mime="application/json"
    )


def _solution(scene: Scene) -> bytes:
    rows = predict_panels.given_rows(scene)
    return reports.worked_solution(scene.model, scene.visit.project.name, rows)


def solution_download(scene: Scene) -> None:
    project, make = scene.visit.project, scene.later(_solution)
    widgets.download(
        _("Worked solution"),
        make,
        f"{file_stem(project)}_solution.html",
        "solution",
        mime="text/html",
    )
    widgets.note(
        _(
            "One HTML file that opens offline and prints: residuals, split losses, tree and "
            "update for up to {trees} trees and {rows} rows, then the prediction.",
            trees=reports.most_trees(scene.model),
            rows=reports.MOST_ROWS,
        )
    )


def python_box(scene: Scene) -> None:
    project = scene.visit.choices.saved
    roles = scene.visit.bench.of_project(Project.roles_for_train, scene.visit.project)
    st.code(python_code(project, scene.model.loss.name, roles), wrap_lines=True)
    widgets.note(
        ""
        if project.example and not project.opened
        else _("Put the project file beside the script.")
    )


def library_script(scene: Scene) -> None:
    project, model = scene.visit.choices.saved, scene.model
    options = {"options": library_scripts.LIBRARIES, "label_visibility": "collapsed"}
    library = widgets.view_control(
        st.segmented_control, _("Library"), "library", required=True, **options
    )
    verdict, *differences = library_scripts.differences(model, library)
    widgets.say(verdict)
    if differences:
        st.markdown("\n".join(f"- {widgets.literal(each)}" for each in differences))
    if library_scripts.refusal(model, library):
        return
    script = library_scripts.library_script(project, model, library)
    with widgets.toolbar():
        name = library_scripts.script_file_name(project, library)
        widgets.download(_("The script"), script.encode, name, "script", mime="text/x-python")
        name = library_scripts.data_file_name(project)
        widgets.download(
            _("Its data"),
            scene.later(lambda now: script_data(now.model)),
            name,
            "script_data",
            mime="text/csv",
        )
    widgets.note(_("Put both files in one folder, and run the script."))
    st.code(script, height=320)
