"""The fit at one round, along one feature, over two, or against the target."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gbdt_core.explain.feature_effects import MOST_CATEGORIES, feature_grid
from gbdt_core.explain.round_arithmetic import Round
from gbdt_core.explain.row_tables import all_rows, sample_of, sample_rows
from gbdt_core.model.trained_model import Model
from gbdt_core.settings import REAL_TABLE_ROWS
from gbdt_core.tables.typed_columns import Role
from gbdt_core.wording.messages import _, sentences

MOST_POINTS = 500  # Up to here every row is drawn, and can be dragged.
_SAMPLED_POINTS = 250
_STEPS, _SURFACE_STEPS = 300, 40
BEFORE, AFTER, FINAL = range(3)


@dataclass(frozen=True)
class RoundView:
    """`fitted` is (3, rows): before this round, after it, and at the end."""

    step: Round
    features: tuple[int, ...]  # None of them for the view against the target.
    rows: np.ndarray
    rounds: tuple[int, int, int]
    fitted: np.ndarray
    model: Model

    @classmethod
    def of(
        cls, model: Model, step: Round, features: Sequence[int], keep: int | None
    ) -> "RoundView":
        rows = all_rows(model)
        rows = rows if len(rows) <= MOST_POINTS else sample_rows(rows, _SAMPLED_POINTS, keep)
        rounds = (step.number - 1, step.number, model.n_trees_used)
        fitted = _fitted(model, model.data.values[:, rows], rounds)[step.output]
        return cls(step, tuple(features), rows, rounds, fitted, model)

    @property
    def observed(self) -> np.ndarray:
        return self.step.observed[self.rows]

    @cached_property
    def has_other_features(self) -> bool:
        """The trees split on some that this view does not show."""
        others = set(range(len(self.model.features))) - set(self.features)
        return any(map(self.model.ensemble.uses, others))

    @property
    def joins_rows(self) -> bool:
        """A line for a typical row would miss the few rows that there are."""
        return (
            self.has_other_features and len(self.rows) < REAL_TABLE_ROWS and len(self.features) == 1
        )

    def stairs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Where each step starts, its three heights, and an encoded row that stands on it."""
        model, (feature,) = self.model, self.features
        if self.joins_rows:
            values = model.data.values[:, self.rows]
            values = values[:, np.argsort(values[feature])[: np.isfinite(values[feature]).sum()]]
        else:
            values = _varied(model, {feature: feature_grid(model, feature, _STEPS)})
        return values[feature], _fitted(model, values, self.rounds)[self.step.output], values

    def surface(self) -> tuple[list[np.ndarray], np.ndarray]:
        """Two grids, each point holding up to the next, and (outputs, 3, second, first)."""
        across, up = (feature_grid(self.model, each, _SURFACE_STEPS) for each in self.features)
        cells = np.tile(across, len(up)), np.repeat(up, len(across))
        values = _varied(self.model, dict(zip(self.features, cells, strict=True)))
        fitted = _fitted(self.model, values, self.rounds)
        return [across, up], fitted.reshape(*fitted.shape[:2], len(up), len(across))

    @property
    def note(self) -> str:
        """What the view leaves out."""
        model, features = self.model, self.features
        others = (
            _("The lines join the rows' own predictions.")
            if self.joins_rows
            else _("Other features are held at a typical value.")
        )
        has_blanks = np.isnan(model.data.values[list(features)][:, self.rows]).any()
        is_thinned = any(
            len(model.ensemble.features[each].categories) > MOST_CATEGORIES for each in features
        )
        return sentences(
            sample_of(len(self.rows), len(model.data.rows)),
            others * bool(features and self.has_other_features),
            _("Blanks are not drawn.") * bool(has_blanks),
            _("Only the commonest categories are drawn.") * is_thinned,
        )


def usual_features(model: Model) -> tuple[int, ...]:
    """The view that suits a table: it must show what the trees do, without hiding much."""
    n_features, is_small = len(model.features), len(model.data.rows) < REAL_TABLE_ROWS
    if n_features == 1 or (is_small and not (n_features == 2 and model.loss.classifies)):
        return (model.tree(1).root.rule.feature,)
    return (0, 1) if n_features == 2 else ()


def _fitted(model: Model, values: np.ndarray, rounds: Sequence[int]) -> np.ndarray:
    """(outputs, rounds, rows). With early stopping, the last of `rounds` may be the earliest."""
    rising = sorted(set(rounds))
    scores = model.ensemble.staged_scores(values, rising)[[rising.index(each) for each in rounds]]
    return model.loss.fitted(scores.swapaxes(0, 1))


def _varied(model: Model, cells: Mapping[int, np.ndarray]) -> np.ndarray:
    """A typical row, with those features running through those values."""
    values = np.repeat(typical_row(model)[:, None], len(next(iter(cells.values()))), axis=1)
    for feature, each in cells.items():
        values[feature] = each
    return values


def typical_row(model: Model) -> np.ndarray:
    """Each feature's median, or its commonest category."""
    rows, typical = sample_rows(all_rows(model), 1000), np.full(len(model.features), np.nan)
    for index, feature in enumerate(model.ensemble.features):
        values = model.data.values[index, rows]
        if len(values := np.sort(values[~np.isnan(values)])):
            is_category, middle = feature.kind is Role.CATEGORY, values[len(values) // 2]
            typical[index] = np.bincount(values.astype(np.intp)).argmax() if is_category else middle
    return typical
