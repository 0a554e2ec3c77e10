"""The numbers that sum up a curve. Each is computed in the same way for measured and for predicted curves."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from solvus.arrays import Array
from solvus.curves.frame import along, crossing, elastic_line, pick, spans, split
from solvus.curves.quantities import MEGAPASCALS, Axes, slope_unit, unit_of
from solvus.learning.samples import Predictor
from solvus.metallurgy.headers import with_unit
from solvus.metallurgy.tension import to_engineering

PROOF_STRAIN = 0.002
_MISMATCH_POINTS = 200


class Property(NamedTuple):
    measure: Callable[..., Array]  # rows of x, rows of y and the axes in, a value per row out
    unit: Callable[[Axes], str]
    applies: Callable[[Axes], bool] = lambda axes: True
    needs_failure: bool = False  # a test that was stopped does not show it


def _engineering(x: Array, y: Array, axes: Axes) -> tuple[Array, Array]:
    strain = x / axes.per_strain
    return to_engineering(strain, y, axes.loading == "compression") if axes.measure == "true" else (strain, y)


def _modulus(x: Array, y: Array, axes: Axes) -> Array:
    in_gigapascals = MEGAPASCALS.get(unit_of(axes.y), 1e3) / 1e3
    return elastic_line(x, y)[1] * axes.per_strain * in_gigapascals


def elastic_part(strain: Array, stress: Array, axes: Axes) -> tuple[Array, Array]:
    """The origin and slope of the elastic line. Records that show none count as rigid."""
    return elastic_line(strain, stress) if axes.has_elastic_line else (strain[:, 0], 1e5 * stress.max(axis=1) + 1e-9)


def plastic_strain(strain: Array, stress: Array, axes: Axes) -> Array:
    origin, slope = elastic_part(strain, stress, axes)
    plastic = strain - origin[:, None] - stress / slope[:, None]
    return np.minimum.accumulate(plastic[:, ::-1], axis=1)[:, ::-1]  # it never falls, so early scatter cannot yield


def _proof_stress(x: Array, y: Array, axes: Axes) -> Array:
    plastic = plastic_strain(x / axes.per_strain, y, axes)
    at = crossing(x, plastic, np.full(len(x), PROOF_STRAIN))
    return np.where(plastic.max(axis=1) >= PROOF_STRAIN, along(at[:, None], x, y)[:, 0], y.max(axis=1))


def _uniform_elongation(x: Array, y: Array, axes: Axes) -> Array:
    strain, stress = _engineering(x, y, axes)
    return 100 * np.maximum(pick(plastic_strain(strain, stress, axes), stress.argmax(axis=1)), 0)


def _total_elongation(x: Array, y: Array, axes: Axes) -> Array:
    return 100 * np.maximum(plastic_strain(*_engineering(x, y, axes), axes)[:, -1], 0)


def _minimum_rate(x: Array, y: Array, axes: Axes) -> Array:
    """The least slope over any fifth of the life."""
    values = along(x[:, :1] + np.outer(spans(x), np.linspace(0, 1, 51)), x, y)
    return np.maximum((values[:, 10:] - values[:, :-10]).min(axis=1), 0) / (0.2 * spans(x))


def _area_unit(axes: Axes) -> str:
    return "·".join(filter(None, [unit_of(axes.y), unit_of(axes.x)]))


def _x_unit(axes: Axes) -> str:
    return unit_of(axes.x)


def _y_unit(axes: Axes) -> str:
    return unit_of(axes.y)


def _is_tension(axes: Axes) -> bool:
    return axes.has_stress and axes.loading == "tension"


PROPERTIES = {
    "end": Property(lambda x, y, axes: x[:, -1], _x_unit, needs_failure=True),
    "peak": Property(lambda x, y, axes: y.max(axis=1), _y_unit),
    "place of peak": Property(lambda x, y, axes: pick(x, y.argmax(axis=1)), _x_unit),
    "area": Property(lambda x, y, axes: np.trapezoid(y, x, axis=1), _area_unit, needs_failure=True),
    "modulus": Property(
        _modulus, lambda axes: "GPa" if _y_unit(axes) in MEGAPASCALS else _y_unit(axes),
        lambda axes: axes.has_stress and axes.shows_yield and not axes.crosshead,
    ),
    "proof stress": Property(_proof_stress, _y_unit, lambda axes: axes.has_stress and axes.shows_yield),
    "tensile strength": Property(lambda x, y, axes: _engineering(x, y, axes)[1].max(axis=1), _y_unit, _is_tension),
    "uniform elongation": Property(_uniform_elongation, lambda axes: "%", _is_tension),
    "total elongation": Property(
        _total_elongation, lambda axes: "%", lambda axes: _is_tension(axes) and axes.ends_in_failure, needs_failure=True

    ),
    "minimum creep rate": Property(_minimum_rate, slope_unit, lambda axes: axes.kind == "creep"),
}  # fmt: skip
AT_THE_PEAK = ("peak", "place of peak", "tensile strength", "uniform elongation", "minimum creep rate")


def property_names(axes: Axes) -> dict[str, str]:
    """The properties that these curves have, each with its header."""
    return {key: with_unit(key, known.unit(axes)) for key, known in PROPERTIES.items() if known.applies(axes)}


def slopes(x: Array, y: Array) -> tuple[Array, Array]:
    """The slope between each two points, at their middle, so that a kink stays a step."""
    return (x[..., 1:] + x[..., :-1]) / 2, np.diff(y) / np.diff(x)


@dataclass(frozen=True)
class PropertyOf:
    """A predictor of one number, from a predictor of curves."""

    curves: Predictor
    measure: Callable[[Array, Array], Array]

    def predict(self, x: Array) -> Array:
        return self.measure(*split(self.curves.predict(x))) if len(x) else np.empty(0)


@dataclass(frozen=True)
class TargetCurve:
    x: Array
    y: Array

    def distance(self, x: Array, y: Array, ends_in_failure: bool) -> Array:
        """The root mean square difference over the target's range. Failing before its end is charged for."""
        at = np.broadcast_to(np.linspace(self.x[0], self.x[-1], _MISMATCH_POINTS), (len(x), _MISMATCH_POINTS))
        wanted = np.interp(at[0], self.x, self.y)
        missing = np.clip((self.x[-1] - x[:, -1]) / np.ptp(self.x), 0, 1) * ends_in_failure
        return np.sqrt(np.mean((along(at, x, y) - wanted) ** 2, axis=1)) + 0.1 * np.ptp(self.y) * missing
