"""Cut the main table out of a grid."""

import itertools
import re
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from solvus.arrays import Array
from solvus.errors import SolvusError
from solvus.formats import limits
from solvus.formats.blocks import Block, columns_of, filled, find_blocks
from solvus.formats.body import Body, sort_rows
from solvus.formats.grid import DATE, NUMBER, WORD, Grid
from solvus.formats.headings import headings
from solvus.formats.places import counted, line_jumps, numbered
from solvus.formats.preamble import preamble_values

SECTION = "Section"


@dataclass
class Sheet:
    table: pd.DataFrame
    headed: bool = True
    form: str = ""  # how a text file was split into cells
    preamble: dict[str, float | str] = field(default_factory=dict)
    above: list[str] = field(default_factory=list)  # the lines above the header
    titles: dict[str, str] = field(default_factory=dict)  # by column: the title of its band
    plain_names: dict[str, str] = field(default_factory=dict)  # by column: its name without that title


@dataclass
class Layout:
    """Where the tables of a grid are. The main one may come in several parts, each under the same names."""

    grid: Grid
    blocks: list[Block]
    parts: list[Block]

    @classmethod
    def of(cls, grid: Grid, header: int | None = None, marks: Collection[str] = ()) -> "Layout":
        grid.marks = marks
        if header is not None and header not in grid.lines:
            raise SolvusError(
                f"Line {header} cannot be the header: the table's lines are 1 to {max(grid.lines, default=1)}."
            )
        blocks = find_blocks(grid, None if header is None else grid.lines.index(header))
        if len(blocks) == 1 and header is None:
            blocks = _header_at_top(grid, blocks[0])
        alike: dict[object, list[Block]] = {}
        for block in blocks:
            alike.setdefault(block.names is not None and frozenset(_names(grid, block)), []).append(block)
        tables = list(alike.values())
        sizes = [sum(part.size(grid) + (part.names is not None) for part in parts) for parts in tables]
        return cls(grid, blocks, tables[0 if header else sizes.index(max(sizes))])

    @property
    def size(self) -> int:
        return sum(part.size(self.grid) for part in self.parts)

    @property
    def names(self) -> list[str]:
        return _names(self.grid, self.parts[0]) if self.parts[0].names is not None else []

    def sheet(self, source: str) -> Sheet:
        """The cells are still as written. The table's attrs have the notes, and the line of each row."""
        grid, first = self.grid, self.parts[0]
        bodies = [sort_rows(grid, part) for part in self.parts]
        notes = list(grid.notes)
        for part, body in zip(self.parts, bodies, strict=True):
            _check_widths(grid, part, body.rows, source, notes)
        rows = [row for body in bodies for row in body.rows]
        if not rows:
            raise SolvusError(f"{source} has no rows of data.")
        width = max(len(grid.kinds[row]) for row in rows + first.header[-2:])
        width = max([width, *(stretch.shape[1] for row, stretch in grid.stretches.items() if row >= rows[0])])
        limits.within(len(rows) * width, limits.MAX_LOOSE_CELLS, source, "cells, counting the blank ones")
        names, plain, titles = headings(grid, first, width)
        frames = []
        for part, body in zip(self.parts, bodies, strict=True):
            own = headings(grid, part, width)[1] if part is not first else plain
            order = range(width) if own == plain else [own.index(name) if name in own else width for name in plain]
            frames += [frame.reindex(columns=order).set_axis(names, axis=1) for frame in _frames(grid, body.rows)]
        table = pd.concat(frames, ignore_index=True) if len(frames) > 1 else frames[0]
        if empty := [
            name
            for name, own in zip(names, plain, strict=True)
            if (not own or own.isdigit()) and table[name].isna().all()
        ]:
            table = table.drop(columns=empty)
        sizes = [grid.size(row) for row in rows]
        if sections := self._sections(bodies):
            starts = np.searchsorted(list(sections), rows) - 1
            labels = np.array(list(sections.values()), dtype=object)[np.repeat(starts, sizes)]
            table.insert(0, SECTION if SECTION not in table else f"{SECTION} title", labels)
            notes.append(f'The titles of {len(sections)} sections are in the column "{table.columns[0]}".')
        top = first.header[0] if first.header else rows[0]
        lines = np.concatenate([np.arange(size) + grid.lines[row] for row, size in zip(rows, sizes, strict=True)])
        table.attrs = {"notes": notes + self._notes(bodies, bool(sections)), "lines": line_jumps(lines)}
        return Sheet(
            table, first.names is not None, grid.form, preamble_values(grid, self.blocks, top if len(set(titles)) > 1 and len(set(plain)) < len(plain) else first.names or top),
            [grid.text(row) for row in range(first.names or top) if grid.kinds[row]],
            {name: title for name, title in zip(names, titles, strict=True) if title and name in table},
            dict(zip(names, plain, strict=True)),
        )  # fmt: skip

    def _sections(self, bodies: list[Body]) -> dict[int, str]:
        """Titles by row, if every stretch of rows has its own: below the header, or above each repeat of it."""
        grid = self.grid
        titles = {row: title for body in bodies for row, title in body.titles.items()}
        if len(self.parts) > 1 and not titles:
            for part in self.parts:
                above = [row for row in range(part.names or 0)[-3:] if grid.kinds[row]][-1:]
                if not above or grid.kinds[above[0]].strip() != WORD:
                    return {}
                titles[above[0]] = grid.text(above[0]).strip(grid.separator + "\t #")
        is_complete = len(set(titles.values())) > 1 and bodies[0].rows and min(titles) < bodies[0].rows[0]
        return titles if is_complete and not any(re.search(r"(?i)\bpage\b", t) for t in titles.values()) else {}

    def _notes(self, bodies: list[Body], has_sections: bool) -> list[str]:
        grid, first, notes = self.grid, self.parts[0], []
        if first.names is not None and (first.names or first.units):
            units = f", with units in line {grid.lines[first.units]}" if first.units else ""
            notes.append(f"The header is in line {grid.lines[first.names]}{units}.")
        if len(self.parts) > 1:
            notes.append(f"Joined {len(self.parts)} blocks that have the same header.")
        remarks = [row for body in bodies for row in body.remarks if not (has_sections and row in body.titles)]
        totals = [row for body in bodies for row in body.totals]
        for rows, what in ((remarks, "titles or notes"), (totals, "totals or averages")):
            if rows:
                lines = numbered("line", [grid.lines[row] for row in rows])
                notes.append(f'Skipped {lines} as {what}, such as "{grid.text(rows[0])[:60]}".')
        parts, others = set(self.parts), []
        for block in self.blocks:
            rows = [row for row in block.body if NUMBER in grid.kinds[row]] if block not in parts else []
            # What stands above the header with one number to a line is a preamble.
            is_table = len(rows) > 1 and block.size(grid) > len(rows) + 1
            if rows and (is_table or rows[0] > (first.names or 0)):
                count = counted(sum(map(grid.size, rows)), "row")
                how = "" if block.names is None else f"; header={grid.lines[block.names]} would read it"
                others.append(f"Did not read another table, of {count} from line {grid.lines[rows[0]]} on{how}.")
        return notes + others[:5]


def _names(grid: Grid, block: Block) -> list[str]:
    plain = headings(grid, Block(block.names, block.units), len(grid.kinds[block.names or 0]))[1]
    return [name for name in plain if name]


def _header_at_top(grid: Grid, block: Block) -> list[Block]:
    """Where no words stand above numbers: a table of text alone, or one whose names are mostly numbers."""
    rows = [row for row in block.body if grid.kinds[row]]
    widths = [len(filled(grid.kinds[row])) for row in rows]
    top = next((row for row, width in zip(rows, widths, strict=True) if 2 * width > np.median(widths)), None)
    if top is None:
        return [block]
    kinds, below = grid.kinds[top], [row for row in rows if row > top][:50]
    words = {place for place, kind in enumerate(kinds) if kind == WORD}
    only_words = NUMBER not in kinds and DATE not in kinds and not columns_of(grid, below)
    has_corner = len(kinds) > 2 and words == {0} and 0 in columns_of(grid, below, NUMBER + DATE)
    return [Block(top, body=list(range(top + 1, len(grid.rows))))] if only_words or has_corner else [block]


def _check_widths(grid: Grid, block: Block, rows: list[int], source: str, notes: list[str]) -> None:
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


def _frames(grid: Grid, rows: list[int]) -> list[pd.DataFrame]:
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
