"""A sensor as a model knows it: which channels of a file it reads, and which features it makes of them."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from solvus.arrays import Array
from solvus.storable import storable

Kind = Literal["waveform", "spectra", "hits"]


@storable("sensor")
@dataclass(frozen=True, eq=False)
class Sensor:
    """The channels of one kind and rate in one file. A file that mixes kinds or rates holds several sensors."""

    name: str
    column: str  # of the table of runs
    kind: Kind
    channels: tuple[str, ...]
    units: tuple[str, ...]
    rate: float = 0.0  # at which features are computed; 0 for a list of hits or a single spectrum
    rates: tuple[float, ...] = ()  # all that occurred in training
    is_jittery: bool = False  # timed by software, as spectrometers and some loggers are
    length: int = 1  # samples in the usual window
    families: tuple[str, ...] = ()
    bands: tuple[tuple[float, float], ...] = ()  # Hz
    lines: dict[str, float] = field(default_factory=dict)  # nm
    wavelengths: Array = field(default_factory=lambda: np.empty(0))
    convention: str = ""  # what the energy of a hit means
    hit_channels: tuple[int, ...] = ()
    detection: dict[str, float] = field(default_factory=dict)  # settings that find hits in the channels' waveforms
    is_pcm: bool = False  # its files hold integers that are read as -1 to 1, as WAV and FLAC do

    @property
    def labels(self) -> list[tuple[str, str]]:
        """What each channel is called in the names of features, and its unit."""
        if len(self.channels) == 1 or self.kind != "waveform":
            return [(self.name, self.units[0])]
        return [(f"{self.name} {channel}", unit) for channel, unit in zip(self.channels, self.units, strict=True)]

    def knows_rate(self, rate: float) -> bool:
        return any(same_rate(rate, known, self.is_jittery) for known in self.rates)

    def find(self, channel: str, offered: Collection[str]) -> str | None:
        """The name that a channel has in another file, where loggers put the run's number into it (X105_DE_time)."""
        if channel in offered:
            return channel
        others = [name for name in offered if name not in self.channels]
        if sum(_stem(own) == _stem(channel) for own in self.channels) > 1:
            return None
        alike = [name for name in others if _stem(name) == _stem(channel)]
        return alike[0] if len(alike) == 1 else None


def same_rate(one: float, other: float, is_jittery: bool = False) -> bool:
    return abs(one - other) <= (0.2 if is_jittery else 0.01) * other


def _stem(name: str) -> str:
    return re.sub(r"\d{2,}|\s", "", name.casefold())
