"""From the records of tests to a family of prepared curves with their settings."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from solvus.arrays import Array, Mask
from solvus.columns.cells import as_numbers, holds_numbers
from solvus.columns.matching import find_column, matched_columns
from solvus.curves.corrections import Curve, corrected, dimensions, isothermal
from solvus.curves.frame import elastic_line
from solvus.curves.history import History, history_of
from solvus.curves.layouts import Records
from solvus.curves.options import CurveOptions
from solvus.curves.outcomes import marked_stopped, read_off
from solvus.curves.preparation import Prepared, UnusableError, prepare
from solvus.curves.quantities import (
    MEGAPASCALS,
    Axes,
    find_roles,
    guess_kind,
    guess_measure,
    is_travel,
    kelvin,
    per_second,
    says,
    unit_of,
)
from solvus.curves.settings import choose_axes, choose_inputs, gather_settings, unknown_settings
from solvus.errors import SolvusError, listed, unknown

_PER_STRAIN = {"%": 100.0, "pct": 100.0, "mm/m": 1e3, "μm/m": 1e6, "με": 1e6}
_FROM_TRAVEL = "crosshead|stroke|displacement|extension|nominal"
_SOFTEST_METAL = 10e3  # MPa; a lower slope is the machine's


@dataclass(frozen=True)
class Family:
    axes: Axes
    curves: list[Curve]
    settings: pd.DataFrame  # a row per curve, indexed by specimen
    stopped: Mask
    roles: dict[str, str]
    histories: tuple[History, ...]
    corrections: tuple[str, ...]
    options: CurveOptions  # with what was guessed filled in
    notes: list[str]

    @property
    def points(self) -> pd.DataFrame:
        """The prepared curves as one long table."""
        x, y = (np.concatenate(part) for part in zip(*self.curves, strict=True))
        names = self.settings.index.repeat([len(curve[0]) for curve in self.curves])
        return pd.DataFrame({"specimen": names, self.axes.x: x, self.axes.y: y})


def make_family(records: Records, index: pd.DataFrame | None, options: CurveOptions) -> Family:
    notes = records.notes
    for name in options.exclude:
        if records.tables.pop(name, None) is None and not any(f'"{name}" cannot' in note for note in notes):
            raise unknown("specimen", name, records.tables)
    notes += [f"Excluded: {listed(options.exclude)}."] if options.exclude else []
    if not records.tables:
        raise SolvusError(" ".join(["There is no curve to read.", *notes[:3]]))
    x, y = choose_axes(records, options)
    if taken := {x, y} & {"row", "specimen", "in_domain", "why_outside"}:
        raise SolvusError(f"Predictions have a column {listed(taken)} of their own. Rename that axis.")
    kind = options.kind or guess_kind(x, y)
    notes += [] if options.x and options.y else [f'The curves are "{y}" against "{x}".']
    readings, prepared = _prepare_all(records, Axes(x, y, kind), options)
    if "sign" in options.skip and any(one.was_negative for one in prepared):
        kind = "other"
        notes.append("The curves stay negative, so they get no mechanical properties and no physical laws.")
    settings, offered = gather_settings(records, index, options, (x, y))
    stopped, curves = _stopped(settings, prepared, kind, options, notes), [(one.x, one.y) for one in prepared]
    summary = read_off(curves, not stopped.all()) if kind in ("stress-strain", "creep") else {}
    inputs = choose_inputs(settings, offered, summary, options, notes)
    if both := {x, y} & set(inputs):
        raise SolvusError(f"{listed(both)} is an axis of the curves, and cannot also be a setting.")
    stated = {role: find_column(name, settings) for role, name in options.roles.items()}
    roles = find_roles([name for name in inputs if holds_numbers(settings[name])], stated, kind)
    axes = _described(
        Axes(x, y, kind, ends_in_failure=kind != "temperature" and not stopped.all()), prepared, options, notes
    )
    _require_one_strain_unit(axes, curves, settings.index)
    file_axes, done = axes, list[str]()
    curves, axes = corrected(curves, axes, dimensions(settings, options), options, done)
    if options.heating:
        curves = isothermal(curves, axes, *_conditions(settings, roles), options.heating, done)
    if axes.measure == "true" and file_axes.x != axes.x and axes.loading == "tension":
        axes = replace(axes, ends_in_failure=False)  # they end at necking
    histories = tuple(
        history_of(table, *reading, one, file_axes, curve[0] / axes.per_strain if axes.has_stress else None)
        for table, reading, one, curve in zip(records.tables.values(), readings, prepared, curves, strict=True)
    )
    notes += unknown_settings(settings[inputs], histories)
    chosen = options.model_copy(
        update={"x": x, "y": y, "inputs": inputs, "specimen": records.specimen or options.specimen}
    )
    axes = _with_elastic_range(axes, curves, options, notes)
    return Family(axes, curves, settings, stopped, roles, histories, tuple(done), chosen, notes + done)


def _prepare_all(records: Records, axes: Axes, options: CurveOptions) -> tuple[list[Curve], list[Prepared]]:
    """Records that give no curve are named, and leave `records`."""
    readings, prepared, reasons = [], [], []
    for name, table in list(records.tables.items()):
        try:
            columns = matched_columns(table, [axes.x, axes.y], optional=[axes.x, axes.y])
            if len(columns) < 2:
                raise UnusableError(f"it has no column {listed({axes.x, axes.y} - set(columns))}")
            reading = as_numbers(columns[axes.x]), as_numbers(columns[axes.y])
            prepared.append(prepare(*reading, axes.kind, options.skip))
            readings.append(reading)
        except UnusableError as reason:
            reasons.append(f'"{name}" cannot be used: {reason}.')
            del records.tables[name]
        except SolvusError as error:
            raise SolvusError(f'In "{name}": {error}') from None
    if not prepared:
        raise SolvusError(" ".join(["No curve can be used.", *reasons[:3]]))
    records.notes += reasons
    if cyclic := [name for name, one in zip(records.tables, prepared, strict=True) if one.is_cyclic]:
        records.notes.append(f"The strain runs back and forth in {listed(cyclic)}; only the outer envelope is used.")
    return readings, prepared


def _stopped(
    settings: pd.DataFrame, prepared: list[Prepared], kind: str, options: CurveOptions, notes: list[str]
) -> Mask:
    marked, held = marked_stopped(settings, options), np.array([one.was_held for one in prepared])
    if marked.any() or kind != "stress-strain":
        return marked
    ends = np.array([one.x[-1] for one in prepared])
    if held.mean() > 0.7 or (len(ends) > 3 and np.ptp(ends) < 0.02 * np.abs(ends).max()):
        notes.append("The tests were stopped at a programmed strain, so their ends do not count as failures.")
        return np.ones(len(ends), dtype=bool)
    if held.any():
        notes.append(
            f"The machine stopped or unloaded in {listed(settings.index[held])}; these count as stopped tests."
        )
    return held


def _described(axes: Axes, prepared: list[Prepared], options: CurveOptions, notes: list[str]) -> Axes:
    if axes.kind != "stress-strain":
        return axes
    loading, per_strain = options.loading, _PER_STRAIN.get(unit_of(axes.x), 1.0)
    if loading is None:
        is_negative = np.mean([one.was_negative for one in prepared]) > 0.5
        is_said = says(axes.x, "compress|압축") or says(axes.y, "compress|압축")
        loading = "compression" if is_negative or is_said else "tension" if axes.ends_in_failure else None
        notes += [f'The tests are taken as {loading}; "loading" says otherwise.'] if loading else []
    if axes.has_stress and not unit_of(axes.x) and np.median([one.x[-1] for one in prepared]) > 3:
        notes.append(f'"{axes.x}" has no unit and runs past 3, so it is taken as percent.')
        per_strain = 100.0
    if not axes.has_stress and options.length is None:
        notes.append(
            "The curves stay as load and travel. With the specimens' dimensions they become stress and strain."
        )
    is_machine = (is_travel(axes.x) or says(axes.x, _FROM_TRAVEL)) and not says(axes.x, "extensometer")
    measure = guess_measure(axes.x, axes.y) or options.measure
    if (measure, options.measure) == ("true", "engineering"):
        raise SolvusError('The headers say that the curves are true values, and "measure" says engineering.')
    return replace(
        axes, measure=measure, loading=loading, crosshead=options.crosshead or is_machine, per_strain=per_strain
    )


def _require_one_strain_unit(axes: Axes, curves: list[Curve], names: pd.Index) -> None:
    ends = np.array([x[-1] for x, _ in curves])
    if axes.has_stress and not unit_of(axes.x) and (far := ends > max(3, 30 * np.median(ends))).any():
        raise SolvusError(
            f'"{axes.x}" seems to be in percent in {listed(names[far])}, and not in the other tests. Correct or '
            f'exclude them. If the values are right, name the column "{axes.x} (mm/mm)".'
        )


def _with_elastic_range(axes: Axes, curves: list[Curve], options: CurveOptions, notes: list[str]) -> Axes:
    if not axes.has_stress:
        return axes
    low, slope, high = np.quantile([elastic_line(x[None], y[None])[1] for x, y in curves], [0.25, 0.5, 0.75])
    start, readings = np.median([(y[0] / y.max(), np.argmax(y > 0.6 * y.max())) for _, y in curves], axis=0)
    has_line = bool(start < 0.15 and readings >= 2 and high < 6 * low)
    is_soft = slope * axes.per_strain * MEGAPASCALS.get(unit_of(axes.y), np.inf) < _SOFTEST_METAL
    if not has_line or high > (1.5 if is_soft else 2.5) * low:  # the softer the line, the more its error matters
        notes.append("No modulus or proof stress is given: the records show no steady elastic line.")
        return replace(axes, has_elastic_line=has_line, shows_yield=False)
    if (axes.crosshead or is_soft) and not options.modulus:
        why = "the strain comes from crosshead travel" if axes.crosshead else "the first slope is far below a metal's"
        notes.append(f'No modulus is given: {why}. "compliance" removes the stretch of the machine.')
    return replace(axes, crosshead=bool(axes.crosshead or is_soft))


def _conditions(settings: pd.DataFrame, roles: dict[str, str]) -> tuple[Array, Array]:
    """Kelvin and strain rate."""
    if "temperature" in roles and "strain rate" in roles:
        heat, rate = (
            as_numbers(settings[roles[role]].reset_index(drop=True)) for role in ("temperature", "strain rate")
        )
        if np.ptp(heat) > 0 and rate.min() > 0:
            return kelvin(heat, roles["temperature"]), per_second(rate, roles["strain rate"])
    raise SolvusError(
        "The heating correction needs the temperature and the strain rate as inputs, and several temperatures."
    )
