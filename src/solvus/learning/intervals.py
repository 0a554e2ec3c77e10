"""Intervals from held-out errors: normalised conformal prediction, widened where groups are few.

An error is divided by its expected size, which grows with the disagreement between the blend's members and with the
distance from the data. The quantiles of these ratios then give an interval at any level.
"""

from dataclasses import dataclass

import numpy as np

from solvus.arrays import Array
from solvus.errors import SolvusError
from solvus.storable import storable

DEFAULT_LEVEL = 0.9
_LEVELS = np.concatenate([np.linspace(0, 0.99, 100), [0.995, 0.998, 0.999, 0.9999]])
_PRIOR_SHARES = np.array([0.5, 0.3, 0.2])  # of a constant, the disagreement and the distance in an error's size
_PRIOR_GROUPS = 15


@storable("intervals")
@dataclass(frozen=True)
class Intervals:
    knee: float  # errors are measured on asinh(y / knee): absolute below it, relative above; 0 for always absolute
    base: Array  # the mean error of each output
    weights: Array
    levels: Array
    multiples: Array  # of the expected error, that hold each level's share of the errors

    def size(self, value: Array, disagreement: Array, distance: Array) -> Array:
        """The expected error, on the warped scale."""
        return self.base * (_signs(self.knee, self.base, value, disagreement, distance) @ self.weights)

    def quantile(self, value: Array, size: Array, share: Array | float) -> Array:
        """The value that a measurement stays below with this probability."""
        reach = np.sign(share - 0.5) * np.interp(abs(2 * share - 1), self.levels, self.multiples) * size
        return self.knee * np.sinh(np.clip(_warp(value, self.knee) + reach, -300, 300)) if self.knee else value + reach

    def chance_below(self, value: Array, size: Array, threshold: Array | float) -> Array:
        multiple = (_warp(np.asarray(threshold, dtype=float), self.knee) - _warp(value, self.knee)) / size
        return 0.5 + np.sign(multiple) * np.interp(np.abs(multiple), self.multiples, self.levels) / 2


@dataclass(frozen=True)
class Estimate:
    """Predictions with their uncertainty, inside the physical limits `low` and `high`."""

    value: Array
    size: Array
    intervals: Intervals
    low: Array | float = -np.inf
    high: Array | float = np.inf

    def quantile(self, share: Array | float) -> Array:
        return np.clip(self.intervals.quantile(self.value, self.size, share), self.low, self.high)

    def bounds(self, level: float = DEFAULT_LEVEL) -> tuple[Array, Array]:
        if not 0 < level <= _LEVELS[-1]:
            raise SolvusError(
                f"The level of an interval is a share above 0 and up to 0.9999, such as 0.9, not {level}."
            )
        return self.quantile((1 - level) / 2), self.quantile((1 + level) / 2)

    def chance_below(self, threshold: Array | float) -> Array:
        chance = self.intervals.chance_below(self.value, self.size, threshold)
        return np.where(threshold >= self.high, 1.0, np.where(threshold < self.low, 0.0, chance))


def fit_intervals(value: Array, measured: Array, disagreement: Array, distance: Array, groups: int) -> Intervals:
    """Calibrate on held-out predictions. Errors count as relative where that gives clearly better intervals."""
    typical = float(np.median(np.abs(measured)))
    knees = [0.0, typical, typical / 10] if typical and measured.min() >= 0 and measured.ndim == 1 else [0.0]
    options = [_calibrated(knee, value, measured, disagreement, distance, groups) for knee in knees]

    def interval_score(intervals: Intervals) -> float:
        lower, upper = Estimate(value, intervals.size(value, disagreement, distance), intervals).bounds()
        missed = np.maximum(lower - measured, 0) + np.maximum(measured - upper, 0)
        return float(np.mean(upper - lower + missed * 2 / (1 - DEFAULT_LEVEL))) * (1.02 if intervals.knee else 1)

    return min(options, key=interval_score)


def _calibrated(
    knee: float, value: Array, measured: Array, disagreement: Array, distance: Array, groups: int
) -> Intervals:
    from scipy.special import ndtri, stdtrit

    errors = np.abs(_warp(value, knee) - _warp(measured, knee))
    base = np.asarray(np.maximum(errors.mean(axis=0), 1e-9 * np.abs(_warp(measured, knee)).mean() + 1e-300))
    signs = _signs(knee, base, value, disagreement, distance).reshape(-1, len(_PRIOR_SHARES))
    means = np.where(signs.mean(axis=0) > 1e-9, signs.mean(axis=0), 1.0)
    signs, errors, shares = signs / means, np.maximum(errors / base, 1e-9).ravel(), _PRIOR_SHARES
    for _ in range(20):  # multiplicative steps toward the most likely shares, for Laplace errors
        size = signs @ shares + 1e-12
        shares = shares * np.sqrt((errors / size**2) @ signs / np.maximum((1 / size) @ signs, 1e-300))
    trust = min(groups / (groups + _PRIOR_GROUPS), 0.8)
    shares = trust * shares + (1 - trust) * _PRIOR_SHARES
    # Past the level that these errors can resolve, and with few groups, Student's t takes over.
    resolved = np.minimum(_LEVELS, min(0.99, len(value) / (len(value) + 1)))
    widening = stdtrit(max(groups - 1, 1), (1 + _LEVELS[1:]) / 2) / ndtri((1 + resolved[1:]) / 2)
    multiples = np.quantile(errors / (signs @ shares), resolved) * np.append(0, widening) * np.sqrt(1 + 1 / groups)
    return Intervals(knee, base, shares / means, _LEVELS, multiples)


def _warp(y: Array, knee: float) -> Array:
    return np.arcsinh(y / knee) if knee else y


def _signs(knee: float, base: Array, value: Array, disagreement: Array, distance: Array) -> Array:
    """What foretells a large error, along the last axis."""
    warped = disagreement / np.hypot(value, knee) if knee else disagreement
    far = np.log1p(distance).reshape(-1, *[1] * (value.ndim - 1))
    return np.stack(np.broadcast_arrays(1.0, warped / base, far), axis=-1)
