"""Predicted curves as a table of true stress against plastic strain, for finite elements."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field, PositiveFloat

from solvus.arrays import Array
from solvus.columns.domain import why_outside
from solvus.columns.matching import find_column
from solvus.curves.flow_laws import true_curves, voce_constants
from solvus.curves.frame import split
from solvus.curves.properties import PROOF_STRAIN, plastic_strain
from solvus.curves.quantities import Axes, Loading, Measure, per_second, unit_of
from solvus.curves.result import CurveFit
from solvus.errors import SolvusError, listed
from solvus.metallurgy.flow_laws import voce
from solvus.metallurgy.headers import with_unit
from solvus.options import Options, as_list

STRAIN, RATE = "plastic strain", "strain rate (1/s)"
_GRID_ROLES = {"temperature": "temperatures", "strain rate": "rates"}


class ExportOptions(Options):
    temperatures: Annotated[list[float], BeforeValidator(as_list)] = Field(default=[])  # those tested, unless given
    rates: Annotated[list[PositiveFloat], BeforeValidator(as_list)] = Field(default=[])
    at: dict[str, Any] = Field(default={})  # the other settings
    measure: Measure | None = None
    loading: Loading | None = None
    to_strain: PositiveFloat | None = None
    law: Literal["voce", "swift", "linear", "constant"] | None = None  # for strains past the data
    points: int = Field(default=40, ge=2, le=2000)


@dataclass(frozen=True)
class FlowTable:
    table: pd.DataFrame  # true stress, plastic strain, then temperature and rate where they are settings, then source
    temperature: str | None  # the name of its column
    notes: list[str]

    def abaqus(self) -> str:
        """Abaqus wants a static curve: the slowest rate stands for it."""
        stress = self.table.columns[0]
        columns = [stress, STRAIN, *filter(None, [self.temperature])]
        remarks = [f"Written by Solvus. Columns: {', '.join(columns)}", *self.notes]
        lines = [
            f"** {' '.join(remark.split())}"[:250].replace("°", "deg ").encode("ascii", "replace").decode()
            for remark in remarks
        ]
        blocks = list(self.table.groupby(RATE)) if RATE in self.table else [(0, self.table)]
        for rate, rows in [(0, blocks[0][1]), *blocks] if len(blocks) > 1 else blocks:
            lines.append(f"*PLASTIC, RATE={rate:.7g}" if len(blocks) > 1 else "*PLASTIC")
            lines += [", ".join(f"{value:.7g}" for value in row) for row in rows[columns].to_numpy()]
        return "\n".join(lines) + "\n"


def flow_table(fit: CurveFit, **given: Any) -> FlowTable:
    options = ExportOptions.checked(**given)
    axes, roles, settings = _stated_axes(fit.axes, options), fit.context.roles, _grid(fit, options)
    x = fit.encoding.encode(settings)
    is_far = fit.estimator.neighbourhood.nearest(x)[1] > fit.estimator.neighbourhood.reach
    reasons = why_outside(fit.encoding, fit.training, x, is_far)
    strain, stress, valid = true_curves(axes, *split(fit.predict(x)))
    plastic = plastic_strain(strain, stress, axes) - PROOF_STRAIN
    longest = true_curves(axes, *split(fit.measured))[0].max()
    parts = []
    for row, setting in enumerate(settings.to_dict("records")):
        keep = valid[row] & (strain[row] <= longest * (1 + 1e-9))
        at, flow, source = _flow_curve(plastic[row, keep], stress[row, keep], options, setting)
        part = {with_unit("true stress", unit_of(axes.y)): flow, STRAIN: at}
        if "temperature" in roles:
            part[roles["temperature"]] = setting[roles["temperature"]]
        if "strain rate" in roles:
            part[RATE] = per_second(setting[roles["strain rate"]], roles["strain rate"])
        parts.append(pd.DataFrame({**part, "source": source, "in_domain": not reasons[row]}))
    table = pd.concat(parts, ignore_index=True)
    notes = ["Plastic strain counts from the 0.2% proof stress."]
    notes += ["The curves show no elastic line, so all their strain counts as plastic."] * (not axes.has_elastic_line)
    notes += ["Each curve is used up to necking."] * bool(not valid.all())
    notes += [f"Past the data, the stress follows the {options.law} law."] * bool((table["source"] != "model").any())
    notes += [f"Outside the data: {reason}." for reason in dict.fromkeys(filter(None, reasons))]
    return FlowTable(table, roles.get("temperature"), notes)


def _stated_axes(axes: Axes, options: ExportOptions) -> Axes:
    if not axes.has_stress:
        raise SolvusError(
            f'Only stress against strain can be exported, and this model has "{axes.y}" against "{axes.x}".'
        )
    if options.measure and axes.measure and options.measure != axes.measure:
        raise SolvusError(
            f'The fitted curves are {axes.measure} values. Leave "measure" out: the table always holds true values.'
        )
    axes = replace(axes, measure=options.measure or axes.measure, loading=options.loading or axes.loading)
    if axes.measure is None:
        raise SolvusError('The headers do not say whether the curves are engineering or true values. Give "measure".')
    if axes.measure == "engineering" and axes.loading is None:
        raise SolvusError('Engineering values convert differently in tension and compression. Give "loading".')
    return axes


def _grid(fit: CurveFit, options: ExportOptions) -> pd.DataFrame:
    tested, roles = fit.encoding.decode(fit.training), fit.context.roles
    values = {find_column(name, tested): [value] for name, value in options.at.items()}
    for role, option in reversed(_GRID_ROLES.items()):
        if asked := getattr(options, option):
            if role not in roles:
                raise SolvusError(
                    f'The model has no input that is known to be the {role}; name it under "roles" when fitting.'
                )
            values[roles[role]] = sorted(set(asked))
        elif role in roles:
            values.setdefault(roles[role], sorted(tested[roles[role]].dropna().unique()))
    for column in fit.encoding.columns:
        if column.name not in values and column.constant is None:
            choices = listed(tested[column.name].dropna().unique(), most=6)
            raise SolvusError(f'Say with "at" which "{column.name}" the table is for. Tested: {choices}.')
    grid = pd.DataFrame(product(*values.values()), columns=list(values))
    numbers = [roles[role] for role in reversed(_GRID_ROLES) if role in roles]
    fit.encoding.encode(grid)  # names a value that is not a number
    return grid.astype(dict.fromkeys(numbers, float)).sort_values(numbers)


def _flow_curve(plastic: Array, stress: Array, options: ExportOptions, setting: dict) -> tuple[Array, Array, Array]:
    last = plastic[-1]
    if last <= 0:
        raise SolvusError(
            f"The curve predicted for {setting} necks or ends before it yields, so it gives no flow stress."
        )
    end = options.to_strain or last
    if end > last and options.law is None:
        raise SolvusError(
            f"The data reach a plastic strain of {last:.3g} for {setting}. To go further, name a "
            '"law": voce, swift, linear or constant.'
        )
    at = end * np.linspace(0, 1, options.points) ** 2
    flow, beyond = np.interp(at, plastic, stress), at > last
    if beyond.any():
        known = np.linspace(0.3, 1, 30) * last
        law = _extension(str(options.law), known, np.interp(known, plastic, stress))
        flow[beyond] = np.maximum(stress[-1] + law(at[beyond]) - law(last), 0.01 * stress[-1])
    return at, flow, np.where(beyond, str(options.law), "model")


def _extension(law: str, strain: Array, stress: Array) -> Any:
    """The law fitted to the later part of a curve, as a function of strain."""
    if law == "voce":
        constants = np.array(voce_constants(strain, stress))
        return lambda at: voce(at, *constants)
    if law == "swift":
        offsets = strain[-1] * np.geomspace(1e-3, 3, 40)
        fits = [np.polyfit(np.log(offset + strain), np.log(stress), 1, full=True) for offset in offsets]
        best = int(np.argmin([fit[1].sum() for fit in fits]))
        return lambda at: np.exp(np.polyval(fits[best][0], np.log(offsets[best] + at)))
    slope = np.polyfit(strain[-8:], stress[-8:], 1)[0] if law == "linear" else 0.0
    return lambda at: slope * at
