"""Whether a sensor works as it did in training: not dead, and not clipped."""

from dataclasses import dataclass

import numpy as np

from solvus.arrays import Array, Indices
from solvus.signals.sensors import Sensor
from solvus.storable import storable

_FADED = 0.1  # of the usual least swing
_ODD_RUNS = 0.1  # this share of the training runs may have had a fault without making it normal


def vital_signs(sensor: Sensor, x: Array | None) -> Array:
    """Per channel: its standard deviation, and the share of its samples that repeat an extreme value."""
    if x is None:
        return np.full((len(sensor.labels), 2), np.nan)
    if sensor.kind == "spectra":
        is_frozen = x.shape[1] > 1 and np.array_equal(x[:, 0], x[:, -1])
        return np.array([[0.0 if is_frozen else x.std(), max(int(np.count_nonzero(x == x.max())) - 4, 0) / x.size]])
    signs = []
    for values in x:
        low, high = values.min(), values.max()
        at_rails = int(np.count_nonzero(values == low) + np.count_nonzero(values == high))
        signs.append([values.std(), max(at_rails - 6, 0) / len(values)] if low < high else [0.0, 0.0])
    return np.array(signs, dtype=float)


@storable("health")
@dataclass(frozen=True)
class Health:
    """Limits per channel. They are learned, since a current may be switched off and a stroke may rest at its end."""

    channels: tuple[str, ...]
    least_swing: Array  # of any window
    least_peak: Array  # of a run's liveliest window
    most_at_rails: Array
    always_hits: bool = False

    def faults(self, signs: Array) -> list[str]:
        """Of one window."""
        dead, clipped = signs[:, 0] < self.least_swing, signs[:, 1] > self.most_at_rails
        return [
            f"{self.channels[place]} is " + ("dead" if dead[place] else f"clipped in {signs[place, 1]:.1%} of samples")
            for place in np.flatnonzero(dead | clipped)
        ]

    def run_faults(self, peaks: Array, hits: int) -> list[str]:
        """Of a whole run, given each channel's largest swing and the number of hits."""
        silent = ["there was no hit, and every training run had some"] if self.always_hits and not hits else []
        return [f"{self.channels[place]} is dead" for place in np.flatnonzero(peaks < self.least_peak)] + silent


def fit_health(channels: list[str], signs: Array, hits: Indices, runs: Indices, classes: Indices) -> Health:
    """What is usual for any one class is allowed."""
    swing, peak, rails = [], [], []
    for code in np.unique(classes):
        own = [signs[(runs == run) & (classes == code)] for run in np.unique(runs[classes == code])]
        swing.append(np.quantile([one[:, :, 0].min(axis=0) for one in own], _ODD_RUNS, axis=0, method="higher"))
        peak.append(np.quantile([one[:, :, 0].max(axis=0) for one in own], _ODD_RUNS, axis=0, method="higher"))
        rails.append(np.quantile([one[:, :, 1].max(axis=0) for one in own], 1 - _ODD_RUNS, axis=0, method="lower"))
    always_hits = bool(np.bincount(runs, hits)[np.unique(runs)].min() > 0)
    most = 3 * np.max(rails, axis=0) + 0.001
    return Health(tuple(channels), _FADED * np.min(swing, axis=0), _FADED * np.min(peak, axis=0), most, always_hits)
