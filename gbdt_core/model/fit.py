"""How an ensemble was grown: its rows, their samples, scores and residuals."""

from functools import cached_property

import numpy as np
import pandas as pd

from gbdt_core.engine.boosting import Booster
from gbdt_core.engine.loss import Slopes
from gbdt_core.model.ensemble import Ensemble
from gbdt_core.model.replay import Replay
from gbdt_core.model.split_criterion import Terms
from gbdt_core.model.tree_nodes import Node, Tree
from gbdt_core.tables.dataset import Dataset

_REMEMBERED_ROUNDS = 2


class Fit:
    """Rows are indexes into `data`. It stores little, and derives the rest when asked."""

    def __init__(self, data: Dataset, ensemble: Ensemble, run: Booster) -> None:
        self.data, self.ensemble, self._run = data, ensemble, run
        self.targets, self.held_out, self.training_rows = (
            run.targets,
            run.held_out,
            run.training_rows,
        )
        self.has_held_out = run.n_held_out > 0
        self.is_replay = isinstance(run, Replay)  # Another library grew the trees.
        self._scores: dict[int, np.ndarray] = {}
        self._slopes: dict[int, Slopes] = {}

    def shares_trees_with(self, other: "Fit") -> bool:
        """The two differ at most in how many rounds they have."""
        return self._run is other._run

    @cached_property
    def losses(self) -> pd.DataFrame:
        """The mean loss of the training and held-out rows after each round."""
        curves = np.array(self._run.losses[: self.ensemble.n_rounds + 1])
        return pd.DataFrame(curves, columns=["training", "held_out"]).rename_axis("round")

    @property
    def watched_losses(self) -> np.ndarray:
        """Those of the held-out rows, if there are any."""
        return self.losses["held_out" if self.has_held_out else "training"].to_numpy()

    def sample(self, number: int) -> np.ndarray:
        """The rows that round `number` is fitted to."""
        return self._run.sample(number)

    def rows_of(self, number: int, node: Node) -> np.ndarray:
        """The rows that a node of round `number` was fitted to."""
        rows = self.sample(number)
        return rows[node.is_reached_by(self.data.values)[rows]] if node.depth else rows

    def scores_after(self, number: int) -> np.ndarray:
        """f of all rows, continued from the nearest round at hand."""
        known = dict(self._scores)
        if number not in known:
            starts = {0: self.ensemble.start[:, None], **known, **self._run.checkpoints()}
            reached = max(each for each in starts if each <= number)
            scores = np.empty((self.ensemble.loss.n_outputs, len(self.targets)))
            scores[:] = starts[reached]
            self.ensemble.advance(scores, self.data.values, reached, number)
            self._scores = known = dict([*known.items(), (number, scores)][-_REMEMBERED_ROUNDS:])
        return known[number]

    def slopes_before(self, number: int) -> Slopes:
        """The latest are kept, since every panel of a page asks for the same."""
        known = self._slopes
        if number not in known:
            slopes = self.ensemble.loss.slopes(self.targets, self.scores_after(number - 1))
            self._slopes = known = {number: slopes}
        return known[number]

    def terms_before(self, number: int, output: int) -> Terms:
        """What the tree of that round and output is fitted to."""
        slopes, method = self.slopes_before(number), self._run.tree_settings.method
        curvatures = method.curvatures(self.ensemble.loss, slopes.leaf_inputs[output])
        if curvatures is None:
            curvatures = np.broadcast_to(1.0, len(self.targets))
        return Terms(slopes.residuals[output], curvatures)

    def grow(
        self, number: int, output: int, rows: np.ndarray, depth: int, max_leaves: int | None = None
    ) -> Tree:
        """The tree that round `number` would fit to those rows. It may be one past the last."""
        usual = self._run.tree_settings
        settings = usual._replace(max_depth=depth, max_leaves=max_leaves or usual.max_leaves)
        grower = self._run.make_grower(settings)
        return Tree(grower.fit(self.slopes_before(number), output, rows.astype(np.uint32)))

    def sorted_rows(self, feature: int) -> np.ndarray:
        """By rising value, blanks last."""
        return self._run.columns.order[feature]

    def fewest_rows_to_name(self, feature: int) -> int:
        """A category with fewer rows in a node is rare there, and goes as a blank does."""
        return int(self._run.fewest_rows_to_name[feature])
