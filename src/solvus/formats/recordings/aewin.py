"""Text from AEwin: line listings of hits, and exported waveforms."""

import re
from collections.abc import Iterator

import numpy as np

from solvus.errors import SolvusError
from solvus.formats.recordings.channels import Recording, Transient
from solvus.formats.recordings.lines import Batch, batches, numbers_in
from solvus.formats.recordings.mistras_features import hits_from
from solvus.formats.recordings.source import Source, cut_off, must_fit

_HIT = "1"  # other lines are samples taken at an interval, or the instrument's messages
_UNITS = {"volts": "V", "millivolts": "mV", "microvolts": "µV"}


def read_listing(source: Source) -> Iterator[Recording]:
    headings: list[str] = []
    for batch in batches(source):
        rows = []
        for number, line in enumerate(batch.lines, batch.first):
            if ".mmmuuun" in line:
                found = re.sub(r"SIG[ _]STRE?NGTH", "SIG_STRNGTH", line).split()
                if headings and found != headings:
                    raise SolvusError(f"its columns change on line {number:,}. List one test in a file.")
                headings = found
            elif headings and (row := _hit(line, headings, number, batch)) is not None:
                rows.append(row)
        names = _feature_headings(headings)
        table = np.array(rows).reshape(len(rows), 1 + len(names))
        listed = dict(zip(names, table[:, 1:].T, strict=True))
        yield Recording.of([hits_from(table[:, 0], listed)] if headings and (rows or batch.last) else [])


def _feature_headings(headings: list[str]) -> list[str]:
    return headings[1 + next((n for n, heading in enumerate(headings) if ".mmmuuun" in heading), 0) :]


def _hit(line: str, headings: list[str], number: int, batch: Batch) -> np.ndarray | None:
    """The time and the features, if the line is a hit. The first hit of an event is marked with a star."""
    cells = line.replace("*", " ").split()
    has_id = headings[0] == "ID"
    if not cells or (cells[0] != _HIT if has_id else not cells[0][0].isdigit()):
        return None
    if len(cells) != len(headings):
        if batch.unended:
            raise cut_off(f"in line {number:,}")
        raise SolvusError(f"line {number:,} has {len(cells)} values, and its heading {len(headings)}.")
    first = len(headings) - len(_feature_headings(headings))
    days = numbers_in([cells[first - 2]], number)[0] if "DD" in headings else 0
    seconds = np.polyval(numbers_in(cells[first - 1].split(":"), number), 60) + 86400 * days
    if not np.isfinite(seconds):
        raise SolvusError(f"line {number:,} has no time.")
    return np.array([seconds, *numbers_in(cells[first:], number)])


def read_waveform(source: Source) -> Iterator[Recording]:
    """The export has a column of volts, after one of times if that was asked for. It does not state the pretrigger."""
    stated: dict[str, str] = {}
    volts: list[float] = []
    for batch in batches(source):
        for number, line in enumerate(batch.lines, batch.first):
            key, colon, value = line.partition(":")
            if colon and not volts:
                stated[key.strip().partition(" (")[0]] = value.strip(" ,;\t")
            elif line.strip(" ,;\t"):
                cells = re.split(r"[;\s]+|,(?=.*\.)", line.strip(" ,;\t"))
                volts.append(numbers_in(cells, number)[-1])
        must_fit(4 * len(volts))
        yield Recording({})
    keys = ["SAMPLE INTERVAL", "NUMBER OF DATA POINTS PER WAVEFORM", "CHANNEL NUMBER", "TIME OF TEST"]
    step, count, channel, time = (float(stated[key].replace(",", ".")) for key in keys)
    if len(volts) < count:
        raise cut_off(f"after {len(volts):,} of its {count:,.0f} samples")
    if len(volts) > count:
        raise SolvusError(f"it has {len(volts):,} samples, and its header states {count:,.0f}.")
    unit = stated.get("SIGNAL UNITS", "volts")
    rate, unit = source.rate_or(float(f"{1 / step:.12g}")), _UNITS.get(unit.lower(), unit)
    yield Recording.of([Transient(f"channel {channel:.0f}", np.array(volts), rate, unit, time, channel=int(channel))])
