"""Text from OceanView and SpectraSuite: one spectrum in two columns, or a time series with a spectrum per line."""

import re
from collections.abc import Iterator

import numpy as np

from solvus.errors import SolvusError
from solvus.formats.recordings.channels import Recording, Spectra
from solvus.formats.recordings.lines import DayClock, batches, numbers_in, time_of_day
from solvus.formats.recordings.sampling import SpectraTimeline
from solvus.formats.recordings.source import Source, cut_off

_AXIS_UNITS = {"raman shifts": "1/cm", "wavenumbers": "1/cm", "pixels": "pixel", "microns": "µm", "gigahertz": "GHz"}
_MOST_PIXELS = 2**17


def read(source: Source) -> Iterator[Recording]:
    axis_unit, pixels, within, ended = "nm", 0, False, False
    pairs: list[np.ndarray] = []
    series: _Series | None = None
    for batch in batches(source):
        for number, line in enumerate(batch.lines, batch.first):
            cells = line.rstrip().split("\t")
            if line.startswith(">>>>>"):
                if ended or (within and "End" not in line):
                    raise SolvusError(f"a second set of spectra starts on line {number:,}. Keep one in a file.")
                within, ended = not within, within
            elif not within:
                if found := re.match(r"XAxis mode: *(.*\w)", line):
                    axis_unit = _AXIS_UNITS.get(found[1].lower(), "nm")
                elif found := re.match(r"Number of Pixels in [\w ]*: *(\d+)", line):
                    pixels = int(found[1])
            elif not line.strip():
                continue
            elif series:
                series.add(cells, number, batch.unended)
            elif not cells[0] and not pairs:
                series = _Series(source, numbers_in([cell for cell in cells if cell], number), axis_unit)
            elif len(cells := line.split()) == 2 and len(pairs) < _MOST_PIXELS:
                pairs.append(numbers_in(cells, number))
            else:
                raise SolvusError(f"line {number:,} is not a wavelength and an intensity.")
        yield Recording.of(series.taken() if series else ())
    if pairs:
        # A spectrum spliced from two spectrometers has more pixels than its header states; none has fewer.
        if len(pairs) < pixels:
            raise cut_off(f"after {len(pairs):,} of its {pixels:,} pixels")
        wavelengths, values = np.array(pairs).T
        yield Recording.of([Spectra("spectra", values[None], wavelengths, np.zeros(1), axis_unit=axis_unit)])


class _Series:
    """A line has the time of day, in most versions the milliseconds since 1970, and then the intensities."""

    def __init__(self, source: Source, wavelengths: np.ndarray, axis_unit: str) -> None:
        self._timeline = SpectraTimeline(source, "spectra", wavelengths, axis_unit=axis_unit)
        self._pixels, self._stamps = len(wavelengths), 0
        self._day = DayClock()
        self._rows: list[np.ndarray] = []
        self._times: list[float] = []

    def add(self, cells: list[str], number: int, unended: bool) -> None:
        stamps = len(cells) - self._pixels
        if stamps not in ((self._stamps,) if self._stamps else (1, 2)):
            if unended:
                raise cut_off(f"in line {number:,}")
            raise SolvusError(f"line {number:,} does not hold a time and {self._pixels:,} intensities.")
        self._stamps = stamps
        seconds = time_of_day(cells[stamps - 1].strip())
        self._times.append(numbers_in([cells[stamps - 1]], number)[0] / 1e3 if seconds is None else self._day(seconds))
        self._rows.append(numbers_in(cells[stamps:], number))

    def taken(self) -> list[Spectra]:
        rows, times, self._rows, self._times = self._rows, self._times, [], []
        return [self._timeline.push(np.array(rows), np.array(times))] if rows else []
