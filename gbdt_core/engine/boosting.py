"""The boosting loop, one round at a time."""

import threading
from collections.abc import Iterator

import numpy as np

from gbdt_core.engine.categories import fewest_rows_to_name
from gbdt_core.engine.columns import Columns
from gbdt_core.engine.compiling import kernel
from gbdt_core.engine.growing import Rules, grow_tree, make_workspace
from gbdt_core.engine.losses import LogLoss, Loss, Slopes
from gbdt_core.engine.sampling import draw, hold_out
from gbdt_core.engine.trees import NODE, Tree, add_leaf_values
from gbdt_core.settings import Settings

_RAW_NODE = np.dtype((np.void, NODE.itemsize))  # Copies in one piece, not field by field.
_TREE_BYTES = 400  # Python's own objects around one tree.
_CHECKPOINT_ROUNDS = 90


class Grower:
    """Fits one tree after another in the same workspace."""

    def __init__(
        self, columns: Columns, loss: Loss, rules: Rules, fewest_rows_to_name: np.ndarray
    ) -> None:
        self._columns, self._loss, self._rules = columns, loss, rules
        self._work = work = make_workspace(columns, rules.max_depth, fewest_rows_to_name)
        self.leaf_of_row = work.node_of_row
        self.n_bytes = work.histograms.nbytes + work.nodes.nbytes + work.codes.nbytes

    def fit(self, slopes: Slopes, output: int, sample: np.ndarray, others: np.ndarray) -> Tree:
        """`others` are all rows outside `sample`. They get a leaf but do not shape the tree."""
        work, residuals = self._work, slopes.residuals[output]
        n_nodes, n_codes = grow_tree(self._columns, residuals, sample, others, self._rules, work)
        nodes = work.nodes[:n_nodes]
        self._loss.set_leaf_values(nodes, work.rows[: len(sample)], slopes.leaf_inputs[output])
        return Tree(nodes.view(_RAW_NODE).copy().view(NODE), work.codes[:n_codes].copy())


class Booster:
    """A run of boosting that only ever gets longer, so every shorter model is a slice of it."""

    def __init__(
        self, columns: Columns, targets: np.ndarray, loss: Loss, settings: Settings
    ) -> None:
        self.columns, self.targets, self.loss, self._settings = columns, targets, loss, settings
        strata = targets if isinstance(loss, LogLoss) else np.zeros(len(targets))
        self.held_out = hold_out(strata.astype(np.intp), settings.validation, settings.seed)
        self.training_rows = np.flatnonzero(~self.held_out).astype(np.uint32)
        self._held_out_rows = np.flatnonzero(self.held_out).astype(np.uint32)
        self.start = loss.start(targets[self.training_rows])
        self.fewest_rows_to_name = np.array(
            [
                fewest_rows_to_name(values[self.training_rows]) if is_category else 1
                for values, is_category in zip(columns.values, columns.is_category, strict=True)
            ]
        )
        self.trees: list[Tree] = []
        self.losses: list[tuple[float, float]] = []  # Training and held-out, from f_0 on.

        self._grower = self.make_grower(settings.max_depth)
        self._scores = np.repeat(self.start[:, None], len(targets), axis=1)
        self._checkpoints: dict[int, np.ndarray] = {}
        self.n_bytes = 10 * self._scores.nbytes + self._grower.n_bytes
        # A page that was told to stop may still be finishing a round when the next one starts.
        self._lock = threading.Lock()
        self._measure()

    def rounds(self, n_rounds: int, patience: int | None) -> Iterator[int]:
        """Yield 1, 2, ... as each round becomes available, until done or out of patience."""
        watched = 1 if len(self._held_out_rows) else 0
        best = 0
        for number in range(1, n_rounds + 1):
            with self._lock:
                if number >= len(self.losses):
                    self._add_round(number)
            yield number
            if self.losses[number][watched] < self.losses[best][watched]:
                best = number
            if patience is not None and number - best >= patience:
                return

    def checkpoints(self) -> dict[int, np.ndarray]:
        """The scores after the latest round and a few earlier ones, to continue from."""
        with self._lock:
            return {**self._checkpoints, len(self.losses) - 1: self._scores.copy()}

    def sample(self, number: int) -> np.ndarray:
        """The rows that round `number` is fitted to."""
        if self._settings.subsample == 1:
            return self.training_rows
        count = max(1, round(self._settings.subsample * len(self.training_rows)))
        return draw(self.training_rows, count, self._settings.seed, number)

    def make_grower(self, max_depth: int) -> Grower:
        rounding = self.loss.rounding(self.targets, self.start)
        min_rows, midpoint = self._settings.min_samples_leaf, self._settings.threshold == "midpoint"
        rules = Rules(max_depth, min_rows, midpoint, rounding, rounding.max())
        return Grower(self.columns, self.loss, rules, self.fewest_rows_to_name)

    def _add_round(self, number: int) -> None:
        sample, others = self.sample(number), self._held_out_rows
        if sample is not self.training_rows:
            is_other = np.ones(len(self.targets), np.bool_)
            is_other[sample] = False
            others = np.flatnonzero(is_other).astype(np.uint32)
        for output in range(self.loss.n_outputs):
            tree = self._grower.fit(self._slopes, output, sample, others)
            rate = self._settings.learning_rate
            add_leaf_values(self._scores[output], tree.nodes, self._grower.leaf_of_row, rate)
            self.trees.append(tree)
            self.n_bytes += tree.nodes.nbytes + tree.codes.nbytes + _TREE_BYTES
        if number % _CHECKPOINT_ROUNDS == 0:
            self._checkpoints[number] = self._scores.copy()
            self.n_bytes += self._scores.nbytes
        self._measure()

    def _measure(self) -> None:
        self._slopes = self.loss.slopes(self.targets, self._scores)
        self.losses.append(_means(self._slopes.losses, self.training_rows, self._held_out_rows))


@kernel
def _means(losses: np.ndarray, training: np.ndarray, held_out: np.ndarray) -> tuple[float, float]:
    """The second is NaN when no row is held out."""
    training_sum = held_out_sum = 0.0
    for row in training:
        training_sum += losses[row]
    for row in held_out:
        held_out_sum += losses[row]
    return training_sum / len(training), held_out_sum / len(held_out)
