"""A trained model. It stores trees and derives everything else when asked."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from gbdt_core.digits import Notation
from gbdt_core.engine.boosting import Booster
from gbdt_core.engine.flat_trees import Forest, Tree, add_rounds, leaves_by_tree, pack
from gbdt_core.engine.losses import LogLoss, Slopes
from gbdt_core.errors import InputError, listed, quoted, warn
from gbdt_core.settings import Settings
from gbdt_core.specs import Spec
from gbdt_core.splits import NodeSplits
from gbdt_core.tables.dataset import Dataset
from gbdt_core.tables.text import cell_text

Rows: TypeAlias = pd.DataFrame | pd.Series | Mapping[str, Any] | Sequence[Mapping[str, Any]]

_REMEMBERED_ROUNDS = 2


class Model:
    """Made by `train`. Trees count from 1, and node k has the children 2k and 2k + 1.

    `output` picks one of a round's trees. It is 0 unless there are three or more classes.
    """

    def __init__(self, data: Dataset, booster: Booster, settings: Settings, n_trees: int) -> None:
        self.data, self.booster, self.settings, self.n_trees = data, booster, settings, n_trees
        self.loss = booster.loss
        self.features = [feature.name for feature in data.features]
        self.target = data.target_name
        self.classes = data.target(self.loss.name).classes
        self.class_names = data.target(self.loss.name).class_names
        self._scores: dict[int, np.ndarray] = {}
        self._slopes: dict[int, Slopes] = {}

    def __repr__(self) -> str:
        return f"<Model of {self.target!r}: {self.n_trees} trees, {self.loss.name}>"

    def predict(self, rows: Rows) -> np.ndarray:
        """Values, or class labels."""
        values, notices = self.data.encode(_as_frame(rows))
        warn(notices)
        return self.decide(self.score(values))

    def predict_proba(self, rows: Rows) -> pd.DataFrame:
        if not isinstance(self.loss, LogLoss):
            raise InputError("This model predicts numbers. Use predict, or train with log_loss.")
        frame = _as_frame(rows)
        values, notices = self.data.encode(frame)
        warn(notices)
        return pd.DataFrame(
            self.loss.probabilities(self.score(values)).T, frame.index, self.classes
        )

    def stages(self, rows: Rows | None = None, rounds: Iterable[int] | None = None) -> pd.DataFrame:
        """f_0 to f_n, or only `rounds`. With three or more classes, each has a column per class."""
        if rows is None:
            values, index = self.data.values, self.data.table.index[self.data.rows]
        else:
            frame = _as_frame(rows)
            (values, notices), index = self.data.encode(frame), frame.index
            warn(notices)
        rounds = range(self.n_trees + 1) if rounds is None else rounds
        wanted = sorted({self._check(each, "round", 0) for each in rounds})
        scores = self.staged_scores(values, wanted)
        names: Any = [f"f_{number}" for number in wanted]
        if self.classes is not None and self.loss.n_outputs > 1:
            names = pd.MultiIndex.from_product([names, list(self.classes)])
        return pd.DataFrame(scores.reshape(len(names), len(index)).T, index, names, copy=False)

    def split_table(self, tree: int = 1, node: int = 1, label: object = None) -> pd.DataFrame:
        """Every candidate of a node. `label` is the tree's class; the default is the first."""
        return NodeSplits(self, self._check(tree, "tree", 1), node, self._output_of(label)).table()

    @cached_property
    def losses(self) -> pd.DataFrame:
        """The mean loss of the training and held-out rows after each round."""
        curves = np.array(self.booster.losses[: self.n_trees + 1])
        return pd.DataFrame(curves, columns=["training", "held_out"]).rename_axis("round")

    @property
    def held_out(self) -> np.ndarray:
        """A mask over the rows of `stages()`."""
        return self.booster.held_out.copy()

    @property
    def has_held_out(self) -> bool:
        return self.booster.n_held_out > 0

    @cached_property
    def best_round(self) -> int:
        """The round with the least held-out loss, or training loss if nothing is held out."""
        return int(np.argmin(self.losses["held_out" if self.has_held_out else "training"]))

    @property
    def n_trees_used(self) -> int:
        """The rounds that predict: with early stopping, those up to the best."""
        return self.n_trees if self.settings.patience is None else self.best_round

    @cached_property
    def notation(self) -> Notation:
        return Notation() if self.class_names else Notation.for_targets(self.booster.targets)

    @cached_property
    def forest(self) -> Forest:
        return pack(self.booster.trees[: self.n_trees * self.loss.n_outputs])

    def tree(self, number: int, output: int = 0) -> Tree:
        return self.booster.trees[(number - 1) * self.loss.n_outputs + output]

    def output_name(self, output: int) -> str:
        """The class that an output scores. With two classes, that is the second."""
        return (
            self.class_names[output if self.loss.n_outputs > 1 else -1] if self.class_names else ""
        )

    def output_title(self, output: int) -> str:
        """As `output_name`, but a class such as 1 or True is given with its column."""
        name = self.output_name(output)
        is_bare = not name[:1].isalpha() or name.lower() in ("true", "false", "yes", "no")
        return f"{self.target} = {name}" if name and is_bare else name

    def score(self, values: np.ndarray) -> np.ndarray:
        """The final f of encoded rows, (outputs, rows)."""
        return self.staged_scores(values, [self.n_trees_used])[0]

    def staged_scores(self, values: np.ndarray, rounds: Sequence[int]) -> np.ndarray:
        """f of encoded rows after each of the rising `rounds`, (rounds, outputs, rows)."""
        stages = np.empty((len(rounds), self.loss.n_outputs, values.shape[1]))
        for stage, scores in zip(stages, self.running_scores(values, rounds), strict=True):
            stage[:] = scores
        return stages

    def running_scores(self, values: np.ndarray, rounds: Sequence[int]) -> Iterator[np.ndarray]:
        """As `staged_scores`, but in one array that is overwritten from round to round."""
        values, reached = np.ascontiguousarray(values), 0
        scores = np.repeat(self.booster.start[:, None], values.shape[1], axis=1)
        for number in rounds:
            add_rounds(scores, self.forest, values, self.settings.learning_rate, reached, number)
            reached = number
            yield scores

    def scores_after(self, number: int) -> np.ndarray:
        """f of the table's rows, (outputs, rows), continued from the nearest round at hand."""
        known = dict(self._scores)
        if number not in known:
            starts = {0: self.booster.start[:, None], **known, **self.booster.checkpoints()}
            reached = max(each for each in starts if each <= number)
            scores = np.empty((self.loss.n_outputs, len(self.data.rows)))
            scores[:] = starts[reached]
            if reached < number:
                rate = self.settings.learning_rate
                add_rounds(scores, self.forest, self.data.values, rate, reached, number)
            self._scores = known = dict([*known.items(), (number, scores)][-_REMEMBERED_ROUNDS:])
        return known[number]

    def slopes_before(self, tree: int) -> Slopes:
        """The latest are kept, since every panel of a page asks for the same."""
        known = self._slopes
        if tree not in known:
            slopes = self.loss.slopes(self.booster.targets, self.scores_after(tree - 1))
            self._slopes = known = {tree: slopes}
        return known[tree]

    def node_rows(self, tree: int, node: int, output: int = 0) -> np.ndarray:
        """The rows that a node was fitted to."""
        rows = self.booster.sample(tree)
        if node == 1:
            return rows
        return rows[self.tree(tree, output).passes_through(node, self.data.values)[rows]]

    def leaves_of(self, values: np.ndarray, output: int) -> np.ndarray:
        """The leaf that one encoded row reaches in each of an output's trees that are used."""
        indexes = leaves_by_tree(self.forest, np.array(values[:, None], order="C"))[:, 0]
        return self.forest.nodes[indexes[output :: self.loss.n_outputs][: self.n_trees_used]]

    def decide(self, scores: np.ndarray) -> np.ndarray:
        if isinstance(self.loss, LogLoss) and self.classes is not None:
            return self.classes[self.loss.probabilities(scores).argmax(axis=0)]
        return scores[0]

    def _check(self, number: object, called: str, lowest: int) -> int:
        return int(Spec(low=lowest, high=self.n_trees, whole=True).check(number, called))

    def _output_of(self, label: object) -> int:
        if label is None:
            return 0
        if cell_text(label) not in self.class_names:
            known = listed([quoted(name) for name in self.class_names]) or "none"
            raise InputError(f"There is no class {quoted(label)}. The model has {known}.")
        return self.class_names.index(cell_text(label)) if self.loss.n_outputs > 1 else 0


def _as_frame(rows: Rows) -> pd.DataFrame:
    if isinstance(rows, pd.DataFrame):
        return rows
    is_one_row = isinstance(rows, pd.Series) or (
        isinstance(rows, Mapping) and all(np.ndim(cell) == 0 for cell in rows.values())
    )
    given: Any = rows
    try:
        return pd.DataFrame([dict(given)] if is_one_row else given)
    except (ValueError, TypeError):
        raise InputError("Rows must be a DataFrame, a dict or a list of dicts.") from None
