"""What kind of study the dropped files make, and its first choices."""

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from solvus.api.fit_curves import read_curves
from solvus.app.source import Source
from solvus.columns.cells import holds_numbers
from solvus.columns.roles import guess_roles
from solvus.curves.layouts import SUFFIXES as TABLE_SUFFIXES
from solvus.errors import SolvusError, listed
from solvus.formats.recordings import is_recording
from solvus.formats.tables import read_table
from solvus.signals.labels import means_sound
from solvus.signals.runs import locate, sensor_columns

_POINTS_OF_A_CURVE = 20  # with fewer per specimen, rows are experiments, such as the steps of an ageing series
_LISTS_TRIED = 5


def guess_source(files: list[Path]) -> Source:
    if runs := list_of_runs(files):
        return source_as("signals", runs)
    if any(map(is_recording, files)):
        raise SolvusError(
            "Recordings need a list of runs: a sheet with a row per run, a column of file names per sensor, and the "
            "label. Drop it together with them."
        )
    tables = [file for file in files if file.suffix.lower() in TABLE_SUFFIXES] or files
    if len(tables) > 2:
        return Source("curves", Path(os.path.commonpath(tables)))
    *index, largest = sorted(tables, key=lambda file: file.stat().st_size)
    curves = Source("curves", largest, {"index": os.path.relpath(index[0], largest.parent)} if index else {})
    with suppress(SolvusError):
        family = read_curves(curves.data, **curves.fit)
        if 1 < len(family.curves) <= len(family.points) / _POINTS_OF_A_CURVE:
            return curves
    return curves if index else source_as("table", largest)


def source_as(kind: str, path: Path, **read: Any) -> Source:
    """With the likeliest target. The library guesses the rest."""
    if kind == "curves":
        return Source(kind, path, read)
    try:
        table = read_table(path, **read)
    except SolvusError:  # the Data page gives the reason, beside the choice of another sheet or code page
        return Source(kind, path, read=read)
    table = table.drop(columns=sensor_columns(table) if kind == "signals" else [])
    roles = guess_roles(table)
    results = [name for name, role in roles.items() if role.kind == "result"]
    others = [name for name, role in roles.items() if role.kind in ("input", "leak")]
    if kind == "signals":
        labels = [name for name in table if _has_sound(table[name])]
        likely = labels or results or others
        return Source(kind, path, {"target": likely[-1]} if likely else {}, read)
    return Source(kind, path, {"target": (results or others or list(table))[-1:]}, read)


def list_of_runs(files: list[Path]) -> Path | None:
    """The table that names recordings. They are moved to the folders that it names, which a browser does not send."""
    tables = [file for file in files if file.suffix.lower() in TABLE_SUFFIXES]
    suffixes = Counter(file.suffix for file in tables)
    tables.sort(key=lambda file: (len(file.parts), suffixes[file.suffix], file.stat().st_size))
    for path in tables[:_LISTS_TRIED]:
        with suppress(SolvusError):
            table = read_table(path)
            sensors = sensor_columns(table)
            cells = {str(cell).strip().replace("\\", "/") for name in sensors for cell in table[name].dropna()}
            _lay_out(files, path.parent, cells)
            # An index of curves names files as well, but they are tables, and no label says what is sound.
            is_index = all(Path(cell).suffix.lower() in TABLE_SUFFIXES for cell in cells)
            if not sensors or (is_index and not any(_has_sound(table[name]) for name in table) and _are_curves(files)):
                continue
            if len(files) == 1:
                locate(table, min(cells), "")
            return path
    return None


def only_table(files: list[Path]) -> Path:
    if len(files) > 1:
        raise SolvusError(f"Drop one sheet, not {listed(file.name for file in files)}.")
    return files[0]


def _lay_out(files: list[Path], folder: Path, cells: set[str]) -> None:
    named, dropped = Counter(Path(cell).name for cell in cells), set(files)
    for cell in cells:
        place, loose = (folder / cell).resolve(), folder / Path(cell).name
        is_inside = place.is_relative_to(folder.resolve())
        if named[loose.name] == 1 and loose in dropped and is_inside and not place.exists():
            place.parent.mkdir(parents=True, exist_ok=True)
            loose.rename(place)


def _has_sound(cells: pd.Series) -> bool:
    return not holds_numbers(cells) and any(means_sound(str(label)) for label in cells.dropna().unique())


def _are_curves(files: list[Path]) -> bool:
    with suppress(SolvusError):
        return read_curves(Path(os.path.commonpath(files))).axes.kind in ("stress-strain", "creep", "temperature")
    return False
