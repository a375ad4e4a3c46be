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
    merit: float  # The same, or the gain of all its splits.
    training_loss: float  # Of the model after the round.


def outcome(step: Round, tree: Tree) -> Outcome:
    model, fit, values = step.model, step.model.fit, step.model.data.values
    rows, scores = fit.sample(step.number), fit.scores_after(step.number).copy()
    scores[step.output] = step.before + model.ensemble.rate * tree.leaf_values(values)
    losses = model.loss.slopes(fit.targets, scores).losses[fit.training_rows]
    terms, leaves = step.terms.of(rows), tree.leaf_indexes(values)[rows]
    split_loss, merit = total_loss(terms.residuals, leaves), model.criterion.merit(terms, leaves)
    return Outcome(tree, split_loss, merit, float(losses.mean()))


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
    sides, depth = step.sides(step.tree.root, rule), step.model.settings.depth_limit - 1
    if not rule.has_blanks:
        rule = replace(rule, blanks_left=len(sides[0].rows) > len(sides[1].rows))
    branches = [grow(side.rows, depth) for side in sides]
    if max_leaves := step.model.settings.max_leaves:
        shares = _share_leaves(branches, max_leaves)
        branches = [
            grow(side.rows, depth, share) for side, share in zip(sides, shares, strict=True)
        ]
    return Tree.joined(rule, *branches)


def _share_leaves(branches: list[Tree], max_leaves: int) -> list[int]:
    """How many leaves each branch gets if the better of their next splits is always made."""
    waiting = []
    for branch in branches:
        splits = [node for node in branch.unpruned.nodes if not node.is_leaf]
        waiting.append([node.gain for node in sorted(splits, key=lambda node: node.split_order)])
    shares = [1, 1]
    while sum(shares) < max_leaves and any(waiting):
        side = int(waiting[1][:1] > waiting[0][:1])
        del waiting[side][0]
        shares[side] += 1
    return shares
