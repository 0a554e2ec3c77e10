"""The one number that is explained or drawn: a target, or the probability of one of its classes."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from solvus.arrays import Array
from solvus.columns.recipes import full_name
from solvus.columns.target import Response
from solvus.errors import SolvusError
from solvus.learning.classes import ClassCalibration


@dataclass(frozen=True)
class Quantity:
    response: Response
    label: int | None = None  # the code of the class

    @property
    def name(self) -> str:
        return self.response.name if self.label is None else self.response.target.probability_names[self.label]

    def value(self, given: Array) -> Array:
        values = self.response.value(given)
        return values if self.label is None else values[:, self.label]


def main_quantity(response: Response) -> Quantity:
    """For classes, the rarest, which is usually the defect."""
    calibration = response.estimator.calibration
    if not isinstance(calibration, ClassCalibration):
        return Quantity(response)
    return Quantity(response, len(calibration.frequencies) - 1 - int(np.argmin(calibration.frequencies[::-1])))


def quantity_named(responses: Mapping[str, Response], target: str | None) -> Quantity:
    if not responses:
        raise SolvusError("This model has no target to explain.")
    if target is None:
        return main_quantity(next(iter(responses.values())))
    known = {name: main_quantity(response) for name, response in responses.items()}
    for response in responses.values():
        known |= {name: Quantity(response, code) for code, name in enumerate(response.target.probability_names)}
    return known[full_name(target, known, "target")]
