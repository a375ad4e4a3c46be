"""Panels about what the model learned from each feature."""

from functools import partial

from gbdt_core.explain import feature_effects
from gbdt_core.explain.contribution_sample import ContributionSample
from gbdt_core.explain.row_tables import sample_of
from gbdt_core.figures import contribution_figures, feature_figures
from gbdt_core.figures import figure_style as style
from gbdt_core.ui.controls import widgets
from gbdt_core.ui.state.scene import Scene
from gbdt_core.wording.messages import N_, _, quoted


def _top_note(count: int, most: int) -> str:
    return _("The top {most} of {count} features.", most=most, count=count) * (count > most)


def by_loss_removed(scene: Scene) -> None:
    totals = scene.remember(feature_effects.loss_removed, scene.model)
    shares, uses_gain = totals / (totals.sum() or 1), scene.model.method.uses_gain
    widgets.heading(_("Importance by gain") if uses_gain else _("Importance by loss removed"))
    title = _("share of all gain") if uses_gain else _("share of all split loss removed")
    widgets.chart(
        feature_figures.importance_bars(shares, title, style.TRAINING, ".0%"), title, "removed"
    )
    leader = _(
        "Splits on {name} did {share:.0%} of the work.",
        name=quoted(shares.index[0]),
        share=shares.iloc[0],
    )
    widgets.note(
        leader if shares.any() else _("No split removed any loss."),
        _("All classes count together.") * scene.model.loss.is_multiclass,
        _top_note(len(shares), feature_figures.MOST_BARS),
    )


def by_shuffling(scene: Scene) -> None:
    model = scene.model
    if not model.fit.has_held_out and not model.origin:
        widgets.say(
            _("This measure needs rows that the model has not seen, and none are held out.")
        )
        widgets.button(_("Hold out 20% of the rows"), partial(scene.visit.choose, validation=0.2))
        return
    rises = scene.remember(feature_effects.permutation_importance, model)
    rises = rises.sort_values(ascending=False, kind="stable")
    title = _("rise in {loss}", loss=_(model.loss.mean_title))
    widgets.chart(feature_figures.importance_bars(rises, title, style.HELD_OUT), title, "shuffled")
    widgets.note(
        _(
            N_("The mean of {shuffles} shuffles of {count:,} rows, which the model may have seen.")
            if model.origin
            else N_("The mean of {shuffles} shuffles of {count:,} held-out rows."),
            shuffles=feature_effects.SHUFFLES,
            count=len(feature_effects.shuffled_rows(model)),
        ),
        _top_note(len(rises), feature_figures.MOST_BARS),
    )


def _sample(scene: Scene) -> ContributionSample:
    return scene.remember(ContributionSample.of, scene.model, scene.output, scene.followed)


def shap_summary(scene: Scene) -> None:
    sample = _sample(scene)
    widgets.chart(contribution_figures.summary(sample), _("SHAP values"), "shap_summary", "row")
    widgets.note(_("Each dot is a row."), contribution_figures.summary_note(sample))


def shap_dependence(scene: Scene, feature: int) -> None:
    sample = _sample(scene)
    figure = contribution_figures.dependence(sample, feature, scene.followed)
    widgets.chart(figure, _("SHAP values of this feature"), "shap_dependence", "row")
    widgets.note(
        _("Rows spread out at one value where other features interact with it."), sample.note
    )


def dependence(scene: Scene, feature: int) -> None:
    model, output, followed = scene.model, scene.output, scene.followed
    curves = scene.remember(feature_effects.partial_dependence, model, feature, output, followed)
    widgets.chart(
        feature_figures.dependence_curves(model, curves, output, followed),
        _("Partial dependence"),
        "dependence",
    )
    name, (low, high) = quoted(model.features[feature]), map(scene.write.short, curves.span)
    n_categories, n_drawn = len(model.ensemble.features[feature].categories), len(curves.grid)
    span = (
        N_("With {name} set to each value in turn, the average stays between {low} and {high}.")
        if curves.is_whole
        else N_("At the values of {name} that were tried, the average runs from {low} to {high}.")
    )
    some = N_("{shown} of {count:,} categories are drawn: the commonest and the extremes.")
    widgets.note(
        _(span, name=name, low=low, high=high),
        _(some, shown=n_drawn, count=n_categories) * (n_drawn < n_categories),
        _("{shown} of its thresholds are drawn.", shown=n_drawn)
        * (not curves.is_whole and not n_categories),
        _("Ticks show where rows lie."),
        sample_of(len(curves.rows), len(model.data.rows)),
    )
