"""The weights with which candidates' predictions are averaged."""

import numpy as np

from solvus.arrays import Array
from solvus.learning.samples import Loss
from solvus.learning.splits import FEW_GROUPS

_CAUTION = 10.0  # the pull toward the prior weights, in groups' worth of evidence
_NEGLIGIBLE = 0.02


def blend_weights(predicted: Array, measured: Array, priors: Array, loss: Loss, groups: int) -> Array:
    """Non-negative weights that sum to one; `predicted` is candidates x units.

    They minimise the held-out loss, pulled toward the priors. With few groups, the priors alone decide.
    """
    from scipy.optimize import minimize

    priors = priors / priors.sum()

    def mean_loss(weights: Array) -> float:
        return float(loss(np.tensordot(weights, predicted, axes=1), measured).mean())

    reference = mean_loss(priors)
    if groups < FEW_GROUPS or len(priors) == 1 or reference == 0:
        return priors

    def objective(weights: Array) -> float:
        return mean_loss(weights) / reference + _CAUTION / groups * float(np.sum((weights - priors) ** 2))

    adds_up = {"type": "eq", "fun": lambda weights: weights.sum() - 1, "jac": np.ones_like}
    options = {"ftol": 1e-6, "eps": 1e-4, "maxiter": 50}
    best = minimize(
        objective, priors, method="SLSQP", bounds=[(0, 1)] * len(priors), constraints=adds_up, options=options
    )
    weights = np.where(best.x < _NEGLIGIBLE * best.x.max(), 0, best.x)
    return weights / weights.sum()
