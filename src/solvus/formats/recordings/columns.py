"""Channels from the columns of a table, wherever the table came from."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from solvus.formats.recordings.channels import Channel
from solvus.formats.recordings.names import parts_of, seconds_per, time_unit
from solvus.formats.recordings.sampling import SpectraTimeline, Timeline
from solvus.formats.recordings.source import Source
from solvus.metallurgy.headers import split_header

_COUNTER = re.compile(
    r"|#|n|no|nr|i|idx|index|row|line|scan|frame|(sample|point|record)s?( (no|number|index|#))?|번호|순번"
)
FEWEST_PIXELS = 16
FIRST_ROWS = 8  # that the roles of the columns are told from


class Columns:
    """A column is a waveform, timed by the nearest time column on its left. Columns named by wavelength are spectra.

    A column without a name has the name "". `rate` is what the file states; a time column overrules it.
    """

    def __init__(self, source: Source, names: Sequence[str], head: np.ndarray, rate: float | None, start: float = 0.0):
        self.notes: list[str] = []
        units = {index: unit for index, name in enumerate(names) if (unit := time_unit(name)) is not None}
        steps = np.diff(head[:FIRST_ROWS], axis=0).T
        counters = {
            index
            for index, name in enumerate(names[:-1])
            if len(head) > 2 and (steps[index] == 1).all() and _COUNTER.fullmatch(parts_of(name)[0])
        }
        if not units and len(names) > 1 and not names[0] and 0 not in counters and _rises_evenly(steps[0]):
            units[0] = "s"
            self.notes.append("The first column has no name and rises evenly. It was read as time in seconds.")
        if not units:  # whatever its name and language
            rising = (index for index, name in enumerate(names) if parts_of(name)[1] in ("s", "sec", "ms"))
            index = next((index for index in rising if len(head) > 2 and steps[index].min() > 0), None)
            units = {} if index is None else {index: parts_of(names[index])[1]}
        bare = [names[index] for index, unit in units.items() if not unit]
        self.notes += [f'"{name}" states no unit. It was read as seconds.' for name in bare]
        self._scales = {index: seconds_per(unit) for index, unit in units.items()}
        signals = [index for index in range(len(names)) if index not in units and index not in counters]
        self._groups: dict[int | None, list[int]] = {}
        for index in signals:
            clock = max((time for time in units if time < index), default=min(units, default=None))
            self._groups.setdefault(clock, []).append(index)
        wavelengths = _wavelengths([names[index] for index in signals])
        self._spectra = None if wavelengths is None else SpectraTimeline(source, "spectra", wavelengths, rate)
        labels = _labels(names, signals) if wavelengths is None else {}
        self._timelines = {
            clock: Timeline(source, [labels[index] for index in group if labels], rate, start)
            for clock, group in self._groups.items()
        }

    def push(self, rows: np.ndarray) -> list[Channel]:
        channels: list[Channel] = []
        for clock, group in self._groups.items() if len(rows) else ():
            values, times = rows[:, group], None
            if clock is not None:
                # Of channels side by side, the shorter end in blanks.
                filled = ~(np.isnan(rows[:, clock]) & np.isnan(values).all(axis=1))
                values, times = values[filled], rows[filled, clock] * self._scales[clock]
            if self._spectra is None:
                channels += self._timelines[clock].push(list(values.T), times)
            elif len(values):
                channels.append(self._spectra.push(values, times))
        return channels

    def finish(self) -> list[Channel]:
        return [waveform for timeline in self._timelines.values() for waveform in timeline.finish()]


def _rises_evenly(steps: np.ndarray) -> bool:
    return len(steps) > 1 and steps.min() > 0 and steps.max() < 1.1 * steps.min()


def _wavelengths(names: Iterable[str]) -> np.ndarray | None:
    try:
        values = np.array([re.sub(r" ?[(\[]?nm[)\]]?$", "", name).replace(",", ".") for name in names], float)
    except ValueError:
        return None
    # Numbers from 0 or 1 on are those of channels.
    return values if len(values) >= FEWEST_PIXELS and values[0] > 1 and (np.diff(values) > 0).all() else None


def _labels(names: Sequence[str], signals: list[int]) -> dict[int, tuple[str, str]]:
    """A name, unlike every other, and a unit for each signal."""
    labels: dict[int, tuple[str, str]] = {}
    uses: dict[str, int] = {}
    for number, index in enumerate(signals, 1):
        label, unit = split_header(names[index])
        label = label or f"channel {number}"
        uses[label] = uses.get(label, 0) + 1
        labels[index] = (label if uses[label] == 1 else f"{label} {uses[label]}", unit)
    return labels
