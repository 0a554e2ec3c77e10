"""Facts about a fitted table's rows, from which the causes of bad predictions are judged."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solvus.arrays import Array, Indices
from solvus.learning.classes import called
from solvus.learning.distance import Neighbourhood
from solvus.learning.splits import fold_numbers, same_rows
from solvus.tables.limits import level_within
from solvus.tables.result import TargetFit
from solvus.tables.series import Series, SeriesFinder

_NEIGHBOURS = 4


@dataclass(frozen=True)
class Evidence:
    """A row is a position among the target's training rows."""

    fit: TargetFit

    @cached_property
    def given(self) -> Array:
        return self.fit.response.training

    @cached_property
    def predicted(self) -> Array:
        """Held-out values, or the code of the class called."""
        validation = self.fit.validation
        return called(validation.predicted, validation.baseline) if self.fit.classes else validation.predicted

    @cached_property
    def residuals(self) -> Array:
        return self.fit.measured - self.predicted

    @cached_property
    def series(self) -> SeriesFinder:
        return SeriesFinder(self.fit.response)

    @cached_property
    def settings(self) -> Indices:
        return same_rows(self.given)

    @cached_property
    def features(self) -> Array:
        return self.fit.response.estimator.neighbourhood.features(self.given)

    @cached_property
    def remoteness(self) -> Array:
        """Each held-out row's distance from the rows that predicted it."""
        folds, scaling = self.fit.validation.folds, self.fit.response.estimator.neighbourhood.scaling
        distance = np.full(len(folds), np.nan)
        for fold in fold_numbers(folds):
            distance[folds == fold] = Neighbourhood(scaling, self.given[folds != fold]).nearest(
                self.given[folds == fold]
            )[1]
        return distance.round(9)  # the equal steps of a grid must tie

    @cached_property
    def tolerance(self) -> float:
        return level_within(self.fit.measured)

    def others(self, labels: Indices, row: int) -> Indices:
        """The other rows with this row's label."""
        return np.setdiff1d(np.flatnonzero(labels == labels[row]), [row])

    def neighbours(self, row: int) -> Indices:
        order = np.argsort(np.linalg.norm(self.features - self.features[row], axis=1), kind="stable")
        return order[order != row][:_NEIGHBOURS]

    def series_singling_out(self, row: int) -> list[Series]:
        """A series that is off as a whole says nothing about one place in it."""
        return [
            series
            for series in self.series.through(row)
            if self.fit.classes or np.nanmedian(self.residuals[series.rows]) / self.residuals[row] < 0.5
        ]

    def interval(self, row: int) -> tuple[float, float]:
        return np.asarray(self.fit.validation.lower)[row], np.asarray(self.fit.validation.upper)[row]

    def limits(self, row: int) -> tuple[float, float]:
        response = self.fit.response
        low, high = response.target.limits(response.encoding, self.given[[row]])
        return np.asarray(low).item(), np.asarray(high).item()

    def input_name(self, place: int) -> str:
        return self.fit.response.encoding.names[place]
