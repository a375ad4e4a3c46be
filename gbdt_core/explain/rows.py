"""Tables with a line for each row: which rows to show, and their f_0 to f_n."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gbdt_core.engine.sampling import draw
from gbdt_core.explain.rules import value_text
from gbdt_core.model import Model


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


def extent(n_shown: int, n_rows: int, how: str = "The first") -> str:
    return f"{how} {n_shown:,} of {n_rows:,} rows." if n_shown < n_rows else ""


def target_cells(model: Model, rows: np.ndarray) -> np.ndarray:
    targets = model.booster.targets[rows]
    return np.array(model.class_names)[targets.astype(int)] if model.class_names else targets


def beside(users: Mapping[str, Any], ours: Mapping[str, Any]) -> dict[str, Any]:
    """Both sets of columns. A column of the user's that has the name of one of ours is marked."""
    merged: dict[str, Any] = {}
    for name, cells in users.items():
        while name in ours or name in merged:
            name += " (table)"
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
    data, booster = model.data, model.booster
    users: dict[str, Any] = {
        model.features[feature]: [
            value_text(data.features[feature], value) for value in data.values[feature, rows]
        ]
        for feature in features
    }
    users[model.target] = target_cells(model, rows)
    ours = dict(columns)
    if model.has_held_out or (round_number and model.settings.subsample < 1):
        marks = np.full(len(data.rows), "not drawn" if round_number else "training", object)
        if round_number:
            marks[booster.sample(round_number)] = "training"
        marks = np.where(booster.held_out[rows], "held out", marks[rows])
        ours = {"use": marks, **ours} if (marks != "training").any() else ours
    return pd.DataFrame(beside(users, ours), pd.Index(data.rows[rows] + 1, name="row"))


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
        loss, targets = model.loss, model.booster.targets[rows]
        scores, fitted, residuals = np.empty((3, len(rounds), len(rows)))
        # One round at a time, since all classes of all rounds may not fit in memory.
        for place, stage in enumerate(model.running_scores(model.data.values[:, rows], rounds)):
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
    """One row's leaf in each tree and its error after each round."""
    stages = Stages.of(model, np.array([row]), list(range(model.n_trees_used + 1)), output)
    leaves = model.leaves_of(model.data.values[:, row], output)
    columns = {
        "leaf": leaves["number"].astype(int),
        "leaf value": leaves["value"],
        "f": stages.scores[1:, 0],
        "error": stages.errors[1:, 0],
    }
    return pd.DataFrame(columns, pd.RangeIndex(1, len(leaves) + 1, name="tree"))
