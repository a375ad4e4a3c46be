"""One whole tree: grow it, prune it, and give its leaves their values."""

from contextlib import AbstractContextManager
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gbdt_core.engine.flat_trees import NODE, FlatTree
from gbdt_core.engine.grower import grow
from gbdt_core.engine.grower_workspace import (
    LEAF_LIST,
    SAMPLE_LIST,
    GrowthSettings,
    Workspace,
    make_workspace,
)
from gbdt_core.engine.helper_turns import turn_for
from gbdt_core.engine.histograms import NARROW, WIDE
from gbdt_core.engine.leaf_values import cap_leaves, set_shrunk_steps
from gbdt_core.engine.loss import Loss, Slopes
from gbdt_core.engine.methods import Method
from gbdt_core.engine.numba_workarounds.compiling import kernel
from gbdt_core.engine.numba_workarounds.pinning import pinned
from gbdt_core.engine.open_leaves import ROUNDING_SHARE
from gbdt_core.engine.pruning import prune
from gbdt_core.engine.sorted_columns import Columns
from gbdt_core.engine.split_search import SplitRules

_RAW_NODE = np.dtype((np.void, NODE.itemsize))  # Copies in one piece, not field by field.
_ALL_ONE, _NO_CODES = np.empty(0), np.empty(0, np.int32)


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
        self._loss, self._settings = loss, settings
        bin_width = WIDE if settings.method.weighs_rows(loss) else NARROW
        growth = _growth_settings(settings, rounding)
        self._work = work = pinned(make_workspace(columns, growth, fewest_rows_to_name, bin_width))
        self._raw_nodes = work.nodes.view(_RAW_NODE)
        self._sample = self._leaf_rows = work.rows[LEAF_LIST, :0]

    @cached_property
    def turn(self) -> AbstractContextManager[None]:
        """Trees that are fitted within it may get the second core."""
        return turn_for(self._work.sharing, self._work.columns.values.size)

    def fit(self, slopes: Slopes, output: int, sample: np.ndarray) -> FlatTree:
        """Rows outside `sample` get a leaf too, but do not shape the tree."""
        settings, work, inputs = self._settings, self._work, slopes.leaf_inputs[output]
        curvatures = settings.method.curvatures(self._loss, inputs)
        curvatures = _ALL_ONE if curvatures is None else curvatures
        if sample is not self._sample:
            self._sample, self._leaf_rows = sample, work.rows[LEAF_LIST, : len(sample)]
            work.rows[SAMPLE_LIST, : len(sample)] = sample
        n_nodes, n_codes = grow(slopes.residuals[output], curvatures, len(sample), work)
        grown = self._raw_nodes[:n_nodes].copy().view(NODE)
        codes = work.codes[:n_codes].copy() if n_codes else _NO_CODES
        if settings.min_gain and settings.method.prunes:
            least_gain = settings.min_gain * (1 - ROUNDING_SHARE)
            kept = prune(grown, least_gain, work.leaf_of_mark[:n_nodes])
            if len(kept) < n_nodes:
                unpruned = self._with_values(grown, inputs)
                return FlatTree(self._with_values(kept, inputs), codes, unpruned)
        return FlatTree(self._with_values(grown, inputs), codes)

    def add_to(self, scores: np.ndarray, tree: FlatTree, rate: float) -> None:
        """Add the tree that was fitted last to its output's scores."""
        _add_marked(scores, tree.nodes, rate, self._work)

    def _with_values(self, nodes: np.ndarray, inputs: np.ndarray) -> np.ndarray:
        """Put leaf values in place of the mean residuals."""
        settings = self._settings
        if settings.method.uses_gain:
            set_shrunk_steps(nodes, settings.l2)
        else:
            self._loss.set_leaf_values(nodes, self._leaf_rows, inputs)
        if settings.max_step:
            cap_leaves(nodes, settings.max_step)
        return nodes


@kernel
def _add_marked(scores: np.ndarray, nodes: np.ndarray, rate: float, work: Workspace) -> None:
    marks, steps = work.marks, work.step_of_mark
    for mark in range(work.used.n_nodes):
        steps[mark] = rate * nodes[work.leaf_of_mark[mark]].value
    for row in range(len(marks)):
        scores[row] += steps[marks[row]]
