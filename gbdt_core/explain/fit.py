"""How good the fit is, where it is heading, and what the last change did."""

import numpy as np
import pandas as pd

from gbdt_core.engine.losses import LogLoss
from gbdt_core.errors import counted
from gbdt_core.explain.notation import Notation
from gbdt_core.explain.rules import describe, rule_of
from gbdt_core.model import Model

_CLEAR_RISE = 0.02  # Of the best held-out loss. Less than this is noise.
_CLEAR_FALL = 0.005  # Of the current loss, over the last tenth of the rounds.
_TREES_COMPARED = 100


def _groups(model: Model) -> dict[str, np.ndarray]:
    held_out = model.booster.held_out
    return {"training": ~held_out} | ({"held out": held_out} if model.has_held_out else {})


def metrics(model: Model) -> pd.DataFrame:
    """The model beside f_0 alone, on training and held-out rows."""
    lines = {}
    for group, rows in _groups(model).items():
        for name, number in ((f"f_{model.n_trees}", model.n_trees), ("f_0 alone", 0)):
            scores, targets = model.scores_after(number)[:, rows], model.booster.targets[rows]
            lines[f"{group}: {name}"] = _score(model, targets, scores)
    return pd.DataFrame.from_dict(lines, "index").rename_axis("rows")


def _score(model: Model, targets: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    if isinstance(model.loss, LogLoss):
        is_right = model.loss.probabilities(scores).argmax(axis=0) == targets
        return {
            "log loss": model.loss.slopes(targets, scores).losses.mean(),
            "accuracy": is_right.mean(),
        }
    errors = targets - scores[0]
    squared = np.square(errors).mean()
    explained = 1 - squared / targets.var() if np.ptp(targets) else np.nan
    return {"RMSE": np.sqrt(squared), "MAE": np.abs(errors).mean(), "R²": explained}


def confusion(model: Model) -> tuple[np.ndarray, str]:
    """Counts of (actual, predicted) classes, and which rows were counted."""
    assert isinstance(model.loss, LogLoss)
    group, rows = list(_groups(model).items())[-1]
    predicted = model.loss.probabilities(model.scores_after(model.n_trees)[:, rows]).argmax(axis=0)
    counts = np.zeros((len(model.class_names),) * 2, int)
    np.add.at(counts, (model.booster.targets[rows].astype(int), predicted), 1)
    return counts, group.replace(" ", "-")


def watched_name(model: Model) -> str:
    return "held-out" if model.has_held_out else "training"


def early_stop(model: Model) -> str:
    patience = model.settings.patience
    if patience is None or model.n_trees - model.best_round < patience:
        return ""
    return (
        f"Stopped after round {model.n_trees} of {model.settings.n_trees}: the "
        f"{watched_name(model)} loss had not improved for {counted(patience, 'round')}, "
        f"since round {model.best_round}."
    )


def state_of_fit(model: Model) -> str:
    """One sentence, with the setting to try next."""
    training = model.losses["training"].to_numpy()
    watched = model.losses["held_out"].to_numpy() if model.has_held_out else training
    write, best, name = Notation.of(model), model.best_round, watched_name(model)
    if training[-1] > 1.05 * training.min() + 1e-6 * training[0]:
        return (
            f"Diverging: the training loss has risen from {write.loss(training.min())} to "
            f"{write.loss(training[-1])}, so try a lower learning rate or more rows per leaf."
        )
    if model.has_held_out and watched[-1] > (1 + _CLEAR_RISE) * watched[best] + 1e-9 * watched[0]:
        advice = (
            f"{counted(best, 'tree')} or less depth" if best else "less depth or other features"
        )
        return (
            f"Overfitting since round {best}: the held-out loss has risen from "
            f"{write.loss(watched[best])} to {write.loss(watched[-1])}, so try {advice}."
        )
    span = max(1, model.n_trees // 10)
    fall = watched[-1 - span] - watched[-1]
    lately = "the last round" if span == 1 else f"the last {span} rounds"
    is_early = fall > 0 and watched[0] - watched[-1] < 20 * fall * (watched[-1] > 0.5 * watched[0])
    if (fall > _CLEAR_FALL * watched[-1] or is_early) and watched[-1] > 1e-6 * watched[0]:
        return (
            f"Still improving: the {name} loss fell {fall / watched[-1 - span]:.1%} in {lately}, "
            "so try more trees or a higher learning rate."
        )
    advice = "another depth" if model.has_held_out else "holding out rows to test it on unseen ones"
    return f"Converged: the {name} loss has settled at {write.loss(watched[-1])}, so try {advice}."


def what_moved(old: Model, new: Model) -> str:
    """One line on how the model changed."""
    write = Notation.of(new)
    before, after = (model.losses["training"].iloc[-1] for model in (old, new))
    was, now = write.loss(before), write.loss(after)
    loss = f"the training loss {'stayed at' if was == now else f'went from {was} to'} {now}"
    if old.loss.name != new.loss.name:
        return f"The loss is now {new.loss.title.lower()}."
    if old.booster is new.booster:
        change = new.n_trees - old.n_trees
        trees = f"{counted(abs(change), 'tree')} {'added' if change > 0 else 'removed'}"
        return f"{trees}; {loss}." if change else "Nothing moved."
    compared = min(old.n_trees, new.n_trees, _TREES_COMPARED)
    for number in range(1, compared + 1):
        for output in range(min(old.loss.n_outputs, new.loss.n_outputs)):
            split = _first_split(new, number, output)
            if split != _first_split(old, number, output):
                of_class = f" of {new.output_name(output)}" if new.loss.n_outputs > 1 else ""
                return f"Tree {number}{of_class} now {split}; {loss}."
    trees = "Every tree starts" if compared == new.n_trees else f"The first {compared} trees start"
    return f"{trees} with the same split as before; {loss}."


def _first_split(model: Model, number: int, output: int) -> str:
    tree = model.tree(number, output)
    root = tree.nodes[0]
    return "has no split" if root["stop"] else f"splits on {describe(model, rule_of(tree, root))}"
