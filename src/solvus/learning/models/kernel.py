"""Models that weigh rows by their likeness: support vectors, kernel ridge, Gaussian processes, neighbours."""

from dataclasses import replace

import numpy as np

from solvus.arrays import Array
from solvus.learning.kernels import KernelExpansion, Neighbours, PolynomialExpansion, kernel_at, squared_distances
from solvus.learning.learners import on_indicators
from solvus.learning.predictors import Constant, Linear, Sum, for_samples, indicators
from solvus.learning.samples import Predictor, Samples

EXACT_ROWS = 3000  # above this, a kernel expansion is projected on CENTRES rows
CENTRES = 1000
SVM_ROWS = 5000
LIKELIHOOD_ROWS = 600
DEGREES = {"linear": 1, "quadratic": 2, "cubic": 3}
PROCESS_KERNELS = {
    "squared-exponential": "squared exponential", "matern": "matern52", "exponential": "matern12",
    "rational-quadratic": "rational quadratic",
}  # fmt: skip
_LEAST_NOISE = 1e-4  # a variance: 1% of the target's standard deviation


def support_vectors(samples: Samples, seed: int, *, kernel: str, scale: float, box: float, tube: float) -> Predictor:
    """Inputs are divided by s = scale √P. `box` and `tube` are in units of IQR(y) / 1.349."""
    from sklearn.svm import SVC, SVR

    samples = _at_most(samples, SVM_ROWS, seed)
    inputs = samples.x.shape[1]
    gamma = 1 / (scale**2 * inputs)
    form = {"kernel": "poly", "degree": DEGREES[kernel], "coef0": 1} if kernel in DEGREES else {"kernel": "rbf"}
    if samples.classes:
        seen = np.unique(samples.y)  # each against the rest; two classes need one machine
        targets = [samples.y == code for code in (seen if len(seen) > 2 else seen[1:])]
        machines = [SVC(C=box, gamma=gamma, **form).fit(samples.x, target) for target in targets]
    else:
        spread = float(np.ptp(np.quantile(samples.y, [0.25, 0.75]))) / 1.349 or 1.0
        machines = [SVR(C=box * spread, epsilon=tube * spread, gamma=gamma, **form).fit(samples.x, samples.y)]
    weights = np.zeros((len(samples), len(machines)))
    for place, machine in enumerate(machines):
        weights[machine.support_, place] = machine.dual_coef_[0]
    offset, used = np.array([machine.intercept_[0] for machine in machines]), weights.any(axis=1)
    if not samples.classes:
        weights, offset = weights[:, 0], offset.reshape(())
    if kernel == "linear":  # the weights add up to zero, so the kernel's constant drops out
        return for_samples(Linear(gamma * samples.x.T @ weights, offset), samples)
    if not used.any():
        return Constant(offset)
    expansion: Predictor = (
        PolynomialExpansion(DEGREES[kernel], samples.x[used] * gamma, weights[used])
        if kernel in DEGREES
        else KernelExpansion(
            "squared exponential", np.full(inputs, (2 * gamma) ** -0.5), samples.x[used], weights[used]
        )
    )
    return for_samples(Sum((expansion, Constant(offset)), np.ones(2)), samples)


@on_indicators
def kernel_ridge(samples: Samples, seed: int, *, alpha: float, scale: float) -> Predictor:
    """With the kernel exp(-|x - z|² / s²), s = scale √P."""
    return _expansion(samples, seed, "squared exponential", scale * np.sqrt(samples.x.shape[1] / 2), alpha)


@on_indicators
def gaussian_process(samples: Samples, seed: int, *, kernel: str) -> Predictor:
    """A constant mean and one length scale, by maximum likelihood."""
    from scipy.optimize import minimize

    name, some = PROCESS_KERNELS[kernel], _at_most(samples, LIKELIHOOD_ROWS, seed)
    squares, y = squared_distances(some.x, some.x), some.y.reshape(len(some), -1)
    start = np.log([np.sqrt(some.x.shape[1]), 0.5, 0.5, 1.0])
    bounds = np.log([(1e-2, 1e4), (1e-4, 1e4), (_LEAST_NOISE, 10), (1e-3, 1e3)])
    best = minimize(
        lambda logs: negative_log_likelihood(name, logs, squares, y)[:2],
        start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-6, "maxiter": 60},
    ).x  # fmt: skip
    length, signal, noise, shape = np.exp(best)
    mean = negative_log_likelihood(name, best, squares, y)[2].reshape(samples.y.shape[1:])
    expansion = _expansion(replace(samples, y=samples.y - mean), seed, name, length, noise / signal, shape)
    return Sum((expansion, Constant(mean)), np.ones(2))


def negative_log_likelihood(kernel: str, logs: Array, squares: Array, y: Array) -> tuple[float, Array, Array]:
    """Up to a constant; its gradient by the logarithms of length, signal, noise and shape; and the best mean."""
    from scipy.linalg import cholesky, lapack

    length, signal, noise, shape = np.exp(logs)
    squares = squares / length**2
    correlation, slope = kernel_at(kernel, squares, shape)
    factor = cholesky(signal * correlation + noise * np.eye(len(y)), lower=True, check_finite=False)
    triangle = lapack.dpotri(factor, lower=True)[0]
    inverse = triangle + np.tril(triangle, -1).T
    mean = inverse.sum(axis=0) @ y / inverse.sum()
    weights = inverse @ (y - mean)
    sensitivity = (y.shape[1] * inverse - weights @ weights.T) / 2
    by_length, by_shape = -2 * np.vdot(sensitivity, slope * squares), 0.0
    if kernel == "rational quadratic":
        by_shape = by_length / 2 - shape * np.vdot(sensitivity, correlation * np.log1p(squares / (2 * shape)))
    by_signal = np.vdot(sensitivity, correlation)
    gradient = np.array([signal * by_length, signal * by_signal, noise * np.trace(sensitivity), signal * by_shape])
    return float(np.vdot(weights, y - mean) / 2 + y.shape[1] * np.log(factor.diagonal()).sum()), gradient, mean


def neighbours(samples: Samples, seed: int, *, count: int, weights: str) -> Predictor:
    values = indicators(samples.y) if samples.classes else samples.y
    return for_samples(
        Neighbours(samples.x, values, min(count, len(samples)), weights == "distance"), samples, "shares"
    )


def _expansion(
    samples: Samples, seed: int, kernel: str, length: float, penalty: float, shape: float = 1.0
) -> KernelExpansion:
    """Kernel ridge regression, which is also a Gaussian process's mean. With many rows, on a subset of regressors."""
    from scipy.linalg import cho_factor, cho_solve, solve_triangular

    exact = len(samples) <= EXACT_ROWS
    centres = samples.x if exact else _at_most(samples, CENTRES, seed).x

    def against_centres(x: Array) -> Array:
        return kernel_at(kernel, squared_distances(x / length, centres / length), shape)[0]

    among, identity = against_centres(centres), np.eye(len(centres))
    if exact:
        weights = cho_solve(cho_factor(among + penalty * identity), samples.y)
    else:
        whiten = solve_triangular(np.linalg.cholesky(among + 1e-8 * identity), identity, lower=True)
        gram, moments = penalty * identity, np.zeros((len(centres), *samples.y.shape[1:]))
        for rows in np.array_split(np.arange(len(samples)), len(samples) // CENTRES):
            features = against_centres(samples.x[rows]) @ whiten.T
            gram, moments = gram + features.T @ features, moments + features.T @ samples.y[rows]
        weights = whiten.T @ np.linalg.solve(gram, moments)
    return KernelExpansion(kernel, np.full(centres.shape[1], length), centres, weights, float(shape))


def _at_most(samples: Samples, rows: int, seed: int) -> Samples:
    return samples.take(np.sort(np.random.default_rng(seed).permutation(len(samples))[:rows]))
