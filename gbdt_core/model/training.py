"""`train`, and the `Trainer` that lets the app reuse work between settings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from gbdt_core.engine.boosting import Booster, RunSettings
from gbdt_core.engine.loss_functions import LOSSES
from gbdt_core.engine.tree_fitting import TreeSettings
from gbdt_core.errors import InputError, warn
from gbdt_core.limits import LOCAL, Limits
from gbdt_core.model.ensemble import Ensemble
from gbdt_core.model.fit import Fit
from gbdt_core.model.trained_model import Model
from gbdt_core.settings import REAL_TABLE_ROWS, Settings
from gbdt_core.tables.dataset import Dataset
from gbdt_core.tables.row_encoding import find_column
from gbdt_core.tables.settled_table import Table
from gbdt_core.tables.typed_columns import KINDS, Role
from gbdt_core.wording.messages import N_, _, listed, quoted

_SPARE_RUNS, _SPARE_BYTES = 4, 4 * 2**20  # Besides the newest: enough to compare four rates.


class Trainer:
    """Trains on one dataset. Fewer trees are a slice of an earlier run, and more continue it."""

    def __init__(self, data: Dataset, limits: Limits, fold: int | None = None) -> None:
        self.data, self._limits, self._fold = data, limits, fold
        self._runs: dict[tuple[str, RunSettings], Booster] = {}

    def holding_out(self, fold: int) -> "Trainer":
        """For one fold of cross-validation. Its runs do not push out this trainer's."""
        return Trainer(self.data, self._limits, fold)

    def complete(self, settings: Settings) -> Settings:
        """With what this table gets in place of each setting that was left open."""
        settings = settings.for_method()
        loss = settings.loss or ("log_loss" if self.data.looks_like_classes else "squared_error")
        is_real = len(self.data.rows) >= REAL_TABLE_ROWS
        threshold = settings.threshold or ("midpoint" if is_real else "observed")
        cap = LOSSES[loss].usual_max_step if settings.max_step is None else settings.max_step
        return replace(settings, loss=loss, threshold=threshold, max_step=cap)

    def fit(self, settings: Settings, on_round: Callable[[int], None] | None = None) -> Model:
        settings = self.complete(settings)
        kind = LOSSES[str(settings.loss)]
        if problem := settings.rules.problem_with(kind):
            raise InputError(problem)
        target, targets = self.data.classes if kind.classifies else self.data.numbers
        loss = kind.for_classes(len(target.class_names))
        if problem := loss.problem_with(targets):
            raise InputError(problem)
        self._limits.check_work(settings, len(targets), len(self.data.features), loss.n_outputs)
        key, runs = (loss.name, run_settings(settings)._replace(fold=self._fold)), dict(self._runs)
        booster = runs.pop(key, None) or Booster(self.data.sorted_columns, targets, loss, key[1])
        while len(runs) > _SPARE_RUNS or sum(run.n_bytes for run in runs.values()) > _SPARE_BYTES:
            del runs[next(iter(runs))]
        self._runs = {**runs, key: booster}
        n_trees = 0
        for n_trees in booster.rounds(settings.n_trees, settings.patience):
            if on_round:
                on_round(n_trees)
        trees = tuple(booster.trees[: n_trees * loss.n_outputs])
        ensemble = Ensemble(self.data.features, loss, booster.start, settings.learning_rate, trees)
        return Model(ensemble, target, settings, Fit(self.data, ensemble, booster))


def run_settings(settings: Settings) -> RunSettings:
    tree = TreeSettings(
        method=settings.rules,
        max_depth=settings.max_depth or settings.depth_limit + 1,  # Then never the reason to stop.
        max_leaves=settings.max_leaves or 0,
        min_rows=settings.min_samples_leaf,
        midpoint=settings.threshold == "midpoint",
        max_step=settings.max_step or 0.0,
        l2=settings.l2 or 0.0,
        min_gain=settings.min_gain or 0.0,
        min_cover=settings.min_cover or 0.0,
    )
    return RunSettings(
        learning_rate=settings.learning_rate,
        tree=tree,
        start=settings.start,
        validation=settings.validation,
        subsample=settings.subsample,
        seed=settings.seed,
    )


def train(
    table: pd.DataFrame,
    target: str | None = None,
    *,
    features: Sequence[str] | None = None,
    roles: Mapping[str, str] | None = None,
    loss: str | None = Settings.loss,
    n_trees: int = Settings.n_trees,
    learning_rate: float = Settings.learning_rate,
    max_depth: int | None = Settings.max_depth,
    min_samples_leaf: int = Settings.min_samples_leaf,
    subsample: float = Settings.subsample,
    validation: float = Settings.validation,
    patience: int | None = Settings.patience,
    threshold: str | None = Settings.threshold,
    max_step: float | None = Settings.max_step,
    seed: int = Settings.seed,
    method: str = Settings.method,
    l2: float | None = Settings.l2,
    min_gain: float | None = Settings.min_gain,
    min_cover: float | None = Settings.min_cover,
    max_leaves: int | None = Settings.max_leaves,
    start: float | None = Settings.start,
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
        method=method,
        l2=l2,
        min_gain=min_gain,
        min_cover=min_cover,
        max_leaves=max_leaves,
        start=start,
    )
    limits = LOCAL.overridden()
    settled = settle(table, limits)
    columns, names = settled.columns, settled.names
    target = names[-1] if target is None else find_name(names, target)
    chosen = {}
    if features is not None:
        wanted = {
            find_name(names, name)
            for name in ([features] if isinstance(features, str) else features)
        }
        if target in wanted:
            raise InputError(_("The target {name} cannot also be a feature.", name=quoted(target)))
        chosen = {
            each.name: each.kind if each.name in wanted else Role.LEFT_OUT for each in columns
        }
    if not isinstance(roles, Mapping | None):
        raise InputError(_("roles must be a dict from column names to roles."))
    for name, role in (roles or {}).items():
        chosen[find_name(names, name)] = feature_role(role)
    data = Dataset(settled, target, chosen)
    model = Trainer(data, limits).fit(settings)
    used = (target, *model.features)
    warn([*(each.text for each in settled.notices if each.column in used), *data.notices])
    ignored = N_("{name} was ignored, because the method {method} has no such setting.")
    warn(_(ignored, name=name, method=quoted(method)) for name in settings.unused)
    return model


def settle(table: object, limits: Limits) -> Table:
    if not isinstance(table, pd.DataFrame):
        raise InputError(
            _("The table must be a pandas DataFrame. read_table makes one from a file.")
        )
    limits.check_shape(*table.shape)
    return Table.of(table)


def feature_role(role: object) -> Role:
    allowed = [*KINDS, Role.LEFT_OUT]
    if role not in allowed:
        raise InputError(
            _(
                "A role must be one of {roles}, not {role}.",
                roles=listed(allowed),
                role=quoted(role),
            )
        )
    return Role(str(role))


def find_name(names: Sequence[str], wanted: object) -> str:
    place = find_column(names, wanted)
    if place is None:
        known = listed([quoted(name) for name in names], 10)
        message = N_("There is no column {name}. The table has {columns}.")
        raise InputError(_(message, name=quoted(wanted), columns=known))
    return names[place]
