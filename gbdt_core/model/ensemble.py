"""Trees that predict. It knows nothing of how they were grown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from gbdt_core.engine.flat_trees import FlatTree, Forest, Stop, add_rounds, leaves_by_tree, pack
from gbdt_core.engine.loss import Loss
from gbdt_core.engine.tree_shap import shap_values
from gbdt_core.model.tree_nodes import Node, Tree
from gbdt_core.tables.row_encoding import Feature


@dataclass(frozen=True, eq=False)
class Ensemble:
    """`values` is encoded rows, (features, rows). Scores are (outputs, rows)."""

    features: tuple[Feature, ...]
    loss: Loss
    start: np.ndarray
    rate: float
    trees: tuple[FlatTree, ...]  # Round by round, one for each output.
    # What SHAP values weigh each node by, tree after tree. None is the nodes' row counts.
    node_weights: np.ndarray | None = None

    @property
    def n_rounds(self) -> int:
        return len(self.trees) // self.loss.n_outputs

    @cached_property
    def _forest(self) -> Forest:
        return pack(self.trees)

    def tree(self, number: int, output: int = 0) -> Tree:
        return Tree(self.trees[(number - 1) * self.loss.n_outputs + output])

    def start_scores(self, n_rows: int) -> np.ndarray:
        return np.repeat(self.start[:, None], n_rows, axis=1)

    def advance(self, scores: np.ndarray, values: np.ndarray, reached: int, number: int) -> None:
        """Move `scores` from round `reached` to round `number`."""
        if reached < number:
            add_rounds(scores, self._forest, values, self.rate, reached, number)

    def running_scores(self, values: np.ndarray, rounds: Sequence[int]) -> Iterator[np.ndarray]:
        """After each of the rising `rounds`, in one array that is overwritten."""
        values, scores = np.ascontiguousarray(values), self.start_scores(values.shape[1])
        for reached, number in pairwise([0, *rounds]):
            self.advance(scores, values, reached, number)
            yield scores

    def staged_scores(self, values: np.ndarray, rounds: Sequence[int]) -> np.ndarray:
        """(rounds, outputs, rows)"""
        stages = np.empty((len(rounds), self.loss.n_outputs, values.shape[1]))
        for stage, scores in zip(stages, self.running_scores(values, rounds), strict=True):
            stage[:] = scores
        return stages

    def leaves_of(self, row: np.ndarray, output: int) -> list[Node]:
        """The leaf that one encoded row reaches in each of an output's trees."""
        places = leaves_by_tree(self._forest, np.array(row[:, None], order="C"))[:, 0]
        indexes = (places - self._forest.node_starts[:-1])[output :: self.loss.n_outputs].tolist()
        return [Node(self.tree(number, output), index) for number, index in enumerate(indexes, 1)]

    def contributions(
        self, values: np.ndarray, output: int, number: int
    ) -> tuple[float, np.ndarray]:
        """A baseline and SHAP values, (features, rows), that add up to f after round `number`."""
        forest, n_outputs = self._forest, self.loss.n_outputs
        weights = forest.nodes["n_rows"] if self.node_weights is None else self.node_weights
        trees = range(output, number * n_outputs, n_outputs)
        mean, parts = shap_values(forest, weights.astype(float), trees, values)
        parts *= self.rate
        return float(self.start[output] + self.rate * mean), parts

    def gains(self) -> np.ndarray:
        """(rounds, features): what the splits on each feature gained in each round."""
        nodes, starts, n_features = self._forest.nodes, self._forest.node_starts, len(self.features)
        rounds = np.repeat(np.arange(len(self.trees)) // self.loss.n_outputs, np.diff(starts))
        cells, size = rounds * n_features + nodes["feature"], self.n_rounds * n_features
        return np.bincount(cells, nodes["gain"], size).reshape(self.n_rounds, n_features)

    def _splits_on(self, feature: int) -> np.ndarray:
        nodes = self._forest.nodes
        return np.flatnonzero((nodes["feature"] == feature) & (nodes["stop"] == Stop.NOT_A_LEAF))

    def uses(self, feature: int) -> bool:
        return len(self._splits_on(feature)) > 0

    def thresholds(self, feature: int) -> np.ndarray:
        cuts = self._forest.nodes["threshold"][self._splits_on(feature)]
        return np.unique(cuts[np.isfinite(cuts)])

    def named_categories(self, feature: int) -> np.ndarray:
        """A mask over the feature's categories. All others go as blanks do, in every tree."""
        forest, is_named = self._forest, np.zeros(len(self.features[feature].categories), np.bool_)
        offsets = np.repeat(forest.code_starts[:-1], np.diff(forest.node_starts))
        for index in self._splits_on(feature):
            node, codes = forest.nodes[index], forest.codes[offsets[index] :]
            is_named[codes[node["left_codes"] : node["end_codes"]]] = True
        return is_named

    @cached_property
    def largest_value(self) -> float:
        return float(np.abs(self._forest.nodes["value"]).max())
