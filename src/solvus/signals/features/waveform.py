"""Features of one window of a waveform. Each family takes the sensor and its samples as channels x time."""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np
from scipy import fft

from solvus.arrays import Array, Indices
from solvus.metallurgy.headers import with_unit
from solvus.signals.features.fourier import magnitudes_of
from solvus.signals.features.statistics import FIVE, TINY, Features, decibels, five_statistics, hertz
from solvus.signals.sensors import Sensor

_PERCENTILES = (0, 5, 25, 50, 75, 95, 100)
_PARTS = 16
_LONG = 2**15  # samples in a window, past which one transform of it would delay a live verdict
_TAPS, _DILATIONS, _KERNELS, _POSITIONS = 9, 10, 48, 2048


def band_statistics(sensor: Sensor, x: Array) -> Features:
    """Five statistics of the amplitude spectrum, 2|FFT| / N, in each band (from its lower edge, without the upper)."""
    count = x.shape[1]
    magnitudes = magnitudes_of(x)
    edges = np.ceil(np.array(sensor.bands) * count / sensor.rate - 1e-6).astype(int)
    bands = [magnitudes[:, low : max(high, low + 1)] for low, high in edges]
    if len({band.shape for band in bands}) == 1:  # one call for all is much faster
        values = five_statistics(np.stack(bands, axis=1))
    else:
        values = np.stack([five_statistics(band) for band in bands], axis=1)
    names = (
        with_unit(f"{channel} {hertz(low)} to {hertz(high)} {statistic}", unit)
        for channel, unit in sensor.labels for low, high in sensor.bands for statistic in FIVE
    )  # fmt: skip
    return Features(names, values * (2 / count))


def levels(sensor: Sensor, x: Array) -> Features:
    """The level and the distribution of the samples. Percentiles are in standard deviations from the mean."""
    mean, deviation, z = _standardised(x)
    squares, steps = z * z, np.diff(z)
    percentiles = _percentiles(z[:, :: z.shape[1] // _LONG | 1])
    percentiles[:, 0], percentiles[:, -1] = z.min(axis=1), z.max(axis=1)
    columns = {
        "mean ({unit})": mean,
        "level (dB re 1 {unit})": 20 * np.log10(deviation + 1e-15),
        "skewness": np.vecdot(squares, z) / z.shape[1],
        "log kurtosis": np.log(np.maximum(np.vecdot(squares, squares) / z.shape[1], 1)),
        "roughness (dB)": decibels(np.sqrt(np.vecdot(steps, steps) / z.shape[1])),
        "mean crossings (1/s)": np.array([np.count_nonzero(np.diff(own > 0)) for own in z]) * sensor.rate / z.shape[1],
        **{f"percentile {share} (σ)": own for share, own in zip(_PERCENTILES, percentiles.T, strict=True)},
    }
    names = (f"{channel} {name.format(unit=unit or 'unit')}" for channel, unit in sensor.labels for name in columns)
    return Features(names, np.column_stack(list(columns.values())))


def spectrum(sensor: Sensor, x: Array) -> Features:
    """The power density in third-octave bands, relative to the mean density."""
    z, parts = _standardised(x)[2], 1 if sensor.length <= _LONG else 16
    size = max(z.shape[1] // parts, 1)
    segments = z[:, : z.shape[1] // size * size].reshape(len(z), -1, size)
    power = (np.abs(fft.rfft(segments * _hann(size))) ** 2).mean(axis=1).astype(float)
    edges = _octave_edges(max(2, sensor.length // 1024), sensor.length // 2, 3)
    bins = _bins(edges, sensor, size, power)
    density = np.add.reduceat(power, bins, axis=1)[:, :-1] / np.maximum(np.diff(bins), 1)
    values = decibels(np.sqrt(density / (power.mean(axis=1, keepdims=True) + TINY)))
    return Features(_band_names(sensor, "spectrum", edges), values)


def envelope(sensor: Sensor, x: Array) -> Features:
    """How far the envelope spectrum rises above its median in each twelfth of an octave.

    Repeated impacts, droplets and short circuits show here at their rate of repetition, however loud they are.
    """
    count, highest, z = x.shape[1], min(sensor.length // 16, 1024), _standardised(x)[2]
    step = sensor.length // 8192
    if sensor.length > _LONG and count > 2 * step:  # rectified and averaged, at a tenth of the cost
        amplitude = np.abs(np.diff(z))[:, : (count - 1) // step * step].reshape(len(z), -1, step) @ np.ones(
            step, z.dtype
        )
    else:  # the analytic signal
        amplitude = np.abs(fft.ifft(fft.rfft(z)[:, max(count // 16, 1) :], fft.next_fast_len(count // 2 + 1)))
    swings = np.abs(fft.rfft(_standardised(amplitude)[2] * _hann(amplitude.shape[1])))
    edges = _octave_edges(4, highest, 12)
    bins = _bins(edges, sensor, count, swings)
    floor = np.median(swings[:, : bins[-1] + 1], axis=1, keepdims=True) + TINY
    values = decibels(np.maximum.reduceat(swings, bins, axis=1)[:, :-1] / floor)
    return Features(_band_names(sensor, "envelope peak", edges), values)


def shape(sensor: Sensor, x: Array) -> Features:
    """The course of the signal over the run: its mean, swing and roughness in each sixteenth."""
    starts = np.arange(_PARTS) * x.shape[1] // _PARTS
    sizes = np.maximum(np.diff(starts, append=x.shape[1]), 1)
    mean, deviation, z = _standardised(x)
    middle, square, step = (
        np.add.reduceat(part, starts, axis=1, dtype=float) / sizes
        for part in (z, z * z, np.diff(z, append=z[:, -1:]) ** 2)
    )
    swing, roughness = (
        20 * np.log10((np.sqrt(np.maximum(variance, 0)) + 1e-3) * deviation[:, None] + 1e-15)
        for variance in (square - middle**2, step)
    )
    kinds = ("mean ({})", "swing (dB re 1 {})", "roughness (dB re 1 {})")
    names = (
        f"{channel} part {part + 1} of {_PARTS} {kind.format(unit or 'unit')}"
        for channel, unit in sensor.labels for kind in kinds for part in range(_PARTS)
    )  # fmt: skip
    return Features(names, np.stack([mean[:, None] + middle * deviation[:, None], swing, roughness], axis=1))


def duration(sensor: Sensor, x: Array) -> Features:
    return Features([f"{sensor.name} duration (s)"], np.array([x.shape[1] / sensor.rate]))


def convolutions(sensor: Sensor, x: Array) -> Features:
    """Percentiles of the responses to fixed random kernels at several dilations, after ROCKET (Dempster et al., 2020).

    Nothing is fitted, so nothing can leak between folds. The cost is bounded by responding at spaced positions only.
    """
    z, kernels = _standardised(x)[2], _kernels(min(16, max(2, _KERNELS // len(x))))
    dilations, parts = np.unique(np.geomspace(1, max(sensor.length // 10, 1), _DILATIONS).astype(int)), []
    most = _POSITIONS if sensor.length <= _LONG else _POSITIONS // 2
    positions = np.arange(0, z.shape[1], -(-z.shape[1] // most) | 1)
    for dilation in dilations:
        taps = (np.arange(_TAPS)[:, None] - _TAPS // 2) * dilation + positions
        parts.append(_percentiles(kernels @ z.take(taps, axis=1, mode="clip")))
    names = (
        f"{channel} kernel {kernel + 1} at dilation {dilation} percentile {share}"
        for channel, _ in sensor.labels for dilation in dilations for kernel in range(len(kernels))
        for share in _PERCENTILES
    )  # fmt: skip
    return Features(names, np.cbrt(np.stack(parts, axis=1)))  # the root keeps a spike from ruling a linear model


def _percentiles(values: Array) -> Array:
    return np.sort(values)[..., np.round(np.array(_PERCENTILES) / 100 * (values.shape[-1] - 1)).astype(int)]


def _standardised(x: Array) -> tuple[Array, Array, Array]:
    """Each channel's mean and standard deviation, and its samples in those terms."""
    mean = x.mean(axis=1, dtype=float)
    centred = x - mean[:, None].astype(x.dtype)
    deviation = np.sqrt(np.vecdot(centred, centred) / x.shape[1])
    centred /= deviation[:, None] + TINY
    return mean, deviation.astype(float), centred.astype(np.float32, copy=False)


@lru_cache(maxsize=16)
def _hann(count: int) -> Array:
    return np.sin(np.linspace(0, np.pi, count, dtype=np.float32)) ** 2


@cache
def _octave_edges(lowest: int, highest: int, per_octave: int) -> Indices:
    """Band edges, in cycles per window. Bands that would be narrower than one cycle merge."""
    steps = np.arange(np.log2(max(highest / lowest, 1)) * per_octave)
    return np.unique(np.append(np.round(lowest * 2 ** (steps / per_octave)), max(highest, lowest + 1)).astype(int))


def _bins(edges: Indices, sensor: Sensor, count: int, transform: Array) -> Indices:
    """The same frequencies in the transform of `count` samples, which may differ from the usual window."""
    return np.minimum(np.round(edges * count / sensor.length).astype(int), transform.shape[1] - 1)


def _band_names(sensor: Sensor, what: str, edges: Indices) -> Iterator[str]:
    for channel, _ in sensor.labels:
        for low, high in pairwise(edges * sensor.rate / sensor.length):
            yield f"{channel} {what} {hertz(low)} to {hertz(high)} (dB)"


@cache
def _kernels(count: int) -> Array:
    # The legacy generator is the one whose stream NumPy keeps the same for ever, as saved models need.
    kernels = np.random.RandomState(0).normal(size=(count, _TAPS))
    kernels -= kernels.mean(axis=1, keepdims=True)
    return (kernels / np.linalg.norm(kernels, axis=1, keepdims=True)).astype(np.float32)
