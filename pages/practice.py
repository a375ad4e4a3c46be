"""Work a round by hand, and learn what went wrong."""

from gbdt_core.ui import shell
from gbdt_core.ui.controls import pickers, widgets
from gbdt_core.ui.panels import opened_panels, practice_panels
from gbdt_core.ui.state.scene import Scene
from gbdt_core.wording.messages import _

scene = Scene.for_page(shell.enter())

pickers.status_lines(scene)
with widgets.slot():
    opened_panels.ours_not_theirs(scene)
exercise_tab, what_if_tab, teacher_tab = widgets.tabs(
    "practice_tab",
    {
        "exercise": _("Exercise"),
        "what_if": _("What if I split here?"),
        "teachers": _("For teachers"),
    },
)
if exercise_tab.open:
    with exercise_tab:
        attempt = practice_panels.current_attempt(scene)
        practice_panels.exercise_pickers(scene, attempt.exercise)
        given_panel, question_panel = widgets.panels()
        with given_panel:
            practice_panels.givens(attempt)
        with question_panel:
            practice_panels.question(attempt)
if what_if_tab.open:
    with what_if_tab:
        practice_panels.other_split(scene)
if teacher_tab.open:
    with teacher_tab:
        practice_panels.for_teachers(scene, practice_panels.current_attempt(scene))
