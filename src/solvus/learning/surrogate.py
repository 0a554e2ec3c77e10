"""What is known of a number, and how surely, in a form that can allow for runs that are not yet measured."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular

from solvus.arrays import Array, Indices
from solvus.learning.gaussian_process import Covariance, fit_covariance
from solvus.learning.samples import Layout, Samples
from solvus.learning.scaling import InputScaling, TargetScaling, fit_input_scaling, fit_target_scaling
from solvus.learning.splits import same_rows

MOST_ROWS = 1000
_ROWS_AT_ONCE = 2000


@dataclass(frozen=True)
class _Process:
    scaling: InputScaling
    covariance: Covariance
    features: Array
    y: Array

    @cached_property
    def _factor(self) -> Array:
        return cholesky(self.covariance.of_measurements(self.features, same_rows(self.features)), lower=True)

    def moments(self, x: Array) -> Array:
        """The mean and the variance at each row."""
        own, features = self.covariance, self.scaling.apply(x)
        cross = own.shared(self.features, features)
        explained = np.sum(solve_triangular(self._factor, cross, lower=True, check_finite=False) ** 2, axis=0)
        prior = own.smooth + own.trend * np.mean(features**2, axis=1) + 1 + own.offset + own.shape
        return np.array([cho_solve((self._factor, True), self.y) @ cross, np.maximum(prior - explained, 0)])

    def after(self, x: Array) -> Self:
        features = np.vstack([self.features, self.scaling.apply(x)])
        return replace(self, features=features, y=np.append(self.y, self.moments(x)[0]))


@dataclass(frozen=True)
class Surrogate:
    """The average of a rough and a smooth Gaussian process."""

    processes: tuple[_Process, ...]
    target: TargetScaling

    def values(self, x: Array, deviations: Array) -> Array:
        """Deviations x rows: the expected value, moved by so many standard deviations."""
        parts = np.array_split(x, 1 + len(x) // _ROWS_AT_ONCE)
        mean, variance = np.mean([np.hstack([own.moments(part) for part in parts]) for own in self.processes], axis=0)
        return self.target.undo(mean + np.multiply.outer(deviations, np.sqrt(variance)))

    def after(self, x: Array) -> Self:
        """As if these rows had been measured and had come out as expected: no value moves, but doubt shrinks."""
        return replace(self, processes=tuple(process.after(x) for process in self.processes)) if len(x) else self


def fit_surrogate(x: Array, y: Array, layout: Layout, untried: Array, seed: int) -> Surrogate:
    """`untried` rows share in the scaling, so that an input that has not varied yet counts as unexplored."""
    everything, kept = np.vstack([x, untried]), _kept(y, seed)
    target = fit_target_scaling(y)
    scalings = {
        "exponential": fit_input_scaling(everything, layout, logs=False, spread="range"),
        "matern32": fit_input_scaling(everything, layout),
    }
    processes = []
    for kernel, scaling in scalings.items():
        features = scaling.apply(x[kept])
        samples = Samples(features, target.apply(y[kept]), same_rows(features), Layout((0,) * features.shape[1]))
        covariance = fit_covariance(samples, seed, kernel=kernel, prior_width=0.7, steps=10)
        processes.append(_Process(scaling, covariance, features, samples.y))
    return Surrogate(tuple(processes), target)


def _kept(y: Array, seed: int) -> Indices:
    """Of a large table, the highest and lowest values and a random share of the rest."""
    rank, extremes = y.argsort().argsort(), MOST_ROWS // 10
    is_middling = (rank >= extremes) & (rank < len(y) - extremes)
    return np.sort(np.argsort(is_middling + np.random.default_rng(seed).random(len(y)))[:MOST_ROWS])
