"""The Practice page's panels."""

import secrets
from dataclasses import dataclass, field, replace
from functools import partial

import streamlit as st

from gbdt_core.explain import practice_tables, what_if
from gbdt_core.explain.exercises import Exercise
from gbdt_core.explain.questions import ChoiceQuestion, Mark, NumberQuestion, Question
from gbdt_core.explain.rounds import meaning_of_y
from gbdt_core.explain.rules import describe
from gbdt_core.sharing import report
from gbdt_core.ui import grids, pickers, sharing, tree_panels, widgets
from gbdt_core.ui.scene import Scene
from gbdt_core.ui.workbench import Same

_SOURCES = {"table": "This table", "random": "A random table"}


@dataclass
class Attempt:
    exercise: Exercise
    n_answered: int = 0
    mark: Mark | None = None
    key: str = field(default_factory=secrets.token_hex)  # Keeps old answers out of a new form.

    def check(self, keys: list[str]) -> None:
        answers = [st.session_state[key] or "" for key in keys]
        self.mark = self.exercise.questions[self.n_answered].mark(answers)
        self.n_answered += self.mark.is_right

    def skip(self) -> None:
        self.n_answered, self.mark = self.n_answered + 1, None

    def restart(self) -> None:
        self.n_answered, self.mark = 0, None


def current_attempt(scene: Scene) -> Attempt:
    model, view = scene.model, scene.visit.view

    def make() -> Attempt:
        seed, note = view.exercise_seed, "These six pupils are generated."
        if view.exercise_source == "random":
            small = practice_tables.random_table(model, seed, view.exercise_round)
        else:
            small, note = practice_tables.from_model(model, seed, view.exercise_round)
        wanted = model.output_name(scene.output)
        is_kept = small.loss.n_outputs > 1 and wanted in small.class_names
        return Attempt(
            Exercise(small, small.class_names.index(wanted) if is_kept else 0, seed, note)
        )

    key = (Same(model), scene.output, view.exercise_source, view.exercise_seed, view.exercise_round)
    return scene.visit.bench.memo("attempt", key, make)


def exercise_pickers(scene: Scene) -> None:
    visit, view = scene.visit, scene.visit.view
    with widgets.toolbar():
        widgets.control(
            st.segmented_control,
            "Practise on",
            view.exercise_source,
            lambda source: visit.look(exercise_source=source),
            "exercise_source",
            options=list(_SOURCES),
            format_func=_SOURCES.get,
            required=True,
        )
        widgets.control(
            st.number_input,
            "Round",
            view.exercise_round,
            lambda number: visit.look(exercise_round=number or 1),
            "exercise_round",
            min_value=1,
            max_value=1000,
            width=130,
        )
        pickers.class_picker(scene)
        # A small table is used whole, so another exercise needs another table.
        is_sampled = len(scene.model.data.rows) > practice_tables.MOST_ROWS
        another = {
            "exercise_seed": (view.exercise_seed + 1) % 2**32,
            "exercise_source": view.exercise_source if is_sampled else "random",
        }
        widgets.button("Another exercise", partial(visit.look, **another), icon=":material/casino:")


def givens(attempt: Attempt) -> None:
    exercise, n_answered = attempt.exercise, attempt.n_answered
    model, step = exercise.model, exercise.step
    widgets.say(
        meaning_of_y(model, exercise.output),
        f"The loss is {model.loss.title.lower()} "
        f"and the learning rate is {model.settings.learning_rate:g}.",
    )
    frame = exercise.table(n_answered)
    decimals = {
        name: step.write.decimals(cells.to_numpy(), 2)
        for name, cells in frame.items()
        if cells.dtype == float
    }
    grids.table(frame, "givens", step.write, most_rows=practice_tables.MOST_ROWS, decimals=decimals)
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
        widgets.button("Start again", attempt.restart)
        return
    current = questions[index]
    widgets.heading(f"Step {index + 1} of {len(questions)}: {current.title}")
    widgets.say(current.prompt)
    _answer_form(attempt, current, f"answer_{attempt.key}_{index}")
    with st.container():
        if mark and not mark.is_right:
            st.error(widgets.literal(mark.message), icon=":material/close:")
            st.info(widgets.literal(f"Hint: {current.hint}"), icon=":material/lightbulb:")
    worked = st.expander(
        "Show the worked line", key=f"worked_{attempt.key}_{index}", on_change="rerun"
    )
    if worked.open:
        with worked:
            widgets.formulas(current.worked)
            widgets.say(f"So: {current.solution}.")
            widgets.button("Go on to the next step", attempt.skip)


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
        label = widgets.preference(
            st.selectbox,
            "Split the root on",
            next(iter(rules)),
            "what_if",
            options=list(rules),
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


def for_teachers(scene: Scene, exercise: Exercise) -> None:
    widgets.say("This link opens the same exercise, from its first step, for everyone who has it.")
    sharing.link_box(scene.visit, replace(scene.visit.view, page="practice"))
    with widgets.toolbar():
        for label, name, with_answers in (
            ("Worksheet", "worksheet", False),
            ("Answer key", "answer_key", True),
        ):
            make = partial(report.worksheet, exercise, with_answers)
            widgets.download(label, make, f"{name}.html", mime="text/html")
