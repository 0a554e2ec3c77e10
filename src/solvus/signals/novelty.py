"""How unlike the training windows a window is. It guards a classifier, and is the model where all runs are sound.

Each part of the features (one family of one channel) is judged by itself, since a fault often shows in one only.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from solvus.arrays import Array, Indices
from solvus.learning.samples import Candidate, Samples
from solvus.learning.validation import cross_validate
from solvus.storable import storable

_DIRECTIONS = 16
_MOST_WINDOWS = 400  # of a class, from which its directions are found
_NOISE = 0.3  # the variance that any direction is allowed, where a feature's is 1
_LEAST_SPREAD = 0.08  # of the logarithm of a distance
_DOUBTED = 0.02  # the share of normal runs that may be taken for strange, unless the user states one


@storable("cloud")
@dataclass(frozen=True)
class Cloud:
    """One class in one part of the features: its centre, and the directions in which it varies most."""

    centre: Array
    scale: Array
    directions: Array  # x features
    variances: Array

    def distance(self, x: Array) -> Array:
        """Mahalanobis, per feature."""
        z = np.nan_to_num(np.clip((x - self.centre) / self.scale, -1e6, 1e6))
        along = (z @ self.directions.T) ** 2
        across = np.maximum(np.vecdot(z, z) - along.sum(axis=1), 0)
        return np.sqrt((along @ (1 / (self.variances + _NOISE)) + across / _NOISE) / x.shape[1])


@storable("clouds")
@dataclass(frozen=True)
class Clouds:
    parts: tuple[Indices, ...]
    by_class: tuple[tuple[Cloud, ...], ...]

    def distances(self, x: Array, code: int) -> Array:
        """Windows x parts. The floor keeps the ratio of two small distances from mattering."""
        own = zip(self.by_class[code], self.parts, strict=True)
        return np.column_stack([np.hypot(cloud.distance(x[:, part]), 1 / np.sqrt(len(part))) for cloud, part in own])

    def predict(self, x: Array) -> Array:
        return np.stack([self.distances(x, code) for code in range(len(self.by_class))], axis=1)


@storable("novelty")
@dataclass(frozen=True)
class Novelty:
    clouds: Clouds
    names: tuple[str, ...]  # of the parts
    limits: Array  # classes x parts: the distance that held-out runs of the class stayed within

    def scores(self, x: Array, classes: Indices) -> tuple[Array, Indices]:
        """How far each window is from the given class, where 1 is the limit, and the part that is furthest."""
        ratios = np.empty((len(x), len(self.names)))
        for code in np.unique(classes):
            ratios[classes == code] = self.clouds.distances(x[classes == code], code) / self.limits[code]
        return ratios.max(axis=1), ratios.argmax(axis=1)


def fit_novelty(
    samples: Samples, folds: Indices, runs: Indices, parts: dict[str, Indices], false_alarms: float | None = None
) -> tuple[Novelty, Array]:
    """The limits, and each window's held-out score.

    A fold's scores use limits from the other folds, so they show how often the limits are really exceeded.
    """
    fit = partial(_fit_clouds, parts=tuple(parts.values()))
    (entry,) = cross_validate([Candidate("clouds", fit)], samples, folds, 0, "Learning what is usual")
    codes, count = _codes(samples), max(samples.classes, 1)
    distances = np.asarray(entry.predicted)[np.arange(len(samples)), codes]
    scores = np.full(len(samples), np.nan)
    for fold in np.unique(folds):
        own = folds == fold
        limits = _limits(distances[~own], codes[~own], runs[~own], count, false_alarms)
        scores[own] = (distances[own] / limits[codes[own]]).max(axis=1)
    return Novelty(fit(samples, 0), tuple(parts), _limits(distances, codes, runs, count, false_alarms)), scores


def _codes(samples: Samples) -> Indices:
    return samples.y if samples.classes else np.zeros(len(samples), dtype=int)


def _fit_clouds(samples: Samples, seed: int, parts: tuple[Indices, ...]) -> Clouds:
    codes, overall = _codes(samples), samples.x.var(axis=0)
    by_class = []
    for code in range(max(samples.classes, 1)):
        own = samples.x[codes == code] if code in codes else samples.x
        centre = own.mean(axis=0)
        # Few windows say little about a class's spread, so it leans on that of all classes. A feature that never
        # varied gives no scale to judge by; any clear change in it then counts as far.
        variance = own.var(axis=0) + overall / len(own) ** 2 + 1e-3 * overall
        scale = np.maximum(np.sqrt(variance), 1e-3 * np.abs(centre) + 1e-30)
        z = (own[:: -(-len(own) // _MOST_WINDOWS)] - centre) / scale
        by_class.append(tuple(Cloud(centre[part], scale[part], *_directions(z[:, part])) for part in parts))
    return Clouds(parts, tuple(by_class))


def _directions(z: Array) -> tuple[Array, Array]:
    """The principal directions and their variances, from the smaller of the two products of `z` with itself."""
    is_wide = z.shape[1] > len(z)
    squares, vectors = np.linalg.eigh(z @ z.T if is_wide else z.T @ z)
    kept = np.flatnonzero(squares > 1e-6 * len(z))[-_DIRECTIONS:]
    directions = (z.T @ vectors[:, kept] / np.sqrt(squares[kept])) if is_wide else vectors[:, kept]
    return directions.T.astype(np.float32), squares[kept] / len(z)


def _limits(distances: Array, codes: Indices, runs: Indices, classes: int, false_alarms: float | None) -> Array:
    """Per part, the usual distance plus some number of spreads. A class never held out borrows from the others."""
    known, limits = ~np.isnan(distances[:, 0]), {}
    for code in np.unique(codes[known]):
        own = known & (codes == code)
        logs, run = np.log(distances[own]), np.unique(runs[own], return_inverse=True)[1]
        usual, high = np.quantile(logs, [0.5, 0.9], axis=0)
        spread, count = np.maximum((high - usual) / 1.28, _LEAST_SPREAD), run.max() + 1
        worst = np.zeros(count)
        np.maximum.at(worst, run, ((logs - usual) / spread).max(axis=1))
        rank = int(np.ceil((count + 1) * (1 - (false_alarms or _DOUBTED))))
        reach = np.sort(worst)[min(rank, count) - 1]
        if not false_alarms:
            # What chance gives for so many windows and parts. A few odd training runs must not open the limit wider.
            by_chance = np.sqrt(2 * np.log(logs.size / count / _DOUBTED))
            reach = np.clip(reach, by_chance, by_chance + 1)
        # Too few runs to reach that rank leave the limit uncertain, the more so the fewer they are.
        limits[code] = np.exp(usual + spread * (reach + (rank > count) * 6 / count))
    return np.array([limits.get(code, np.median(list(limits.values()), axis=0)) for code in range(classes)])
