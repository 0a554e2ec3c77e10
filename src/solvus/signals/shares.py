"""Recall, false alarms and accuracy, with intervals that count runs and groups rather than windows."""

from typing import NamedTuple

import numpy as np

from solvus.arrays import Indices, Mask
from solvus.learning.scores import mean_range

_Z = 1.6449  # for 90%


class Share(NamedTuple):
    value: float
    lower: float
    upper: float
    runs: int

    def __str__(self) -> str:
        return f"{self.value:.0%} (90% range {self.lower:.0%} to {self.upper:.0%})"


def share(happened: Mask, runs: Indices, groups: Indices, classes: Indices | None = None) -> Share:
    """How often it happened; with `classes`, the mean of that over the classes.

    The interval spans both Wilson's, for the number of runs, and the one that the scatter between groups gives.
    """
    if not len(happened):
        return Share(np.nan, np.nan, np.nan, 0)
    _, kind, sizes = np.unique(np.zeros(len(runs)) if classes is None else classes, False, True, True)
    means = np.bincount(kind, happened) / sizes
    value = float(means.mean())
    count = len(sizes) ** 2 / sum(1 / len(np.unique(runs[kind == code])) for code in range(len(sizes)))
    centre = (value + _Z**2 / (2 * count)) / (1 + _Z**2 / count)
    reach = _Z * np.sqrt(value * (1 - value) / count + (_Z / (2 * count)) ** 2) / (1 + _Z**2 / count)
    low, high = mean_range(value + (happened - means[kind]) * len(kind) / (len(sizes) * sizes[kind]), groups)
    lower, upper = np.clip([np.fmin(centre - reach, low), np.fmax(centre + reach, high)], 0, 1)
    return Share(value, float(lower), float(upper), len(np.unique(runs)))
