"""What every reader makes of a library's model, and what a project file keeps of it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from gbdt_core.engine.loss import Loss
from gbdt_core.engine.loss_functions import LOSSES, ManyClassLogLoss
from gbdt_core.engine.methods import METHODS
from gbdt_core.errors import InputError
from gbdt_core.model.ensemble import Ensemble
from gbdt_core.model.origin import Origin
from gbdt_core.model.stored_trees import StoredTree, lay_out, require, with_counts
from gbdt_core.settings import MAX_CLASSES, SPECS, Settings
from gbdt_core.tables.row_encoding import Feature
from gbdt_core.tables.typed_columns import Role
from gbdt_core.wording.messages import N_, _

MOST_TREES, MOST_NODES, MOST_FEATURES, MOST_CATEGORIES = 100_000, 5_000_000, 65_535, 100_000
_MOST_CODES = 100_000_000  # Every split of categories lists all those of its feature.
DAMAGED = N_("This model is cut off or damaged. Save it again from its library.")
OTHER_CODES = "…"  # The category of every code above those that the splits name.


@contextmanager
def reading() -> Iterator[None]:
    """What goes wrong inside counts as damage."""
    try:
        with np.errstate(all="ignore"):
            yield
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError):
        raise InputError(_(DAMAGED)) from None


def refuse(library: str, what: str) -> NoReturn:
    """`what` is in the library's own words, such as booster=dart."""
    message = N_("This {library} model uses {what}, which cannot be shown faithfully here.")
    raise InputError(_(message, library=library, what=what[:60]))


def check_size(n_trees: int = 0, n_nodes: int = 0, n_features: int = 0, n_codes: int = 0) -> None:
    for count, most, message in (
        (n_trees, MOST_TREES, N_("The model has more trees than the limit of {most:,}.")),
        (n_nodes, MOST_NODES, N_("The model has more nodes than the limit of {most:,}.")),
        (n_features, MOST_FEATURES, N_("The model has more features than the limit of {most:,}.")),
        (n_codes, MOST_CATEGORIES, N_("A feature has more categories than the limit of {most:,}.")),
    ):
        if count > most:
            raise InputError(_(message, most=most))


def code_names(trees: Sequence[StoredTree], feature: int) -> list[str]:
    """For a feature whose categories the library knew only as 0, 1, 2 and so on."""
    highest = max(
        (
            max(codes, default=0)
            for tree in trees
            for node, codes in zip(tree.category_nodes, tree.left_codes, strict=True)
            if tree.feature[node] == feature
        ),
        default=0,
    )
    check_size(n_codes=highest)
    return [*map(str, range(highest + 1)), OTHER_CODES]


def least_rounding_to(singles: np.ndarray) -> np.ndarray:
    """The least float64 that is at least that float32 once it is rounded to one."""
    below = np.nextafter(singles, np.float32(-np.inf))
    halfway = np.nan_to_num(below).astype(float) / 2 + singles.astype(float) / 2
    return np.where(halfway.astype(np.float32) == singles, halfway, np.nextafter(halfway, np.inf))


@dataclass(frozen=True, eq=False)
class StoredModel:
    """It is checked when it is made, inside `reading`."""

    origin: Origin
    method: str  # Whose rules its numbers follow.
    loss_name: str
    start: Sequence[float]  # One for each output.
    names: Sequence[str]
    categories: Sequence[Sequence[str] | None]  # By code. None for a feature of numbers.
    trees: Sequence[StoredTree]
    has_names: bool = True  # Otherwise they are made up, and columns may go by position.
    labels: Sequence[Any] = ()  # Of the classes, if the library kept them.

    def __post_init__(self) -> None:
        check_size(len(self.trees), self.n_nodes, len(self.names))
        if len(self.start) > MAX_CLASSES:
            message = N_("The model has more classes than the limit of {most:,}.")
            raise InputError(_(message, most=MAX_CLASSES))
        if not self.trees:
            raise InputError(_("The model has no trees."))
        origin, known = self.origin, (name for each in self.categories for name in each or ())
        for text in (origin.library, *origin.extras, *self.names, *known):
            str.encode(text)  # It must be text, and whole characters.
        require(len(set(self.names)) == len(self.names) == len(self.categories) > 0)
        require(len(self.start) == self.loss.n_outputs and len(self.trees) % len(self.start) == 0)
        require(len(self.labels) in (0, self.n_classes) and np.ndim(self.labels) == 1)
        require(np.abs([*self.start, *origin.settings.values()]).max() < 1e100)
        require(type(origin.best_round) is type(origin.n_rows) is int)
        require(0 <= origin.best_round <= self.ensemble.n_rounds and self.settings)

    @property
    def n_nodes(self) -> int:
        return sum(len(tree.left) for tree in self.trees)

    @property
    def n_classes(self) -> int:
        return max(len(self.start), 2) if LOSSES[self.loss_name].classifies else 0

    @cached_property
    def loss(self) -> Loss:
        if len(self.start) == self.n_classes:  # A library may give even two classes a tree each.
            return ManyClassLogLoss(self.n_classes)
        return LOSSES[self.loss_name].for_classes(self.n_classes)

    @cached_property
    def settings(self) -> Settings:
        """The nearest that our own trees can be trained with."""
        given = {**self.origin.settings, "n_trees": len(self.trees) // len(self.start)}
        held: dict[str, Any] = {
            name: min(max(value, SPECS[name].low), SPECS[name].high)
            for name, value in given.items()
        }
        if "max_leaves" in held and given.get("max_depth", np.inf) > SPECS["max_depth"].high:
            held["max_depth"] = None
        method = self.method if METHODS[self.method].takes(type(self.loss)) else "classic"
        fixed: dict[str, Any] = {"loss": self.loss_name, "threshold": "midpoint", "max_step": 0}
        return Settings(method=method, **fixed | held).for_method()

    @cached_property
    def ensemble(self) -> Ensemble:
        """Its nodes have the library's row counts, or 0 if it keeps none."""
        counts = np.array([-1 if each is None else len(each) for each in self.categories])
        check_size(n_codes=counts.max())
        listed = (tree.feature[node] for tree in self.trees for node in tree.category_nodes)
        if sum(int(counts[feature]) for feature in listed) > _MOST_CODES:
            message = N_("The model's splits name more categories than the limit of {most:,}.")
            raise InputError(_(message, most=_MOST_CODES))
        rate, or_equal = float(self.origin.settings["learning_rate"]), self.method != "xgboost"
        require(rate > 0)
        best_first = "max_leaves" in self.origin.settings
        laid = [lay_out(tree, counts, rate, or_equal, best_first) for tree in self.trees]
        features = tuple(
            Feature(name, Role.NUMBER if known is None else Role.CATEGORY, tuple(known or ()))
            for name, known in zip(self.names, self.categories, strict=True)
        )
        trees = tuple(with_counts(*each) if self.origin.n_rows else each[0] for each in laid)
        weights = np.concatenate([each[1] for each in laid])
        return Ensemble(features, self.loss, np.array(self.start, float), rate, trees, weights)

    def to_document(self) -> dict[str, Any]:
        trees = [
            {name: part.tolist() if hasattr(part, "tolist") else part for name, part in parts}
            for parts in (vars(tree).items() for tree in self.trees)
        ]
        own = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return own | {"origin": asdict(self.origin), "trees": trees}

    @classmethod
    def of_document(cls, document: dict[str, Any]) -> "StoredModel":
        with reading():
            trees = [StoredTree(**each) for each in document["trees"]]
            parts: dict[str, Any] = {"origin": Origin(**document["origin"]), "trees": trees}
            return cls(**document | parts)
