"""Cut the main table out of a grid."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from solvus.errors import SolvusError
from solvus.formats import limits
from solvus.formats.blocks import Block, columns_of, filled, find_blocks
from solvus.formats.body import Body, sort_rows
from solvus.formats.frames import check_widths, frames_of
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
        if header is not None and not grid.kinds[grid.lines.index(header)]:
            raise SolvusError(f"Line {header} cannot be the header: it is blank.")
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
            check_widths(grid, part, body.rows, source, notes)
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
            frames += [frame.reindex(columns=order).set_axis(names, axis=1) for frame in frames_of(grid, body.rows)]
        table = pd.concat(frames, ignore_index=True) if len(frames) > 1 else frames[0]
        nameless = [name for name, own in zip(names, plain, strict=True) if not own or own.isdigit()]
        table = table.drop(columns=[name for name in nameless if table[name].isna().all()])
        sizes = [grid.size(row) for row in rows]
        if sections := self._sections(bodies):
            starts = np.searchsorted(list(sections), rows) - 1
            labels = np.array(list(sections.values()), dtype=object)[np.repeat(starts, sizes)]
            table.insert(0, SECTION if SECTION not in table else f"{SECTION} title", labels)
            notes.append(f'The titles of {len(sections)} sections are in the column "{table.columns[0]}".')
        # The row above the names belongs to the preamble, unless its titles were needed to tell columns apart.
        top = rows[0] if first.names is None else first.header[0] if len(set(plain)) < len(plain) else first.names
        lines = np.concatenate([np.arange(size) + grid.lines[row] for row, size in zip(rows, sizes, strict=True)])
        table.attrs = {"notes": notes + self._notes(bodies, bool(sections)), "lines": line_jumps(lines)}
        return Sheet(
            table, first.names is not None, grid.form, preamble_values(grid, self.blocks, top),
            [grid.text(row) for row in range(top) if grid.kinds[row]],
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
    numbers = columns_of(grid, [row for row in rows if row > top and NUMBER in grid.kinds[row]][:50])
    only_words = NUMBER not in kinds and DATE not in kinds and numbers <= words and (len(words) > 1 or not numbers)
    has_corner = len(kinds) > 2 and words == {0} and 0 in columns_of(grid, below, NUMBER + DATE)
    return [Block(top, body=list(range(top + 1, len(grid.rows))))] if only_words or has_corner else [block]
