"""Work a round by hand, and learn what went wrong."""

from gbdt_core.ui import pickers, practice, shell, widgets
from gbdt_core.ui.scene import Scene

scene = Scene(shell.enter())

pickers.followed_line(scene)
exercise_tab, what_if_tab, teacher_tab = widgets.tabs(
    ["Exercise", "What if I split here?", "For teachers"], "practice"
)
if exercise_tab.open:
    with exercise_tab:
        practice.exercise_pickers(scene)
        attempt = practice.current_attempt(scene)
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
        practice.for_teachers(scene, practice.current_attempt(scene).exercise)
