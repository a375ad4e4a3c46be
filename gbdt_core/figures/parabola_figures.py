"""A leaf's loss, the parabola that stands in for it, and what λ does to its lowest point."""

from gbdt_core.explain.leaf_parabola import LeafParabola, Parabola
from gbdt_core.figures import figure_style as style
from gbdt_core.figures.figure_style import Figure, Trace
from gbdt_core.wording.digits import number
from gbdt_core.wording.messages import _


def _curve(leaf: LeafParabola, parabola: Parabola, l2: float) -> list[Trace]:
    is_used = l2 == leaf.l2
    colour = style.sign_colour(parabola.best_step) if is_used else style.TRAINING
    name, dash = _("parabola, λ = {l2}", l2=number(l2)), "solid" if is_used else "dash"
    symbol = "diamond" if is_used else "diamond-open"
    lowest = style.points(
        [parabola.best_step], [parabola.lowest], color=colour, size=12, symbol=symbol
    )
    return [
        style.line(leaf.steps, parabola.changes, colour, name, dash=dash, width=2),
        lowest | {"hovertemplate": _("lowest at {value}", value="%{x:.6~g}") + "<extra></extra>"},
    ]


def leaf_parabola(leaf: LeafParabola, height: int = 280) -> Figure:
    real = leaf.real_changes()
    # Wide and faint, because for squared error the parabola lies exactly on it.
    traces = [style.line(leaf.steps, real, style.FAINT, _("loss"), width=7)]
    traces += _curve(leaf, leaf.plain, 0)
    if leaf.l2:
        traces += _curve(leaf, leaf.shrunk, leaf.l2)
    xaxis = style.axis(_("leaf value"), zeroline=True, range=[leaf.steps[0], leaf.steps[-1]])
    span = style.padded_range(leaf.plain.changes, real)
    yaxis = style.axis(_("change in the leaf's loss"), zeroline=True, range=span)
    return style.figure(traces, height, showlegend=True, xaxis=xaxis, yaxis=yaxis)
