"""A table's rows, out of the grid and into DataFrames."""

import itertools

import numpy as np
import pandas as pd

from solvus.arrays import Array
from solvus.errors import SolvusError
from solvus.formats.blocks import Block
from solvus.formats.grid import Grid
from solvus.formats.places import numbered


def check_widths(grid: Grid, block: Block, rows: list[int], source: str, notes: list[str]) -> None:
    """In text, a row with more cells than the header has slipped, and a short last one was cut off."""
    if not (grid.separator or grid.raw) or not rows:
        return
    width = max(len(grid.rows[row]) for row in block.header[-2:] or rows[:1])
    if long := next((row for row in rows if len(grid.kinds[row]) > width), None):
        raise SolvusError(
            f"{source} has {len(grid.kinds[long])} cells in line {grid.lines[long]}, but only {width} columns: "
            f'"{grid.text(long)[:80]}". Put quotes around a cell that holds the separator, or name the extra column.'
        )
    widest = max(len(grid.rows[row]) for row in rows)
    short = [row for row in rows if len(grid.rows[row]) < min(width, widest)]
    if short == [len(grid.rows) - 1] and grid.ends_abruptly and len(rows) > 2:
        notes.append(f"Skipped line {grid.lines[rows.pop()]}: the file ends in the middle of it.")
    elif short:
        lines = numbered("line", [grid.lines[row] for row in short])
        notes.append(f"There are fewer cells than columns in {lines}; the last columns are blank there.")


def frames_of(grid: Grid, rows: list[int]) -> list[pd.DataFrame]:
    frames = []
    for is_stretch, run in itertools.groupby(rows, grid.stretches.__contains__):
        if is_stretch:
            frames += [grid.stretches[row] for row in run]
            continue
        cells = [grid.rows[row] for row in run]
        array = np.full((len(cells), max(map(len, cells))), "", dtype=object)
        for place, row in enumerate(cells):
            array[place, : len(row)] = row
        array[array == ""] = np.nan
        frames.append(_like_stretches(array, grid) if grid.stretches else pd.DataFrame(array, dtype=object))
    return frames


def _like_stretches(array: Array, grid: Grid) -> pd.DataFrame:
    """With the types of the stretches wherever the cells allow, since one loose cell makes a whole column slow."""
    columns = dict(enumerate(array.T))
    for place, dtype in enumerate(next(iter(grid.stretches.values())).dtypes[: len(columns)]):
        cells = columns[place]
        if not pd.api.types.is_float_dtype(dtype):
            columns[place] = pd.Series(cells, dtype=dtype)
        elif all(cell != cell or grid.plain.fullmatch(cell) for cell in cells):
            columns[place] = np.array([float(str(cell).replace(",", ".")) for cell in cells])
    return pd.DataFrame(columns)
