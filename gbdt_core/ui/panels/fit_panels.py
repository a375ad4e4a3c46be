"""Panels about the model as a whole: f_0 to f_n, and the loss."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from gbdt_core.explain import fit_quality
from gbdt_core.explain.curve_advice import advise
from gbdt_core.explain.row_tables import (
    Stages,
    all_rows,
    sample_of,
    sample_rows,
    spread_rounds,
    trail,
)
from gbdt_core.figures import figure_style as style
from gbdt_core.figures import loss_figures
from gbdt_core.sharing.downloads import MAX_DOWNLOAD_CELLS, in_a_file_name
from gbdt_core.ui.controls import grids, pickers, widgets
from gbdt_core.ui.state.scene import Scene
from gbdt_core.wording.messages import _

_PATHS, _ROUNDS_SHOWN = 12, 10
_SPREAD = -1


def _stage_table(scene: Scene, rows: np.ndarray, rounds: list[int], show: str) -> None:
    stages = Stages.of(scene.model, rows, rounds, scene.output)
    frame, errors = stages.table(show), stages.errors
    tints, names = grids.row_tints(frame), frame.columns[-len(rounds) :]
    tints[:, -len(rounds) :] = style.shades(errors, np.abs(errors).max()).T
    grids.table(
        frame,
        _("Every row after every round"),
        "stage_table",
        scene.write,
        most_rows=12,
        tints=tints,
        formats=dict.fromkeys(names, scene.write.column(frame[names].to_numpy())),
        things=grids.clicks("row", frame.index, scene.visit.view.row),
    )


def advice(scene: Scene) -> None:
    visit, model = scene.visit, scene.model
    if model.origin:  # The advice is to change settings, and these are fixed.
        widgets.note(_("The losses are those of this table's rows, which all count as training."))
        return
    size = len(model.data.rows), len(model.features), model.loss.n_outputs
    given = advise(model, lambda tried: tried.n_trees <= visit.limits.most_trees(tried, *size))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(widgets.literal(given.text), icon=":material/insights:")
        if given.action:
            widgets.button(given.action, partial(visit.choose, **given.change))


def _pick_rounds(n_trees: int) -> list[int]:
    rounds = list(range(n_trees + 1))
    if n_trees <= 2 * _ROUNDS_SHOWN:
        return rounds
    labels = {_SPREAD: _("spread over all")} | {
        first: _("{first} to {last}", first=first, last=min(first + _ROUNDS_SHOWN, n_trees))
        for first in range(0, n_trees, _ROUNDS_SHOWN)
    }
    first = widgets.view_control(
        st.selectbox,
        _("Rounds"),
        "stage_rounds",
        options=[*labels],
        format_func=labels.get,
        width=170,
    )
    if first == _SPREAD:
        return spread_rounds(n_trees, _ROUNDS_SHOWN + 1)
    return rounds[first : first + _ROUNDS_SHOWN + 1]


def full_stage_table(scene: Scene) -> None:
    model = scene.model
    kinds = {
        "f": f"f: {_(model.loss.score_title)}",
        "p": _("p: probability"),
        "res": _("residuals"),
    }
    kinds = {key: label for key, label in kinds.items() if key != "p" or model.loss.classifies}
    with widgets.toolbar():
        show = widgets.view_control(
            st.segmented_control,
            _("Show"),
            "stage_kind",
            options=list(kinds),
            format_func=kinds.get,
            required=True,
        )
        pickers.class_picker(scene)
        page = widgets.pager(len(model.data.rows), 50, "stage_page", scene.followed)
        shown = _pick_rounds(model.n_trees_used)
    _stage_table(scene, np.array(page), shown, show)
    last = model.n_trees_used
    thinned = _("{count} of the columns f_0 to f_{last}.", count=len(shown), last=last)
    widgets.note(
        _("Orange cells are below the target and blue ones above; they fade as they near it."),
        _("Click a row to follow it."),
        thinned * (len(shown) <= last),
    )
    _stage_download(scene, show)


def _stage_download(scene: Scene, show: str) -> None:
    model, name = scene.model, scene.model.output_title(scene.output)
    rounds = range(model.n_trees_used + 1)
    affordable = max(MAX_DOWNLOAD_CELLS // len(model.data.rows), 1)
    with widgets.toolbar():
        if len(rounds) > affordable:
            label = _("A download holds {count:,} rounds. From round", count=affordable)
            first = min(scene.visit.view.download_round, len(rounds) - affordable)
            widgets.view_number(label, "download_round", first, (0, len(rounds) - affordable), 300)
            rounds = range(first, first + affordable)
        widgets.download_table(
            _("Every row, rounds {first} to {last}", first=rounds[0], last=rounds[-1]),
            scene.later(_whole_stage_table, list(rounds), scene.output, show),
            f"{in_a_file_name(f'stages {name}')}.csv",
            "stages",
        )


def _whole_stage_table(scene: Scene, rounds: list[int], output: int, show: str) -> pd.DataFrame:
    model = scene.model
    suffix = f" ({model.output_title(output)})" if model.loss.classifies else ""
    return Stages.of(model, all_rows(model), rounds, output).table(show, suffix)


def quality(scene: Scene) -> None:
    widgets.heading(_("The model against f_0 alone"))
    metrics = scene.remember(fit_quality.metrics, scene.model)
    grids.table(metrics, _("Metrics"), "metrics", scene.write, n_pinned=0)
    widgets.note(_("The Misses page shows which rows it gets wrong."))


def row_paths(scene: Scene) -> None:
    model = scene.model
    rows = sample_rows(all_rows(model), _PATHS, scene.followed)
    stages = Stages.of(model, rows, spread_rounds(model.n_trees_used, 40), scene.output)
    widgets.chart(
        loss_figures.row_paths(stages, scene.output, scene.followed),
        _("Each row's path to its target"),
        "row_paths",
        "row",
    )
    widgets.note(
        _("Each line is one row's prediction, and its diamond is the target."),
        _("Dashed rows are held out.") * model.fit.has_held_out,
        sample_of(len(rows), len(model.data.rows)),
    )


def followed_trail(scene: Scene) -> None:
    visit, row = scene.visit, scene.followed
    if row is None or not scene.model.n_trees_used:
        return
    widgets.heading(
        _("Row {row:,}, round by round: its {score}", row=visit.view.row, score=scene.score_name)
    )
    frame = scene.remember(trail, scene.model, row, scene.output)
    left, right = widgets.panels()
    with left:
        grids.table(
            frame,
            _("Round by round"),
            "trail",
            scene.write,
            most_rows=7,
            things=grids.clicks("tree", frame.index, scene.number),
        )
    with right:
        widgets.chart(loss_figures.row_error(frame), _("error"), "row_error")
