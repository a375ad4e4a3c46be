"""Loss and error from round to round."""

import numpy as np
import pandas as pd

from gbdt_core.explain.round_arithmetic import Round
from gbdt_core.explain.row_tables import Stages
from gbdt_core.figures import figure_style as style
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


def loss_curve(model: Model, height: int, previous: pd.DataFrame | None = None) -> Figure:
    traces = []
    if previous is not None:
        traces.append(_curve(previous["training"], style.FAINT, _("before"), "solid", 1.5))
        if previous["held_out"].notna().any():
            faint = style.translucent(style.HELD_OUT, 0.35)
            traces.append(
                _curve(previous["held_out"], faint, _("before"), "dash", 1.5)
                | {"showlegend": False}
            )
    traces.append(_curve(model.losses["training"], style.TRAINING, _("training"), "solid"))
    if model.fit.has_held_out:
        traces.append(_curve(model.losses["held_out"], style.HELD_OUT, _("held out"), "dash"))
        traces.append(
            _best(
                model.losses["held_out"], style.HELD_OUT, _("best: {round}", round=model.best_round)
            )
        )
    return _loss_frame(model, traces, height)


def round_track(model: Model, number: int, previous: pd.DataFrame | None) -> Figure:
    """The loss curve as a low strip, for the round control to lie on."""
    figure, last = loss_curve(model, 62, previous), model.n_trees
    ticks = {"tickfont": {"size": 10}, "title": None, "automargin": False}
    top = float(np.nanmax(model.losses.to_numpy()[: max(number, last // 2) + 1]))
    figure["layout"] |= {
        "showlegend": False,
        "margin": {"l": 40, "r": 12, "t": 2, "b": 22},
        "xaxis": style.round_axis(last) | ticks | {"range": [0, last], "ticklabelstandoff": 8},
        "yaxis": ticks | {"range": [0, 1.1 * top or 1], "nticks": 3, "zeroline": False},
    }
    for trace in figure["data"]:
        trace |= {"cliponaxis": False} | ({"mode": "lines"} if "line" in trace else {})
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
