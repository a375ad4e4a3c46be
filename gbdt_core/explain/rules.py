"""Splits and cells in words."""

import bisect
import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from gbdt_core.engine.flat_trees import Node, Stop, Tree
from gbdt_core.errors import counted, shorten
from gbdt_core.model import Model
from gbdt_core.splits import Rule
from gbdt_core.tables.columns import Role
from gbdt_core.tables.dataset import Feature
from gbdt_core.tables.dates import to_moments
from gbdt_core.tables.text import cell_text

_SHORT_NUMBER = 11  # Characters. A longer threshold is cut down where the table allows it.


def rule_of(tree: Tree, node: Node) -> Rule:
    return Rule(
        int(node["feature"]),
        float(node["threshold"]),
        bool(node["blanks_left"]),
        bool(node["n_blank"]),
        tuple(tree.codes[node["left_codes"] : node["right_codes"]].tolist()),
        tuple(tree.codes[node["right_codes"] : node["end_codes"]].tolist()),
    )


def value_text(feature: Feature, value: float) -> str:
    if math.isnan(value):
        return "blank"
    if feature.kind is Role.CATEGORY:
        return feature.categories[int(value)]
    cell = pd.Timestamp(to_moments(np.array([value]))[0]) if feature.kind is Role.DATE else value
    return cell_text(cell) or ""


def threshold_text(model: Model, feature: int, threshold: float, beside: float = math.nan) -> str:
    """Enough digits that every row of the table, and the value `beside`, agrees with its branch."""
    exact = value_text(model.data.features[feature], threshold)
    if len(exact) <= _SHORT_NUMBER:
        return exact
    columns = model.booster.columns
    values, order = columns.values[feature], columns.order[feature]

    def rows_below(limit: float) -> int:
        return bisect.bisect_left(order, True, key=lambda row: not values[row] < limit)

    wanted = (rows_below(threshold), beside < threshold)
    described = model.data.features[feature]
    for rounded in _roundings(threshold, described.kind):
        if (rows_below(rounded), beside < rounded) == wanted:
            return value_text(described, rounded)
    return exact


def _roundings(threshold: float, kind: Role) -> Iterator[float]:
    """Shorter values nearby, the shortest first."""
    if kind is Role.DATE:
        yield from (float(math.ceil(threshold / unit) * unit) for unit in (86_400, 3600, 60, 1))
        return
    for digits in range(6, 17):
        unit = 10.0 ** (math.floor(math.log10(abs(threshold))) - digits + 1)
        yield from (float(f"{each:.{digits}g}") for each in (threshold, threshold - unit / 2))


def blank_word(model: Model, feature: int) -> str:
    return "blank or rare" if model.booster.fewest_rows_to_name[feature] > 1 else "blank"


def condition(
    model: Model, rule: Rule, holds: bool = True, most_names: int = 6, beside: float = math.nan
) -> str:
    """What the rule asks of its feature, such as "< 21", or the opposite if it does not hold."""
    if rule.threshold == -math.inf:
        return f"is {'' if holds else 'not '}{blank_word(model, rule.feature)}"
    feature = model.data.features[rule.feature]
    if feature.kind is not Role.CATEGORY:
        return (
            f"{'<' if holds else '≥'} {threshold_text(model, rule.feature, rule.threshold, beside)}"
        )
    # The shorter list is the one to read, if "not in" is also true of the node's blanks.
    names_right = len(rule.right_codes) < len(rule.left_codes) and blank_side(rule) != "right"
    codes = rule.right_codes if names_right else rule.left_codes
    names = [shorten(feature.categories[code], 30) for code in codes[:most_names]]
    if len(codes) > most_names:
        names.append(f"+{len(codes) - most_names:,}{' more' * (most_names > 2)}")
    return f"{'in' if holds != names_right else 'not in'} {{{', '.join(names)}}}"


def blank_side(rule: Rule) -> str:
    """Where the node's blanks go, if it has any and the rule does not say so itself."""
    if not rule.has_blanks or rule.threshold == -math.inf:
        return ""
    return "left" if rule.blanks_left else "right"


def describe(model: Model, rule: Rule, with_blanks: bool = True) -> str:
    text = f"{model.features[rule.feature]} {condition(model, rule)}"
    if with_blanks and blank_side(rule):
        return f"{text} ({blank_word(model, rule.feature)}: {blank_side(rule)})"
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
    feature = model.data.features[rule.feature]
    side = "left" if went_left else "right"
    if rule.threshold != -math.inf:
        if math.isnan(value):
            unknown = "blank or new" if feature.kind is Role.CATEGORY else "blank"
            return f"{feature.name} is {unknown}: goes {side}"
        if feature.kind is Role.CATEGORY and int(value) not in rule.left_codes + rule.right_codes:
            return f"{feature.name} is {value_text(feature, value)}, rare or new here: goes {side}"
    return f"{feature.name} {condition(model, rule, went_left, beside=value)}"


def why_leaf(model: Model, node: Node) -> str:
    settings = model.settings
    if node["stop"] == Stop.MAX_DEPTH:
        return f"it is at the greatest depth, {settings.max_depth}"
    if node["n_rows"] == 1:
        return "it has only one row"
    if node["stop"] == Stop.EQUAL_RESIDUALS:
        return "its residuals are all equal"
    return f"no candidate leaves at least {counted(settings.min_samples_leaf, 'row')} on both sides"
