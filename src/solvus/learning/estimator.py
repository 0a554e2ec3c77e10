"""A fitted blend with what it needs to state its own uncertainty."""

from dataclasses import dataclass

import numpy as np

from solvus.arrays import Array
from solvus.learning.classes import ClassCalibration
from solvus.learning.distance import Neighbourhood
from solvus.learning.intervals import Estimate, Intervals
from solvus.learning.predictors import Sum
from solvus.storable import storable

Limits = tuple[Array | float, Array | float]  # the least and the most that is physically possible
UNLIMITED: Limits = (-np.inf, np.inf)


@storable("estimator")
@dataclass(frozen=True)
class Estimator:
    names: tuple[str, ...]  # of the blend's members
    blend: Sum
    neighbourhood: Neighbourhood
    calibration: Intervals | ClassCalibration

    def predict(self, x: Array, limits: Limits = UNLIMITED) -> Array:
        """Values, or calibrated probabilities."""
        if isinstance(self.calibration, ClassCalibration):
            return self.calibration.apply(self.blend.predict(x))
        return np.clip(self.blend.predict(x), *limits)

    def estimate(self, x: Array, limits: Limits = UNLIMITED, distance: Array | None = None) -> Estimate:
        """Values with intervals. Pass the `distance` from the neighbourhood if it is already known."""
        assert isinstance(self.calibration, Intervals)
        members = np.stack([part.predict(x) for part in self.blend.parts])
        value, disagreement = combined(members, self.blend.weights, limits)
        distance = self.neighbourhood.nearest(x)[1] if distance is None else distance
        return Estimate(value, self.calibration.size(value, disagreement, distance), self.calibration, *limits)


def combined(members: Array, weights: Array, limits: Limits = UNLIMITED) -> tuple[Array, Array]:
    """The weighted mean of the members' predictions, and their mean distance from it."""
    mean = np.tensordot(weights, members, axes=1)
    return np.clip(mean, *limits), np.tensordot(weights, np.abs(members - mean), axes=1)
