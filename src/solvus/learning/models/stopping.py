"""Early stopping: how long to train, judged on groups that are held out for it."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from solvus.arrays import Array
from solvus.learning.classes import log_loss
from solvus.learning.predictors import from_scores
from solvus.learning.samples import Samples
from solvus.learning.splits import FOLDS, fold_numbers, grouped_folds

# (training samples, held-out x) -> the raw scores for x after each round or epoch, computed as they are asked for
Stages = Callable[[Samples, Array], Iterable[Array]]


def best_length(samples: Samples, seed: int, stages: Stages, most: int, patience: int) -> int:
    """The number of rounds after which a fifth of the groups was predicted best.

    The caller then trains for so long on all groups, since none can be spared.
    """
    if not patience or samples.group_count < 2:
        return most
    folds = grouped_folds(samples, seed, FOLDS)
    out = folds == fold_numbers(folds)[0]
    training = samples.take(np.flatnonzero(~out))
    held_out = samples.take(np.flatnonzero(out & np.isin(samples.y, training.y) if samples.classes else out))
    if not len(held_out) or np.ptp(training.y) == 0:
        return most
    if samples.classes:
        held_out = replace(held_out, y=np.searchsorted(np.unique(training.y), held_out.y))
    best, least = 1, np.inf
    for length, scores in enumerate(stages(training, held_out.x), 1):
        if (loss := _loss(scores, held_out)) < least:
            best, least = length, loss
        if length >= min(most, best + patience):
            break
    return best


def _loss(scores: Array, held_out: Samples) -> float:
    if held_out.classes:
        return float(log_loss(from_scores(scores), held_out.y).mean())
    return float(np.mean((scores.reshape(held_out.y.shape) - held_out.y) ** 2))
