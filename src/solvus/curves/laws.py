"""Physical laws as candidates: alone, or with a learned correction."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from solvus.arrays import Array
from solvus.curves import flow_laws, heat_laws
from solvus.curves.ends import Extent, Positive, fit_extent, fit_positive
from solvus.curves.equation import Equation
from solvus.curves.frame import Frame, split, vectors
from solvus.curves.quantities import Kind
from solvus.curves.samples import CurveSamples, Regression, on_logs
from solvus.curves.shapes import Components, fit_components
from solvus.storable import storable


class Formula(Protocol):
    def curve(self, settings: Array, end: Array) -> Callable[[Array], Array]:
        """y as a function of x, with a row per setting, in the coordinates of the user's file."""

    def equation(self, samples: CurveSamples) -> Equation: ...


class Law(NamedTuple):
    kind: Kind
    fit: Callable[[CurveSamples, Regression, int], Formula]
    varied: tuple[str, ...] = ()  # roles of which it needs several values
    given: tuple[str, ...] = ()  # roles that it needs at all
    prior: float = 0.0  # of its corrected form in the default blend


LAWS = {
    "Voce": Law("stress-strain", flow_laws.fit_voce),
    "Johnson-Cook": Law("stress-strain", flow_laws.fit_johnson_cook, given=("temperature",)),
    "Hensel-Spittel": Law("stress-strain", flow_laws.fit_hensel_spittel, ("temperature", "strain rate"), prior=0.3),
    "Arrhenius": Law("stress-strain", flow_laws.fit_arrhenius, ("temperature", "strain rate"), prior=0.3),
    "Joule": Law("temperature", heat_laws.fit_joule, given=("current", "duration")),
    "heat balance": Law("temperature", heat_laws.fit_heat_balance, given=("current", "duration"), prior=4.0),
}


@storable("law curve")
@dataclass(frozen=True)
class LawCurve:
    frame: Frame
    extent: Extent
    formula: Formula

    def predict(self, x: Array) -> Array:
        start, end = self.extent.predict(x)
        return self.frame.sample(self.formula.curve(x, end), start, end)


@storable("corrected law")
@dataclass(frozen=True)
class CorrectedLaw:
    """What the law misses is learned between aligned curves: the place of the landmark, and the values at the knots."""

    law: LawCurve
    lead: Positive | None  # measured over calculated
    residual: Components  # in heights of the calculated curve

    def predict(self, x: Array) -> Array:
        frame, (knots, values) = self.law.frame, split(self.law.predict(x))
        if self.lead is not None:
            start, end = knots[:, 0], knots[:, -1]
            lead = np.minimum((knots[:, frame.lead] - start) * self.lead.predict(x), 0.999 * (end - start))
            knots = frame.knots(start, start + lead, end)
        return vectors(knots, values + np.ptp(values, axis=1, keepdims=True) * self.residual.predict(x))


def why_not(name: str, samples: CurveSamples) -> str:
    """Why the law cannot describe these curves; empty if it can."""
    law, context = LAWS[name], samples.context
    if context.axes.kind != law.kind or (law.kind == "stress-strain" and not context.axes.has_stress):
        return f"it describes {law.kind} curves"
    for role in (*law.varied, *law.given):
        values = context.setting(samples.x, role)
        if values is None:
            return f'no input is known to be the {role} (name it under "roles")'
        if np.isnan(values).any() or (role != "temperature" and values.min() <= 0):
            return f"the {role} is blank or not above zero for some specimens"
        if role in law.varied and np.ptp(values) == 0:
            return f"it needs tests at more than one {role}"
    return ""


def fit_law(samples: CurveSamples, seed: int, *, law: str, learner: Regression) -> LawCurve:
    regression = partial(on_logs, learner, samples.context)
    formula = LAWS[law].fit(samples, regression, seed)
    return LawCurve(samples.context.frame, fit_extent(samples, regression, seed), formula)


def fit_corrected(samples: CurveSamples, seed: int, *, law: str, learner: Regression) -> CorrectedLaw:
    fitted, regression = fit_law(samples, seed, law=law, learner=learner), partial(on_logs, learner, samples.context)
    frame, start, end = fitted.frame, samples.knots[:, 0], samples.knots[:, -1]
    knots, values = split(frame.sample(fitted.formula.curve(samples.x, end), start, end))
    lead = None
    if frame.lead:
        ratios = (samples.knots[:, frame.lead] - start) / (knots[:, frame.lead] - start)
        lead = fit_positive(samples, ratios, regression, seed)
    residuals = (samples.values - values) / np.ptp(values, axis=1, keepdims=True)
    return CorrectedLaw(fitted, lead, fit_components(samples, samples.knots, residuals, regression, seed))
