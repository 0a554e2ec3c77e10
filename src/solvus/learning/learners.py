"""The learners of the default blend. Each takes scaled samples and returns a predictor of plain arrays."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

import numpy as np

from solvus.arrays import Array, Indices
from solvus.learning import trees
from solvus.learning.models import forests
from solvus.learning.predictors import Linear, Sum, for_samples, indicators
from solvus.learning.samples import Predictor, Samples
from solvus.learning.scaling import Learner


def on_indicators(regression: Callable[..., Predictor]) -> Callable[..., Predictor]:
    """Let a regression of vectors learn classes from their indicators: cheap, and calibrated later like the rest."""

    @wraps(regression)
    def learner(samples: Samples, seed: int, **settings: Any) -> Predictor:
        if not samples.classes:
            return regression(samples, seed, **settings)
        flags = indicators(samples.y)
        shares, scale = flags.mean(axis=0), flags.std()
        fitted = regression(replace(samples, y=(flags - shares) / scale), seed, **settings)
        baseline = Linear(np.zeros((samples.x.shape[1], len(shares))), shares)
        return for_samples(Sum((fitted, baseline), np.array([scale, 1.0])), samples, "shares")

    return learner


@on_indicators
def gaussian_process(samples: Samples, seed: int, **settings: Any) -> Predictor:
    from solvus.learning.gaussian_process import fit_gaussian_process

    return fit_gaussian_process(samples, seed, **settings)


def extra_trees(samples: Samples, seed: int, *, count: int = 100, share: float = 0.5) -> Predictor:
    # Leaves grow with the table, which bounds the size of the model file.
    return forests.forest(samples, seed, extra=True, trees=count, share=share, leaf=1 + len(samples) // 2500, depth=0)


def boosted_trees(samples: Samples, seed: int, *, rounds: int = 400, **settings: Any) -> Predictor:
    """LightGBM; `settings` are its own parameters."""
    import lightgbm

    booster = lightgbm.train(*lightgbm_problem(samples, seed, settings), rounds, keep_training_booster=True)
    return for_samples(trees.from_lightgbm(booster), samples)


def lightgbm_problem(samples: Samples, seed: int, settings: dict[str, Any]) -> tuple[dict[str, Any], Any]:
    """The parameters and the data set that LightGBM trains on."""
    import lightgbm

    seen, label = np.unique(samples.y, return_inverse=True) if samples.classes else ((), samples.y)
    objective: dict[str, Any] = {"objective": "regression"}
    if samples.classes:
        objective = {"objective": "multiclass", "num_class": len(seen)} if len(seen) > 2 else {"objective": "binary"}
    fixed = {"seed": seed, "num_threads": 1, "verbosity": -1, "deterministic": True, "force_col_wise": True}
    parameters = objective | {"min_data_in_bin": 1, "feature_pre_filter": False} | settings | fixed
    if any(samples.layout.monotonic):
        parameters["monotone_constraints"] = list(samples.layout.monotonic)
    return parameters, lightgbm.Dataset(samples.x.astype(np.float32), label, params=parameters)


def ridge(samples: Samples, seed: int, *, alpha: float | None = None) -> Predictor:
    """Ridge or logistic regression; by default penalised as if each group were one observation, as a new group is."""
    penalty = alpha or len(samples) / samples.group_count
    if samples.classes:
        return for_samples(logistic(samples.x, samples.y, penalty), samples)
    centre = samples.x.mean(axis=0)
    x = samples.x - centre
    gram, moments = x.T @ x + penalty * np.eye(x.shape[1]), x.T @ samples.y
    directions = np.array(samples.layout.monotonic)
    weights = _signed_solution(gram, moments, directions) if directions.any() else np.linalg.solve(gram, moments)
    return Linear(weights, np.asarray(samples.y.mean() - centre @ weights))


def logistic(x: Array, codes: Indices, penalty: float) -> Linear:
    from sklearn.linear_model import LogisticRegression

    fitted = LogisticRegression(C=1 / penalty, max_iter=5000).fit(x, codes)
    return Linear(fitted.coef_.T, fitted.intercept_)


def _signed_solution(gram: Array, moments: Array, directions: Array) -> Array:
    """Least squares in which a weight with a direction keeps that sign."""
    from scipy.optimize import lsq_linear

    root = np.linalg.cholesky(gram)
    bounds = np.where(directions > 0, 0, -np.inf), np.where(directions < 0, 0, np.inf)
    return lsq_linear(root.T, np.linalg.solve(root, moments), bounds, method="bvls").x


def on_trend(samples: Samples, seed: int, *, learner: Learner) -> Predictor:
    """A linear trend, and a learner on what it leaves: trees alone cannot follow a slope past the data."""
    trend = ridge(samples, seed)
    return Sum((trend, learner(replace(samples, y=samples.y - trend.predict(samples.x)), seed)), np.ones(2))
