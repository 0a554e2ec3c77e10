"""The formats, and which of them a file has."""

import importlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from solvus.formats.recordings.channels import Recording
from solvus.formats.recordings.source import Source
from solvus.formats.writing import PathLike

HEAD_BYTES = 4096


class Format(NamedTuple):
    name: str
    reader: str  # module.function in this package; it takes a Source and yields Recordings
    suffixes: str = ""
    mark: str = ""  # a pattern that the start of the file shows, whatever its suffix
    live: bool = False  # it can be read while it is written

    def read(self, source: Source) -> Iterator[Recording]:
        module, function = self.reader.split(".")
        return getattr(importlib.import_module(f"{__package__}.{module}"), function)(source)


TEXT = Format("text table", "text_table.read", ".csv .tsv .txt .dat .asc .log", live=True)
SHEET = Format("table", "sheet.read", ".xlsx .xlsm .xls .xlsb .ods .parquet")
FORMATS = [
    Format("WAV", "audio.read_wav", ".wav", r"\A(RIFF|RF64)", live=True),
    Format("FLAC", "audio.read_packed", ".flac"),
    Format("TDMS", "tdms.read", ".tdms", live=True),
    Format("NumPy", "numpy_files.read", ".npy .npz"),
    Format("MAT", "matlab.read", ".mat"),
    Format("HDF5", "hdf5.read", ".h5 .hdf5 .hdf"),
    Format("Vallen hits", "vallen.read_hits", ".pridb", live=True),
    Format("Vallen waveforms", "vallen.read_waveforms", ".tradb"),
    Format("Vallen waveform features", "vallen.read_features", ".trfdb"),
    Format("AEwin DTA", "mistras.read", ".dta", live=True),
    Format("LVM", "lvm.read", ".lvm", r"\A\W*LabVIEW Measurement", live=True),
    Format("Ocean Optics", "ocean_optics.read", mark=r">>>>>Begin [\w ]*Spectral Data", live=True),
    Format("AEwin listing", "aewin.read_listing", mark=r"\.mmmuuun", live=True),
    Format("AEwin waveform", "aewin.read_waveform", mark=r"NUMBER OF DATA POINTS PER WAVEFORM"),
    SHEET,
    TEXT,
]
SUFFIXES = tuple(suffix for known in FORMATS for suffix in known.suffixes.split())


def format_of(suffix: str, head: bytes) -> Format:
    """By suffix, or else by a mark in the first bytes. Anything unknown is tried as a text table."""
    text = head[:HEAD_BYTES].decode("ascii", "ignore").replace("\0", "")  # marks are ASCII, in UTF-16 too
    named = [known for known in FORMATS if known is not TEXT and suffix.lower() in known.suffixes.split()]
    marked = [known for known in FORMATS if known.mark and re.search(known.mark, text)]
    return (*named, *marked, TEXT)[0]


def is_recording(path: PathLike) -> bool:
    """Whether the file has a format of sensors, as opposed to a table, which may hold anything."""
    path = Path(path)
    try:
        return format_of(path.suffix, Source(path).bytes_at(0, HEAD_BYTES)) not in (TEXT, SHEET)
    except OSError:
        return False
