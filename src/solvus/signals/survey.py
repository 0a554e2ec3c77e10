"""Work out the sensors from what the training files hold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np

from solvus.errors import SolvusError, listed, unknown
from solvus.formats.recordings.channels import Channel, Hits, Spectra, Waveform
from solvus.learning.parallel import run_all
from solvus.metallurgy.units import same_unit
from solvus.signals.features.choice import with_features
from solvus.signals.features.statistics import hertz
from solvus.signals.options import SignalOptions
from solvus.signals.runs import Run
from solvus.signals.sensors import Kind, Sensor, same_rate

LEAST_SAMPLES = 16
_READ_IN_FULL = 7  # files per column, for the usual length of a run; of the others, the beginning suffices


@dataclass(frozen=True)
class Glimpse:
    """A channel of one file, without its data."""

    sensor: Sensor
    count: int


@dataclass(frozen=True)
class Survey:
    """Of the files in one column."""

    sensors: list[Sensor]
    rates: list[float]  # of each run's waveform
    seconds: float  # the length of the first run
    is_lone: bool  # whether a file holds a single channel


def survey(runs: Sequence[Run], column: str, options: SignalOptions, notes: list[str]) -> Survey:
    paths, stated = [run.files[column] for run in runs], options.rates.get(column)
    first, said = _glimpses(paths[0], column, stated, None)
    notes += [f'{column} ("{paths[0].name}"): {note}' for note in said]
    sensors = _grouped(_chosen(first, column, options, paths[0]), column, paths[0])
    step = -(-len(paths) // _READ_IN_FULL)
    tasks = [
        partial(_glimpses, path, column, stated, len(first) if at % step else None) for at, path in enumerate(paths)
    ]
    files = [found for found, _ in run_all(tasks, f"Opening {column}")]
    lone = len(first) == 1
    finished, rates = [], [0.0] * len(paths)
    for sensor in sensors:
        own = [_counterpart(sensor, found, path, lone) for found, path in zip(files, paths, strict=True)]
        finished.append(with_features(_merged(sensor, own, step, options, notes), options))
        rates = [one.sensor.rate for one in own] if sensor.kind == "waveform" else rates
    seconds = max(one.count / one.sensor.rate if one.sensor.rate else 0 for one in first.values())
    return Survey(finished, rates, seconds, lone)


def _glimpses(path: Path, column: str, rate: float | None, enough: int | None) -> tuple[dict[str, Glimpse], list[str]]:
    from solvus.formats.recordings import read_blocks

    found: dict[str, Glimpse] = {}
    notes: dict[str, None] = {}
    for block in read_blocks(path, rate=rate):
        notes |= dict.fromkeys(block.notes)
        for name, channel in block.channels.items():
            known = found.get(name)
            sensor = known.sensor if known and known.count > 1 else _described(channel, column)
            found[name] = Glimpse(sensor, len(channel) + (known.count if known else 0))
        if enough and len(found) >= enough and all(one.count > 1 for one in found.values()):
            break
    return found, list(notes)


def _described(channel: Channel, column: str) -> Sensor:
    sensor = Sensor(column, column, cast(Kind, channel.kind), (channel.name,), (channel.unit,))
    if isinstance(channel, Hits):
        numbers = tuple(int(number) for number in np.unique(channel.features.get("channel", [])))
        return replace(sensor, convention=channel.convention if len(channel) else "", hit_channels=numbers)
    if isinstance(channel, Spectra):
        sensor = replace(sensor, wavelengths=np.array(channel.wavelengths, dtype=float))
    else:
        sensor = replace(sensor, is_pcm=channel.full_scale == 1 and not channel.unit)
    is_jittery = isinstance(channel, Spectra) or channel.uneven_times is not None
    return replace(sensor, rate=float(channel.rate or 0), is_jittery=is_jittery)


def _chosen(found: dict[str, Glimpse], column: str, options: SignalOptions, path: Path) -> list[Sensor]:
    """Unless channels are named: all of them, but of a file of hits only the hits, and no stray constants."""
    for name in options.channels.get(column, []):
        if name not in found:
            raise unknown(f'channel in "{path.name}" named', name, found)
    if column in options.channels:
        return [found[name].sensor for name in dict.fromkeys(options.channels[column])]
    hits = [one.sensor for one in found.values() if one.sensor.kind == Hits.kind]
    others = [one.sensor for one in found.values() if one.sensor.kind != Waveform.kind or one.count >= LEAST_SAMPLES]
    if not others:
        raise SolvusError(f'"{path}" holds no channel with at least {LEAST_SAMPLES} samples.')
    return hits or others


def _grouped(channels: list[Sensor], column: str, path: Path) -> list[Sensor]:
    sensors: list[Sensor] = []
    for one in channels:
        if one.kind == "waveform" and not one.rate:
            raise SolvusError(
                f'"{path}" does not state its sampling rate. Give it in Hz: --rate "{column}=20000", '
                f'or rates={{"{column}": 20000}} in Python.'
            )
        for place, known in enumerate(sensors):
            if one.kind == known.kind == "waveform" and same_rate(one.rate, known.rate):
                sensors[place] = replace(known, channels=known.channels + one.channels, units=known.units + one.units)
                break
        else:
            sensors.append(one)
    if len(sensors) == 1:
        return sensors
    return [
        replace(one, name=f"{column} {one.channels[0] if len(one.channels) == 1 else hertz(one.rate)}")
        for one in sensors
    ]


def _counterpart(sensor: Sensor, found: dict[str, Glimpse], path: Path, lone: bool) -> Glimpse:
    offered = [name for name, one in found.items() if one.sensor.kind == sensor.kind]
    any_name = len(offered) == 1 and (lone or sensor.kind != "waveform")
    names = [offered[0] if any_name else sensor.find(channel, offered) for channel in sensor.channels]
    if absent := [channel for channel, name in zip(sensor.channels, names, strict=True) if name is None]:
        raise SolvusError(
            f'"{path}" lacks the {sensor.kind} channel {listed(absent)}, which the first run has. It holds '
            f'{listed(found) or "nothing"}. Choose the channels that all runs share with the option "channels".'
        )
    for name, unit in zip(names, sensor.units, strict=True):
        if (other := found[str(name)].sensor.units[0]) and unit and not same_unit(other, unit):
            raise SolvusError(f'"{name}" is in {other} in "{path}", and in {unit} in the first run.')
    return found[str(names[0])]


def _merged(sensor: Sensor, own: list[Glimpse], step: int, options: SignalOptions, notes: list[str]) -> Sensor:
    if sensor.kind == "hits":
        conventions = sorted({one.sensor.convention for one in own} - {""})
        if len(conventions) > 1:
            raise SolvusError(f'The files of "{sensor.name}" mix conventions for energy: {listed(conventions)}.')
        numbers = sorted({number for one in own for number in one.sensor.hit_channels})
        return replace(sensor, convention="".join(conventions), hit_channels=tuple(numbers))
    sensor = replace(sensor, is_jittery=any(one.sensor.is_jittery for one in own))
    rates, left = [], sorted(one.sensor.rate for one in own if one.sensor.rate)
    while left:
        alike = [rate for rate in left if same_rate(rate, left[0], sensor.is_jittery)]
        rates.append(float(np.median(alike)))
        left = left[len(alike) :]
    if not rates and options.window:
        raise SolvusError(f'The files of "{sensor.name}" hold one spectrum each, which cannot be cut into windows.')
    rate = rates[0] if rates else 0.0
    if len(rates) > 1 and sensor.kind == "waveform":
        notes.append(f"{sensor.name} was sampled at {', '.join(map(hertz, rates))}; all runs are taken at the lowest.")
    seconds = np.median([one.count / (one.sensor.rate or 1) for one in own[::step]])
    length = round((options.window or min(seconds, np.ptp(options.span or (0, np.inf)))) * rate)
    if rate and length < (LEAST_SAMPLES if sensor.kind == "waveform" else 1):
        raise SolvusError(f'A window holds only {length} samples of "{sensor.name}" ({hertz(rate)}). Make it longer.')
    return replace(sensor, rate=rate, rates=tuple(rates), length=max(length, 1))


def detecting(sensors: Sequence[Sensor], options: SignalOptions, idle: Path | None) -> Sensor:
    """The hits that are to be found in a column's raw waveform."""
    from solvus.formats.recordings import read_blocks
    from solvus.signals.hits import idle_threshold

    raw = max(sensors, key=lambda sensor: sensor.rate * (sensor.kind == "waveform"))
    if raw.kind != "waveform":
        raise SolvusError(f'Hits are found in a raw waveform, and "{raw.column}" holds {raw.kind}.')
    settings = options.hits[raw.column].model_dump(exclude={"idle"})
    if idle:
        blocks = read_blocks(idle, rate=options.rates.get(raw.column))
        own = (
            one for block in blocks for one in block.waveforms if len(block.channels) == 1 or one.name in raw.channels
        )
        settings["threshold"] = float(idle_threshold(own, gain=settings["gain"]))
    numbers = tuple(range(1, len(raw.channels) + 1))
    hits = replace(raw, name=f"{raw.name} hits", kind="hits", length=1, convention="sum of squares")
    return with_features(replace(hits, detection=settings, hit_channels=numbers), options)
