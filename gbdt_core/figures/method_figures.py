"""The methods' loss curves together."""

from gbdt_core.explain.method_comparison import Comparison
from gbdt_core.figures import figure_style as style
from gbdt_core.figures.figure_style import Figure
from gbdt_core.wording.messages import _


def method_curves(comparison: Comparison, height: int = 300) -> Figure:
    """Of the held-out rows, if there are any. Dashes keep curves that coincide visible."""
    model, traces = comparison.model, []
    for index, (name, losses) in enumerate(comparison.curves.items()):
        colour, dash = style.series_colour(index), style.DASHES[index]
        trace = style.line(list(range(len(losses))), losses, colour, name, dash=dash, width=2.5)
        traces.append(trace)
    loss = _(model.loss.mean_title)
    title = _("{loss}, held out", loss=loss) if model.fit.has_held_out else loss
    xaxis = style.round_axis(max(map(len, comparison.curves.values())) - 1)
    yaxis = style.axis(title, rangemode="tozero")
    return style.figure(traces, height, showlegend=True, xaxis=xaxis, yaxis=yaxis)
