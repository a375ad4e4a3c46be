"""`train`, and the `Trainer` that lets the app reuse work between settings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from gbdt_core.engine.boosting import Booster
from gbdt_core.engine.losses import make_loss
from gbdt_core.errors import InputError, listed, quoted, warn
from gbdt_core.limits import LOCAL, Limits
from gbdt_core.model import Model
from gbdt_core.settings import REAL_TABLE_ROWS, Settings
from gbdt_core.tables.columns import KINDS, Role
from gbdt_core.tables.dataset import Dataset, find_column
from gbdt_core.tables.table import Table

_SPARE_RUNS, _SPARE_BYTES = 4, 4 * 2**20  # Besides the newest: enough to compare four rates.


class Trainer:
    """Trains on one dataset. Fewer trees are a slice of an earlier run, and more continue it."""

    def __init__(self, data: Dataset, limits: Limits) -> None:
        self.data, self._limits = data, limits
        self._runs: dict[Settings, Booster] = {}

    def complete(self, settings: Settings) -> Settings:
        """With what this table gets in place of each setting that was left open."""
        loss = settings.loss or self.data.usual_loss
        is_real = len(self.data.rows) >= REAL_TABLE_ROWS
        threshold = settings.threshold or ("midpoint" if is_real else "observed")
        cap = make_loss(loss).usual_max_step if settings.max_step is None else settings.max_step
        return replace(settings, loss=loss, threshold=threshold, max_step=cap)

    def fit(self, settings: Settings, on_round: Callable[[int], None] | None = None) -> Model:
        settings = self.complete(settings)
        assert settings.loss
        target = self.data.target(settings.loss)
        loss = make_loss(settings.loss, len(target.class_names))
        self._limits.check_work(
            settings, len(target.values), len(self.data.features), loss.n_outputs
        )
        key = replace(settings, n_trees=1, patience=None)
        runs = dict(self._runs)
        booster = runs.pop(key, None) or Booster(
            self.data.sorted_columns, target.values, loss, settings
        )
        while len(runs) > _SPARE_RUNS or sum(run.n_bytes for run in runs.values()) > _SPARE_BYTES:
            del runs[next(iter(runs))]
        self._runs = {**runs, key: booster}
        n_trees = 0
        for n_trees in booster.rounds(settings.n_trees, settings.patience):
            if on_round:
                on_round(n_trees)
        return Model(self.data, booster, settings, n_trees)


def train(
    table: pd.DataFrame,
    target: str | None = None,
    *,
    features: Sequence[str] | None = None,
    roles: Mapping[str, str] | None = None,
    loss: str | None = Settings.loss,
    n_trees: int = Settings.n_trees,
    learning_rate: float = Settings.learning_rate,
    max_depth: int = Settings.max_depth,
    min_samples_leaf: int = Settings.min_samples_leaf,
    subsample: float = Settings.subsample,
    validation: float = Settings.validation,
    patience: int | None = Settings.patience,
    threshold: str | None = Settings.threshold,
    max_step: float | None = Settings.max_step,
    seed: int = Settings.seed,
) -> Model:
    """Train on a DataFrame, which is left as it is. docs/python.md describes the arguments."""
    settings = Settings(
        n_trees=n_trees,
        learning_rate=learning_rate,
        max_depth=max_depth,
        loss=loss,
        validation=validation,
        patience=patience,
        min_samples_leaf=min_samples_leaf,
        subsample=subsample,
        seed=seed,
        threshold=threshold,
        max_step=max_step,
    )
    if not isinstance(table, pd.DataFrame):
        raise InputError("The table must be a pandas DataFrame. read_table makes one from a file.")
    limits = LOCAL.overridden()
    limits.check_shape(*table.shape)
    settled = Table.of(table)
    columns, names = settled.columns, settled.names
    target = names[-1] if target is None else _find(names, target)
    chosen = {}
    if features is not None:
        wanted = {
            _find(names, name) for name in ([features] if isinstance(features, str) else features)
        }
        if target in wanted:
            raise InputError(f"The target {quoted(target)} cannot also be a feature.")
        chosen = {
            each.name: each.kind if each.name in wanted else Role.LEFT_OUT for each in columns
        }
    if not isinstance(roles, Mapping | None):
        raise InputError("roles must be a dict from column names to roles.")
    for name, role in (roles or {}).items():
        chosen[_find(names, name)] = feature_role(role)
    data = Dataset(settled, target, chosen)
    model = Trainer(data, limits).fit(settings)
    used = (target, *model.features)
    warn([*(each.text for each in settled.notices if each.column in used), *data.notices])
    return model


def feature_role(role: object) -> Role:
    allowed = [*KINDS, Role.LEFT_OUT]
    if role not in allowed:
        raise InputError(f"A role must be one of {listed(allowed)}, not {quoted(role)}.")
    return Role(str(role))


def _find(names: Sequence[str], wanted: object) -> str:
    place = find_column(names, wanted)
    if place is None:
        known = listed([quoted(name) for name in names], 10)
        raise InputError(f"There is no column {quoted(wanted)}. The table has {known}.")
    return names[place]
