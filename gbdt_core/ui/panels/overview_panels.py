"""The first screen. It is one element, so that all of it follows a drag in one step."""

import itertools
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from gbdt_core.errors import InputError
from gbdt_core.explain import fit_views
from gbdt_core.explain.fit_views import RoundView
from gbdt_core.explain.round_arithmetic import start_line
from gbdt_core.explain.row_tables import Stages, beside, spread_rounds
from gbdt_core.explain.rule_wording import whole_rule
from gbdt_core.figures import figure_style as style
from gbdt_core.figures import fit_figures, loss_figures, things, threshold_figures
from gbdt_core.figures.things import Thing
from gbdt_core.ui.controls import grids, live, pickers, widgets
from gbdt_core.ui.panels import point_edits, tree_panels
from gbdt_core.ui.state import browser_tab
from gbdt_core.ui.state.scene import Scene
from gbdt_core.ui.state.session import listen, page_state
from gbdt_core.ui.state.visit import Visit
from gbdt_core.wording.digits import ColumnFormat, Notation
from gbdt_core.wording.messages import N_, _, quoted, sentences, shorten

_PAGE_ROWS, _MOST_COLUMNS, _FEW_COLUMNS, _MOST_VIEWS = 20, 12, 4, 8


def draw(visit: Visit) -> None:
    try:
        scene = Scene.for_page(visit)
    except InputError:  # The table stays, so that it can be mended.
        live.show(
            live.group("stage", live.group("panels lower", _table_panel(visit, None))), "stage"
        )
        raise
    features = _features(scene)
    view = RoundView.of(scene.model, scene.round, features, scene.followed)
    stage = live.group(
        "stage",
        live.group("status", _headline(scene), *pickers.status(scene)),
        _round_control(scene),
        live.group("panels upper", _fit_panel(scene, view), _tree_panel(scene)),
        live.group("panels lower", _table_panel(visit, scene), _split_panel(scene)),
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
        caption = _(message, rate=model.ensemble.rate)
    return live.group(
        "panel",
        live.group("row head", live.heading(title), classes if model.loss.is_multiclass else None),
        tree_panels.tree_graph(scene, height=250),
        live.text(caption, "note clipped"),
    )


def _split_panel(scene: Scene) -> live.Spec:
    node, picked = scene.split_node, scene.picked[1]
    summary = scene.splits_of(node)
    message = N_("Split losses at node {number}") if node.depth else N_("Split losses at the root")
    return live.group(
        "panel splits",
        live.group(
            "row head", live.heading(_(message, number=node.number)), live.text(summary.extent)
        ),
        tree_panels.split_table(summary, picked, room=max(scene.visit.width // 16, 50)),
        live.text(summary.outcome_of(picked), "note clipped"),
    )


def _table_panel(visit: Visit, scene: Scene | None) -> live.Spec:
    project, followed = visit.project, visit.view.row
    table, target = project.source, project.source.names.index(project.target)
    page = widgets.page_of(len(table), _PAGE_ROWS, "overview_page", followed and followed - 1)
    places = sorted({*range(min(len(table.columns), _MOST_COLUMNS - 1)), target})
    has_room = len(places) <= _FEW_COLUMNS
    if not has_room:  # The target stays in sight, beside the residuals.
        places.sort(key=lambda place: place == target)
    rows = table.frame.iloc[page.start : page.stop]
    cells = {
        table.names[at]: table.spelling.write(rows.iloc[:, at]).fillna("").to_numpy(object)
        for at in places
    }
    results = _results(scene, page, has_room) if scene else _Results({}, {}, [], None, 0)
    frame = pd.DataFrame(
        beside(cells, results.columns), pd.RangeIndex(page.start + 1, page.stop + 1, name=_("row"))
    )
    tints = grids.row_tints(frame)
    if results.tints is not None:
        tints[:, len(places) :] = results.tints
    marks = results.things or [{"label": _("row {number}", number=row + 1)} for row in page]
    grid = grids.grid(
        frame,
        _("The table"),
        scene.write if scene else Notation(),
        tints=tints,
        formats=results.formats,
        things=[mark | {"number": row + 1} for row, mark in zip(page, marks, strict=True)],
        n_pinned=results.n_pinned + (results.n_pinned > 2 and not has_room),
    ) | live.reporting("cells", partial(point_edits.type_cells, visit))
    for column, place in zip(grid["columns"][1:], places, strict=False):
        column["number"] = place + 1
    is_cut = len(places) < len(table.columns)
    left_out = _(
        "{shown} of {count} columns; Data has them all.",
        shown=len(places),
        count=len(table.columns),
    )
    return live.group(
        "panel rows",
        live.group(
            "row head", live.heading(_("The table")), *_table_buttons(visit, scene is not None)
        ),
        grid,
        live.group(
            "row",
            live.text(sentences(results.note, left_out * is_cut), "note clipped"),
            tree_panels.row_turner("overview_page", page, len(table), _PAGE_ROWS),
        ),
    )


def _table_buttons(visit: Visit, can_add: bool) -> Iterator[live.Spec]:
    if can_add:
        yield live.button(_("Add row"), "add_row", partial(point_edits.add_point, visit, (), None))
    if row := visit.view.row:
        label = _("Remove row {number:,}", number=row)
        yield live.button(label, "remove_row", partial(point_edits.remove_followed, visit))
    yield live.button(_("Undo"), "undo", visit.undo, isDisabled=not visit.history)


class _Results(NamedTuple):
    columns: dict[str, np.ndarray]
    formats: dict[str, ColumnFormat]
    things: list[Thing]
    tints: np.ndarray | None
    n_pinned: int
    note: str = ""


def _results(scene: Scene, page: range, has_room: bool) -> _Results:
    """This round's residuals and some of f_0 to f_n, for a page of the table's rows."""
    model, step, last = scene.model, scene.round, scene.model.n_trees_used
    rows = np.arange(*np.searchsorted(model.data.rows, [page.start, page.stop]))
    lines = model.data.rows[rows] - page.start  # Rows with a blank target have no results.
    is_wide = has_room and scene.visit.width != browser_tab.NARROW
    rounds = sorted(
        {*(spread_rounds(last, 6 if last < 6 else 4) if is_wide else (0, last)), scene.number}
    )
    stages = Stages.of(model, rows, rounds, scene.output)
    numbers = np.full((1 + len(rounds), len(page)), np.nan)
    numbers[:, lines] = [step.residuals[rows], *stages.scores]
    names = [step.residual_name, *(f"f_{each}" for each in rounds)]
    formats = dict.fromkeys(names[1:], scene.write.column(stages.scores.ravel()))
    formats[names[0]] = step.write.column(step.residuals[rows])
    tints = np.full(numbers.T.shape, "", object)
    tints[lines, 0] = style.shades(
        step.residuals[rows], np.abs(step.residuals[rows]).max(initial=0)
    )
    leaves = step.tree.leaf_values(model.data.values[:, rows])
    tints[lines, 1 + rounds.index(scene.number)] = style.shades(
        leaves, np.abs(leaves).max(initial=0)
    )
    marks: list[Thing] = [{"label": _("row {number}", number=row + 1)} for row in page]
    for line, mark in zip(
        lines, things.of_rows(model, rows, scene.tree, scene.followed), strict=True
    ):
        marks[line] = mark
    note = sentences(
        f"f_0 = {start_line(model, scene.output).symbols}.",
        f"{step.residual_name} = {step.residual_lines(0)[-1].symbols}.",
        _("{count} of f_0 to f_{last}.", count=len(rounds), last=last) * (len(rounds) <= last),
    )
    n_pinned = len(names) if scene.visit.width != browser_tab.NARROW else 2
    return _Results(dict(zip(names, numbers, strict=True)), formats, marks, tints, n_pinned, note)
