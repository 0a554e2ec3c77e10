"""Fit every candidate in every fold, and keep what it predicts for the units that it did not see."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from solvus.arrays import Array, Indices, Mask
from solvus.learning.parallel import run_all
from solvus.learning.samples import Candidate, Predictor, Samples
from solvus.learning.search.record import Search, searches_in
from solvus.learning.splits import ALWAYS_TRAINED, fold_numbers
from solvus.storable import storable


@storable("entry")
@dataclass(frozen=True)
class Entry:
    """A candidate's line on the leaderboard."""

    name: str
    predicted: Array | None  # NaN for units that were never held out; None if the candidate failed
    seconds: float  # the median time of one fit
    failure: str = ""
    weight: float = 0.0
    half_width: Array | None = None  # of a plain 90% interval, taken from other groups' errors
    searches: tuple[Search, ...] = ()  # those of the first fold, as a candidate outside the blend has no final fit


@storable("validation")
@dataclass(frozen=True)
class Validation:
    """Held-out predictions of the blend, of its candidates, and of the mean (or the class frequencies)."""

    folds: Indices
    predicted: Array
    baseline: Array
    entries: tuple[Entry, ...]
    lower: Array | None = None  # the 90% interval; None for classes
    upper: Array | None = None

    @property
    def held_out(self) -> Mask:
        return self.folds != ALWAYS_TRAINED


@dataclass(frozen=True)
class Attempt:
    predictor: Predictor | None
    predicted: Array | None
    seconds: float
    failure: str = ""
    searches: tuple[Search, ...] = ()


def attempt(candidate: Candidate, training: Samples, seed: int, x: Array, *, keep: bool = False) -> Attempt:
    """Fit and predict for `x`. Whatever goes wrong in one candidate must not stop the others."""
    start = time.perf_counter()
    try:
        predictor = candidate.fit(training, seed)
        seconds, predicted = time.perf_counter() - start, predictor.predict(x)
    except Exception as error:
        return Attempt(None, None, time.perf_counter() - start, f"{type(error).__name__}: {error}")
    if not np.isfinite(predicted).all():
        return Attempt(None, None, seconds, "It predicted values that are not finite.")
    return Attempt(predictor if keep else None, predicted, seconds, searches=tuple(searches_in(predictor)))


def cross_validate(
    candidates: Sequence[Candidate], samples: Samples, folds: Indices, seed: int, stage: str = "Validating"
) -> list[Entry]:
    numbers = fold_numbers(folds)
    tasks = [partial(_in_fold, candidate, samples, folds == fold, seed) for candidate in candidates for fold in numbers]
    attempts, entries = iter(run_all(tasks, stage)), []
    for candidate in candidates:
        own = [next(attempts) for _ in numbers]
        failure = next((one.failure for one in own if one.failure), "")
        predicted = None
        if not failure:
            predicted = np.full((len(samples), *np.asarray(own[0].predicted).shape[1:]), np.nan)
            for fold, one in zip(numbers, own, strict=True):
                predicted[folds == fold] = one.predicted
        seconds = float(np.median([one.seconds for one in own]))  # the first fit also imports its library
        entries.append(Entry(candidate.name, predicted, seconds, failure, searches=own[0].searches))
    return entries


def _in_fold(candidate: Candidate, samples: Samples, held_out: Mask, seed: int) -> Attempt:
    return attempt(candidate, samples.take(np.flatnonzero(~held_out)), seed, samples.x[held_out])
