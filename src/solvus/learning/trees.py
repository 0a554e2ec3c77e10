"""Tree ensembles as plain arrays, and their conversion from the libraries that grow them."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from solvus.arrays import Array, Indices
from solvus.storable import storable

_CELLS_AT_ONCE = 50_000  # rows x trees; small enough to stay in the processor's cache
_STEPS_BETWEEN_CHECKS = 4


@storable("trees")
@dataclass(frozen=True)
class Trees:
    """A sum of trees. A row goes right when its value, rounded to float32, exceeds the threshold.

    A leaf is its own child, so walking on from a leaf stays there.
    """

    roots: Indices
    feature: Indices
    threshold: Array
    children: Indices  # nodes x 2
    value: Array  # nodes, or nodes x outputs
    offset: Array

    def __post_init__(self) -> None:
        # A walk must end, also in a file that was tampered with.
        own = np.arange(len(self.children))[:, None]
        if not ((self.children > own).all(axis=1) | (self.children == own).all(axis=1)).all():
            raise ValueError("a tree's nodes are out of order")

    @cached_property
    def is_leaf(self) -> Array:
        return self.children[:, 0] == np.arange(len(self.children))

    def predict(self, x: Array) -> Array:
        return np.concatenate([values.sum(axis=0) for values in self.by_tree(x)]) + self.offset

    def by_tree(self, x: Array) -> Iterator[Array]:
        """What each tree gives, as trees x rows, for a slice of the rows at a time."""
        step = max(1, _CELLS_AT_ONCE // len(self.roots))
        return (self.value[self.leaves(x[start : start + step])] for start in range(0, len(x) or 1, step))

    def leaves(self, x: Array) -> Indices:
        """The leaf that each row reaches in each tree: trees x rows."""
        cells, children = np.ascontiguousarray(x, dtype=np.float32).ravel(), self.children.ravel()
        node = np.repeat(self.roots, len(x))
        row_start = np.tile(np.arange(len(x)) * x.shape[1], len(self.roots))
        reached, walking = node.copy(), np.arange(len(node))
        while len(node):
            for _ in range(_STEPS_BETWEEN_CHECKS):
                right = cells.take(row_start + self.feature.take(node)) > self.threshold.take(node)
                node = children.take(2 * node + right)
            reached[walking] = node
            going_on = np.flatnonzero(~self.is_leaf.take(node))
            node, row_start, walking = node.take(going_on), row_start.take(going_on), walking.take(going_on)
        return reached.reshape(len(self.roots), len(x))


@storable("median of trees")
@dataclass(frozen=True)
class MedianOfTrees:
    """The weighted median of the trees' values, as AdaBoost takes it."""

    trees: Trees
    weights: Array

    def predict(self, x: Array) -> Array:
        return np.concatenate([self._median(values) for values in self.trees.by_tree(x)])

    def _median(self, values: Array) -> Array:
        order, rows = np.argsort(values, axis=0), np.arange(values.shape[1])
        below = np.cumsum(self.weights[order], axis=0)
        return values[order[np.argmax(below >= below[-1] / 2, axis=0), rows], rows]


class Tree(NamedTuple):
    """One tree with its root first and every child after its parent; a leaf has negative children."""

    feature: Indices
    threshold: Array
    left: Indices
    right: Indices
    value: Array

    def for_output(self, output: int, outputs: int) -> "Tree":
        """As a tree that adds to one of several outputs, as in the boosting of classes."""
        return self._replace(value=np.outer(self.value, np.arange(outputs) == output)) if outputs > 1 else self


def sum_of(trees: Iterable[Tree], offset: Array | float = 0.0) -> Trees:
    trees = list(trees)
    sizes = [len(tree.left) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    feature, threshold, left, right, value = (np.concatenate(field) for field in zip(*trees, strict=True))
    leaf = left < 0
    children = np.column_stack([left, right]) + np.repeat(roots, sizes)[:, None]
    children[leaf] = np.flatnonzero(leaf)[:, None]
    value[~leaf] = 0
    # The largest float32 not above a threshold splits float32 values exactly as the threshold does.
    with np.errstate(over="ignore"):
        rounded = np.where(leaf, 0, threshold).astype(np.float32)
    rounded = np.where(~leaf & (rounded > threshold), np.nextafter(rounded, np.float32(-np.inf)), rounded)
    feature = np.where(leaf, 0, feature).astype(np.int32)
    return Trees(roots.astype(np.int32), feature, rounded, children.astype(np.int32), value, np.asarray(offset))


def from_scikit_learn(estimator: Any, weight: float = 1.0) -> Tree:
    """A fitted scikit-learn tree; a classifier's leaves hold the share of each class."""
    tree = estimator.tree_
    value = tree.value[:, 0, :] if hasattr(estimator, "classes_") else tree.value[:, 0, 0]
    return Tree(tree.feature, tree.threshold, tree.children_left, tree.children_right, value * weight)


def from_lightgbm(booster: Any) -> Trees:
    """The raw scores of a LightGBM booster that was trained on finite float32 numbers."""
    outputs = booster.num_model_per_iteration()
    blocks = booster.model_to_string().split("\nend of trees")[0].split("\nTree=")[1:]
    trees = []
    for number, block in enumerate(blocks):
        lines = dict(line.split("=", 1) for line in block.splitlines() if "=" in line)
        leaf_value, threshold = (np.array(lines[key].split(), dtype=float) for key in ("leaf_value", "threshold"))
        feature, left, right = (
            np.array(lines[key].split(), dtype=int) for key in ("split_feature", "left_child", "right_child")
        )
        # LightGBM numbers leaves apart from splits, as ~leaf. Here they follow the splits.
        splits, at_leaves = len(feature), np.full(len(leaf_value), -1)
        left, right = (np.where(child < 0, splits + ~child, child) for child in (left, right))
        value = np.concatenate([np.zeros(splits), leaf_value])
        feature, threshold, left, right = (np.append(field, at_leaves) for field in (feature, threshold, left, right))
        trees.append(Tree(feature, threshold, left, right, value).for_output(number % outputs, outputs))
    return sum_of(trees)


def from_xgboost(booster: Any) -> Trees:
    """The raw scores of an XGBoost booster, less its starting score."""
    model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]
    trees, outputs = [], max(model["tree_info"]) + 1
    for tree, output in zip(model["trees"], model["tree_info"], strict=True):
        # One field holds a split's threshold or a leaf's value. XGBoost sends a value equal to the threshold right.
        held = np.array(tree["split_conditions"], dtype=np.float32)
        feature, left, right = (np.array(tree[key]) for key in ("split_indices", "left_children", "right_children"))
        below = np.nextafter(held, np.float32(-np.inf))
        trees.append(Tree(feature, below, left, right, held.astype(float)).for_output(output, outputs))
    return sum_of(trees)
