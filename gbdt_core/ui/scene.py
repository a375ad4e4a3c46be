"""The trained model with the visitor's selection, made to fit it."""

import time
from collections.abc import Callable, Hashable
from functools import cached_property, partial
from typing import TypeVar

import numpy as np
import streamlit as st

from gbdt_core.engine.flat_trees import path_to
from gbdt_core.engine.grower import grow
from gbdt_core.explain.candidates import SplitSummary
from gbdt_core.explain.features import most_important
from gbdt_core.explain.rounds import Round
from gbdt_core.model import Model
from gbdt_core.settings import Settings
from gbdt_core.ui.state import Visit

Value = TypeVar("Value")

_QUIET_SECONDS, _PROGRESS_SECONDS = 0.3, 0.1


class Progress:
    """Shows long training. Streamlit stops a script only when it draws, so this also gives way."""

    def __init__(self, settings: Settings) -> None:
        self._slot, self._n_trees = st.session_state["status"], settings.n_trees
        self._due, self._is_shown = time.monotonic() + _QUIET_SECONDS, False

    def __enter__(self) -> Callable[[int], None]:
        if not getattr(grow, "signatures", True):
            self._slot.info(
                "Getting ready: the engine is compiled once, which takes a few seconds."
            )
            self._is_shown = True
        return self._on_round

    def _on_round(self, number: int) -> None:
        if time.monotonic() > self._due:
            self._slot.progress(
                number / self._n_trees, f"Training round {number:,} of {self._n_trees:,}"
            )
            self._due, self._is_shown = time.monotonic() + _PROGRESS_SECONDS, True

    def __exit__(self, kind: type | None, *_: object) -> None:
        if self._is_shown and kind is None:
            self._slot.empty()


class Scene:
    def __init__(self, visit: Visit) -> None:
        settings, view = visit.settings, visit.view
        with Progress(settings) as on_round:
            self.model: Model = visit.bench.model(visit.project, settings, on_round)
        model, self.visit = self.model, visit
        self._run_memo, self._model_memo = visit.bench.run_memo, visit.bench.model_memo
        self.number = min(max(view.tree, 1), model.n_trees)
        self.output = min(view.output, model.loss.n_outputs - 1)
        self.tree = model.tree(self.number, self.output)
        self.node = max(each for each in path_to(view.node) if self.tree.find(each) is not None)
        place = int(np.searchsorted(model.data.rows, view.row - 1))
        is_followed = view.row - 1 in model.data.rows[place : place + 1]
        self.followed = place if is_followed else None
        self.write = model.notation

    def for_model(self, name: str, key: Hashable, compute: Callable[[], Value]) -> Value:
        return self._model_memo(name, (key, self.output, self.followed), compute)

    def for_run(self, name: str, key: Hashable, compute: Callable[[], Value]) -> Value:
        """For values that stay the same when trees are added or removed."""
        return self._run_memo(name, (key, self.output), compute)

    @cached_property
    def round(self) -> Round:
        return self.for_run(
            "round", self.number, lambda: Round(self.model, self.number, self.output)
        )

    @cached_property
    def splits(self) -> SplitSummary:
        return self.splits_of(self.node)

    def splits_of(self, node: int) -> SplitSummary:
        return self.for_run(
            "splits",
            (self.number, node),
            lambda: SplitSummary(self.model, self.number, node, self.output),
        )

    @cached_property
    def followed_leaf(self) -> int | None:
        if self.followed is None:
            return None
        return int(self.tree.nodes["number"][self.round.leaves[self.followed]])

    @property
    def of_class(self) -> str:
        """Ends a heading over numbers that belong to one class."""
        return f" for {self.model.output_title(self.output)}" if self.model.class_names else ""

    @property
    def tree_title(self) -> str:
        return f"Tree {self.number}{self.of_class * (self.model.loss.n_outputs > 1)}"

    @property
    def select_node(self) -> Callable[[int], None]:
        """An action, so it holds no model."""
        return partial(self.visit.select_tree, self.number)

    def feature_in(self, column: int | None) -> int | None:
        """The view names a feature by its column's number."""
        names, features = self.visit.project.source.names, self.model.features
        is_feature = column and column <= len(names) and names[column - 1] in features
        return features.index(names[column - 1]) if column and is_feature else None

    @property
    def ranked_features(self) -> list[int]:
        return self.for_model("ranked", (), lambda: most_important(self.model))
