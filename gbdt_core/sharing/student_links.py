"""An exercise as a project of its own, which holds nothing else of the teacher's table."""

from dataclasses import replace

from gbdt_core.practice.exercises import Exercise
from gbdt_core.sharing.project import Project
from gbdt_core.sharing.view import View
from gbdt_core.tables.settled_table import Table


def for_students(exercise: Exercise) -> tuple[Project, View]:
    model, data = exercise.model, exercise.model.data
    table = replace(Table.of(data.table), spelling=data.spelling)
    roles = {feature.name: feature.kind for feature in data.features}
    view = View(
        page="practice",
        student=1,
        output=exercise.output,
        exercise_seed=exercise.seed,
        exercise_round=exercise.step.number,
    )
    return Project("exercise", table, model.target, model.settings, roles), view
