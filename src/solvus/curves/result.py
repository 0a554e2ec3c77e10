"""A fitted family of curves as it is stored, and its scores as tables."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from solvus.arrays import Array, Indices, Mask
from solvus.columns.encoding import Column, Encoding
from solvus.columns.groups import Grouping
from solvus.columns.target import Response, Target
from solvus.curves.bands import Band, Predicted
from solvus.curves.equation import Equation
from solvus.curves.frame import along, spans, split, stopped
from solvus.curves.history import History
from solvus.curves.properties import PROPERTIES, PropertyOf
from solvus.curves.quantities import Axes
from solvus.curves.samples import Context
from solvus.learning.estimator import Estimator, combined
from solvus.learning.intervals import Intervals
from solvus.learning.predictors import Sum
from solvus.learning.scores import Scores, number_scores
from solvus.storable import storable

END_ERROR = "end error (%)"


@storable("held-out property")
@dataclass(frozen=True)
class HeldOutProperty:
    key: str
    name: str  # with its unit
    floor: float
    intervals: Intervals
    measured: Array  # blank where a stopped test does not show it
    predicted: Array
    lower: Array
    upper: Array

    @property
    def scores(self) -> Scores:
        known = np.isfinite(self.measured)
        return number_scores(*(values[known] for values in (self.predicted, self.measured, self.lower, self.upper)))


@storable("curve fit")
@dataclass(frozen=True)
class CurveFit:
    context: Context
    encoding: Encoding
    estimator: Estimator
    band: Band
    floor: Array  # of each element of a curve's vector
    names: tuple[str, ...]  # of the specimens; the arrays below have a row for each
    grouping: Grouping
    folds: Indices
    measured: Array
    point_y: Array  # at even steps of x
    stopped: Mask
    predicted: Array  # while held out
    half_width: Array  # of the 90% band while held out
    properties: tuple[HeldOutProperty, ...]
    candidates: tuple[dict[str, Any], ...]  # their lines on the leaderboard
    equations: dict[str, Equation]
    histories: tuple[History, ...]
    corrections: tuple[str, ...]

    @property
    def axes(self) -> Axes:
        return self.context.axes

    @property
    def training(self) -> Array:
        return self.estimator.neighbourhood.x

    @property
    def point_x(self) -> Array:
        return even_points(split(self.measured)[0], self.point_y.shape[1])

    @property
    def group_count(self) -> int:
        return len(np.unique(self.grouping.numbers))

    def predict(self, x: Array) -> Array:
        return self.estimator.predict(x, (self.floor, np.inf))

    def with_band(self, x: Array, distance: Array, level: float) -> tuple[Array, Array, Array, Array]:
        """Knots, values, and the lower and upper edges of the band."""
        members = np.stack([part.predict(x) for part in self.estimator.blend.parts])
        predicted = Predicted(*combined(members, self.estimator.blend.weights, (self.floor, np.inf)), distance)
        return self.banded(predicted.vectors, self.band.half_width(predicted, level))

    def banded(self, vectors: Array, half_width: Array) -> tuple[Array, Array, Array, Array]:
        knots, values = split(vectors)
        return knots, values, np.maximum(values - half_width, self.floor[-2]), values + half_width

    def response(
        self, name: str, measure: Callable[[Array, Array], Array], intervals: Intervals, floor: float
    ) -> Response:
        number = Sum((PropertyOf(self, measure),), np.ones(1))
        estimator = replace(self.estimator, names=(name,), blend=number, calibration=intervals)
        return Response(Target(Column(name), floor), self.encoding, estimator)

    @property
    def responses(self) -> dict[str, Response]:
        return {
            own.name: self.response(
                own.name, partial(PROPERTIES[own.key].measure, axes=self.axes), own.intervals, own.floor
            )
            for own in self.properties
        }

    def scores(self, units: Mask | slice = slice(None)) -> Scores:
        """Of the blend, on these curves."""
        edges = self.banded(self.predicted[units], self.half_width[units])
        lower, upper = (along(self.point_x[units], edges[0], edge) for edge in edges[2:])
        return curve_scores(self.predicted[units], self.measured[units], self.point_y[units], lower, upper)

    @property
    def on_edge(self) -> Mask:
        """Curves at the outermost values (a twentieth at each end) of a setting that has values between them."""
        edge = np.zeros(len(self.names), dtype=bool)
        for column, values in zip(self.encoding.columns, self.training.T, strict=True):
            if not column.categories and len(levels := np.unique(values[~np.isnan(values)])) > 2:
                outer = len(levels) // 20
                edge |= (values <= levels[outer]) | (values >= levels[-1 - outer])
        return edge

    @property
    def leaderboard(self) -> pd.DataFrame:
        seconds = sum(line["seconds"] for line in self.candidates if line["weight"])
        blend = {"model": "blend", **self.scores(), "seconds": seconds, "weight": np.nan, "failure": ""}
        board = pd.DataFrame([blend, *self.candidates])
        return board[[*(name for name in board if name != "failure"), "failure"]]

    @property
    def held_out(self) -> pd.DataFrame:
        errors = along(self.point_x, *split(self.predicted)) - self.point_y
        columns = {
            "specimen": self.names, "group": self.grouping.numbers + 1, "fold": self.folds + 1, "stopped": self.stopped,
            "on edge": self.on_edge, "rmse": np.sqrt(np.mean(errors**2, axis=1)),
        }  # fmt: skip
        for own in self.properties:
            columns |= {
                f"{own.name} {part}": getattr(own, part) for part in ("measured", "predicted", "lower", "upper")
            }
        settings = self.encoding.decode(self.training).rename(columns={name: f"{name} (input)" for name in columns})
        return pd.DataFrame({"specimen": self.names, **settings, **columns})


def curve_scores(predicted: Array, measured: Array, point_y: Array, *bounds: Array) -> Scores:
    """Over even points of each measured curve. A prediction that ends early keeps its last value, and gains nothing."""
    knots, true_knots = split(predicted)[0], split(measured)[0]
    values = along(even_points(true_knots, point_y.shape[1]), *split(predicted))
    scores = number_scores(values.ravel(), point_y.ravel(), *(bound.ravel() for bound in bounds))
    sizeable = np.abs(point_y) > 0.05 * np.abs(point_y).max(axis=1, keepdims=True)  # near zero, any error is 100%
    scores["mape"] = number_scores(values[sizeable], point_y[sizeable])["mape"]
    misses = np.abs(spans(knots) / spans(true_knots) - 1)[~stopped(measured)]
    return scores | {END_ERROR: 100 * float(misses.mean()) if len(misses) else np.nan}


def even_points(knots: Array, count: int) -> Array:
    return np.linspace(knots[:, 0], knots[:, -1], count, axis=1)


def limits_of(context: Context, values: Array) -> tuple[Array, float]:
    """Stress under load and creep strain are never below zero, unless the user kept them negative."""
    count = context.frame.size
    is_positive = context.axes.kind in ("stress-strain", "creep") and np.mean(values < 0) < 0.25
    return np.concatenate([np.full(count, -np.inf), np.full(count, 0 if is_positive else -np.inf), [0]]), np.inf
