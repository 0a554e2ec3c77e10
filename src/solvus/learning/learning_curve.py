"""Whether more experiments would help: one quick model, trained on growing shares of the groups."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from solvus.arrays import Array, Indices
from solvus.learning import learners, splits
from solvus.learning.classes import called
from solvus.learning.estimator import UNLIMITED, Limits
from solvus.learning.learn import absolute_error
from solvus.learning.parallel import run_all
from solvus.learning.predictors import fit_constant
from solvus.learning.samples import Candidate, Samples
from solvus.learning.scaling import fit_scaled
from solvus.learning.scores import mean_range
from solvus.learning.validation import attempt

LEAST_GROUPS = 5
_PARTS = (4, 2, 1)  # the training groups are dealt into this many parts
_DRAWS = (1, 2, 1)  # and this many of the parts are tried; the verdict rests on the halves
_ENOUGH_UNITS, _ENOUGH_GROUPS = 200, 40  # held out; further folds are skipped


@dataclass(frozen=True)
class LearningCurve:
    """Held-out error by the size of the training set. For classes, the error is one minus the balanced accuracy."""

    model: str
    groups: Array  # mean number trained on
    units: Array
    error: Array
    lower: Array  # the 90% range of each error
    upper: Array
    gain: tuple[float, ...]  # the share of the error that the last doubling removed, and its 90% range


def learning_curve(
    samples: Samples, limits: Callable[[Array], Limits] = lambda x: UNLIMITED, seed: int = 0
) -> LearningCurve | None:
    """None where groups are too few to subdivide, or the quick model fails."""
    if samples.group_count < LEAST_GROUPS:
        return None
    folds = _enough_folds(samples, seed)
    probe, rng = _quick_model(samples), np.random.default_rng(seed)
    trials = [
        (size, folds == fold, samples.take(np.flatnonzero(np.isin(samples.groups, part))))
        for fold in splits.fold_numbers(folds)
        for size, part in _subsets(rng.permutation(np.unique(samples.groups[folds != fold])))
    ]
    tasks = [partial(attempt, probe, training, seed, samples.x[out]) for _, out, training in trials]
    losses = np.zeros((len(_PARTS), len(samples)))
    for (size, out, training), fitted in zip(trials, run_all(tasks, "Drawing the learning curve"), strict=True):
        if fitted.predicted is None:
            return None
        if samples.classes:
            loss = called(fitted.predicted, fit_constant(training, seed).value) != samples.y[out]
        else:
            loss = absolute_error(np.clip(fitted.predicted, *limits(samples.x[out])), samples.y[out])
        losses[size, out] += loss / _DRAWS[size]
    tested = samples.take(np.flatnonzero(folds != splits.ALWAYS_TRAINED))
    losses = losses[:, folds != splits.ALWAYS_TRAINED] * _weights(tested)
    sizes = [[(part.group_count, len(part)) for own, _, part in trials if own == size] for size in range(len(_PARTS))]
    groups, units = np.transpose([np.mean(own, axis=0) for own in sizes])
    lower, upper = np.transpose([mean_range(own, tested.groups) for own in losses])
    removed = (losses[-2] - losses[-1]) / (losses[-2].mean() or 1.0)
    gain = (float(removed.mean()), *mean_range(removed, tested.groups))
    lower, upper = np.clip([lower, upper], 0, 1 if samples.classes else np.inf)
    return LearningCurve(probe.name, groups, units, losses.mean(axis=1), lower, upper, gain)


def _enough_folds(samples: Samples, seed: int) -> Indices:
    """Both counts matter: one large group can fill a fold by itself."""
    folds = splits.grouped_folds(samples, seed, splits.FOLDS)
    fold_of_group = folds[np.unique(samples.groups, return_index=True)[1]]
    last = max(splits.first_folds(folds, _ENOUGH_UNITS).max(), splits.first_folds(fold_of_group, _ENOUGH_GROUPS).max())
    return np.where(folds <= last, folds, splits.ALWAYS_TRAINED)


def _quick_model(samples: Samples) -> Candidate:
    """A barely tuned process gains from data as the default blend does. Past its cap on rows it could not."""
    from solvus.learning.gaussian_process import EXACT_ROWS

    if len(samples) > EXACT_ROWS:
        forest = partial(learners.extra_trees, count=10)
        return Candidate("a small forest", partial(fit_scaled, learner=forest, logs=False, log_target=False))
    process = partial(learners.gaussian_process, kernel="exponential", prior_width=0.7, steps=1)
    return Candidate("a quick Gaussian process", partial(fit_scaled, learner=process, logs=False, spread="range"))


def _subsets(groups: Indices) -> list[tuple[int, Indices]]:
    return [
        (size, part)
        for size, (parts, draws) in enumerate(zip(_PARTS, _DRAWS, strict=True))
        for part in np.array_split(groups, parts)[:draws]
    ]


def _weights(samples: Samples) -> Array:
    """Each class counts equally."""
    if not samples.classes:
        return np.ones(len(samples))
    rarity = 1 / np.bincount(samples.y)[samples.y]
    return rarity / rarity.mean()
