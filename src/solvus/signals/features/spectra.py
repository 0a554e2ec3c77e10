"""Features of one window of optical spectra. Each family takes the sensor and its intensities as pixels x time."""

from itertools import chain, combinations

import numpy as np

from solvus.arrays import Array
from solvus.metallurgy.headers import with_unit
from solvus.signals.features.statistics import FIVE, TINY, Features, five_statistics
from solvus.signals.sensors import Sensor

_BANDS = 32
_LINE, _SURROUNDINGS = 0.5, 5.0  # nm to each side of a line's centre


def line_statistics(sensor: Sensor, x: Array) -> Features:
    """Five statistics over time of the intensity at the pixel nearest to each line."""
    pixels = np.abs(sensor.wavelengths - np.array(list(sensor.lines.values()))[:, None]).argmin(axis=1)
    names = (
        with_unit(f"{sensor.name} {line} {statistic}", sensor.units[0]) for line in sensor.lines for statistic in FIVE
    )
    return Features(names, five_statistics(x[pixels]))


def line_ratios(sensor: Sensor, x: Array) -> Features:
    """Each line's height above the median of its surroundings, how much that flickers, and the ratios of heights.

    A ratio does not change when the optics foul or the plume's glow rises.
    """
    mean, heights = x.mean(axis=1, dtype=float), []
    for centre in sensor.lines.values():
        distance = np.abs(sensor.wavelengths - centre)
        line = np.flatnonzero(distance <= max(_LINE, distance.min()))
        around = distance <= max(_SURROUNDINGS, np.sort(distance)[:9][-1])
        heights.append(x[line[mean[line].argmax()]] - np.median(x[around], axis=0))
    height, flicker = np.mean(heights, axis=1, dtype=float), np.std(heights, axis=1, dtype=float)
    # A line that is lost in the noise counts as being at the noise, so that its ratios stay finite.
    level = np.log10(np.maximum(height, flicker / np.sqrt(x.shape[1]) + 1e-6 * np.abs(mean).max() + TINY))
    first, second = np.triu_indices(len(level), 1)
    names = (
        *(with_unit(f"{sensor.name} {line} above background", sensor.units[0]) for line in sensor.lines),
        *(f"{sensor.name} {line} flicker" for line in sensor.lines),
        *(f"{sensor.name} log ratio {one} / {other}" for one, other in combinations(sensor.lines, 2)),
    )
    return Features(names, np.concatenate([height, flicker / 10**level, level[first] - level[second]]))


def continuum(sensor: Sensor, x: Array) -> Features:
    """The total light, and in each band of wavelengths its share and its highest line. It needs no named lines."""
    mean, total = x.mean(axis=1, dtype=float), x.mean(axis=0, dtype=float)
    scale, count = np.abs(mean).mean() + TINY, len(mean) // max(len(mean) // _BANDS, 1)
    bands = np.sort((mean / scale)[: len(mean) // count * count].reshape(count, -1))
    background, width = bands[:, bands.shape[1] // 2], bands.shape[1]
    names = chain(
        (f"{sensor.name} {name}" for name in ("log intensity", "flicker")),
        (
            f"{sensor.name} {sensor.wavelengths[at]:.1f} to {sensor.wavelengths[at + width - 1]:.1f} nm {what}"
            for what in ("background share", "highest line") for at in range(0, count * width, width)
        ),
    )  # fmt: skip
    peaks = np.arcsinh(10 * (bands[:, -1] - background))
    return Features(names, np.concatenate([[np.log10(scale), total.std() / scale], background, peaks]))
