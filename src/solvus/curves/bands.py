"""Bands around predicted curves, calibrated on held-out errors in y at given x."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from solvus.arrays import Array, Mask
from solvus.curves.frame import along, mean_along, split
from solvus.learning.intervals import Estimate, Intervals, fit_intervals
from solvus.storable import storable

_SMOOTHING = 2.0  # in knots
_EVEN_SHARE = 0.15  # of the band's width, that does not depend on the place along the curve


class Predicted(NamedTuple):
    """Curves with what foretells their errors."""

    vectors: Array
    disagreement: Array  # between the blend's members, per element of the vectors
    distance: Array  # from the nearest measured setting

    def take(self, units: Mask) -> "Predicted":
        return Predicted(*(part[units] for part in self))


@storable("curve band")
@dataclass(frozen=True)
class Band:
    profile: Array  # the usual error at each knot
    power: float  # errors grow with the height of a curve to this power
    intervals: Intervals

    def half_width(self, predicted: Predicted, level: float) -> Array:
        usual = _heights(predicted.vectors) ** self.power * self.profile
        nothing = np.zeros(len(usual))
        size = self.intervals.size(nothing, _relative_disagreement(predicted, usual), predicted.distance)
        return usual * Estimate(nothing, size, self.intervals).bounds(level)[1][:, None]


def fit_band(predicted: Predicted, point_x: Array, point_y: Array, measured: Array, groups: int) -> Band:
    """A point past the predicted end is compared with the last predicted value."""
    from scipy.ndimage import gaussian_filter1d

    (knots, values), (true_x, true_y) = split(predicted.vectors), split(measured)
    errors = point_y - along(point_x, knots, values)
    # The measured knots add evidence where even points are few, as on the elastic line.
    at, sizes = np.hstack([point_x, true_x]), np.abs(np.hstack([errors, true_y - along(true_x, knots, values)]))
    count = knots.shape[1]
    place = np.rint(along(at, knots, np.broadcast_to(np.arange(count, dtype=float), knots.shape))).astype(int)

    def smoothed(weights: Array) -> Array:
        return gaussian_filter1d(np.bincount(place.ravel(), weights.ravel(), count), _SMOOTHING) + 1e-300

    def usual_errors(power: float) -> tuple[Array, Array]:
        scale = _heights(predicted.vectors) ** power
        profile = smoothed(sizes / scale) / smoothed(np.ones(sizes.shape))
        profile = (1 - _EVEN_SHARE) * profile + _EVEN_SHARE * np.median(profile) + 1e-12
        return profile, along(point_x, knots, scale * profile)

    def deviance(power: float) -> float:  # of Laplace errors; the middle power needs no evidence
        usual = usual_errors(power)[1]
        return (
            float(np.mean(np.log(usual)) + np.log(np.mean(np.abs(errors) / usual) + 1e-300)) + (power != 0.5) / groups
        )

    power = min((0.0, 0.5, 1.0), key=deviance)
    profile, usual = usual_errors(power)
    disagreement = _relative_disagreement(predicted, _heights(predicted.vectors) ** power * profile)
    disagreement, distance = (np.repeat(sign, errors.shape[1]) for sign in (disagreement, predicted.distance))
    intervals = fit_intervals(np.zeros(errors.size), (errors / usual).ravel(), disagreement, distance, groups)
    return Band(profile, power, intervals)


def _heights(vectors: Array) -> Array:
    return np.maximum(np.ptp(split(vectors)[1], axis=1, keepdims=True), 1e-12)


def _relative_disagreement(predicted: Predicted, usual: Array) -> Array:
    return mean_along(split(predicted.vectors)[0], split(predicted.disagreement)[1] / usual)
