"""Plans of validation: a fold number per unit."""

import numpy as np

from solvus.arrays import Array, Indices, Mask
from solvus.learning.samples import Samples

FOLDS = 5
ALWAYS_TRAINED = -1
FEW_GROUPS = 10  # below this, validation cannot choose between candidates or calibrate tightly


def grouped_folds(samples: Samples, seed: int, count: int | None = None) -> Indices:
    """Deal whole groups into folds of like size and, for classes, like make-up.

    By default there are five folds. While each group still adds much to a model, a fifth of them would be missed and
    the score too gloomy, so there are ten, or one per group.
    """
    names, group = np.unique(samples.groups, return_inverse=True)
    kinds = max(samples.classes, 1)
    cell = group * kinds + (samples.y if samples.classes else 0)
    make_up = np.bincount(cell, minlength=len(names) * kinds).reshape(-1, kinds)
    count = min(count or (2 * FOLDS if len(names) < 2 * FEW_GROUPS else FOLDS), len(names))
    share = make_up / np.maximum(make_up.sum(axis=0), 1)
    # Large groups go first, which keeps folds even; the jitter lets the seed matter.
    order = np.argsort(-share.sum(axis=1) * np.random.default_rng(seed).uniform(0.5, 1.5, len(names)), kind="stable")
    load, fold_of = np.zeros((count, share.shape[1])), np.zeros(len(names), dtype=int)
    for index in order:
        fold_of[index] = np.lexsort((load.sum(axis=1), load @ share[index]))[0]
        load[fold_of[index]] += share[index]
    return keep_classes_trainable(samples, fold_of[group])


def keep_classes_trainable(samples: Samples, folds: Indices) -> Indices:
    """A class that lies in one fold only could not be learned while that fold is out, so its groups always train.

    Where that would leave nothing to validate on, the folds stay as they are and the class counts as missed.
    """
    kept = folds.copy()
    for code in range(samples.classes):
        members = samples.y == code
        if len(np.unique(folds[members])) == 1:
            kept[np.isin(samples.groups, samples.groups[members])] = ALWAYS_TRAINED
    return kept if len(fold_numbers(kept)) > 1 else folds


def first_folds(folds: Indices, units: int) -> Indices:
    """Only as many of the folds as it takes to hold out this many units."""
    numbers = fold_numbers(folds)
    enough = np.searchsorted(np.cumsum([np.sum(folds == fold) for fold in numbers]), units)
    return np.where(np.isin(folds, numbers[: enough + 1]), folds, ALWAYS_TRAINED)


def held_out_groups(groups: Indices, share: float, seed: int) -> Mask:
    """Random whole groups that come nearest to this share of the units."""
    names, sizes = np.unique(groups, return_counts=True)
    order = np.random.default_rng(seed).permutation(len(names))
    count = np.argmin(np.abs(np.cumsum(sizes[order]) - share * len(groups))) + 1
    return np.isin(groups, names[order[:count]])


def split_groups(groups: Indices, folds: Indices) -> int:
    """How many groups lie in more than one fold."""
    pairs = np.unique(np.column_stack([groups, folds]), axis=0)
    return int(np.sum(np.unique(pairs[:, 0], return_counts=True)[1] > 1))


def fold_numbers(folds: Indices) -> Indices:
    return np.unique(folds[folds != ALWAYS_TRAINED])


def same_rows(x: Array) -> Indices:
    """One label per distinct row, numbered by first appearance; blanks equal blanks."""
    _, first, label = np.unique(np.nan_to_num(x, nan=np.inf) + 0.0, axis=0, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[label.ravel()]


def joined(*labelings: Indices) -> Indices:
    """The finest grouping that keeps together whatever any of the labelings does."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    firsts = []
    for labels in labelings:
        _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
        firsts.append(first[inverse])
    size = len(labelings[0])
    units = np.tile(np.arange(size), len(firsts))
    links = coo_array((np.ones(len(units)), (units, np.concatenate(firsts))), shape=(size, size))
    return connected_components(links, directed=False)[1]
