"""An opened model's stored numbers beside those that the table gives, and why they may differ."""

import numpy as np
import pandas as pd

from gbdt_core.explain.round_arithmetic import Round
from gbdt_core.model.origin import Origin
from gbdt_core.model.split_criterion import Gain
from gbdt_core.model.trained_model import Model
from gbdt_core.wording.messages import N_, _, listed, ngettext, sentences

_CLOSE, _NOISE = 2e-3, 1e-4  # Of the number, and of the tree's largest. Libraries sum in float32.


def about(model: Model, origin: Origin) -> str:
    trained = ngettext(
        "{library} trained this model of {count:,} round.",
        "{library} trained this model of {count:,} rounds.",
        model.n_trees,
        library=origin.library,
    )
    stopped = _("It stopped early: rounds after {best:,} are not used.", best=model.n_trees_used)
    return sentences(trained, stopped * (model.n_trees_used < model.n_trees))


def _extras(origin: Origin) -> str:
    message = N_("It was also trained with {names}, which our arithmetic leaves out.")
    return _(message, names=listed(list(origin.extras))) if origin.extras else ""


def why_passed_over(origin: Origin, is_category: bool) -> str:
    """For a candidate that is better than the library's choice."""
    if is_category:
        message = N_("{library} has its own rules for which sets of categories it tries.")
    elif origin.uses_bins:
        message = N_("{library} tries only the edges of its bins, and may sample rows or features.")
    else:
        message = N_("{library} may have seen other rows, weights or features.")
    return _(message, library=origin.library)


class TreeCheck:
    """`stored` and `ours` have a line for each node: cover, gain, and the leaf's value."""

    def __init__(self, step: Round, origin: Origin) -> None:
        self._step, self._origin, self.nodes = step, origin, step.tree.nodes
        model, at = step.model, [node.index for node in self.nodes]
        sums, covers = step.tree.sums(model.data.values, *step.terms)
        criterion = model.criterion
        weights = covers + (criterion.l2 if isinstance(criterion, Gain) else 0)
        steps = np.divide(sums, weights, out=np.zeros(len(sums)), where=weights > 0)
        scores, is_plain = sums * steps, model.method.uses_gain and not model.settings.max_step
        self.stored, self.ours = np.full((2, len(at), 3), np.nan)
        self.stored[:, 0], self.ours[:, 0] = [node.cover for node in self.nodes], covers[at]
        for line, node in enumerate(self.nodes):
            if node.is_leaf:
                value = (
                    steps[node.index] if is_plain and node.n_rows else step.recomputed_leaf(node)
                )
                self.stored[line, 2], self.ours[line, 2] = node.value, value
            else:
                gain = sum(scores[each.index] for each in node.children) - scores[node.index]
                self.stored[line, 1], self.ours[line, 1] = node.gain, gain
        sizes = np.nan_to_num(np.abs(self.stored))
        allowed = _CLOSE * sizes + _NOISE * sizes.max(axis=0) + 1e-9
        self.differs = np.abs(self.stored - np.nan_to_num(self.ours)) > allowed

    def table(self) -> pd.DataFrame:
        names = (
            (_("stored cover"), _("our cover")),
            (_("stored gain"), _("our gain")),
            (_("stored leaf"), _("our leaf")),
        )
        verdicts = [_("differs") if each else _("agrees") for each in self.differs.any(axis=1)]
        columns: dict[str, object] = {}
        for place, (theirs, ours) in enumerate(names):
            columns |= {theirs: self.stored[:, place], ours: self.ours[:, place]}
        numbers = pd.Index([str(node.number) for node in self.nodes], name=_("node"))
        return pd.DataFrame(columns | {_("check"): verdicts}, numbers)

    @property
    def verdict(self) -> str:
        count, tree = int(self.differs.any(axis=1).sum()), self._step.number
        if not count:
            message = N_("Recomputed from this table, tree {tree} agrees with its stored numbers.")
            return _(message, tree=tree)
        differ = _(
            "Recomputed from this table, tree {tree} differs from its stored numbers at "
            "{count:,} of {total:,} nodes.",
            tree=tree,
            count=count,
            total=len(self.nodes),
        )
        return sentences(differ, self._cause(), _extras(self._origin))

    def _cause(self) -> str:
        origin, n_rows = self._origin, len(self._step.residuals)
        if (share := origin.settings.get("subsample", 1)) < 1:
            return _("Each tree saw only {share:.0%} of the rows.", share=share)
        if origin.n_rows not in (0, n_rows):
            message = N_(
                "It was fitted to {theirs:,} rows and this table has {ours:,}: "
                "likely another table, held-out rows or weights."
            )
            return _(message, theirs=origin.n_rows, ours=n_rows)
        if self.differs[:, 0].any():
            return _("The covers differ: likely another table, row weights or subsampling.")
        if "cat_l2" in origin.extras:
            return _("The likely cause is that LightGBM adds cat_l2 to λ at splits of categories.")
        return _("The likely cause is another target, or a penalty or constraint on the leaves.")
