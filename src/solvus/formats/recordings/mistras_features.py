"""The hit features of Mistras instruments, in .DTA files and in AEwin's listings."""

from typing import NamedTuple

import numpy as np

from solvus.formats.recordings.channels import Hits, Transient
from solvus.formats.recordings.hit_features import with_frequencies


class Feature(NamedTuple):
    heading: str  # in a listing
    name: str
    stored: str  # NumPy's code for it in a .DTA file
    to_si: float = 1.0  # from the unit of a listing
    step: float = 1.0  # of the stored number, in the unit of a listing


PARTIAL_POWERS = 22
FEATURES = {
    1: Feature("RISE", "rise time", "<u2", 1e-6),
    2: Feature("PCNTS", "counts to peak", "<u2"),
    3: Feature("COUN", "counts", "<u2"),
    4: Feature("ENER", "energy", "<u2"),
    5: Feature("DURATION", "duration", "<u4", 1e-6),
    6: Feature("AMP", "amplitude", "u1"),
    7: Feature("RMS", "background RMS", "u1", step=1 / 20),
    8: Feature("ASL", "average signal level", "u1"),
    9: Feature("GAIN", "gain", "u1"),
    10: Feature("THR", "threshold", "u1"),
    11: Feature("PAC", "preamplifier current", "u1"),
    12: Feature("LOST", "lost hits", "<u4"),
    13: Feature("A-FRQ", "average frequency", "<u2", 1e3),
    17: Feature("RMS", "background RMS", "<u2", step=1 / 5000),
    18: Feature("R-FRQ", "reverberation frequency", "<u2", 1e3),
    19: Feature("I-FRQ", "initiation frequency", "<u2", 1e3),
    20: Feature("SIG_STRNGTH", "signal strength", "<u4", step=3.05),
    21: Feature("ABS-ENERGY", "absolute energy", "<f4", step=931e-6),
    23: Feature("FRQ-C", "frequency centroid", "<u2", 1e3),
    24: Feature("P-FRQ", "peak frequency", "<u2", 1e3),
    # Undocumented. Its four bytes are what the other features leave of a Micro-SHM's hits.
    31: Feature("", "", "<f4"),
}
_BY_HEADING = {feature.heading: feature for feature in FEATURES.values()} | {"CH": Feature("CH", "channel", "u1")}


def hits_from(times: np.ndarray, listed: dict[str, np.ndarray], waveforms: tuple[Transient, ...] = ()) -> Hits:
    """From columns under the headings, and in the units, of a listing. Unknown headings stay as they are."""
    features = {"channel": np.ones(len(times))}
    for heading, values in listed.items():
        feature = _BY_HEADING.get(heading, Feature(heading, heading, ""))
        features[feature.name] = values * feature.to_si
    hits = Hits("hits", times, with_frequencies(features), "Mistras counts", waveforms)
    return hits.take(np.argsort(times, kind="stable"))
