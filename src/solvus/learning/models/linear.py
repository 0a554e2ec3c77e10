"""Linear models: least squares on chosen terms, robust, stepwise, penalised and Bayesian."""

from typing import Any

import numpy as np

from solvus.arrays import Array, Indices
from solvus.errors import SolvusError
from solvus.learning.learners import logistic
from solvus.learning.predictors import Linear, Products, for_samples, products
from solvus.learning.samples import Predictor, Samples

_MOST_CELLS = 50_000_000  # rows x terms
_BISQUARE = 4.685  # 95% as efficient as least squares on normal errors
_NORMAL_MAD = 0.6744897501960817
_COLLINEAR = 1e-7  # the share of a term's length that the others must leave unexplained
# Inputs have about three digits. Among their many products, what varies less than that is rounding, and a slope
# fitted to it throws predictions for a new alloy far off.
_COLLINEAR_PRODUCTS = 1e-3


def linear(samples: Samples, seed: int, *, terms: str) -> Predictor:
    """Least squares. For classes, logistic regression with a penalty that only keeps separable classes finite."""
    pairs = _pairs(samples, terms)
    x = products(samples.x, pairs)
    floor = _COLLINEAR_PRODUCTS if len(pairs) else _COLLINEAR
    inner = logistic(x, samples.y, 0.01) if samples.classes else _least_squares(x, samples.y, floor=floor)
    return for_samples(Products(pairs, inner) if len(pairs) else inner, samples)


def robust(samples: Samples, seed: int) -> Linear:
    """Least squares reweighted by Tukey's bisquare, on the scale of the median absolute residual."""
    fitted = _least_squares(samples.x, samples.y)
    for _ in range(100):
        residuals = samples.y - fitted.predict(samples.x)
        scale = np.median(np.abs(residuals)) / _NORMAL_MAD
        if scale < 1e-9:
            break
        fitted = _least_squares(samples.x, samples.y, np.maximum(1 - (residuals / (_BISQUARE * scale)) ** 2, 0) ** 2)
        if np.abs(samples.y - fitted.predict(samples.x) - residuals).max() < 1e-8:
            break
    return fitted


def stepwise(samples: Samples, seed: int, *, enter: float, leave: float) -> Predictor:
    """From the linear terms, add or drop one term at a time by its F test.

    A product may enter only while both of its inputs are in, and an input may leave only while no product holds it.
    """
    pairs, inputs = _pairs(samples, "interactions"), samples.x.shape[1]
    terms = products(samples.x, pairs)
    terms, y = terms - terms.mean(axis=0), samples.y - samples.y.mean()
    inside = np.zeros(terms.shape[1], dtype=bool)
    for term in range(inputs):
        inside[term] = _entering(terms[:, inside], terms[:, [term]], y)[0] <= 1
    visited = set()
    while (state := inside.tobytes()) not in visited:
        visited.add(state)
        allowed = np.flatnonzero(~inside & np.append(np.ones(inputs, dtype=bool), inside[pairs].all(axis=1)))
        p_values = _entering(terms[:, inside], terms[:, allowed], y)
        if len(allowed) and p_values.min() < enter:
            inside[allowed[p_values.argmin()]] = True
        elif inside.any():
            held = np.isin(np.flatnonzero(inside), pairs[inside[inputs:]])
            p_values = np.where(held, 0, _leaving(terms[:, inside], y))
            inside[np.flatnonzero(inside)[p_values.argmax()]] = p_values.max() <= leave
    kept, used = pairs[inside[inputs:]], np.append(inside[:inputs], inside[inputs:][inside[inputs:]])
    return Products(kept, _least_squares(products(samples.x, kept) * used, samples.y, floor=_COLLINEAR_PRODUCTS))


def elastic_net(samples: Samples, seed: int, *, alpha: float, l1_share: float = 1.0) -> Predictor:
    from sklearn.linear_model import ElasticNet

    return _of(ElasticNet(alpha, l1_ratio=l1_share, precompute=True, max_iter=100_000, tol=1e-3), samples)


def bayesian_ridge(samples: Samples, seed: int, *, prior: float) -> Predictor:
    from sklearn.linear_model import BayesianRidge

    return _of(BayesianRidge(lambda_1=prior, lambda_2=prior), samples)


def relevance_determination(samples: Samples, seed: int, *, threshold: float) -> Predictor:
    from sklearn.linear_model import ARDRegression

    return _of(ARDRegression(threshold_lambda=threshold), samples)


def partial_least_squares(samples: Samples, seed: int, *, components: int) -> Predictor:
    from sklearn.cross_decomposition import PLSRegression

    rank = np.linalg.matrix_rank(samples.x - samples.x.mean(axis=0), rtol=_COLLINEAR)
    return _of(PLSRegression(min(components, int(rank)), scale=False), samples)


def _of(estimator: Any, samples: Samples) -> Linear:
    estimator.fit(samples.x, samples.y)
    return Linear(estimator.coef_.ravel(), estimator.predict(np.zeros((1, samples.x.shape[1]))).reshape(()))


def _least_squares(x: Array, y: Array, weights: Array | None = None, floor: float = _COLLINEAR) -> Linear:
    """The shortest solution where terms are collinear, as the parts of a composition are."""
    centre, level = np.average(x, axis=0, weights=weights), np.average(y, weights=weights)
    root = np.ones(len(y)) if weights is None else np.sqrt(weights)
    slopes = np.linalg.lstsq((x - centre) * root[:, None], (y - level) * root, rcond=floor)[0]
    return Linear(slopes, np.asarray(level - centre @ slopes))


def _pairs(samples: Samples, terms: str) -> Indices:
    inputs = 0 if terms == "linear" else samples.x.shape[1]
    if len(samples) * inputs**2 / 2 > _MOST_CELLS:
        raise SolvusError(f"The products of {inputs} inputs over {len(samples):,} rows would not fit in memory.")
    return np.column_stack(np.triu_indices(inputs, k=int(terms == "interactions")))


def _entering(present: Array, offered: Array, y: Array) -> Array:
    """The p-value of adding each offered term; infinite where it adds nothing new or no residual would be left."""
    from scipy.special import fdtrc

    basis, freedom = np.linalg.qr(present)[0], len(y) - present.shape[1] - 2
    residuals, new = y - basis @ (basis.T @ y), offered - basis @ (basis.T @ offered)
    lengths = np.sum(new**2, axis=0)
    usable = (lengths > _COLLINEAR_PRODUCTS**2 * np.maximum(np.sum(offered**2, axis=0), 1)) & (freedom > 0)
    gain = (residuals @ new) ** 2 / np.where(usable, lengths, np.inf)
    left = np.maximum(residuals @ residuals - gain, 1e-12)
    return np.where(usable, fdtrc(1, max(freedom, 1), gain / left * freedom), np.inf)


def _leaving(present: Array, y: Array) -> Array:
    """The p-value of each term that is in the model."""
    from scipy.special import fdtrc

    inverse, freedom = np.linalg.pinv(present), len(y) - present.shape[1] - 1
    slopes = inverse @ y
    variance = max(np.sum((y - present @ slopes) ** 2), 1e-12) / freedom
    return fdtrc(1, freedom, slopes**2 / (variance * np.sum(inverse**2, axis=1)))
