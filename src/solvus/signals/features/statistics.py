"""What the families of features share."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from solvus.arrays import Array

FIVE = ("mean", "RMS", "standard deviation", "median", "maximum")
TINY = 1e-30


class Features(NamedTuple):
    names: Iterable[str]  # a generator, so that names cost nothing where only the values are wanted
    values: Array  # in the order of the names, once flattened


def five_statistics(values: Array) -> Array:
    """`FIVE` along the last axis, which they replace. The standard deviation divides by N − 1."""
    count, split = values.shape[-1], np.partition(values, values.shape[-1] // 2)
    lower, upper = split[..., : (count + 1) // 2], split[..., count // 2 :]
    median = (lower.max(axis=-1).astype(float) + upper[..., 0]) / 2
    centred = split.astype(float)
    mean = centred.mean(axis=-1)
    centred -= mean[..., None]
    squares = np.vecdot(centred, centred)
    rms, deviation = np.sqrt(squares / count + mean**2), np.sqrt(squares / max(count - 1, 1))
    return np.stack([mean, rms, deviation, median, upper.max(axis=-1)], axis=-1)


def decibels(ratio: Array) -> Array:
    """Of a ratio of amplitudes, with a floor that keeps silence finite and near the rest."""
    return 20 * np.log10(np.maximum(ratio, 1e-6))


def hertz(frequency: float) -> str:
    return f"{frequency / 1000:.4g} kHz" if frequency >= 1000 else f"{frequency:.4g} Hz"
