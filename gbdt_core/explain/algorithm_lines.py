"""The general algorithm of a model's method, in five lines."""

from gbdt_core.explain.round_arithmetic import start_line
from gbdt_core.model.trained_model import Model
from gbdt_core.wording.digits import number
from gbdt_core.wording.messages import N_, _, sentences


def algorithm_lines(model: Model) -> list[str]:
    """Start, residuals (or g and h), candidates, leaf values and update."""
    residuals, candidates, leaves = _by_gain(model) if model.method.uses_gain else _classic(model)
    if cap := model.settings.max_step:
        leaves = sentences(leaves, _("Cap it at ±{cap}.", cap=number(cap)))
    update = _("Add the tree: f_m = f_(m−1) + learning rate × leaf value.")
    return [_start(model), residuals, sentences(candidates, *_limits(model)), leaves, update]


def _start(model: Model) -> str:
    if model.origin:
        return _("Start every row at the stored f_0.")
    if model.settings.start is not None:
        return _("Start every row at the chosen f_0, {value}.", value=number(model.settings.start))
    message = N_("Start every row at the constant with the least loss: f_0 = {formula}.")
    return _(message, formula=start_line(model, 0).symbols)


def _residual(model: Model) -> str:
    return model.loss.residual_formula(0, 0, "f_(m−1)").symbols


def _classic(model: Model) -> tuple[str, str, str]:
    one_row = model.fit.terms_before(1, 0).curvatures[:1]
    leaf = model.loss.leaf_formula(one_row, one_row, "res_m", "f_(m−1)").symbols
    return (
        _("Give each row its residual: res_m = {formula}.", formula=_residual(model)),
        _("Try every split, and take the one with the least total loss of its two sides."),
        _("Give each leaf its value: {formula}.", formula=leaf),
    )


def _by_gain(model: Model) -> tuple[str, str, str]:
    return (
        _(
            "Give each row its slope g = −({residual}) and its curvature h = {curvature}.",
            residual=_residual(model),
            curvature=model.method.curvature_formula(model.loss, 0, 0).symbols,
        ),
        _(
            "Try every split, and take the one with the largest gain: "
            "G_L² / (H_L + λ) + G_R² / (H_R + λ) − G² / (H + λ)."
        ),
        _("Give each leaf its value: {formula}.", formula="−G / (H + λ)"),
    )


def _limits(model: Model) -> list[str]:
    settings, lines = model.settings, []
    if settings.max_leaves:
        message = N_("Split the leaf that gains most first, up to {count} leaves.")
        lines.append(_(message, count=settings.max_leaves))
    if settings.min_gain and model.method.prunes:
        lines.append(_("Then prune, from the leaves up, each split that gains less than γ."))
    elif settings.min_gain:
        lines.append(_("Make no split that gains γ or less."))
    return lines
