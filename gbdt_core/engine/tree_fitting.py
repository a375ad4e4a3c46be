"""One whole tree: grow it, prune it, and give its leaves their values."""

from typing import NamedTuple

import numpy as np

from gbdt_core.engine.flat_trees import NODE, FlatTree
from gbdt_core.engine.grower import TreeJob, grow
from gbdt_core.engine.grower_workspace import GrowthSettings, make_workspace
from gbdt_core.engine.histograms import NARROW, WIDE
from gbdt_core.engine.leaf_values import cap_leaves, set_shrunk_steps
from gbdt_core.engine.loss import Loss, Slopes
from gbdt_core.engine.methods import Method
from gbdt_core.engine.open_leaves import ROUNDING_SHARE
from gbdt_core.engine.pruning import prune
from gbdt_core.engine.second_core import SecondCore
from gbdt_core.engine.sorted_columns import Columns
from gbdt_core.engine.split_search import SplitRules

_RAW_NODE = np.dtype((np.void, NODE.itemsize))  # Copies in one piece, not field by field.
_ALL_ONE = np.empty(0)


class TreeSettings(NamedTuple):
    method: Method
    max_depth: int
    max_leaves: int  # 0 is no limit.
    min_rows: int
    midpoint: bool
    max_step: float  # 0 is no cap.
    l2: float
    min_gain: float
    min_cover: float


def _growth_settings(settings: TreeSettings, rounding: np.ndarray) -> GrowthSettings:
    """A gain or cover that equals its limit by hand must not miss it by rounding."""
    method, min_cover = settings.method, settings.min_cover * (1 - ROUNDING_SHARE)
    least_gain = method.least_gain
    if settings.min_gain and not method.prunes:
        least_gain = settings.min_gain * (1 + ROUNDING_SHARE)
    return GrowthSettings(
        settings.max_depth,
        settings.max_leaves,
        SplitRules(settings.min_rows, method.uses_gain, settings.l2, min_cover),
        least_gain,
        settings.midpoint,
        method.or_equal,
        rounding,
        rounding.max(),
    )


class Grower:
    """Fits one tree after another in the same workspace."""

    def __init__(
        self,
        columns: Columns,
        loss: Loss,
        settings: TreeSettings,
        rounding: np.ndarray,
        fewest_rows_to_name: np.ndarray,
    ) -> None:
        self._columns, self._loss, self._settings = columns, loss, settings
        self._growth = _growth_settings(settings, rounding)
        bin_width = WIDE if settings.method.weighs_rows(loss) else NARROW
        self._work = work = make_workspace(columns, self._growth, fewest_rows_to_name, bin_width)
        self.second_core = SecondCore(columns, bin_width)
        self.leaf_of_row = work.node_of_row
        self.n_bytes = work.histograms.nbytes + work.nodes.nbytes + work.codes.nbytes
        self.n_bytes += self.second_core.handover.histogram.nbytes

    def fit(self, slopes: Slopes, output: int, sample: np.ndarray) -> FlatTree:
        """Rows outside `sample` get a leaf too, but do not shape the tree."""
        settings, work, inputs = self._settings, self._work, slopes.leaf_inputs[output]
        n_nodes, n_codes = grow(self._job(slopes.residuals[output], inputs), sample, work)
        grown, codes = work.nodes[:n_nodes], work.codes[:n_codes].copy()
        rows = work.rows[: len(sample)]
        if settings.min_gain and settings.method.prunes:
            kept = prune(grown, settings.min_gain * (1 - ROUNDING_SHARE), self.leaf_of_row)
            if len(kept) < n_nodes:
                unpruned = self._with_values(grown, rows, inputs)
                return FlatTree(self._with_values(kept, rows, inputs), codes, unpruned)
        return FlatTree(self._with_values(grown, rows, inputs), codes)

    def _job(self, residuals: np.ndarray, inputs: np.ndarray) -> TreeJob:
        weights = self._settings.method.curvatures(self._loss, inputs)
        return TreeJob(
            self._columns,
            np.ascontiguousarray(residuals, float),  # As the helper thread reads them.
            _ALL_ONE if weights is None else np.ascontiguousarray(weights, float),
            1.0 if weights is None else float(weights.min()),
            self._growth,
            self.second_core.handover,
        )

    def _with_values(self, nodes: np.ndarray, rows: np.ndarray, inputs: np.ndarray) -> np.ndarray:
        """A copy of the nodes, with leaf values in place of their mean residuals."""
        settings = self._settings
        if settings.method.uses_gain:
            set_shrunk_steps(nodes, settings.l2)
        else:
            self._loss.set_leaf_values(nodes, rows, inputs)
        if settings.max_step:
            cap_leaves(nodes, settings.max_step)
        return nodes.view(_RAW_NODE).copy().view(NODE)
