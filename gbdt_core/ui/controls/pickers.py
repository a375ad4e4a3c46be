"""Choose the tree, class, node and followed row. Each has a widget that the keyboard can reach."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import streamlit as st

from gbdt_core.explain.curve_advice import early_stop
from gbdt_core.explain.row_tables import target_cells
from gbdt_core.explain.rule_wording import describe
from gbdt_core.explain.stored_numbers import about
from gbdt_core.figures.figure_style import FOLLOWED
from gbdt_core.figures.node_labels import size_of
from gbdt_core.model.trained_model import Model
from gbdt_core.practice.challenges import CHALLENGES
from gbdt_core.ui.controls import live, widgets
from gbdt_core.ui.state.scene import Scene
from gbdt_core.wording.messages import N_, _, sentences


def tree_picker(scene: Scene, shows_label: bool = True) -> None:
    bounds, select = (1, scene.model.n_trees), scene.visit.select_tree
    widgets.number(
        _("Tree"), "tree", scene.number, bounds, select, width=130, showsLabel=shows_label
    )


def class_picker(scene: Scene, label_visibility: str = "visible") -> None:
    pick_class(scene.model, scene.output, scene.visit.select_class, label_visibility)


def pick_class(
    model: Model, output: int, on_pick: Callable[[int], None], label_visibility: str = "visible"
) -> None:
    names = model.class_names
    if model.loss.is_multiclass:
        widgets.control(
            st.selectbox,
            _("Class"),
            names[output],
            lambda name: on_pick(names.index(name)),
            "class",
            options=names,
            format_func=str
            if label_visibility == "visible"
            else lambda name: _("Class: {name}", name=name),
            width=170,
            label_visibility=label_visibility,
        )


def feature_picker(
    scene: Scene, label: str, field: str, features: Sequence[int], width: int = 220
) -> int:
    """For a field of the view. Until one is chosen, it gives the first of `features`."""
    visit, names = scene.visit, scene.model.features
    chosen, columns = scene.feature_in(getattr(visit.view, field)), visit.project.source.names
    feature = chosen if chosen is not None and chosen in features else features[0]
    widgets.control(
        st.selectbox,
        label,
        names[feature],
        lambda name: visit.look(**{field: columns.index(name) + 1}),
        field,
        options=[names[each] for each in features],
        width=width,
    )
    return feature


def node_picker(scene: Scene) -> None:
    labels = {}
    for node in scene.tree.nodes:
        if not node.is_leaf:
            labels[str(node.number)] = f"{node.number}: {describe(scene.model, node.rule, False)}"
        else:
            rows = _("leaf of {rows}", rows=size_of(node))
            labels[str(node.number)] = f"{node.number}: {rows}"
    live.show(live.select(_("Node"), "node", str(scene.node.number), labels), "node_picker", 280)


def _model_note(scene: Scene) -> str:
    """Where an opened model comes from, or where training stopped."""
    model = scene.model
    if model.origin:
        empty = N_("No row reaches node {node}, so the nearest node above it with rows is shown.")
        return sentences(
            about(model, model.origin),
            scene.check.verdict if scene.check else "",
            _(empty, node=scene.asked_node.number) * (scene.asked_node != scene.node),
        )
    is_unused = scene.visit.view.tree > model.n_trees_used < scene.number
    later = _("Tree {number} comes after it, and is not used.", number=scene.number) * is_unused
    return sentences(early_stop(model), later)


def status(scene: Scene, follows: bool = True) -> list[live.Spec]:
    """On every page: which rounds predict, how a challenge stands, and which row is followed."""
    lines = [live.text(note, "banner")] if (note := _model_note(scene)) else []
    if challenge := CHALLENGES.get(scene.visit.view.challenge):
        is_met, text = challenge.status(scene.model, scene.visit.project.name)
        lines.append(live.text(text, "banner met" if is_met else "banner", role="status"))
    if follows and scene.followed is not None:
        lines.append(_followed_line(scene, scene.followed))
    return lines


def status_lines(scene: Scene, follows: bool = True) -> None:
    with widgets.slot():
        if lines := status(scene, follows):
            live.show(live.group("stack", *lines), "status_lines")


def _followed_line(scene: Scene, row: int) -> live.Spec:
    model, write = scene.model, scene.write
    target = target_cells(model, np.array([row]))[0]
    scores = model.fit.scores_after(model.n_trees_used)[:, [row]]
    fitted = write.short(model.loss.fitted(scores)[scene.output, 0])
    if model.loss.classifies:
        message = N_("Its {target} is {actual}; the probability of {name} is {fitted}.")
    else:
        message, target = N_("Its {target} is {actual}, predicted {fitted}."), write.short(target)
    name, leaf = model.output_title(scene.output), scene.tree.leaf_of(model.data.values[:, row])
    text = sentences(
        _("Held out.") * bool(model.fit.held_out[row]),
        _(message, target=model.target, actual=target, name=name, fitted=fitted),
        _("In tree {tree} it is in leaf {leaf}.", tree=scene.number, leaf=leaf.number),
    )
    title = _("Following row {number:,}.", number=scene.visit.view.row)
    stop = live.button(_("Stop following"), "unfollow", partial(scene.visit.follow, 0), look="link")
    return live.group("row", live.key_line((title, FOLLOWED, "ring"), (text, "", "")), stop)
