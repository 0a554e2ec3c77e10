"""Flow laws fitted to stress-strain curves. They take true stress and plastic strain; the file may hold others."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.polynomial import polynomial

from solvus.arrays import Array, Mask
from solvus.curves.ends import Positive, fit_positive
from solvus.curves.equation import Equation
from solvus.curves.frame import along
from solvus.curves.properties import PROOF_STRAIN, elastic_part, plastic_strain
from solvus.curves.quantities import Axes, unit_of
from solvus.curves.samples import Context, CurveSamples, Regression
from solvus.errors import SolvusError
from solvus.metallurgy import flow_laws as laws
from solvus.metallurgy.tension import to_engineering, to_true
from solvus.storable import storable

_POINTS = 30
_DEGREE = 5


class Flow(NamedTuple):
    """The plastic part of each curve, with a row per curve."""

    strain: Array
    stress: Array
    kelvin: Array
    rate: Array


def true_curves(axes: Axes, x: Array, y: Array) -> tuple[Array, Array, Mask]:
    """True strain and stress, and where they are valid: in tension, engineering values convert up to necking only."""
    strain, valid = x / axes.per_strain, np.ones(x.shape, dtype=bool)
    if axes.measure != "engineering":
        return strain, y, valid
    if axes.loading != "compression":
        valid = np.arange(x.shape[1]) <= y.argmax(axis=1)[:, None]
    return *to_true(strain, y, axes.loading == "compression"), valid


@storable("flow law")
@dataclass(frozen=True)
class FlowLaw:
    name: str
    context: Context
    constants: Array
    limits: Array  # the plastic strains that were fitted; a polynomial or 1/ε keeps its value beyond them
    origin: float  # of the elastic line
    slope: Positive
    varying: tuple[Positive, ...] = ()  # constants that depend on the settings

    def stress(self, settings: Array, strain: Array) -> Array:
        kelvin, rate = self.context.kelvin_and_rate(settings)
        if self.name == "Voce":
            return laws.voce(strain, *(constant.predict(settings)[:, None] for constant in self.varying))
        if self.name == "Johnson-Cook":
            return laws.johnson_cook(strain, kelvin, rate, self.constants)
        if self.name == "Hensel-Spittel":
            terms = laws.hensel_spittel_terms(np.maximum(strain, self.limits[0]), kelvin, rate)
            return np.exp(np.minimum(terms @ self.constants, 50))
        return laws.arrhenius(kelvin, rate, *polynomial.polyval(np.clip(strain, *self.limits), self.constants))

    def curve(self, settings: Array, end: Array) -> Callable[[Array], Array]:
        axes = self.context.axes
        plastic = np.outer(np.abs(end) / axes.per_strain, 3 * np.linspace(0, 1, 150) ** 3)
        stress = np.column_stack([np.zeros(len(end)), self.stress(settings, plastic)])
        strain = (
            self.origin
            + np.column_stack([np.zeros(len(end)), plastic])
            + stress / self.slope.predict(settings)[:, None]
        )
        if axes.measure == "engineering":
            strain, stress = to_engineering(strain, stress, axes.loading == "compression")
        return partial(along, x=np.maximum.accumulate(strain, axis=1) * axes.per_strain, y=stress)

    def equation(self, samples: CurveSamples) -> Equation:
        axes, values = self.context.axes, self.constants.ravel(order="F")
        unit = unit_of(axes.y)
        remark = f"σ is {'true stress' if axes.measure else 'the stress as given'}, ε is plastic strain, ε̇ is in 1/s"
        if self.name == "Voce":
            values = np.array([np.median(constant.predict(samples.x)) for constant in self.varying])
            text, symbols = "σ = σs − (σs − σ0) exp(−ε / εc)", {"σ0": unit, "σs": unit, "εc": ""}
            remark = f"{remark.rsplit(',', 1)[0]}. The constants follow the settings; these are their medians"
        elif self.name == "Johnson-Cook":
            text = "σ = (A + B εⁿ) (1 + C ln(ε̇ / ε̇0)) (1 − ((T − Tr) / (Tm − Tr))ᵐ)"
            symbols = {"A": unit, "B": unit, "n": "", "C": "", "m": "", "Tm": "K", "Tr": "K", "ε̇0": "1/s"}
            remark += "" if "melting temperature" in self.context.constants else ". Tm was fitted, not given"
        elif self.name == "Hensel-Spittel":
            text = "σ = A exp(m1 T) ε^m2 ε̇^m3 exp(m4 / ε) (1 + ε)^(m5 T) exp(m7 ε) ε̇^(m8 T)"
            symbols = {"A": unit, "m1": "1/°C", "m2": "", "m3": "", "m4": "", "m5": "1/°C", "m7": "", "m8": "1/°C"}
            values, remark = np.append(np.exp(values[0]), values[1:]), f"{remark}, T is in °C"
        else:
            text = "σ = asinh((ε̇ exp(Q / RT) / A)^(1/n)) / α, where α = α0 + α1 ε + … + α5 ε⁵, and so n, Q and lnA"
            units = {"α": f"1/{unit}" if unit else "", "n": "", "Q": "kJ/mol", "lnA": "ln(1/s)"}
            symbols = {f"{symbol}{power}": own for symbol, own in units.items() for power in range(_DEGREE + 1)}
            remark += ", T is in K"
        constants = tuple(
            (symbol, float(value), own) for (symbol, own), value in zip(symbols.items(), values, strict=True)
        )
        return Equation(text, constants, f"{remark}. Fitted for ε from {self.limits[0]:.3g} to {self.limits[1]:.3g}.")


def fit_voce(samples: CurveSamples, regression: Regression, seed: int) -> FlowLaw:
    """Each curve gets its own constants, which are then learned from the settings."""
    flow = _flow(samples)
    constants = np.array([voce_constants(strain, stress) for strain, stress in zip(*flow[:2], strict=True)])
    varying = tuple(fit_positive(samples, column, regression, seed) for column in constants.T)
    return _finished("Voce", np.empty(0), flow.strain, samples, regression, seed, varying)


def voce_constants(strain: Array, stress: Array) -> tuple[float, float, float]:
    """The stresses are linear once the strain scale is chosen."""
    scales = strain[-1] * np.geomspace(0.01, 3, 120)
    decay = np.exp(-strain / scales[:, None])
    centred = decay - decay.mean(axis=1, keepdims=True)
    steps = centred @ stress / ((centred**2).sum(axis=1) + 1e-12)
    best = np.argmax(steps * (centred @ stress))
    saturation, least = stress.mean() - steps[best] * decay[best].mean(), 0.05 * stress.max()
    return max(saturation + steps[best], least), max(saturation, least), scales[best]


def fit_johnson_cook(samples: CurveSamples, regression: Regression, seed: int) -> FlowLaw:
    from scipy.optimize import least_squares

    flow, stated = _flow(samples), samples.context.constants.get("melting temperature")
    hottest, top = flow.kelvin.max(), flow.stress.max()
    if stated and stated + 273.15 <= hottest:
        raise SolvusError("The melting temperature (°C) lies below a test temperature.")
    melting = stated + 273.15 if stated else 1.3 * hottest
    constants = np.array([0.6 * top, 0.4 * top, 0.4, 0, 1, melting, flow.kelvin.min(), flow.rate.min()])
    low, high = np.array([[0, 0, 0.01, -0.2, 0.1, hottest + 1], [np.inf, np.inf, 2, 5, 8, max(4000, 2 * hottest)]])
    temperatures = len(np.unique(flow.kelvin))
    free = np.flatnonzero([1, 1, 1, np.ptp(flow.rate) > 0, temperatures > 1, temperatures > 2 and not stated])

    def errors(values: Array) -> Array:
        constants[free] = values
        return (laws.johnson_cook(flow.strain, flow.kelvin, flow.rate, constants) - flow.stress).ravel() / top

    errors(least_squares(errors, constants[free], bounds=(low[free], high[free]), x_scale="jac", max_nfev=40).x)
    return _finished("Johnson-Cook", constants, flow.strain, samples, regression, seed)


def fit_hensel_spittel(samples: CurveSamples, regression: Regression, seed: int) -> FlowLaw:
    flow = _flow(samples)
    terms = laws.hensel_spittel_terms(flow.strain, flow.kelvin, flow.rate).reshape(flow.strain.size, -1)
    constants = np.linalg.lstsq(terms, np.log(flow.stress).ravel())[0]
    return _finished("Hensel-Spittel", constants, flow.strain, samples, regression, seed)


def fit_arrhenius(samples: CurveSamples, regression: Regression, seed: int) -> FlowLaw:
    """The usual regressions at each of many strains, then a polynomial through each constant."""
    flow = _flow(samples)
    strains = np.linspace(0.03, 1, _POINTS) * np.median(flow.strain[:, -1])
    stress = along(np.broadcast_to(strains, flow.strain.shape), flow.strain, flow.stress)
    terms = np.hstack([np.ones(flow.rate.shape), np.log(flow.rate), 1e3 / (laws.GAS_CONSTANT * flow.kelvin)])
    by_power, by_exponential = (np.linalg.lstsq(terms, values)[0][1] for values in (np.log(stress), stress))
    if min(by_power.min(), by_exponential.min()) <= 0:
        raise SolvusError("The stress does not rise with the strain rate at every strain.")
    alpha = polynomial.polyfit(strains, by_power / by_exponential, _DEGREE)
    offset, per_rate, per_heat = np.linalg.lstsq(terms, np.log(np.sinh(polynomial.polyval(strains, alpha) * stress)))[0]
    others = polynomial.polyfit(
        strains, np.column_stack([np.ones(_POINTS), per_heat, -offset]) / per_rate[:, None], _DEGREE
    )
    return _finished("Arrhenius", np.column_stack([alpha, others]), strains, samples, regression, seed)


def _flow(samples: CurveSamples) -> Flow:
    strain, stress, valid = true_curves(samples.context.axes, samples.knots, samples.values)
    plastic = plastic_strain(strain, stress, samples.context.axes)
    last = np.maximum(np.max(plastic, axis=1, where=valid, initial=0), 2 * PROOF_STRAIN)
    first = np.maximum(PROOF_STRAIN, 0.02 * last)
    at = np.linspace(first, last, _POINTS, axis=1)
    flow_stress = np.maximum(along(at, plastic, stress), 1e-3 * stress.max())
    return Flow(at, flow_stress, *samples.context.kelvin_and_rate(samples.x))


def _finished(
    name: str, constants: Array, strains: Array, samples: CurveSamples, regression: Regression, seed: int,
    varying: tuple[Positive, ...] = (),
) -> FlowLaw:  # fmt: skip
    strain, stress, _ = true_curves(samples.context.axes, samples.knots, samples.values)
    origin, slope = elastic_part(strain, stress, samples.context.axes)
    limits, stiffness = np.array([strains.min(), strains.max()]), fit_positive(samples, slope, regression, seed)
    return FlowLaw(name, samples.context, constants, limits, float(np.median(origin)), stiffness, varying)
