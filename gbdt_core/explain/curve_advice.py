"""Where the loss curve is heading, and the one change of settings that is worth trying next."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gbdt_core.model.trained_model import Model
from gbdt_core.settings import REAL_TABLE_ROWS, SPECS, Settings
from gbdt_core.wording.messages import N_, _, ngettext, sentences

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
    return _("held-out loss") if model.fit.has_held_out else _("training loss")


def has_stopped(model: Model) -> bool:
    patience = model.settings.patience
    return patience is not None and model.n_trees - model.best_round >= patience


def early_stop(model: Model) -> str:
    """What early stopping did, if it is on."""
    settings, best = model.settings, model.best_round
    if settings.patience is None:
        return ""
    used = _("Predictions use the best round, {best}.", best=best)
    if not has_stopped(model):
        message = N_("Early stopping has not ended training before round {last}.")
        return sentences(_(message, last=model.n_trees), used)
    stopped = ngettext(
        "Stopped early, after round {last} of {most}: the {loss} had not improved "
        "for {count} round.",
        "Stopped early, after round {last} of {most}: the {loss} had not improved "
        "for {count} rounds.",
        settings.patience,
        last=model.n_trees,
        most=settings.n_trees,
        loss=watched_name(model),
    )
    return sentences(stopped, used)


def advise(model: Model, is_allowed: Callable[[Settings], bool] = lambda settings: True) -> Advice:
    """`is_allowed` says which settings the server would train."""
    message, options = _diagnose(model)
    write, watched, training = (
        model.notation.loss,
        model.fit.watched_losses,
        model.losses["training"],
    )
    text = _(
        message,
        loss=watched_name(model),
        best=model.best_round,
        lowest=write(watched.min()),
        now=write(watched[-1]),
        least_training=write(training.min()),
        training=write(training.iloc[-1]),
    )
    for action, change in options:
        changed = replace(model.settings, **change)
        if changed != model.settings and is_allowed(changed):
            return Advice(text, action, change)
    return Advice(text)


Option = tuple[str, dict[str, Any]]


_DIVERGING = N_(
    "Diverging: the training loss has risen from {least_training} to {training}, "
    "so the steps are too large."
)
_NO_GAIN = N_("No round has brought the {loss} below that of f_0, {lowest}.")
_STOPPED = N_("The {loss} was lowest at round {best}, with {lowest}.")
_IMPROVING = N_("Still improving: the {loss} is at its lowest yet, {lowest}.")
_WOBBLING = N_(
    "Too early to tell: the {loss} was lowest at round {best}, with {lowest}, "
    "but it wobbles and its trend is still down."
)
_OVERFITTING = N_("Overfitting since round {best}: the {loss} has risen from {lowest} to {now}.")
_LEVEL = N_(
    "No better since round {best}: the {loss} was {lowest} there and ends at {now}, "
    "a difference within its wobble."
)
_CONVERGED = N_("Converged: the {loss} has settled at {now}.")


def _diagnose(model: Model) -> tuple[str, list[Option]]:
    """A message, and what to try, in order of preference."""
    best, last, has_held_out = model.best_round, model.n_trees, model.fit.has_held_out
    training, watched = model.losses["training"].to_numpy(), model.fit.watched_losses
    span = max(1, last // 5)
    if training[-span:].min() > _RUNAWAY * training.min() + _NOTHING_LEFT * training[0]:
        return _DIVERGING, [_rate(model, 1 / 3), *_best_trees(model)]
    if best == 0:
        return _NO_GAIN, [_rate(model, 1 / 3), _shallower(model)] * has_held_out
    if has_stopped(model):
        return _STOPPED, [_patience(model)] * bool(watched[best] > _NOTHING_LEFT * watched[0])
    if last - best <= span and _is_falling(watched, span):
        if best == last:
            return _IMPROVING, [_more_trees(model), _rate(model, 2)]
        return _WOBBLING, [_more_trees(model)]
    if has_held_out and _has_risen(watched, best, span):
        return _OVERFITTING, [*_best_trees(model), _shallower(model)]
    if has_held_out:
        return _LEVEL, _best_trees(model)
    test: Option = (_("Hold out 20% of the rows"), {"validation": 0.2})
    return _CONVERGED, [test] * (len(model.data.rows) >= REAL_TABLE_ROWS)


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
    return [
        (ngettext("Use {count:,} tree", "Use {count:,} trees", best), {"n_trees": best})
    ] * is_news


def _more_trees(model: Model) -> Option:
    count = min(2 * model.n_trees, int(SPECS["n_trees"].high))
    return ngettext("Try {count:,} tree", "Try {count:,} trees", count), {"n_trees": count}


def _rate(model: Model, factor: float) -> Option:
    spec = SPECS["learning_rate"]
    rate = min(max(round(model.settings.learning_rate * factor, 2), spec.low), spec.high)
    return _("Try learning rate {rate:g}", rate=rate), {"learning_rate": rate}


def _shallower(model: Model) -> Option:
    settings = model.settings
    if settings.max_depth is None or 0 < (settings.max_leaves or 0) <= 2 ** (
        settings.max_depth - 1
    ):
        leaves = max((settings.max_leaves or 0) // 2, 2)
        return _("Try {count} leaves", count=leaves), {"max_leaves": leaves}
    depth = max(settings.max_depth - 1, 1)
    return _("Try depth {depth}", depth=depth), {"max_depth": depth}


def _patience(model: Model) -> Option:
    """A stop can be a wobble, as long as there are rounds left to find that out."""
    settings = model.settings
    patience = min((settings.patience or 1) * (1 + (model.n_trees < settings.n_trees)), 1000)
    return _("Look further, with patience {rounds}", rounds=patience), {"patience": patience}
