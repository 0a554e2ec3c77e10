"""The learning core: validate the candidates, blend them, calibrate, and fit on everything."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from solvus.arrays import Array, Indices, Mask
from solvus.errors import SolvusError
from solvus.learning.blend import blend_weights
from solvus.learning.classes import ClassCalibration, fit_class_calibration, log_loss
from solvus.learning.distance import fit_neighbourhood
from solvus.learning.estimator import UNLIMITED, Estimator, Limits, combined
from solvus.learning.intervals import DEFAULT_LEVEL, Estimate, Intervals, fit_intervals
from solvus.learning.parallel import run_all
from solvus.learning.predictors import Sum, fit_constant
from solvus.learning.samples import Candidate, Loss, Samples
from solvus.learning.splits import ALWAYS_TRAINED, FOLDS, fold_numbers, grouped_folds
from solvus.learning.validation import Entry, Validation, attempt, cross_validate

BASELINE = Candidate("mean", fit_constant, prior=0)


def absolute_error(predicted: Array, measured: Array) -> Array:
    return np.abs(predicted - measured).reshape(len(measured), -1).mean(axis=1)


@dataclass(frozen=True)
class Task:
    candidates: Sequence[Candidate]
    seed: int = 0
    loss: Loss = absolute_error  # for numbers; classes are judged by their log loss
    limits: Callable[[Array], Limits] = lambda x: UNLIMITED


def learn(task: Task, samples: Samples, folds: Indices) -> tuple[Estimator, Validation]:
    """The model fitted on all samples, and its validation on the given folds.

    In the validation, each fold's blend weights and calibration come from the other folds' held-out predictions.
    """
    if len(fold_numbers(folds)) < 2:
        raise SolvusError("Validation needs at least two groups that can be held out in turn.")
    *entries, baseline = cross_validate([*task.candidates, BASELINE], samples, folds, task.seed)
    members = [place for place, entry in enumerate(entries) if task.candidates[place].prior and not entry.failure]
    if not members:
        reasons = " ".join(f"{entry.name}: {entry.failure or 'for comparison only.'}" for entry in entries)
        raise SolvusError(f"No model could be fitted. {reasons}")
    neighbourhood, distance = fit_neighbourhood(samples, folds)
    evidence = _Evidence(
        task, samples, np.array([task.candidates[place].prior for place in members]),
        np.array([entries[place].predicted for place in members]), np.asarray(baseline.predicted), distance,
    )  # fmt: skip
    validation = evidence.cross_fitted(folds, entries)
    weights, calibration = evidence.fit(validation.held_out)
    if isinstance(calibration, ClassCalibration):
        calibration = replace(calibration, frequencies=fit_constant(samples, task.seed).value)
    weight_of = {place: float(weight) for place, weight in zip(members, weights, strict=True) if weight}
    chosen = [task.candidates[place] for place in weight_of]
    estimator = Estimator(
        tuple(candidate.name for candidate in chosen), fit_blend(chosen, weights[weights > 0], samples, task.seed),
        neighbourhood, calibration,
    )  # fmt: skip
    weighted = (replace(entry, weight=weight_of.get(place, 0.0)) for place, entry in enumerate(validation.entries))
    return estimator, replace(validation, entries=tuple(weighted))


def fit_blend(candidates: Sequence[Candidate], weights: Array, samples: Samples, seed: int) -> Sum:
    tasks = [partial(attempt, candidate, samples, seed, samples.x[:1], keep=True) for candidate in candidates]
    parts = []
    for candidate, fitted in zip(candidates, run_all(tasks, "Fitting on all data"), strict=True):
        if fitted.predictor is None:
            raise SolvusError(f"{candidate.name} passed validation but failed on the whole data. {fitted.failure}")
        parts.append(fitted.predictor)
    return Sum(tuple(parts), weights)


def hold_out(task: Task, samples: Samples, held_out: Mask) -> Validation:
    """Learn everything without the marked units, then predict them once."""
    training, x = samples.take(np.flatnonzero(~held_out)), samples.x[held_out]
    estimator, inner = learn(task, training, grouped_folds(training, task.seed))
    folds = np.where(held_out, 0, ALWAYS_TRAINED)
    *entries, baseline = cross_validate([*task.candidates, BASELINE], samples, folds, task.seed, "Testing")
    tested = Validation(folds, np.full_like(baseline.predicted, np.nan), np.asarray(baseline.predicted), tuple(entries))
    tested.predicted[held_out] = estimator.predict(x, task.limits(x))
    if samples.classes:
        return tested
    lower, upper = tested.predicted.copy(), tested.predicted.copy()
    lower[held_out], upper[held_out] = estimator.estimate(x, task.limits(x)).bounds()
    for place, (entry, known) in enumerate(zip(entries, inner.entries, strict=True)):
        if entry.predicted is not None and known.half_width is not None:
            half_width = np.broadcast_to(np.nanmean(known.half_width, axis=0), entry.predicted.shape)
            limited = np.clip(entry.predicted, *task.limits(samples.x))
            entries[place] = replace(entry, predicted=limited, half_width=half_width)
    return replace(tested, entries=tuple(entries), lower=lower, upper=upper)


def validate_blend(task: Task, estimator: Estimator, samples: Samples, folds: Indices, stage: str) -> Array:
    """Held-out predictions of a finished blend's recipe under another plan of folds. NaN if a member fails."""
    by_name = {candidate.name: candidate for candidate in task.candidates}
    entries = cross_validate([by_name[name] for name in estimator.names], samples, folds, task.seed, stage)
    if any(entry.failure for entry in entries):
        return np.full((len(samples), samples.classes) if samples.classes else samples.y.shape, np.nan)
    value = np.tensordot(estimator.blend.weights, np.array([entry.predicted for entry in entries]), axes=1)
    if isinstance(estimator.calibration, ClassCalibration):
        return estimator.calibration.apply(value)
    return np.clip(value, *task.limits(samples.x))


@dataclass(frozen=True)
class _Evidence:
    """The members' held-out predictions, from which weights and calibration are fitted."""

    task: Task
    samples: Samples
    priors: Array
    members: Array  # members x units
    baseline: Array
    distance: Array

    def fit(self, units: Mask) -> tuple[Array, Intervals | ClassCalibration]:
        measured, groups = self.samples.y[units], len(np.unique(self.samples.groups[units]))
        loss = log_loss if self.samples.classes else self.task.loss
        weights = blend_weights(self.members[:, units], measured, self.priors, loss, groups)
        value, disagreement = combined(self.members[:, units], weights, self._limits(units))
        if self.samples.classes:
            return weights, fit_class_calibration(value, measured, self.baseline[units], groups)
        return weights, fit_intervals(value, measured, disagreement, self.distance[units], groups)

    def cross_fitted(self, folds: Indices, entries: list[Entry]) -> Validation:
        predicted, lower, upper = (np.full_like(self.baseline, np.nan) for _ in range(3))
        held_out = folds != ALWAYS_TRAINED
        part_of = np.searchsorted(fold_numbers(folds), folds) % (2 * FOLDS)
        parts = [held_out & (part_of == part) for part in np.unique(part_of[held_out])]
        for own in parts:
            weights, calibration = self.fit(held_out & ~own)
            value, disagreement = combined(self.members[:, own], weights, self._limits(own))
            if isinstance(calibration, ClassCalibration):
                predicted[own] = calibration.apply(value, self.baseline[own])
                continue
            size = calibration.size(value, disagreement, self.distance[own])
            predicted[own] = value
            lower[own], upper[own] = Estimate(value, size, calibration, *self._limits(own)).bounds()
        if self.samples.classes:
            return Validation(folds, predicted, self.baseline, tuple(entries))
        finished = tuple(self._with_interval(entry, parts, held_out) for entry in entries)
        return Validation(folds, predicted, self.baseline, finished, lower, upper)

    def _with_interval(self, entry: Entry, parts: list[Mask], held_out: Mask) -> Entry:
        if entry.predicted is None:
            return entry
        predicted = np.clip(entry.predicted, *self.task.limits(self.samples.x))
        errors, half_width = np.abs(predicted - self.samples.y), np.full_like(predicted, np.nan)
        for own in parts:
            half_width[own] = np.quantile(errors[held_out & ~own], DEFAULT_LEVEL, axis=0)
        return replace(entry, predicted=predicted, half_width=half_width)

    def _limits(self, units: Mask) -> Limits:
        return self.task.limits(self.samples.x[units])
