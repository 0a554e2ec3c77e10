"""The part of a channel that has arrived and is still needed. What a window gets never depends on the chunking."""

import math
from dataclasses import replace

import numpy as np

from solvus.arrays import Array
from solvus.formats.recordings.channels import Hits, Spectra, Waveform
from solvus.formats.recordings.resampling import Resampler
from solvus.metallurgy.units import same_unit
from solvus.signals.clock import TICK
from solvus.signals.features.hit_lists import ROWS
from solvus.signals.features.statistics import hertz
from solvus.signals.sensors import Sensor, same_rate

_MOST_MISSING = 0.01  # of a window's samples; fewer are interpolated
_LONGEST_HIT = 0.1  # seconds; an instrument writes a hit when it ends, so a long one comes after later ones
MISSING = "has missing data"


class Queue:
    """Rows that are added at the back and dropped at the front."""

    def __init__(self) -> None:
        self._chunks: list[Array] = []

    def add(self, rows: Array) -> None:
        self._chunks.append(np.array(rows))  # a copy, since a driver reuses its buffer

    @property
    def rows(self) -> Array:
        if len(self._chunks) > 1:
            self._chunks = [np.concatenate(self._chunks)]
        return self._chunks[0] if self._chunks else np.empty(0)

    def drop(self, count: int) -> None:
        self._chunks = [self.rows[count:]] if count < len(self.rows) else []


class SampleTrack:
    """One channel of a waveform, on an even grid. Times are those of its file."""

    def __init__(self, sensor: Sensor, unit: str) -> None:
        self.sensor, self.unit, self.rate = sensor, unit, sensor.rate
        self.start, self.reached, self.fault = math.nan, -math.inf, ""
        self._samples, self._count, self._dropped = Queue(), 0, 0
        self._resampler, self._next = Resampler(), -math.inf  # the time of the next sample, at another rate

    def add(self, block: Waveform) -> None:
        if len(values := self.next_samples(block)):
            self._samples.add(values)

    def next_samples(self, block: Waveform) -> Array:
        """The block's samples on the grid, which are not kept."""
        rate = block.rate or self.rate
        if not len(block):
            return block.values
        if math.isnan(self.start):
            self.start = self.reached = float(block.start if block.uneven_times is None else block.uneven_times[0])
            is_jittery = self.sensor.is_jittery or block.uneven_times is not None
            self.rate = self.rate if is_jittery and same_rate(rate, self.rate, is_jittery) else rate
        if not self.sensor.knows_rate(rate):
            self.fault = f"is sampled at {hertz(rate)}, and the model learned from {hertz(self.sensor.rate)}"
        if block.unit and self.unit and not same_unit(block.unit, self.unit):
            self.fault = f"is in {block.unit}, and the model learned from {self.unit}"
        if not math.isclose(rate, self.rate, rel_tol=1e-6):
            block = replace(block, start=max(block.start, self._next))
            self._next = block.start + len(block) / rate
            block = replace(block, uneven_times=replace(block, rate=rate).times)
        # A block that states no later start follows on from the one before.
        start = block.start if block.start > self.reached + 0.5 / rate else self.reached
        values = self._resampler.push(replace(block, rate=self.rate, start=start)).values
        self._count += len(values)
        self.reached = self.start + self._count / self.rate
        return values

    def cut(self, start: float, end: float) -> tuple[Array | None, str]:
        """The samples at the model's rate, and what is wrong with them."""
        first, count = self._index(start), round((end - start) * self.rate)
        values = self._samples.rows[max(first, 0) : max(first + count, 0)]
        known = np.isfinite(values)
        present = np.count_nonzero(known)
        if present < 2:
            return None, MISSING
        if present < len(values):
            values = np.interp(np.arange(len(values)), np.flatnonzero(known), values[known])
        if not same_rate(self.rate, self.sensor.rate):
            from scipy.signal import resample

            values = resample(values, max(round(len(values) * self.sensor.rate / self.rate), 2))
        return values, self.fault or (MISSING if present < (1 - _MOST_MISSING) * count - 1 else "")

    def forget(self, before: float) -> None:
        count = min(max(self._index(before), 0), self._count - self._dropped)
        self._samples.drop(count)
        self._dropped += count

    def _index(self, time: float) -> int:
        return 0 if math.isnan(self.start) else round((time - self.start) * self.rate) - self._dropped


class EventTrack:
    """Rows that each have a time."""

    def __init__(self, sensor: Sensor) -> None:
        self.sensor, self.start, self.reached, self.fault = sensor, math.nan, -math.inf, ""
        self._times, self._rows = Queue(), Queue()

    def forget(self, before: float) -> None:
        kept = self._times.rows >= before - TICK
        count = int(kept.argmax()) if kept.any() else len(kept)
        self._times.drop(count)
        self._rows.drop(count)


class SpectraTrack(EventTrack):
    def __init__(self, sensor: Sensor) -> None:
        super().__init__(sensor)
        self._step, self.count = 1 / sensor.rate if sensor.rate else 0.0, 0

    def add(self, block: Spectra) -> None:
        if not len(block):
            return
        self.start = float(block.times[0]) if math.isnan(self.start) else self.start
        self._times.add(block.times)
        self._rows.add(self._on_known_pixels(block).astype(np.float32, copy=False))
        self.reached = float(block.times[-1]) + 1.001 * self._step + TICK
        self.count += len(block)

    def cut(self, start: float, end: float) -> tuple[Array | None, str]:
        times = self._times.rows
        # The spectrum that completes the window is its last, so that the verdict need not wait for the next.
        last = np.searchsorted(times + 1.001 * self._step + TICK, end - TICK) + 1 if self._step else len(times)
        own = slice(np.searchsorted(times, start - TICK), min(last, np.searchsorted(times, end - TICK / 2)))
        earlier = self.count - len(times) + own.start
        times, values = times[own], self._rows.rows[own]
        if len(times) and not np.isfinite(values).all():
            whole = np.isfinite(values).all(axis=1)
            times, values = times[whole], values[whole]
        if not len(times):
            return None, MISSING
        fault = self.fault
        # A few spectra do not show a jittery rate, so it is then taken over the run so far.
        steps, since = (len(times) - 1, times[0]) if len(times) > 4 else (earlier + len(times) - 1, self.start)
        if self._step and steps > 3 and not self.sensor.knows_rate(rate := steps / max(times[-1] - since, TICK)):
            fault = f"has {rate:.3g} spectra per second, and the model learned from {self.sensor.rate:.3g}"
        elif self._step and len(times) < 0.8 * (end - start) / self._step - 1:
            fault = MISSING
        return values.T, fault

    def _on_known_pixels(self, block: Spectra) -> Array:
        """A spectrometer that was calibrated again has its pixels at slightly other wavelengths."""
        known, given = self.sensor.wavelengths, block.wavelengths
        if len(given) == len(known) and np.allclose(given, known):
            return block.values
        if max(given.min() - known.min(), known.max() - given.max()) > 0.005 * np.ptp(known):
            self.fault = f"covers {given.min():g} to {given.max():g}, not {known.min():g} to {known.max():g} nm"
        order = np.argsort(given)
        return np.array([np.interp(known, given[order], spectrum[order]) for spectrum in block.values])


class HitTrack(EventTrack):
    """A list of hits is known to be complete only up to its latest hit, unless its source says more."""

    def __init__(self, sensor: Sensor) -> None:
        super().__init__(sensor)
        self.latest, self.judged_until, self.missed = -math.inf, -math.inf, False

    def add(self, block: Hits) -> None:
        if not len(block):
            return
        if self.sensor.convention and block.convention != self.sensor.convention:
            self.fault = f'gives energy as "{block.convention}", and the model learned from "{self.sensor.convention}"'
        blank = np.full(len(block), np.nan)
        self._times.add(block.times)
        self._rows.add(np.column_stack([block.features.get(name, blank) for name in ROWS]).astype(float))
        self.missed |= bool(block.times.min() < self.judged_until - TICK)
        self.latest = max(self.latest, float(block.times.max()))
        if not self.sensor.detection:
            self.reached = max(self.reached, self.latest - _LONGEST_HIT)

    def cut(self, start: float, end: float) -> tuple[Array, str]:
        times, rows = self._times.rows, self._rows.rows.reshape(-1, len(ROWS))
        own = (times >= start - TICK) & (times < end - TICK)
        self.judged_until = end
        return rows[own][np.lexsort((rows[own, -1], times[own]))].T, self.fault
