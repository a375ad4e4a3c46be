"""How good the fit is, and what the last change did."""

import pandas as pd

from gbdt_core.explain.rule_wording import describe
from gbdt_core.model.trained_model import Model
from gbdt_core.wording.messages import N_, _, ngettext, sentences

_TREES_COMPARED = 100


def metrics(model: Model) -> pd.DataFrame:
    """The model beside f_0 alone, on training and held-out rows."""
    fit, used, lines = model.fit, model.n_trees_used, {}
    groups = {_("training"): ~fit.held_out, _("held out"): fit.held_out}
    for group, rows in groups.items():
        for name, number in ((f"f_{used}", used), (_("f_0 alone"), 0)) if rows.any() else ():
            scores = fit.scores_after(number)[:, rows]
            lines[f"{group}: {name}"] = model.loss.metrics(fit.targets[rows], scores)
    return pd.DataFrame.from_dict(lines, "index").rename_axis(_("rows"))


def what_moved(old: Model, new: Model) -> str:
    """One line on how the model changed."""
    if old.loss.name != new.loss.name:
        return _("The loss is now {loss}.", loss=_(new.loss.title))
    was, now = (
        new.notation.loss(each.losses["training"][each.n_trees_used]) for each in (old, new)
    )
    loss = (
        _("The training loss stayed at {now}.", now=now)
        if was == now
        else _("The training loss went from {was} to {now}.", was=was, now=now)
    )
    if not old.fit.shares_trees_with(new.fit):
        is_redrawn = new.fit.has_held_out and len(old.data.rows) != len(new.data.rows)
        redrawn = _("The held-out rows were drawn anew.") * is_redrawn
        return sentences(redrawn, _first_difference(old, new), loss)
    change = new.n_trees_used - old.n_trees_used
    if change > 0:
        return sentences(ngettext("{count:,} tree added.", "{count:,} trees added.", change), loss)
    if change < 0:
        return sentences(
            ngettext("{count:,} tree removed.", "{count:,} trees removed.", -change), loss
        )
    return _("The predictions stay the same.")


def tree_title(model: Model, number: int, output: int) -> str:
    if model.loss.is_multiclass:
        return _("Tree {number} for {name}", number=number, name=model.output_title(output))
    return _("Tree {number}", number=number)


def _first_difference(old: Model, new: Model) -> str:
    compared = min(old.n_trees, new.n_trees, _TREES_COMPARED)
    for number in range(1, compared + 1):
        for output in range(min(old.loss.n_outputs, new.loss.n_outputs)):
            before, now = (_first_split(each, number, output) for each in (old, new))
            if before != now:
                message = (
                    N_("{tree} now splits on {rule}.") if now else N_("{tree} now has no split.")
                )
                return _(message, tree=tree_title(new, number, output), rule=now)
    if compared == new.n_trees:
        return _("Every tree starts with the same split as before.")
    return _("The first {count} trees start with the same split as before.", count=compared)


def _first_split(model: Model, number: int, output: int) -> str:
    root = model.tree(number, output).root
    return "" if root.is_leaf else describe(model, root.rule)
