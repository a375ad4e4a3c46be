"""Goals that are checked on the live model. Each starts from an address."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from gbdt_core.model.trained_model import Model
from gbdt_core.wording.messages import N_, _, sentences

_OVERFIT, _LEARNED = 1.25, 0.95
_OUTLIER, _TAMED, _CLOSE = 15, 4, 0.3  # The wave's own targets lie between -1 and 3.


@dataclass(frozen=True)
class Challenge:
    title: str
    address: Mapping[str, str]
    goal: str
    check: Callable[[Model], tuple[bool, str]]  # Whether it is met, and how far along it is.
    why: str

    def status(self, model: Model, table_name: str) -> tuple[bool, str]:
        if table_name != self.address["example"]:
            return False, _("This challenge needs the example that it began with.")
        is_met, progress = self.check(model)
        if is_met:
            return True, sentences(_("Done!"), _(self.why))
        return False, sentences(_(self.goal), progress)


def _overfits(model: Model) -> tuple[bool, str]:
    if not model.fit.has_held_out:
        return False, _("It needs held-out rows.")
    losses = model.fit.watched_losses
    ratio = float(losses[model.n_trees_used] / (losses.min() or 1))
    return ratio >= _OVERFIT, _("Now: {share:.0%} above.", share=np.floor(100 * ratio - 100) / 100)


def _learns_xor(model: Model) -> tuple[bool, str]:
    if not model.fit.has_held_out:
        return False, _("It needs held-out rows.")
    rows = model.fit.held_out
    predicted = model.loss.predicted(model.fit.scores_after(model.n_trees_used)[:, rows])
    accuracy = float(np.mean(predicted == model.fit.targets[rows]))
    return accuracy >= _LEARNED, _("Now: {share:.1%} right.", share=accuracy)


def _tames_outlier(model: Model) -> tuple[bool, str]:
    rows = model.fit.training_rows
    targets = model.fit.targets[rows]
    if model.loss.classifies or targets.max() < _OUTLIER:
        return False, _("There is no outlier yet.")
    predicted = model.loss.predicted(model.fit.scores_after(model.n_trees_used)[:, rows])
    if (peak := float(predicted.max())) >= _TAMED:
        return False, _("It drags the fit up to {peak}.", peak=model.notation.short(peak))
    is_close = bool(np.median(np.abs(targets - predicted)) < _CLOSE)
    return is_close, _("The fit no longer follows the wave.")


def _prunes_a_branch(model: Model) -> tuple[bool, str]:
    tree = model.tree(1)
    if tree.root.is_leaf:
        return False, _("Now the whole tree is gone.")
    return any(leaf.pruned_branch for leaf in tree.leaves), _("Nothing is pruned yet.")


CHALLENGES = {
    "overfit": Challenge(
        N_("Overfit the wave"),
        {"example": "wave", "trees": "10"},
        N_("Make the held-out loss end 25% above its lowest point."),
        _overfits,
        N_("Once the wave is learned, further trees fit the noise, which new rows do not share."),
    ),
    "xor": Challenge(
        N_("Learn XOR"),
        {"example": "xor", "depth": "1"},
        N_("Class 95% of the held-out rows right."),
        _learns_xor,
        N_("Stumps add up one feature at a time; only a deeper tree can ask about both together."),
    ),
    "outlier": Challenge(
        N_("Tame an outlier"),
        {"example": "wave", "held_out": "0", "more": "1"},
        N_("Type 20 into one y. Then keep the fit under 4, and on the wave, by settings alone."),
        _tames_outlier,
        N_("One row can drag a mean anywhere; a median, a cap or a large leaf limits its pull."),
    ),
    "prune": Challenge(
        N_("Prune a branch"),
        {"example": "textbook", "method": "xgboost", "l2": "0", "trees": "1", "depth": "2"},
        N_("Raise γ until the first tree loses a branch but keeps its root."),
        _prunes_a_branch,
        N_("γ is the price of a split: one that gains less goes, unless a split under it stays."),
    ),
}
