"""The public `Model`: an ensemble, and beside it the fit that it came from, if there is one."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from gbdt_core.errors import InputError, warn
from gbdt_core.model.ensemble import Ensemble
from gbdt_core.model.fit import Fit
from gbdt_core.model.node_splits import NodeSplits
from gbdt_core.model.origin import Origin
from gbdt_core.model.split_criterion import criterion_of
from gbdt_core.model.tree_nodes import Node, Tree
from gbdt_core.settings import Settings
from gbdt_core.specs import Spec
from gbdt_core.tables.cell_texts import cell_text
from gbdt_core.tables.dataset import Dataset, Target
from gbdt_core.tables.row_encoding import encode_rows
from gbdt_core.tables.table_spelling import Spelling
from gbdt_core.wording.digits import Notation
from gbdt_core.wording.messages import N_, _, listed, quoted

Rows: TypeAlias = pd.DataFrame | pd.Series | Mapping[str, Any] | Sequence[Mapping[str, Any]]


class Model:
    """Made by `train` or `open_model`.

    Trees count from 1, and node k has the children 2k and 2k + 1.
    `output` picks one of a round's trees. It is 0 unless there are three or more classes.
    """

    origin: Origin | None = None  # Set if another library trained it.

    def __init__(
        self, ensemble: Ensemble, target: Target, settings: Settings, fit: Fit | None = None
    ) -> None:
        self.ensemble, self.settings, self._fit = ensemble, settings, fit
        self.loss, self.n_trees = ensemble.loss, ensemble.n_rounds
        self.method, self.criterion = settings.rules, criterion_of(settings)
        self.features = [feature.name for feature in ensemble.features]
        self.target, self.classes, self.class_names = (
            target.name,
            target.classes,
            target.class_names,
        )

    def __repr__(self) -> str:
        return f"<Model of {self.target!r}: {self.n_trees} trees, {self.loss.name}>"

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        facts = {
            _("trained by"): self.origin.library if self.origin else "GBDT Explorer",
            _("target"): self.target,
            _("loss"): _(self.loss.title),
            _("classes"): listed(self.class_names) if self.class_names else "",
            _("features"): listed(self.features, 8),
            _("rounds"): _(
                "{used:,} of {count:,} used", used=self.n_trees_used, count=self.n_trees
            ),
            _("learning rate"): f"{self.ensemble.rate:g}",
        }
        if self.has_table:
            training, held_out = self.losses.iloc[self.n_trees_used]
            facts[_(self.loss.mean_title)] = self.notation.loss(training)
            facts[_("held out")] = self.notation.loss(held_out) * self.fit.has_held_out
        shown = pd.Series({name: fact for name, fact in facts.items() if fact})
        return str(shown.to_frame().to_html(header=False))

    def predict(self, rows: Rows) -> np.ndarray:
        """Values, or class labels."""
        values, notices = self.encode(as_frame(rows))
        warn(notices)
        return self.decide(self.score(values))

    def predict_proba(self, rows: Rows) -> pd.DataFrame:
        if not self.loss.classifies:
            raise InputError(_("This model predicts numbers. Use predict, or train with log_loss."))
        frame = as_frame(rows)
        values, notices = self.encode(frame)
        warn(notices)
        chances = self.loss.probabilities(self.score(values))
        return pd.DataFrame(chances.T, frame.index, self.classes)

    def stages(self, rows: Rows | None = None, rounds: Iterable[int] | None = None) -> pd.DataFrame:
        """f_0 to f_n, or only `rounds`. With three or more classes, each has a column per class."""
        if rows is None:
            values, index = self.data.values, self.data.table.index[self.data.rows]
        else:
            frame = as_frame(rows)
            (values, notices), index = self.encode(frame), frame.index
            warn(notices)
        rounds = range(self.n_trees + 1) if rounds is None else rounds
        wanted = sorted({self._check(each, "round", 0) for each in rounds})
        scores = self.ensemble.staged_scores(values, wanted)
        names: Any = [f"f_{number}" for number in wanted]
        if self.classes is not None and self.loss.is_multiclass:
            names = pd.MultiIndex.from_product([names, list(self.classes)])
        return pd.DataFrame(scores.reshape(len(names), len(index)).T, index, names, copy=False)

    def contributions(self, rows: Rows, label: object = None) -> pd.DataFrame:
        """A SHAP value for each feature, then "baseline". Each line adds up to the f that predicts.

        `label` is the class, of three or more; the default is the first.
        """
        frame, output = as_frame(rows), self._output_of(label)
        values, notices = self.encode(frame)
        warn(notices)
        baseline, parts = self.ensemble.contributions(values, output, self.n_trees_used)
        table = pd.DataFrame(parts.T, frame.index, self.features, copy=False)
        table.insert(len(self.features), "baseline", baseline, allow_duplicates=True)
        return table

    def split_table(self, tree: int = 1, node: int = 1, label: object = None) -> pd.DataFrame:
        """Every candidate of a node. `label` is the tree's class; the default is the first."""
        number, output, found = self.find_node(tree, node, label)
        return NodeSplits(self.fit, self.settings, number, output, found).table()

    def find_node(self, tree: int, node: int, label: object) -> tuple[int, int, Node]:
        """The round, the output and the node that a caller asks for, or a refusal."""
        number, output = self._check(tree, "tree", 1), self._output_of(label)
        is_number = isinstance(node, int | np.integer) and node > 0
        found = self.tree(number, output).nearest(int(node) if is_number else 1)
        if not is_number or found.number != node:
            raise InputError(_("Tree {tree} has no node {node}.", tree=number, node=quoted(node)))
        return number, output, found

    @property
    def losses(self) -> pd.DataFrame:
        """The mean loss of the training and held-out rows after each round."""
        return self.fit.losses

    @property
    def held_out(self) -> np.ndarray:
        """A mask over the rows of `stages()`."""
        return self.fit.held_out.copy()

    @cached_property
    def best_round(self) -> int:
        """The round with the least held-out loss, or training loss if nothing is held out."""
        return int(np.argmin(self.fit.watched_losses))

    @property
    def n_trees_used(self) -> int:
        """The rounds that predict: with early stopping, those up to the best."""
        return self.n_trees if self.settings.patience is None else self.best_round

    @property
    def has_table(self) -> bool:
        return self._fit is not None

    @property
    def fit(self) -> Fit:
        if self._fit is None:
            raise InputError(_("This needs the table that the model was trained on."))
        return self._fit

    @property
    def data(self) -> Dataset:
        return self.fit.data

    @cached_property
    def notation(self) -> Notation:
        """With a link, f is not in the target's unit."""
        is_in_unit = self._fit is not None and not self.loss.fitted_symbol
        return Notation.for_targets(self.fit.targets) if is_in_unit else Notation()

    def tree(self, number: int, output: int = 0) -> Tree:
        return self.ensemble.tree(number, output)

    def encode(self, rows: pd.DataFrame) -> tuple[np.ndarray, list[str]]:
        """Rows as (features, rows), and notices about them."""
        if self._fit is None:
            return encode_rows(rows, self.ensemble.features, Spelling())
        return encode_rows(rows, self.ensemble.features, self.data.spelling, self.data.values)

    def score(self, values: np.ndarray) -> np.ndarray:
        """The final f of encoded rows, (outputs, rows)."""
        return next(self.ensemble.running_scores(values, [self.n_trees_used]))

    def decide(self, scores: np.ndarray) -> np.ndarray:
        predicted = self.loss.predicted(scores)
        return predicted if self.classes is None else self.classes[predicted]

    def leaves_of(self, row: np.ndarray, output: int) -> list[Node]:
        """The leaf that one encoded row reaches in each of an output's trees that are used."""
        return self.ensemble.leaves_of(row, output)[: self.n_trees_used]

    def output_name(self, output: int) -> str:
        """The class that an output scores. With two classes, that is the second."""
        if not self.loss.classifies:
            return ""
        return self.class_names[output if self.loss.is_multiclass else -1]

    def output_title(self, output: int) -> str:
        """As `output_name`, but a class such as 1 or True is given with its column."""
        name = self.output_name(output)
        is_bare = not name[:1].isalpha() or name.lower() in ("true", "false", "yes", "no")
        return f"{self.target} = {name}" if name and is_bare else name

    def _check(self, number: object, called: str, lowest: int) -> int:
        return int(Spec(low=lowest, high=self.n_trees, whole=True).check(number, called))

    def _output_of(self, label: object) -> int:
        if label is None:
            return 0
        if cell_text(label) not in self.class_names:
            known = listed([quoted(name) for name in self.class_names]) or _("none")
            message = N_("There is no class {label}. The model has {classes}.")
            raise InputError(_(message, label=quoted(label), classes=known))
        return self.class_names.index(cell_text(label)) if self.loss.is_multiclass else 0


def as_frame(rows: Rows) -> pd.DataFrame:
    if isinstance(rows, pd.DataFrame):
        return rows
    is_one_row = isinstance(rows, pd.Series) or (
        isinstance(rows, Mapping) and all(np.ndim(cell) == 0 for cell in rows.values())
    )
    given: Any = rows
    try:
        return pd.DataFrame([dict(given)] if is_one_row else given)
    except (ValueError, TypeError):
        raise InputError(_("Rows must be a DataFrame, a dict or a list of dicts.")) from None
