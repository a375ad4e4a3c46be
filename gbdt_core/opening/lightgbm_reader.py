"""LightGBM's text file."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from gbdt_core.model.origin import Origin
from gbdt_core.model.stored_trees import BEYOND_ALL, StoredTree, require
from gbdt_core.opening.stored_model import StoredModel, check_size, code_names, refuse
from gbdt_core.tables.cell_texts import cell_text
from gbdt_core.wording.messages import _

LIBRARY = "LightGBM"
_LOSSES = {
    "regression": "squared_error",
    "regression_l1": "absolute_error",
    "binary sigmoid:1": "log_loss",
    "multiclass": "log_loss",
}
_SETTINGS = {
    "learning_rate": "learning_rate", "lambda_l2": "l2", "min_gain_to_split": "min_gain",
    "min_sum_hessian_in_leaf": "min_cover", "max_depth": "max_depth", "num_leaves": "max_leaves",
    "min_data_in_leaf": "min_samples_leaf", "max_delta_step": "max_step",
}  # fmt: skip
_NEUTRAL = {
    "lambda_l1": "0", "feature_fraction": "1", "feature_fraction_bynode": "1", "extra_trees": "0",
    "path_smooth": "0", "is_unbalance": "0", "scale_pos_weight": "1", "monotone_constraints": "",
    "interaction_constraints": "", "use_quantized_grad": "0", "data_sample_strategy": "bagging",
}  # fmt: skip
_ZERO = float(np.float32(1e-35))  # It reads anything this small as 0.
# The bits of a split's decision_type.
_IS_CATEGORY, _DEFAULT_LEFT, _ZERO_IS_BLANK, _KNOWS_BLANKS = 1, 2, 4, 8


def read_lightgbm(text: str) -> StoredModel:
    body, end, tail = text.replace("\r\n", "\n").partition("\nend of trees")
    check_size(body.count("\nTree="))
    head, *blocks = (dict(re.findall(r"(?m)^(\w+)=?(.*)$", each)) for each in body.split("\nTree="))
    require(end and "\nend of parameters" in tail)
    parameters = dict(re.findall(r"(?m)^\[(\w+): (.*)\]$", tail))
    objective = re.sub(r" num_class:\d+", "", head.get("objective", "custom"))
    if "average_output" in head or parameters["boosting"] not in ("gbdt", "goss"):
        refuse(LIBRARY, f"boosting={parameters['boosting']}")
    if objective not in _LOSSES:
        refuse(LIBRARY, f"objective={objective}")
    if any(block.get("is_linear", "0") != "0" for block in blocks):
        refuse(LIBRARY, "linear_tree")
    n_outputs = int(head["num_tree_per_iteration"])
    names = head["feature_names"].split(" ")
    check_size(0, sum(2 * int(block["num_leaves"]) - 1 for block in blocks), len(names))
    require(len(head["tree_sizes"].split()) == len(blocks) and n_outputs > 0)
    trees, start = [_tree(block) for block in blocks], []
    for index, block in enumerate(blocks[:n_outputs]):
        start.append(_start(block) if parameters.get("boost_from_average") != "0" else 0.0)
        trees[index] = replace(trees[index], value=trees[index].value - start[-1])
    return StoredModel(
        _origin(parameters, trees),
        "lightgbm",
        _LOSSES[objective],
        start,
        names,
        _categories(head, parameters, tail, trees),
        trees,
        has_names=names != [f"Column_{index}" for index in range(len(names))],
    )


def _numbers(block: Mapping[str, str], name: str, kind: type = float) -> np.ndarray:
    return np.array(block.get(name, "").split(), kind)


def _start(first: Mapping[str, str]) -> float:
    """It is added into the first tree, whose root has it to six digits."""
    leaves, weights = _numbers(first, "leaf_value"), _numbers(first, "leaf_weight")
    if len(leaves) == 1:
        return float(leaves[0])
    root, mean = _numbers(first, "internal_value")[0], leaves @ weights / weights.sum()
    return float(mean if abs(mean - root) <= 5e-6 * abs(root) else root)


def _tree(block: Mapping[str, str]) -> StoredTree:
    """It counts splits and leaves apart, and writes leaf k as ~k. Here the leaves come last."""
    n_splits, leaves = int(block["num_leaves"]) - 1, _numbers(block, "leaf_value")
    require(len(leaves) == n_splits + 1)

    def padded(cells: np.ndarray, at_leaves: int = 0) -> np.ndarray:
        return np.r_[cells, np.full(len(leaves), at_leaves)]

    def children(name: str) -> np.ndarray:
        given = _numbers(block, name, int)
        require((given < n_splits).all())
        return padded(np.where(given < 0, n_splits + ~given, given), -1)

    def of_all(name: str) -> np.ndarray:
        return np.r_[_numbers(block, f"internal_{name}"), _numbers(block, f"leaf_{name}")]

    kinds, cuts = _numbers(block, "decision_type", int), _numbers(block, "threshold")
    is_category = kinds & _IS_CATEGORY > 0
    if (kinds[~is_category] & _ZERO_IS_BLANK).any():
        refuse(LIBRARY, "zero_as_missing")
    # A feature that had no blanks in training reads a blank as 0.
    blanks_left = np.where(kinds & _KNOWS_BLANKS, kinds & _DEFAULT_LEFT > 0, cuts >= 0)
    ends, words = (
        _numbers(block, "cat_boundaries", int),
        _numbers(block, "cat_threshold", np.uint32),
    )
    require(len(words) == (ends[-1] if len(ends) else 0))
    sets = [
        set_bits(words[ends[int(cut)] : ends[int(cut) + 1]]) for cut in cuts[is_category].tolist()
    ]
    cuts = np.clip(cuts, -BEYOND_ALL, BEYOND_ALL)
    return StoredTree(
        children("left_child"),
        children("right_child"),
        padded(_numbers(block, "split_feature", int)),
        padded(np.where(cuts == -_ZERO, cuts, np.nextafter(cuts, np.inf))),
        padded(blanks_left & ~is_category),
        np.r_[np.zeros(n_splits), leaves],
        padded(_numbers(block, "split_gain")),
        of_all("count") if n_splits or block.get("leaf_count") else [0],
        of_all("weight") if n_splits else (),
        np.flatnonzero(is_category).tolist(),
        sets,
    )


def set_bits(words: np.ndarray) -> list[int]:
    """The members of a set that is kept as 32-bit words."""
    bits = np.unpackbits(words.astype("<u4").view(np.uint8), bitorder="little")
    return np.flatnonzero(bits).tolist()


def _categories(
    head: Mapping[str, str], parameters: Mapping[str, str], tail: str, trees: list[StoredTree]
) -> list[list[str] | None]:
    """The file lists the names of pandas' categories, but not whose they are."""
    ranges, names = head["feature_infos"].split(" "), head["feature_names"].split(" ")
    declared = parameters.get("categorical_feature", "")
    declared_ones = set(declared.removeprefix("name:").split(","))
    places = [
        index
        for index, (name, span) in enumerate(zip(names, ranges, strict=True))
        if (name if declared.startswith("name:") else str(index)) in declared_ones
        or (span != "none" and not span.startswith("["))
    ]
    found = re.search(r"\npandas_categorical:(.*)", tail)
    # Python's LightGBM always writes that line, and only the command line ends without it.
    require(found or tail.rstrip().endswith("end of parameters"))
    lists = (json.loads(found[1]) if found else None) or []
    if lists and len(lists) != len(places):
        refuse(LIBRARY, _("ordered categories or its own categorical_feature"))
    known = {
        place: [cell_text(each) or "" for each in lists[at]] if lists else code_names(trees, place)
        for at, place in enumerate(places)
    }
    return [known.get(index) for index in range(len(names))]


def _origin(parameters: Mapping[str, str], trees: list[StoredTree]) -> Origin:
    settings = {ours: float(parameters[theirs]) for theirs, ours in _SETTINGS.items()}
    if settings["max_depth"] <= 0:
        del settings["max_depth"]
    if parameters["bagging_freq"] != "0":
        settings["subsample"] = float(parameters["bagging_fraction"])
    extras = [name for name, off in _NEUTRAL.items() if parameters.get(name, off) != off]
    extras += ["cat_l2", "min_data_per_group"] * any(tree.category_nodes for tree in trees)
    n_rows = int(trees[0].weight[0]) if trees else 0
    return Origin(LIBRARY, settings, extras=tuple(extras), n_rows=n_rows)
