"""The families of features, and the named sets of them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from solvus.arrays import Array
from solvus.errors import unknown
from solvus.signals.features import hit_lists, spectra, waveform
from solvus.signals.features.statistics import Features
from solvus.signals.sensors import Kind, Sensor


class Family(NamedTuple):
    kind: Kind
    compute: Callable[[Sensor, Array], Features]


FAMILIES = {
    "bands": Family("waveform", waveform.band_statistics),
    "levels": Family("waveform", waveform.levels),
    "spectrum": Family("waveform", waveform.spectrum),
    "envelope": Family("waveform", waveform.envelope),
    "shape": Family("waveform", waveform.shape),
    "duration": Family("waveform", waveform.duration),
    "convolutions": Family("waveform", waveform.convolutions),
    "lines": Family("spectra", spectra.line_statistics),
    "ratios": Family("spectra", spectra.line_ratios),
    "continuum": Family("spectra", spectra.continuum),
    "hits": Family("hits", hit_lists.hit_means),
    "activity": Family("hits", hit_lists.activity),
}
SETS = {
    "auto": ("levels", "spectrum", "envelope", "convolutions", "ratios", "continuum", "hits", "activity"),
    "paper": ("bands", "lines", "hits"),  # Kim, Lee and Lee (2024): 50, 50 and 12 features
}
CONVOLUTIONS = "convolutions"  # thousands of features that nobody can read; they are kept only if the blend uses them
WHOLE_RUN = ("shape", "duration")  # they join "auto" when the run is the sample

PAPER_BANDS = tuple((low * 1e4, (low + 1) * 1e4) for low in range(10))
PAPER_LINES = {
    "Al 309.32": 309.32, "Al 396.13": 396.13, "Mg 285.21": 285.21, "Mg 769.14": 769.14, "Si 288.06": 288.06,
    "Fe 292.84": 292.84, "Mn 279.50": 279.50, "V 437.98": 437.98, "Cr 396.91": 396.91, "Ti 294.23": 294.23,
}  # fmt: skip


def families_named(names: Sequence[str]) -> list[str]:
    for name in names:
        if name not in SETS and name not in FAMILIES:
            raise unknown("set of features", name, [*SETS, *FAMILIES])
    return [family for name in names for family in SETS.get(name, (name,))]


def feature_names(sensor: Sensor, family: str) -> list[str]:
    rows = {"waveform": len(sensor.channels), "spectra": len(sensor.wavelengths), "hits": len(hit_lists.ROWS)}
    return list(FAMILIES[family].compute(sensor, np.zeros((rows[sensor.kind], sensor.length), np.float32)).names)
