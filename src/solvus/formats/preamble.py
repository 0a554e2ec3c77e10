"""The settings and results that a test machine writes above its table."""

import re

from solvus.formats.blocks import Block, is_unit_cell
from solvus.formats.grid import NUMBER, Grid, cell_text
from solvus.formats.headings import headings
from solvus.formats.notation import Decimal, decimal_mark, read_cell

_PAIR = re.compile(r"[#%\s]*([^:=]*[^\W\d][^:=]*?)\s*[:=]\s*(\S.*)")


def preamble_values(grid: Grid, blocks: list[Block], end: int) -> dict[str, float | str]:
    """From the rows before `end`: lines of a name, a value and perhaps a unit, and tables of a single row."""
    around = grid.rows[: end + 20]
    decimal = decimal_mark((cell for row in around for cell in row if isinstance(cell, str)), ".")
    values: dict[str, float | str] = {}
    tabled: set[int] = set()
    for block in blocks:
        rows = [row for row in block.body if NUMBER in grid.kinds[row]]
        if block.names is not None and block.names < end and len(rows) == 1 and grid.kinds[rows[0]].count(NUMBER) > 1:
            names = headings(grid, block, len(grid.kinds[block.names]))[1]
            for name, cell in zip(names, grid.rows[rows[0]], strict=False):
                _add(values, name, cell_text(cell), "", decimal)
            tabled |= {*block.header, *rows}
    for row in sorted(set(range(end)) - tabled):
        cells = [grid.raw[grid.lines[row]]] if grid.raw else [cell_text(cell) for cell in grid.rows[row] if cell != ""]
        if len(cells) == 1 and (pair := _PAIR.fullmatch(cells[0][:300].strip())):
            _add(values, pair[1], pair[2], "", decimal)
        elif len(cells) == 2 or (len(cells) == 3 and is_unit_cell(cells[2])):
            _add(values, cells[0].strip("#:= "), cells[1], cells[2].strip("()[]") if cells[2:] else "", decimal)
    return values


def _add(values: dict[str, float | str], name: str, cell: str, unit: str, decimal: Decimal) -> None:
    reading = read_cell(cell, decimal)
    if reading.form == "placeholder" or read_cell(name, decimal).form != "word":
        return
    # A letter right behind digits is more often part of a name, as in 316L, than a unit.
    is_number = reading.form in ("number", "grouped") and not re.search(r"\d[A-Z]$", cell)
    unit = unit or (reading.unit if is_number else "")
    values.setdefault(f"{name} ({unit})" if unit else name, reading.value if is_number else cell)
