"""What a learner would get by redoing a step of a round the wrong way."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from gbdt_core.engine.loss import LeafRule
from gbdt_core.explain.round_arithmetic import Round
from gbdt_core.model.split_criterion import side_loss, total_loss
from gbdt_core.model.tree_nodes import Rule
from gbdt_core.practice.questions import Slip

Slips = list[tuple[Slip, np.ndarray]]


def of_start(step: Round) -> Slips:
    loss, observed = step.model.loss, step.observed
    average = observed.mean(keepdims=True)
    if loss.classifies:
        return [(Slip.PROBABILITY_MIX, average)]
    return [
        (Slip.MEAN_FOR_MEDIAN, average),
        (Slip.MEDIAN_FOR_MEAN, np.median(observed, keepdims=True)),
        (Slip.SUM_FOR_MEAN, observed.sum(keepdims=True)),
    ] * (loss.leaf_rule is not LeafRule.NEWTON_STEP)


def _carried_residuals(step: Round) -> Slips:
    """Those that would also go into the later steps."""
    slips = [(Slip.SIGN_FLIPPED, -step.residuals), (Slip.TARGETS_USED, step.observed)]
    if step.number > 1:
        slips.append(
            (Slip.OLD_RESIDUALS, Round(step.model, step.number - 1, step.output).residuals)
        )
    return slips


def of_residuals(step: Round) -> Slips:
    mixed_up = [(Slip.PROBABILITY_MIX, step.observed - step.before)]
    return _carried_residuals(step) + mixed_up * step.model.loss.classifies


def of_totals(step: Round, rules: Sequence[Rule]) -> Slips:
    """For each of the root's candidates."""
    values, residuals = step.model.data.values, step.residuals
    sides = [rule.goes_left(values[rule.feature]) for rule in rules]
    or_equal = [_or_equal(rule).goes_left(values[rule.feature]) for rule in rules]

    def variances(is_left: np.ndarray, lost: int) -> float:
        parts = residuals[is_left], residuals[~is_left]
        return sum(side_loss(part) / max(len(part) - lost, 1) for part in parts)

    totals = [
        *((Slip.VARIANCE, [variances(each, lost) for each in sides]) for lost in (0, 1)),
        (Slip.LESS_OR_EQUAL, [total_loss(residuals, each) for each in or_equal]),
        *(
            (slip, [total_loss(wrong, each) for each in sides])
            for slip, wrong in _carried_residuals(step)
        ),
    ]
    return [(slip, np.array(each)) for slip, each in totals]


def _or_equal(rule: Rule) -> Rule:
    if not np.isfinite(rule.threshold):
        return rule
    return replace(rule, threshold=float(np.nextafter(rule.threshold, np.inf)))


def of_leaves(step: Round) -> Slips:
    model, leaves = step.model, step.tree.leaves
    members, right = (
        [step.rows_of(leaf) for leaf in leaves],
        np.array([leaf.value for leaf in leaves]),
    )

    def per_leaf(values: np.ndarray, summary: Callable[..., float] = np.mean) -> np.ndarray:
        return np.array([summary(values[rows]) for rows in members])

    slips = [
        (Slip.SIGN_FLIPPED, -right),
        (Slip.TARGETS_USED, per_leaf(step.observed)),
        (Slip.RATE_TOO_EARLY, model.ensemble.rate * right),
        (Slip.SUM_FOR_MEAN, per_leaf(step.residuals, np.sum)),
    ]
    if model.loss.leaf_rule is LeafRule.MEDIAN:
        slips.append((Slip.TARGETS_USED, per_leaf(step.observed, np.median)))
        slips.append((Slip.MEAN_FOR_MEDIAN, per_leaf(step.observed - step.before)))
    if model.loss.leaf_rule is not LeafRule.MEAN:
        slips.append((Slip.MEAN_RESIDUAL, per_leaf(step.residuals)))
    if step.number > 1:
        stale = [
            model.fit.grow(step.number - 1, step.output, rows, 0).root.value for rows in members
        ]
        slips.append((Slip.OLD_RESIDUALS, np.array(stale)))
    return slips


def of_step(before: np.ndarray, leaf_values: np.ndarray, rate: float) -> Slips:
    return [
        (Slip.RATE_FORGOTTEN, before + leaf_values),
        (Slip.SIGN_FLIPPED, before - rate * leaf_values),
    ]


def of_update(step: Round) -> Slips:
    model, rate = step.model, step.model.ensemble.rate
    slips = of_step(step.before, step.leaf_values, rate)
    if model.loss.classifies:
        after = model.loss.fitted(model.fit.scores_after(step.number))[step.output]
        slips.append((Slip.PROBABILITY_MIX, step.fitted + rate * step.leaf_values))
        slips.append((Slip.PROBABILITY_MIX, after))
    return slips
