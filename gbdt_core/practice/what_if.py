"""The tree that a round would have grown from another root split."""

from dataclasses import dataclass, replace
from functools import partial

from gbdt_core.explain.round_arithmetic import Round
from gbdt_core.model.split_criterion import total_loss
from gbdt_core.model.tree_nodes import Rule, Tree
from gbdt_core.wording.messages import N_, _


@dataclass(frozen=True)
class Outcome:
    tree: Tree
    split_loss: float  # Summed over its leaves.
    training_loss: float  # Of the model after the round.


def outcome(step: Round, tree: Tree) -> Outcome:
    model, fit, values = step.model, step.model.fit, step.model.data.values
    rows, scores = fit.sample(step.number), fit.scores_after(step.number).copy()
    scores[step.output] = step.before + model.ensemble.rate * tree.leaf_values(values)
    losses = model.loss.slopes(fit.targets, scores).losses[fit.training_rows]
    split_loss = total_loss(step.residuals[rows], tree.leaf_indexes(values)[rows])
    return Outcome(tree, split_loss, float(losses.mean()))


def verdict(step: Round, winner: Outcome, other: Outcome) -> str:
    change = other.training_loss - winner.training_loss
    if abs(change) <= 1e-9 * winner.training_loss:
        return _("Both trees leave the same training loss.")
    message = (
        N_("Your split leaves {amount} more training loss than the winner.")
        if change > 0
        else N_(
            "Your split leaves {amount} less training loss than the winner. "
            "The search is greedy: it takes the best split now, without looking ahead."
        )
    )
    return _(message, amount=step.write.loss(abs(change)))


def grow_from(step: Round, rule: Rule) -> Tree:
    """Split the root by `rule`, and let both sides grow as usual."""
    grow = partial(step.model.fit.grow, step.number, step.output)
    sides, depth = step.sides(step.tree.root, rule), step.model.settings.max_depth - 1
    if not rule.has_blanks:
        rule = replace(rule, blanks_left=len(sides[0].rows) > len(sides[1].rows))
    return Tree.joined(rule, *(grow(side.rows, depth) for side in sides))
