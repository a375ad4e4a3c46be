"""How good the fit is, and what the last change did."""

import numpy as np
import pandas as pd

from gbdt_core.engine.losses import LogLoss
from gbdt_core.errors import counted
from gbdt_core.explain.rules import describe, rule_of
from gbdt_core.model import Model

_TREES_COMPARED = 100


def _groups(model: Model) -> dict[str, np.ndarray]:
    held_out = model.booster.held_out
    return {"training": ~held_out} | ({"held out": held_out} if model.has_held_out else {})


def metrics(model: Model) -> pd.DataFrame:
    """The model beside f_0 alone, on training and held-out rows."""
    lines = {}
    for group, rows in _groups(model).items():
        for name, number in ((f"f_{model.n_trees_used}", model.n_trees_used), ("f_0 alone", 0)):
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
    scores = model.scores_after(model.n_trees_used)[:, rows]
    predicted = model.loss.probabilities(scores).argmax(axis=0)
    counts = np.zeros((len(model.class_names),) * 2, int)
    np.add.at(counts, (model.booster.targets[rows].astype(int), predicted), 1)
    return counts, group.replace(" ", "-")


def what_moved(old: Model, new: Model) -> str:
    """One line on how the model changed."""
    write = new.notation
    before, after = (model.losses["training"].iloc[model.n_trees_used] for model in (old, new))
    was, now = write.loss(before), write.loss(after)
    loss = f"the training loss {'stayed at' if was == now else f'went from {was} to'} {now}"
    if old.loss.name != new.loss.name:
        return f"The loss is now {new.loss.title.lower()}."
    if old.booster is new.booster:
        change = new.n_trees_used - old.n_trees_used
        trees = f"{counted(abs(change), 'tree')} {'added' if change > 0 else 'removed'}"
        return f"{trees}; {loss}." if change else "The predictions stay the same."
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
