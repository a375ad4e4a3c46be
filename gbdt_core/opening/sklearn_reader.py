"""scikit-learn's fitted GradientBoosting and HistGradientBoosting, read from their attributes."""

from typing import Any

import numpy as np

from gbdt_core.model.origin import Origin
from gbdt_core.model.stored_trees import BEYOND_ALL, StoredTree
from gbdt_core.opening.lightgbm_reader import set_bits
from gbdt_core.opening.stored_model import StoredModel, least_rounding_to, refuse
from gbdt_core.tables.cell_texts import cell_text

LIBRARY = "scikit-learn"
_LOSSES = ("squared_error", "absolute_error", "log_loss")
_SETTINGS = {
    "learning_rate": "learning_rate", "max_depth": "max_depth", "max_leaf_nodes": "max_leaves",
    "subsample": "subsample", "l2_regularization": "l2", "min_samples_leaf": "min_samples_leaf",
}  # fmt: skip
_NEUTRAL = {
    "max_features": 1.0, "class_weight": None, "monotonic_cst": None, "interaction_cst": None,
    "ccp_alpha": 0, "min_impurity_decrease": 0, "min_samples_split": 2,
}  # fmt: skip


def read_sklearn(fitted: Any) -> StoredModel:
    parameters, n_features = fitted.get_params(), fitted.n_features_in_
    if fitted.loss not in _LOSSES:
        refuse(LIBRARY, f"loss={fitted.loss}")
    categories: list[list[str] | None] = [None] * n_features
    if uses_bins := hasattr(fitted, "_predictors"):
        start, columns = fitted._baseline_prediction, np.arange(n_features)
        if fitted.is_categorical_ is not None:  # Its trees count those features first.
            columns = np.argsort(~fitted.is_categorical_, kind="stable")
            encoder = fitted._preprocessor.named_transformers_["encoder"]
            for column, known in zip(columns, encoder.categories_, strict=False):
                categories[column] = [name for name in map(cell_text, known) if name is not None]
        trees = [_hist_tree(each, columns) for trees in fitted._predictors for each in trees]
    else:
        if fitted.init not in (None, "zero"):
            refuse(LIBRARY, f"init={type(fitted.init).__name__}")
        start = fitted._raw_predict_init(_any_row(fitted))
        trees = [_tree(each.tree_, fitted.learning_rate) for each in fitted.estimators_.ravel()]
    settings = {
        ours: float(parameters[theirs])
        for theirs, ours in _SETTINGS.items()
        if parameters.get(theirs) is not None
    }
    n_rows = int(trees[0].weight[0])
    if settings["min_samples_leaf"] < 1:  # A share of the rows.
        settings["min_samples_leaf"] = float(np.ceil(settings["min_samples_leaf"] * n_rows))
    if not settings.keys() & {"max_depth", "max_leaves"}:
        settings["max_leaves"] = max(len(tree.left) for tree in trees) // 2 + 1
    extras = [name for name, off in _NEUTRAL.items() if parameters.get(name) not in (None, off)]
    names = list(getattr(fitted, "feature_names_in_", ()))
    return StoredModel(
        Origin(LIBRARY, settings, extras=tuple(extras), n_rows=n_rows, uses_bins=uses_bins),
        "lightgbm" if uses_bins else "classic",
        fitted.loss,
        start.ravel().tolist(),
        names or [f"x{index}" for index in range(n_features)],
        categories,
        trees,
        has_names=bool(names),
        labels=np.asarray(getattr(fitted, "classes_", ())).tolist(),
    )


def _any_row(fitted: Any) -> np.ndarray:
    return np.zeros((1, fitted.n_features_in_), np.float32)


def _tree(tree: Any, rate: float) -> StoredTree:
    """It rounds a value to float32, and sends it left if that is at most a float64 threshold."""
    left, right, weight = tree.children_left, tree.children_right, tree.weighted_n_node_samples
    nearest, loss = tree.threshold.astype(np.float32), tree.impurity * weight
    above = np.where(nearest > tree.threshold, nearest, np.nextafter(nearest, np.float32(np.inf)))
    return StoredTree(
        left.copy(),
        right.copy(),
        tree.feature.copy(),
        np.minimum(least_rounding_to(above), BEYOND_ALL),
        tree.missing_go_to_left.copy(),
        rate * tree.value[:, 0, 0],
        np.where(left < 0, 0, loss - loss[left] - loss[right]),
        weight.copy(),
        weight.copy(),
    )


def _hist_tree(predictor: Any, columns: np.ndarray) -> StoredTree:
    nodes = predictor.nodes.copy()
    is_leaf = nodes["is_leaf"].astype(bool)
    of_categories = np.flatnonzero(nodes["is_categorical"].astype(bool) & ~is_leaf)
    return StoredTree(
        np.where(is_leaf, -1, nodes["left"].astype(int)),
        np.where(is_leaf, -1, nodes["right"].astype(int)),
        columns[nodes["feature_idx"]],
        np.minimum(np.nextafter(nodes["num_threshold"], np.inf), BEYOND_ALL),
        nodes["missing_go_to_left"],
        nodes["value"],
        np.where(is_leaf, 0, nodes["gain"]),
        nodes["count"],
        category_nodes=of_categories.tolist(),
        left_codes=[
            set_bits(predictor.raw_left_cat_bitsets[at])
            for at in nodes["bitset_idx"][of_categories]
        ],
    )
