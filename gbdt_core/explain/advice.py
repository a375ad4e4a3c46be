"""Where the loss curve is heading, and the one change of settings that is worth trying next."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gbdt_core.errors import counted
from gbdt_core.model import Model
from gbdt_core.settings import REAL_TABLE_ROWS, SPECS, Settings

_CLEAR_RISE = 1.02  # Over the best held-out loss. Less than this is not worth a word.
_CLEAR_FALL = 1.005  # From one fifth of the rounds to the next.
_RUNAWAY = 1.25  # Over the least training loss.
_NOTHING_LEFT = 1e-6  # Of the loss of f_0.


@dataclass(frozen=True)
class Advice:
    text: str
    action: str = ""  # What `change` does, for a button.
    change: dict[str, Any] = field(default_factory=dict)


def watched_name(model: Model) -> str:
    return "held-out" if model.has_held_out else "training"


def has_stopped(model: Model) -> bool:
    patience = model.settings.patience
    return patience is not None and model.n_trees - model.best_round >= patience


def early_stop(model: Model) -> str:
    """What early stopping did, if it is on."""
    settings, best = model.settings, model.best_round
    if settings.patience is None:
        return ""
    if not has_stopped(model):
        return (
            f"Early stopping has not ended training before round {model.n_trees}. "
            f"Predictions use the best round, {best}."
        )
    return (
        f"Stopped early, after round {model.n_trees} of {settings.n_trees}: the "
        f"{watched_name(model)} loss had not improved for {counted(settings.patience, 'round')}. "
        f"Predictions use the best round, {best}."
    )


def advise(model: Model, is_allowed: Callable[[Settings], bool] = lambda _: True) -> Advice:
    """`is_allowed` says which settings the server would train."""
    text, options = _diagnose(model)
    for action, change in options:
        changed = replace(model.settings, **change)
        if changed != model.settings and is_allowed(changed):
            return Advice(text, action, change)
    return Advice(text)


Option = tuple[str, dict[str, Any]]


def _diagnose(model: Model) -> tuple[str, list[Option]]:
    """A sentence, and what to try, in order of preference."""
    name, write, best, last = watched_name(model), model.notation, model.best_round, model.n_trees
    training = model.losses["training"].to_numpy()
    watched = model.losses["held_out"].to_numpy() if model.has_held_out else training
    lowest, now = write.loss(watched[best]), write.loss(watched[-1])
    span = max(1, last // 5)
    if training[-span:].min() > _RUNAWAY * training.min() + _NOTHING_LEFT * training[0]:
        return (
            f"Diverging: the training loss has risen from {write.loss(training.min())} to "
            f"{write.loss(training[-1])}, so the steps are too large."
        ), [_rate(model, 1 / 3), *_best_trees(model)]
    if best == 0:
        gentler = [_rate(model, 1 / 3), _shallower(model)] * model.has_held_out
        return f"No round has brought the {name} loss below that of f_0, {lowest}.", gentler
    if has_stopped(model):
        return f"The {name} loss was lowest at round {best}, with {lowest}.", [_patience(model)]
    if last - best <= span and _is_falling(watched, span):
        more = [_more_trees(model), _rate(model, 2)]
        if best == last:
            return f"Still improving: the {name} loss is at its lowest yet, {lowest}.", more
        return (
            f"Too early to tell: the {name} loss was lowest at round {best}, with {lowest}, "
            "but it wobbles and its trend is still down."
        ), more[:1]
    if model.has_held_out and _has_risen(watched, best, span):
        return (
            f"Overfitting since round {best}: the held-out loss has risen from {lowest} to {now}."
        ), [*_best_trees(model), _shallower(model)]
    if model.has_held_out:
        return (
            f"Levelled off: the held-out loss was lowest at round {best}, with {lowest}, "
            "and has not clearly moved since."
        ), _best_trees(model)
    test: Option = ("Hold out 20% of the rows", {"validation": 0.2})
    is_real = len(model.data.rows) >= REAL_TABLE_ROWS
    return f"Converged: the training loss has settled at {now}.", [test] * is_real


def _is_falling(curve: np.ndarray, span: int) -> bool:
    """Also true of a slow start, where little has been gained yet but the pace holds."""
    before, lately = curve[-2 * span : -span].mean(), curve[-span:].mean()
    keeps_pace = lately > 0.5 * curve[0] and 10 * (before - lately) > curve[0] - lately > 0
    return bool((before > _CLEAR_FALL * lately or keeps_pace) and lately > _NOTHING_LEFT * curve[0])


def _has_risen(curve: np.ndarray, best: int, span: int) -> bool:
    """By more than the curve has ever gone against its trend and come back."""
    curve = curve + _NOTHING_LEFT * curve[0]
    falling, rising = curve[: best + 1], curve[best:]
    wobble = max(
        (falling / np.minimum.accumulate(falling)).max(),
        (np.maximum.accumulate(rising) / rising).max(),
    )
    return bool(np.median(rising[-span:]) > max(_CLEAR_RISE, wobble) * curve[best])


def _best_trees(model: Model) -> list[Option]:
    """With early stopping they are in use already."""
    best = model.best_round
    is_news = 0 < best < model.n_trees_used
    return [(f"Use {counted(best, 'tree')}", {"n_trees": best})] * is_news


def _more_trees(model: Model) -> Option:
    count = min(2 * model.n_trees, int(SPECS["n_trees"].high))
    return f"Try {counted(count, 'tree')}", {"n_trees": count}


def _rate(model: Model, factor: float) -> Option:
    spec = SPECS["learning_rate"]
    rate = min(max(round(model.settings.learning_rate * factor, 2), spec.low), spec.high)
    return f"Try learning rate {rate:g}", {"learning_rate": rate}


def _shallower(model: Model) -> Option:
    depth = max(model.settings.max_depth - 1, 1)
    return f"Try depth {depth}", {"max_depth": depth}


def _patience(model: Model) -> Option:
    """A stop can be a wobble, as long as there are rounds left to find that out."""
    settings = model.settings
    patience = min((settings.patience or 1) * (1 + (model.n_trees < settings.n_trees)), 1000)
    return f"Look further, with patience {patience}", {"patience": patience}
