"""Point-by-point models in two stages: first the end, then y from the settings and x up to it."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from solvus.arrays import Array
from solvus.curves.ends import Extent, fit_extent
from solvus.curves.frame import Frame
from solvus.curves.samples import CurveSamples, Regression, on_logs
from solvus.learning.samples import Layout, Predictor, Samples
from solvus.storable import storable


@storable("point by point")
@dataclass(frozen=True)
class PointByPoint:
    frame: Frame
    extent: Extent
    values: Predictor

    def predict(self, x: Array) -> Array:
        def at(places: Array) -> Array:
            return self.values.predict(point_rows(x, places)).reshape(places.shape)

        return self.frame.sample(at, *self.extent.predict(x))


def fit_point_by_point(
    samples: CurveSamples, seed: int, *, values: Regression, end: Regression, every: int = 1
) -> PointByPoint:
    """`every` thins the points."""
    extent = fit_extent(samples, partial(on_logs, end, samples.context), seed)
    return PointByPoint(samples.context.frame, extent, values(as_points(samples, every), seed))


def shuffled_score(samples: CurveSamples, values: Regression, seed: int) -> float:
    """The RMSE on a fifth of the points, drawn from the very curves that were learned. It flatters."""
    training, test = shuffled_split(as_points(samples), seed)
    return float(np.sqrt(np.mean((values(training, seed).predict(test.x) - test.y) ** 2)))


def shuffled_split(points: Samples, seed: int) -> tuple[Samples, Samples]:
    """Four fifths and one fifth, with no regard to the curves."""
    order = np.random.default_rng(seed).permutation(len(points))
    return points.take(order[len(order) // 5 :]), points.take(order[: len(order) // 5])


def as_points(samples: CurveSamples, every: int = 1) -> Samples:
    """A unit per point, in its curve's group. Even points cover the curve, and its knots add detail where it bends."""
    places = np.hstack([samples.point_x, samples.knots])[:, ::every]
    values = np.hstack([samples.point_y, samples.values])[:, ::every]
    layout = Layout((*samples.layout.levels, 0))
    return Samples(point_rows(samples.x, places), values.ravel(), np.repeat(samples.groups, places.shape[1]), layout)


def point_rows(settings: Array, places: Array) -> Array:
    return np.column_stack([np.repeat(settings, places.shape[1], axis=0), places.ravel()])
