"""The SHAP values of a sample of the table's rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gbdt_core.explain.receipts import score_name
from gbdt_core.explain.row_tables import all_rows, sample_of, sample_rows
from gbdt_core.model.trained_model import Model

_MOST_ROWS = 1000


@dataclass(frozen=True, eq=False)
class ContributionSample:
    model: Model
    output: int
    rows: np.ndarray
    baseline: float
    parts: np.ndarray  # (features, rows)

    @classmethod
    def of(cls, model: Model, output: int = 0, keep: int | None = None) -> "ContributionSample":
        """The row `keep` is in the sample."""
        rows = sample_rows(all_rows(model), _MOST_ROWS, keep)
        values = model.data.values[:, rows]
        baseline, parts = model.ensemble.contributions(values, output, model.n_trees_used)
        return cls(model, output, rows, baseline, parts)

    @property
    def subject(self) -> str:
        """What the values add to."""
        return score_name(self.model, self.output)

    @property
    def note(self) -> str:
        """Nothing if it has all rows."""
        return sample_of(len(self.rows), len(self.model.data.rows))

    @property
    def importance(self) -> pd.Series:
        """The mean size of each feature's values, largest first."""
        sizes = pd.Series(np.abs(self.parts).mean(axis=1), self.model.features)
        return sizes.sort_values(ascending=False, kind="stable")

    def cells(self, feature: int) -> np.ndarray:
        return self.model.data.values[feature, self.rows]
