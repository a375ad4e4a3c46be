"""The steps of one round, each with its formula in this table's numbers."""

from functools import partial
from typing import Any

import numpy as np

from gbdt_core.explain.round_arithmetic import fitted_lines, meaning_of_y, start_line
from gbdt_core.explain.row_tables import (
    Stages,
    all_rows,
    sample_of,
    sample_rows,
)
from gbdt_core.explain.rule_wording import describe
from gbdt_core.explain.split_summary import SHOWN, SplitSummary
from gbdt_core.figures import loss_figures, split_figures
from gbdt_core.ui.controls import live, widgets
from gbdt_core.ui.panels import tree_panels
from gbdt_core.ui.state.scene import Scene
from gbdt_core.ui.state.session import listen
from gbdt_core.wording.messages import N_, _

_LEAVES_WORKED, _SIDE_ROWS = 8, 30
_SHARE = 0.8  # Of the page. The algorithm has the rest.


def _halves() -> list[Any]:
    return widgets.panels(2, 330)


def _shown_row(scene: Scene) -> tuple[int, str]:
    row = int(scene.model.fit.sample(scene.number)[0]) if scene.followed is None else scene.followed
    return row, _(
        "For row {number:,}; click another row to see its numbers:",
        number=scene.model.data.rows[row] + 1,
    )


def start(scene: Scene) -> None:
    model = scene.model
    widgets.heading(_("The start: one guess for every row"))
    left, right = _halves()
    with left:
        widgets.say(
            _("Boosting starts from the constant with the least loss on the training rows.")
            if model.settings.start is None
            else _("Here boosting starts from a chosen value, set under More settings."),
            meaning_of_y(model, scene.output),
        )
        chance = fitted_lines(model, model.ensemble.start, scene.output, "f_0")
        widgets.formulas([start_line(model, scene.output), *chance])
        loss = scene.write.loss(model.losses["training"][0])
        widgets.say(
            _("That leaves a {loss} of {value}.", loss=_(model.loss.mean_title), value=loss),
            _("Each round now fits a tree to what is still wrong. Press Next, or the → key."),
        )
    with right:
        rows = tree_panels.row_list(
            scene,
            all_rows(model),
            lambda rows: Stages.of(model, rows, [0], scene.output).table(),
            12,
        )
        live.show(rows, "start_rows")


def residuals(scene: Scene) -> None:
    step, (row, which) = scene.round, _shown_row(scene)
    widgets.heading(_("Residuals: what is still wrong"))
    left, right = _halves()
    with left:
        widgets.say(meaning_of_y(scene.model, scene.output), which)
        widgets.formulas(step.residual_lines(row))
        live.show(
            tree_panels.row_list(scene, all_rows(scene.model), step.residual_table), "residuals"
        )
    with right:
        widgets.chart(loss_figures.loss_slope(step, row), _("The row's loss"), "loss_slope")
        message = N_(
            "The row's loss is {formula}. Its residual is minus the slope: the negative gradient, "
            "which points downhill."
        )
        widgets.note(_(message, formula=_(scene.model.loss.loss_formula)))


def _candidate_pickers(scene: Scene, summary: SplitSummary) -> live.Spec:
    visit, model, (found, picked) = scene.visit, scene.model, scene.picked
    best = [each.index for each in summary.best_per_feature]
    allowed = np.flatnonzero(found.allowed)
    indexes = {
        *allowed[np.argsort(model.criterion.ranks(found.merit[allowed]))[:SHOWN]].tolist(),
        picked.index,
    }
    feature, names = found.feature, {str(at): name for at, name in enumerate(model.features)}
    rules = {str(index): describe(model, found.rule(index)) for index in sorted(indexes)}
    listen("cut", lambda index: Scene.now(visit).pick(feature, int(index)))
    return live.group(
        "row pickers",
        live.select(
            _("Feature"),
            "feature",
            str(feature),
            names,
            lambda at: Scene.now(visit).pick(int(at), best[int(at)]),
            look="inline",
        ),
        live.select(_("Candidate"), "cut", str(picked.index), rules, look="inline"),
    )


def split(scene: Scene) -> None:
    """One split of the growing tree: all its candidates, and the arithmetic of one."""
    node, made = scene.split_node, tree_panels.splits_in_order(scene.tree)
    summary, (found, picked) = scene.splits_of(node), scene.picked
    title = N_("Split {place} of {count}: try every candidate for node {node}")
    if made:
        widgets.heading(_(title, place=made.index(node) + 1, count=len(made), node=node.number))
    else:
        widgets.heading(_("Candidates: try every split"))
    left, right = _halves()
    with left:
        outcome = live.text(summary.outcome, "banner")
        table = tree_panels.split_table(summary, picked, 7, is_cramped=True)
        tree = tree_panels.tree_graph(scene, height=215, is_growing=True, share=_SHARE)
        live.show(
            live.group("stack", tree, table, live.text(summary.extent), outcome), "candidates"
        )
    with right:
        height = 135 if scene.model.method.uses_gain else 190  # A gain takes more lines to work.
        figure = split_figures.loss_by_threshold(scene.model, found, picked.index, height)
        curve = live.chart(figure, _("Each candidate of this feature"), "cut")
        title = _(
            "The two sides of {rule} ({verdict})",
            rule=describe(scene.model, picked.rule),
            verdict=picked.verdict.label,
        )
        live.show(
            live.group("stack", _candidate_pickers(scene, summary), curve, live.heading(title)),
            "by_threshold",
        )
        widgets.formulas(scene.round.split_lines(node, picked.rule))


def sides(scene: Scene) -> None:
    """The rows behind the picked candidate's arithmetic."""
    node, rule, step = scene.split_node, scene.picked[1].rule, scene.round
    if node != scene.node:
        message = N_("Node {leaf} is a leaf. These are the candidates of its parent, node {node}.")
        widgets.note(_(message, leaf=scene.node.number, node=node.number))
    for side, panel in zip(step.sides(node, rule), _halves(), strict=True):
        rows = sample_rows(side.rows, _SIDE_ROWS, scene.followed)
        grid = tree_panels.rows_grid(
            scene, rows, partial(step.residual_table, features=[rule.feature]), 4
        )
        title = _("Rows on the left") if side.is_left else _("Rows on the right")
        with panel:
            extent = live.text(sample_of(len(rows), len(side.rows)))
            live.show(
                live.group("stack", live.heading(title), grid, extent), f"side_{side.is_left}"
            )
    tree_panels.split_download(scene, node)


def leaves(scene: Scene) -> None:
    widgets.heading(_("The tree: one value for each leaf"))
    left, right = _halves()
    step, under = scene.round, scene.node.leaves
    with left:
        height = 235 if scene.model.method.uses_gain else 0
        live.show(tree_panels.tree_graph(scene, height=height, share=_SHARE), "tree_graph")
        tree_panels.parabola(scene, under[0], 215)
    with right:
        widgets.formulas(
            [*step.leaf_lines(under[0]), *map(step.leaf_line, under[1:_LEAVES_WORKED])]
        )
        more = _(
            "{shown} of {count} leaves; click a node for those under it.",
            shown=_LEAVES_WORKED,
            count=len(under),
        )
        widgets.note(
            step.leaf_reason,
            _("Click a leaf for its G and H.") * (scene.model.method.uses_gain and len(under) > 1),
            more * (len(under) > _LEAVES_WORKED),
            tree_panels.key_to_marks(scene),
        )


def update(scene: Scene) -> None:
    model, step, (row, which) = scene.model, scene.round, _shown_row(scene)
    widgets.heading(_("The update: take a small step"))
    widgets.say(_("Each row moves by its leaf's value times the learning rate."), which)
    scores = model.fit.scores_after(step.number)[:, row]
    chance = fitted_lines(model, scores, scene.output, step.after_name)
    widgets.formulas([step.update_line(row), *chance])
    live.show(tree_panels.row_list(scene, all_rows(model), step.update_table), "updates")
    widgets.say(step.loss_change())


PANELS = {
    "start": start,
    "residuals": residuals,
    "split": split,
    "leaves": leaves,
    "update": update,
}
