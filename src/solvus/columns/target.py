"""One predicted quantity: its encoding, its physical limits, and the estimator behind it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from solvus.arrays import Array, Mask
from solvus.columns.domain import outside_columns, why_outside
from solvus.columns.encoding import Column, Encoding, fit_column
from solvus.errors import SolvusError
from solvus.formulas import parse
from solvus.learning.classes import ClassCalibration, called
from solvus.learning.estimator import Estimator, Limits
from solvus.learning.intervals import DEFAULT_LEVEL, Estimate
from solvus.metallurgy.quantities import quantity_of
from solvus.storable import storable

Bound = float | str  # a number, or a formula of the inputs
MOST_CLASSES = 30


@storable("target")
@dataclass(frozen=True)
class Target:
    column: Column
    at_least: Bound = -np.inf
    at_most: Bound = np.inf

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def classes(self) -> tuple[str, ...]:
        return self.column.categories

    @property
    def probability_names(self) -> list[str]:
        return [f"P({self.name} = {label})" for label in self.classes]

    def limits(self, encoding: Encoding, given: Array) -> Limits:
        """A formula that is undefined for a row sets no limit there. Rounding makes 0.1 + 0.7 reach 0.8."""

        def value(bound: Bound, none: float) -> Array | float:
            if not isinstance(bound, str):
                return bound
            values = parse(bound).evaluate(encoding.by_name(given)).astype(float)
            return np.broadcast_to(np.where(np.isfinite(values), np.round(values, 12), none), len(given))

        low = value(self.at_least, -np.inf)
        return low, np.maximum(low, value(self.at_most, np.inf))

    def columns(self, probabilities: Array, frequencies: Array) -> dict[str, Array]:
        """The class called and the probability of each, as the user gets them."""
        shares = dict(zip(self.probability_names, probabilities.T, strict=True))
        return {self.name: self.column.original(called(probabilities, frequencies)), **shares}


def fit_target(
    cells: pd.Series, *, category: bool = False, at_least: Bound | None = None, at_most: Bound | None = None
) -> Target:
    """Text, true or false, and numbers that are only 0 or 1 are classes. A floor of zero comes from the header."""
    cells = cells.dropna()
    is_flag = pd.api.types.is_numeric_dtype(cells) and set(cells.unique()) == {0, 1}
    column = fit_column(cells, category=category or is_flag)
    if column.constant is not None:
        raise SolvusError(f'The target "{column.name}" is {cells.iloc[0]} in every row, so there is nothing to learn.')
    if len(column.categories) > min(MOST_CLASSES, max(2, len(cells) / 2)):
        raise SolvusError(
            f'The target "{column.name}" is text with {len(column.categories)} different values in {len(cells)} rows, '
            f'such as "{column.categories[0]}". That is too many for classes; a measured number must be a bare number.'
        )
    quantity = quantity_of(column.name)
    if at_least is None and quantity and quantity.never_negative and not column.categories:
        # A few readings below zero are noise. Many show that the column is signed, whatever its name.
        at_least = 0.0 if np.mean(column.encode(cells) < 0) < 0.25 else None
    return Target(column, -np.inf if at_least is None else at_least, np.inf if at_most is None else at_most)


@storable("response")
@dataclass(frozen=True)
class Response:
    """A target as a function of the user's inputs. Its methods take `given` arrays (see `Encoding`)."""

    target: Target
    encoding: Encoding
    estimator: Estimator

    @property
    def name(self) -> str:
        return self.target.name

    @property
    def training(self) -> Array:
        return self.estimator.neighbourhood.x[:, : len(self.encoding.columns)]

    def value(self, given: Array) -> Array:
        """The prediction alone, or a probability per class: the fast path."""
        return self.estimator.predict(self.encoding.extend(given), self.target.limits(self.encoding, given))

    def estimate(self, given: Array, distance: Array | None = None) -> Estimate:
        return self.estimator.estimate(self.encoding.extend(given), self.target.limits(self.encoding, given), distance)

    def nearest(self, given: Array) -> tuple[Array, Array]:
        """The nearest training row and its distance."""
        return self.estimator.neighbourhood.nearest(given)

    def in_domain(self, given: Array) -> Mask:
        is_near = self.nearest(given)[1] <= self.estimator.neighbourhood.reach
        return is_near & ~outside_columns(self.encoding, self.training, given).any(axis=1)

    def columns(self, given: Array, level: float = DEFAULT_LEVEL) -> tuple[dict[str, Array], Array]:
        """The columns of a prediction, and for each row why it lies outside the data, if it does."""
        distance, calibration = self.nearest(given)[1], self.estimator.calibration
        reasons = why_outside(self.encoding, self.training, given, distance > self.estimator.neighbourhood.reach)
        if isinstance(calibration, ClassCalibration):
            return self.target.columns(self.value(given), calibration.frequencies), reasons
        estimate = self.estimate(given, distance)
        lower, upper = estimate.bounds(level)
        return {self.name: estimate.value, f"{self.name} lower": lower, f"{self.name} upper": upper}, reasons


def predictions(
    responses: Sequence[Response], given: Array, level: float = DEFAULT_LEVEL, index: Any = None
) -> pd.DataFrame:
    """What `predict` returns. A row is in the domain when it is so for every response."""
    parts = [response.columns(given, level) for response in responses]
    columns = {name: values for own, _ in parts for name, values in own.items()}
    reasons = [
        "; ".join(dict.fromkeys(filter(None, row))) for row in zip(*(reasons for _, reasons in parts), strict=True)
    ]
    in_domain = np.array([not reason for reason in reasons], dtype=bool)
    return pd.DataFrame({**columns, "in_domain": in_domain, "why_outside": reasons}, index=index)
