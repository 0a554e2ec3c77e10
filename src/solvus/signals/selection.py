"""What the table of runs says: the sensors' columns, the target, the groups and the settings."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from solvus.columns.cells import as_labels
from solvus.columns.matching import find_column
from solvus.columns.roles import guess_roles
from solvus.columns.target import Target, fit_target
from solvus.errors import SolvusError, listed, unknown
from solvus.signals.decision import Decision
from solvus.signals.features import families_named
from solvus.signals.labels import means_sound, sound_classes
from solvus.signals.options import SignalOptions
from solvus.signals.runs import Run, runs_of, sensor_columns, speed_from

LEAST_RUNS = 2
_OUTCOME = re.compile(r"label|class|quality|result|verdict|grade|\bstate|status|판정|결과|품질|등급", re.I)
ANOMALY_RULE = Decision(accept=(-np.inf, 1.0), stretch=1)


@dataclass(frozen=True)
class Selection:
    table: pd.DataFrame
    options: SignalOptions  # with every choice filled in
    runs: list[Run]
    target: Target | None
    decision: Decision
    settings: list[str]
    notes: list[str]


def select(table: pd.DataFrame, asked: SignalOptions) -> Selection:
    notes: list[str] = []
    options = _with_columns(table, asked, notes)
    if options.target:
        labelled = as_labels(table[options.target]).notna()
        if not labelled.any():
            raise SolvusError(f'The target "{options.target}" is blank in every row.')
        if not labelled.all() and not options.stretches:
            notes.append(f'Left out for having no "{options.target}": {(~labelled).sum()} of the rows.')
            table = table[labelled]
    runs = runs_of(table, options.sensors or [], options.offsets, options.speed)
    if len(runs) < LEAST_RUNS:
        raise SolvusError(f"Too few runs: the table names {len(runs)}, and validation needs at least {LEAST_RUNS}.")
    target, decision = _target(table, options, notes)
    used = {*(options.sensors or []), *(options.stretches or ()), *map(str, options.offsets.values()), options.target}
    roles = guess_roles(table[[name for name in table if name not in used]])
    if options.group is None:
        named = [name for name, role in roles.items() if role.kind == "group" and table[name].nunique() > 1]
        options = options.model_copy(update={"group": next(iter(named), None)})
        notes += [f'The column "{name}" names the groups.' for name in named[:1]]
    settings = [name for name, role in roles.items() if role.kind == "input" and not _OUTCOME.search(name)]
    settings = settings if options.settings is None else [find_column(name, table) for name in options.settings]
    return Selection(table, options, runs, target, decision, settings, notes)


def _with_columns(table: pd.DataFrame, asked: SignalOptions, notes: list[str]) -> SignalOptions:
    families_named(asked.features)
    sensors = list(dict.fromkeys(find_column(name, table) for name in asked.sensors or sensor_columns(table)))
    if not sensors:
        raise SolvusError(f"No column holds the paths of recordings. The columns are {listed(table)}.")
    if not asked.sensors:
        notes.append(f"The recordings are in {listed(sensors)}.")
    for name in (*asked.offsets, *asked.rates, *asked.channels, *asked.hits):
        if name not in sensors:
            raise unknown("sensor", name, sensors)
    named = {option: find_column(name, table) for option in ("target", "group") if (name := getattr(asked, option))}
    if named.get("target") in sensors:
        raise SolvusError(f'"{asked.target}" cannot be both the target and a sensor.')
    stretches = asked.stretches and tuple(find_column(name, table) for name in asked.stretches)
    speed = speed_from(asked.speed, table)
    return asked.model_copy(update={"sensors": sensors, "stretches": stretches, "speed": speed, **named})


def _target(table: pd.DataFrame, options: SignalOptions, notes: list[str]) -> tuple[Target | None, Decision]:
    labels = as_labels(table[options.target]).dropna() if options.target else pd.Series([], dtype=object)
    if options.target is None or (labels.nunique() == 1 and (options.sound or means_sound(labels.iloc[0]))):
        if options.recall:
            raise SolvusError('With sound runs only, no recall can be promised. State "false_alarms" instead.')
        notes.append("Every run is taken as sound, so the model gives an anomaly score.")
        return None, ANOMALY_RULE
    target = fit_target(table[options.target], category=options.classes or bool(options.sound))
    limits = (options.accept_from, options.accept_to)
    if target.classes and limits != (None, None):
        raise SolvusError(f'"{target.name}" holds classes, which have no range to accept. Name the "sound" ones.')
    decision = Decision(stretch=int(bool(options.stretches)))
    if target.classes:
        decision = Decision(sound=sound_classes(target, options.sound), stretch=decision.stretch)
        if decision.sound and not options.sound:
            sound = listed(target.classes[code] for code in decision.sound)
            notes.append(f'{sound} is taken as sound, and every other "{target.name}" as a defect.')
    elif limits != (None, None):
        accept = (-np.inf if limits[0] is None else limits[0], np.inf if limits[1] is None else limits[1])
        decision = Decision(accept=accept, stretch=decision.stretch)
    if not decision.knows_defects:
        how = 'name the sound class with "sound"' if target.classes else 'give "accept_from" or "accept_to"'
        if options.recall or options.false_alarms:
            raise SolvusError(f"A threshold needs to know what a defect is: {how}.")
        notes.append(f"Parts are not graded as OK or defective. For that, {how}.")
    return target, decision
