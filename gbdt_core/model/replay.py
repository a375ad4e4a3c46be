"""A run of boosting whose trees are given: it only works out their scores and losses on a table."""

from collections.abc import Callable

import numpy as np

from gbdt_core.engine.boosting import Booster, RunSettings
from gbdt_core.engine.tree_fitting import Grower
from gbdt_core.model.ensemble import Ensemble
from gbdt_core.tables.dataset import Dataset


class Replay(Booster):
    def __init__(
        self, data: Dataset, targets: np.ndarray, ensemble: Ensemble, settings: RunSettings
    ) -> None:
        every_row = settings._replace(start=0.0, validation=0.0, subsample=1.0)
        super().__init__(data.sorted_columns, targets, ensemble.loss, every_row)
        self._ensemble, self._values = ensemble, data.values
        self.start, self._scores = ensemble.start, ensemble.start_scores(len(targets))
        self.fewest_rows_to_name[:] = 1  # A library's split may name any category.
        self.losses.clear()
        self._measure()

    def _add_round(self, number: int, get_grower: Callable[[], Grower]) -> None:
        self._ensemble.advance(self._scores, self._values, number - 1, number)
        self._measure()
