"""The Practice page's panels."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from gbdt_core.explain.round_arithmetic import meaning_of_y
from gbdt_core.explain.rule_wording import describe
from gbdt_core.explain.split_summary import Verdict
from gbdt_core.practice import practice_tables, what_if
from gbdt_core.practice.exercises import Exercise
from gbdt_core.practice.questions import ChoiceQuestion, Mark, NumberQuestion, Question
from gbdt_core.ui.controls import grids, pickers, widgets
from gbdt_core.ui.panels import tree_panels
from gbdt_core.ui.state.scene import Scene
from gbdt_core.ui.state.visit import Visit
from gbdt_core.wording.messages import N_, _, sentences

_SOURCES = {"table": N_("This table"), "random": N_("A random table")}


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
    usual = scene.remember(practice_tables.features_to_use, scene.model)
    return features if len(features) == len(usual) else usual


def variants(scene: Scene, count: int) -> list[Exercise]:
    """Samples of the table. One that is too small for that gives way to generated tables."""
    visit, features = scene.visit, _features(scene)
    settings, first = (
        replace(visit.settings, n_trees=visit.view.exercise_round),
        visit.view.exercise_seed,
    )
    is_sampled = len(scene.model.data.rows) > practice_tables.MOST_ROWS
    features = features if is_sampled and visit.view.exercise_source == "table" else []
    make, output = partial(practice_tables.make_exercise, scene.model, settings), scene.output
    return [make(seed % 2**32, features, output) for seed in range(first, first + count)]


def current_attempt(scene: Scene) -> Attempt:
    visit, model, view = scene.visit, scene.model, scene.visit.view
    settings, seed = replace(visit.settings, n_trees=view.exercise_round), view.exercise_seed
    features = _features(scene)

    names = visit.project.source.names
    columns = tuple(names.index(model.features[each]) + 1 for each in features)
    is_whole = len(features) == len(model.features)
    steady, is_random = visit.bench.steady_model(model, 1), view.exercise_source == "random"
    exercise = scene.remember(
        practice_tables.make_exercise,
        steady,
        settings,
        seed,
        [] if is_random else features,
        scene.output,
    )
    return Attempt(visit, exercise, () if is_whole else columns)


def _switch(visit: Visit, **changes: Any) -> None:
    visit.look(steps_done=0, steps_check=0, **changes)


def exercise_pickers(scene: Scene, exercise: Exercise) -> None:
    visit, view = scene.visit, scene.visit.view
    with widgets.toolbar():
        widgets.control(
            st.segmented_control,
            _("Practise on"),
            view.exercise_source,
            lambda source: _switch(visit, exercise_source=source),
            "exercise_source",
            options=list(_SOURCES),
            format_func=lambda source: _(_SOURCES[source]),
            required=True,
        )
        widgets.number(
            _("Round"),
            "exercise_round",
            view.exercise_round,
            (1, 1000),
            lambda number: _switch(visit, exercise_round=number),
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
        widgets.button(_("Another exercise"), action, icon=":material/casino:")


def givens(attempt: Attempt) -> None:
    exercise, n_answered = attempt.exercise, attempt.n_answered
    model, step = exercise.model, exercise.step
    widgets.say(
        meaning_of_y(model, exercise.output),
        _(
            "The loss is {loss} and the learning rate is {rate:.10g}.",
            loss=_(model.loss.title),
            rate=model.ensemble.rate,
        ),
    )
    if model.method.uses_gain:  # A student's page has no sidebar to say so.
        message = N_("The rules are {method}'s, with λ = {l2:g}.")
        widgets.note(_(message, method=_(model.method.title), l2=model.settings.l2))
    frame = exercise.table(n_answered)
    formats = {
        name: step.write.column(cells.to_numpy(), 2)
        for name, cells in frame.items()
        if cells.dtype == float
    }
    grids.table(
        frame,
        _("The table"),
        "givens",
        step.write,
        most_rows=practice_tables.MOST_ROWS,
        formats=formats,
    )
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
            earlier = _(
                "Step {number}: {solution}.", number=index, solution=questions[index - 1].solution
            )
            if mark and mark.is_right:
                st.success(
                    widgets.literal(sentences(mark.message, earlier)), icon=":material/check:"
                )
            else:
                widgets.note(earlier)
    if index == len(questions):
        widgets.heading(_("You have worked a whole round"))
        if not attempt.visit.view.student:
            widgets.say(
                _("Try the next round, another exercise, or another loss under More settings.")
            )
        widgets.button(_("Start again"), attempt.go_to, 0)
        return
    current = questions[index]
    widgets.heading(
        _(
            "Step {number} of {count}: {title}",
            number=index + 1,
            count=len(questions),
            title=current.title,
        )
    )
    widgets.say(current.prompt)
    _answer_form(attempt, current, f"answer_{attempt.key}")
    with st.container():
        if mark and not mark.is_right:
            st.error(widgets.literal(mark.message), icon=":material/close:")
            st.info(
                widgets.literal(_("Hint: {hint}", hint=current.hint)), icon=":material/lightbulb:"
            )
    if attempt.visit.view.student and not (mark and not mark.is_right):
        return  # A student has a go first.
    worked = st.expander(_("Show the worked line"), key=f"worked_{attempt.key}", on_change="rerun")
    if worked.open:
        with worked:
            widgets.formulas(current.worked)
            widgets.say(_("So: {solution}.", solution=current.solution))
            widgets.button(_("Go on to the next step"), attempt.go_to, index + 1)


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
            st.selectbox(_("Best split"), current.options, index=None, key=keys[0])
        widgets.submit(_("Check"), partial(attempt.check, keys), type="primary")


def other_split(scene: Scene) -> None:
    model, step, summary = scene.model, scene.round, scene.splits_of(scene.tree.root)
    rules = {
        describe(model, each.rule): each.rule
        for each in summary.candidates + summary.best_per_feature
        if each.is_allowed and each.verdict is not Verdict.CHOSEN
    }
    with widgets.toolbar():
        pickers.tree_picker(scene)
        pickers.class_picker(scene)
        if not summary.winner or not rules:
            widgets.say(_("This tree's root has no other split to try."))
            return
        labels, visit = list(rules), scene.visit
        label = labels[min(visit.view.what_if, len(labels) - 1)]
        widgets.control(
            st.selectbox,
            _("Split the root on"),
            label,
            lambda chosen: visit.look(what_if=labels.index(chosen)),
            "what_if",
            options=labels,
            width=320,
        )
    trees = {
        _("The winner: {rule}", rule=describe(model, summary.winner.rule)): step.tree,
        _("Yours: {rule}", rule=label): what_if.grow_from(step, rules[label]),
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
                _(
                    "Split loss left in its leaves: {total}.",
                    total=step.write.loss(outcome.split_loss),
                ),
                _(
                    "Training {loss} after the round: {value}.",
                    loss=_(model.loss.mean_title),
                    value=step.write.loss(outcome.training_loss),
                ),
            )
