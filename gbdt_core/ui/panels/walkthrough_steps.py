"""Where the Walkthrough is, and the way from each step to the next."""

from functools import partial

import streamlit as st

from gbdt_core.explain.algorithm_lines import algorithm_lines
from gbdt_core.ui.controls import live, pickers, widgets
from gbdt_core.ui.panels import tree_panels
from gbdt_core.ui.state.scene import Scene
from gbdt_core.ui.state.visit import Visit
from gbdt_core.wording.messages import _

STEPS = ("start", "residuals", "split", "leaves", "update")  # One for each line of the algorithm.
Place = tuple[int, str, int]  # The round, the step, and the node.
_START: Place = (0, STEPS[0], 1)


def current(scene: Scene) -> Place:
    view = scene.visit.view
    if not view.tree:
        return _START
    return scene.number, view.step, scene.split_node.number if view.step == "split" else 1


def places_in(scene: Scene, number: int) -> list[Place]:
    """A tree grows split by split. One without a split still gets a step that says why."""
    if not number:
        return [_START]
    splits = tree_panels.splits_in_order(scene.model.tree(number, scene.output))
    nodes = [node.number for node in splits] or [1]
    return [
        (number, step, node) for step in STEPS[1:] for node in (nodes if step == "split" else [1])
    ]


def go(visit: Visit, place: Place) -> None:
    number, step, node = place
    visit.select_tree(number, node)
    visit.look(step=step if number else STEPS[1])


def advance(visit: Visit, way: int) -> None:
    """By one step, or by one round if that is shown whole."""
    scene = Scene.now(visit)
    place = current(scene)
    rounds = range(max(place[0] - 1, 0), min(place[0] + 1, scene.model.n_trees) + 1)
    if visit.view.whole_round:
        visit.select_tree(rounds[-1 if way > 0 else 0])
        return
    near = [each for number in rounds for each in places_in(scene, number)]
    go(visit, near[min(max(near.index(place) + way, 0), len(near) - 1)])


def controls(scene: Scene) -> None:
    visit, place, last = scene.visit, current(scene), scene.model.n_trees
    is_last = place[0] == last and (visit.view.whole_round or place[1] == STEPS[-1])
    label = _("Round (0 to {last:,})", last=last)
    row = live.group(
        "row steps",
        live.button(
            _("← Back"),
            "back",
            partial(advance, visit, -1),
            isDisabled=not place[0],
            hotkey="ArrowLeft",
        ),
        live.button(
            _("Next →"),
            "next",
            partial(advance, visit, 1),
            isDisabled=bool(is_last),
            hotkey="ArrowRight",
            look="primary",
        ),
        live.number(label, "round", place[0], (0, last), visit.select_tree, look="inline"),
    )
    live.show(row, "steps", 400)
    widgets.control(
        st.toggle,
        _("Whole round"),
        bool(visit.view.whole_round),
        lambda is_on: visit.look(whole_round=int(is_on)),
        "whole_round",
    )
    pickers.class_picker(scene, "collapsed")


def algorithm(scene: Scene) -> None:
    """Its lines lead to their steps of this round."""
    visit, (number, step, _node) = scene.visit, current(scene)
    places = [_START, *((scene.number, each, 1) for each in STEPS[1:])]
    start, *lines = (
        live.button(
            text,
            f"line {place[1]}",
            partial(go, visit, place),
            isCurrent=place[1] == step,
            look="line",
        )
        for text, place in zip(algorithm_lines(scene.model), places, strict=True)
    )
    loop = (
        _("Round {number:,} of {count:,}:", number=number, count=scene.model.n_trees)
        if number
        else _("Then, in every round:")
    )
    live.show(
        live.group("algorithm", live.heading(_("The algorithm")), start, live.text(loop), *lines),
        "algorithm",
    )
