"""How far a row lies from the rows that were measured."""

from dataclasses import dataclass, replace

import numpy as np

from solvus.arrays import Array, Indices
from solvus.learning.kernels import squared_distances
from solvus.learning.samples import Samples
from solvus.learning.scaling import InputScaling, fit_input_scaling
from solvus.storable import storable

_CELLS_AT_ONCE = 500_000
_FLAG_WEIGHT = 0.7  # another category changes two flags, and then counts like a third of a number's range


@storable("neighbourhood")
@dataclass(frozen=True)
class Neighbourhood:
    scaling: InputScaling
    x: Array  # the training units
    reach: float = 0.0  # how far from the rest validation has tested the model

    def features(self, x: Array) -> Array:
        features = self.scaling.apply(x)
        features[:, len(self.scaling.numbers) :] *= _FLAG_WEIGHT
        return features

    def nearest(self, x: Array) -> tuple[Indices, Array]:
        """For each row, the nearest training unit and its distance."""
        return nearest_rows(self.features(x), self.features(self.x))


def fit_neighbourhood(samples: Samples, folds: Indices) -> tuple[Neighbourhood, Array]:
    """The neighbourhood, and each unit's distance from the units of other folds."""
    scaling = fit_input_scaling(samples.x, samples.layout, spread="range", derived=False, tame=False)
    neighbourhood = Neighbourhood(scaling, samples.x)
    features, distance = neighbourhood.features(samples.x), np.zeros(len(samples))
    for fold in np.unique(folds):
        distance[folds == fold] = nearest_rows(features[folds == fold], features[folds != fold])[1]
    return replace(neighbourhood, reach=1.25 * float(np.quantile(distance, 0.95)) + 1e-6), distance


def nearest_rows(rows: Array, others: Array) -> tuple[Indices, Array]:
    step = max(1, _CELLS_AT_ONCE // len(others))
    starts = range(0, len(rows) or 1, step)
    index = np.concatenate([squared_distances(rows[at : at + step], others).argmin(axis=1) for at in starts])
    return index, np.linalg.norm(rows - others[index], axis=1)
