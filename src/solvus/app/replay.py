"""One weld through the monitor: its windows, its verdict, and its signals under the probability of a defect."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from solvus.app.guessing import list_of_runs
from solvus.app.uploads import unpacked
from solvus.formats.recordings import Hits, Spectra, Waveform, read_recording
from solvus.formats.tables import read_table
from solvus.report.page import COLOURS, Figure, line, points
from solvus.report.signal_timeline import timeline
from solvus.signals.runs import Run, runs_of

_BINS, _MOST_PANELS, _MOST_HITS = 500, 5, 2000
_SIGNAL_HEIGHT, _VERDICT_HEIGHT, _GAP = 62, 160, 24


@dataclass(frozen=True)
class Replay:
    windows: list[dict[str, Any]]
    part: dict[str, Any]
    figure: Figure


def welds_in(model: Any, path: Path, read: dict[str, Any]) -> list[Run]:
    rig, table = model.fit.detector.rig, read_table(path, **read)
    return runs_of(table, model.sensors, rig.offsets, rig.speed)


def dropped_welds(model: Any, folder: Path) -> tuple[list[Run], list[Path]]:
    """The welds of a list of runs or, failing that, loose files for the user to give to the sensors."""
    files = unpacked(folder)
    if path := list_of_runs(files):
        return welds_in(model, path, {}), []
    if len(model.sensors) == 1:
        return [Run({model.sensors[0]: file}) for file in files], []
    return [], files


def replay(model: Any, run: Run) -> Replay:
    monitor = model.monitor(offsets=run.offsets, speed=None if math.isnan(run.speed) else run.speed)
    windows = list(monitor.replay(run.files))
    in_time = [{name: value for name, value in window.items() if not name.endswith(" (mm)")} for window in windows]
    figure = timeline(in_time, model.fit.detector.decision.threshold)
    offsets = {feed.sensor.column: feed.offset for feed in monitor.stream.feeds}
    panels = {
        f"{sensor}: {channel.name}" if len(channels) > 1 else sensor: _trace(channel, offsets[sensor])
        for sensor, path in run.files.items()
        for channels in [_channels(path, monitor.rates.get(sensor), _MOST_PANELS // len(run.files) or 1)]
        for channel in channels
    }
    return Replay(windows, monitor.part(), replace(_stacked(figure, panels), numbers=pd.DataFrame(windows)))


def _channels(path: Path, rate: float | None, most: int) -> list[Any]:
    recording = read_recording(path, rate=rate)
    return (recording.hits or recording.spectra or recording.waveforms)[:most]


def _trace(channel: Waveform | Spectra | Hits, offset: float) -> tuple[dict[str, Any], str]:
    """With its unit. A waveform is drawn by its extremes, so that no burst falls between two points."""
    look = {"color": COLOURS[7], "width": 1}
    if isinstance(channel, Hits):
        amplitudes = channel.features.get("amplitude", np.ones(len(channel)))
        loudest = np.argsort(amplitudes)[-_MOST_HITS:]
        unit = "dB" if "amplitude" in channel.features else "hits"
        return points(
            channel.times[loudest] + offset, amplitudes[loudest], marker={"color": COLOURS[7], "size": 3}
        ), unit
    values = channel.values.mean(axis=1) if isinstance(channel, Spectra) else channel.values
    starts = np.arange(0, len(values), 1 + len(values) // _BINS)
    extremes = np.column_stack([np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)])
    return line(np.repeat(channel.times[starts] + offset, 2), extremes.ravel(), line=look), channel.unit


def _stacked(figure: Figure, panels: dict[str, tuple[dict[str, Any], str]]) -> Figure:
    total = _VERDICT_HEIGHT + len(panels) * (_SIGNAL_HEIGHT + _GAP)
    layout: dict[str, Any] = figure.layout | {
        "height": total + 70,
        "annotations": [],
        "legend": {"x": 1, "xanchor": "right"},
    }
    # Fixed margins and no zoom in time, as the page draws a curtain over what has not been played yet.
    layout["margin"] = {"l": 70, "r": 15, "t": 25, "b": 45, "autoexpand": False}
    layout["xaxis"] = layout["xaxis"] | {"fixedrange": True}
    layout["yaxis"] = layout["yaxis"] | {"domain": [0, _VERDICT_HEIGHT / total]}
    traces = list(figure.traces)
    for place, (name, (trace, unit)) in enumerate(panels.items()):
        top = 1 - place * (_SIGNAL_HEIGHT + _GAP) / total
        axis = {"domain": [top - _SIGNAL_HEIGHT / total, top], "nticks": 3, "title": {"text": unit}}
        layout[f"yaxis{place + 2}"] = axis
        at = {"xref": "paper", "yref": "paper", "x": 0, "y": top, "xanchor": "left", "yanchor": "bottom"}
        layout["annotations"].append(at | {"text": name, "showarrow": False})
        traces.append(trace | {"yaxis": f"y{place + 2}", "hoverinfo": "skip"})
    return replace(figure, traces=traces, layout=layout)
