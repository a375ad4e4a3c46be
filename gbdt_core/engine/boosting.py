"""The boosting loop, one round at a time."""

import threading
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from gbdt_core.engine.category_order import fewest_rows_to_name
from gbdt_core.engine.flat_trees import FlatTree
from gbdt_core.engine.loss import Loss
from gbdt_core.engine.numba_workarounds.compiling import summing_kernel
from gbdt_core.engine.row_sampling import draw, folds, hold_out
from gbdt_core.engine.sorted_columns import Columns
from gbdt_core.engine.tree_fitting import Grower, TreeSettings

_TREE_BYTES = 400  # Python's own objects around one tree.
_CHECKPOINT_ROUNDS = 90


class RunSettings(NamedTuple):
    """All that shapes the trees. How many of them are asked for does not."""

    learning_rate: float
    tree: TreeSettings
    start: float | None  # None is the method's own.
    validation: float
    subsample: float
    seed: int
    fold: int | None = None  # Of cross-validation. It is held out in place of `validation`.


class Booster:
    """A run of boosting that only ever gets longer, so every shorter model is a slice of it."""

    def __init__(
        self, columns: Columns, targets: np.ndarray, loss: Loss, settings: RunSettings
    ) -> None:
        self.columns, self.targets, self.loss, self._settings = columns, targets, loss, settings
        strata = targets if loss.classifies else np.zeros(len(targets))
        self.held_out = hold_out(strata.astype(np.intp), settings.validation, settings.seed)
        if settings.fold is not None:
            self.held_out = folds(strata.astype(np.intp), settings.seed) == settings.fold
        self.training_rows = np.flatnonzero(~self.held_out).astype(np.uint32)
        self.n_held_out = len(targets) - len(self.training_rows)
        self.tree_settings = settings.tree
        if settings.start is None:
            self.start = settings.tree.method.start(loss, targets[self.training_rows])
        else:
            self.start = np.full(loss.n_outputs, settings.start)
        self.fewest_rows_to_name = np.array(
            [
                fewest_rows_to_name(values[self.training_rows]) if is_category else 1
                for values, is_category in zip(columns.values, columns.is_category, strict=True)
            ]
        )
        self.trees: list[FlatTree] = []
        self.losses: list[tuple[float, float]] = []  # Training and held-out, from f_0 on.

        self._scores = np.repeat(self.start[:, None], len(targets), axis=1)
        self._checkpoints: dict[int, np.ndarray] = {}
        self.n_bytes = 10 * self._scores.nbytes
        # A page that was told to stop may still be finishing a round when the next one starts.
        self._lock = threading.Lock()
        self._measure()

    def rounds(self, n_rounds: int, patience: int | None) -> Iterator[int]:
        """Yield 1, 2, ... as each round becomes available, until done or out of patience."""
        watched = 1 if self.n_held_out else 0
        # Not kept with the run, since its histograms can be far larger than the trees.
        best, get_grower = 0, cache(partial(self.make_grower, self.tree_settings))
        for number in range(1, n_rounds + 1):
            with self._lock:
                if number >= len(self.losses):
                    self._add_round(number, get_grower)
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

    def make_grower(self, settings: TreeSettings) -> Grower:
        rounding = self.loss.rounding(self.targets, self.start)
        return Grower(self.columns, self.loss, settings, rounding, self.fewest_rows_to_name)

    def _add_round(self, number: int, get_grower: Callable[[], Grower]) -> None:
        sample, grower = self.sample(number), get_grower()
        with grower.turn:
            for output in range(self.loss.n_outputs):
                tree = grower.fit(self._slopes, output, sample)
                grower.add_to(self._scores[output], tree, self._settings.learning_rate)
                self.trees.append(tree)
                self.n_bytes += tree.n_bytes + _TREE_BYTES
        if number % _CHECKPOINT_ROUNDS == 0:
            self._checkpoints[number] = self._scores.copy()
            self.n_bytes += self._scores.nbytes
        self._measure()

    def _measure(self) -> None:
        self._slopes = self.loss.slopes(self.targets, self._scores)
        self.losses.append(_means(self._slopes.losses, self.held_out, self.n_held_out))


@summing_kernel
def _means(losses: np.ndarray, held_out: np.ndarray, n_held_out: int) -> tuple[float, float]:
    """Of the training rows and of the held-out rows, which is NaN if there are none."""
    training_sum = held_out_sum = 0.0
    for row in range(len(losses)):
        training_sum += 0.0 if held_out[row] else losses[row]
        held_out_sum += losses[row] if held_out[row] else 0.0
    return training_sum / (len(losses) - n_held_out), np.divide(held_out_sum, n_held_out)
