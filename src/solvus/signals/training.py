"""Read the training runs into labelled windows in groups."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from solvus.arrays import Array, Indices
from solvus.columns.groups import Grouping, named_groups
from solvus.errors import SolvusError, listed
from solvus.learning.splits import joined, same_rows
from solvus.signals.candidates import Windows, layout_of
from solvus.signals.clock import Clock
from solvus.signals.features import CONVOLUTIONS
from solvus.signals.health import SWING, Health, fit_health
from solvus.signals.labels import run_label, stretch_labels
from solvus.signals.reading import Recorded, read_runs
from solvus.signals.result import WindowIndex
from solvus.signals.rig import Rig
from solvus.signals.runs import locate
from solvus.signals.selection import Selection
from solvus.signals.sensors import Sensor
from solvus.signals.stream import Window
from solvus.signals.survey import detecting, survey

# Past this many windows, convolutions would be most of the memory and time of a fit.
_MOST_CONVOLVED = 6000


@dataclass(frozen=True)
class Training:
    rig: Rig
    health: Health
    samples: Windows
    index: WindowIndex
    grouping: Grouping
    rates: pd.DataFrame  # runs x columns


def read_training(selection: Selection) -> Training:
    rig, rates = _rig(selection)
    recorded = read_runs(rig, selection.runs, selection.options.rates)
    windows = [window for run in recorded for window in run.windows]
    runs = np.repeat(np.arange(len(recorded)), [len(run.windows) for run in recorded])
    y = np.concatenate([_labels(selection, number, run) for number, run in enumerate(recorded)])
    classes = len(selection.target.classes) if selection.target else 0
    health, usable = _screened(selection, rig, windows, runs, y, classes)
    windows, runs, y = [windows[place] for place in usable], runs[usable], y[usable]
    x, hits = np.array([window.features for window in windows]), np.array([window.hits for window in windows])
    grouping = _grouping(selection, runs, x)
    y = y.astype(int) if classes else y
    if selection.target and len(np.unique(y)) < max(classes, 2):
        lost = [name for code, name in enumerate(selection.target.classes) if code not in y]
        raise SolvusError(
            f'No usable window is left of {listed(lost) or "any other value"} in "{selection.target.name}".'
        )
    samples = Windows(x, y, grouping.numbers, layout_of(rig.features), classes, (hits > 0).astype(int))
    rows = np.array([run.rows[0] for run in selection.runs])[runs]
    starts, ends = np.array([(window.start, window.end) for window in windows]).T
    index = WindowIndex(runs, rows, starts, ends, hits)
    clock = _learned_clock(rig.clock, [recorded[number] for number in np.unique(runs)])
    return Training(replace(rig, clock=clock), health, samples, index, grouping, rates)


def _rig(selection: Selection) -> tuple[Rig, pd.DataFrame]:
    options, seconds = selection.options, 0.0
    sensors: list[Sensor] = []
    rates: dict[str, list[float]] = {}
    lone: list[str] = []
    for column in options.sensors or []:
        found = survey(selection.runs, column, options, selection.notes)
        sensors += found.sensors
        rates[column], lone = found.rates, lone + [column] * found.is_lone
        if column in options.hits:
            idle = options.hits[column].idle
            path = locate(selection.table, idle, f'the idle recording of "{column}"') if idle else None
            sensors.append(detecting(found.sensors, options, path))
            selection.notes.append(f'Hits in "{column}" start above {sensors[-1].detection["threshold"]:.1f} dB.')
        seconds = max(seconds, found.seconds)
    for column in options.sensors or []:
        if not any(sensor.families for sensor in sensors if sensor.column == column):
            raise SolvusError(f'None of the features {listed(options.features)} suits what "{column}" holds.')
    clock = Clock(options.window, options.overlap, options.span)
    rig = Rig(tuple(sensors), clock, dict(options.offsets), options.speed, tuple(lone))
    windows = len(selection.runs) * max(seconds / (options.window or np.inf) / (1 - options.overlap), 1)
    if CONVOLUTIONS not in options.features and (windows > _MOST_CONVOLVED or "auto" not in options.models):
        rig = rig.without_convolutions()
    return rig, pd.DataFrame(rates)


def _labels(selection: Selection, number: int, recorded: Recorded) -> Array:
    run, target, options = selection.runs[number], selection.target, selection.options
    if target is None:
        return np.zeros(len(recorded.windows))
    rows = selection.table.loc[list(run.rows)]
    y = pd.Series(target.column.encode(rows[target.name]), rows.index)
    if not options.stretches:
        return np.full(len(recorded.windows), run_label(run, y, run.rows))
    starts, ends = np.array([(window.start, window.end) for window in recorded.windows]).T
    return stretch_labels(run, y, rows[list(options.stretches)], starts, ends, selection.decision)


def _screened(
    selection: Selection, rig: Rig, windows: list[Window], runs: Indices, y: Array, classes: int
) -> tuple[Health, Indices]:
    """The limits of health, and the windows to learn from: those with a label, and with data from every sensor."""
    faults = {place: window.faults[0] for place, window in enumerate(windows) if window.faults}
    usable = np.array([place for place in np.flatnonzero(~np.isnan(y)) if place not in faults], dtype=int)
    if len(np.unique(runs[usable])) < 2:
        cause = f"in most, {Counter(faults.values()).most_common(1)[0][0]}" if faults else "the stretches label none"
        raise SolvusError(f"Fewer than two runs have a window to learn from: {cause}. Check the span and the window.")
    signs, hits = np.array([window.signs for window in windows]), np.array([window.hits for window in windows])
    codes = y[usable] if classes else np.zeros(len(usable))
    health = fit_health(rig.channels, signs[usable], hits[usable], runs[usable], codes)
    for place in usable:
        if flat := np.flatnonzero((signs[place, :, SWING] == 0) & (health.least_swing > 0)).tolist():
            faults[int(place)] = f"{rig.channels[flat[0]]} is dead"
    for fault in dict.fromkeys(faults.values()):
        own = [place for place, said in faults.items() if said == fault]
        names = listed((selection.runs[run].name for run in np.unique(runs[own])), most=3)
        selection.notes.append(
            f"Left out because {fault}: {names}{f' ({len(own)} of the windows)' * bool(rig.clock.window)}."
        )
    if unlabelled := int(np.isnan(y).sum()):
        selection.notes.append(
            f"Left out for lying outside the stretches or on a defect's edge: {unlabelled} of the windows."
        )
    return health, np.array([place for place in usable if place not in faults], dtype=int)


def _grouping(selection: Selection, runs: Indices, x: Array) -> Grouping:
    """Per window. Copies of one recording under other names stay together, like the windows of one run."""
    grouping = Grouping(runs, "run", "The windows of one run stay together.")
    if name := selection.options.group:
        named, cells = named_groups(selection.table[name]), selection.table[name]
        numbers = pd.Series(named.numbers, cells.index)
        for run in selection.runs:
            if numbers[list(run.rows)].nunique() > 1:
                raise SolvusError(f'"{run.name}" is listed under more than one "{name}". A run lies in one group.')
        own = numbers[[run.rows[0] for run in selection.runs]].to_numpy()[runs]
        grouping = replace(named, numbers=own, rule=f'Runs with the same "{name}" stay together.')
    first = np.unique(runs, return_index=True)[1]
    sums = np.add.reduceat(np.nan_to_num(x), first)
    copies = np.where(sums.any(axis=1), same_rows(sums), -1 - np.arange(len(first)))  # silent runs are no copies
    merged = joined(grouping.numbers, np.repeat(copies, np.diff(first, append=len(runs))))
    if merged.max() + 1 < len(np.unique(grouping.numbers)):
        selection.notes.append("Some files hold the same recording under another name. They stay together.")
        grouping = replace(grouping, numbers=merged, labels=())
    if len(np.unique(grouping.numbers)) < 2:
        raise SolvusError(f"Too few groups: all runs are one {grouping.noun}, and validation needs two.")
    return grouping


def _learned_clock(clock: Clock, recorded: list[Recorded]) -> Clock:
    lag, ragged = (float(np.quantile([getattr(run, name) for run in recorded], 0.9)) for name in ("lag", "ragged"))
    return replace(clock, shortest=min(run.length for run in recorded), lag=lag, ragged=ragged)
