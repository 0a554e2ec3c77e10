"""Where the rows of a text recording start. Only its first lines are used, so that the rest can be streamed."""

import csv
import re
from dataclasses import dataclass

from solvus.errors import SolvusError
from solvus.formats.delimited import text_grid
from solvus.formats.headings import headings
from solvus.formats.layout import Layout
from solvus.formats.recordings.columns import FEWEST_PIXELS, FIRST_ROWS

_HEADER_LINES = 16
_GAP = re.compile(r"""[\s,;|"']+""")
_VALUE = re.compile(r"[-+−]?\.?\d[-+−:/.\dETZ]*|[-+]?(nan|inf)|오[전후]", re.I)


@dataclass(frozen=True)
class Head:
    separator: str | None  # None: spaces
    first: int  # the index of the first row among the lines
    names: list[str]  # with their units; empty where there is none
    rows: list[list[str]]  # the first few


def cells_of(line: str, separator: str | None) -> list[str]:
    if separator is None:
        return line.replace('"', "").split()
    quoted = '"' in line
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True)) if quoted else line.split(separator)
    return [cell.strip() for cell in cells]


def find_head(lines: list[str], last: bool) -> Head | None:
    """None while more lines are needed. The separator and the header are found as in any table."""
    if not (run := _first_run(lines, last)):
        return None
    above = [index for index in range(run[0]) if lines[index].strip(" \t,;")][-_HEADER_LINES:]
    above = _without_other_tables(lines, above, run)
    shown = above + run
    grid = text_grid("".join(re.sub("^[#%] ", "  ", lines[index][:100_000]) + "\n" for index in shown), "it")
    separator = grid.separator.strip(" ") or None
    rows = [cells_of(lines[index], separator) for index in run]
    while len(rows[0]) < len(rows[-1]) and len(rows) > 2 and len(rows[0]) <= 2:  # a count or a date above the table
        run, rows = run[1:], rows[1:]
    width = max(map(len, rows))
    rows = [row + [""] * (width - len(row)) for row in rows]
    if width > FEWEST_PIXELS:  # wavelengths are numbers, which no other header has
        if len(rows) > 1 and not rows[0][0] and rows[1][0]:
            return Head(separator, run[1], rows[0], rows[1:])
        names = cells_of(lines[above[-1]], separator) if above else []
        if len(names) == width and all(name[:1].isdigit() for name in names[2:-1]):
            return Head(separator, run[0], names, rows)
    layout = Layout.of(grid)
    block = layout.parts[0] if layout.parts[-1] is layout.blocks[-1] else layout.blocks[-1]
    if block.names is not None:  # rows with a word in them may stand between the header and the run
        return Head(separator, shown[grid.lines[block.header[-1]] - 1] + 1, headings(grid, block, width)[1], rows)
    if separator == "," and all(re.fullmatch(r"[-+]?\d+,\d+([eE].*)?", lines[index].strip()) for index in run):
        raise SolvusError(f'"{lines[run[0]][:40]}" may be one number or two. Add a line that names the columns.')
    return Head(separator, run[0], [""] * width, rows)


def _words(line: str) -> list[str]:
    return [word for word in _GAP.split(line[:200]) if word.strip("-")]


def _without_other_tables(lines: list[str], above: list[int], run: list[int]) -> list[int]:
    """Numbers above a line of names belong to another table, unless those names stand above them as well."""
    rows = [index for index in above if any(map(_VALUE.fullmatch, _words(lines[index])[:1]))]
    nearer = [index for index in above if index > max(rows, default=-1)]
    earlier = {lines[index] for index in above if index not in nearer}
    separator = next((mark for mark in "\t;|," if mark in lines[run[0]]), ",")
    for line in (lines[index] for index in nearer):
        fits = separator in line and all(line.split(separator)[:2])
        if fits and line not in earlier and not any(map(_VALUE.fullmatch, _words(line))):
            return nearer
    return above


def _first_run(lines: list[str], last: bool) -> list[int]:
    """The first lines that follow each other and each start with a value, or all with the same label.

    In a file too short for that, the longest such run.
    """
    runs: list[list[int]] = [[]]
    label = ""
    for index, line in enumerate(lines):
        if not (words := _words(line)):
            continue
        values = [bool(_VALUE.fullmatch(word)) for word in words]
        before, label = label, "" if values[0] else words[0]
        if label != before:
            runs.append([])
        if values[0] or (2 * sum(values) >= max(len(values), 3) and label[0] not in "#%/"):
            runs[-1].append(index)
        else:
            runs.append([])
        if len(runs[-1]) == FIRST_ROWS:
            return runs[-1]
    return max(runs, key=len) if last else []
