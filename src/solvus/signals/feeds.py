"""One sensor during one run: blocks of its file go in, and windows come out. Times here are on the shared clock."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from solvus.arrays import Array
from solvus.errors import SolvusError, listed
from solvus.formats.recordings.channels import Recording, Spectra, Waveform
from solvus.signals.sensors import Sensor
from solvus.signals.tracks import HitTrack, SampleTrack, SpectraTrack

_AT_ONCE = 200_000  # samples searched for hits; they stay in the processor's cache


class Feed:
    """The base suits a single track of events."""

    def __init__(self, sensor: Sensor, offset: float, tracks: list[Any]) -> None:
        self.sensor, self.offset, self.tracks = sensor, offset, tracks
        self.is_closed = False
        self.heard = False  # whether its source has delivered anything of its kind

    @property
    def starts(self) -> list[float]:
        """Per channel; NaN until it has delivered. A list of hits has no start or end of its own."""
        return [track.start + self.offset for track in self.tracks]

    @property
    def ends(self) -> list[float]:
        return [track.reached + self.offset for track in self.tracks]

    @property
    def reached(self) -> float:
        """Everything before this time has arrived."""
        return min(self.ends)

    def add(self, block: Recording) -> None:
        for channel in block.channels.values():
            if channel.kind == self.sensor.kind and self._is_mine(channel.name, block):
                self.heard = True
                self.tracks[0].add(channel)

    def close(self) -> None:
        """The source has ended."""
        self.is_closed = True

    def cut(self, start: float, end: float) -> tuple[Array | None, str]:
        return self.tracks[0].cut(start - self.offset, end - self.offset)

    def forget(self, before: float) -> None:
        for track in self.tracks:
            track.forget(before - self.offset)

    def _is_mine(self, name: str, block: Recording) -> bool:
        alike = [channel for channel in block.channels.values() if channel.kind == self.sensor.kind]
        return name == self.sensor.channels[0] or len(alike) == 1


class WaveformFeed(Feed):
    def __init__(self, sensor: Sensor, offset: float, alone: bool) -> None:
        super().__init__(sensor, offset, [SampleTrack(sensor, unit) for unit in sensor.units])
        self._alone = alone  # the only channel that the training files had, which may then have any name
        self._names: dict[int, str] = {}

    def add(self, block: Recording) -> None:
        for place, channel in self.own_channels(block).items():
            self.tracks[place].add(channel)

    def own_channels(self, block: Recording) -> dict[int, Waveform]:
        """By their place among the sensor's channels."""
        offered = {channel.name: channel for channel in block.waveforms}
        for place, channel in enumerate(self.sensor.channels):
            name = next(iter(offered)) if self._alone and len(offered) == 1 else self.sensor.find(channel, offered)
            if name is not None:
                self.heard = True
                self._names.setdefault(place, name)
        return {place: offered[name] for place, name in self._names.items() if name in offered}

    def cut(self, start: float, end: float) -> tuple[Array | None, str]:
        cuts = [track.cut(start - self.offset, end - self.offset) for track in self.tracks]
        fault = next((fault for _, fault in cuts if fault), "")
        if absent := [name for place, name in enumerate(self.sensor.channels) if place not in self._names]:
            fault = f"lacks the channel {listed(absent)}"
        if any(values is None for values, _ in cuts):
            return None, fault
        count = min(len(values) for values, _ in cuts)
        return np.stack([values[:count] for values, _ in cuts]), fault


class HitFeed(Feed):
    def __init__(self, sensor: Sensor, offset: float) -> None:
        super().__init__(sensor, offset, [HitTrack(sensor)])

    @property
    def starts(self) -> list[float]:
        return []

    @property
    def latest(self) -> float:
        return self.tracks[0].latest + self.offset

    def complete_until(self, time: float) -> None:
        """`time` is on the sensor's own clock."""
        self.heard = True
        self.tracks[0].reached = max(self.tracks[0].reached, time)

    def close(self) -> None:
        super().close()
        if self.heard:
            self.complete_until(math.inf)


class DetectingFeed(HitFeed):
    """Hits that are found in a raw waveform as it arrives."""

    def __init__(self, sensor: Sensor, offset: float, alone: bool) -> None:
        super().__init__(sensor, offset)
        self._raw = WaveformFeed(sensor, offset, alone)
        self._detectors: dict[int, Any] = {}

    def add(self, block: Recording) -> None:
        from solvus.signals.hits import HitDetector

        for place, channel in self._raw.own_channels(block).items():
            track = self._raw.tracks[place]
            samples = track.next_samples(channel)
            if place not in self._detectors and len(samples):
                settings: dict[str, Any] = self.sensor.detection
                self._detectors[place] = HitDetector(
                    track.rate, **settings, start=track.start, unit=track.unit, channel=place + 1
                )
            for at in range(0, len(samples), _AT_ONCE):
                piece = samples[at : at + _AT_ONCE]
                self.tracks[0].add(
                    self._detectors[place].push(piece if np.isfinite(piece.sum()) else np.nan_to_num(piece))
                )
        if len(self._detectors) == len(self.sensor.channels):
            self.complete_until(min(detector.settled for detector in self._detectors.values()))

    def close(self) -> None:
        for detector in self._detectors.values():
            self.tracks[0].add(detector.finish())
        self._detectors = {}
        super().close()


def feed_for(sensor: Sensor, offset: float, alone: bool) -> Feed:
    if sensor.kind == "spectra":
        return Feed(sensor, offset, [SpectraTrack(sensor)])
    if sensor.kind == "waveform":
        return WaveformFeed(sensor, offset, alone)
    return DetectingFeed(sensor, offset, alone) if sensor.detection else HitFeed(sensor, offset)


def with_rate(block: Recording, rate: float | None) -> Recording:
    """Waveforms that state no rate get this one."""
    rated = {one.name: replace(one, rate=rate) for one in block.waveforms if one.rate is None}
    return replace(block, channels=block.channels | rated)


def as_block(feed: Feed, chunk: Any, rate: float | None) -> Recording:
    """An array that follows on from the last: samples (x channels), or spectra x pixels."""
    sensor, values = feed.sensor, np.asarray(chunk)
    if sensor.kind == "hits":
        raise SolvusError(f'"{sensor.name}" takes hits, as `Hits` or a `Recording`, or None when there were none.')
    width = len(sensor.channels) if sensor.kind == "waveform" else len(sensor.wavelengths)
    if values.ndim == 1 and (width == 1 or sensor.kind == "spectra"):
        values = values[:, None] if sensor.kind == "waveform" else values[None]
    if values.ndim != 2 or values.shape[1] != width or values.dtype.kind not in "iuf":
        what = "samples x {} channels" if sensor.kind == "waveform" else "spectra x {} pixels"
        raise SolvusError(
            f'"{sensor.name}" takes numbers as {what.format(width)}, not {values.dtype} of shape {np.shape(chunk)}.'
        )
    if sensor.is_pcm and values.dtype in (np.int16, np.int32):
        values = values.astype(np.float32) / -np.float32(np.iinfo(values.dtype).min)
    if sensor.kind == "waveform":
        return Recording.of(Waveform(name, own, rate) for name, own in zip(sensor.channels, values.T, strict=True))
    times = (feed.tracks[0].count + np.arange(len(values))) / (rate or sensor.rate or 1)
    return Recording.of([Spectra(sensor.channels[0], values, sensor.wavelengths, times)])
