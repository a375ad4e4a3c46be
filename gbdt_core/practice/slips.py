"""What a learner would get by redoing a step of a round the wrong way."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from gbdt_core.engine.loss import LeafRule
from gbdt_core.explain.round_arithmetic import Round
from gbdt_core.model.split_criterion import Gain, Terms, side_loss
from gbdt_core.model.tree_nodes import Rule
from gbdt_core.practice.questions import Slip

Slips = list[tuple[Slip, np.ndarray]]


def of_start(step: Round) -> Slips:
    loss, observed = step.model.loss, step.observed
    average = observed.mean(keepdims=True)
    if loss.classifies:
        return [(Slip.PROBABILITY_MIX, average)]
    if loss.leaf_rule is LeafRule.MEDIAN:
        return [(Slip.MEAN_FOR_MEDIAN, average)]
    return [
        (Slip.MEDIAN_FOR_MEAN, np.median(observed, keepdims=True)),
        (Slip.SUM_FOR_MEAN, observed.sum(keepdims=True)),
    ] * (loss.leaf_rule is LeafRule.MEAN)


def _sign_slip(step: Round) -> Slip:
    return Slip.G_SIGN if step.model.method.uses_gain else Slip.SIGN_FLIPPED


def _carried_residuals(step: Round) -> Slips:
    """Those that would also go into the later steps."""
    slips = [(_sign_slip(step), -step.residuals), (Slip.TARGETS_USED, step.observed)]
    if step.number > 1:
        slips.append(
            (Slip.OLD_RESIDUALS, Round(step.model, step.number - 1, step.output).residuals)
        )
    return slips


def of_residuals(step: Round) -> Slips:
    loss, plain = step.model.loss, step.observed - step.before
    mixed_up = [(Slip.PROBABILITY_MIX, plain)] * loss.classifies
    unsigned = [(Slip.SIZE_KEPT, plain)] * (loss.leaf_rule is LeafRule.MEDIAN)
    return _carried_residuals(step) + mixed_up + unsigned


def of_gradients(step: Round) -> Slips:
    return [(slip, -residuals) for slip, residuals in of_residuals(step)]


def of_curvatures(step: Round) -> Slips:
    return [
        (Slip.ROWS_FOR_COVER, np.ones(len(step.residuals))),
        (Slip.FACTOR_FORGOTTEN, step.slopes.leaf_inputs[step.output]),
    ]


def _wrong_weights(step: Round, criterion: Gain) -> list[tuple[Slip, Gain, Terms]]:
    counted = Terms(step.residuals, np.ones(len(step.residuals)))
    return [(Slip.L2_FORGOTTEN, Gain(0), step.terms), (Slip.ROWS_FOR_COVER, criterion, counted)]


def of_merits(step: Round, rules: Sequence[Rule]) -> Slips:
    """For each of the root's candidates: its total loss or its gain."""
    values, terms, criterion = step.model.data.values, step.terms, step.model.criterion
    sides = [rule.goes_left(values[rule.feature]) for rule in rules]
    misread = [_other_way_if_equal(rule).goes_left(values[rule.feature]) for rule in rules]

    def variances(is_left: np.ndarray, lost: int) -> float:
        parts = step.residuals[is_left], step.residuals[~is_left]
        return sum(side_loss(part) / max(len(part) - lost, 1) for part in parts)

    if isinstance(criterion, Gain):
        gains = [criterion.merit(terms, each) for each in sides]
        merits = [
            *(
                (slip, [wrong.merit(rows, each) for each in sides])
                for slip, wrong, rows in _wrong_weights(step, criterion)
            ),
            (Slip.PARENT_LEFT_IN, [gain + criterion.score(terms) for gain in gains]),
            (Slip.GAIN_HALVED, [gain / 2 for gain in gains]),
        ]
    else:
        merits = [(Slip.VARIANCE, [variances(each, lost) for each in sides]) for lost in (0, 1)]
    merits.append((threshold_slip(step), [criterion.merit(terms, each) for each in misread]))
    for slip, residuals in _carried_residuals(step):
        carried = terms._replace(residuals=residuals)
        merits.append((slip, [criterion.merit(carried, each) for each in sides]))
    return [(slip, np.array(each)) for slip, each in merits]


def threshold_slip(step: Round) -> Slip:
    return Slip.LESS_THAN if step.model.method.or_equal else Slip.LESS_OR_EQUAL


def _other_way_if_equal(rule: Rule) -> Rule:
    return replace(rule, or_equal=not rule.or_equal) if np.isfinite(rule.threshold) else rule


def of_leaves(step: Round) -> Slips:
    model, leaves = step.model, step.tree.leaves
    members, right = (
        [step.rows_of(leaf) for leaf in leaves],
        np.array([leaf.value for leaf in leaves]),
    )

    def per_leaf(values: np.ndarray, summary: Callable[..., float] = np.mean) -> np.ndarray:
        return np.array([summary(values[rows]) for rows in members])

    slips = [
        (_sign_slip(step), -right),
        (Slip.TARGETS_USED, per_leaf(step.observed)),
        (Slip.RATE_TOO_EARLY, model.ensemble.rate * right),
        (Slip.SUM_FOR_MEAN, per_leaf(step.residuals, np.sum)),
    ]
    if isinstance(model.criterion, Gain):
        slips += [
            (slip, np.array([wrong.value(terms.of(rows)) for rows in members]))
            for slip, wrong, terms in _wrong_weights(step, model.criterion)
        ]
    if model.loss.leaf_rule is LeafRule.MEDIAN:
        slips.append((Slip.TARGETS_USED, per_leaf(step.observed, np.median)))
        slips.append((Slip.MEAN_FOR_MEDIAN, per_leaf(step.observed - step.before)))
    if model.loss.leaf_rule is not LeafRule.MEAN and not model.method.uses_gain:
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
