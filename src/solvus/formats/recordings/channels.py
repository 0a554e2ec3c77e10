"""What a sensor file holds: named channels, each a waveform, a series of spectra or a list of hits."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from solvus.errors import SolvusError, unknown

if TYPE_CHECKING:
    import pandas as pd

HIT_FEATURES = {
    "rise time": "s",
    "duration": "s",
    "counts": "",
    "counts to peak": "",
    "amplitude": "dB",
    "energy": "",
    "RMS": "V",
    "average frequency": "Hz",
    "initiation frequency": "Hz",
    "reverberation frequency": "Hz",
    "frequency centroid": "Hz",
    "peak frequency": "Hz",
}
# "Mistras counts" is the rectified area in steps that depend on the instrument's set-up.
ENERGY_UNITS = {"sum of squares": "V²", "Vallen": "eu", "Mistras": "pV·s", "Mistras counts": ""}
_EXTRA_UNITS = {
    "threshold": "dB",
    "background RMS": "V",
    "average signal level": "dB",
    "signal strength": "pV·s",
    "absolute energy": "aJ",
}


def _floats(values: np.ndarray) -> np.ndarray:
    """Integers overflow when they are squared or negated. Each becomes the smallest float that holds it exactly."""
    values = np.asarray(values)
    return np.ascontiguousarray(values, np.result_type(values.dtype, np.float32))


@dataclass(frozen=True, eq=False)
class Waveform:
    """Samples of one quantity. `rate` is None when neither the file nor the user states one."""

    kind: ClassVar[str] = "waveform"
    name: str
    values: np.ndarray
    rate: float | None
    unit: str = ""
    start: float = 0.0
    full_scale: float | None = None
    uneven_times: np.ndarray | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", _floats(self.values))
        if not np.isfinite(self.start) or (self.rate is not None and not 0 < self.rate < np.inf):
            raise SolvusError(f'"{self.name}" has a rate of {self.rate} Hz and starts at {self.start} s.')

    def __len__(self) -> int:
        return len(self.values)

    @property
    def times(self) -> np.ndarray:
        if self.uneven_times is not None:
            return self.uneven_times
        if self.rate is None:
            raise SolvusError(f'The file does not state the sampling rate of "{self.name}". Give the rate in Hz.')
        return self.start + np.arange(len(self)) / self.rate

    def followed_by(self, rest: Sequence[Waveform]) -> Waveform:
        parts = [self, *rest]
        uneven = any(part.uneven_times is not None for part in parts)
        times = np.concatenate([part.times for part in parts if len(part)]) if uneven else None
        return replace(self, values=np.concatenate([part.values for part in parts]), uneven_times=times)


@dataclass(frozen=True, eq=False)
class Spectra:
    """A row of `values` per spectrum and a column per pixel. `wavelengths` are in `axis_unit`."""

    kind: ClassVar[str] = "spectra"
    name: str
    values: np.ndarray
    wavelengths: np.ndarray
    times: np.ndarray
    unit: str = "counts"
    axis_unit: str = "nm"

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", _floats(self.values))

    def __len__(self) -> int:
        return len(self.times)

    @property
    def rate(self) -> float | None:
        """Spectra per second on average; None for a single spectrum."""
        span = self.times[-1] - self.times[0] if len(self) else 0
        return float((len(self) - 1) / span) if span > 0 else None

    def followed_by(self, rest: Sequence[Spectra]) -> Spectra:
        parts = [self, *rest]
        values, times = np.concatenate([p.values for p in parts]), np.concatenate([p.times for p in parts])
        return replace(self, values=values, times=times)


@dataclass(frozen=True, eq=False)
class Transient(Waveform):
    """The waveform that an instrument stored for one hit. Its first `pretrigger` samples come before the hit."""

    channel: int = 1
    pretrigger: int = 0
    threshold: float | None = None

    @property
    def trigger(self) -> float:
        return self.start + self.pretrigger / (self.rate or 1)


@dataclass(frozen=True, eq=False)
class Hits:
    """Acoustic emission hits of all channels, in time order. `convention` says what "energy" means."""

    kind: ClassVar[str] = "hits"
    unit: ClassVar[str] = ""
    name: str
    times: np.ndarray
    features: dict[str, np.ndarray]
    convention: str
    waveforms: tuple[Transient, ...] = ()

    def __len__(self) -> int:
        return len(self.times)

    @property
    def units(self) -> dict[str, str]:
        known = HIT_FEATURES | _EXTRA_UNITS | {"energy": ENERGY_UNITS[self.convention]}
        return {name: known.get(name, "") for name in self.features}

    def table(self) -> pd.DataFrame:
        import pandas as pd

        named = {f"{name} ({unit})" if unit else name: self.features[name] for name, unit in self.units.items()}
        return pd.DataFrame({"time (s)": self.times} | named)

    def take(self, rows: np.ndarray) -> Hits:
        return replace(self, times=self.times[rows], features={name: v[rows] for name, v in self.features.items()})

    def followed_by(self, rest: Sequence[Hits]) -> Hits:
        parts = [self, *rest]
        filled = [part for part in parts if len(part)] or [parts[-1]]
        if len({(part.convention, *part.features) for part in filled}) > 1:
            raise SolvusError("Hits with different features or energy conventions cannot be joined.")
        times = np.concatenate([part.times for part in filled])
        features = {name: np.concatenate([part.features[name] for part in filled]) for name in filled[0].features}
        waveforms = tuple(waveform for part in parts for waveform in part.waveforms)
        return Hits(self.name, times, features, filled[0].convention, waveforms).take(np.argsort(times, kind="stable"))


Channel = Waveform | Spectra | Hits


@dataclass(frozen=True, eq=False)
class Recording:
    """The channels of one file, by name. `notes` says what was assumed or left out in reading it."""

    channels: dict[str, Channel]
    format: str = ""
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, channels: Iterable[Channel], notes: Iterable[str] = ()) -> Recording:
        """Channels that share a name are numbered, so that none is lost."""
        named: dict[str, Channel] = {}
        for channel in channels:
            name, number = channel.name, 1
            while name in named:
                number += 1
                name = f"{channel.name} {number}"
            named[name] = channel if number == 1 else replace(channel, name=name)
        return cls(named, notes=tuple(notes))

    @classmethod
    def joined(cls, blocks: Iterable[Recording]) -> Recording:
        pieces: dict[str, list] = {}
        notes: dict[str, None] = {}
        file_format = ""
        for block in blocks:
            file_format, notes = block.format, notes | dict.fromkeys(block.notes)
            for name, channel in block.channels.items():
                pieces.setdefault(name, []).append(channel)
        channels = {name: first.followed_by(rest) if rest else first for name, (first, *rest) in pieces.items()}
        return cls(channels, file_format, tuple(notes))

    def __getitem__(self, name: str) -> Channel:
        if name not in self.channels:
            raise unknown("channel", str(name), self.channels)
        return self.channels[name]

    @property
    def waveforms(self) -> list[Waveform]:
        return [channel for channel in self.channels.values() if isinstance(channel, Waveform)]

    @property
    def spectra(self) -> list[Spectra]:
        return [channel for channel in self.channels.values() if isinstance(channel, Spectra)]

    @property
    def hits(self) -> list[Hits]:
        return [channel for channel in self.channels.values() if isinstance(channel, Hits)]
