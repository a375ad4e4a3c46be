"""What the model learned about each feature."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gbdt_core.explain.row_tables import all_rows, sample_rows
from gbdt_core.model.trained_model import Model
from gbdt_core.tables.typed_columns import Role

SHUFFLES = 3
MOST_CATEGORIES = 20
_SHUFFLED_ROWS = 1000
_AVERAGED_ROWS = 300
_GRID_POINTS = 60
_CATEGORIES_TRIED = 1000


def loss_removed(model: Model) -> pd.Series:
    """The split loss that each feature has removed, or its gain; the most important first."""
    totals = model.ensemble.gains()[: model.n_trees_used].sum(axis=0)
    return pd.Series(totals, model.features).sort_values(ascending=False, kind="stable")


def most_important(model: Model) -> list[int]:
    return [model.features.index(name) for name in loss_removed(model).index]


def shuffled_rows(model: Model) -> np.ndarray:
    """Which rows another library held out is not known."""
    rows = all_rows(model) if model.origin else np.flatnonzero(model.fit.held_out)
    return sample_rows(rows, _SHUFFLED_ROWS)


def permutation_importance(model: Model) -> pd.Series:
    """How much the held-out loss rises when one feature's cells are shuffled among the rows."""
    rows = shuffled_rows(model)
    values = np.tile(model.data.values[:, rows], SHUFFLES)
    targets = np.tile(model.fit.targets[rows], SHUFFLES)
    random = np.random.default_rng(model.settings.seed)
    shuffle = np.concatenate([random.permutation(len(rows)) for _ in range(SHUFFLES)])

    def mean_loss() -> float:
        return float(model.loss.slopes(targets, model.score(values)).losses.mean())

    baseline, rises = mean_loss(), np.zeros(len(values))
    for feature in filter(model.ensemble.uses, range(len(values))):
        intact = values[feature].copy()
        values[feature] = intact[shuffle]
        rises[feature] = mean_loss() - baseline
        values[feature] = intact
    return pd.Series(rises, model.features)


def feature_grid(model: Model, feature: int, most: int) -> np.ndarray:
    """Where to evaluate a feature: its commonest categories, or the ends and every threshold.

    With more thresholds than `most`, an even choice of them.
    """
    values = model.data.values[feature]
    values = values[~np.isnan(values)]
    if not len(values):
        return np.array([np.nan])
    if model.ensemble.features[feature].kind is Role.CATEGORY:
        counts = np.bincount(values.astype(np.intp))
        return np.sort(np.argsort(-counts, kind="stable")[:MOST_CATEGORIES]).astype(float)
    grid = np.unique(np.r_[values.min(), model.ensemble.thresholds(feature), values.max()])
    return grid[np.unique(np.linspace(0, len(grid) - 1, min(most, len(grid))).round().astype(int))]


@dataclass(frozen=True)
class Dependence:
    feature: int
    grid: np.ndarray
    rows: np.ndarray
    curves: np.ndarray  # (rows, grid): each row's prediction or probability, with the feature set
    blank: float | None  # The average with the feature blank, if the table has such rows.
    is_whole: bool  # No value that was not tried could give another average.

    @property
    def average(self) -> np.ndarray:
        return self.curves.mean(axis=0)

    @property
    def span(self) -> tuple[float, float]:
        averages = np.r_[self.average, [] if self.blank is None else self.blank]
        return float(averages.min()), float(averages.max())


def partial_dependence(model: Model, feature: int, output: int, keep: int | None) -> Dependence:
    """Of many categories, the grid has the commonest, and the two with the extreme averages."""
    rows = sample_rows(all_rows(model), _AVERAGED_ROWS, keep)

    def curves_at(grid: np.ndarray) -> np.ndarray:
        values = np.repeat(model.data.values[:, rows], len(grid), axis=1)
        values[feature] = np.tile(grid, len(rows))
        return model.loss.fitted(model.score(values))[output].reshape(len(rows), len(grid))

    grid = feature_grid(model, feature, _GRID_POINTS)
    is_whole = len(grid) == len(feature_grid(model, feature, _GRID_POINTS + 1))
    if len(model.ensemble.features[feature].categories) > len(grid):
        codes = _distinct_categories(model, feature)
        is_whole, codes = len(codes) <= _CATEGORIES_TRIED, codes[:_CATEGORIES_TRIED]
        batches = np.array_split(codes, len(codes) // _GRID_POINTS + 1)
        averages = np.concatenate([curves_at(batch).mean(axis=0) for batch in batches])
        grid = np.union1d(grid, codes[[averages.argmin(), averages.argmax()]])
    has_blanks = np.isnan(model.data.values[feature]).any()
    blank = float(curves_at(np.array([np.nan])).mean()) if has_blanks else None
    return Dependence(feature, grid, rows, curves_at(grid), blank, is_whole)


def _distinct_categories(model: Model, feature: int) -> np.ndarray:
    """Those that some split names, after one that stands for all the others, which go alike."""
    is_named = model.ensemble.named_categories(feature)
    return np.r_[np.flatnonzero(~is_named)[:1], np.flatnonzero(is_named)].astype(float)
