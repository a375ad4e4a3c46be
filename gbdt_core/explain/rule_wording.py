"""Splits and cells in words."""

import bisect
import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd

from gbdt_core.model.trained_model import Model
from gbdt_core.model.tree_nodes import Node, Rule, Stop
from gbdt_core.tables.cell_texts import cell_text, time_text
from gbdt_core.tables.date_parsing import to_moments
from gbdt_core.tables.row_encoding import Feature
from gbdt_core.tables.typed_columns import Role
from gbdt_core.wording.digits import number
from gbdt_core.wording.messages import N_, _, listed, rows_counted, shorten

_SHORT_NUMBER = 11  # Characters. A longer threshold is cut down where the table allows it.
_ZERO = 1e-34  # The libraries write a split at 0 with a threshold smaller than this.


def value_text(feature: Feature, value: float) -> str:
    if math.isnan(value):
        return _("blank")
    if feature.kind is Role.CATEGORY:
        return feature.categories[int(value)]
    if feature.kind is Role.TIME:
        return time_text(value)
    cell = pd.Timestamp(to_moments(np.array([value]))[0]) if feature.kind is Role.DATE else value
    return cell_text(cell) or ""


def brief_value_text(feature: Feature, value: float) -> str:
    """For a label, where a measured number's last digits are only in the way."""
    text = value_text(feature, value)
    return f"{value:.6g}" if feature.kind is Role.NUMBER and len(text) > _SHORT_NUMBER else text


def threshold_text(
    model: Model, feature: int, threshold: float, beside: float = math.nan, or_equal: bool = False
) -> str:
    """Enough digits that every row of the table, and the value `beside`, agrees with its branch."""
    exact = value_text(model.ensemble.features[feature], threshold)
    if len(exact) <= _SHORT_NUMBER:
        return exact
    values = order = np.empty(0, int)
    if model.has_table:
        values, order = model.data.values[feature], model.fit.sorted_rows(feature)

    def division(written: float) -> tuple[int, bool]:
        limit = Rule(feature, written, False, False, or_equal=or_equal).least_on_right
        return bisect.bisect_left(
            order, True, key=lambda row: not values[row] < limit
        ), beside < limit

    wanted, described = division(threshold), model.ensemble.features[feature]
    for rounded in _roundings(threshold, described.kind, or_equal):
        # A library's threshold stays its own, to the precision of a float32.
        is_near = not model.origin or math.isclose(rounded, threshold, rel_tol=1e-7, abs_tol=_ZERO)
        if is_near and division(rounded) == wanted:
            return value_text(described, rounded)
    return exact


def _roundings(threshold: float, kind: Role, or_equal: bool) -> Iterator[float]:
    """Shorter values nearby, the shortest first."""
    if kind in (Role.DATE, Role.TIME):
        yield from (float(math.ceil(threshold / unit) * unit) for unit in (86_400, 3600, 60, 1))
        return
    if abs(threshold) < _ZERO:
        yield 0.0
    inwards = 0.5 if or_equal else -0.5  # An observed threshold can move only into the gap.
    for digits in range(6, 17):
        unit = 10.0 ** (math.floor(math.log10(abs(threshold))) - digits + 1)
        yield from (float(f"{each:.{digits}g}") for each in (threshold, threshold + inwards * unit))


def has_rare_categories(model: Model, feature: int) -> bool:
    return model.has_table and model.fit.fewest_rows_to_name(feature) > 1


def blank_word(model: Model, feature: int) -> str:
    return _("blank or rare") if has_rare_categories(model, feature) else _("blank")


def side_name(is_left: bool) -> str:
    return _("left") if is_left else _("right")


def condition(
    model: Model, rule: Rule, holds: bool = True, most_names: int = 6, beside: float = math.nan
) -> str:
    """What the rule asks of its feature, such as "< 21", or the opposite if it does not hold."""
    if rule.asks_for_blank:
        return _(
            N_("is {blank}") if holds else N_("is not {blank}"),
            blank=blank_word(model, rule.feature),
        )
    feature = model.ensemble.features[rule.feature]
    if feature.kind is not Role.CATEGORY:
        threshold = threshold_text(model, rule.feature, rule.threshold, beside, rule.or_equal)
        left, right = "≤>" if rule.or_equal else "<≥"
        return f"{left if holds else right} {threshold}"
    # The shorter list is the one to read, if "not in" is also true of the node's blanks.
    blanks_go_right = shows_blank_side(rule) and not rule.blanks_left
    names_right = len(rule.right_codes) < len(rule.left_codes) and not blanks_go_right
    codes = rule.right_codes if names_right else rule.left_codes
    names = [shorten(feature.categories[code], 30) for code in codes[:most_names]]
    if (n_more := len(codes) - most_names) > 0:
        names.append(_("+{count:,} more", count=n_more) if most_names > 2 else f"+{n_more:,}")
    message = N_("in {names}") if holds != names_right else N_("not in {names}")
    return _(message, names=", ".join(names).join("{}"))


def shows_blank_side(rule: Rule) -> bool:
    """The node has blanks, and the rule does not itself say where they go."""
    return rule.has_blanks and not rule.asks_for_blank


def describe(model: Model, rule: Rule, with_blanks: bool = True) -> str:
    text = f"{model.features[rule.feature]} {condition(model, rule)}"
    if with_blanks and shows_blank_side(rule):
        return f"{text} ({blank_word(model, rule.feature)}: {side_name(rule.blanks_left)})"
    return text


def describe_briefly(model: Model, rule: Rule, characters: int) -> str:
    """Gives up category names and then the middle of the feature's name, but never a digit."""
    name = model.features[rule.feature]
    for most_names in (3, 2, 1):
        asks = condition(model, rule, most_names=most_names)
        if len(name) + len(asks) < characters:
            break
    room = max(characters - len(asks) - 1, 12)
    if len(name) > room:
        name = f"{name[: room - 6]}…{name[-5:]}"
    return f"{name} {asks}"


def branch_taken(model: Model, rule: Rule, value: float, went_left: bool) -> str:
    """Why one row went its way, such as "age ≥ 21"."""
    feature = model.ensemble.features[rule.feature]
    fields = {"feature": feature.name, "side": side_name(went_left)}
    is_category = feature.kind is Role.CATEGORY
    if math.isnan(value) and not rule.asks_for_blank:
        if is_category:
            return _("{feature} is blank or new: goes {side}", **fields)
        return _("{feature} is blank: goes {side}", **fields)
    if is_category and not rule.asks_for_blank and value not in rule.left_codes + rule.right_codes:
        message = N_("{feature} is {value}, rare or new here: goes {side}")
        return _(message, value=value_text(feature, value), **fields)
    return f"{feature.name} {condition(model, rule, went_left, beside=value)}"


def cells_of(model: Model, row: np.ndarray) -> str:
    """One encoded row, such as "age = 25, weight = 65"."""
    cells = zip(model.ensemble.features, row, strict=True)
    return ", ".join(f"{feature.name} = {value_text(feature, value)}" for feature, value in cells)


def leaf_name(node: Node) -> str:
    return _("leaf {number}", number=node.number)


def why_leaf(model: Model, node: Node) -> str:
    settings, pruned = model.settings, node.pruned_branch
    return _(
        _stop_message(model, node),
        node=node.number,
        depth=node.depth,
        rows=rows_counted(settings.min_samples_leaf),
        leaves=settings.max_leaves,
        cover=number(node.cover),
        least_cover=number(settings.min_cover or 0),
        gain=model.notation.loss(pruned.gain if pruned else 0),
        least_gain=number(model.method.least_gain),
        gamma=number(settings.min_gain or 0),
    )


def _stop_message(model: Model, node: Node) -> str:
    min_cover = model.settings.min_cover
    if model.origin:
        return N_("Node {node} is a leaf in the stored tree, which does not record why.")
    if node.stop is Stop.MAX_DEPTH:
        return N_("Node {node} is a leaf because it is at the greatest depth, {depth}.")
    if node.n_rows == 1:
        return N_("Node {node} is a leaf because it has only one row.")
    if node.stop is Stop.EQUAL_RESIDUALS:
        return N_("Node {node} is a leaf because its residuals are all equal, up to rounding.")
    if node.stop is Stop.MAX_LEAVES:
        return N_("Node {node} is a leaf because the tree reached {leaves} leaves before its turn.")
    if node.stop is Stop.PRUNED:
        return N_(
            "Node {node} is a leaf because its split was pruned: "
            "the gain {gain} is less than γ = {gamma}."
        )
    if node.stop is Stop.LOW_GAIN:
        if model.settings.min_gain and not model.method.prunes:
            return N_("Node {node} is a leaf because no candidate gains more than γ = {gamma}.")
        return N_("Node {node} is a leaf because no candidate gains more than {least_gain}.")
    if not min_cover or node.n_rows < 2 * model.settings.min_samples_leaf:
        return N_(
            "Node {node} is a leaf because no candidate leaves at least {rows} on both sides."
        )
    if node.cover < 2 * min_cover:
        return N_(
            "Node {node} is a leaf because its cover, {cover}, cannot give both sides "
            "the least cover, {least_cover}."
        )
    return N_(
        "Node {node} is a leaf because no candidate leaves at least {rows} "
        "and a cover of {least_cover} on both sides."
    )


def whole_rule(model: Model, node: Node) -> str:
    """All that a row must meet to reach the node. Nothing for the root."""
    steps = [
        f"{model.features[parent.rule.feature]} {condition(model, parent.rule, child.is_left)}"
        + _(" (or blank)")
        * (shows_blank_side(parent.rule) and parent.rule.blanks_left == child.is_left)
        for parent, child in pairwise(node.path)
    ]
    return _("Its rows have {conditions}.", conditions=listed(steps, len(steps))) * bool(steps)
