"""The weights with which candidates' predictions are averaged."""

import numpy as np

from solvus.arrays import Array
from solvus.learning.samples import Loss
from solvus.learning.splits import FEW_GROUPS

_CAUTION = 20.0  # the pull toward the prior weights, in groups' worth of evidence
_NEGLIGIBLE = 0.02


def blend_weights(predicted: Array, measured: Array, priors: Array, loss: Loss, groups: int) -> Array:
    """Non-negative weights that sum to one; `predicted` is candidates x units.

    They minimise the logarithm of the held-out loss, pulled toward the priors: a small lead moves them little, and a
    lead by a large factor wins outright. With few groups, the priors alone decide.
    """
    from scipy.optimize import minimize

    priors = priors / priors.sum()
    if groups < FEW_GROUPS or len(priors) == 1:
        return priors

    def objective(weights: Array) -> float:
        mean_loss = loss(np.tensordot(weights / (weights.sum() or 1), predicted, axes=1), measured).mean()
        return float(np.log(max(mean_loss, 1e-300)) + _CAUTION / groups * np.sum((weights - priors) ** 2))

    adds_up = {"type": "eq", "fun": lambda weights: weights.sum() - 1, "jac": np.ones_like}
    options = {"ftol": 1e-5, "eps": 1e-4, "maxiter": 50}
    start = min([priors, *np.eye(len(priors))], key=objective)
    found = minimize(
        objective, start, method="SLSQP", bounds=[(0, 1)] * len(priors), constraints=adds_up, options=options
    )
    best = min(start, found.x, key=objective)
    weights = np.where(best < _NEGLIGIBLE * best.max(), 0, best)
    return weights / weights.sum()
