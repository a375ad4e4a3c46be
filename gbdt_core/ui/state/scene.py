"""The trained model with the visitor's selection, made to fit it."""

from collections.abc import Callable
from functools import partial

import numpy as np

from gbdt_core.explain.feature_effects import most_important
from gbdt_core.explain.fit_quality import tree_title
from gbdt_core.explain.receipts import score_name
from gbdt_core.explain.round_arithmetic import Round
from gbdt_core.explain.split_summary import SplitSummary
from gbdt_core.model.trained_model import Model
from gbdt_core.model.tree_nodes import Node
from gbdt_core.ui.state.training_progress import Progress
from gbdt_core.ui.state.visit import Visit


class Scene:
    def __init__(self, visit: Visit) -> None:
        settings, view = visit.settings, visit.view
        with Progress(settings) as on_round:
            self.model: Model = visit.bench.model(visit.project, settings, on_round)
        model, self.visit, self.remember = self.model, visit, visit.bench.of_run
        self.number = min(max(view.tree, 1), model.n_trees)
        self.output = min(view.output, model.loss.n_outputs - 1)
        self._steady = visit.bench.steady_model(model, self.number)
        self.tree = model.tree(self.number, self.output)
        self.node = self.tree.nearest(view.node)
        place = int(np.searchsorted(model.data.rows, view.row - 1))
        is_followed = view.row - 1 in model.data.rows[place : place + 1]
        self.followed = place if is_followed else None
        self.write = model.notation

    @property
    def round(self) -> Round:
        return self.remember(Round, self._steady, self.number, self.output)

    def splits_of(self, node: Node) -> SplitSummary:
        return self.remember(SplitSummary, self._steady, self.number, node.number, self.output)

    @property
    def followed_leaf(self) -> Node | None:
        row = self.followed
        return None if row is None else self.tree.leaf_of(self.model.data.values[:, row])

    @property
    def score_name(self) -> str:
        return score_name(self.model, self.output)

    @property
    def tree_title(self) -> str:
        return tree_title(self.model, self.number, self.output)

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
        return self.remember(most_important, self.model)
