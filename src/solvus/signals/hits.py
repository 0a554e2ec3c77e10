"""Acoustic emission hits from a raw waveform, found as an instrument finds them."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from solvus.errors import SolvusError, unknown
from solvus.formats.recordings import Hits, Resampler, Waveform
from solvus.formats.recordings.hit_features import decibels, gathered, measure_hit

CONVENTIONS = ("sum of squares", "Vallen", "Mistras")
# A waveform in any other unit, or in none, counts as volts.
_VOLTS = {"mv": 1e-3, "millivolts": 1e-3, "uv": 1e-6, "µv": 1e-6, "μv": 1e-6, "microvolts": 1e-6}


class HitDetector:
    """Finds the hits of one channel in samples that come in chunks. Any chunking gives the same hits.

    A hit starts when the rectified signal passes `threshold`, in dB above 1 µV before a preamplifier of `gain` dB.
    It ends at the last such sample that no other follows within `hit_time`. After that wait, nothing counts for
    `lockout_time`. A hit that lasts `longest_hit` is ended there, and the next may start at once. Times are seconds.
    """

    def __init__(
        self,
        rate: float,
        threshold: float,
        gain: float = 0.0,
        peak_time: float = 200e-6,
        hit_time: float = 400e-6,
        lockout_time: float = 400e-6,
        longest_hit: float = 0.1,
        start: float = 0.0,
        unit: str = "V",
        channel: int = 1,
        convention: str = "sum of squares",
    ) -> None:
        if convention not in CONVENTIONS:
            raise unknown("energy convention", convention, CONVENTIONS)
        positive = all(0 < value < math.inf for value in (rate, hit_time, longest_hit))
        if not (positive and peak_time > 0 and 0 <= lockout_time < math.inf):
            raise SolvusError("To find hits, the rate and the peak, hit and lockout times must be positive numbers.")
        if not (abs(threshold) < 300 and abs(gain) < 300):
            raise SolvusError(f"A threshold of {threshold} and a gain of {gain} cannot be right: both are in dB.")
        self._rate, self._start, self._channel, self._convention = rate, start, channel, convention
        self._threshold, self._to_volts = 1e-6 * 10 ** (threshold / 20), _to_volts(unit, gain)
        self._peak_time, self._quiet = peak_time, max(round(hit_time * rate), 1)
        self._lockout, self._longest = round(lockout_time * rate), max(round(longest_hit * rate), 1)
        self._open = np.empty(0)  # the samples since the start of a hit that has not ended
        self._seen = 0
        self._armed = 0  # the first sample that may start a hit

    @property
    def settled(self) -> float:
        """Every hit that starts before this time has been returned."""
        return self._start + (self._seen - len(self._open)) / self._rate

    def push(self, samples: np.ndarray) -> Hits:
        """The hits that these samples complete."""
        volts = np.concatenate([self._open, np.asarray(samples, float) * self._to_volts])
        self._seen += len(samples)
        return self._ended(volts, last=False)

    def finish(self) -> Hits:
        """The hit that the end of the recording cuts short, if any."""
        return self._ended(self._open, last=True)

    def _ended(self, volts: np.ndarray, last: bool) -> Hits:
        offset = self._seen - len(volts)
        loud = np.flatnonzero(np.abs(volts) > self._threshold)
        burst_ends = loud[np.diff(loud, append=np.inf) > self._quiet]
        firsts, measured, self._open = [], [], np.empty(0)
        while (index := np.searchsorted(loud, self._armed - offset)) < len(loud):
            first = int(loud[index])
            end, limit = int(burst_ends[np.searchsorted(burst_ends, first)]), first + self._longest
            if end >= limit:
                end, armed = int(loud[np.searchsorted(loud, limit) - 1]), limit
            elif last or end + self._quiet < len(volts):
                armed = end + self._quiet + self._lockout + 1
            else:
                self._open = volts[first:].copy()
                break
            self._armed = offset + armed
            firsts.append(offset + first)
            hit = volts[first : end + 1]
            measured.append(measure_hit(hit, self._rate, self._threshold, self._convention, self._peak_time))
        features = gathered(measured) | {"channel": np.full(len(firsts), float(self._channel))}
        return Hits("hits", self._start + np.array(firsts) / self._rate, features, self._convention)


def find_hits(waveform: Waveform, threshold: float, **options: Any) -> Hits:
    """All hits of a waveform. The options are those of HitDetector."""
    if waveform.rate is None:
        raise SolvusError(f'To find hits in "{waveform.name}", give its sampling rate in Hz.')
    detector = HitDetector(waveform.rate, threshold, start=waveform.start, unit=waveform.unit, **options)
    return detector.push(Resampler().push(waveform).values).followed_by([detector.finish()])


def idle_threshold(idle: Iterable[Waveform], gain: float = 0.0) -> float:
    """The threshold in dB just above the largest signal of a recording in which nothing happens."""
    peaks = (np.fmax.reduce(np.abs(block.values), initial=0).item() * _to_volts(block.unit, gain) for block in idle)
    largest = max(peaks, default=0)
    if not 0 < largest < math.inf:
        raise SolvusError("The idle recording is silent or overflows, so it gives no threshold. Check its sensor.")
    return float(decibels(largest)) + 1e-9  # rounding must not turn that largest signal into a hit


def _to_volts(unit: str, gain: float) -> float:
    return _VOLTS.get(unit.lower(), 1.0) / 10 ** (gain / 20)
