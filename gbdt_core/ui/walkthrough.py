"""The steps of one round, each with its formula in this table's numbers."""

from functools import partial

import numpy as np
import streamlit as st

from gbdt_core.engine.flat_trees import path_to
from gbdt_core.explain import libraries
from gbdt_core.explain.candidates import Candidate, SplitSummary, candidate_at
from gbdt_core.explain.rounds import meaning_of_y, probability_line, start_line
from gbdt_core.explain.rows import Stages, all_rows, extent, first_rows
from gbdt_core.explain.rules import describe, why_leaf
from gbdt_core.figures import losses, splits
from gbdt_core.splits import FeatureSplits
from gbdt_core.ui import pickers, tree_panels, widgets
from gbdt_core.ui.scene import Scene
from gbdt_core.ui.tree_panels import LISTED_ROWS

_LEAVES_WORKED = 8


def round_buttons(scene: Scene, number: int, place: str) -> None:
    go = scene.visit.select_tree
    widgets.button(
        "Back",
        go,
        number - 1,
        key=f"back_{place}",
        disabled=number == 0,
        icon=":material/arrow_back:",
    )
    widgets.button(
        "Next",
        go,
        number + 1,
        key=f"next_{place}",
        disabled=number == scene.model.n_trees,
        type="primary",
        icon=":material/arrow_forward:",
        icon_position="right",
    )


def round_picker(scene: Scene, number: int) -> None:
    visit, last = scene.visit, scene.model.n_trees
    label = f"Round (0 to {last:,})"
    widgets.control(
        st.number_input,
        label,
        number,
        lambda to: visit.select_tree(min(to or 0, last)),
        "round",
        min_value=0,
        width=150,
    )


def _shown_row(scene: Scene) -> tuple[int, str]:
    row = (
        int(scene.model.booster.sample(scene.number)[0])
        if scene.followed is None
        else scene.followed
    )
    return row, f"For row {scene.model.data.rows[row] + 1:,}; click another row to see its numbers:"


def start(scene: Scene) -> None:
    model = scene.model
    widgets.heading("The start: one guess for every row")
    left, right = widgets.panels()
    with left:
        widgets.say(
            "Boosting starts from the constant with the least loss on the training rows.",
            meaning_of_y(model, scene.output),
        )
        chance = probability_line(model, model.booster.start, scene.output, "f_0")
        widgets.formulas([start_line(model, scene.output), *chance])
        widgets.say(
            f"That leaves a {model.loss.mean_title} of "
            f"{scene.write.loss(model.losses['training'][0])}.",
            "Each round now fits a tree to what is still wrong. Press Next.",
        )
    with right:
        rows = first_rows(all_rows(model), LISTED_ROWS, scene.followed)
        tree_panels.row_list(scene, Stages.of(model, rows, [0], scene.output).table(), "start_rows")
        widgets.note(extent(len(rows), len(model.data.rows)))


def residuals(scene: Scene) -> None:
    step, (row, which) = scene.round, _shown_row(scene)
    widgets.heading("1. Residuals: what is still wrong")
    left, right = widgets.panels()
    with left:
        widgets.say(meaning_of_y(scene.model, scene.output), which)
        widgets.formulas(step.residual_lines(row))
        tree_panels.residual_list(scene, all_rows(scene.model), "residuals", most_rows=6)
    with right:
        widgets.chart(losses.loss_slope(step, row), "loss_slope")
        widgets.note(
            f"The row's loss is {scene.model.loss.loss_formula}. Its residual is minus the slope: "
            "the negative gradient, which points downhill."
        )


def _picked(scene: Scene, summary: SplitSummary, node: int) -> tuple[FeatureSplits, int]:
    """A feature's candidates, and the index of the one to work out. At first it is the winner."""
    view = scene.visit.view
    feature, index = summary.winner_place
    if (chosen := scene.feature_in(view.candidate_column)) is not None:
        feature, index = chosen, view.candidate
    where = (scene.number, node, feature)
    found = scene.for_run("feature splits", where, lambda: summary.splits.of_feature(feature))
    return found, min(index, len(found.allowed) - 1)


def candidates(scene: Scene) -> None:
    visit, model = scene.visit, scene.model
    widgets.heading("2. Candidates: try every split")
    # A leaf has no winner to explain, but the split that made it has.
    is_leaf = any(scene.tree.nodes["stop"][scene.tree.nodes["number"] == scene.node])
    node = scene.node // 2 if is_leaf else scene.node
    if not node:
        widgets.say(
            f"No split is tried: the root is a leaf because {why_leaf(model, scene.tree.nodes[0])}."
        )
        return
    summary = scene.splits_of(node)
    found, index = _picked(scene, summary, node)
    picked, names, columns = candidate_at(found, index), model.features, visit.project.source.names

    def pick(feature: int, index: int) -> None:
        visit.look(candidate_column=columns.index(names[feature]) + 1, candidate=index)

    listed, best = summary.places, dict(zip(names, summary.best_places, strict=True))
    places = {
        describe(model, each.rule): at for each, at in zip(summary.candidates, listed, strict=True)
    }
    places[describe(model, picked.rule)] = (found.feature, index)
    with widgets.toolbar():
        if len(scene.tree.nodes) > 3 or scene.node > 1:
            pickers.node_picker(scene, splits_only=True)
        widgets.control(
            st.selectbox,
            "Feature",
            names[found.feature],
            lambda name: pick(*best[name]),
            "candidate_column",
            options=names,
            width=220,
        )
        widgets.control(
            st.selectbox,
            "Candidate",
            describe(model, picked.rule),
            lambda label: pick(*places[label]),
            "picked",
            options=list(places),
            width=300,
        )
    if node != scene.node:
        widgets.note(
            f"Node {scene.node} is a leaf. These are the candidates of its parent, node {node}."
        )
    left, right = widgets.panels()
    with left:
        tree_panels.split_table(summary, on_pick=lambda position: pick(*listed[position]))
        widgets.note(summary.extent, "Click any candidate to see its arithmetic below.")
        if summary.count > len(summary.candidates):
            tree_panels.split_download(scene, node)
    with right:
        figure = splits.loss_by_threshold(model, found, index)
        widgets.chart(figure, "by_threshold", partial(pick, found.feature))
    st.success(widgets.literal(summary.outcome), icon=":material/star:")
    _arithmetic(scene, node, picked)


def _arithmetic(scene: Scene, node: int, candidate: Candidate) -> None:
    step, rule = scene.round, candidate.rule
    sides = step.sides(node, rule)
    verdict = candidate.verdict or "it loses"
    st.markdown(
        f"**{widgets.literal(f'The two sides of {describe(scene.model, rule)} ({verdict})')}**"
    )
    for side, panel in zip(sides, widgets.panels(), strict=True):
        with panel:
            widgets.formulas(side.lines)
            if len(side.rows):
                tree_panels.residual_list(scene, side.rows, f"{side.name}_side", rule.feature, 4)
    widgets.formulas([step.total_line(sides)])


def tree(scene: Scene) -> None:
    widgets.heading("3. The tree: one value for each leaf")
    left, right = widgets.panels()
    with left:
        tree_panels.tree_graph(scene)
    with right:
        nodes = np.sort(scene.tree.nodes, order="number")
        leaves = [
            node for node in nodes if node["stop"] and scene.node in path_to(int(node["number"]))
        ]
        widgets.formulas(map(scene.round.leaf_line, leaves[:_LEAVES_WORKED]))
        more = f"{_LEAVES_WORKED} of {len(leaves)} leaves; click a node for those under it."
        widgets.note(scene.model.loss.leaf_reason, more * (len(leaves) > _LEAVES_WORKED))


def update(scene: Scene) -> None:
    model, step, (row, which) = scene.model, scene.round, _shown_row(scene)
    widgets.heading("4. The update: take a small step")
    left, right = widgets.panels()
    with left:
        widgets.say("Each row moves by its leaf's value times the learning rate.", which)
        scores = model.scores_after(step.number)[:, row]
        widgets.formulas(
            [step.update_line(row), *probability_line(model, scores, scene.output, step.after_name)]
        )
        widgets.say(step.loss_change())
    with right:
        rows = first_rows(all_rows(model), LISTED_ROWS, scene.followed)
        tree_panels.row_list(scene, step.update_table(rows), "updates", most_rows=6)
        widgets.note(extent(len(rows), len(model.data.rows)))


def other_libraries(scene: Scene) -> None:
    box = widgets.expander("Why does my library give another number?", "libraries")
    if box.open:
        with box:
            points = libraries.CONVENTIONS.items()
            st.markdown(
                "\n".join(f"- **{name}.** {widgets.literal(text)}" for name, text in points)
            )
            widgets.say("These parameters come closest to the current settings:")
            calls = libraries.library_calls(scene.model)
            for (name, code), panel in zip(calls.items(), widgets.panels(3, 300), strict=True):
                panel.caption(name)
                panel.code(code, wrap_lines=True)
