"""A tree as a graph, and many trees as thumbnails."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gbdt_core.engine.flat_trees import Node, Tree, path_to
from gbdt_core.errors import counted
from gbdt_core.explain.rules import blank_side, condition, describe, rule_of, why_leaf
from gbdt_core.figures import style
from gbdt_core.figures.style import Figure, Trace, display_width, plain
from gbdt_core.model import Model
from gbdt_core.splits import Rule

Places = dict[int, tuple[float, float]]

_LEVEL_PIXELS = 100
_THUMBNAIL_LEVELS = 4
_HIDDEN_AXIS = {"visible": False, "fixedrange": True}


def window_top(tree: Tree, selected: int, levels: int) -> int:
    """The node from which `levels` of splits are drawn, so that the selected one is among them."""
    depth, node = selected.bit_length() - 1, tree.find(selected)
    if node is not None and node["stop"]:
        depth = max(depth - 1, 0)
    return path_to(selected)[depth - depth % levels]


def window(tree: Tree, top: int, levels: int) -> Places:
    """Each level is cut into equal slots, so nodes never meet."""
    places = {}
    for number in tree.nodes["number"].tolist():
        level = number.bit_length() - top.bit_length()
        if 0 <= level <= levels and number >> level == top:
            places[number] = ((number - (top << level) + 0.5) / 2**level, float(level))
    return places


def ladder(leaf: int) -> Places:
    """One path and the branches that it passes."""
    places = {1: (0.5, 0.0)}
    for level, number in enumerate(path_to(leaf)[1:], 1):
        places |= {number & ~1: (0.27, float(level)), number | 1: (0.73, float(level))}
    return places


def tree_graph(
    model: Model,
    tree: Tree,
    places: Places,
    *,
    selected: int | None = None,
    lit: int | None = None,
    followed: int | None = None,
    show_values: bool = True,
    can_open: bool = False,
    width: int = 540,
) -> Figure:
    """`lit` and `followed` are leaves whose paths are marked. `width` is the least expected."""
    write = model.notation
    nodes = {int(node["number"]): node for node in tree.nodes if node["number"] in places}
    top = min(places)
    largest = float(np.abs(tree.nodes["value"]).max()) if show_values else 0.0
    marks = dict.fromkeys(path_to(followed or 0), style.FOLLOWED)
    marks |= dict.fromkeys(path_to(lit or 0), style.CHOSEN)
    traces: list[Trace] = []
    labels, hovers = [], []
    for number, node in nodes.items():
        x, level = places[number]
        if number != top:
            parent, (parent_x, parent_level) = nodes[number // 2], places[number // 2]
            thickness = 1.5 + 9 * node["n_rows"] / nodes[top]["n_rows"]
            colour = marks.get(number, style.FAINT)
            traces.append(style.line([parent_x, x], [parent_level, level], colour, width=thickness))
            labels.append(
                _edge_label(model, rule_of(tree, parent), number, (parent_x + x) / 2, level - 0.5)
            )
        neighbours = [abs(x - other) for other, at in places.values() if at == level and other != x]
        characters = int(min([0.45, *neighbours]) * width / 6.4) - 1
        value = write.short(node["value"]) if show_values else "?"
        is_closed = not node["stop"] and 2 * number not in places
        closed = ("open ▾" if can_open else "more ▾") if is_closed else ""
        text = _node_text(model, tree, node, value, characters, closed)
        outline = style.CHOSEN if number == selected else marks.get(number)
        labels.append(
            {
                "x": x,
                "y": level,
                "text": text,
                "showarrow": False,
                "font": {"size": 13 if characters > 22 else 11, "color": style.INK},
                "bgcolor": style.leaf_colour(node["value"], largest)
                if node["stop"]
                else style.CARD,
                "bordercolor": outline or style.TRAINING,
                "borderwidth": 3 if outline else 1,
                "borderpad": 4 if characters > 22 else 2,
            }
        )
        hovers.append(_node_hover(model, tree, node, value))
    across, y = zip(*(places[number] for number in nodes), strict=True)
    targets = style.points(across, y, size=46, symbol="square", opacity=0)
    traces.append(targets | {"customdata": list(nodes), "hovertext": hovers, "hoverinfo": "text"})
    return style.figure(
        traces,
        int(max(max(y), 1.4) * _LEVEL_PIXELS + 80),
        annotations=labels,
        xaxis=_HIDDEN_AXIS | {"range": [0, 1]},
        yaxis=_HIDDEN_AXIS | {"range": [max(y) + 0.4, -0.42]},
        margin={"l": 2, "r": 2, "t": 2, "b": 2},
    )


def _edge_label(model: Model, rule: Rule, child: int, x: float, y: float) -> dict[str, Any]:
    blanks = ""
    if blank_side(rule) == ("right" if child % 2 else "left"):
        blanks = ", blank" if np.isnan(model.data.values[rule.feature]).any() else ", rare"
    return {
        "x": x,
        "y": y,
        "text": ("no" if child % 2 else "yes") + blanks,
        "showarrow": False,
        "font": {"size": 9 if blanks else 11},
        "xanchor": "left" if child % 2 else "right",
        "xshift": 4 if child % 2 else -4,
        "yshift": 2,
    }


def _node_text(
    model: Model, tree: Tree, node: Node, value: str, characters: int, closed: str
) -> str:
    rows = counted(int(node["n_rows"]), "row")
    if node["stop"]:
        return f"leaf {node['number']}<br><b>{value}</b><br>{rows}"
    if closed:
        return f"<b>{closed}</b><br>{rows}"
    rule = rule_of(tree, node)
    name, asks = model.features[rule.feature], condition(model, rule, most_names=3)
    lines = [f"{name} {asks}"]
    if display_width(lines[0]) > characters:
        fewer = condition(model, rule, most_names=1)
        lines = [name, asks if display_width(asks) <= characters else fewer]
    heading = "<br>".join(plain(line, _fitting(line, characters)) for line in lines)
    return f"<b>{heading}</b><br>{rows}"


def _fitting(text: str, characters: int) -> int:
    """How much of a line fits. A threshold is never cut: that would change its meaning."""
    if text.startswith("< "):
        return len(text)
    return max(3, characters * len(text) // display_width(text))


def _node_hover(model: Model, tree: Tree, node: Node, value: str) -> str:
    rows = counted(int(node["n_rows"]), "row")
    if node["stop"]:
        return f"Node {node['number']}, a leaf: {why_leaf(model, node)}<br>{rows}, value {value}"
    return f"Node {node['number']}, {plain(describe(model, rule_of(tree, node)), 120)}<br>{rows}"


def thumbnails(
    model: Model, numbers: Sequence[int], output: int, selected: int, per_line: int
) -> Figure:
    """Leaf colours share one scale, so later trees look paler as less is left to correct."""
    largest = float(np.abs(model.forest.nodes["value"]).max())
    edges: list[tuple[Any, Any]] = []
    dots, frames, captions, centres = [], [], [], []
    for slot, number in enumerate(numbers):
        left, top = slot % per_line, slot // per_line
        tree = model.tree(number, output)
        places = window(tree, 1, _THUMBNAIL_LEVELS)
        depth = max(level for _, level in places.values()) or 1
        spots = {
            key: (left + 0.08 + 0.84 * x, top + 0.42 + 0.42 * level / depth)
            for key, (x, level) in places.items()
        }
        values = dict(zip(tree.nodes["number"].tolist(), tree.nodes["value"].tolist(), strict=True))
        for key, spot in spots.items():
            if key > 1:
                edges += [spots[key // 2], spot, (None, None)]
            if 2 * key not in spots:
                dots.append((*spot, style.leaf_colour(values[key], largest), 15 - 2 * depth))
        root = tree.nodes[0]
        rule = (
            "one leaf" if root["stop"] else describe(model, rule_of(tree, root), with_blanks=False)
        )
        caption = (
            rule if root["stop"] or display_width(rule) < 17 else model.features[root["feature"]]
        )
        captions.append(f"<b>Tree {number}</b><br>{plain(caption, _fitting(caption, 16))}")
        centres.append((left + 0.5, top + 0.5, f"Tree {number}: {plain(rule, 100)}"))
        outline = (
            {"color": style.CHOSEN, "width": 3}
            if number == selected
            else {"color": style.FAINT, "width": 1}
        )
        box = {"x0": left + 0.03, "x1": left + 0.97, "y0": top + 0.03, "y1": top + 0.97}
        frames.append({"type": "rect", "line": outline, **box})
    x, y, colours, sizes = zip(*dots, strict=True)
    centre_x, centre_y, hovers = zip(*centres, strict=True)
    n_lines = -(-len(numbers) // per_line)
    traces = [
        style.line(
            [spot[0] for spot in edges], [spot[1] for spot in edges], style.FAINT, width=1.5
        ),
        style.points(
            x, y, color=colours, size=sizes, opacity=1, line={"color": style.TRAINING, "width": 1}
        )
        | {"hoverinfo": "skip"},
        {
            "type": "scatter",
            "mode": "text",
            "x": centre_x,
            "y": [each - 0.28 for each in centre_y],
            "text": captions,
            "textfont": {"size": 11},
            "hoverinfo": "skip",
        },
        style.points(centre_x, centre_y, size=95, symbol="square", opacity=0)
        | {"customdata": list(numbers), "hovertext": hovers, "hoverinfo": "text"},
    ]
    return style.figure(
        traces,
        112 * n_lines,
        shapes=frames,
        xaxis=_HIDDEN_AXIS | {"range": [0, per_line]},
        yaxis=_HIDDEN_AXIS | {"range": [n_lines, 0]},
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
    )
