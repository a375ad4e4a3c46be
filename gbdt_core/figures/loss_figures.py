"""Loss and error from round to round."""

import numpy as np
import pandas as pd

from gbdt_core.explain.round_arithmetic import Round
from gbdt_core.explain.row_tables import Stages
from gbdt_core.figures import figure_style as style
from gbdt_core.figures import quick_marks
from gbdt_core.figures.figure_style import Figure, Trace, row_hover
from gbdt_core.model.trained_model import Model
from gbdt_core.wording.messages import _


def _curve(losses: pd.Series, colour: str, name: str, dash: str, width: float = 2.5) -> Trace:
    trace = style.line(
        losses.index.to_numpy(), losses.to_numpy(), colour, name, dash=dash, width=width
    )
    return trace | {"mode": "lines+markers" if len(losses) <= 21 and width > 2 else "lines"}


def _best(losses: pd.Series, colour: str, name: str = "") -> Trace:
    best = int(losses.argmin())
    star = style.points([best], [losses.iloc[best]], name, color=colour, size=13, symbol="star")
    return star | {
        "hovertemplate": _("best round {round}", round="%{x}") + ": %{y:.6~g}<extra></extra>"
    }


def _loss_frame(model: Model, traces: list[Trace], height: int) -> Figure:
    yaxis = style.axis(_(model.loss.mean_title), rangemode="tozero")
    xaxis = style.round_axis(max(len(trace["x"]) for trace in traces) - 1)
    return style.figure(traces, height, showlegend=True, xaxis=xaxis, yaxis=yaxis)


def loss_curve(model: Model, height: int) -> Figure:
    traces = [_curve(model.losses["training"], style.TRAINING, _("training"), "solid")]
    if model.fit.has_held_out:
        traces.append(_curve(model.losses["held_out"], style.HELD_OUT, _("held out"), "dash"))
        traces.append(
            _best(
                model.losses["held_out"], style.HELD_OUT, _("best: {round}", round=model.best_round)
            )
        )
    return _loss_frame(model, traces, height)


def _track_curves(losses: pd.DataFrame, colours: tuple[str, str], width: float) -> list[Trace]:
    rounds = losses.index.to_numpy()
    return [
        quick_marks.line(rounds, losses[name].to_numpy(), colour, width, dash=dash)
        for name, colour, dash in zip(
            ("training", "held_out"), colours, ("solid", "dash"), strict=True
        )
    ]


def round_track(model: Model, number: int, previous: pd.DataFrame | None) -> Figure:
    """The loss curve as a low strip, for the round control to lie on."""
    last, losses = model.n_trees, model.losses
    top = 1.1 * float(np.nanmax(losses.to_numpy()[: max(number, last // 2) + 1])) or 1
    shapes = _track_curves(losses, (style.TRAINING, style.HELD_OUT), 2.5)
    if previous is not None:
        faint = style.FAINT, style.translucent(style.HELD_OUT, 0.35)
        shapes[:0] = _track_curves(previous, faint, 1.5)
    if model.fit.has_held_out:
        best = int(losses["held_out"].argmin())
        shapes.append(
            quick_marks.star(best / last, losses["held_out"].iloc[best] / top, style.HELD_OUT)
        )
    ticks = {"tickfont": {"size": 10}, "title": None, "automargin": False}
    figure = style.figure(
        [style.points([], [])],
        62,
        margin={"l": 40, "r": 12, "t": 2, "b": 22},
        xaxis=style.round_axis(last) | ticks | {"range": [0, last], "ticklabelstandoff": 8},
        yaxis=ticks | {"range": [0, top], "nticks": 3, "zeroline": False},
        shapes=[each for each in shapes if each["path"]],
    )
    return figure | {"things": [{"key": "now", "shape": "now", "x": [number]}]}


def row_paths(stages: Stages, output: int, followed: int | None) -> Figure:
    """Each row's prediction by round. Its target is the diamond at the right."""
    model, goal = stages.model, stages.rounds[-1] * 1.06 + 0.2
    held_out = model.fit.held_out[stages.rows]
    colours = np.array([style.sign_colour(error) for error in stages.errors[0]])
    colours[stages.rows == followed] = style.FOLLOWED
    traces = []
    # One trace draws all paths of a kind, with a gap between rows: each trace costs time.
    for colour, is_held_out in sorted(set(zip(colours.tolist(), held_out.tolist(), strict=True))):
        members = (colours == colour) & (held_out == is_held_out)
        paths = np.c_[stages.fitted.T[members], np.full(members.sum(), np.nan)]
        x, width = [*stages.rounds, None] * len(paths), 3.5 if colour == style.FOLLOWED else 1.5
        traces.append(
            style.line(
                x, paths.ravel(), colour, width=width, dash="dash" if is_held_out else "solid"
            )
        )
    gaps = np.c_[stages.fitted[-1], stages.observed, np.full(len(colours), np.nan)]
    ends = [stages.rounds[-1], goal, None] * len(gaps)
    traces.append(style.line(ends, gaps.ravel(), style.TRAINING, width=1, dash="dot"))
    targets = style.points(
        [goal] * len(gaps), stages.observed, color=colours.tolist(), size=10, symbol="diamond"
    )
    traces.append(targets | row_hover(model, stages.rows))
    yaxis = style.axis(style.fitted_title(model, output))
    return style.figure(traces, 250, xaxis=style.round_axis(stages.rounds[-1]), yaxis=yaxis)


def row_error(trail: pd.DataFrame) -> Figure:
    curve = _curve(trail.iloc[:, -1], style.FOLLOWED, trail.columns[-1], "solid")
    yaxis = style.axis(_("target − prediction"), zeroline=True, rangemode="tozero")
    return style.figure([curve], 240, xaxis=style.round_axis(len(trail)), yaxis=yaxis)


def loss_slope(step: Round, row: int) -> Figure:
    """The residual is the downhill slope of the row's loss."""
    scores, losses, now = step.loss_around(row)
    score, residual = step.before[row], step.residuals[row]
    reach = np.array([-1, 1]) * np.ptp(scores) / 6
    slope = _("slope {value}", value=step.write.short(-residual))
    traces = [
        style.line(scores, losses, style.TRAINING, _("loss")),
        style.line(
            score + reach, now - residual * reach, style.sign_colour(residual), slope, width=3
        ),
        style.points([score], [now], step.before_name, color=style.PREDICTION, size=12),
    ]
    xaxis = style.axis(f"f ({_(step.model.loss.score_title)})")
    return style.figure(traces, 220, showlegend=True, xaxis=xaxis, yaxis=style.axis(_("loss")))
