"""How unlike the training windows a window is. It guards a classifier, and is the model where all runs are sound."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from solvus.arrays import Array, Indices
from solvus.learning.kernels import squared_distances
from solvus.learning.samples import Candidate, Samples
from solvus.learning.validation import cross_validate
from solvus.storable import storable

_REFERENCES = 2000
_LEAST_USUAL = 0.5  # standard deviations; no part of the features is expected to repeat more closely
_MARGIN = 1.15


@storable("references")
@dataclass(frozen=True)
class References:
    """Training windows of each class, to measure against in each part of the features (a family of one sensor)."""

    parts: tuple[Indices, ...]
    centre: Array
    scale: Array
    windows: tuple[Array, ...]  # by class, scaled

    def scaled(self, x: Array) -> Array:
        return np.nan_to_num(np.clip((x - self.centre) / self.scale, -1e6, 1e6))

    def predict(self, x: Array) -> Array:
        """Windows x classes x parts: the distance to the nearest reference, in standard deviations per feature."""
        z, distances = self.scaled(x), np.zeros((len(x), len(self.windows), len(self.parts)))
        for code, windows in enumerate(self.windows):
            for place, part in enumerate(self.parts):
                for at in range(0, len(x), 1000):
                    squares = squared_distances(z[at : at + 1000, part], windows[:, part].astype(float))
                    distances[at : at + 1000, code, place] = np.sqrt(squares.min(axis=1) / len(part))
        return distances


@storable("novelty")
@dataclass(frozen=True)
class Novelty:
    references: References
    names: tuple[str, ...]  # of the parts
    limits: Array  # classes x parts: the distance that held-out runs of the class stayed within

    def scores(self, x: Array, classes: Indices) -> tuple[Array, Indices]:
        """How far each window is from the given class, where 1 is the limit, and the part that is furthest."""
        ratios = (self.references.predict(x) / self.limits)[np.arange(len(x)), classes]
        return ratios.max(axis=1), ratios.argmax(axis=1)


def fit_novelty(
    samples: Samples, folds: Indices, runs: Indices, parts: dict[str, Indices], doubted: float
) -> tuple[Novelty, Array]:
    """Limits that about the share `doubted` of normal runs exceed, and each window's held-out score.

    A fold's scores use limits from the other folds, so they show how often the limits are really exceeded.
    """
    fit = partial(_fit_references, parts=tuple(parts.values()))
    (entry,) = cross_validate([Candidate("references", fit)], samples, folds, 0, "Learning what is usual")
    codes = _codes(samples)
    distances = np.asarray(entry.predicted)[np.arange(len(samples)), codes]
    scores, count = np.full(len(samples), np.nan), max(samples.classes, 1)
    for fold in np.unique(folds):
        own = folds == fold
        limits = _limits(distances[~own], codes[~own], runs[~own], count, doubted)
        scores[own] = (distances[own] / limits[codes[own]]).max(axis=1)
    return Novelty(fit(samples, 0), tuple(parts), _limits(distances, codes, runs, count, doubted)), scores


def _codes(samples: Samples) -> Indices:
    return samples.y if samples.classes else np.zeros(len(samples), dtype=int)


def _fit_references(samples: Samples, seed: int, parts: tuple[Indices, ...]) -> References:
    x, codes, count = np.ma.masked_invalid(samples.x), _codes(samples), max(samples.classes, 1)
    centre, within = x.mean(axis=0).filled(0), x.copy()
    for code in np.unique(codes):
        within[codes == code] -= x[codes == code].mean(axis=0)
    scale = np.maximum(within.std(axis=0), 0.1 * x.std(axis=0)).filled(0)
    # A feature that never varied gives no scale to judge by; any clear change in it then counts as far.
    references = References(parts, centre, np.maximum(scale, 1e-3 * np.abs(centre) + 1e-30), ())
    members = [np.flatnonzero(codes == code) if code in codes else np.arange(len(codes)) for code in range(count)]
    kept = [own[:: -(-len(own) * count // _REFERENCES)] for own in members]
    return replace(references, windows=tuple(references.scaled(samples.x[own]).astype(np.float32) for own in kept))


def _limits(distances: Array, codes: Indices, runs: Indices, classes: int, doubted: float) -> Array:
    """A class that was never held out borrows the distances of the others."""
    known, limits = ~np.isnan(distances[:, 0]), []
    for code in range(classes):
        own = known & (codes == code) if (known & (codes == code)).any() else known
        worst = np.zeros((runs.max() + 1, distances.shape[1]))
        np.maximum.at(worst, runs[own], distances[own])
        worst = worst[np.unique(runs[own])]
        usual = np.maximum(np.quantile(worst, 0.75, axis=0), _LEAST_USUAL)
        ratios = np.sort((worst / usual).max(axis=1))
        rank = int(np.ceil((len(ratios) + 1) * (1 - doubted)))
        # Too few runs to reach that rank leave the limit uncertain, the more so the fewer they are.
        reach = ratios[rank - 1] if rank <= len(ratios) else ratios[-1] * (_MARGIN + 1 / len(ratios))
        limits.append(usual * max(reach, 1))
    return np.array(limits)
