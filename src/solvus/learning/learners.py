"""The learners of the default blend. Each takes scaled samples and returns a predictor of plain arrays."""

from dataclasses import replace
from typing import Any

import numpy as np

from solvus.arrays import Array
from solvus.learning import trees
from solvus.learning.predictors import Linear, Sum, for_samples
from solvus.learning.samples import Predictor, Samples
from solvus.learning.scaling import Learner


def gaussian_process(samples: Samples, seed: int, **settings: Any) -> Predictor:
    """For classes, a regression on their indicators: cheap, and calibrated afterwards like the rest."""
    from solvus.learning.gaussian_process import fit_gaussian_process

    if not samples.classes:
        return fit_gaussian_process(samples, seed, **settings)
    indicators = (samples.y[:, None] == np.unique(samples.y)).astype(float)
    shares, scale = indicators.mean(axis=0), indicators.std()
    process = fit_gaussian_process(replace(samples, y=(indicators - shares) / scale), seed, **settings)
    baseline = Linear(np.zeros((samples.x.shape[1], len(shares))), shares)
    return for_samples(Sum((process, baseline), np.array([scale, 1.0])), samples, "shares")


def extra_trees(samples: Samples, seed: int, *, count: int = 100, share: float = 0.5) -> Predictor:
    from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

    # Leaves grow with the table, which bounds the size of the model file.
    leaf = 1 + len(samples) // 2500
    directions = samples.layout.monotonic if any(samples.layout.monotonic) else None
    forest = (ExtraTreesClassifier if samples.classes else ExtraTreesRegressor)(
        count, max_features=share, min_samples_leaf=leaf, monotonic_cst=directions, random_state=seed
    ).fit(samples.x, samples.y)
    grown = trees.sum_of(trees.from_scikit_learn(tree, 1 / count) for tree in forest.estimators_)
    return for_samples(grown, samples, "shares")


def boosted_trees(samples: Samples, seed: int, *, rounds: int = 400, **settings: Any) -> Predictor:
    """LightGBM; `settings` are its own parameters."""
    import lightgbm

    seen, label = np.unique(samples.y, return_inverse=True) if samples.classes else ((), samples.y)
    objective: dict[str, Any] = {"objective": "regression"}
    if samples.classes:
        objective = {"objective": "multiclass", "num_class": len(seen)} if len(seen) > 2 else {"objective": "binary"}
    fixed = {"seed": seed, "num_threads": 1, "verbosity": -1, "deterministic": True, "force_col_wise": True}
    parameters = objective | {"min_data_in_bin": 1, "feature_pre_filter": False} | settings | fixed
    if any(samples.layout.monotonic):
        parameters["monotone_constraints"] = list(samples.layout.monotonic)
    data = lightgbm.Dataset(samples.x.astype(np.float32), label, params=parameters)
    booster = lightgbm.train(parameters, data, rounds, keep_training_booster=True)
    return for_samples(trees.from_lightgbm(booster), samples)


def ridge(samples: Samples, seed: int) -> Predictor:
    """Ridge or logistic regression, penalised as if each group were one observation, as a new group is."""
    penalty = len(samples) / samples.group_count
    if samples.classes:
        from sklearn.linear_model import LogisticRegression

        fitted = LogisticRegression(C=1 / penalty, max_iter=1000).fit(samples.x, samples.y)
        return for_samples(Linear(fitted.coef_.T, fitted.intercept_), samples)
    centre = samples.x.mean(axis=0)
    x = samples.x - centre
    gram, moments = x.T @ x + penalty * np.eye(x.shape[1]), x.T @ samples.y
    directions = np.array(samples.layout.monotonic)
    weights = _signed_solution(gram, moments, directions) if directions.any() else np.linalg.solve(gram, moments)
    return Linear(weights, np.asarray(samples.y.mean() - centre @ weights))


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
