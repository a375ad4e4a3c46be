"""Learning rates side by side, judged on one held-out draw or by cross-validation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gbdt_core.engine.row_sampling import N_FOLDS
from gbdt_core.errors import InputError
from gbdt_core.model.training import Trainer
from gbdt_core.settings import MAX_CLASSES, Settings
from gbdt_core.wording.messages import N_, _, sentences

# Enough that every fold gets a row even if each class keeps one. Above the most, one draw will do.
_FEWEST_ROWS, _MOST_ROWS = MAX_CLASSES + N_FOLDS, 5000
OnRound = Callable[[int], None] | None  # Hears the rounds of each run in turn.


@dataclass(frozen=True, eq=False)
class RateTrial:
    rate: float
    runs: np.ndarray  # (folds, or one run; rounds from 0): the error, in the target's unit

    @property
    def errors(self) -> np.ndarray:
        return self.runs.mean(axis=0)

    @property
    def spread(self) -> np.ndarray:
        """By round, the standard deviation over the folds. That of one run is 0."""
        with np.errstate(over="ignore", invalid="ignore"):
            return self.runs.std(axis=0, ddof=int(len(self.runs) > 1))

    @property
    def best_round(self) -> int:
        return int(np.nanargmin(self.errors))

    @property
    def best_error(self) -> float:
        return float(self.errors[self.best_round])

    @property
    def diverges(self) -> bool:
        """It ends worse than f_0 alone."""
        return not self.errors[-1] <= self.errors[0]

    @property
    def change(self) -> dict[str, Any]:
        """The settings that use it."""
        return {"learning_rate": self.rate, "n_trees": max(self.best_round, 1)}


@dataclass(frozen=True, eq=False)
class RateTrials:
    """It holds no model, so it is cheap to keep."""

    trials: tuple[RateTrial, ...]
    error_title: str  # Untranslated.
    has_held_out: bool

    @property
    def is_cross_validated(self) -> bool:
        return len(self.trials[0].runs) > 1

    @property
    def best(self) -> RateTrial:
        return min(self.trials, key=lambda trial: trial.best_error)

    @property
    def error_name(self) -> str:
        message = N_("held-out {error}") if self.has_held_out else N_("training {error}")
        return _(message, error=_(self.error_title))

    def table(self) -> pd.DataFrame:
        """A line for each of `trials`, indexed by its rate."""
        columns: dict[str, list[Any]] = {
            _("best round"): [trial.best_round for trial in self.trials],
            self.error_name: [trial.best_error for trial in self.trials],
        }
        if self.is_cross_validated:
            columns[_("± spread")] = [trial.spread[trial.best_round] for trial in self.trials]
        return pd.DataFrame(columns, pd.Index([each.rate for each in self.trials], name=_("rate")))

    @property
    def note(self) -> str:
        if not self.has_held_out:
            return _("Nothing is held out, and training error favours the largest steps.")
        best = self.best
        verdict = (
            N_("Rate {rate:g} does best, at its last round, {round}, so more trees may help.")
            if best.best_round == len(best.errors) - 1
            else N_("Rate {rate:g} does best, at round {round}.")
            if best.best_round
            else N_("No rate does better than f_0 alone.")
        )
        folds = _(
            "Each of {count} folds is held out in turn; the spread is their standard deviation.",
            count=N_FOLDS,
        )
        return sentences(
            _(verdict, rate=best.rate, round=best.best_round), folds * self.is_cross_validated
        )


def compare_rates(
    trainer: Trainer, settings: Settings, rates: Sequence[float], on_round: OnRound = None
) -> RateTrials:
    """On the rows that `settings` holds out."""
    return _try_rates([trainer], settings, rates, on_round)


def can_cross_validate(trainer: Trainer) -> bool:
    return _FEWEST_ROWS <= len(trainer.data.rows) <= _MOST_ROWS


def cross_validate(
    trainer: Trainer, settings: Settings, rates: Sequence[float], on_round: OnRound = None
) -> RateTrials:
    """Folds replace the held-out share. None stops early, so that their curves can be averaged."""
    if not can_cross_validate(trainer):
        message = N_("Cross-validation is for tables of {fewest:,} to {most:,} rows.")
        raise InputError(_(message, fewest=_FEWEST_ROWS, most=_MOST_ROWS))
    folds = [trainer.holding_out(fold) for fold in range(N_FOLDS)]
    return _try_rates(folds, replace(settings, patience=None), rates, on_round)


def _try_rates(
    trainers: Sequence[Trainer], settings: Settings, rates: Sequence[float], on_round: OnRound
) -> RateTrials:
    """No rates stand for the one in `settings`."""
    trials = []
    for rate in rates or [settings.learning_rate]:
        runs = []
        for trainer in trainers:
            model = trainer.fit(replace(settings, learning_rate=rate), on_round)
            runs.append(model.loss.error(model.fit.watched_losses))
        trials.append(RateTrial(rate, np.array(runs)))
    return RateTrials(tuple(trials), model.loss.error_title, model.fit.has_held_out)
