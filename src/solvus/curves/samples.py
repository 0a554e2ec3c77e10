"""Curves as units of the learning core, and the regressions from settings that their candidates are built on."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from solvus.arrays import Array, Mask
from solvus.curves.frame import Frame, split, stopped
from solvus.curves.quantities import Axes, kelvin, per_second
from solvus.learning.samples import Predictor, Samples
from solvus.storable import storable

Regression = Callable[[Samples, int], Predictor]
_POWER_LAW_ROLES = ("strain rate", "stress", "current", "duration", "period")


@storable("curve context")
@dataclass(frozen=True)
class Context:
    """What is known of the curves beside their numbers."""

    axes: Axes
    frame: Frame
    inputs: tuple[str, ...]
    roles: dict[str, str]  # role: input
    constants: dict[str, float]  # of physical laws, as the user stated them

    def setting(self, x: Array, role: str) -> Array | None:
        return x[:, self.inputs.index(self.roles[role])] if role in self.roles else None

    def kelvin_and_rate(self, x: Array) -> tuple[Array, Array]:
        """As columns. One that is not given counts as 20 °C or 1/s."""
        temperature, rate = self.setting(x, "temperature"), self.setting(x, "strain rate")
        heat = np.full(len(x), np.nan) if temperature is None else kelvin(temperature, self.roles["temperature"])
        speed = np.full(len(x), np.nan) if rate is None else per_second(rate, self.roles["strain rate"])
        return np.maximum(np.nan_to_num(heat, nan=293.15), 1)[:, None], np.where(speed > 0, speed, 1)[:, None]


@dataclass(frozen=True, kw_only=True)
class CurveSamples(Samples):
    """`y` holds the frame's vectors. Every curve has as many evenly spaced points, so each counts the same."""

    context: Context
    point_x: Array
    point_y: Array

    @property
    def knots(self) -> Array:
        return split(self.y)[0]

    @property
    def values(self) -> Array:
        return split(self.y)[1]

    @property
    def stopped(self) -> Mask:
        return stopped(self.y)

    def of(self, y: Array) -> Samples:
        """The same settings with another target."""
        return Samples(self.x, y, self.groups, self.layout)


@storable("logged")
@dataclass(frozen=True)
class Logged:
    """A predictor of the logarithms of some columns."""

    floors: Array  # per column: the least value that is told apart, or 0 to leave the column as it is
    inner: Predictor

    def predict(self, x: Array) -> Array:
        return self.inner.predict(_logged(x, self.floors))


def on_logs(regression: Regression, context: Context, samples: Samples, seed: int) -> Logged:
    """Rates, stresses and currents act through power laws, which logarithms straighten."""
    floors = np.zeros(samples.x.shape[1])
    for role in _POWER_LAW_ROLES:
        values = context.setting(samples.x, role)
        if values is not None and (least := np.min(values, initial=np.inf, where=~np.isnan(values))) > 0:
            floors[context.inputs.index(context.roles[role])] = least / 1e4 if np.isfinite(least) else 0
    return Logged(floors, regression(replace(samples, x=_logged(samples.x, floors)), seed))


def _logged(x: Array, floors: Array) -> Array:
    x, columns = x.copy(), floors > 0
    x[:, columns] = np.log(np.maximum(x[:, columns], floors[columns]))
    return x
