"""Our settings in each library's words, and beside them what that library cannot repeat."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from gbdt_core.engine.loss import LeafRule
from gbdt_core.engine.methods import METHODS
from gbdt_core.model.trained_model import Model
from gbdt_core.model.tree_nodes import Node
from gbdt_core.tables.typed_columns import Role
from gbdt_core.wording.messages import N_

_MOST_BINS = 20_000  # With more, a library's histograms make it crawl.
_FURTHEST_LOG_ODDS = 8  # XGBoost takes the start as a probability, in float32.

NO_TREES = N_("The best round is 0, but {library} needs at least one tree.")
DRAWS = N_("{library} draws other rows for each round's subsample.")
NO_DRAWS = N_("This estimator cannot draw a subsample, so it fits every round to all rows.")
MEDIANS = N_("For absolute error, {library} takes medians and signs in its own way.")
CATEGORIES = N_("{library} has its own rules for grouping categories, and for rare ones.")
ONE_HOT = N_(
    "Each category becomes a column of its own, so a split can set only one of them apart."
)
BINS = N_("{library} groups a feature's many values into bins, and tries only the bins' edges.")
SHORT_NUMBERS = N_("{library} keeps about 7 digits of a feature, which makes some values equal.")
TINY_GAINS = N_("XGBoost makes no split that gains under 0.000001, and this model has some.")
CURVATURE = N_(
    "For classes, {library} weighs rows by p(1 − p) when it chooses a split. "
    "The classic method does not."
)
CLASS_CURVATURE = N_("With three or more classes, {library} scales h by another factor.")
CAP = N_("Some leaves here are capped, and {library} has no cap that works in the same way.")
START = N_("{library} does not start from the chosen starting value.")
PRUNING = N_("This model grows a tree and then prunes it by γ. Here {library} stops at once.")
NO_GAMMA = N_("This estimator has no γ, and its least cover is always 0.001.")
NO_ROW_LIMIT = N_("XGBoost can limit a leaf's cover, but not its rows.")
SKIPPED_FEATURES = N_(
    "Where λ or γ leaves a feature no split of a node, LightGBM does not try it further down."
)
LONE_LEAVES = N_("Some trees here are a single leaf, and {library} gives such a leaf no value.")
ESTIMATED_ROWS = N_(
    "For classes, LightGBM estimates a leaf's rows from its cover, so it may allow other splits."
)


class Setup(ABC):
    """How one library comes closest to a model."""

    library: str
    package: str  # For pip.
    module: str
    stem: str  # Of its estimators' names.
    most_categories: int | None = None  # The script makes the rarest of any more blank.
    starts_at_zero = False  # That is the only start that can be chosen there.
    needs_plain_names = False
    needs_complete_numbers = False  # It takes neither categories nor blanks.

    def __init__(self, model: Model) -> None:
        self.model, self.settings, self.loss = model, model.settings, model.loss
        self.method = model.method
        self.n_rounds = max(model.n_trees_used, 1)
        self.is_category = np.array([each.kind is Role.CATEGORY for each in model.data.features])

    @property
    def estimator(self) -> str:
        return self.stem + ("Classifier" if self.loss.classifies else "Regressor")

    @property
    def shift(self) -> float:
        """What the script takes off the target and adds back, to move a start of 0."""
        return (
            (self.settings.start or 0.0)
            if self.starts_at_zero and not self.loss.classifies
            else 0.0
        )

    @abstractmethod
    def parameters(self) -> dict[str, Any]: ...

    @abstractmethod
    def _own_differences(self) -> Iterator[tuple[str, object]]:
        """Messages, each with whether it applies."""

    def differences(self) -> list[str]:
        """Untranslated messages on why its trees may differ. They have the field `library`."""
        found = [(NO_TREES, not self.model.n_trees_used), *self._own_differences()]
        return [message for message, applies in found if applies]

    @cached_property
    def _distinct(self) -> list[np.ndarray]:
        """Each feature's values among the training rows. A blank is one of them."""
        return [np.unique(cells[self.model.fit.training_rows]) for cells in self.model.data.values]

    @property
    def _numbers(self) -> list[np.ndarray]:
        return [self._distinct[feature] for feature in np.flatnonzero(~self.is_category)]

    @property
    def _most_values(self) -> int:
        return max(map(len, self._numbers), default=0)

    @property
    def _has_groupings(self) -> bool:
        """Two categories can be split in only one way."""
        return any(len(self._distinct[each]) > 2 for each in np.flatnonzero(self.is_category))

    def _loses_digits(self, least_gap: float = 0) -> bool:
        """In float32. The script counts dates in days."""
        for feature in np.flatnonzero(~self.is_category):
            unit = 86_400 if self.model.data.features[feature].kind is Role.DATE else 1
            with np.errstate(over="ignore", invalid="ignore"):
                gaps = np.diff((self._distinct[feature] / unit).astype(np.float32))
            if (gaps <= least_gap).any():
                return True
        return False

    @property
    def _roots(self) -> Iterator[Node]:
        for number in range(1, self.model.n_trees_used + 1):
            yield from (self.model.tree(number, each).root for each in range(self.loss.n_outputs))

    @property
    def _has_lone_leaves(self) -> bool:
        noise = 1000 * self.model.notation.noise
        return any(root.is_leaf and abs(root.value) > noise for root in self._roots)

    @property
    def _fewest_rows(self) -> int:
        """Where each row has the cover 1, a least cover is a least number of rows."""
        cover = 0 if self.loss.classifies else self.settings.min_cover or 0
        return max(self.settings.min_samples_leaf, math.ceil(cover))

    @property
    def _is_capped(self) -> bool:
        cap = self.settings.max_step
        return bool(cap and self.model.ensemble.largest_value >= cap)

    @property
    def _takes_medians(self) -> bool:
        return self.loss.leaf_rule is LeafRule.MEDIAN

    @property
    def _prunes(self) -> bool:
        return self.method.prunes and bool(self.settings.min_gain)

    def _second_order_differences(self) -> Iterator[tuple[str, object]]:
        yield MEDIANS, self._takes_medians
        yield CURVATURE, self.loss.classifies and not self.method.uses_gain
        is_foreign = self.method.uses_gain and self.method.title != self.library
        yield CLASS_CURVATURE, is_foreign and self.loss.is_multiclass

    def _draws(self, **more: object) -> dict[str, Any]:
        share = self.settings.subsample
        return {"subsample": share, **more} if share < 1 else {}

    @property
    def _seed(self) -> dict[str, int]:
        return {"random_state": self.settings.seed % 2**31}


class XGBoost(Setup):
    library, package, module, stem = "XGBoost", "xgboost", "xgboost", "XGB"
    needs_plain_names = True

    @property
    def _start(self) -> np.ndarray:
        limit = _FURTHEST_LOG_ODDS if self.loss.classifies else np.inf
        return self.model.ensemble.start.clip(-limit, limit)

    @property
    def _runs_out_of_leaves(self) -> bool:
        depth, leaves = self.settings.max_depth, self.settings.max_leaves
        return bool(leaves and (depth is None or leaves < 2**depth))

    @property
    def _is_exact(self) -> bool:
        """Its exact method has no categories, cannot grow the best leaf first, and prunes."""
        stops_at_once = self.settings.min_gain and not self._prunes
        return not (self.is_category.any() or self._runs_out_of_leaves or stops_at_once)

    def parameters(self) -> dict[str, Any]:
        settings = self.settings
        chosen: dict[str, Any] = {
            **self.loss.in_libraries[self.library],
            "n_estimators": self.n_rounds,
            "learning_rate": settings.learning_rate,
            "max_depth": settings.max_depth or 0,
            "reg_lambda": settings.l2 or 0,
            "gamma": settings.min_gain or 0,
            "min_child_weight": (settings.min_cover or 0)
            if self.loss.classifies
            else self._fewest_rows,
            "tree_method": "exact" if self._is_exact else "hist",
        }
        if not self._is_exact:
            chosen["max_bin"] = min(max(2 * self._most_values, 256), 2 * _MOST_BINS)
        if self._runs_out_of_leaves:
            chosen |= {"max_leaves": settings.max_leaves, "grow_policy": "lossguide"}
        if self.is_category.any():
            chosen |= {"enable_categorical": True, "max_cat_to_onehot": 1}
        if self._is_capped:
            chosen["max_delta_step"] = settings.max_step
        if settings.start is not None:
            chosen["base_score"] = float(self.loss.fitted(self._start[:, None])[0, 0])
        return chosen | self._draws(**self._seed)

    def _own_differences(self) -> Iterator[tuple[str, object]]:
        yield from self._second_order_differences()
        yield CATEGORIES, self._has_groupings
        yield DRAWS, self.settings.subsample < 1
        yield CAP, self._is_capped
        yield START, self.settings.start not in (None, self._start[0])
        yield PRUNING, self._prunes and not self._is_exact
        yield NO_ROW_LIMIT, self.loss.classifies and self.settings.min_samples_leaf > 1
        yield BINS, not self._is_exact and self._most_values > _MOST_BINS
        yield SHORT_NUMBERS, self._loses_digits()
        gains = (node.gain for root in self._roots for node in root.subtree if not node.is_leaf)
        yield TINY_GAINS, any(gain <= METHODS["xgboost"].least_gain for gain in gains)


class LightGBM(Setup):
    library, package, module, stem = "LightGBM", "lightgbm", "lightgbm", "LGBM"
    needs_plain_names = starts_at_zero = True

    def parameters(self) -> dict[str, Any]:
        settings = self.settings
        chosen: dict[str, Any] = {
            **self.loss.in_libraries[self.library],
            "n_estimators": self.n_rounds,
            "learning_rate": settings.learning_rate,
            "max_depth": settings.max_depth or -1,
            "num_leaves": settings.max_leaves or 2 ** (settings.max_depth or 1),
            "reg_lambda": settings.l2 or 0,
            "min_split_gain": settings.min_gain or 0,
            "min_child_samples": self._fewest_rows,
            "min_child_weight": (settings.min_cover or 0) if self.loss.classifies else 0,
            "max_bin": min(max(self._most_values, 253), _MOST_BINS) + 2,  # Zero and blank get one.
            "min_data_in_bin": 1,
            "feature_pre_filter": False,
        }
        if self.is_category.any():
            chosen |= {"cat_l2": 0, "cat_smooth": 1, "min_data_per_group": 1}
        if self._is_capped:
            chosen["max_delta_step"] = settings.max_step
        if settings.start is not None:
            chosen["boost_from_average"] = False
        return chosen | self._draws(subsample_freq=1, **self._seed) | {"verbose": -1}

    def _own_differences(self) -> Iterator[tuple[str, object]]:
        loss, settings = self.loss, self.settings
        yield from self._second_order_differences()
        yield CATEGORIES, self._has_groupings
        yield DRAWS, settings.subsample < 1
        yield CAP, self._is_capped
        yield PRUNING, self._prunes
        yield SKIPPED_FEATURES, (settings.l2 or settings.min_gain) and settings.depth_limit > 1
        yield LONE_LEAVES, self._has_lone_leaves
        yield ESTIMATED_ROWS, loss.classifies
        yield START, loss.classifies and not loss.is_multiclass and settings.start
        yield BINS, self._most_values > _MOST_BINS


class ScikitLearn(Setup):
    library, package, module = "scikit-learn", "scikit-learn", "sklearn.ensemble"

    def _shape(self) -> dict[str, Any]:
        settings = self.settings
        return {
            **self.loss.in_libraries[self.library],
            "learning_rate": settings.learning_rate,
            "max_depth": settings.max_depth,
            "max_leaf_nodes": settings.max_leaves,
            "min_samples_leaf": self._fewest_rows,
        }


class ClassicScikitLearn(ScikitLearn):
    stem, most_categories = "GradientBoosting", 50
    needs_complete_numbers = starts_at_zero = True

    def parameters(self) -> dict[str, Any]:
        start = {} if self.settings.start is None else {"init": "zero"}
        return {"n_estimators": self.n_rounds} | self._shape() | start | self._draws() | self._seed

    def _own_differences(self) -> Iterator[tuple[str, object]]:
        loss = self.loss
        yield MEDIANS, self._takes_medians
        yield ONE_HOT, self._has_groupings
        yield DRAWS, self.settings.subsample < 1
        yield CAP, self._is_capped
        yield START, loss.classifies and not loss.is_multiclass and self.settings.start
        yield SHORT_NUMBERS, self._loses_digits(1e-7)


class SecondOrderScikitLearn(ScikitLearn):
    stem, most_categories = "HistGradientBoosting", 255

    def parameters(self) -> dict[str, Any]:
        own = {"l2_regularization": self.settings.l2 or 0, "early_stopping": False}
        return {"max_iter": self.n_rounds} | self._shape() | own | self._seed

    def _own_differences(self) -> Iterator[tuple[str, object]]:
        settings = self.settings
        yield from self._second_order_differences()
        yield CATEGORIES, self.is_category.any()  # It ignores one with little cover in a node.
        yield LONE_LEAVES, self._has_lone_leaves
        yield NO_DRAWS, settings.subsample < 1
        yield CAP, self._is_capped
        yield START, settings.start is not None
        yield NO_GAMMA, settings.min_gain or (self.loss.classifies and settings.min_cover != 0.001)
        yield BINS, self._most_values > 255


def setup_for(model: Model, library: str) -> Setup:
    uses_gain = model.method.uses_gain
    kinds = XGBoost, LightGBM, SecondOrderScikitLearn if uses_gain else ClassicScikitLearn
    return {kind.library: kind for kind in kinds}[library](model)
