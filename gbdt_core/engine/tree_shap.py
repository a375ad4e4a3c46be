"""Exact SHAP values of trees, in time linear in their nodes.

Take one leaf, and one feature j of its path. Let z be the share of weight that the path's splits on
j let through, and o be 1 if the row obeys them all, or else 0. The leaf counts o times if j is
known, and z times if it is not. Shapley's weights are integrals of t^k (1 − t)^(n − k), so with
a(t) = o t + z (1 − t), the leaf gives feature j

    value × ∫ from 0 to 1 of (o − z) / a_j(t) × the product of a(t) over the path's features.

That is a polynomial, which Gauss-Legendre points integrate exactly. At each point, the products go
down the tree and their sums come back up, so leaves share the work of their common path.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from gbdt_core.engine.flat_trees import Forest, Stop, goes_left
from gbdt_core.engine.numba_workarounds.compiling import inlined_kernel, inner_kernel, kernel
from gbdt_core.engine.numba_workarounds.instructions import signed

_BLOCK_ROWS = 128
# How a row stands to the splits on one feature, from the root down to a node.
_OBEYS, _STRAYS_HERE, _STRAYED_BEFORE = 0, 1, 2


class _Branches(NamedTuple):
    """By node, about the branch that leads to it. The root stands for "no split yet"."""

    parent: np.ndarray
    earlier: np.ndarray  # The nearest branch above it that splits on the same feature.
    share: np.ndarray  # Of its parent's weight.
    passed: np.ndarray  # z
    standing: np.ndarray  # (nodes, rows of a block)
    products: np.ndarray  # (nodes, rows of a block). On the way up, they become sums over leaves.


def shap_values(
    forest: Forest, weights: np.ndarray, trees: range, values: np.ndarray
) -> tuple[float, np.ndarray]:
    """The trees' weighted mean, and each feature's part, shaped (features, rows) like `values`.

    `weights` has one number for each of `forest.nodes`. A parent must come before its children.
    """
    values, parts, mean = np.ascontiguousarray(values), np.zeros(values.shape), 0.0
    most = int(np.diff(forest.node_starts).max())
    block = (most, max(min(values.shape[1], _BLOCK_ROWS), 1))
    branches = _Branches(
        np.zeros(most, np.int64),
        np.zeros(most, np.int64),
        np.ones(most),
        np.ones(most),
        np.full(block, _OBEYS, np.uint8),
        np.empty(block),
    )
    most_features = min(int(forest.nodes["depth"].max()), len(values))
    rule = _gauss_legendre(max(most_features + 1, 2) // 2)
    for tree in trees:
        own = slice(*forest.node_starts[tree : tree + 2])
        codes = forest.codes[forest.code_starts[tree] :]
        mean += _add_tree(parts, forest.nodes[own], codes, weights[own], values, rule, branches)
    return mean, parts


@cache
def _gauss_legendre(n_points: int) -> np.ndarray:
    """Points between 0 and 1, each beside its weight. Exact below the degree 2 × `n_points`."""
    points, weights = np.polynomial.legendre.leggauss(n_points)
    return np.column_stack([(points + 1) / 2, weights / 2])


@kernel
def _add_tree(
    parts: np.ndarray,
    nodes: np.ndarray,
    codes: np.ndarray,
    weights: np.ndarray,
    values: np.ndarray,
    rule: np.ndarray,
    branches: _Branches,
) -> float:
    mean = _measure_branches(nodes, weights, branches)
    n_rows, block = values.shape[1], branches.products.shape[1]
    for first_row in range(0, n_rows, block):
        count = min(block, n_rows - first_row)
        _follow_rows(nodes, codes, values, first_row, count, branches)
        for point in range(len(rule)):
            _multiply_down(nodes, rule[point, 0], rule[point, 1], count, branches)
            _credit_up(parts, nodes, rule[point, 0], first_row, count, branches)
    return mean


@inner_kernel
def _measure_branches(nodes: np.ndarray, weights: np.ndarray, branches: _Branches) -> float:
    """Returns the weighted mean of the leaves."""
    parent, mean = branches.parent, 0.0
    reached = branches.products[:, 0]
    reached[0] = 1.0
    for index in range(len(nodes)):
        node = nodes[index]
        if node.stop != Stop.NOT_A_LEAF:
            mean += reached[index] * node.value
            continue
        earlier, left = index, signed(node.left)
        while earlier and nodes[parent[earlier]].feature != node.feature:
            earlier = parent[earlier]
        both = weights[left] + weights[left + 1]
        for child in range(left, left + 2):
            share = weights[child] / both if both > 0 else 0.5
            parent[child], branches.earlier[child], branches.share[child] = index, earlier, share
            branches.passed[child] = share * branches.passed[earlier]
            reached[child] = share * reached[index]
    return mean


@inner_kernel
def _follow_rows(
    nodes: np.ndarray,
    codes: np.ndarray,
    values: np.ndarray,
    first_row: int,
    count: int,
    branches: _Branches,
) -> None:
    for child in range(1, len(nodes), 2):
        split = nodes[branches.parent[child]]
        cells = values[split.feature][first_row:]
        before = branches.standing[branches.earlier[child]]
        left, right = branches.standing[child], branches.standing[child + 1]
        for row in range(count):
            is_left, obeyed = goes_left(split, codes, cells[row]), before[row] == _OBEYS
            left[row] = _OBEYS + (not is_left) if obeyed else _STRAYED_BEFORE
            right[row] = _OBEYS + is_left if obeyed else _STRAYED_BEFORE


@inlined_kernel
def _pick(standing: int, if_obeys: float, if_strays: float, if_strayed: float) -> float:
    otherwise = if_strays if standing == _STRAYS_HERE else if_strayed
    return if_obeys if standing == _OBEYS else otherwise


@inner_kernel
def _multiply_down(
    nodes: np.ndarray, t: float, weight: float, count: int, branches: _Branches
) -> None:
    """A branch swaps its feature's earlier factor a(t) for its own."""
    for row in range(count):
        branches.products[0, row] = weight
    for child in range(1, len(nodes)):
        unknown = branches.passed[child] * (1 - t)
        earlier = branches.passed[branches.earlier[child]] * (1 - t) + t
        value = 1.0 if nodes[child].stop == Stop.NOT_A_LEAF else nodes[child].value
        obeys, strays = value * (unknown + t) / earlier, value * unknown / earlier
        strayed = value * branches.share[child]
        above, own = branches.products[branches.parent[child]], branches.products[child]
        standing = branches.standing[child]
        for row in range(count):
            own[row] = above[row] * _pick(standing[row], obeys, strays, strayed)


@inlined_kernel
def _credit(passed: float, t: float) -> float:
    """(o − z) / a(t) where o is 1. Where it is 0, z cancels and leaves −1 / (1 − t)."""
    return (1 - passed) / (passed * (1 - t) + t)


@inner_kernel
def _credit_up(
    parts: np.ndarray, nodes: np.ndarray, t: float, first_row: int, count: int, branches: _Branches
) -> None:
    """A branch takes back what its feature's earlier one credits for the leaves under it."""
    for split in range(len(nodes) - 1, -1, -1):
        if nodes[split].stop != Stop.NOT_A_LEAF:
            continue
        left = signed(nodes[split].left)
        earlier = _credit(branches.passed[branches.earlier[left]], t)
        part = parts[nodes[split].feature][first_row:]
        for child in range(left, left + 2):
            obeys, strays = _credit(branches.passed[child], t) - earlier, -1 / (1 - t) - earlier
            sums, standing = branches.products[child], branches.standing[child]
            for row in range(count):
                part[row] += sums[row] * _pick(standing[row], obeys, strays, 0.0)
        for row in range(count):
            both = branches.products[left, row] + branches.products[left + 1, row]
            branches.products[split, row] = both
