"""Work a round by hand, and learn what went wrong."""

from gbdt_core.ui import pickers, practice, shell, widgets
from gbdt_core.ui.scene import Scene

scene = Scene(shell.enter())

pickers.status_lines(scene)
exercise_tab, what_if_tab, teacher_tab = widgets.tabs(
    "practice_tab",
    {"exercise": "Exercise", "what_if": "What if I split here?", "teachers": "For teachers"},
)
if exercise_tab.open:
    with exercise_tab:
        attempt = practice.current_attempt(scene)
        practice.exercise_pickers(scene, attempt.exercise)
        given_panel, question_panel = widgets.panels()
        with given_panel:
            practice.givens(attempt)
        with question_panel:
            practice.question(attempt)
if what_if_tab.open:
    with what_if_tab:
        practice.other_split(scene)
if teacher_tab.open:
    with teacher_tab:
        practice.for_teachers(scene, practice.current_attempt(scene))
