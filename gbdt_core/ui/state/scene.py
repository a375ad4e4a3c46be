"""The trained model with the visitor's selection, made to fit it."""

from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

import numpy as np

from gbdt_core.explain.feature_effects import most_important
from gbdt_core.explain.fit_quality import tree_title
from gbdt_core.explain.receipts import score_name
from gbdt_core.explain.round_arithmetic import Round
from gbdt_core.explain.split_summary import Candidate, SplitSummary, candidate_at
from gbdt_core.explain.stored_numbers import TreeCheck
from gbdt_core.model.node_splits import FeatureSplits, NodeSplits
from gbdt_core.model.trained_model import Model
from gbdt_core.model.tree_nodes import Node
from gbdt_core.ui.state.session import listen
from gbdt_core.ui.state.training_progress import Progress
from gbdt_core.ui.state.visit import Visit

Value = TypeVar("Value")


class Scene:
    def __init__(self, visit: Visit, model: Model) -> None:
        self.model, view = model, visit.view
        self.visit, self.remember = visit, visit.bench.of_run
        self.number = min(max(view.tree, 1), model.n_trees)
        self.output = min(view.output, model.loss.n_outputs - 1)
        self._steady = visit.bench.steady_model(model, self.number)
        self.tree = model.tree(self.number, self.output)
        self.node = self.tree.nearest(view.node)
        self.asked_node, rows = self.node, model.data.rows if model.has_table else np.empty(0)
        while len(rows) and not self.node.n_rows:  # Another library's tree, on another table.
            self.node = self.node.parent
        place = int(np.searchsorted(rows, view.row - 1))
        is_followed = view.row - 1 in rows[place : place + 1]
        self.followed = place if is_followed else None
        self.write = model.notation

    @classmethod
    def for_page(cls, visit: Visit) -> "Scene":
        """It shows the training, and listens for clicks on rows, trees, nodes and candidates."""
        with Progress(visit.settings) as on_round:
            scene = cls(visit, visit.bench.model(visit.project, visit.settings, on_round))
        listen("row", visit.follow)
        listen("tree", visit.select_tree)
        listen("node", lambda number: visit.select_tree(visit.view.tree or 1, int(number)))
        listen("candidate", lambda place: cls.now(visit).pick(*place))
        return scene

    @classmethod
    def now(cls, visit: Visit) -> "Scene":
        """For an action, which may hold no scene of its own."""
        return cls(visit, visit.model())

    def later(self, make: Callable[..., Value], *arguments: object) -> Callable[[], Value]:
        """`make(scene, *arguments)` for a download, which Streamlit keeps. It holds no model."""
        visit = self.visit
        return lambda: make(Scene.now(visit), *arguments)

    @property
    def round(self) -> Round:
        return self.remember(Round, self._steady, self.number, self.output)

    @property
    def check(self) -> TreeCheck | None:
        """Of an opened model's tree against the table."""
        origin = self.model.origin
        return (
            self.remember(TreeCheck, self.round, origin)
            if origin and self.model.has_table
            else None
        )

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
    def split_node(self) -> Node:
        """A leaf has no winner to explain, but the split that made it has, or the one pruned."""
        return self.node.parent if self.node.is_leaf and not self.node.pruned_branch else self.node

    @cached_property
    def picked(self) -> tuple[FeatureSplits, Candidate]:
        """The candidate of `split_node` to work out, among its feature's. At first, the winner."""
        view, summary = self.visit.view, self.splits_of(self.split_node)
        feature, index = (summary.winner or summary.best or summary.candidates[0]).place
        if (chosen := self.feature_in(view.candidate_column)) is not None:
            feature, index = chosen, view.candidate
        found = self.remember(NodeSplits.of_feature, summary.splits, feature)
        return found, candidate_at(found, min(index, len(found.allowed) - 1))

    def pick(self, feature: int, index: int) -> None:
        self.visit.look(candidate_column=self.column_of(feature), candidate=max(index, 0))

    def column_of(self, feature: int) -> int:
        return self.visit.project.source.names.index(self.model.features[feature]) + 1

    def feature_in(self, column: int | None) -> int | None:
        """The view names a feature by its column's number."""
        names, features = self.visit.project.source.names, self.model.features
        is_feature = column and column <= len(names) and names[column - 1] in features
        return features.index(names[column - 1]) if column and is_feature else None

    @property
    def ranked_features(self) -> list[int]:
        return self.remember(most_important, self.model)
