"""What a node says in a drawn tree, in the room that it has."""

from typing import NamedTuple

from gbdt_core.explain.rule_wording import condition, describe, leaf_name, whole_rule
from gbdt_core.figures.figure_style import display_width
from gbdt_core.model.trained_model import Model
from gbdt_core.model.tree_nodes import Node
from gbdt_core.wording.digits import number
from gbdt_core.wording.messages import _, rows_counted, sentences, shorten


class Line(NamedTuple):
    text: str
    is_bold: bool = False


def size_of(node: Node) -> str:
    """XGBoost keeps no row counts, so without a table its nodes have only a cover."""
    if node.tree.root.n_rows:
        return rows_counted(node.n_rows)
    return _("cover {cover}", cover=number(node.cover))


def leaf_lines(name: str, value: str, node: Node) -> list[Line]:
    return [Line(name), Line(value, True), Line(size_of(node))]


def _rule_lines(model: Model, node: Node, characters: int) -> list[Line]:
    feature, asks = model.features[node.rule.feature], condition(model, node.rule, most_names=3)
    lines = [f"{feature} {asks}"]
    if display_width(lines[0]) > characters:
        fewer = condition(model, node.rule, most_names=1)
        lines = [feature, asks if display_width(asks) <= characters else fewer]
    return [Line(fitted_in(line, characters), True) for line in lines]


def _gain(model: Model, node: Node) -> str:
    return _("gain {gain}", gain=model.notation.loss(node.gain))


def pruned_lines(model: Model, node: Node, characters: int) -> list[Line]:
    """For a node of a branch that was cut off."""
    if node.is_leaf:
        return [Line(_("pruned")), Line(rows_counted(node.n_rows))]
    return [*_rule_lines(model, node, characters), Line(f"{_gain(model, node)} < γ")]


def node_lines(
    model: Model, node: Node, characters: int, is_lowest: bool, show_value: bool, is_roomy: bool
) -> list[Line]:
    name = _("node {number}", number=node.number)
    if node.is_leaf:
        value = model.notation.short(node.value) if show_value else "?"
        lines = leaf_lines(leaf_name(node), value, node)
        if not is_lowest and (pruned := node.pruned_branch):
            lines[-1] = Line(f"{_gain(model, pruned)} < γ")
        return lines
    if is_lowest:
        return leaf_lines(name, _("more ▾"), node)
    name = f"#{node.split_order}, {name}" if model.settings.max_leaves else name
    footer = f"{name}, {size_of(node)}"
    lines = [
        *_rule_lines(model, node, characters),
        Line(footer if display_width(footer) <= characters else name),
    ]
    if is_roomy and model.method.uses_gain:
        both = _(
            "{gain}, cover {cover}", gain=_gain(model, node), cover=model.notation.short(node.cover)
        )
        fits = display_width(both) <= characters and node.cover >= 0 and node.tree.root.n_rows
        lines.append(Line(both if fits else _gain(model, node)))
    return lines


def fitted_in(text: str, characters: int) -> str:
    """A threshold is never cut: that would change its meaning."""
    if text.startswith(("< ", "≤ ")):
        return text
    return shorten(text, max(3, characters * len(text) // display_width(text)))


def describe_node(model: Model, node: Node) -> str:
    rows = size_of(node)
    if node.is_leaf:
        value = model.notation.short(node.value)
        what = _("Leaf {node}: {rows}, value {value}.", node=node.number, rows=rows, value=value)
    else:
        rule = describe(model, node.rule)
        what = _("Node {node}: {rows}, split by {rule}.", node=node.number, rows=rows, rule=rule)
    return sentences(what, whole_rule(model, node))
