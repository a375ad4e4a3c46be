"""Tables with a line for each row: which rows to show, and their f_0 to f_n."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gbdt_core.engine.row_sampling import draw
from gbdt_core.explain.rule_wording import value_text
from gbdt_core.model.trained_model import Model
from gbdt_core.wording.messages import _


def sample_rows(rows: np.ndarray, most: int, keep: int | None = None) -> np.ndarray:
    """The same sample every time, which includes `keep` if that is one of the rows."""
    if len(rows) <= most:
        return rows
    chosen = draw(rows.astype(np.uint32), most, 0, 0).astype(np.intp)
    if keep is not None and keep not in chosen and keep in rows:
        chosen = np.sort(np.r_[chosen[1:], keep])
    return chosen


def first_rows(rows: np.ndarray, most: int, keep: int | None = None) -> np.ndarray:
    if keep is not None and keep in rows[most:]:
        return np.r_[keep, rows[: most - 1]]
    return rows[:most]


def all_rows(model: Model) -> np.ndarray:
    return np.arange(len(model.data.rows))


def spread_rounds(n_trees: int, most: int) -> list[int]:
    """All rounds from 0, or `most` of them that are closer at the start, where f moves fast."""
    if n_trees < most:
        return list(range(n_trees + 1))
    steps = np.arange(most)
    return (
        (steps + np.rint((n_trees + 1 - most) * (steps / (most - 1)) ** (3 if most > 5 else 2)))
        .astype(int)
        .tolist()
    )


def first_of(n_shown: int, n_rows: int) -> str:
    """Nothing if all are shown."""
    return _("The first {shown:,} of {count:,} rows.", shown=n_shown, count=n_rows) * (
        n_shown < n_rows
    )


def sample_of(n_shown: int, n_rows: int) -> str:
    return _("A sample of {shown:,} of {count:,} rows.", shown=n_shown, count=n_rows) * (
        n_shown < n_rows
    )


def target_cells(model: Model, rows: np.ndarray) -> np.ndarray:
    targets = model.fit.targets[rows]
    return np.array(model.class_names)[targets.astype(int)] if model.loss.classifies else targets


def beside(users: Mapping[str, Any], ours: Mapping[str, Any]) -> dict[str, Any]:
    """Both sets of columns. A column of the user's that has the name of one of ours is marked."""
    merged: dict[str, Any] = {}
    for name, cells in users.items():
        while name in ours or name in merged:
            name = _("{column} (table)", column=name)
        merged[name] = cells
    return merged | dict(ours)


def row_table(
    model: Model,
    rows: np.ndarray,
    columns: Mapping[str, Any],
    features: Sequence[int] = (),
    round_number: int | None = None,
) -> pd.DataFrame:
    """Indexed by the row's number in the table. Rows that the round does not fit are marked."""
    data, fit = model.data, model.fit
    users: dict[str, Any] = {
        model.features[feature]: [
            value_text(data.features[feature], value) for value in data.values[feature, rows]
        ]
        for feature in features
    }
    users[model.target] = target_cells(model, rows)
    ours = dict(columns)
    is_fitted = np.zeros(len(data.rows), np.bool_)
    is_fitted[fit.sample(round_number) if round_number else fit.training_rows] = True
    if not is_fitted[rows].all():
        others = np.where(fit.held_out[rows], _("held out"), _("not drawn"))
        ours = {_("use"): np.where(is_fitted[rows], _("training"), others).astype(object), **ours}
    return pd.DataFrame(beside(users, ours), pd.Index(data.rows[rows] + 1, name=_("row")))


@dataclass(frozen=True)
class Stages:
    """Some rows after some rounds. Arrays are (rounds, rows)."""

    model: Model
    rows: np.ndarray
    rounds: list[int]
    scores: np.ndarray
    fitted: np.ndarray
    residuals: np.ndarray
    observed: np.ndarray  # (rows,)

    @classmethod
    def of(cls, model: Model, rows: np.ndarray, rounds: list[int], output: int) -> "Stages":
        loss, targets = model.loss, model.fit.targets[rows]
        scores, fitted, residuals = np.empty((3, len(rounds), len(rows)))
        # One round at a time, since all classes of all rounds may not fit in memory.
        for place, stage in enumerate(
            model.ensemble.running_scores(model.data.values[:, rows], rounds)
        ):
            scores[place], fitted[place] = stage[output], loss.fitted(stage)[output]
            residuals[place] = loss.slopes(targets, stage).residuals[output]
        return cls(model, rows, rounds, scores, fitted, residuals, loss.observed(targets, output))

    @property
    def errors(self) -> np.ndarray:
        return self.observed - self.fitted

    def columns(self, show: str) -> dict[str, np.ndarray]:
        """`show` is "f", "p" or "res". The residual of round m + 1 is the one that f_m leaves."""
        cells = {"f": self.scores, "p": self.fitted, "res": self.residuals}[show]
        names = [f"{show}_{number + (show == 'res')}" for number in self.rounds]
        return dict(zip(names, cells, strict=True))

    def table(self, show: str = "f", suffix: str = "") -> pd.DataFrame:
        columns = {name + suffix: cells for name, cells in self.columns(show).items()}
        return row_table(self.model, self.rows, columns)


def trail(model: Model, row: int, output: int) -> pd.DataFrame:
    """One row's leaf in each tree, and its f and its error after each round."""
    stages = Stages.of(model, np.array([row]), list(range(model.n_trees_used + 1)), output)
    leaves = model.leaves_of(model.data.values[:, row], output)
    columns = {
        _("leaf"): [leaf.number for leaf in leaves],
        _("leaf value"): [leaf.value for leaf in leaves],
        "f": stages.scores[1:, 0],
        _("error"): stages.errors[1:, 0],
    }
    return pd.DataFrame(columns, pd.RangeIndex(1, len(leaves) + 1, name=_("tree")))
