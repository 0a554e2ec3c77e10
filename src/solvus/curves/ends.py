"""Where a curve starts and ends, as a function of the settings."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from solvus.arrays import Array, Indices
from solvus.curves.frame import spans
from solvus.curves.samples import CurveSamples, Regression
from solvus.learning.predictors import fit_constant
from solvus.learning.samples import Candidate, Predictor
from solvus.learning.splits import grouped_folds
from solvus.learning.validation import cross_validate
from solvus.storable import storable

_FARTHEST = 7.0  # how far a logarithm may be extrapolated past the measured ones
_LEAST_SCATTER = 0.1
_IMPUTATIONS = 3


@storable("positive")
@dataclass(frozen=True)
class Positive:
    """A quantity that is learned as its logarithm."""

    inner: Predictor
    low: float
    high: float

    def predict(self, x: Array) -> Array:
        return np.exp(np.clip(self.inner.predict(x), self.low, self.high))


@storable("curve extent")
@dataclass(frozen=True)
class Extent:
    start: Predictor
    span: Positive

    def predict(self, x: Array) -> tuple[Array, Array]:
        start = self.start.predict(x)
        return start, start + self.span.predict(x)


def fit_positive(samples: CurveSamples, values: Array, regression: Regression, seed: int) -> Positive:
    logs = _without_strays(np.log(values), samples.groups)
    return Positive(regression(samples.of(logs), seed), logs.min() - _FARTHEST, logs.max() + _FARTHEST)


def fit_extent(samples: CurveSamples, regression: Regression, seed: int) -> Extent:
    starts = samples.knots[:, 0]
    if samples.context.axes.kind == "other" and np.ptp(starts) > 0.05 * np.median(spans(samples.knots)):
        start = regression(samples.of(starts), seed)
    else:
        start = fit_constant(samples.of(np.full(len(starts), np.median(starts))), seed)
    return Extent(start, fit_positive(samples, _completed_spans(samples, regression, seed), regression, seed))


def end_scatter(samples: CurveSamples, regression: Regression, seed: int) -> float:
    """The standard deviation of the logarithm of the end about its prediction, for a new group."""
    failed = samples.take(np.flatnonzero(~samples.stopped))
    logs = failed.of(np.log(spans(failed.knots)))
    if logs.group_count < 4 or np.ptp(logs.y) < 0.01:
        return 0.0
    (entry,) = cross_validate([Candidate("end", regression)], logs, grouped_folds(logs, seed, 4), seed)
    return 0.0 if entry.predicted is None else 1.48 * float(np.median(np.abs(entry.predicted - logs.y)))


def _completed_spans(samples: CurveSamples, regression: Regression, seed: int) -> Array:
    """A stopped test would have lasted longer: it gets the span to be expected of one that lasted this long."""
    from scipy.special import erfcx

    measured, stopped = np.log(spans(samples.knots)), samples.stopped
    if stopped.all() or not stopped.any():
        return np.exp(measured)
    scatter = max(end_scatter(samples, regression, seed), _LEAST_SCATTER)
    logs, known = measured.copy(), np.flatnonzero(~stopped)
    for _ in range(_IMPUTATIONS):
        expected = regression(samples.of(logs).take(known), seed).predict(samples.x[stopped])
        reached = (measured[stopped] - expected) / scatter
        logs[stopped] = expected + scatter * np.sqrt(2 / np.pi) / erfcx(reached / np.sqrt(2))  # a cut normal's mean
        known = np.arange(len(samples))
    return np.exp(logs)


def _without_strays(values: Array, groups: Indices) -> Array:
    """A test far from the median of its repeats, as when an extensometer slips, is drawn in toward them."""
    repeats = pd.Series(values).groupby(groups)
    middle, is_repeated = repeats.transform("median").to_numpy(), repeats.transform("size").to_numpy() > 2
    if is_repeated.sum() < 6:
        return values
    reach = 4 * np.quantile(np.abs(values - middle)[is_repeated], 0.8)
    return np.where(is_repeated, np.clip(values, middle - reach, middle + reach), values)
