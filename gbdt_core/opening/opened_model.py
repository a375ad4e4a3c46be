"""`open_model`: a library's trees as a `Model`, alone or on a table."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from gbdt_core.engine.methods import LightGBM, Method
from gbdt_core.errors import InputError, warn
from gbdt_core.limits import LOCAL
from gbdt_core.model.ensemble import Ensemble
from gbdt_core.model.fit import Fit
from gbdt_core.model.replay import Replay
from gbdt_core.model.stored_trees import on_table
from gbdt_core.model.trained_model import Model
from gbdt_core.model.training import find_name, run_settings, settle
from gbdt_core.opening import sklearn_reader
from gbdt_core.opening.column_matching import encode_for, matched_columns, places_by_name
from gbdt_core.opening.model_sources import read_model
from gbdt_core.opening.stored_model import StoredModel
from gbdt_core.settings import SPECS
from gbdt_core.tables.cell_texts import cell_text, column_text
from gbdt_core.tables.dataset import Dataset, Target
from gbdt_core.tables.row_encoding import loose_key
from gbdt_core.tables.settled_table import Table
from gbdt_core.tables.table_spelling import Spelling
from gbdt_core.tables.typed_columns import Role
from gbdt_core.wording.messages import N_, _, listed, quoted

UNNAMED_TARGET = "target"  # No library keeps its name.


class _HistRules(LightGBM):
    """scikit-learn's HistGradientBoosting takes h as it is."""

    class_factor = Method.class_factor


def _rules(stored: StoredModel) -> Method:
    rules = stored.settings.rules
    is_hist = stored.origin.library == sklearn_reader.LIBRARY and rules.uses_gain
    return _HistRules() if is_hist else rules


def _own_target(stored: StoredModel, name: str) -> Target:
    if not stored.n_classes:
        return Target(name)
    labels = pd.Series(stored.labels or range(stored.n_classes)).to_numpy()
    return Target(name, labels, tuple(cell_text(label) or "" for label in labels))


def feature_columns(stored: StoredModel, table: Table, target: str) -> list[str]:
    names = [name for name in table.names if name != target]
    return [names[place] for place in matched_columns(stored, names)]


def roles_for(stored: StoredModel, table: Table, target: str) -> dict[str, Role]:
    kinds = {column.name: column.kind for column in table.columns}
    pairs = zip(feature_columns(stored, table, target), stored.categories, strict=True)
    used = {name: kinds[name] if known is None else Role.CATEGORY for name, known in pairs}
    return {name: used.get(name, Role.LEFT_OUT) for name in table.names if name != target}


class MatchedData(Dataset):
    """With the model's features, in its order and with its category codes."""

    def __init__(self, stored: StoredModel, table: Table, target: str) -> None:
        super().__init__(table, target, roles_for(stored, table, target))
        self.stored, names = stored, feature_columns(stored, table, target)
        pairs = zip(stored.ensemble.features, names, strict=True)
        self.features = tuple(replace(feature, name=name) for feature, name in pairs)
        cells = table.frame.iloc[:, [table.names.index(name) for name in names]]
        values, notices = encode_for(stored, cells, table.spelling)
        self.values = np.ascontiguousarray(values[:, self.rows])
        self.target, self.targets = self._targets(target, table)
        self.notices = list(dict.fromkeys([*self.notices, *notices]))

    def _targets(self, name: str, table: Table) -> tuple[Target, np.ndarray]:
        """A file numbers its classes. Other labels are taken in sorted order, as libraries do."""
        if not self.stored.n_classes:
            return self.numbers
        own = _own_target(self.stored, name)
        texts = column_text(table.frame.iloc[self.rows, table.names.index(name)]).to_pandas()
        code_of = {loose_key(label.strip()): code for code, label in enumerate(own.class_names)}
        exact = {label: code for code, label in enumerate(own.class_names)}
        codes = {each: exact.get(each, code_of.get(loose_key(each.strip()))) for each in set(texts)}
        if None not in codes.values():
            return own, texts.map(codes).to_numpy(float)
        if not self.stored.labels and len(codes) == self.stored.n_classes:
            return self.classes
        message = N_("The target {name} does not have the model's classes, {classes}.")
        known = listed([quoted(label) for label in own.class_names])
        raise InputError(_(message, name=quoted(name), classes=known))

    @cached_property
    def ensemble(self) -> Ensemble:
        """Its nodes count this table's rows."""
        stored, has_blanks = self.stored.ensemble, np.isnan(self.values).any(axis=1)
        trees = tuple(on_table(tree, self.values, has_blanks) for tree in stored.trees)
        return replace(stored, features=self.features, trees=trees)

    @cached_property
    def replay(self) -> Replay:
        settings = run_settings(self.stored.settings)
        settings = settings._replace(tree=settings.tree._replace(method=_rules(self.stored)))
        return Replay(self, self.targets, self.ensemble, settings)


def likely_target(stored: StoredModel, table: Table) -> str:
    """Of the columns that are no features, the one that the model predicts best."""
    places = places_by_name(stored, table.names)
    if None in places:
        feature_columns(stored, table, "" if stored.has_names else table.names[-1])
        return table.names[-1]
    others = [name for place, name in enumerate(table.names) if place not in places]
    if len(others) == 1:
        return others[0]
    values = encode_for(stored, table.frame, table.spelling)[0]
    scores, losses = next(stored.ensemble.running_scores(values, [stored.ensemble.n_rounds])), {}
    for name in others:
        with suppress(InputError):
            data = MatchedData(stored, table, name)
            losses[name] = stored.loss.slopes(data.targets, scores[:, data.rows]).losses.mean()
    if not losses:
        raise InputError(_("The table has no column that could be the model's target."))
    return min(losses, key=losses.__getitem__)


class OpenedModel(Model):
    def __init__(
        self, stored: StoredModel, data: MatchedData | None, n_rounds: int | None = None
    ) -> None:
        """It is cut short after `n_rounds`. The most that a setting can be stands for all."""
        whole, fit = data.ensemble if data else stored.ensemble, None
        if n_rounds is None or n_rounds == SPECS["n_trees"].high:
            n_rounds = whole.n_rounds
        ensemble = replace(whole, trees=whole.trees[: n_rounds * whole.loss.n_outputs])
        if data:
            list(data.replay.rounds(ensemble.n_rounds, None))
            fit = Fit(data, ensemble, data.replay)
        target = data.target if data else _own_target(stored, UNNAMED_TARGET)
        settings = replace(stored.settings, n_trees=min(n_rounds, stored.settings.n_trees))
        super().__init__(ensemble, target, settings, fit)
        self.stored, self.origin, self.method = stored, stored.origin, _rules(stored)

    @cached_property
    def best_round(self) -> int:
        """The library's, if it stopped early. Otherwise the last."""
        return min(self.stored.origin.best_round or self.n_trees, self.n_trees)

    @property
    def n_trees_used(self) -> int:
        return self.best_round

    def encode(self, rows: pd.DataFrame) -> tuple[np.ndarray, list[str]]:
        if not self.stored.has_names and set(self.features) <= set(rows.columns):
            rows = rows[self.features]
        return encode_for(self.stored, rows, self.data.spelling if self.has_table else Spelling())


def open_model(source: Any, table: pd.DataFrame | None = None, target: str | None = None) -> Model:
    """Open a model of XGBoost, LightGBM or scikit-learn. docs/opening.md describes it."""
    limits = LOCAL.overridden()
    stored = read_model(source, limits)
    if table is None:
        if target is not None:
            raise InputError(_("A target needs a table."))
        return OpenedModel(stored, None)
    settled = settle(table, limits)
    name = likely_target(stored, settled) if target is None else find_name(settled.names, target)
    data = MatchedData(stored, settled, name)
    warn(data.notices)
    return OpenedModel(stored, data)
