"""The tree that a round would have grown from another root split."""

from dataclasses import dataclass

import numpy as np

from gbdt_core.engine.flat_trees import NODE, Tree
from gbdt_core.explain.rounds import Round
from gbdt_core.splits import Rule


@dataclass(frozen=True)
class Outcome:
    tree: Tree
    split_loss: float  # Summed over its leaves.
    training_loss: float  # Of the model after the round.


def outcome(step: Round, tree: Tree) -> Outcome:
    model, rows = step.model, step.rows_of(1)
    leaves = tree.leaves(model.data.values)
    residuals = step.residuals[rows]
    means = np.bincount(leaves[rows], residuals) / np.maximum(np.bincount(leaves[rows]), 1)
    scores = model.scores_after(step.number).copy()
    scores[step.output] = step.before + model.settings.learning_rate * tree.nodes["value"][leaves]
    losses = model.loss.slopes(model.booster.targets, scores).losses[model.booster.training_rows]
    return Outcome(
        tree, float(np.square(residuals - means[leaves[rows]]).sum()), float(losses.mean())
    )


def verdict(step: Round, winner: Outcome, other: Outcome) -> str:
    change = other.training_loss - winner.training_loss
    if abs(change) <= 1e-9 * winner.training_loss:
        return "Both trees leave the same training loss."
    amount = f"{step.write.loss(abs(change))} {'more' if change > 0 else 'less'} training loss"
    greedy = " The search is greedy: it takes the best split now, without looking ahead." * (
        change < 0
    )
    return f"Your split leaves {amount} than the winner.{greedy}"


def grow_from(step: Round, rule: Rule) -> Tree:
    """Split the root by `rule`, and let both sides grow as usual."""
    model = step.model
    grower = model.booster.make_grower(model.settings.max_depth - 1)
    left, right = (grower.fit(step.slopes, step.output, side.rows) for side in step.sides(1, rule))
    return _graft(rule, left, right)


def _graft(rule: Rule, left: Tree, right: Tree) -> Tree:
    nodes = np.zeros(1 + len(left.nodes) + len(right.nodes), NODE)
    codes = np.array(rule.left_codes + rule.right_codes, np.int32)
    root, tops = nodes[0], (left.nodes[0], right.nodes[0])
    root["number"], root["left"], root["feature"] = 1, 1, rule.feature
    root["threshold"], root["n_blank"] = rule.threshold, rule.has_blanks
    root["blanks_left"] = (
        rule.blanks_left if rule.has_blanks else tops[0]["n_rows"] > tops[1]["n_rows"]
    )
    root["right_codes"], root["end_codes"] = len(rule.left_codes), len(codes)
    root["n_rows"] = sum(top["n_rows"] for top in tops)
    root["value"] = sum(top["value"] * top["n_rows"] for top in tops) / root["n_rows"]
    n_placed = 3  # The two children stand side by side; their descendants follow.
    for child, branch in enumerate((left, right), 1):
        places = np.r_[child, n_placed : n_placed + len(branch.nodes) - 1]
        moved = branch.nodes.copy()
        moved["left"] = places[moved["left"]]
        moved["depth"] += 1
        moved["number"] += (child * 2 ** np.floor(np.log2(moved["number"]))).astype(np.uint16)
        for name in ("left_codes", "right_codes", "end_codes"):
            moved[name] += len(codes)
        nodes[places] = moved
        codes, n_placed = np.r_[codes, branch.codes], n_placed + len(moved) - 1
    return Tree(nodes, codes)
