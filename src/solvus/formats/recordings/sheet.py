"""A recording in a workbook or a Parquet file."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from solvus.errors import SolvusError, listed
from solvus.formats.recordings.channels import Recording
from solvus.formats.recordings.columns import Columns
from solvus.formats.recordings.lines import DayClock, time_of_day
from solvus.formats.recordings.names import rate_in, time_unit
from solvus.formats.recordings.source import Source


def read(source: Source) -> Iterator[Recording]:
    from solvus.formats.tables import read_sheet

    sheet = read_sheet(source.path, headerless=True)
    columns, left_out = [], []
    for heading, cells in sheet.table.items():
        name = str(heading) if sheet.headed else ""
        if (seconds := _elapsed(cells)) is not None:
            columns.append(("Time (s)", seconds))
        elif (numbers := _numbers(cells, str(heading))) is not None:
            columns.append((name, numbers))
        else:
            left_out.append(heading)
    if not any(time_unit(name) is None for name, _ in columns):
        raise SolvusError("it has no column of samples.")
    rows = np.column_stack([values for _, values in columns])
    table = Columns(source, [name for name, _ in columns], rows, rate_in(sheet.above))
    notes = [*table.notes, *([f"Left out, as they hold no numbers: {listed(left_out)}."] if left_out else [])]
    yield Recording.of(table.push(rows), [*sheet.table.attrs.get("notes", ()), *notes])
    yield Recording.of(table.finish())


def _elapsed(cells: pd.Series) -> np.ndarray | None:
    """Seconds since the first row, for a column of times of day."""
    if cells.dtype.kind in "Mm":
        return (cells - cells.iloc[0]).dt.total_seconds().to_numpy() if cells.nunique() > 1 else None
    if cells.dtype.kind in "biuf" or time_of_day(str(cells.iloc[0])) is None:
        return None
    day = DayClock()
    return np.array([np.nan if (seconds := time_of_day(str(cell))) is None else day(seconds) for cell in cells])


def _numbers(cells: pd.Series, name: str) -> np.ndarray | None:
    """None for a column of text. A stray word among numbers is an error."""
    numbers = pd.to_numeric(cells, errors="coerce")
    if cells.dtype.kind in "Mm" or numbers.count() <= cells.count() / 2:
        return None
    if len(stray := np.flatnonzero(numbers.isna() & cells.notna())):
        raise SolvusError(f'sample {stray[0] + 1:,} of "{name}" is "{str(cells.iloc[stray[0]])[:40]}", not a number.')
    return numbers.to_numpy(float, na_value=np.nan)
