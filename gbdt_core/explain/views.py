"""The fit round by round, along one or two features, thinned to what a browser can animate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gbdt_core.engine.flat_trees import Tree
from gbdt_core.explain.features import feature_grid
from gbdt_core.explain.rows import Stages, all_rows, extent, sample_rows, spread_rounds
from gbdt_core.model import Model
from gbdt_core.tables.columns import Role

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
        notes.append("The other features are held at their median or commonest value.")
    values = model.data.values[list(features)][:, stages.rows]
    if np.isnan(values).any():
        notes.append("Rows with a blank here are not drawn.")
    if any(
        len(feature_grid(model, each, _POINTS)) < len(model.data.features[each].categories)
        for each in features
    ):
        notes.append("Only the commonest categories are drawn.")
    notes.append(extent(len(stages.rows), len(model.data.rows), "A sample of"))
    if len(stages.rounds) <= model.n_trees_used:
        notes.append(f"{len(stages.rounds)} frames span the {model.n_trees_used:,} rounds.")
    return " ".join(filter(None, notes))


def typical_row(model: Model) -> np.ndarray:
    """Each feature's median, or its commonest category."""
    rows = sample_rows(all_rows(model), 5000)
    typical = np.full(len(model.features), np.nan)
    for index, (feature, values) in enumerate(
        zip(model.data.features, model.data.values, strict=True)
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
    fitted = model.loss.fitted(model.staged_scores(values, stages.rounds).swapaxes(0, 1))[output]
    trees = [model.tree(number + 1, output) for number in stages.rounds[:-1]]
    trees.append(_tree_after_the_last(model, output))
    next_leaves = np.array([tree.nodes["value"][tree.leaves(values)] for tree in trees])
    return Staircase(grid, fitted, next_leaves)


def _tree_after_the_last(model: Model, output: int) -> Tree:
    booster, number = model.booster, model.n_trees_used + 1
    grower = booster.make_grower(model.settings.max_depth)
    return grower.fit(model.slopes_before(number), output, booster.sample(number))


@dataclass(frozen=True)
class Surface:
    grids: tuple[np.ndarray, np.ndarray]  # Each point holds from itself up to the next.
    fitted: np.ndarray  # (outputs, rounds, second grid, first grid)


def surface(stages: Stages, features: Sequence[int]) -> Surface:
    model = stages.model
    across, up = (feature_grid(model, feature, _SURFACE_STEPS) for feature in features)
    values = np.repeat(typical_row(model)[:, None], len(across) * len(up), axis=1)
    values[features[0]], values[features[1]] = np.tile(across, len(up)), np.repeat(up, len(across))
    fitted = model.loss.fitted(model.staged_scores(values, stages.rounds).swapaxes(0, 1))
    return Surface((across, up), fitted.reshape(*fitted.shape[:2], len(up), len(across)))
