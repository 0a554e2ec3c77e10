"""Whether a sensor works as it did in training: not dead, and not clipped."""

from dataclasses import dataclass

import numpy as np

from solvus.arrays import Array, Indices
from solvus.signals.sensors import Sensor
from solvus.storable import storable

SIGNS = 3
SWING, AT_RAILS, LULL = range(SIGNS)
_FADED = 0.1  # of the usual least swing
_SILENT = 0.01  # of the median run's swing; a training run below that had a dead sensor
_ODD_RUNS = 0.1  # this share of the training runs may have had a fault without making it normal
_PIECES, _LEAST_PIECE = 16, 32  # of a window, and the samples in each


def vital_signs(sensor: Sensor, x: Array | None) -> Array:
    """Per channel: the standard deviation, the share of samples that repeat an extreme, the quietest piece's range."""
    if x is None:
        return np.full((len(sensor.labels), SIGNS), np.nan)
    if sensor.kind == "spectra":
        swing = 0.0 if x.shape[1] > 1 and np.array_equal(x[:, 0], x[:, -1]) else x.std()
        return np.array([[swing, max(int(np.count_nonzero(x == x.max())) - 4, 0) / x.size, swing]])
    pieces = min(max(x.shape[1] // _LEAST_PIECE, 1), _PIECES)
    starts, signs = np.arange(pieces) * x.shape[1] // pieces, []
    for values in x:
        lows, highs = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
        low, high = lows.min(), highs.max()
        at_rails = max(int(np.count_nonzero(values == low) + np.count_nonzero(values == high)) - 6, 0)
        signs.append([values.std(), at_rails / len(values), (highs - lows).min()] if low < high else [0.0] * SIGNS)
    return np.array(signs, dtype=float)


@storable("health")
@dataclass(frozen=True)
class Health:
    """Limits per channel. They are learned, since a current may be switched off and a stroke may rest at its end."""

    channels: tuple[str, ...]
    least_swing: Array  # of any window
    least_peak: Array  # of a run's liveliest window; a window below it is quiet
    most_at_rails: Array
    always_hits: bool = False
    least_lull: Array | float = 0.0
    most_quiet: Array | float = 1.0  # the share of a run's windows

    def faults(self, signs: Array) -> list[str]:
        """Of one window."""
        faults = []
        drops_out = signs[:, LULL] < self.least_lull
        for place, (channel, own) in enumerate(zip(self.channels, signs, strict=True)):
            if own[SWING] < self.least_swing[place]:
                faults.append(f"{channel} is dead")
            elif own[AT_RAILS] > self.most_at_rails[place]:
                faults.append(f"{channel} is clipped in {own[AT_RAILS]:.1%} of samples")
            elif drops_out[place]:
                faults.append(f"{channel} is dead in part of the signal")
        return faults

    def is_quiet(self, signs: Array) -> Array:
        """Per channel of one window."""
        return signs[:, SWING] < self.least_peak

    def run_faults(self, quiet: Array, hits: int) -> list[str]:
        """Of a whole run, given each channel's share of quiet windows and the number of hits."""
        dead = [
            f"{self.channels[place]} is dead" + f" in {quiet[place]:.0%} of the run" * bool(quiet[place] < 1)
            for place in np.flatnonzero((quiet == 1) | (quiet > self.most_quiet))
        ]
        return dead + ["there was no hit, and every training run had some"] * (self.always_hits and not hits)


def fit_health(channels: list[str], signs: Array, hits: Indices, runs: Indices, classes: Indices) -> Health:
    """What is usual for any one class is allowed. `signs` are windows x channels x `vital_signs`."""
    limits = np.array([_limits(signs[:, place], runs, classes) for place in range(len(channels))])
    swing, peak, rails, lull, quiet = limits.reshape(-1, 5).T
    always_hits = bool(np.bincount(runs, hits)[np.unique(runs)].min() > 0)
    return Health(tuple(channels), swing, peak, rails, always_hits, lull, quiet)


def _limits(signs: Array, runs: Indices, classes: Indices) -> tuple[float, ...]:
    """Of one channel. Training runs in which it was dead set no limit, or a dead sensor would count as normal."""
    swing, peak, rails, is_live = [], [], [], np.zeros(len(runs), dtype=bool)
    for code in np.unique(classes):
        members = [np.flatnonzero((runs == run) & (classes == code)) for run in np.unique(runs[classes == code])]
        peaks = np.array([signs[own, SWING].max() for own in members])
        lively = peaks >= _SILENT * np.quantile(peaks, 0.5, method="higher")
        members = [members[place] for place in np.flatnonzero(lively)]
        is_live[np.concatenate(members)] = True
        swing.append(np.quantile([signs[own, SWING].min() for own in members], _ODD_RUNS, method="higher"))
        peak.append(np.quantile(peaks[lively], _ODD_RUNS, method="higher"))
        rails.append(np.quantile([signs[own, AT_RAILS].max() for own in members], 1 - _ODD_RUNS, method="lower"))
    least_swing, least_peak = _FADED * min(swing), _FADED * min(peak)
    lull = _FADED * signs[is_live & (signs[:, SWING] >= least_swing), LULL].min()
    quiet = [np.mean(signs[runs == run, SWING] < least_peak) for run in np.unique(runs[is_live])]
    # Where no training run pauses, `least_swing` catches a quiet window. Otherwise pauses may last somewhat longer.
    return least_swing, least_peak, 3 * max(rails) + 0.001, lull, max(quiet) + max(np.ptp(quiet), 0.15)
