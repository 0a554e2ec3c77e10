"""What a recording holds and what looks wrong with it, in constant memory."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from solvus.formats.recordings.channels import Channel, Hits, Waveform
from solvus.formats.recordings.reading import read_blocks
from solvus.formats.writing import PathLike

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = ["channel", "kind", "unit", "count", "rate (Hz)", "start (s)", "duration (s)", "min", "max"]
_CLIPPED = 0.999  # of full scale


@dataclass(frozen=True, eq=False)
class Summary:
    format: str
    channels: pd.DataFrame  # a row each; the range of hits is that of their amplitudes
    notes: tuple[str, ...]


def summarize(path: PathLike, rate: float | None = None, encoding: str | None = None) -> Summary:
    import pandas as pd

    tallies: dict[str, _Tally] = {}
    notes: dict[str, None] = {}
    for block in read_blocks(path, rate, encoding):
        notes |= dict.fromkeys(block.notes)
        for name, channel in block.channels.items():
            tallies.setdefault(name, _Tally(channel)).add(channel)
    table = pd.DataFrame([tally.row() for tally in tallies.values()], columns=_COLUMNS)
    return Summary(block.format, table, (*notes, *(fault for tally in tallies.values() for fault in tally.faults())))


@dataclass
class _Tally:
    first: Channel
    count: int = 0
    missing: int = 0
    clipped: int = 0
    uneven: bool = False
    start: float = np.nan
    end: float = np.nan
    low: float = np.nan
    high: float = np.nan

    def add(self, channel: Channel) -> None:
        if not len(channel):
            return
        values = channel.features.get("amplitude", np.empty(0)) if isinstance(channel, Hits) else channel.values
        self.count += len(channel)
        self.missing += int((~np.isfinite(values)).sum())
        self.low = float(np.fmin.reduce(values, axis=None, initial=self.low))
        self.high = float(np.fmax.reduce(values, axis=None, initial=self.high))
        if not isinstance(channel, Waveform):
            self.start, self.end = np.fmin(self.start, channel.times[0]), channel.times[-1]
            return
        self.uneven |= channel.uneven_times is not None
        self.clipped += int((np.abs(values) >= _CLIPPED * channel.full_scale).sum()) if channel.full_scale else 0
        if channel.rate:
            self.start, self.end = np.fmin(self.start, channel.start), channel.times[-1] + 1 / channel.rate

    def row(self) -> tuple:
        first, duration = self.first, self.end - self.start
        if isinstance(first, Waveform):
            rate = first.rate or np.nan
        else:
            rate = (self.count - 1) / duration if first.kind == "spectra" and duration > 0 else np.nan
        unit = "dB" if isinstance(first, Hits) else first.unit
        return first.name, first.kind, unit, self.count, rate, self.start, duration, self.low, self.high

    def faults(self) -> Iterator[str]:
        name = f'"{self.first.name}"'
        if isinstance(self.first, Waveform) and self.first.rate is None:
            yield f"The file does not state the sampling rate of {name}. Give it in Hz."
        if self.uneven:
            yield f"{name} is not evenly sampled. It is interpolated at its rate before features are computed."
        if self.missing:
            yield f"{name} lacks {self.missing:,} of its values."
        if self.clipped:
            yield f"{name} reaches full scale in {self.clipped:,} samples: it is clipped."
        if self.count > 1 and self.low == self.high and not isinstance(self.first, Hits):
            yield f"{name} never changes. Its sensor may be dead or unplugged."
