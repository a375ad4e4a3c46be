"""The fit round by round, along one or two features, thinned to what a browser can animate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gbdt_core.explain.feature_effects import feature_grid
from gbdt_core.explain.row_tables import Stages, all_rows, sample_of, sample_rows, spread_rounds
from gbdt_core.model.trained_model import Model
from gbdt_core.tables.typed_columns import Role
from gbdt_core.wording.messages import _, sentences

_FRAMES = 26
_POINTS = 400
_SURFACE_STEPS = 44


def fit_stages(model: Model, output: int, keep: int | None) -> Stages:
    rows = sample_rows(all_rows(model), _POINTS, keep)
    return Stages.of(model, rows, spread_rounds(model.n_trees_used, _FRAMES), output)


def view_note(stages: Stages, features: Sequence[int]) -> str:
    """What the view leaves out."""
    model, notes = stages.model, []
    if features and len(features) < len(model.features):
        notes.append(_("The other features are held at their median or commonest value."))
    values = model.data.values[list(features)][:, stages.rows]
    if np.isnan(values).any():
        notes.append(_("Rows with a blank here are not drawn."))
    if any(
        len(feature_grid(model, each, _POINTS)) < len(model.ensemble.features[each].categories)
        for each in features
    ):
        notes.append(_("Only the commonest categories are drawn."))
    notes.append(sample_of(len(stages.rows), len(model.data.rows)))
    if len(stages.rounds) <= model.n_trees_used:
        notes.append(
            _(
                "{frames} frames span the {rounds:,} rounds.",
                frames=len(stages.rounds),
                rounds=model.n_trees_used,
            )
        )
    return sentences(*notes)


def typical_row(model: Model) -> np.ndarray:
    """Each feature's median, or its commonest category."""
    rows = sample_rows(all_rows(model), 5000)
    typical = np.full(len(model.features), np.nan)
    for index, (feature, values) in enumerate(
        zip(model.ensemble.features, model.data.values, strict=True)
    ):
        values = np.sort(values[rows][~np.isnan(values[rows])])
        if len(values):
            is_category = feature.kind is Role.CATEGORY
            middle = values[len(values) // 2]
            typical[index] = np.bincount(values.astype(np.intp)).argmax() if is_category else middle
    return typical


@dataclass(frozen=True)
class Staircase:
    grid: np.ndarray
    fitted: np.ndarray  # (rounds, grid)
    next_leaves: np.ndarray  # (rounds, grid)


def staircase(stages: Stages, feature: int, output: int) -> Staircase:
    model = stages.model
    grid = feature_grid(model, feature, _POINTS)
    values = np.repeat(typical_row(model)[:, None], len(grid), axis=1)
    values[feature] = grid
    fitted = model.loss.fitted(model.ensemble.staged_scores(values, stages.rounds).swapaxes(0, 1))[
        output
    ]
    trees = [model.tree(number + 1, output) for number in stages.rounds[:-1]]
    number = model.n_trees_used + 1
    trees.append(
        model.fit.grow(number, output, model.fit.sample(number), model.settings.depth_limit)
    )
    next_leaves = np.array([tree.leaf_values(values) for tree in trees])
    return Staircase(grid, fitted, next_leaves)


@dataclass(frozen=True)
class Surface:
    grids: tuple[np.ndarray, np.ndarray]  # Each point holds from itself up to the next.
    fitted: np.ndarray  # (outputs, rounds, second grid, first grid)


def surface(stages: Stages, features: Sequence[int]) -> Surface:
    model = stages.model
    across, up = (feature_grid(model, feature, _SURFACE_STEPS) for feature in features)
    values = np.repeat(typical_row(model)[:, None], len(across) * len(up), axis=1)
    values[features[0]], values[features[1]] = np.tile(across, len(up)), np.repeat(up, len(across))
    fitted = model.loss.fitted(model.ensemble.staged_scores(values, stages.rounds).swapaxes(0, 1))
    return Surface((across, up), fitted.reshape(*fitted.shape[:2], len(up), len(across)))
