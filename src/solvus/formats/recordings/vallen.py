"""Vallen's SQLite files: hits (.pridb), their waveforms (.tradb) and features of those (.trfdb)."""

import io
import itertools
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from vallenae import io as vallen

from solvus.errors import SolvusError
from solvus.formats.recordings.channels import Channel, Hits, Recording, Transient, Waveform
from solvus.formats.recordings.hit_features import decibels, gathered, measure_hit, with_frequencies
from solvus.formats.recordings.sampling import Timeline
from solvus.formats.recordings.source import Source, cut_off, must_fit

_PARAMETRIC, _HIT = 1, 2
_FLAC = 2
_PAGE = 20_000  # rows
_STEPS_PER_BYTE = 200  # of SQLite's machine; an honest file needs under ten
_LEVELS = {"Amp": "amplitude", "Thr": "threshold"}
# By column: the feature, and the factor to its unit.
_FEATURES = {
    "Chan": ("channel", 1),
    "RiseT": ("rise time", 1e-6),
    "Dur": ("duration", 1e-6),
    "Counts": ("counts", 1),
    "Eny": ("energy", 1),
    "SS": ("signal strength", 1e3),
    "RMS": ("background RMS", 1e-6),
    "TRAI": ("waveform number", 1),
}
_WAVEFORM_FEATURES = {
    "CTP": ("counts to peak", 1),
    "FI": ("initiation frequency", 1e3),
    "FR": ("reverberation frequency", 1e3),
    "FFT_CoG": ("frequency centroid", 1e3),
    "FFT_FoM": ("peak frequency", 1e3),
}


@contextmanager
def _opened(kind: Any, path: Path) -> Iterator[Any]:
    """Read-only. The file defines its own views, so they get no functions and no more work than its size explains."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(100)
    if head[24:28] == head[92:96] and max(int.from_bytes(head[16:18]), 512) * int.from_bytes(head[28:32]) > size:
        raise cut_off("before its last page") if head.startswith(b"SQLite") else SolvusError("it is no Vallen file.")
    size += sum(log.stat().st_size for log in [path.with_name(f"{path.name}-wal")] if log.exists())
    with kind(str(path).replace("%", "%25")) as database:  # the name goes into a URI unescaped
        ticks, allowed = itertools.count(), (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ)
        database.connection().set_progress_handler(lambda: next(ticks) * 10_000 > _STEPS_PER_BYTE * size, 10_000)
        database.connection().set_authorizer(lambda action, *_: 0 if action in allowed else sqlite3.SQLITE_DENY)
        database.connection().setlimit(sqlite3.SQLITE_LIMIT_LENGTH, min(size, 10**9))
        yield database


def _pages(database: Any, query: str, *arguments: float) -> Iterator[dict[str, np.ndarray]]:
    """Columns of numbers; an empty cell is NaN. There is always a page, if only an empty one."""
    cursor = database.connection().execute(query, arguments)
    names, rows = [column[0] for column in cursor.description], cursor.fetchmany(_PAGE)
    while True:
        yield dict(zip(names, np.array(rows, float).reshape(len(rows), len(names)).T, strict=True))
        if not (rows := cursor.fetchmany(_PAGE)):
            return


def read_hits(source: Source) -> Iterator[Recording]:
    latest, timelines = -1.0, dict[str, Timeline]()
    while True:
        growing, blocks = source.growing, []
        try:
            with _opened(vallen.PriDatabase, source.path) as database:
                units = {name: str(info["Unit"] or "").strip("[]") for name, info in database.fieldinfo().items()}
                blocks = list(_pages(database, "SELECT * FROM view_ae_data WHERE SetID > ? ORDER BY SetID", latest))
        except (SolvusError, sqlite3.Error, ValueError):
            if not growing:  # otherwise the instrument is in the middle of a write
                raise
        for page in blocks:
            latest = page["SetID"].max(initial=latest)
            hits = _hits({name: values[page["SetType"] == _HIT] for name, values in page.items()})
            channels: list[Channel] = [hits] if len(hits) or not growing else []
            rows = page["SetType"] == _PARAMETRIC
            for name in (name for name in page if name.startswith("PA")):
                timelines.setdefault(name, Timeline(Source(source.path), [(name, units.get(name, ""))]))
                channels += timelines[name].push([page[name][rows]], page["Time"][rows])
            yield Recording.of(channels)
        if not growing:
            break
        yield source.wait()
    yield Recording.of(rest for timeline in timelines.values() for rest in timeline.finish())


def _hits(page: dict[str, np.ndarray]) -> Hits:
    if not np.isfinite(page["Time"]).all():
        raise SolvusError("one of its hits has no time.")
    features = {name: page[column] * factor for column, (name, factor) in _FEATURES.items() if column in page}
    features |= {name: decibels(page[column] * 1e-6) for column, name in _LEVELS.items() if column in page}
    return Hits("hits", page["Time"], with_frequencies(features), "Vallen").take(np.argsort(page["Time"], stable=True))


def read_features(source: Source) -> Iterator[Recording]:
    """The hits of the .pridb of the same name, which has the times, with these features added."""
    primary = source.path.with_suffix(".pridb")
    with _opened(vallen.TrfDatabase, source.path) as database:
        pages, reference = list(_pages(database, "SELECT * FROM trf_data")), database.globalinfo().get("ReferenceID")
    if not primary.is_file():
        raise SolvusError(f'its features have no times. Put "{primary.name}" beside it.')
    with _opened(vallen.PriDatabase, primary) as database:
        if reference not in (None, database.globalinfo().get("FileID")):
            raise SolvusError(f'"{primary.name}" beside it is from another test.')
    hits = Recording.joined(read_hits(Source(primary))).hits[0]
    table = {name: np.concatenate([*(page[name] for page in pages), [np.nan]]) for name in pages[0]}
    row_of = {number: row for row, number in enumerate(table.pop("TRAI"))}
    rows = np.array([row_of.get(number, -1) for number in hits.features["waveform number"]], int)
    named = {column: _WAVEFORM_FEATURES.get(column, (column, 1)) for column in table}
    added = {name: table[column][rows] * factor for column, (name, factor) in named.items()}
    yield Recording.of([replace(hits, features=with_frequencies(hits.features | added))])


def read_waveforms(source: Source) -> Iterator[Recording]:
    """Hits, measured from the stored waveforms. Those of a continuous acquisition also join into one per channel."""
    with _opened(vallen.TraDatabase, source.path) as database:
        [*pages] = _pages(
            database, "SELECT Time, Chan, Pretrigger, Samples, SampleRate FROM view_tr_data ORDER BY SetID"
        )
        listing = {name: np.concatenate([page[name] for page in pages]) for name in pages[0]}
        source.expect(int(listing["Samples"].sum()))
        continuous = _is_continuous(listing)
        measured, times, kept = [], [], []
        cursor = database.connection().cursor()
        cursor.row_factory = sqlite3.Row
        for row in cursor.execute("SELECT * FROM view_tr_data ORDER BY SetID"):
            stored = _transient(row)
            volts = stored.values if continuous else _above_threshold(stored)
            extras = {"channel": stored.channel, "waveform number": row["TRAI"]}
            measured.append(measure_hit(volts, row["SampleRate"], stored.threshold or 0, "Vallen") | extras)
            times.append(row["Time"])
            kept += [stored] if source.whole else []
            if continuous:
                name = f"channel {stored.channel}"
                yield Recording.of([Waveform(name, stored.values, stored.rate, "V", stored.start, stored.full_scale)])
    kept.sort(key=lambda stored: stored.trigger)
    hits = Hits("hits", np.array(times, float), gathered(measured), "Vallen", tuple(kept))
    note = "Its hits were measured from their waveforms. The instrument's own figures are in the .pridb."
    yield Recording.of([hits.take(np.argsort(hits.times, stable=True))], [note])


def _is_continuous(listing: dict[str, np.ndarray]) -> bool:
    """Whether each waveform starts where the one before it on its channel ends."""
    order = np.argsort(listing["Chan"], stable=True)
    channel, time, samples, rate = (listing[name][order] for name in ("Chan", "Time", "Samples", "SampleRate"))
    follows = np.diff(channel) == 0
    joins = (np.abs(np.diff(time) * rate[:-1] - samples[:-1]) < 0.5) & (np.diff(rate) == 0)
    return bool(follows.any() and joins[follows].all() and not listing["Pretrigger"].any())


def _transient(row: sqlite3.Row) -> Transient:
    must_fit(16 * row["Samples"])
    packed = row["DataFormat"] == _FLAC
    if (soundfile.info(io.BytesIO(row["Data"])).frames if packed else len(row["Data"]) // 2) != row["Samples"]:
        raise SolvusError(f"waveform {row['TRAI']} is damaged: it does not have the length that is stated.")
    volts = vallen.decode_data_blob(row["Data"], row["DataFormat"], row["TR_mV"])
    rate, pretrigger = float(row["SampleRate"]), row["Pretrigger"]
    start, full_scale = row["Time"] - pretrigger / rate, 32.768 * row["TR_mV"]
    name, threshold = f"waveform {row['TRAI']}", row["Thr"] * 1e-6
    return Transient(name, volts, rate, "V", start, full_scale, None, row["Chan"], pretrigger, threshold)


def _above_threshold(stored: Transient) -> np.ndarray:
    """From the trigger to the last threshold crossing."""
    after = stored.values[min(stored.pretrigger, len(stored) - 1) :]
    loud = np.flatnonzero(np.abs(after) >= (stored.threshold or 0))
    return after[: loud[-1] + 1] if len(loud) else after
