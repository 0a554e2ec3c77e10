"""Sensor files as named channels: whole, in blocks, while they grow, or from a pipe."""

from solvus.formats.recordings.catalogue import SUFFIXES, is_recording
from solvus.formats.recordings.channels import ENERGY_UNITS, HIT_FEATURES, Hits, Recording, Spectra, Waveform
from solvus.formats.recordings.reading import GrowingFile, read_blocks, read_pipe, read_recording
from solvus.formats.recordings.resampling import Resampler
from solvus.formats.recordings.summary import summarize

__all__ = [
    "ENERGY_UNITS",
    "HIT_FEATURES",
    "SUFFIXES",
    "GrowingFile",
    "Hits",
    "Recording",
    "Resampler",
    "Spectra",
    "Waveform",
    "is_recording",
    "read_blocks",
    "read_pipe",
    "read_recording",
    "summarize",
]
