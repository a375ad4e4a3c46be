"""Rows, nodes and candidates as things that can be pointed at, in figures and tables alike.

Pointing at one lights all that have one of its `lights` among their `tags`. A click sends an input.
Node numbers travel as text, since they can outgrow JavaScript's whole numbers.
"""

from typing import Any

import numpy as np

from gbdt_core.explain.split_summary import Candidate, Verdict
from gbdt_core.model.trained_model import Model
from gbdt_core.model.tree_nodes import Node, Tree
from gbdt_core.wording.messages import _

Thing = dict[str, Any]


def under(node: Node) -> list[str]:
    """The tags of whatever belongs to a node's rows."""
    return [f"under {each.number}" for each in node.path]


def of_node(node: Node) -> Thing:
    own = f"node {node.number}"
    return {
        "tags": [own],
        "lights": [own, f"under {node.number}"],
        "click": ["node", str(node.number)],
    }


def of_rows(model: Model, rows: np.ndarray, tree: Tree, followed: int | None) -> list[Thing]:
    indexes = tree.leaf_indexes(model.data.values[:, rows]).tolist()
    leaves = {index: Node(tree, index) for index in set(indexes)}
    tags = {index: (under(leaf), f"node {leaf.number}") for index, leaf in leaves.items()}
    label, numbers = _("row {number}", number="{}"), (model.data.rows[rows] + 1).tolist()
    return [
        {
            "label": label.format(number),
            "tags": [own := f"row {number}", *tags[index][0]],
            "lights": [own, tags[index][1]],
            "click": ["row", number],
            "isSelected": row == followed,
        }
        for row, number, index in zip(rows.tolist(), numbers, indexes, strict=True)
    ]


def of_candidate(candidate: Candidate, node: Node, picked: Candidate | None) -> Thing:
    own = "candidate {} {}".format(*candidate.place)
    of_split = [f"node {node.number}"] * (candidate.verdict is Verdict.CHOSEN)
    return {
        "tags": [own, *of_split],
        "lights": [own, f"node {node.number}"],
        "click": ["candidate", candidate.place],
        "isSelected": picked is not None and candidate.place == picked.place,
    }
