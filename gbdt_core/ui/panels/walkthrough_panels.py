"""The steps of one round, each with its formula in this table's numbers."""

from functools import partial

import streamlit as st

from gbdt_core.explain import other_libraries
from gbdt_core.explain.round_arithmetic import fitted_lines, meaning_of_y, start_line
from gbdt_core.explain.row_tables import Stages, all_rows, first_of, first_rows
from gbdt_core.explain.rule_wording import describe, why_leaf
from gbdt_core.explain.split_summary import Candidate, SplitSummary, candidate_at
from gbdt_core.figures import loss_figures, split_figures
from gbdt_core.model.node_splits import FeatureSplits, NodeSplits
from gbdt_core.model.tree_nodes import Node
from gbdt_core.ui.controls import pickers, widgets
from gbdt_core.ui.panels import tree_panels
from gbdt_core.ui.panels.tree_panels import LISTED_ROWS
from gbdt_core.ui.state.scene import Scene
from gbdt_core.wording.messages import _

_LEAVES_WORKED = 8


def round_buttons(scene: Scene, number: int, place: str) -> None:
    go = scene.visit.select_tree
    widgets.button(
        _("Back"),
        go,
        number - 1,
        key=f"back_{place}",
        disabled=number == 0,
        icon=":material/arrow_back:",
    )
    widgets.button(
        _("Next"),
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
    label = _("Round (0 to {last:,})", last=last)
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
    row = int(scene.model.fit.sample(scene.number)[0]) if scene.followed is None else scene.followed
    return row, _(
        "For row {number:,}; click another row to see its numbers:",
        number=scene.model.data.rows[row] + 1,
    )


def start(scene: Scene) -> None:
    model = scene.model
    widgets.heading(_("The start: one guess for every row"))
    left, right = widgets.panels()
    with left:
        widgets.say(
            _("Boosting starts from the constant with the least loss on the training rows."),
            meaning_of_y(model, scene.output),
        )
        chance = fitted_lines(model, model.ensemble.start, scene.output, "f_0")
        widgets.formulas([start_line(model, scene.output), *chance])
        widgets.say(
            _(
                "That leaves a {loss} of {value}.",
                loss=_(model.loss.mean_title),
                value=scene.write.loss(model.losses["training"][0]),
            ),
            _("Each round now fits a tree to what is still wrong. Press Next."),
        )
    with right:
        rows = first_rows(all_rows(model), LISTED_ROWS, scene.followed)
        tree_panels.row_list(scene, Stages.of(model, rows, [0], scene.output).table(), "start_rows")
        widgets.note(first_of(len(rows), len(model.data.rows)))


def residuals(scene: Scene) -> None:
    step, (row, which) = scene.round, _shown_row(scene)
    widgets.heading(_("1. Residuals: what is still wrong"))
    left, right = widgets.panels()
    with left:
        widgets.say(meaning_of_y(scene.model, scene.output), which)
        widgets.formulas(step.residual_lines(row))
        tree_panels.residual_list(scene, all_rows(scene.model), "residuals", most_rows=6)
    with right:
        widgets.chart(loss_figures.loss_slope(step, row), "loss_slope")
        widgets.note(
            _(
                "The row's loss is {formula}. Its residual is minus the slope: "
                "the negative gradient, which points downhill.",
                formula=_(scene.model.loss.loss_formula),
            )
        )


def _picked(scene: Scene, summary: SplitSummary) -> tuple[FeatureSplits, int]:
    """A feature's candidates, and the index of the one to work out. At first it is the winner."""
    view = scene.visit.view
    feature, index = (summary.winner or summary.candidates[0]).place
    if (chosen := scene.feature_in(view.candidate_column)) is not None:
        feature, index = chosen, view.candidate
    found = scene.remember(NodeSplits.of_feature, summary.splits, feature)
    return found, min(index, len(found.allowed) - 1)


def candidates(scene: Scene) -> None:
    visit, model = scene.visit, scene.model
    widgets.heading(_("2. Candidates: try every split"))
    # A leaf has no winner to explain, but the split that made it has.
    node = scene.node.parent if scene.node.is_leaf else scene.node
    if node.is_leaf:
        widgets.say(why_leaf(model, node), _("So no candidate is used."))
        return
    summary = scene.splits_of(node)
    found, index = _picked(scene, summary)
    picked, names, columns = candidate_at(found, index), model.features, visit.project.source.names

    def pick(feature: int, index: int) -> None:
        visit.look(candidate_column=columns.index(names[feature]) + 1, candidate=index)

    listed = [each.place for each in summary.candidates]
    best = {names[each.rule.feature]: each.place for each in summary.best_per_feature}
    places = {describe(model, each.rule): each.place for each in [*summary.candidates, picked]}
    with widgets.toolbar():
        if len(scene.tree.nodes) > 3 or scene.node.depth:
            pickers.node_picker(scene, splits_only=True)
        widgets.control(
            st.selectbox,
            _("Feature"),
            names[found.feature],
            lambda name: pick(*best[name]),
            "candidate_column",
            options=names,
            width=220,
        )
        widgets.control(
            st.selectbox,
            _("Candidate"),
            describe(model, picked.rule),
            lambda label: pick(*places[label]),
            "picked",
            options=list(places),
            width=300,
        )
    if node != scene.node:
        widgets.note(
            _(
                "Node {leaf} is a leaf. These are the candidates of its parent, node {node}.",
                leaf=scene.node.number,
                node=node.number,
            )
        )
    left, right = widgets.panels()
    with left:
        tree_panels.split_table(summary, on_pick=lambda position: pick(*listed[position]))
        widgets.note(summary.extent, _("Click any candidate to see its arithmetic below."))
        if summary.count > len(summary.candidates):
            tree_panels.split_download(scene, node)
    with right:
        figure = split_figures.loss_by_threshold(model, found, index)
        widgets.chart(figure, "by_threshold", partial(pick, found.feature))
    st.success(widgets.literal(summary.outcome), icon=":material/star:")
    _arithmetic(scene, node, picked)


def _arithmetic(scene: Scene, node: Node, candidate: Candidate) -> None:
    step, rule = scene.round, candidate.rule
    sides = step.sides(node, rule)
    title = _(
        "The two sides of {rule} ({verdict})",
        rule=describe(scene.model, rule),
        verdict=candidate.verdict.label,
    )
    st.markdown(f"**{widgets.literal(title)}**")
    for side, panel in zip(sides, widgets.panels(), strict=True):
        with panel:
            widgets.formulas(side.lines)
            if len(side.rows):
                tree_panels.residual_list(scene, side.rows, f"side_{side.is_left}", rule.feature, 4)
    widgets.formulas([step.total_line(sides)])


def tree(scene: Scene) -> None:
    widgets.heading(_("3. The tree: one value for each leaf"))
    left, right = widgets.panels()
    with left:
        tree_panels.tree_graph(scene)
    with right:
        leaves = scene.node.leaves
        widgets.formulas(map(scene.round.leaf_line, leaves[:_LEAVES_WORKED]))
        more = _(
            "{shown} of {count} leaves; click a node for those under it.",
            shown=_LEAVES_WORKED,
            count=len(leaves),
        )
        widgets.note(_(scene.model.loss.leaf_reason), more * (len(leaves) > _LEAVES_WORKED))


def update(scene: Scene) -> None:
    model, step, (row, which) = scene.model, scene.round, _shown_row(scene)
    widgets.heading(_("4. The update: take a small step"))
    left, right = widgets.panels()
    with left:
        widgets.say(_("Each row moves by its leaf's value times the learning rate."), which)
        scores = model.fit.scores_after(step.number)[:, row]
        widgets.formulas(
            [step.update_line(row), *fitted_lines(model, scores, scene.output, step.after_name)]
        )
        widgets.say(step.loss_change())
    with right:
        rows = first_rows(all_rows(model), LISTED_ROWS, scene.followed)
        tree_panels.row_list(scene, step.update_table(rows), "updates", most_rows=6)
        widgets.note(first_of(len(rows), len(model.data.rows)))


def libraries_panel(scene: Scene) -> None:
    box = widgets.expander(_("Why does my library give another number?"), "libraries")
    if box.open:
        with box:
            points = other_libraries.CONVENTIONS.items()
            st.markdown(
                "\n".join(f"- **{_(name)}.** {widgets.literal(_(text))}" for name, text in points)
            )
            widgets.say(_("These parameters come closest to the current settings:"))
            calls = other_libraries.library_calls(scene.model)
            for (name, code), panel in zip(calls.items(), widgets.panels(3, 300), strict=False):
                panel.caption(name)
                panel.code(code, wrap_lines=True)
