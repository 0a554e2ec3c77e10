"""From load and travel to stress and strain, and the removal of machine effects. All of it happens on request only."""

from dataclasses import replace

import numpy as np
import pandas as pd

from solvus.arrays import Array
from solvus.columns.cells import as_numbers
from solvus.columns.matching import find_column
from solvus.curves.frame import elastic_line
from solvus.curves.options import SIZES, CurveOptions
from solvus.curves.preparation import pooled
from solvus.curves.quantities import LOAD, MEGAPASCALS, Axes, is_travel, says, unit_of
from solvus.errors import SolvusError, listed
from solvus.metallurgy.headers import with_unit
from solvus.metallurgy.tension import adiabatic_share, friction_factor, to_true
from solvus.metallurgy.units import convert

Curve = tuple[Array, Array]


def dimensions(settings: pd.DataFrame, options: CurveOptions) -> pd.DataFrame:
    """Those that were given, in mm, and the area that follows from them."""
    sizes = pd.DataFrame(index=settings.index)
    for size in SIZES:
        if isinstance(value := getattr(options, size), str):
            column, unit = find_column(value, settings), "mm^2" if size == "area" else "mm"
            value = convert(as_numbers(settings[column].reset_index(drop=True)), unit_of(column) or unit, unit)
            if not (value > 0).all():
                raise SolvusError(f'"{column}" is blank or not above zero for {listed(settings.index[~(value > 0)])}.')
        if value is not None:
            sizes[size] = value
    if ("width" in sizes) != ("thickness" in sizes):
        raise SolvusError('A flat specimen needs both "width" and "thickness".')
    if "diameter" in sizes or "width" in sizes:
        sizes["area"] = (
            np.pi / 4 * sizes["diameter"] ** 2 if "diameter" in sizes else sizes["width"] * sizes["thickness"]
        )
    return sizes


def corrected(
    curves: list[Curve], axes: Axes, sizes: pd.DataFrame, options: CurveOptions, record: list[str]
) -> tuple[list[Curve], Axes]:
    """Each step that is taken adds a sentence to the record."""
    asked = [name for name in ("toe", "compliance", "modulus", "friction", "heating") if getattr(options, name)]
    converts = axes.kind == "stress-strain" and not axes.has_stress and not sizes.columns.empty
    if converts:
        curves, axes = _stress_and_strain(curves, axes, sizes, record)
    if asked and not axes.has_stress and (asked != ["toe"] or axes.kind != "stress-strain"):
        raise SolvusError(f'The correction "{asked[0]}" needs stress and strain, or load, travel and dimensions.')
    if options.compliance or options.modulus:
        curves = [_stiffened(*curve, axes, sizes.iloc[row], options) for row, curve in enumerate(curves)]
        # A modulus that was put in is no measurement, so it stays unreported.
        axes = replace(axes, crosshead=not options.compliance)
        by = f"{options.compliance:g} mm/kN" if options.compliance else f"to a modulus of {options.modulus:g} GPa"
        record.append(f"The machine's stretch was removed: {by}.")
    if options.toe:
        curves = [_without_toe(*curve) for curve in curves]
        record.append("The toe was removed: each elastic line runs through the origin.")
    if (axes.measure, options.measure) == ("engineering", "true") and axes.has_stress:
        if axes.loading is None:
            raise SolvusError('True values differ between tension and compression. Give "loading".')
        curves = [_true(x / axes.per_strain, y, axes) for x, y in curves]
        axes = replace(
            axes, x="true strain", y=with_unit("true stress", unit_of(axes.y)), measure="true", per_strain=1.0
        )
        record.append("Converted to true values" + (", up to necking." if axes.loading == "tension" else "."))
    if options.friction:
        if axes.loading != "compression" or not axes.measure or not {"diameter", "length"} <= set(sizes):
            raise SolvusError(
                'Friction is removed from cylinders in compression: give "loading", "measure", "diameter" and "length".'
            )
        curves = [
            (x, y / friction_factor(options.friction, diameter, height, _true_strain(x, y, axes)))
            for (x, y), diameter, height in zip(curves, sizes["diameter"], sizes["length"], strict=True)
        ]
        record.append(f"Friction was removed, with a coefficient of {options.friction:g}.")
    return curves, axes


def isothermal(
    curves: list[Curve], axes: Axes, kelvin: Array, rate: Array, heat_capacity: float, record: list[str]
) -> list[Curve]:
    """Stress at the nominal temperature. How it falls with temperature comes from one regression over all tests."""
    from scipy.integrate import cumulative_trapezoid

    per_degree = _megapascals(axes) / axes.per_strain / heat_capacity
    rises = [
        adiabatic_share(own) * per_degree * cumulative_trapezoid(y, x, initial=0)
        for (x, y), own in zip(curves, rate, strict=True)
    ]
    early = min(x[0] + 0.25 * np.ptp(x) for x, _ in curves)
    stress = np.array([np.interp(early, x, y) for x, y in curves])
    coldness = 1 / (kelvin + [np.interp(early, x, rise) for (x, _), rise in zip(curves, rises, strict=True)])
    log_rate = np.log(rate) - np.log(rate).mean()
    terms = np.column_stack([np.ones(len(rate)), log_rate, coldness, log_rate * coldness])
    *_, softening, by_rate = np.linalg.lstsq(terms, np.log(stress))[0]
    record.append(
        f"Softening by deformation heat was removed, for {heat_capacity:g} J/(cm³ K) and rises of up to "
        f"{max(rise[-1] for rise in rises):.3g} K."
    )
    return [
        (x, y * np.exp((softening + by_rate * speed) * (1 / nominal - 1 / (nominal + rise))))
        for (x, y), rise, nominal, speed in zip(curves, rises, kelvin, log_rate, strict=True)
    ]


def _stress_and_strain(
    curves: list[Curve], axes: Axes, sizes: pd.DataFrame, record: list[str]
) -> tuple[list[Curve], Axes]:
    per_x, per_y = np.full(len(curves), 1 / axes.per_strain), np.ones(len(curves))
    if is_travel(axes.x):
        curves = [(x - x[0] * (y[0] < 0.05 * y.max()), y) for x, y in curves]  # a position may have any zero
        per_x = _in_unit(axes.x, "mm") / _required(sizes, "length", "Strain from travel")
    if says(axes.y, LOAD):
        per_y = _in_unit(axes.y, "N") / _required(sizes, "area", "Stress from load")
    else:
        per_y *= _megapascals(axes)
    record.append(f'Stress and strain were calculated from "{axes.y}", "{axes.x}" and the dimensions.')
    scaled = [(x * along, y * up) for (x, y), along, up in zip(curves, per_x, per_y, strict=True)]
    return scaled, replace(
        axes, x="engineering strain", y="engineering stress (MPa)", measure="engineering", per_strain=1.0
    )


def _stiffened(x: Array, y: Array, axes: Axes, sizes: pd.Series, options: CurveOptions) -> Curve:
    slope, to_megapascals = elastic_line(x[None], y[None])[1][0], _megapascals(axes)
    if options.modulus:
        spare = 1 / slope - axes.per_strain * to_megapascals / (1e3 * options.modulus)
    else:
        area, length = (_required(sizes, size, "The compliance correction") for size in ("area", "length"))
        spare = (options.compliance or 0) / 1e3 * area / length * to_megapascals * axes.per_strain
        if spare >= 1 / slope:
            raise SolvusError(
                f'A compliance of {options.compliance:g} mm/kN is more than all the stretch of "{sizes.name}".'
            )
    return pooled(x - spare * y, y)


def _without_toe(x: Array, y: Array) -> Curve:
    origin, slope = (value[0] for value in elastic_line(x[None], y[None]))
    on_line = (x - origin - y / slope >= 0) | (y > 0.3 * y.max())
    first = int(np.argmax(on_line & (x > origin) & (y > 0.08 * y.max())))
    return np.append(0, x[first:] - origin), np.append(0, y[first:])


def _true(strain: Array, stress: Array, axes: Axes) -> Curve:
    if axes.loading == "compression" and strain[-1] >= 1:
        raise SolvusError('The travel exceeds the height of a specimen. Check "length" and the unit of the travel.')
    end = len(strain) if axes.loading == "compression" else max(int(stress.argmax()) + 1, 5)
    return to_true(strain[:end], stress[:end], axes.loading == "compression")


def _true_strain(x: Array, y: Array, axes: Axes) -> Array:
    strain = np.maximum(x / axes.per_strain, 0)
    return strain if axes.measure == "true" else to_true(strain, y, True)[0]


def _required(sizes: pd.DataFrame | pd.Series, size: str, purpose: str) -> Array:
    if size not in sizes:
        other = ' (or "diameter", or "width" and "thickness")' if size == "area" else ""
        raise SolvusError(f'{purpose} needs the "{size}" of the specimens{other}.')
    return np.asarray(sizes[size])


def _in_unit(name: str, unit: str) -> float:
    if not unit_of(name):
        raise SolvusError(f'The column "{name}" needs its unit in the header, as "{name} ({unit})".')
    return float(convert(np.ones(1), unit_of(name), unit)[0])


def _megapascals(axes: Axes) -> float:
    return MEGAPASCALS.get(unit_of(axes.y)) or _in_unit(axes.y, "MPa")
