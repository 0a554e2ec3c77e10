"""Score settings on grouped folds, each at most once."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from solvus import __version__
from solvus.arrays import Indices
from solvus.learning.classes import called, log_loss
from solvus.learning.parallel import run_all
from solvus.learning.predictors import fit_constant
from solvus.learning.samples import Candidate, Predictor, Samples
from solvus.learning.search.space import Point
from solvus.learning.splits import fold_numbers
from solvus.learning.validation import attempt

_LEAST_ROWS = 20  # of a trial that is given only a share of them


class Tunable(Protocol):
    @property
    def name(self) -> str: ...

    def fit_at(self, point: Point, samples: Samples, seed: int, *, trial: bool = False) -> Predictor: ...

    def settings_at(self, point: Point) -> Point: ...

    def text_at(self, point: Point) -> str: ...


class Outcome(NamedTuple):
    """Of one fit, summed over its held-out units."""

    loss: float  # absolute errors, or log losses
    misses: float  # squared errors as a share of the target's variance, or wrong calls
    units: int
    failure: str = ""


class Journal(Protocol):
    def get(self, key: str, /) -> Outcome | None: ...

    def update(self, outcomes: dict[str, Outcome], /) -> None: ...


_journal: ContextVar[Journal | None] = ContextVar("journal", default=None)


@contextmanager
def remembered_in(journal: Journal) -> Iterator[None]:
    """Within this context, fits found in the journal are not repeated, and each new one is added as it ends."""
    token = _journal.set(journal)
    try:
        yield
    finally:
        _journal.reset(token)


@dataclass(frozen=True)
class Trial:
    point: Point
    stage: int
    effort: float
    folds: int
    loss: float
    score: float
    failure: str


class Trials:
    """The trials of one search. A search is a function of its seed and their scores, so replaying them resumes it."""

    def __init__(self, model: Tunable, samples: Samples, folds: Indices, seed: int, resource: str) -> None:
        self.model, self.samples, self.seed, self.resource = model, samples, seed, resource
        self.held_out = [folds == fold for fold in fold_numbers(folds)]
        self.done: list[Trial] = []
        self._tried: set[str] = set()
        self._journal: Journal = {} if (journal := _journal.get()) is None else journal
        self._data = hashlib.sha256(repr((__version__, seed, samples.layout, samples.classes)).encode())
        for array in (samples.x, samples.y, samples.groups, folds):
            self._data.update(array.tobytes())

    @property
    def count(self) -> int:
        """How many different settings have been tried."""
        return len(self._tried)

    def is_new(self, point: Point) -> bool:
        return self.model.text_at(point) not in self._tried

    def run(self, points: Sequence[Point], stage: int, *, effort: float = 1.0, folds: int | None = None) -> list[Trial]:
        """Score each point with this share of its training, on the first so many folds."""
        held_out, keys, tasks = self.held_out[:folds], [], {}
        self._tried.update(map(self.model.text_at, points))
        for fold, out in enumerate(held_out):  # fold by fold, lest workers wait for one network to compile
            for point in points:
                rationed, rows = self._rationed(point, effort)
                keys.append(key := self._key(self.model.text_at(rationed), rows, fold))
                if self._journal.get(key) is None:
                    tasks[key] = partial(_outcome, self.model, rationed, rows, self.samples, out, self.seed)
        if tasks:
            title, new = f"Searching {self.model.name}" + f", round {stage}" * (stage > 1), list(tasks)
            run_all(list(tasks.values()), title, lambda place, outcome: self._journal.update({new[place]: outcome}))
        trials = []
        for place, point in enumerate(points):
            own = filter(None, map(self._journal.get, keys[place :: len(points)]))
            losses, misses, units, failures = zip(*own, strict=True)
            loss, score = sum(losses) / sum(units), 1 - sum(misses) / sum(units)
            trials.append(Trial(point, stage, effort, len(held_out), loss, score, max(failures)))
        self.done += trials
        return trials

    def _rationed(self, point: Point, effort: float) -> tuple[Point, float]:
        """The settings, and the share of the rows, that stand for this effort."""
        if effort == 1 or not self.resource:
            return point, effort
        return point | {self.resource: max(1, round(self.model.settings_at(point)[self.resource] * effort))}, 1.0

    def _key(self, *trial: object) -> str:
        digest = self._data.copy()
        digest.update(repr(trial).encode())
        return digest.hexdigest()[:32]


def ranked(trials: Sequence[Trial]) -> list[Trial]:
    return sorted(trials, key=lambda trial: trial.loss)


def _outcome(model: Tunable, point: Point, rows: float, samples: Samples, held_out: np.ndarray, seed: int) -> Outcome:
    index = np.flatnonzero(~held_out)
    kept = np.random.default_rng(seed).permutation(index)[: max(_LEAST_ROWS, round(rows * len(index)))]
    training, measured = samples.take(np.sort(kept)), samples.y[held_out]
    fitted = attempt(Candidate("", partial(model.fit_at, point, trial=True)), training, seed, samples.x[held_out])
    if fitted.predicted is None:
        return Outcome(np.inf, np.inf, len(measured), fitted.failure)
    if samples.classes:
        wrong = called(fitted.predicted, fit_constant(training, seed).value) != measured
        return Outcome(float(log_loss(fitted.predicted, measured).sum()), float(wrong.sum()), len(measured))
    errors = (fitted.predicted - measured).reshape(len(measured), -1)
    variance = float(np.var(samples.y, axis=0).sum()) or 1.0
    return Outcome(float(np.abs(errors).mean(axis=1).sum()), float(np.sum(errors**2)) / variance, len(measured))
