"""The table of runs: which files make up each run, with its offsets and its speed."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import pandas as pd

from solvus.columns.cells import as_numbers
from solvus.columns.matching import find_column, matched_columns
from solvus.errors import SolvusError
from solvus.metallurgy.headers import split_header
from solvus.metallurgy.units import convert


@dataclass(frozen=True)
class Run:
    files: dict[str, Path]  # by the sensor's column
    offsets: dict[str, float] = field(default_factory=dict)
    speed: float = math.nan  # mm/s
    rows: tuple[int, ...] = ()  # of the table; a run with labelled stretches has several

    @property
    def name(self) -> str:
        return next(iter(self.files.values())).name


def sensor_columns(table: pd.DataFrame) -> list[str]:
    """The columns in which most cells name a recording."""
    from solvus.formats.recordings import SUFFIXES

    def names_files(cells: pd.Series) -> bool:
        return bool(cells.dropna().map(lambda cell: PurePosixPath(_path(cell)).suffix.lower() in SUFFIXES).mean() > 0.5)

    return [name for name in table if table[name].notna().any() and names_files(table[name])]


def runs_of(
    table: pd.DataFrame, columns: Sequence[str], offsets: Mapping[str, float | str], speed: float | str | None
) -> list[Run]:
    """Rows that name the same files are one run. Every file is looked for before any is read."""
    cells = matched_columns(table, columns)
    shifts = {column: _per_row(table, offset, "s") for column, offset in offsets.items()}
    speeds = _per_row(table, speed, "mm/s") if speed in list(table) or isinstance(speed, float) else None
    rows: dict[tuple[Path, ...], list[int]] = {}
    for row in table.index:
        rows.setdefault(
            tuple(locate(table, cells[name][row], f'"{name}" in row {row + 1}') for name in columns), []
        ).append(row)
    runs = []
    for files, own in rows.items():
        shift = {column: float(values[own[0]]) for column, values in shifts.items()}
        if blank := [column for column, value in shift.items() if math.isnan(value)]:
            raise SolvusError(f'The offset of "{blank[0]}" is blank in row {own[0] + 1}.')
        pace = math.nan if speeds is None else float(speeds[own[0]])
        runs.append(Run(dict(zip(columns, files, strict=True)), shift, pace, tuple(own)))
    return runs


def locate(table: pd.DataFrame, cell: object, where: str) -> Path:
    """A relative path starts at the table's folder, or else at the working folder."""
    if pd.isna(cell) or not _path(cell):
        raise SolvusError(f"No file is named for {where}. Every run needs a file for every sensor.")
    folder = Path(table.attrs["file"]).parent if "file" in table.attrs else Path.cwd()
    for place in (folder / _path(cell), Path(_path(cell))):
        if place.is_file():
            return place.resolve()
    raise SolvusError(f'The file "{folder / _path(cell)}", named for {where}, does not exist.')


def in_unit(amount: str, unit: str) -> float:
    """A number with its unit, such as "1 m/min", in another unit."""
    parts = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)?\s*(.*?)\s*", amount, re.S)
    assert parts is not None
    return float(convert(float(parts[1] or 1), parts[2] or unit, unit))


def speed_from(speed: float | str | None, table: pd.DataFrame | None = None) -> float | str | None:
    """In mm/s, or the name of a column."""
    if isinstance(speed, str) and table is not None and (speed in table or not speed.strip()[:1].isdigit()):
        return find_column(speed, table)
    value = in_unit(speed, "mm/s") if isinstance(speed, str) else speed
    if value is not None and not 0 < value < math.inf:
        raise SolvusError(f"The speed must be above zero, not {speed}.")
    return None if value is None else float(value)


def _per_row(table: pd.DataFrame, value: float | str | None, unit: str) -> pd.Series:
    """A number, or a column in the unit that its header states."""
    if not isinstance(value, str):
        return pd.Series(value, table.index, dtype=float)
    name = find_column(value, table)
    return pd.Series(as_numbers(table[name]) * in_unit(split_header(name).unit, unit), table.index)


def _path(cell: object) -> str:
    """Tables are written on Windows and read anywhere; Explorer's "Copy as path" adds quotes."""
    return str(cell).strip().strip('"').replace("\\", "/")
