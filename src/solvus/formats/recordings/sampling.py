"""Samples and their time stamps as blocks of channels. The result does not depend on how they were chunked."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from solvus.errors import SolvusError
from solvus.formats.recordings.channels import Spectra, Waveform
from solvus.formats.recordings.source import Source

# The rate comes from the first stamps alone, so that a growing file has it early and a finished one has the same.
_FEWEST_STAMPS, _MOST_STAMPS, _LONGEST_WAIT = 16, 1024, 0.25
_ON_THE_GRID = 0.3  # of a sampling step
_CALENDAR = 1e8  # a time past this many seconds is a date, and counts from the first sample
LONGEST_PAUSE = 20  # sampling steps; a longer one is missing data


class Timeline:
    """Turns rows of samples, with or without time stamps, into blocks of the waveforms that share them."""

    def __init__(
        self, source: Source, channels: Sequence[tuple[str, str]], rate: float | None = None, start: float = 0.0
    ) -> None:
        source.expect(0, len(channels))
        self._source, self._channels = source, channels  # names and units
        self._rate, self._start = rate, start
        self._origin = self._tolerance = 0.0
        self._done, self._latest = 0, -np.inf
        self._held: list[tuple[Sequence[np.ndarray], np.ndarray]] = []

    def push(self, columns: Sequence[np.ndarray], times: np.ndarray | None = None) -> list[Waveform]:
        if not columns or not len(columns[0]):
            return []
        if times is None:
            self._rate = self._source.rate_or(self._rate)
            return self._block(columns, None)
        times = np.asarray(times, float)
        _must_rise(times, self._latest, self._done + sum(len(held) for _, held in self._held))
        self._latest = times[-1]
        self._held.append((columns, times))
        return self._release(last=False)

    def finish(self) -> list[Waveform]:
        return self._release(last=True) if self._held else []

    def _release(self, last: bool) -> list[Waveform]:
        times = np.concatenate([times for _, times in self._held])
        if not self._done:
            head = _head(times)
            if head is None and not last:
                return []
            self._learn(times if head is None else head)
        columns = [np.concatenate(parts) for parts in zip(*(columns for columns, _ in self._held), strict=True)]
        self._held = []
        times = times - self._origin
        grid = self._start + (self._done + np.arange(len(times))) / (self._rate or 1)
        even = np.abs(times - grid) <= self._tolerance
        return self._block(columns, None if even.all() else np.where(even, grid, times))

    def _learn(self, head: np.ndarray) -> None:
        self._origin = head[0] if abs(head[0]) > _CALENDAR else 0.0
        self._start = float(head[0] - self._origin)
        rate, resolution = _rate_of(head)
        self._rate = self._source.rate_or(rate)
        if self._rate is None and len(head) > 1:
            raise SolvusError("its time does not advance. Give the sampling rate in Hz.")
        self._tolerance = max(_ON_THE_GRID / self._rate, resolution) if rate and self._rate else np.inf

    def _block(self, columns: Sequence[np.ndarray], uneven: np.ndarray | None) -> list[Waveform]:
        start = self._start + (self._done / self._rate if self._rate else 0) if uneven is None else float(uneven[0])
        self._done += len(columns[0])
        pairs = zip(self._channels, columns, strict=True)
        return [Waveform(name, values, self._rate, unit, start, uneven_times=uneven) for (name, unit), values in pairs]


class SpectraTimeline:
    """Turns rows of intensities, with or without time stamps, into blocks of spectra."""

    def __init__(
        self, source: Source, name: str, wavelengths: np.ndarray, rate: float | None = None, **units: str
    ) -> None:
        if not np.isfinite(wavelengths).all():
            raise SolvusError("one of its wavelengths is missing.")
        self._source, self._rate = source, rate
        self._empty = Spectra(name, np.empty((0, len(wavelengths))), wavelengths, np.empty(0), **units)
        self._done, self._origin, self._latest = 0, 0.0, -np.inf

    def push(self, rows: np.ndarray, times: np.ndarray | None = None) -> Spectra:
        if times is None:
            if (rate := self._source.rate_or(self._rate)) is None:
                raise SolvusError("it states neither the times of its spectra nor their rate. Give the rate in Hz.")
            times = (self._done + np.arange(len(rows))) / rate
        _must_rise(times, self._latest, self._done)
        if not self._done and times[0] > _CALENDAR:
            self._origin = times[0]
        self._done, self._latest = self._done + len(rows), times[-1]
        return replace(self._empty, values=rows, times=np.round(times - self._origin, 6 if self._origin else 12))


def _must_rise(times: np.ndarray, latest: float, before: int) -> None:
    if not (known := np.isfinite(times)).all():
        raise SolvusError(f"sample {before + known.argmin() + 1:,} has no time. Fill it in, or remove that row.")
    back = np.flatnonzero(np.diff(times, prepend=latest) < 0)
    if len(back):
        previous = times[back[0] - 1] if back[0] else latest
        raise SolvusError(
            f"its time goes back from {previous:.10g} s to {times[back[0]]:.10g} s. Keep one run in a file."
        )


def _head(times: np.ndarray) -> np.ndarray | None:
    """The first stamps that suffice to tell the rate, if they have all come."""
    changes = np.flatnonzero(np.diff(times))[:_MOST_STAMPS] + 1
    number = np.arange(1, len(changes) + 1)
    enough = (number >= _FEWEST_STAMPS) & ((times[changes] - times[0] >= _LONGEST_WAIT) | (number == _MOST_STAMPS))
    return times[: changes[enough.argmax()] + 1] if enough.any() else None


def _rate_of(times: np.ndarray) -> tuple[float | None, float]:
    """The roundest rate that the stamps allow, and their resolution where it is coarser than the sampling."""
    changes = np.flatnonzero(np.diff(times)) + 1
    if not len(changes):
        return None, 0.0
    steps = np.diff(times)[changes - 1]
    median = float(np.median(steps))
    if len(changes) < 0.99 * (len(times) - 1) and len(changes) > 2:
        samples = changes[-1] - changes[0]
        return _roundest(samples / (times[changes[-1]] - times[changes[0]]), 1 / samples), 1.5 * median
    usual = np.abs(steps / median - 1) < 0.5  # leaves out dropped samples
    steps = steps[usual if usual.mean() >= 0.9 else steps < LONGEST_PAUSE * median]
    doubt = (np.ptp(steps) + np.spacing(np.abs(times).max())) / steps.sum()
    return _roundest(1 / steps.mean(), min(doubt, 0.005)), 0.0


def _roundest(rate: float, doubt: float) -> float:
    for digits in range(1, 9):
        for candidate in (float(f"{rate:.{digits}g}"), 1 / float(f"{1 / rate:.{digits}g}")):
            if abs(candidate / rate - 1) <= doubt + 1e-9:
                return candidate
    return float(rate)
