"""A Gaussian process with a length scale per input, a linear trend and an effect per group.

covariance = smooth * k(x, x') + trend * x.x' / d + 1 + [same group] * (offset + shape * k(x, x')) + noise

The group terms soak up what a lot or a lab adds, so that length scales describe what carries over to a new group.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve, lapack, solve_triangular
from scipy.optimize import minimize

from solvus.arrays import Array, Indices
from solvus.learning.kernels import KERNELS, KernelExpansion, squared_distances
from solvus.learning.predictors import Linear, Sum
from solvus.learning.samples import Predictor, Samples

EXACT_ROWS = 2000  # above this, the process is projected on CENTRES rows and its cost grows linearly
CENTRES = 1000
BLOCK_ROWS = 350
BLOCKS = 3
_JITTER = 1e-6
_LENGTH = 2.0  # the prior length scale of one feature; it grows with the root of their number
# Log-normal priors on the variances of: smooth, trend, offset, shape, noise.
_VARIANCE_CENTRE = np.log([1.0, 0.2, 0.03, 0.05, 0.05])
_VARIANCE_WIDTH = np.array([1.0, 1.5, 1.5, 1.5, 2.0])


@dataclass(frozen=True)
class Covariance:
    kernel: str
    lengths: Array
    smooth: float
    trend: float
    offset: float
    shape: float
    noise: float

    def correlation(self, a: Array, b: Array) -> Array:
        return KERNELS[self.kernel](squared_distances(a / self.lengths, b / self.lengths))[0]

    def shared(self, a: Array, b: Array, correlation: Array | None = None) -> Array:
        """The covariance between rows of different groups."""
        correlation = self.correlation(a, b) if correlation is None else correlation
        return self.smooth * correlation + (a * (self.trend / a.shape[1])) @ b.T + 1

    def of_measurements(self, x: Array, groups: Indices, correlation: Array | None = None) -> Array:
        correlation = self.correlation(x, x) if correlation is None else correlation
        matrix = self.shared(x, x, correlation)
        together = np.flatnonzero(groups[:, None] == groups)
        matrix.ravel()[together] += self.offset + self.shape * correlation.take(together)
        matrix.ravel()[:: len(x) + 1] += self.noise + _JITTER
        return matrix


def fit_gaussian_process(
    samples: Samples, seed: int, *, kernel: str = "matern32", prior_width: float = 1.0, steps: int = 25
) -> Predictor:
    """The posterior mean for scaled samples. Several outputs (y as a matrix) share one covariance."""
    covariance = fit_covariance(samples, seed, kernel=kernel, prior_width=prior_width, steps=steps)
    if len(samples) <= EXACT_ROWS:
        centres, matrix = samples.x, covariance.of_measurements(samples.x, samples.groups)
        weights = cho_solve(cho_factor(matrix.T, overwrite_a=True, check_finite=False), samples.y, check_finite=False)
    else:
        centres, weights = _projected(samples, covariance, seed)
    smooth = KernelExpansion(kernel, covariance.lengths, centres, weights * covariance.smooth)
    trend = Linear(centres.T @ weights * (covariance.trend / centres.shape[1]), np.asarray(weights.sum(axis=0)))
    return Sum((smooth, trend), np.ones(2))


def fit_covariance(
    samples: Samples, seed: int, *, kernel: str = "matern32", prior_width: float = 1.0, steps: int = 25
) -> Covariance:
    """The most probable length scales and variances, judged on a few independent blocks of rows."""
    features = samples.x.shape[1]
    blocks = [samples.take(block) for block in _blocks(samples, seed)]
    centre = np.concatenate([np.full(features, np.log(_LENGTH * np.sqrt(features))), _VARIANCE_CENTRE])
    width = np.concatenate([np.full(features, prior_width), _VARIANCE_WIDTH])

    def covariance_at(deviations: Array) -> Covariance:
        values = np.exp(centre + width * deviations)
        return Covariance(kernel, values[:features], *values[features:])

    def objective(deviations: Array) -> tuple[float, Array]:
        parts = [negative_log_likelihood(covariance_at(deviations), block) for block in blocks]
        value, gradient = sum(part[0] for part in parts), np.sum([part[1] for part in parts], axis=0)
        return value + deviations @ deviations / 2, gradient * width + deviations

    options = {"maxiter": steps, "maxfun": steps + 5, "ftol": 1e-4, "maxcor": 20}
    bounds = [(-4.5, 4.5)] * len(centre)
    best = minimize(objective, np.zeros(len(centre)), jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return covariance_at(best.x)


def negative_log_likelihood(covariance: Covariance, samples: Samples) -> tuple[float, Array]:
    """Up to a constant, with its gradient by the logarithm of each length scale and variance."""
    x, y = samples.x, samples.y.reshape(len(samples), -1)
    scaled = x / covariance.lengths
    correlation, slope = KERNELS[covariance.kernel](squared_distances(scaled, scaled))
    matrix = covariance.of_measurements(x, samples.groups, correlation)
    factor, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
    if failed:
        return 1e10, np.zeros(x.shape[1] + len(_VARIANCE_CENTRE))
    weights = cho_solve((factor, True), y, check_finite=False)
    value = np.sum(weights * y) / 2 + y.shape[1] * np.log(factor.diagonal()).sum()
    triangle = lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
    # d value = sum(sensitivity * d matrix)
    sensitivity = np.ascontiguousarray(triangle + triangle.T)
    sensitivity.ravel()[:: len(x) + 1] /= 2
    sensitivity *= y.shape[1] / 2
    sensitivity -= weights @ (weights.T / 2)
    together = np.flatnonzero(samples.groups[:, None] == samples.groups)
    within = sensitivity.take(together)
    by_variance = [
        covariance.smooth * np.vdot(sensitivity, correlation),
        covariance.trend / x.shape[1] * np.vdot(sensitivity @ x, x),
        covariance.offset * within.sum(),
        covariance.shape * (within @ correlation.take(together)),
        covariance.noise * np.trace(sensitivity),
    ]
    slope *= sensitivity
    slope.ravel()[together] *= 1 + covariance.shape / covariance.smooth
    by_length = -4 * covariance.smooth * (slope.sum(axis=1) @ scaled**2 - np.sum(scaled * (slope @ scaled), axis=0))
    return float(value), np.concatenate([by_length, by_variance])


def _blocks(samples: Samples, seed: int) -> list[Indices]:
    """Random blocks of rows. Large groups are thinned first, since they say least about a new group."""
    rng = np.random.default_rng(seed)
    _, group, sizes = np.unique(samples.groups, return_inverse=True, return_counts=True)
    chosen = np.argsort(rng.random(len(samples)) * np.sqrt(sizes[group]))[: BLOCKS * BLOCK_ROWS]
    count = min(BLOCKS, max(1, round(len(chosen) / BLOCK_ROWS)))
    return np.array_split(rng.permutation(chosen), count)


def _projected(samples: Samples, covariance: Covariance, seed: int) -> tuple[Array, Array]:
    """Centres and their weights under the subset-of-regressors approximation."""
    distinct = np.unique(samples.x, axis=0)
    centres = distinct[np.random.default_rng(seed).permutation(len(distinct))[:CENTRES]]
    root = np.linalg.cholesky(covariance.shared(centres, centres) + 1e-5 * np.eye(len(centres)))
    gram, moments = np.zeros((len(centres),) * 2), np.zeros((len(centres), *samples.y.shape[1:]))
    # Sorted by group, rows can be whitened a slice at a time against what their own group adds.
    for rows in np.array_split(np.argsort(samples.groups, kind="stable"), len(samples) // 250):
        part = samples.take(rows)
        own = covariance.of_measurements(part.x, part.groups) - covariance.shared(part.x, part.x)
        whiten = solve_triangular(np.linalg.cholesky(own), np.eye(len(rows)), lower=True, check_finite=False)
        features = whiten @ covariance.shared(part.x, centres)
        gram += features.T @ features
        moments += features.T @ (whiten @ part.y)
    inverse_root = solve_triangular(root, np.eye(len(centres)), lower=True, check_finite=False)
    precision = inverse_root @ gram @ inverse_root.T + np.eye(len(centres))
    return centres, inverse_root.T @ np.linalg.solve(precision, inverse_root @ moments)
