"""Work a round by hand, and learn what went wrong."""

from gbdt_core.ui import shell
from gbdt_core.ui.controls import pickers, widgets
from gbdt_core.ui.panels import opened_panels, practice_panels, teacher_panels
from gbdt_core.ui.state.scene import Scene
from gbdt_core.wording.messages import _

scene = Scene.for_page(shell.enter())


def exercise(attempt: practice_panels.Attempt) -> None:
    given_panel, question_panel = widgets.panels()
    with given_panel:
        practice_panels.givens(attempt)
    with question_panel:
        practice_panels.question(attempt)


def whole_page() -> None:
    pickers.status_lines(scene)
    with widgets.slot():
        opened_panels.ours_not_theirs(scene)
    titles = {
        "exercise": _("Exercise"),
        "what_if": _("What if I split here?"),
        "challenges": _("Challenges"),
        "teachers": _("For teachers"),
    }
    exercise_tab, what_if_tab, challenge_tab, teacher_tab = widgets.tabs("practice_tab", titles)
    if exercise_tab.open:
        with exercise_tab:
            attempt = practice_panels.current_attempt(scene)
            practice_panels.exercise_pickers(scene, attempt.exercise)
            exercise(attempt)
    if what_if_tab.open:
        with what_if_tab:
            practice_panels.other_split(scene)
    if challenge_tab.open:
        with challenge_tab:
            teacher_panels.challenges(scene)
    if teacher_tab.open:
        with teacher_tab:
            current = practice_panels.current_attempt(scene).exercise
            teacher_panels.student_link(current)
            teacher_panels.worksheets(scene, current)


if scene.visit.view.student:
    exercise(practice_panels.current_attempt(scene))
else:
    whole_page()
