"""Panels about the model as a whole: f_0 to f_n, the loss, and the fit in motion."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from gbdt_core.explain import fit, views
from gbdt_core.explain.advice import advise
from gbdt_core.explain.rows import Stages, all_rows, extent, sample_rows, spread_rounds, trail
from gbdt_core.figures import fits, losses, style
from gbdt_core.model import Model
from gbdt_core.sharing.downloads import MAX_DOWNLOAD_CELLS, in_a_file_name
from gbdt_core.ui import grids, pickers, widgets
from gbdt_core.ui.scene import Progress, Scene

_RATES = (0.01, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0)
_PATHS, _ROUNDS_SHOWN = 12, 10
_SPREAD = -1
_VIEWS = ("Against actual", "One feature", "Two features")


def stage_table(
    scene: Scene, rows: np.ndarray, rounds: list[int], most_rows: int, show: str = "f"
) -> str:
    """Returns a note on what was left out."""
    model = scene.model
    stages = Stages.of(model, rows, rounds, scene.output)
    frame, errors = stages.table(show), stages.errors
    tints = grids.row_tints(frame, [""] * len(frame))
    tints[:, -len(rounds) :] = style.shades(errors, np.abs(errors).max()).T
    tints[rows == scene.followed, 0] = style.translucent(style.FOLLOWED, 0.35)
    names = frame.columns[-len(rounds) :]
    formats = dict.fromkeys(names, scene.write.column(frame[names].to_numpy()))
    visit, numbers = scene.visit, frame.index
    grids.table(
        frame,
        "stage_table",
        scene.write,
        most_rows=most_rows,
        tints=tints,
        formats=formats,
        on_pick=lambda position: visit.follow(numbers[position]),
    )
    last = model.n_trees_used
    return f"{len(rounds)} of the columns f_0 to f_{last}." if len(rounds) <= last else ""


def advice(scene: Scene) -> None:
    visit, model = scene.visit, scene.model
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
    labels = {_SPREAD: "spread over all"} | {
        first: f"{first} to {min(first + _ROUNDS_SHOWN, n_trees)}"
        for first in range(0, n_trees, _ROUNDS_SHOWN)
    }
    first = widgets.view_control(
        st.selectbox, "Rounds", "stage_rounds", options=[*labels], format_func=labels.get, width=170
    )
    if first == _SPREAD:
        return spread_rounds(n_trees, _ROUNDS_SHOWN + 1)
    return rounds[first : first + _ROUNDS_SHOWN + 1]


def full_stage_table(scene: Scene) -> None:
    model = scene.model
    kinds = {"f": f"f: {model.loss.score_title}", "p": "p: probability", "res": "residuals"}
    kinds = {key: label for key, label in kinds.items() if key != "p" or model.class_names}
    with widgets.toolbar():
        show = widgets.view_control(
            st.segmented_control,
            "Show",
            "stage_kind",
            options=list(kinds),
            format_func=kinds.get,
            required=True,
        )
        pickers.row_picker(scene)
        page = widgets.pager(len(model.data.rows), 50, "stage_page", "rows")
        shown = _pick_rounds(model.n_trees_used)
    thinned = stage_table(scene, np.array(page), shown, 10, show)
    widgets.note(
        "Orange cells are below the target and blue ones above; they fade as they near it.",
        "Click a row to follow it.",
        thinned,
    )
    _stage_download(scene, show)


def _stage_download(scene: Scene, show: str) -> None:
    model, name = scene.model, scene.model.output_title(scene.output)
    rounds = range(model.n_trees_used + 1)
    affordable = max(MAX_DOWNLOAD_CELLS // len(model.data.rows), 1)
    with widgets.toolbar():
        if len(rounds) > affordable:
            first = widgets.view_control(
                st.number_input,
                f"A download holds {affordable:,} rounds. From round",
                "download_round",
                min_value=0,
                max_value=len(rounds) - affordable,
                width=300,
            )
            rounds = range(first, first + affordable)
        widgets.download_table(
            f"Every row, rounds {rounds[0]} to {rounds[-1]}",
            partial(_whole_stage_table, model, list(rounds), scene.output, show),
            f"{in_a_file_name(f'stages {name}')}.csv",
            "stages",
        )


def _whole_stage_table(model: Model, rounds: list[int], output: int, show: str) -> pd.DataFrame:
    suffix = f" ({model.output_title(output)})" if model.class_names else ""
    return Stages.of(model, all_rows(model), rounds, output).table(show, suffix)


def quality(scene: Scene) -> None:
    model = scene.model
    metrics_panel, confusion_panel = widgets.panels()
    with metrics_panel:
        widgets.heading("The model against f_0 alone")
        grids.table(
            scene.for_model("metrics", (), lambda: fit.metrics(model)), "metrics", scene.write
        )
    if model.class_names:
        with confusion_panel:
            widgets.heading("Confusion matrix")
            counts, group = fit.confusion(model)
            widgets.chart(losses.confusion_matrix(model, counts), "confusion")
            widgets.note(
                f"Of {counts.sum():,} {group} rows, "
                f"{counts.trace():,} are on the diagonal: classed right."
            )


def row_paths(scene: Scene) -> None:
    model = scene.model
    rows = sample_rows(all_rows(model), _PATHS, scene.followed)
    stages = Stages.of(model, rows, spread_rounds(model.n_trees_used, 40), scene.output)
    widgets.chart(
        losses.row_paths(stages, scene.output, scene.followed), "row_paths", scene.visit.follow
    )
    widgets.note(
        "Each line is one row's prediction, and its diamond is the target.",
        "Dashed rows are held out." * model.has_held_out,
        extent(len(rows), len(model.data.rows), "A sample of"),
    )


def followed_trail(scene: Scene) -> None:
    visit, row = scene.visit, scene.followed
    if row is None or not scene.model.n_trees_used:
        return
    widgets.heading(f"Row {visit.view.row:,}, round by round{scene.of_class}")
    frame = scene.for_model("trail", (), lambda: trail(scene.model, row, scene.output))
    left, right = widgets.panels()
    with left:
        grids.table(
            frame,
            "trail",
            scene.write,
            most_rows=7,
            on_pick=lambda place: visit.select_tree(place + 1),
        )
    with right:
        widgets.chart(losses.row_error(frame), "row_error")


def _pick_features(scene: Scene) -> list[int]:
    visit, n_features = scene.visit, len(scene.model.features)
    count = visit.view.fit_features
    count = min(count, n_features) if count is not None else n_features * (n_features <= 2)
    picked: list[int] = []
    with widgets.toolbar():
        widgets.control(
            st.segmented_control,
            "View",
            _VIEWS[count],
            lambda label: visit.look(fit_features=_VIEWS.index(label)),
            f"view_{n_features}",
            options=_VIEWS[: n_features + 1],
            required=True,
        )
        pickers.class_picker(scene)
        if count == n_features:
            return list(range(count))
        for label, field in (("Across", "across"), ("Up", "up"))[:count]:
            free = [each for each in scene.ranked_features if each not in picked]
            picked.append(pickers.feature_picker(scene, label, field, free))
    return picked


def animation(scene: Scene) -> None:
    model, output, followed = scene.model, scene.output, scene.followed
    features = _pick_features(scene)

    def draw() -> tuple[style.Figure, str]:
        stages = views.fit_stages(model, output, followed)
        if len(features) == 1:
            stairs = views.staircase(stages, features[0], output)
            figure = fits.along_one_feature(stages, stairs, features[0], output, followed)
        elif features:
            figure = fits.along_two_features(
                stages, views.surface(stages, features), features, output, followed
            )
        else:
            figure = fits.against_actual(stages, output, followed)
        return figure, views.view_note(stages, features)

    figure, left_out = scene.for_model("animation", tuple(features), draw)
    widgets.chart(figure, "animation", scene.visit.follow)
    widgets.note(
        "Press Play or drag the round.", "Diamonds are held out." * model.has_held_out, left_out
    )


def rate_comparison(scene: Scene) -> None:
    visit, model = scene.visit, scene.model
    rates = list(visit.view.rates)
    widgets.control(
        st.multiselect,
        "Up to four learning rates",
        rates,
        lambda chosen: visit.look(rates=tuple(chosen)),
        "rates",
        options=sorted({*_RATES, *rates, model.settings.learning_rate}),
        max_selections=4,
    )

    def losses_at(rate: float) -> pd.DataFrame:
        settings = replace(model.settings, learning_rate=rate)
        with Progress(settings) as on_round:
            return visit.bench.trainer(visit.project).fit(settings, on_round).losses

    curves = {
        rate: scene.for_model(f"rate {rate}", (), partial(losses_at, rate))
        for rate in sorted(rates)
    }
    if curves:
        widgets.chart(losses.rate_curves(model, curves), "rate_curves")
        lines = "Solid lines are training loss and dashed ones held-out loss. " * model.has_held_out
        widgets.note(f"{lines}Stars mark each rate's best round.")
