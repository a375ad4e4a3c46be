"""The app's pictures as ordinary Plotly figures, for a notebook."""

from typing import TYPE_CHECKING, Any

import numpy as np

from gbdt_core.errors import InputError, warn
from gbdt_core.explain import fit_views
from gbdt_core.explain.receipts import Receipt
from gbdt_core.explain.round_arithmetic import Round
from gbdt_core.figures import fit_figures, loss_figures, receipt_figures, tree_figures
from gbdt_core.figures.figure_style import Figure, Trace, line, plain, points
from gbdt_core.model.trained_model import Model, Rows, as_frame
from gbdt_core.model.training import find_name
from gbdt_core.specs import Spec
from gbdt_core.wording.messages import _

if TYPE_CHECKING:
    from plotly import graph_objects

_HEIGHT, _LEAF_PIXELS, _LEAST_WIDTH = 400, 120, 720
_LEVELS, _RECEIPTS = Spec(low=1, high=8, whole=True), Spec(choices=("tree", "feature"))


def _plotly(figure: Figure, **layout: Any) -> "graph_objects.Figure":
    from plotly import graph_objects  # Slow to import, and the app does without.

    look = {"template": "plotly_white", "dragmode": "zoom"}
    return graph_objects.Figure(figure["data"], figure["layout"] | look | layout)


def _in_legend(words: str, colour: str, sample: str) -> Trace:
    """The app has a key of its own under the picture."""
    if sample in ("dot", "diamond"):
        symbol = "circle" if sample == "dot" else sample
        return points([None], [None], plain(words), color=colour, symbol=symbol)
    return line([None], [None], colour, plain(words), dash="solid" if sample == "line" else "dot")


def plot_tree(
    model: Model, tree: int = 1, label: object = None, *, node: int = 1, levels: int = 3
) -> "graph_objects.Figure":
    """That many levels of splits, from `node` down. `label` is the tree's class."""
    top = model.find_node(tree, node, label)[2]
    places = tree_figures.window(top, _LEVELS.check(levels, "levels"))
    width = max(_LEAF_PIXELS * (len(places) + 1) // 2, _LEAST_WIDTH)
    return _plotly(tree_figures.tree_graph(model, places, width=width), width=width)


def plot_fit(
    model: Model,
    tree: int | None = None,
    label: object = None,
    *,
    features: list[str] | str | None = None,
) -> "graph_objects.Figure":
    """The fit after a round, by default the last: along one feature, over two, or with none."""
    number = max(model.n_trees_used, 1) if tree is None else tree
    step = Round(model, *model.find_node(number, 1, label)[:2])
    shown = fit_views.usual_features(model)
    if features is not None:
        names = [features] if isinstance(features, str) else features
        places = (model.features.index(find_name(model.features, name)) for name in names)
        shown = tuple(dict.fromkeys(places))
    if len(shown) > 2:
        raise InputError(_("A fit can be drawn over at most two features."))
    view = fit_views.RoundView.of(model, step, shown, None)
    figure = fit_figures.fit_alone(view, _HEIGHT)
    figure["data"] += [_in_legend(*each) for each in fit_figures.key_of(view) if each[1]]
    return _plotly(figure, showlegend=True)


def plot_losses(model: Model) -> "graph_objects.Figure":
    return _plotly(loss_figures.loss_curve(model, _HEIGHT))


def plot_receipt(
    model: Model, row: Rows, label: object = None, *, by: str = "tree"
) -> "graph_objects.Figure":
    """How one row's prediction adds up. Of many classes, the default is the predicted one."""
    values, notices = model.encode(as_frame(row))
    if values.shape[1] != 1:
        raise InputError(_("A receipt is for one row, not {count:,}.", count=values.shape[1]))
    warn(notices)
    output = None if label is None else model.find_node(1, 1, label)[1]
    is_by_tree = _RECEIPTS.check(by, "by") == "tree"
    draw = receipt_figures.by_tree if is_by_tree else receipt_figures.by_feature
    return _plotly(draw(Receipt(model, np.ravel(values), output)))
