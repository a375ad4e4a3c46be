"""A prediction as a waterfall."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from gbdt_core.explain.receipts import Receipt
from gbdt_core.figures import figure_style as style
from gbdt_core.figures.figure_style import Figure, plain
from gbdt_core.wording.messages import _

_MOST_STEPS = 12


def by_tree(receipt: Receipt) -> Figure:
    """With many trees, later ones share a bar."""
    n_trees = len(receipt.steps)
    ends = np.unique(np.rint(n_trees * np.linspace(0, 1, _MOST_STEPS + 1) ** 2).astype(int))
    ends = np.arange(n_trees + 1) if n_trees <= _MOST_STEPS else ends
    names = [
        _("tree {number}", number=stop)
        if stop == start + 1
        else _("trees {first}–{last}", first=start + 1, last=stop)
        for start, stop in pairwise(ends)
    ]
    return _waterfall(receipt, "f_0", names, receipt.totals[ends])


def by_feature(receipt: Receipt) -> Figure:
    baseline, parts = receipt.by_feature()
    names = [f"{plain(name, 18)} = {plain(receipt.cell(name), 12)}" for name in parts.index]
    steps = parts.to_numpy()
    if len(steps) > _MOST_STEPS:
        kept = _MOST_STEPS - 1
        names, steps = (
            [*names[:kept], _("{count} others", count=len(steps) - kept)],
            np.r_[steps[:kept], steps[kept:].sum()],
        )
    return _waterfall(receipt, _("baseline"), names, np.cumsum(np.r_[baseline, steps]))


def _waterfall(receipt: Receipt, start: str, names: Sequence[str], totals: np.ndarray) -> Figure:
    """The ends are marks, not bars from zero, so that small steps stay visible."""
    steps, places = np.diff(totals), np.arange(len(totals) + 1)
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": places[1:-1],
        "x": steps,
        "base": totals[:-1],
        "marker": {"color": [style.sign_colour(step) for step in steps]},
        "hovertext": [receipt.write.short(step) for step in steps],
        "hoverinfo": "text",
    }
    ends = style.points(
        totals[[0, -1]], places[[0, -1]], color=style.PREDICTION, size=13, symbol="diamond"
    )
    joins = style.line(np.r_[totals, totals[-1]], places, style.FAINT, shape="vh", width=1)
    write = receipt.write.short
    labels = [
        f"{start}: {write(totals[0])}",
        *(
            f"{name}: {'+' * bool(step >= 0)}{write(step)}"
            for name, step in zip(names, steps, strict=True)
        ),
        f"<b>f_{len(receipt.steps)}: {write(totals[-1])}</b>",
    ]
    return style.figure(
        [joins, bars, ends | {"hoverinfo": "x"}],
        70 + 26 * len(places),
        xaxis=style.axis(plain(receipt.subject), range=style.padded_range(totals), showgrid=True),
        yaxis=style.axis(
            "", tickvals=places, ticktext=labels, autorange="reversed", showgrid=False
        ),
    )
