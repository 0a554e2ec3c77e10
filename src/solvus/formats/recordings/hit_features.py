"""The features of one acoustic emission hit, as instruments define them."""

from collections.abc import Mapping, Sequence

import numpy as np

from solvus.formats.recordings.channels import HIT_FEATURES

_FEWEST_FREQUENCIES = 256


def decibels(volts: np.ndarray | float) -> np.ndarray:
    """dB above 1 µV. No signal at all counts as 1 nV."""
    return 20 * np.log10(np.maximum(volts, 1e-9) / 1e-6)


def measure_hit(
    volts: np.ndarray, rate: float, threshold: float, convention: str, peak_time: float = np.inf
) -> dict[str, float]:
    """`volts` runs from the first threshold crossing to the last, at the sensor. Units are those of HIT_FEATURES.

    The rise ends at the first peak that no higher one follows within `peak_time`. The amplitude is the highest of all.
    """
    volts = np.nan_to_num(volts.astype(float), posinf=0, neginf=0)
    size = np.abs(volts)
    highest = np.maximum.accumulate(size)
    records = np.flatnonzero(np.diff(highest, prepend=-1) > 0)
    peak = records[np.argmax(np.diff(records, append=np.inf) / rate >= peak_time)]
    crossings = np.flatnonzero(np.diff((volts >= threshold).astype(np.int8), prepend=0) > 0)
    squares = float(np.square(volts).sum())
    energies = {"sum of squares": squares, "Vallen": squares / rate / 1e-14, "Mistras": size.sum() / rate / 1e-12}
    length = max(_FEWEST_FREQUENCIES, 1 << (len(volts) - 1).bit_length())
    magnitudes, frequencies = np.abs(np.fft.rfft(volts, length)), np.fft.rfftfreq(length, 1 / rate)
    return {
        "rise time": peak / rate,
        "duration": (len(volts) - 1) / rate,
        "counts": len(crossings),
        "counts to peak": int((crossings <= peak).sum()),
        "amplitude": float(decibels(highest[-1])),
        "energy": energies[convention],
        "RMS": np.sqrt(squares / len(volts)),
        "frequency centroid": float(_ratio((frequencies * magnitudes).sum(), magnitudes.sum())),
        "peak frequency": frequencies[magnitudes.argmax()],
    }


def gathered(hits: Sequence[Mapping[str, float]]) -> dict[str, np.ndarray]:
    """Measured hits as an array for each of HIT_FEATURES."""
    measured = hits[0] if hits else HIT_FEATURES
    return with_frequencies({name: np.array([hit[name] for hit in hits], float) for name in measured})


def with_frequencies(features: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Adds the count-based frequencies that are missing and follow from the rest. No time at all gives 0 Hz."""
    counts, early, duration, rise = map(features.get, ("counts", "counts to peak", "duration", "rise time"))
    derived = {}
    if counts is not None and duration is not None:
        derived["average frequency"] = _ratio(counts, duration)
    if early is not None and rise is not None:
        derived["initiation frequency"] = _ratio(early, rise)
        if counts is not None and duration is not None:
            derived["reverberation frequency"] = _ratio(counts - early, duration - rise)
    every = derived | features
    return {name: every[name] for name in HIT_FEATURES if name in every} | every


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.divide(above, below, out=np.zeros(np.shape(above)), where=below > 0)
