"""XGBoost's saved model, once its JSON or UBJ is parsed."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from gbdt_core.errors import InputError
from gbdt_core.model.origin import Origin
from gbdt_core.model.stored_trees import StoredTree, require
from gbdt_core.opening.stored_model import (
    StoredModel,
    check_size,
    code_names,
    least_rounding_to,
    refuse,
)
from gbdt_core.wording.messages import N_, _, quoted

LIBRARY = "XGBoost"
_LOSSES = {
    "reg:squarederror": "squared_error",
    "reg:absoluteerror": "absolute_error",
    "binary:logistic": "log_loss",
    "multi:softprob": "log_loss",
    "multi:softmax": "log_loss",
}
_SETTINGS = {
    "learning_rate": "learning_rate", "reg_lambda": "l2", "gamma": "min_gain",
    "min_child_weight": "min_cover", "max_depth": "max_depth", "max_leaves": "max_leaves",
    "subsample": "subsample", "max_delta_step": "max_step",
}  # fmt: skip
_NEUTRAL = {"reg_alpha": 0, "colsample_bytree": 1, "colsample_bylevel": 1, "colsample_bynode": 1}
_TREES_TO_INFER_FROM = 30


def read_xgboost(document: Mapping[str, Any], parameters: Mapping[str, Any]) -> StoredModel:
    """`parameters` are those of a fitted estimator. A file has none."""
    learner = document.get("Model", document)["learner"]
    booster, shape = learner["gradient_booster"], learner["learner_model_param"]
    objective = learner["objective"]["name"]
    if booster["name"] != "gbtree":
        refuse(LIBRARY, f"booster={booster['name']}")
    if objective not in _LOSSES:
        refuse(LIBRARY, f"objective={objective}")
    model, n_features = booster["model"], int(shape["num_feature"])
    _refuse_other_shapes(model, shape, parameters)
    given, n_outputs = model["trees"], max(int(shape["num_class"]), 1)
    check_size(len(given), sum(len(tree["left_children"]) for tree in given), n_features)
    require(int(model["gbtree_model_param"]["num_trees"]) == len(given) >= n_outputs * bool(given))
    require(list(model["tree_info"]) == [index % n_outputs for index in range(len(given))])
    start = np.array(shape["base_score"].strip("[]").split(","), np.float32).astype(float)
    start = np.log(start / (1 - start)) if objective == "binary:logistic" else start
    trees = [_tree(each) for each in given]
    names = list(learner.get("feature_names", ())) or [f"f{each}" for each in range(n_features)]
    kinds = list(learner.get("feature_types", ())) or [""] * n_features
    encodings = model.get("cats", {}).get("enc") or [{}] * n_features
    categories = [
        _categories(encoding, name, document) or code_names(trees, index) if kind == "c" else None
        for index, (name, kind, encoding) in enumerate(zip(names, kinds, encodings, strict=True))
    ]
    return StoredModel(
        _origin(learner, parameters),
        "xgboost",
        _LOSSES[objective],
        np.broadcast_to(start, n_outputs).tolist(),
        names,
        categories,
        trees,
        has_names=bool(learner.get("feature_names")),
    )


def _refuse_other_shapes(model: Any, shape: Any, parameters: Mapping[str, Any]) -> None:
    if int(shape.get("num_target", 1)) > 1:
        refuse(LIBRARY, _("several targets"))
    if int(model["gbtree_model_param"].get("num_parallel_tree", 1)) > 1:
        refuse(LIBRARY, "num_parallel_tree")
    if any(int(tree["tree_param"]["size_leaf_vector"]) > 1 for tree in model["trees"]):
        refuse(LIBRARY, "multi_strategy=multi_output_tree")
    if (missing := parameters.get("missing")) is not None and not np.isnan(missing):
        refuse(LIBRARY, f"missing={missing}")


def _tree(tree: Mapping[str, Any]) -> StoredTree:
    left, right = np.array(tree["left_children"]), np.array(tree["right_children"])
    cells, cover, gain = (
        np.array(tree[name], np.float32)
        for name in ("split_conditions", "sum_hessian", "loss_changes")
    )
    blanks_left, nodes = np.array(tree["default_left"], bool), tree.get("categories_nodes", [])
    nodes, sets = [int(node) for node in nodes], []
    for index, node in enumerate(nodes):  # The categories that it names go right.
        left[node], right[node], blanks_left[node] = right[node], left[node], not blanks_left[node]
        first, size = int(tree["categories_segments"][index]), int(tree["categories_sizes"][index])
        sets.append([int(code) for code in tree["categories"][first : first + size]])
        require(len(sets[-1]) == size)
    is_leaf = left == -1
    cuts = np.where(is_leaf, np.float32(0), cells)
    cuts[nodes] = 0
    return StoredTree(
        left,
        right,
        np.array(tree["split_indices"]),
        np.nan_to_num(least_rounding_to(cuts)) * ~is_leaf,
        blanks_left,
        np.where(is_leaf, cells, 0),
        gain,
        cover,
        cover,
        nodes,
        sets,
        int(tree["tree_param"].get("num_deleted", 0)),
    )


def _categories(encoding: Mapping[str, Any], name: str, document: Mapping[str, Any]) -> list[str]:
    values = [int(each) for each in encoding.get("values", ())]
    if "offsets" not in encoding:
        return [str(each) for each in values]
    text = bytes(each % 256 for each in values)
    # It counts characters but stores bytes, so the file lacks the end of the names.
    if not text.isascii() and list(document["version"][:2]) <= [3, 2]:
        message = N_(
            "XGBoost cut the category names of {name} short when it saved them, as it does with "
            "names that are not ASCII. Train it with ASCII names or whole numbers as categories."
        )
        raise InputError(_(message, name=quoted(name)))
    return [text[start:stop].decode() for start, stop in pairwise(encoding["offsets"])]


def _origin(learner: Mapping[str, Any], parameters: Mapping[str, Any]) -> Origin:
    trees = learner["gradient_booster"]["model"]["trees"][:_TREES_TO_INFER_FROM]
    known = {
        ours: float(value)
        for theirs, ours in _SETTINGS.items()
        if (value := parameters.get(theirs)) is not None and (value or ours == "l2")
    }
    has_medians = learner["objective"]["name"] == "reg:absoluteerror"  # They obey no equation.
    rate, l2, is_sure = _rate_and_l2([] if has_medians else trees)
    inferred = {"learning_rate": rate, "l2": l2, "max_depth": max(map(_depth, trees), default=1)}
    extras = [name for name, off in _NEUTRAL.items() if parameters.get(name) not in (None, off)]
    if float(learner["objective"].get("reg_loss_param", {}).get("scale_pos_weight", 1)) != 1:
        extras.append("scale_pos_weight")
    return Origin(
        LIBRARY,
        inferred | known,
        tuple(name for name in inferred if name not in known),
        tuple(name for name in ("learning_rate", "l2") if name not in known and not is_sure),
        tuple(extras),
        best_round=int(learner.get("attributes", {}).get("best_iteration", -1)) + 1,
        uses_bins=parameters.get("tree_method") != "exact",
    )


def _depth(tree: Mapping[str, Any]) -> int:
    depths = {0: 0}
    for node, children in enumerate(
        zip(tree["left_children"], tree["right_children"], strict=True)
    ):
        depths |= {child: depths.get(node, 0) + 1 for child in children if child > 0}
    return max(depths.values())


def _rate_and_l2(trees: Sequence[Mapping[str, Any]]) -> tuple[float, float, bool]:
    """Both, and whether they fit. A split into two leaves gives two equations for them.

    With w a node's value before the rate, its gain is the leaves' w² (H + λ) less its own, and the
    leaves' w (H + λ) add up to its own. The file has the split's w, and the leaves' rate × w.
    """
    found = []
    for tree in trees:
        left, right = np.array(tree["left_children"]), np.array(tree["right_children"])
        at = np.flatnonzero((left > 0) & (left[left] == -1) & (left[right] == -1))
        own, gain, leaf, cover = (
            np.array(tree[name], float)
            for name in ("base_weights", "loss_changes", "split_conditions", "sum_hessian")
        )
        sides = [left[at], right[at]]
        found.append(np.vstack([own[at], gain[at], leaf[sides], cover[sides]]))
    columns = np.hstack([np.empty((6, 0)), *found])[:, :500]
    own, gain, leaves, covers = columns[0], columns[1], columns[2:4], columns[4:]
    if not len(own):
        return 0.3, 1.0, False

    def attempt(l2: float) -> tuple[float, float]:
        sums, weight = leaves * (covers + l2), covers.sum(axis=0) + l2
        rates = np.sqrt((leaves * sums).sum(axis=0) / (gain + own**2 * weight))
        rate = float(np.median(rates))
        gaps = np.abs(sums.sum(axis=0) - rate * own * weight) / np.abs(sums).sum(axis=0)
        return float(np.nan_to_num(np.median(gaps + np.abs(rates / rate - 1)), nan=np.inf)), rate

    tried = np.r_[0, np.geomspace(1e-3, 1e4, 57)]
    for _step in range(4):
        best = int(np.argmin([attempt(each)[0] for each in tried]))
        low, l2, high = tried.take([best - 1, best, best + 1], mode="clip")
        tried = np.linspace(low, high, 15)
    l2 = float(f"{round(l2, 3):.3g}")
    is_sure = attempt(l2)[0] < 1e-3  # Otherwise another penalty is at work.
    l2 = l2 if is_sure else 1.0
    rate = float(f"{attempt(l2)[1]:.4g}")
    return rate if 0 < rate < np.inf else 0.3, l2, is_sure
