"""A tree as a graph, and many trees as thumbnails."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gbdt_core.explain.rule_wording import (
    condition,
    describe,
    leaf_name,
    shows_blank_side,
    why_leaf,
)
from gbdt_core.figures import figure_style as style
from gbdt_core.figures.figure_style import Figure, Trace, display_width, plain
from gbdt_core.model.trained_model import Model
from gbdt_core.model.tree_nodes import Node
from gbdt_core.wording.messages import _, rows_counted

Places = dict[Node, tuple[float, float]]  # Across, from 0 to 1, and the level.

_LEVEL_PIXELS = 100
_THUMBNAIL_LEVELS = 4
_HIDDEN_AXIS = {"visible": False, "fixedrange": True}


def window_top(selected: Node, levels: int) -> Node:
    """The node from which `levels` of splits are drawn, so that the selected one is among them."""
    depth = selected.parent.depth if selected.is_leaf else selected.depth
    return selected.path[depth - depth % levels]


def window(top: Node, levels: int) -> Places:
    """Each level is cut into equal slots, so nodes never meet."""
    places, waiting = {top: (0.5, 0.0)}, [top]
    for node in waiting:
        across, level = places[node]
        for child, turn in zip(node.children, (-1, 1), strict=False) if level < levels else ():
            places[child] = (across + turn / 2 ** (level + 2), level + 1)
            waiting.append(child)
    return places


def ladder(leaf: Node) -> Places:
    """One path and the branches that it passes."""
    places = {leaf.tree.root: (0.5, 0.0)}
    for level, node in enumerate(leaf.path[:-1], 1):
        left, right = node.children
        places |= {left: (0.27, float(level)), right: (0.73, float(level))}
    return places


def tree_graph(
    model: Model,
    places: Places,
    *,
    selected: Node | None = None,
    lit: Node | None = None,
    followed: Node | None = None,
    show_values: bool = True,
    can_open: bool = False,
    width: int = 540,
) -> Figure:
    """`lit` and `followed` are leaves whose paths are marked. `width` is the least expected."""
    top = next(iter(places))
    largest = max(abs(leaf.value) for leaf in top.tree.leaves) if show_values else 0.0
    marks = dict.fromkeys(followed.path if followed else (), style.FOLLOWED)
    marks |= dict.fromkeys(lit.path if lit else (), style.CHOSEN)
    traces: list[Trace] = []
    labels, hovers = [], []
    for node, (x, level) in places.items():
        if node != top:
            parent_x, parent_level = places[node.parent]
            thickness, colour = 1.5 + 9 * node.n_rows / top.n_rows, marks.get(node, style.FAINT)
            traces.append(style.line([parent_x, x], [parent_level, level], colour, width=thickness))
            labels.append(_edge_label(model, node, (parent_x + x) / 2, level - 0.5))
        neighbours = [abs(x - other) for other, at in places.values() if at == level and other != x]
        characters = int(min([0.45, *neighbours]) * width / 6.4) - 1
        value = model.notation.short(node.value) if show_values else "?"
        is_closed = not node.is_leaf and node.children[0] not in places
        closed = (_("open ▾") if can_open else _("more ▾")) if is_closed else ""
        outline = style.CHOSEN if node == selected else marks.get(node)
        labels.append(
            {
                "x": x,
                "y": level,
                "text": _node_text(model, node, value, characters, closed),
                "showarrow": False,
                "font": {"size": 13 if characters > 22 else 11, "color": style.INK},
                "bgcolor": style.leaf_colour(node.value, largest) if node.is_leaf else style.CARD,
                "bordercolor": outline or style.TRAINING,
                "borderwidth": 3 if outline else 1,
                "borderpad": 4 if characters > 22 else 2,
            }
        )
        hovers.append(_node_hover(model, node, value))
    across, y = zip(*places.values(), strict=True)
    targets = style.points(across, y, size=46, symbol="square", opacity=0)
    numbers = [node.number for node in places]
    traces.append(targets | {"customdata": numbers, "hovertext": hovers, "hoverinfo": "text"})
    return style.figure(
        traces,
        int(max(max(y), 1.4) * _LEVEL_PIXELS + 80),
        annotations=labels,
        xaxis=_HIDDEN_AXIS | {"range": [0, 1]},
        yaxis=_HIDDEN_AXIS | {"range": [max(y) + 0.4, -0.42]},
        margin={"l": 2, "r": 2, "t": 2, "b": 2},
    )


def _edge_label(model: Model, child: Node, x: float, y: float) -> dict[str, Any]:
    rule, words = child.parent.rule, [_("yes") if child.is_left else _("no")]
    if shows_blank_side(rule) and rule.blanks_left == child.is_left:
        words.append(_("blank") if np.isnan(model.data.values[rule.feature]).any() else _("rare"))
    return {
        "x": x,
        "y": y,
        "text": ", ".join(words),
        "showarrow": False,
        "font": {"size": 9 if words[1:] else 11},
        "xanchor": "right" if child.is_left else "left",
        "xshift": -4 if child.is_left else 4,
        "yshift": 2,
    }


def _node_text(model: Model, node: Node, value: str, characters: int, closed: str) -> str:
    rows, rule = rows_counted(node.n_rows), node.rule
    if node.is_leaf:
        return f"{leaf_name(node)}<br><b>{value}</b><br>{rows}"
    if closed:
        return f"<b>{closed}</b><br>{rows}"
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


def _node_hover(model: Model, node: Node, value: str) -> str:
    rows = rows_counted(node.n_rows)
    if node.is_leaf:
        return f"{why_leaf(model, node)}<br>" + _("{rows}, value {value}", rows=rows, value=value)
    rule = plain(describe(model, node.rule), 120)
    return _("Node {node}, {rule}", node=node.number, rule=rule) + f"<br>{rows}"


def thumbnails(
    model: Model, numbers: Sequence[int], output: int, selected: int, per_line: int
) -> Figure:
    """Leaf colours share one scale, so later trees look paler as less is left to correct."""
    largest = model.ensemble.largest_value
    edges: list[tuple[Any, Any]] = []
    dots, frames, captions, centres = [], [], [], []
    for slot, number in enumerate(numbers):
        left, top = slot % per_line, slot // per_line
        root = model.tree(number, output).root
        places = window(root, _THUMBNAIL_LEVELS)
        depth = max(node.depth for node in places) or 1
        spots = {
            node: (left + 0.08 + 0.84 * x, top + 0.42 + 0.42 * level / depth)
            for node, (x, level) in places.items()
        }
        for node, spot in spots.items():
            if node.depth:
                edges += [spots[node.parent], spot, (None, None)]
            if node.is_leaf or node.depth == _THUMBNAIL_LEVELS:
                dots.append((*spot, style.leaf_colour(node.value, largest), 15 - 2 * depth))
        rule = _("one leaf") if root.is_leaf else describe(model, root.rule, with_blanks=False)
        is_short = root.is_leaf or display_width(rule) < 17
        caption = rule if is_short else model.features[root.rule.feature]
        title = _("Tree {number}", number=number)
        captions.append(f"<b>{title}</b><br>{plain(caption, _fitting(caption, 16))}")
        centres.append((left + 0.5, top + 0.5, f"{title}: {plain(rule, 100)}"))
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
