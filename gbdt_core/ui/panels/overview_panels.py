"""The first screen. It is one element, so that all of it follows a drag in one step."""

import itertools
from collections.abc import Mapping
from functools import partial

from gbdt_core.errors import InputError
from gbdt_core.explain import fit_views
from gbdt_core.explain.fit_views import RoundView
from gbdt_core.explain.rule_wording import whole_rule
from gbdt_core.figures import figure_style as style
from gbdt_core.figures import fit_figures, loss_figures, threshold_figures
from gbdt_core.ui.controls import live, pickers
from gbdt_core.ui.panels import overview_table, point_edits, tree_panels
from gbdt_core.ui.state.scene import Scene
from gbdt_core.ui.state.session import listen, page_state
from gbdt_core.ui.state.visit import Visit
from gbdt_core.wording.messages import N_, _, quoted, sentences, shorten

_MOST_VIEWS = 8


def draw(visit: Visit) -> None:
    try:
        scene = Scene.for_page(visit)
    except InputError:  # The table stays, so that it can be mended.
        live.show(
            live.group("stage", live.footer("panels lower", overview_table.panel(visit, None))),
            "stage",
        )
        raise
    features = _features(scene)
    view = RoundView.of(scene.model, scene.round, features, scene.followed)
    stage = live.group(
        "stage",
        live.group("status", _headline(scene), *pickers.status(scene)),
        _round_control(scene),
        live.group("panels upper", _fit_panel(scene, view), _tree_panel(scene)),
        live.footer("panels lower", overview_table.panel(visit, scene), _split_panel(scene)),
    )
    live.show(stage, "stage")


def _headline(scene: Scene) -> live.Spec:
    model = scene.model
    start = _(
        "The model starts from one guess, f_0 = {value}. Each tree then corrects what is still "
        "wrong about {target}.",
        value=scene.write.short(model.ensemble.start[scene.output]),
        target=quoted(model.target),
    )
    return live.text(scene.visit.bench.what_moved or start, "headline", role="status")


def _round_control(scene: Scene) -> live.Spec:
    model, number, write = scene.model, scene.number, scene.write.loss
    figure = loss_figures.round_track(model, number, scene.visit.bench.previous_losses)
    stops = range(1, model.n_trees + 1)
    slider = live.slider(_("Round"), "round", number, stops, scene.visit.select_tree)
    figure["things"].append(
        {"key": "round", "shape": "track", "x": [1, model.n_trees], "slider": slider}
    )
    training, held_out = model.losses.iloc[number]
    losses = [(_("training {value}", value=write(training)), style.TRAINING, "line")]
    if model.fit.has_held_out:
        losses.append((_("held out {value}", value=write(held_out)), style.HELD_OUT, "dashes"))
    elif model.loss.sum_title:
        total = write(training * len(model.fit.training_rows))
        losses.append((_("summed {value}", value=total), "", ""))
    return live.group(
        "rounds",
        {
            "kind": "play",
            "look": "primary",
            "name": "round",
            "labels": [_("▶ Play"), _("❚❚ Pause")],
        },
        live.chart(figure, _("The loss after each round")),
        live.group(
            "readout",
            live.heading(_("Round {number:,} of {count:,}", number=number, count=model.n_trees)),
            live.text(_(model.loss.mean_title)),
            live.key_line(*losses),
        ),
    )


def _features(scene: Scene) -> tuple[int, ...]:
    view = scene.visit.view
    chosen = [scene.feature_in(column) for column in (view.across, view.up)][: view.fit_features]
    features = tuple(each for each in chosen if each is not None)
    is_valid = view.fit_features is not None and len(set(features)) == view.fit_features
    return features if is_valid else fit_views.usual_features(scene.model)


def _view_picker(scene: Scene, features: tuple[int, ...]) -> live.Spec:
    visit, names = scene.visit, [shorten(name, 18) for name in scene.model.features]
    best = scene.ranked_features[:_MOST_VIEWS]
    views = [
        (),
        *((each,) for each in sorted(best)),
        *itertools.combinations(sorted(best[:4]), 2),
        features,
    ]
    labels = (
        N_("against the target"),
        N_("along {first}"),
        N_("over {first} and {second}"),
    )
    options = {
        " ".join(map(str, each)): _(
            labels[len(each)],
            **dict(zip(("first", "second"), (names[at] for at in each), strict=False)),
        )
        for each in views
    }

    def show(chosen: str) -> None:
        point_edits.show_features(Scene.now(visit), [int(each) for each in chosen.split()])

    return live.select(
        _("View"), "view", " ".join(map(str, features)), options, show, showsLabel=False
    )


def _move_threshold(visit: Visit, move: Mapping[str, float]) -> None:
    scene = Scene.now(visit)
    splits = scene.picked[0]
    scene.pick(splits.feature, threshold_figures.nearest_candidate(scene.model, splits, move["x"]))


def _nudge_threshold(visit: Visit, step: int) -> None:
    scene = Scene.now(visit)
    scene.pick(scene.picked[1].rule.feature, scene.picked[1].index + step)


def _fit_panel(scene: Scene, view: RoundView) -> live.Spec:
    visit, can_drag = scene.visit, point_edits.can_drag(view)
    summary = scene.splits_of(scene.split_node)
    listen("point", partial(point_edits.drag_point, visit, view.features))
    listen("add_point", partial(point_edits.add_point, visit, view.features))
    listen("remove", partial(point_edits.remove_row, visit))
    listen("threshold", partial(_move_threshold, visit))
    listen("nudge_threshold", partial(_nudge_threshold, visit))
    strip = threshold_figures.residual_strip(scene.round, summary, *scene.picked, view.rows)
    only_row = page_state().dragged_row if page_state().is_mid_gesture else None
    figure = fit_figures.round_picture(view, strip, scene.followed, can_drag, only_row)
    hint = _("Drag a point or the green line.") if can_drag else _("Drag the green line.")
    hint = hint if summary.winner else _("The green line is a split that was not used.")
    return live.group(
        "panel fit",
        live.group(
            "row head",
            live.heading(_("The fit")),
            _view_picker(scene, view.features),
            live.text(hint),
        ),
        live.chart(figure, _("The fit after round {number}", number=scene.number)),
        live.key_line(*fit_figures.key_of(view), (view.note, "", "")),
    )


def _tree_panel(scene: Scene) -> live.Spec:
    visit, model = scene.visit, scene.model
    title = _(
        "{tree}, fitted to {residuals}", tree=scene.tree_title, residuals=scene.round.residual_name
    )
    names = {str(output): name for output, name in enumerate(model.class_names)}
    classes = live.select(
        _("Class"),
        "class",
        str(scene.output),
        names,
        lambda chosen: visit.select_class(int(chosen)),
        showsLabel=False,
    )
    if scene.node.is_leaf:
        caption = sentences(f"{scene.round.leaf_line(scene.node)}.", whole_rule(model, scene.node))
    else:
        message = N_("Blue leaves lower f and orange ones raise it, each by {rate:g} × its value.")
        caption = tree_panels.key_to_marks(scene) or _(message, rate=model.ensemble.rate)
    return live.group(
        "panel",
        live.group("row head", live.heading(title), classes if model.loss.is_multiclass else None),
        tree_panels.tree_graph(scene, height=250),
        live.text(caption, "note clipped"),
    )


def _split_panel(scene: Scene) -> live.Spec:
    node, picked = scene.split_node, scene.picked[1]
    summary = scene.splits_of(node)
    if scene.model.method.uses_gain:
        message = N_("Gains at node {number}") if node.depth else N_("Gains at the root")
    else:
        message = (
            N_("Split losses at node {number}") if node.depth else N_("Split losses at the root")
        )
    return live.group(
        "panel splits",
        live.group(
            "row head", live.heading(_(message, number=node.number)), live.text(summary.extent)
        ),
        tree_panels.split_table(summary, picked, is_cramped=True),
        live.text(summary.outcome_of(picked), "note clipped"),
    )
