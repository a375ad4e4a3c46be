"""A tree as a graph, and many trees as thumbnails. Few traces and no annotations keep it quick."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from gbdt_core.explain.rule_wording import (
    condition,
    describe,
    leaf_name,
    shows_blank_side,
    whole_rule,
)
from gbdt_core.figures import figure_style as style
from gbdt_core.figures import things
from gbdt_core.figures.figure_style import Figure, Trace, display_width, plain
from gbdt_core.model.trained_model import Model
from gbdt_core.model.tree_nodes import Node
from gbdt_core.wording.messages import _, rows_counted, sentences, shorten

Places = dict[Node, tuple[float, float]]  # Across, from 0 to 1, and the level.

_LEVEL_PIXELS, _LINE_PIXELS, _FONT, _CHARACTER_PIXELS = 78, 13.5, 11, 5.7
_THUMBNAIL_LEVELS = 4
_HIDDEN_AXIS = {"visible": False, "fixedrange": True}
_NO_MARGIN = {"l": 0, "r": 0, "t": 0, "b": 0}


def window_top(selected: Node, levels: int) -> Node:
    """The node from which `levels` of splits are drawn, so that the selected one is among them."""
    depth = selected.parent.depth if selected.is_leaf else selected.depth
    return selected.path[depth - depth % levels]


def window(top: Node, levels: int, is_open: Callable[[Node], bool] = lambda node: True) -> Places:
    """The nodes at its lower edge get equal slots, and each split stands between its children."""
    slots: dict[Node, float] = {}
    edge = itertools.count()

    def visit(node: Node) -> float:
        is_inner = not node.is_leaf and node.depth < top.depth + levels and is_open(node)
        slots[node] = sum(map(visit, node.children)) / 2 if is_inner else next(edge) + 0.5
        return slots[node]

    visit(top)
    n_slots, in_order = next(edge), sorted(slots, key=lambda node: node.number)
    return {node: (slots[node] / n_slots, node.depth - top.depth) for node in in_order}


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
    is_growing: bool = False,
    width: int = 540,
    height: int = 0,
) -> Figure:
    """`lit` and `followed` are leaves whose paths are marked. `width` is the least expected.

    With a `selected` node, all can be clicked. While it `is_growing`, the lowest are only rows.
    """
    top, n_levels = next(iter(places)), max(level for _x, level in places.values())
    height = height or int(max(n_levels, 1.3) * _LEVEL_PIXELS + 56)
    spacing = min((height - 52) / max(n_levels, 1), 1.5 * _LEVEL_PIXELS)
    first = (height - spacing * n_levels) / 2
    spots = {node: (x, first + level * spacing) for node, (x, level) in places.items()}
    largest = max(abs(leaf.value) for leaf in top.tree.leaves) if show_values else 0.0
    marks = dict.fromkeys(followed.path if followed else (), style.FOLLOWED)
    marks |= dict.fromkeys(lit.path if lit else (), style.CHOSEN)
    boxes, handles = [], []
    for node, (x, y) in spots.items():
        gaps = [abs(x - other) for other, at in spots.values() if at == y and other != x]
        room = min([0.6, 2 * x, 2 - 2 * x, *gaps]) * width - 3
        is_lowest = not any(child in places for child in node.children)
        lines = _lines(
            model, node, int(room / _CHARACTER_PIXELS) - 1, is_lowest, show_values, is_growing
        )
        pixels = min(max(map(display_width, lines)) * _CHARACTER_PIXELS + 16, room)
        across, up = pixels / width, len(lines) * _LINE_PIXELS + 5
        is_shaded = node.is_leaf and not is_growing
        fill = style.leaf_colour(node.value, largest) if is_shaded else style.CARD
        outline = style.CHOSEN if node == selected else marks.get(node)
        boxes.append((x, y, across, up, fill, outline, _marked_up(lines, is_lowest)))
        spans = {"x": [x - across / 2, x + across / 2], "y": [y - up / 2, y + up / 2]}
        own = {"key": str(node.number), "shape": "box", "isSelected": node == selected, **spans}
        if selected:
            handles.append(things.of_node(node) | own | {"label": describe_node(model, node)})
    traces = [*_edges(spots, marks, width), _answers(model, spots), *_boxes(boxes)]
    axes = {
        "xaxis": _HIDDEN_AXIS | {"range": [0, 1]},
        "yaxis": _HIDDEN_AXIS | {"range": [height, 0]},
    }
    return style.figure(traces, height, margin=_NO_MARGIN, **axes) | {"things": handles}


def _edges(spots: Places, marks: Mapping[Node, str], width: int) -> Iterator[Trace]:
    """Filled strips, as wide as their share of the rows: one trace draws all of a colour."""
    top, *others = spots
    corners: dict[str, list[tuple[float, float]]] = {}
    for node in others:
        (from_x, from_y), (x, y) = spots[node.parent], spots[node]
        run, rise = (x - from_x) * width, y - from_y
        half = (0.75 + 4 * node.n_rows / top.n_rows) / math.hypot(run, rise)
        across, up = half * rise / width, -half * run
        corners.setdefault(marks.get(node, style.FAINT), []).extend([
            (from_x - across, from_y - up), (from_x + across, from_y + up),
            (x + across, y + up), (x - across, y - up), (np.nan, np.nan),
        ])  # fmt: skip
    for colour, points in corners.items():
        filled = {"mode": "none", "fill": "toself", "fillcolor": colour}
        xs, ys = np.transpose(points)
        yield style.line(xs, ys, colour) | filled


def _answers(model: Model, spots: Places) -> Trace:
    """Yes and no at the top split, and wherever blanks join a side."""
    top, *others = spots
    labels = []
    for node in others:
        rule, words = node.parent.rule, [_("yes") if node.is_left else _("no")]
        if shows_blank_side(rule) and rule.blanks_left == node.is_left:
            words.append(
                _("blank") if np.isnan(model.data.values[rule.feature]).any() else _("rare")
            )
        if node.parent == top or words[1:] or len(spots) < 8:
            (x, y), (from_x, from_y) = spots[node], spots[node.parent]
            side = "middle left" if node.is_left else "middle right"
            labels.append(((x + from_x) / 2, (y + from_y) / 2 - 3, f"  {', '.join(words)}  ", side))
    across, up, texts, sides = zip(*labels, strict=True) if labels else [()] * 4
    return _texts(across, up, texts, size=10) | {"textposition": sides}


def _texts(x: Any, y: Any, texts: Sequence[str], **font: Any) -> Trace:
    trace = {"type": "scatter", "mode": "text", "x": x, "y": y, "text": texts, "textfont": font}
    return trace | {"hoverinfo": "skip", "zorder": 2}


def _boxes(boxes: list[tuple[Any, ...]]) -> list[Trace]:
    x, y, widths, heights, fills, outlines, texts = zip(*boxes, strict=True)
    border = {
        "color": [colour or style.TRAINING for colour in outlines],
        "width": [2.5 if colour else 1 for colour in outlines],
    }
    bars = {
        "type": "bar",
        "x": x,
        "y": heights,
        "base": np.subtract(y, np.divide(heights, 2)),
        "width": widths,
        "marker": {"color": fills, "line": border, "cornerradius": 4},
        "hoverinfo": "skip",
        "zorder": 1,
    }
    return [bars, _texts(x, y, texts, size=_FONT, color=style.INK)]


def _lines(
    model: Model, node: Node, characters: int, is_lowest: bool, show_values: bool, is_growing: bool
) -> list[str]:
    rows, name = rows_counted(node.n_rows), _("node {number}", number=node.number)
    if is_lowest and is_growing:
        return [name, "?", rows]
    if node.is_leaf:
        return [leaf_name(node), model.notation.short(node.value) if show_values else "?", rows]
    if is_lowest:
        return [name, _("more ▾"), rows]
    feature, asks = model.features[node.rule.feature], condition(model, node.rule, most_names=3)
    lines = [f"{feature} {asks}"]
    if display_width(lines[0]) > characters:
        fewer = condition(model, node.rule, most_names=1)
        lines = [feature, asks if display_width(asks) <= characters else fewer]
    footer = f"{name}, {rows}" if len(name + rows) + 2 <= characters else name
    return [*(shorten(line, _fitting(line, characters)) for line in lines), footer]


def _marked_up(lines: list[str], is_lowest: bool) -> str:
    """The rule or the value is bold."""
    bold = [1] if is_lowest else range(len(lines) - 1)
    marked = (f"<b>{plain(line, 99)}</b>" if at in bold else line for at, line in enumerate(lines))
    return "<br>".join(marked)


def _fitting(text: str, characters: int) -> int:
    """How much of a line fits. A threshold is never cut: that would change its meaning."""
    if text.startswith("< "):
        return len(text)
    return max(3, characters * len(text) // display_width(text))


def describe_node(model: Model, node: Node) -> str:
    rows = rows_counted(node.n_rows)
    if node.is_leaf:
        value = model.notation.short(node.value)
        what = _("Leaf {node}: {rows}, value {value}.", node=node.number, rows=rows, value=value)
    else:
        rule = describe(model, node.rule)
        what = _("Node {node}: {rows}, split by {rule}.", node=node.number, rows=rows, rule=rule)
    return sentences(what, whole_rule(model, node))


def thumbnails(
    model: Model, numbers: Sequence[int], output: int, selected: int, per_line: int
) -> Figure:
    """Leaf colours share one scale, so later trees look paler as less is left to correct."""
    edges: list[tuple[Any, Any]] = []
    dots, captions, handles = [], [], []
    for slot, number in enumerate(numbers):
        left, top, root = slot % per_line, slot // per_line, model.tree(number, output).root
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
                colour = style.leaf_colour(node.value, model.ensemble.largest_value)
                dots.append((*spot, colour, 15 - 2 * depth))
        rule = _("one leaf") if root.is_leaf else describe(model, root.rule, with_blanks=False)
        is_short = root.is_leaf or display_width(rule) < 17
        caption = rule if is_short else model.features[root.rule.feature]
        title = _("Tree {number}", number=number)
        text = f"<b>{title}</b><br>{plain(caption, _fitting(caption, 16))}"
        captions.append((left + 0.5, top + 0.22, text))
        spans = {"x": [left + 0.03, left + 0.97], "y": [top + 0.03, top + 0.97]}
        own = {"key": number, "shape": "frame", "label": f"{title}: {rule}", **spans}
        is_current = {"aria": {"ariaCurrent": str(number == selected).lower()}}
        handles.append(
            own | is_current | {"click": ["tree", number], "isSelected": number == selected}
        )
    x, y, colours, sizes = zip(*dots, strict=True)
    n_lines = -(-len(numbers) // per_line)
    traces = [
        style.line(
            [spot[0] for spot in edges], [spot[1] for spot in edges], style.FAINT, width=1.5
        ),
        style.points(
            x, y, color=colours, size=sizes, opacity=1, line={"color": style.TRAINING, "width": 1}
        ),
        _texts(*zip(*captions, strict=True), size=11),
    ]
    axes = {
        "xaxis": _HIDDEN_AXIS | {"range": [0, per_line]},
        "yaxis": _HIDDEN_AXIS | {"range": [n_lines, 0]},
    }
    return style.figure(traces, 112 * n_lines, margin=_NO_MARGIN, **axes) | {"things": handles}
