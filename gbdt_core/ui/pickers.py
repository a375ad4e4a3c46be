"""Choose the tree, class, node and followed row. Each has a widget that the keyboard can reach."""

import numpy as np
import streamlit as st

from gbdt_core.errors import counted
from gbdt_core.explain.rows import target_cells
from gbdt_core.explain.rules import describe, rule_of
from gbdt_core.figures.style import FOLLOWED
from gbdt_core.ui import widgets
from gbdt_core.ui.scene import Scene


def tree_picker(scene: Scene, label_visibility: str = "visible") -> None:
    widgets.control(
        st.number_input,
        "Tree",
        scene.number,
        lambda number: scene.select_tree(min(number or 1, scene.model.n_trees)),
        "tree",
        min_value=1,
        width=130,
        label_visibility=label_visibility,
    )


def class_picker(scene: Scene, label_visibility: str = "visible") -> None:
    names = scene.model.class_names
    if scene.model.loss.n_outputs > 1:
        widgets.control(
            st.selectbox,
            "Class",
            names[scene.output],
            lambda name: scene.visit.look(output=names.index(name), node=1),
            "class",
            options=names,
            format_func=str if label_visibility == "visible" else "Class: {}".format,
            width=170,
            label_visibility=label_visibility,
        )


def node_picker(scene: Scene, splits_only: bool = False) -> None:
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
        lambda label: scene.select_node(numbers[label]),
        "node",
        options=list(numbers),
        width=300,
    )


def row_picker(scene: Scene) -> None:
    last = len(scene.model.data.table)
    widgets.control(
        st.number_input,
        "Follow row",
        scene.visit.view.row or None,
        lambda number: scene.follow(min(number or 0, last)),
        "followed_row",
        min_value=1,
        placeholder="none",
        width=140,
        help="Marks one row on every page. Clicking a row in a table or plot does the same.",
    )


def followed_line(scene: Scene) -> None:
    """Says which row is followed, on every page."""
    model, row, write = scene.model, scene.followed, scene.write
    with st.container(horizontal=True, vertical_alignment="center"):
        if row is None:
            return
        target = target_cells(model, np.array([row]))[0]
        scores = model.scores_after(model.n_trees)[:, [row]]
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
        widgets.button("Stop following", scene.follow, 0, type="tertiary")
