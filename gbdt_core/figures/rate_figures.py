"""The error by round at several learning rates."""

import numpy as np

from gbdt_core.explain.rate_trials import RateTrial, RateTrials
from gbdt_core.explain.row_tables import spread_rounds
from gbdt_core.figures import figure_style as style
from gbdt_core.figures.figure_style import Figure, Trace
from gbdt_core.wording.messages import _

_BAND_ROUNDS = 120


def error_curves(compared: RateTrials) -> Figure:
    """Stars mark the best rounds. The best rate has its spread as a band; more would blur."""
    low, high = _zoom(compared)
    ceiling = high + 10 * (high - low)  # Far out of sight, but not so far that drawing fails.
    traces: list[Trace] = []
    for index, trial in enumerate(compared.trials):
        colour, dash = style.series_colour(index), style.DASHES[index % len(style.DASHES)]
        if trial is compared.best and compared.is_cross_validated:
            traces.insert(0, _band(trial, colour, ceiling))
        name = _("rate {rate:g}", rate=trial.rate)
        if trial.best_error > high:
            name = _("rate {rate:g} (off the top)", rate=trial.rate)
        errors = np.fmin(trial.errors, ceiling)
        curve = style.line(np.arange(len(errors)), errors, colour, name, dash=dash, width=2)
        traces.append(curve | {"hoverinfo": "x+name"})
    stars = style.points(
        [trial.best_round for trial in compared.trials],
        [trial.best_error for trial in compared.trials],
        color=[style.series_colour(index) for index in range(len(compared.trials))],
        size=13,
        symbol="star",
    )
    hover = _("best round {round}", round="%{x}") + ": %{y:,.6~g}<extra></extra>"
    return style.figure(
        [*traces, stars | {"hovertemplate": hover}],
        340,
        showlegend=True,
        xaxis=style.round_axis(max(len(trial.errors) for trial in compared.trials) - 1),
        yaxis=style.axis(compared.error_name, range=[low, high], exponentformat="none"),
    )


def _zoom(compared: RateTrials) -> tuple[float, float]:
    """Around the best errors. The steep first rounds, and a rate that diverges, run off the top."""
    best = compared.best
    steady = [trial for trial in compared.trials if not trial.diverges] or compared.trials
    lowest, spread = best.best_error, best.spread[best.best_round]
    gained, behind = best.errors[0] - lowest, max(trial.best_error for trial in steady) - lowest
    room = max(min(1.5 * behind, gained), 0.15 * gained, 1.5 * spread) or 0.2 * lowest or 1
    return max(lowest - spread - 0.08 * room, -0.02 * room), lowest + 1.05 * room


def _band(trial: RateTrial, colour: str, ceiling: float) -> Trace:
    rounds = np.union1d(spread_rounds(len(trial.errors) - 1, _BAND_ROUNDS), trial.best_round)
    errors, spread = trial.errors[rounds], trial.spread[rounds]
    edge = np.fmin(np.r_[errors + spread, np.maximum(errors - spread, 0)[::-1]], ceiling)
    band = style.line(np.r_[rounds, rounds[::-1]], edge, colour, width=0)
    return band | {"fill": "toself", "fillcolor": style.translucent(colour, 0.15)}
