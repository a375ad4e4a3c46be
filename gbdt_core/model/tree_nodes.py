"""A tree as read-only nodes and rules. Only this package knows the engine's records behind them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gbdt_core.engine import flat_trees
from gbdt_core.engine.flat_trees import NODE, FlatTree, NodeRecord
from gbdt_core.model.stored_trees import node_sums

Stop = flat_trees.Stop


@dataclass(frozen=True)
class Rule:
    """Which rows go left."""

    feature: int
    threshold: float  # -inf for "is blank", and NaN for a cut of categories.
    blanks_left: bool
    has_blanks: bool
    left_codes: tuple[int, ...] = ()
    right_codes: tuple[int, ...] = ()
    or_equal: bool = False  # It is x ≤ threshold, not x < threshold.

    @property
    def least_on_right(self) -> float:
        """As the engine stores the threshold."""
        return math.nextafter(self.threshold, math.inf) if self.or_equal else self.threshold

    @property
    def asks_for_blank(self) -> bool:
        return self.threshold == -np.inf

    def goes_left(self, cells: np.ndarray) -> np.ndarray:
        """For values of its feature. A tree of this rule alone decides, as it would in a model."""
        stump = Tree.joined(replace(self, feature=0), _ANY_LEAF, _ANY_LEAF)
        return stump.leaf_indexes(np.ascontiguousarray(cells[None])) == 1


class Tree:
    """`values` is always (features, rows)."""

    def __init__(self, flat: FlatTree) -> None:
        self.flat = flat

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and other.flat is self.flat

    def __hash__(self) -> int:
        return id(self.flat)

    @property
    def root(self) -> "Node":
        return Node(self, 0)

    @property
    def nodes(self) -> list["Node"]:
        """In the order of their numbers."""
        return self.root.subtree

    @property
    def leaves(self) -> list["Node"]:
        return self.root.leaves

    @cached_property
    def unpruned(self) -> "Tree":
        """The tree as it was grown. A node has the same number in both."""
        nodes = self.flat.unpruned
        return self if nodes is None else Tree(FlatTree(nodes, self.flat.codes))

    def nearest(self, number: int) -> "Node":
        """The node with that number, or else the leaf above where it would be."""
        node = self.root
        for turn in f"{number:b}"[1:]:
            node = node if node.is_leaf else node.children[int(turn)]
        return node

    def leaf_indexes(self, values: np.ndarray) -> np.ndarray:
        return self.flat.leaves(values)

    def leaf_of(self, row: np.ndarray) -> "Node":
        return Node(self, int(self.leaf_indexes(np.array(row[:, None], order="C"))[0]))

    def leaf_values(self, values: np.ndarray) -> np.ndarray:
        return self.flat.nodes["value"][self.leaf_indexes(values)]

    def sums(self, values: np.ndarray, *terms: np.ndarray) -> list[np.ndarray]:
        """Of each of the rows' `terms`, by the index of the node that they reach."""
        leaves = self.leaf_indexes(values)
        return [node_sums(self.flat, leaves, each) for each in terms]

    def leaf_numbers(self, values: np.ndarray) -> np.ndarray:
        by_index = sorted(self.nodes, key=lambda node: node.index)
        return np.array([node.number for node in by_index])[self.leaf_indexes(values)]

    @cached_property
    def parents(self) -> list[int]:
        """By index. The root's is -1."""
        records, parents = self.flat.nodes, np.full(len(self.flat.nodes), -1)
        splits = np.flatnonzero(records["stop"] == Stop.NOT_A_LEAF)
        parents[records["left"][splits]] = parents[records["left"][splits] + 1] = splits
        return parents.tolist()

    @classmethod
    def joined(cls, rule: Rule, left: "Tree", right: "Tree") -> "Tree":
        """Two trees under a new root."""
        nodes = np.zeros(1 + len(left.flat.nodes) + len(right.flat.nodes), NODE)
        codes = np.array(rule.left_codes + rule.right_codes, np.int32)
        root, tops = nodes[0], (left.root, right.root)
        root["left"], root["feature"], root["threshold"] = 1, rule.feature, rule.least_on_right
        root["or_equal"], root["cover"] = rule.or_equal, sum(top.cover for top in tops)
        root["n_blank"], root["blanks_left"] = rule.has_blanks, rule.blanks_left
        root["right_codes"], root["end_codes"] = len(rule.left_codes), len(codes)
        root["n_rows"] = n_rows = sum(top.n_rows for top in tops)
        root["value"] = sum(top.value * top.n_rows for top in tops) / n_rows
        n_placed = 3  # The two children stand side by side; their descendants follow.
        for child, branch in enumerate((left.flat, right.flat), 1):
            places = np.r_[child, n_placed : n_placed + len(branch.nodes) - 1]
            moved = branch.nodes.copy()
            moved["left"] = places[moved["left"]]
            moved["depth"] += 1
            # The branch that was pruned from such a leaf does not come along.
            moved["stop"][moved["stop"] == Stop.PRUNED] = Stop.LOW_GAIN
            for name in ("left_codes", "right_codes", "end_codes"):
                moved[name] += len(codes)
            nodes[places] = moved
            codes, n_placed = np.r_[codes, branch.codes], n_placed + len(moved) - 1
        return cls(FlatTree(nodes, codes))


@dataclass(frozen=True)
class Node:
    tree: Tree
    index: int

    @cached_property
    def _record(self) -> NodeRecord:
        return self.tree.flat.nodes[self.index]

    @cached_property
    def number(self) -> int:
        """The root is 1, and node k has the children 2k and 2k + 1, at any depth."""
        return int("1" + "".join("0" if node.is_left else "1" for node in self.path[1:]), 2)

    @property
    def depth(self) -> int:
        return int(self._record["depth"])

    @property
    def n_rows(self) -> int:
        return int(self._record["n_rows"])

    @property
    def value(self) -> float:
        """Before the learning rate. Of a split: the mean, over its rows, of their leaves."""
        return float(self._record["value"])

    @property
    def gain(self) -> float:
        return float(self._record["gain"])

    @property
    def cover(self) -> float:
        """The sum of its rows' h. In the classic method, each row counts as 1."""
        return float(self._record["cover"])

    @property
    def split_order(self) -> int:
        """1 for the tree's first split, and 0 for a leaf. It matters only with `max_leaves`."""
        if self.is_leaf:
            return 0
        return (self.tree.unpruned.nearest(self.number).children[0].index + 1) // 2

    @property
    def pruned_branch(self) -> "Node | None":
        """The split that stood here, with its gain and all under it, if it was pruned."""
        return self.tree.unpruned.nearest(self.number) if self.stop is Stop.PRUNED else None

    @property
    def stop(self) -> Stop:
        return Stop(self._record["stop"])

    @property
    def is_leaf(self) -> bool:
        return bool(self._record["stop"])

    @property
    def is_left(self) -> bool:
        return self.index % 2 == 1  # Children are added in pairs, after the root.

    @property
    def rule(self) -> Rule:
        """A leaf's sends every row left."""
        record, codes = self._record, self.tree.flat.codes
        threshold, or_equal = float(record["threshold"]), bool(record["or_equal"])
        return Rule(
            int(record["feature"]),
            math.nextafter(threshold, -math.inf) if or_equal else threshold,
            bool(record["blanks_left"]),
            bool(record["n_blank"]),
            tuple(codes[record["left_codes"] : record["right_codes"]].tolist()),
            tuple(codes[record["right_codes"] : record["end_codes"]].tolist()),
            or_equal,
        )

    @property
    def children(self) -> tuple["Node", ...]:
        left = int(self._record["left"])
        return () if self.is_leaf else (Node(self.tree, left), Node(self.tree, left + 1))

    @property
    def path(self) -> list["Node"]:
        """From the root down to this node."""
        indexes = [self.index]
        while indexes[-1]:
            indexes.append(self.tree.parents[indexes[-1]])
        return [Node(self.tree, index) for index in reversed(indexes)]

    @property
    def parent(self) -> "Node":
        """The root is its own."""
        return Node(self.tree, max(self.tree.parents[self.index], 0))

    @property
    def subtree(self) -> list["Node"]:
        """This node and all under it, level by level."""
        nodes = [self]
        for node in nodes:
            nodes.extend(node.children)
        return nodes

    @property
    def leaves(self) -> list["Node"]:
        return [node for node in self.subtree if node.is_leaf]

    def is_reached_by(self, values: np.ndarray) -> np.ndarray:
        is_under = np.zeros(len(self.tree.flat.nodes), np.bool_)
        is_under[[node.index for node in self.subtree]] = True
        return is_under[self.tree.leaf_indexes(values)]


def _any_leaf() -> Tree:
    nodes = np.zeros(1, NODE)
    nodes["threshold"], nodes["blanks_left"] = np.inf, True
    nodes["n_rows"], nodes["stop"] = 1, Stop.MAX_DEPTH
    return Tree(FlatTree(nodes, np.empty(0, np.int32)))


_ANY_LEAF = _any_leaf()
