"""A tree as a graph, and many trees as thumbnails. Few traces and no annotations keep it quick."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from gbdt_core.explain.rule_wording import (
    describe,
    shows_blank_side,
)
from gbdt_core.figures import figure_style as style
from gbdt_core.figures import things
from gbdt_core.figures.figure_style import Figure, Trace, display_width, plain
from gbdt_core.figures.node_labels import (
    Line,
    describe_node,
    fitted_in,
    leaf_lines,
    node_lines,
    pruned_lines,
)
from gbdt_core.model.trained_model import Model
from gbdt_core.model.tree_nodes import Node
from gbdt_core.wording.messages import _

Places = dict[Node, tuple[float, float]]  # Across, from 0 to 1, and the level.

_LEVEL_PIXELS, _LINE_PIXELS, _FONT, _CHARACTER_PIXELS = 78, 13.5, 11, 5.7
_THUMBNAIL_LEVELS = 4
_ROOMY = 700  # From this width on, a split also gives its gain and cover.
_PRUNED = "rgba(127,138,156,0.16)"
_HIDDEN_AXIS = {"visible": False, "fixedrange": True}
_NO_MARGIN = {"l": 0, "r": 0, "t": 0, "b": 0}


def window_top(selected: Node, levels: int) -> Node:
    """The node from which `levels` of splits are drawn, so that the selected one is among them."""
    depth = selected.parent.depth if selected.is_leaf else selected.depth
    return selected.path[depth - depth % levels]


def window(
    top: Node, levels: int, is_open: Callable[[Node], bool] = lambda node: not node.is_leaf
) -> Places:
    """The nodes at its lower edge get equal slots, and each split stands between its children.

    A leaf that `is_open` shows the branch that was pruned from it.
    """
    slots: dict[Node, float] = {}
    edge = itertools.count()

    def visit(node: Node) -> float:
        children = (node.pruned_branch or node).children
        is_shown = node.depth < top.depth + levels and (is_open(node) or node.tree is not top.tree)
        slots[node] = sum(map(visit, children)) / 2 if children and is_shown else next(edge) + 0.5
        return slots[node]

    visit(top)
    n_slots, in_order = next(edge), sorted(slots, key=lambda node: node.number)
    return {node: (slots[node] / n_slots, node.depth - top.depth) for node in in_order}


def _branches(spots: Places) -> Iterator[tuple[Node, Node]]:
    """Parents and children. They are matched by number, as a pruned branch is of another tree."""
    by_number = {node.number: node for node in spots}
    return ((by_number[node.number // 2], node) for node in itertools.islice(spots, 1, None))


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
    boxes, handles, parents = [], [], {parent for parent, _child in _branches(spots)}
    for node, (x, y) in spots.items():
        gaps = [abs(x - other) for other, at in spots.values() if at == y and other != x]
        room = min([0.6, 2 * x, 2 - 2 * x, *gaps]) * width - 3
        is_lowest, is_pruned = node not in parents, node.tree is not top.tree
        characters = int(room / _CHARACTER_PIXELS) - 1
        if is_pruned:
            lines = pruned_lines(model, node, characters)
        elif is_lowest and is_growing:
            lines = leaf_lines(_("node {number}", number=node.number), "?", node)
        else:
            lines = node_lines(model, node, characters, is_lowest, show_values, width >= _ROOMY)
        pixels = min(max(display_width(line.text) for line in lines) * _CHARACTER_PIXELS + 16, room)
        across, up = pixels / width, len(lines) * _LINE_PIXELS + 5
        is_shaded = node.is_leaf and not (is_growing and is_lowest)
        fill = style.leaf_colour(node.value, largest) if is_shaded else style.CARD
        outline = style.CHOSEN if node == selected else marks.get(node)
        boxes.append(_Box(x, y, across, up, fill, outline, _marked_up(lines), is_pruned))
        spans = {"x": [x - across / 2, x + across / 2], "y": [y - up / 2, y + up / 2]}
        own = {"key": str(node.number), "shape": "box", "isSelected": node == selected, **spans}
        if selected and not is_pruned:
            handles.append(things.of_node(node) | own | {"label": describe_node(model, node)})
    traces = [*_edges(spots, marks, width), _answers(model, spots), *_boxes(boxes)]
    axes = {
        "xaxis": _HIDDEN_AXIS | {"range": [0, 1]},
        "yaxis": _HIDDEN_AXIS | {"range": [height, 0]},
    }
    return style.figure(traces, height, margin=_NO_MARGIN, **axes) | {"things": handles}


def _share(node: Node, top: Node) -> float:
    if top.n_rows:
        return node.n_rows / top.n_rows
    return node.cover / top.cover if top.cover > 0 else 0.0


def _edges(spots: Places, marks: Mapping[Node, str], width: int) -> Iterator[Trace]:
    """Filled strips, as wide as their share of the rows: one trace draws all of a colour."""
    top = next(iter(spots))
    corners: dict[str, list[tuple[float, float]]] = {}
    for parent, node in _branches(spots):
        (from_x, from_y), (x, y) = spots[parent], spots[node]
        colour = marks.get(node, style.FAINT) if node.tree is top.tree else _PRUNED
        run, rise = (x - from_x) * width, y - from_y
        half = (0.75 + 4 * _share(node, top)) / math.hypot(run, rise)
        across, up = half * rise / width, -half * run
        corners.setdefault(colour, []).extend([
            (from_x - across, from_y - up), (from_x + across, from_y + up),
            (x + across, y + up), (x - across, y - up), (np.nan, np.nan),
        ])  # fmt: skip
    for colour, points in corners.items():
        filled = {"mode": "none", "fill": "toself", "fillcolor": colour}
        xs, ys = np.transpose(points)
        yield style.line(xs, ys, colour) | filled


def _answers(model: Model, spots: Places) -> Trace:
    """Yes and no at the top split, and wherever blanks join a side."""
    top, labels = next(iter(spots)), []
    for parent, node in _branches(spots):
        rule, words = node.parent.rule, [_("yes") if node.is_left else _("no")]
        if shows_blank_side(rule) and rule.blanks_left == node.is_left:
            is_blank = model.origin or np.isnan(model.data.values[rule.feature]).any()
            words.append(_("blank") if is_blank else _("rare"))
        if parent == top or words[1:] or len(spots) < 8:
            (x, y), (from_x, from_y) = spots[node], spots[parent]
            side = "middle left" if node.is_left else "middle right"
            labels.append(((x + from_x) / 2, (y + from_y) / 2 - 3, f"  {', '.join(words)}  ", side))
    across, up, texts, sides = zip(*labels, strict=True) if labels else [()] * 4
    return _texts(across, up, texts, size=10) | {"textposition": sides}


def _texts(x: Any, y: Any, texts: Sequence[str], **font: Any) -> Trace:
    trace = {"type": "scatter", "mode": "text", "x": x, "y": y, "text": texts, "textfont": font}
    return trace | {"hoverinfo": "skip", "zorder": 2}


class _Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    fill: str
    outline: str | None
    text: str
    is_pruned: bool


def _boxes(boxes: list[_Box]) -> list[Trace]:
    x, y, widths, heights, _fills, outlines, texts, _are_pruned = zip(*boxes, strict=True)
    border = {
        "color": [_PRUNED if box.is_pruned else box.outline or style.TRAINING for box in boxes],
        "width": [2.5 if colour else 1 for colour in outlines],
    }
    fills = [_PRUNED if box.is_pruned else box.fill for box in boxes]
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
    inks = [style.TRAINING if box.is_pruned else style.INK for box in boxes]
    return [bars, _texts(x, y, texts, size=_FONT, color=inks)]


def _marked_up(lines: list[Line]) -> str:
    return "<br>".join(
        f"<b>{plain(text, 99)}</b>" if is_bold else plain(text, 99) for text, is_bold in lines
    )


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
        text = f"<b>{title}</b><br>{plain(fitted_in(caption, 16))}"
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
