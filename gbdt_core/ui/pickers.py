"""Choose the tree, class, node and followed row. Each has a widget that the keyboard can reach."""

from collections.abc import Callable, Sequence

import numpy as np
import streamlit as st

from gbdt_core.errors import counted
from gbdt_core.explain.advice import early_stop
from gbdt_core.explain.rows import target_cells
from gbdt_core.explain.rules import describe, rule_of
from gbdt_core.figures.style import FOLLOWED
from gbdt_core.model import Model
from gbdt_core.ui import widgets
from gbdt_core.ui.scene import Scene


def tree_picker(scene: Scene, label_visibility: str = "visible") -> None:
    visit, last = scene.visit, scene.model.n_trees
    widgets.control(
        st.number_input,
        "Tree",
        scene.number,
        lambda number: visit.select_tree(min(number or 1, last)),
        "tree",
        min_value=1,
        width=130,
        label_visibility=label_visibility,
    )


def class_picker(scene: Scene, label_visibility: str = "visible") -> None:
    pick_class(scene.model, scene.output, scene.visit.select_class, label_visibility)


def pick_class(
    model: Model, output: int, on_pick: Callable[[int], None], label_visibility: str = "visible"
) -> None:
    names = model.class_names
    if model.loss.n_outputs > 1:
        widgets.control(
            st.selectbox,
            "Class",
            names[output],
            lambda name: on_pick(names.index(name)),
            "class",
            options=names,
            format_func=str if label_visibility == "visible" else "Class: {}".format,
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


def node_picker(scene: Scene, splits_only: bool = False) -> None:
    select = scene.select_node
    labels = {}
    for node in scene.tree.nodes:
        number, rows = int(node["number"]), counted(int(node["n_rows"]), "row")
        if not node["stop"]:
            labels[number] = f"{number}: {describe(scene.model, rule_of(scene.tree, node), False)}"
        elif not splits_only or number == scene.node:
            labels[number] = f"{number}: leaf of {rows}"
    numbers = {labels[number]: number for number in sorted(labels)}
    widgets.control(
        st.selectbox,
        "Node",
        labels[scene.node],
        lambda label: select(numbers[label]),
        "node",
        options=list(numbers),
        width=300,
    )


def row_picker(scene: Scene) -> None:
    visit, last = scene.visit, len(scene.model.data.table)
    widgets.control(
        st.number_input,
        "Follow row",
        scene.visit.view.row or None,
        lambda number: visit.follow(min(number or 0, last)),
        "followed_row",
        min_value=1,
        placeholder="none",
        width=140,
        help="Marks one row on every page. Clicking a row in a table or plot does the same.",
    )


def status_lines(scene: Scene, follows: bool = True) -> None:
    """On every page: which rounds predict, and which row is followed."""
    model = scene.model
    with widgets.slot():
        if stop := early_stop(model):
            is_unused = scene.visit.view.tree > model.n_trees_used < scene.number
            later = f"Tree {scene.number} comes after it, and is not used." * is_unused
            st.info(widgets.literal(f"{stop} {later}"), icon=":material/stop_circle:")
        if follows and scene.followed is not None:
            with st.container(horizontal=True, vertical_alignment="center"):
                _followed_line(scene, scene.followed)


def _followed_line(scene: Scene, row: int) -> None:
    model, write = scene.model, scene.write
    target = target_cells(model, np.array([row]))[0]
    scores = model.scores_after(model.n_trees_used)[:, [row]]
    if model.class_names:
        chance = write.short(model.loss.fitted(scores)[scene.output, 0])
        now = f"is {target}; the probability of {model.output_title(scene.output)} is {chance}"
    else:
        now = f"is {write.short(target)}, predicted {write.short(scores[0, 0])}"
    text = (
        f"{'Held out. ' * bool(model.booster.held_out[row])}Its {model.target} {now}. "
        f"In tree {scene.number} it is in leaf {scene.followed_leaf}."
    )
    badge = f':color[**◎ Following row {scene.visit.view.row:,}.**]{{foreground="{FOLLOWED}"}}'
    st.markdown(f"{badge} {widgets.literal(text)}", width="content")
    widgets.button("Stop following", scene.visit.follow, 0, type="tertiary")
