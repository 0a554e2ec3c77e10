"""Laws of heating by current, fitted to temperature curves."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from solvus.arrays import Array
from solvus.curves.equation import Equation
from solvus.curves.frame import pick
from solvus.curves.quantities import SECONDS, unit_of
from solvus.curves.samples import Context, CurveSamples, Regression
from solvus.metallurgy import joule_heating
from solvus.storable import storable

_MOST_PULSES = 1000


class Pulses(NamedTuple):
    """Columns with a row per setting; times in seconds."""

    current: Array
    duration: Array
    period: Array
    number: Array


@storable("heat law")
@dataclass(frozen=True)
class HeatLaw:
    """The Joule formula, or with a cooling time the heat balance."""

    context: Context
    start: float  # the temperature before the pulse, where no input gives it
    delay: float  # from zero time to the first pulse
    heating: float  # degrees per second, per unit of current squared
    feedback: float = 0.0  # the relative rise of the resistivity per degree
    cooling_time: float | None = None

    def curve(self, settings: Array, end: Array) -> Callable[[Array], Array]:
        current, *timing = _pulses(self.context, settings)
        given = self.context.setting(settings, "start temperature")
        start = self.start if given is None else np.nan_to_num(given, nan=self.start)[:, None]

        def temperature(x: Array) -> Array:
            time, heating = x * _seconds(self.context.axes.x) - self.delay, self.heating * current**2
            if self.cooling_time is None:
                return start + heating * joule_heating.time_on(time, *timing)
            duration, period, count = timing
            return start + joule_heating.heat_balance(
                time, heating, duration, period, count, self.feedback, self.cooling_time
            )

        return temperature

    def equation(self, samples: CurveSamples) -> Equation:
        known, current = self.context.constants, unit_of(self.context.roles["current"]) or "unit of J"
        degree = "°F" if unit_of(self.context.axes.y).endswith("F") else "K"
        constants, remarks = [("k", self.heating, f"{degree}/s per ({current})²")], []
        if self.cooling_time is None:
            text = "ΔT = k J² t, where k = ζ ρe / (c ρ) and t is the time under current"
            remarks.append("It covers heating only.")
        else:
            text = "dθ/dt = k J² (1 + β θ) − θ / τ, where θ is the rise, k = ζ ρe / (c ρ), and J = 0 between pulses"
            constants += [("β", self.feedback, f"1/{degree}"), ("τ", self.cooling_time, "s")]
        constants.append(("delay", self.delay, "s"))
        material = [known.get(name, 0) for name in ("resistivity", "specific heat", "density")]
        if all(material) and current == "A/mm2" and degree == "K":
            constants.append(("ζ", self.heating / joule_heating.joule_coefficient(*material), ""))
        else:
            remarks.append("ζ needs J in A/mm² and the constants resistivity, specific heat and density.")
        strength = [known.get(name, 0) for name in ("yield stress", "modulus", "expansion")]
        if all(strength) and degree == "K" and self.cooling_time is None:
            limit = joule_heating.thermal_stress_limit(*strength)
            constants += [("ΔT at yield", limit, "K"), ("J² t at yield", limit / self.heating, f"({current})² s")]
            remarks.append("Thermal stress E α ΔT reaches the yield stress at these limits, under full restraint.")
        return Equation(text, tuple(constants), " ".join(remarks))


def fit_joule(samples: CurveSamples, regression: Regression, seed: int) -> HeatLaw:
    """The slope of the measured rise to the peak against J² t."""
    context, values = samples.context, samples.values
    current, duration, period, count = (column[:, 0] for column in _pulses(context, samples.x))
    dose, peak_time = (
        current**2 * duration * count,
        pick(samples.knots, values.argmax(axis=1)) * _seconds(context.axes.x),
    )
    delay = np.median(peak_time - duration - (count - 1) * period)
    heating = dose @ (values.max(axis=1) - values[:, 0]) / (dose @ dose)
    return HeatLaw(context, float(np.median(values[:, 0])), float(delay), float(heating))


def fit_heat_balance(samples: CurveSamples, regression: Regression, seed: int) -> HeatLaw:
    from scipy.optimize import least_squares

    joule, x, y = fit_joule(samples, regression, seed), samples.knots, samples.values
    pulse, rise = float(np.median(_pulses(samples.context, samples.x).duration)), float(np.ptp(y))
    span = float(np.ptp(x)) * _seconds(samples.context.axes.x)
    shift = y[:, :1] - joule.start if "start temperature" not in samples.context.roles else 0

    def law(steps: Array) -> HeatLaw:
        return replace(
            joule, heating=joule.heating * np.exp(steps[0]), feedback=steps[1] / rise,
            cooling_time=span * np.exp(steps[2]), delay=joule.delay + steps[3] * pulse,
        )  # fmt: skip

    def errors(steps: Array) -> Array:
        return (law(steps).curve(samples.x, x[:, -1])(x) + shift - y).ravel() / rise

    return law(least_squares(errors, np.zeros(4), bounds=([-5, -0.9, -8, -5], [5, 5, 8, 5]), max_nfev=50).x)


def _seconds(name: str) -> float:
    return SECONDS.get(unit_of(name), 1.0)


def _pulses(context: Context, settings: Array) -> Pulses:
    def column(role: str, otherwise: Array | float, is_time: bool = False) -> Array:
        values = context.setting(settings, role)
        if values is None:
            return np.broadcast_to(otherwise, (len(settings), 1))
        name = context.roles[role]
        scaled = values[:, None] * (_seconds(name if unit_of(name) else context.axes.x) if is_time else 1)
        return np.where(np.isnan(scaled), otherwise, scaled)

    duration = np.maximum(column("duration", 0, is_time=True), 1e-12)
    period = np.maximum(column("period", duration, is_time=True), duration)
    return Pulses(column("current", 0), duration, period, np.clip(np.rint(column("pulses", 1)), 1, _MOST_PULSES))
