"""The Practice page's panels."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from gbdt_core.explain import practice_tables, what_if
from gbdt_core.explain.exercises import Exercise
from gbdt_core.explain.questions import ChoiceQuestion, Mark, NumberQuestion, Question
from gbdt_core.explain.rounds import meaning_of_y
from gbdt_core.explain.rules import describe
from gbdt_core.sharing import report
from gbdt_core.ui import grids, pickers, sharing, tree_panels, widgets
from gbdt_core.ui.scene import Scene
from gbdt_core.ui.state import Visit

_SOURCES = {"table": "This table", "random": "A random table"}


@dataclass(frozen=True)
class Attempt:
    """How far the visitor is in an exercise. The view holds that, so it outlasts the session."""

    visit: Visit
    exercise: Exercise
    columns: tuple[int, ...]  # Those of the table that the exercise uses.

    @property
    def n_answered(self) -> int:
        view, exercise = self.visit.view, self.exercise
        n_done = min(view.steps_done, len(exercise.questions))
        return n_done if exercise.checksum(n_done) == view.steps_check else 0

    @property
    def key(self) -> str:
        """Of the step. It keeps old answers and marks out of a new form."""
        return f"{self.n_answered}_{self.exercise.checksum(self.n_answered + 1)}"

    @property
    def mark(self) -> Mark | None:
        mark: Mark | None = st.session_state.get("mark", {}).get(self.key)
        return mark

    def check(self, keys: list[str]) -> None:
        answers = [st.session_state[key] or "" for key in keys]
        mark = self.exercise.questions[self.n_answered].mark(answers)
        self.go_to(self.n_answered + mark.is_right)
        st.session_state["mark"] = {self.key: mark}

    def go_to(self, n_answered: int) -> None:
        st.session_state["mark"], check = {}, self.exercise.checksum(n_answered)
        self.visit.look(steps_done=n_answered, steps_check=check, exercise_columns=self.columns)


def _features(scene: Scene) -> list[int]:
    pinned = [scene.feature_in(column) for column in scene.visit.view.exercise_columns]
    features = sorted({each for each in pinned if each is not None})
    usual = scene.for_model("practised", (), lambda: practice_tables.features_to_use(scene.model))
    return features if len(features) == len(usual) else usual


def current_attempt(scene: Scene) -> Attempt:
    visit, model, view = scene.visit, scene.model, scene.visit.view
    settings, seed = replace(visit.settings, n_trees=view.exercise_round), view.exercise_seed
    features = _features(scene)

    def make() -> Exercise:
        if view.exercise_source == "random":
            small = practice_tables.random_table(model, settings, seed)
            output = min(scene.output, small.loss.n_outputs - 1)
            return Exercise(small, output, seed, "These six pupils are generated.")
        small, note = practice_tables.from_model(model, settings, seed, features, scene.output)
        wanted = model.output_name(scene.output)
        output = small.class_names.index(wanted) if small.loss.n_outputs > 1 else 0
        return Exercise(small, output, seed, note)

    key = (settings, view.exercise_source, seed, tuple(features))
    names = visit.project.source.names
    columns = tuple(names.index(model.features[each]) + 1 for each in features)
    is_whole = len(features) == len(model.features)
    return Attempt(visit, scene.for_run("exercise", key, make), () if is_whole else columns)


def _switch(visit: Visit, **changes: Any) -> None:
    visit.look(steps_done=0, steps_check=0, **changes)


def exercise_pickers(scene: Scene, exercise: Exercise) -> None:
    visit, view = scene.visit, scene.visit.view
    with widgets.toolbar():
        widgets.control(
            st.segmented_control,
            "Practise on",
            view.exercise_source,
            lambda source: _switch(visit, exercise_source=source),
            "exercise_source",
            options=list(_SOURCES),
            format_func=_SOURCES.get,
            required=True,
        )
        widgets.control(
            st.number_input,
            "Round",
            view.exercise_round,
            lambda number: _switch(visit, exercise_round=number or 1),
            "exercise_round",
            min_value=1,
            max_value=1000,
            width=130,
        )
        if view.exercise_source == "random":  # It has classes of its own.
            pickers.pick_class(exercise.model, exercise.output, visit.select_class)
        else:
            pickers.class_picker(scene)
        # A small table is used whole, so another exercise needs another table.
        is_sampled = len(scene.model.data.rows) > practice_tables.MOST_ROWS
        another = {
            "exercise_seed": (view.exercise_seed + 1) % 2**32,
            "exercise_source": view.exercise_source if is_sampled else "random",
            "exercise_columns": (),
        }
        action = partial(_switch, visit, **another)
        widgets.button("Another exercise", action, icon=":material/casino:")


def givens(attempt: Attempt) -> None:
    exercise, n_answered = attempt.exercise, attempt.n_answered
    model, step = exercise.model, exercise.step
    widgets.say(
        meaning_of_y(model, exercise.output),
        f"The loss is {model.loss.title.lower()} "
        f"and the learning rate is {model.settings.learning_rate:.10g}.",
    )
    frame = exercise.table(n_answered)
    formats = {
        name: step.write.column(cells.to_numpy(), 2)
        for name, cells in frame.items()
        if cells.dtype == float
    }
    grids.table(frame, "givens", step.write, most_rows=practice_tables.MOST_ROWS, formats=formats)
    widgets.note(exercise.note)
    if exercise.shows_tree(n_answered):
        tree_panels.plain_tree(
            model, step.tree, "exercise_tree", show_values=exercise.shows_leaf_values(n_answered)
        )


def question(attempt: Attempt) -> None:
    questions, index, mark = attempt.exercise.questions, attempt.n_answered, attempt.mark
    st.progress(index / len(questions))
    with st.container():
        if index:
            earlier = f"Step {index}: {questions[index - 1].solution}."
            if mark and mark.is_right:
                st.success(widgets.literal(f"{mark.message} {earlier}"), icon=":material/check:")
            else:
                widgets.note(earlier)
    if index == len(questions):
        widgets.heading("You have worked a whole round")
        widgets.say("Try the next round, another exercise, or another loss under More settings.")
        widgets.button("Start again", attempt.go_to, 0)
        return
    current = questions[index]
    widgets.heading(f"Step {index + 1} of {len(questions)}: {current.title}")
    widgets.say(current.prompt)
    _answer_form(attempt, current, f"answer_{attempt.key}")
    with st.container():
        if mark and not mark.is_right:
            st.error(widgets.literal(mark.message), icon=":material/close:")
            st.info(widgets.literal(f"Hint: {current.hint}"), icon=":material/lightbulb:")
    worked = st.expander("Show the worked line", key=f"worked_{attempt.key}", on_change="rerun")
    if worked.open:
        with worked:
            widgets.formulas(current.worked)
            widgets.say(f"So: {current.solution}.")
            widgets.button("Go on to the next step", attempt.go_to, index + 1)


def _answer_form(attempt: Attempt, current: Question, key: str) -> None:
    keys = [f"{key}_0"]
    with st.form(key, border=False):
        if isinstance(current, NumberQuestion):
            keys = [f"{key}_{place}" for place in range(len(current.labels))]
            with st.grid(4, min_column_width=100):
                for label, each in zip(current.labels, keys, strict=True):
                    st.text_input(widgets.literal(label), key=each, autocomplete="off")
            widgets.note(current.rounding)
        elif isinstance(current, ChoiceQuestion):
            st.selectbox("Best split", current.options, index=None, key=keys[0])
        widgets.submit("Check", partial(attempt.check, keys), type="primary")


def other_split(scene: Scene) -> None:
    model, step, summary = scene.model, scene.round, scene.splits_of(1)
    rules = {
        describe(model, each.rule): each.rule
        for each in summary.candidates + summary.best_per_feature
        if each.is_allowed and each.verdict != "chosen"
    }
    with widgets.toolbar():
        pickers.tree_picker(scene)
        pickers.class_picker(scene)
        if not summary.winner or not rules:
            widgets.say("This tree's root has no other split to try.")
            return
        labels, visit = list(rules), scene.visit
        label = labels[min(visit.view.what_if, len(labels) - 1)]
        widgets.control(
            st.selectbox,
            "Split the root on",
            label,
            lambda chosen: visit.look(what_if=labels.index(chosen)),
            "what_if",
            options=labels,
            width=320,
        )
    trees = {
        f"The winner: {describe(model, summary.winner.rule)}": step.tree,
        f"Yours: {label}": scene.for_run(
            "what if", (scene.number, label), lambda: what_if.grow_from(step, rules[label])
        ),
    }
    outcomes = [what_if.outcome(step, tree) for tree in trees.values()]
    widgets.say(what_if.verdict(step, *outcomes))
    for index, (title, outcome, panel) in enumerate(
        zip(trees, outcomes, widgets.panels(), strict=True)
    ):
        with panel:
            widgets.heading(title)
            tree_panels.plain_tree(model, outcome.tree, f"what_if_{index}")
            widgets.note(
                f"Split loss left in its leaves: {scene.write.loss(outcome.split_loss)}.",
                f"Training {model.loss.mean_title} after the round: "
                f"{scene.write.loss(outcome.training_loss)}.",
            )


def for_teachers(scene: Scene, attempt: Attempt) -> None:
    widgets.say("This link opens the same exercise, from its first step, for everyone who has it.")
    view = replace(scene.visit.view, page="practice", practice_tab="exercise")
    sharing.link_box(scene.visit, view.from_the_first_step())
    with widgets.toolbar():
        for label, name, with_answers in (
            ("Worksheet", "worksheet", False),
            ("Answer key", "answer_key", True),
        ):
            make = partial(report.worksheet, attempt.exercise, with_answers)
            widgets.download(label, make, f"{name}.html", name, mime="text/html")
