"""Students' links, class sets and challenges."""

import io
import re
import zipfile

import pytest

from gbdt_core.limits import LOCAL
from gbdt_core.practice import practice_tables
from gbdt_core.practice.challenges import CHALLENGES
from gbdt_core.practice.questions import Slip
from gbdt_core.sharing import links, reports
from gbdt_core.sharing.student_links import for_students
from gbdt_core.tables.example_tables import EXAMPLES
from gbdt_core.ui.state import browser_tab
from tests.app import go_to, labelled, live, send, start, tables, text, visit
from tests.conftest import train


def exercise_of(name, seed=0, is_random=False, output=0, **settings):
    model = train(EXAMPLES[name].table.frame, **settings)
    features = [] if is_random else practice_tables.features_to_use(model)
    return practice_tables.make_exercise(model, model.settings, seed, features, output)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("height", {"n_trees": 1}),
        ("cars", {"n_trees": 3, "validation": 0.2, "min_samples_leaf": 20, "seed": 5}),
        ("cars", {"n_trees": 2, "is_random": True, "loss": "absolute_error"}),
        ("penguins", {"n_trees": 2, "method": "xgboost", "output": 2, "seed": 3}),
        ("moons", {"n_trees": 1, "method": "lightgbm", "min_samples_leaf": 20}),
    ],
)
def test_a_students_link_holds_the_same_exercise_and_nothing_else(name, options):
    exercise = exercise_of(name, **options)
    token = links.make_link("http://host", *for_students(exercise)).partition("#project=")[2]
    project, view = links.open_link(token, LOCAL)
    assert project.table.shape == exercise.model.data.table.shape and len(project.table) <= 12

    model = project.train()
    features = practice_tables.features_to_use(model)
    again = practice_tables.make_exercise(
        model, model.settings, view.exercise_seed, features, view.output
    )
    assert [each.solution for each in again.questions] == [
        each.solution for each in exercise.questions
    ]

    browser_tab.receive(visit(app := start()), token, None)
    said = text(go_to(app, "practice"))
    assert "Step 1 of" in said and len(next(tables(app))) == len(project.table)
    assert not (app.tabs or app.expander or app.get("download_button") or live(app, "slider"))


def test_a_class_set_has_different_numbered_sheets_and_one_key():
    exercises = [exercise_of("height", seed, is_random=True, n_trees=1) for seed in range(30)]
    with zipfile.ZipFile(io.BytesIO(reports.class_set(exercises))) as archive:
        sheets, key = (archive.read(name).decode() for name in archive.namelist())
    numbers = [str(each) for each in range(1, 31)]
    assert re.findall(r"<h1>Worksheet (\d+)", sheets) == numbers
    assert re.findall(r"<h1>Answer key (\d+)", key) == numbers
    assert len(set(re.findall(r"(?s)<table>.*?</table>", sheets))) == 30


def test_no_question_gives_away_anothers_answer():
    exercise = exercise_of("height", n_trees=1, method="xgboost", min_gain=0.01)
    assert "1.475" not in reports.worksheet([exercise], False).decode()
    assert not any("age < 21" in question.prompt for question in exercise.questions)


def test_a_residual_that_keeps_its_size_is_a_named_slip():
    residuals = exercise_of("height", n_trees=1, loss="absolute_error").questions[1]
    assert residuals.mark(["-0.4", "-0.2", "0.2", "0.3"]).slips == (Slip.SIZE_KEPT,)


@pytest.mark.parametrize(
    ("address", "is_local"),
    [
        ("http://127.0.0.1:8501", True),
        ("http://localhost/trees", True),
        ("http://[::1]:80", True),
        ("https://localhost.example", False),
        ("http://192.168.1.4:8501", False),
    ],
)
def test_an_address_of_this_machine_is_known(address, is_local):
    assert links.is_local(address) == is_local


OUTLIER = ("cells", {"row": 60, "column": 2, "text": "20", "isPaste": False})


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("overfit", [("n_trees", 25), ("n_trees", 200)]),
        ("xor", [("n_trees", 1000), ("max_depth", 3)]),
        ("outlier", [OUTLIER, ("n_trees", 1), ("n_trees", 60), ("loss", "absolute_error")]),
        ("prune", [("min_gain", 100), ("min_gain", 0.1)]),
    ],
)
def test_a_challenge_is_met_by_its_last_step_and_not_before(name, steps):
    app = start(challenge=name, **CHALLENGES[name].address)
    for step in steps:
        assert CHALLENGES[name].goal in text(app) and "Done!" not in text(app)
        if step[0] == "loss":
            labelled(app.selectbox, "Loss").select(step[1]).run()
        else:
            send(app, *step)
    assert f"Done! {CHALLENGES[name].why}" in text(app)
