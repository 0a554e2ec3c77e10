"""Say where a cell is, in the table and in the file that the table came from."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from solvus.arrays import Array

_MOST_JUMPS = 100  # pandas copies a table's attrs at every step, so they must stay small


def line_jumps(lines: Array) -> list[list[int]]:
    """For `attrs["lines"]`: the rows, with their lines, at which the file's lines do not simply count on."""
    starts = np.flatnonzero(np.diff(lines, prepend=-1) != 1)
    jumps = [[int(row), int(lines[row])] for row in starts[:_MOST_JUMPS]]
    return jumps + [[int(row), 0] for row in starts[_MOST_JUMPS : _MOST_JUMPS + 1]]


def place_of(attrs: Mapping[Any, Any], row: int, column: object) -> str:
    """Rows of data count from 1 below the header, as in `exclude`; `row` counts from 0."""
    start, line = next(((start, line) for start, line in reversed(attrs.get("lines", [])) if start <= row), (0, 0))
    where = f" (line {line + row - start})" if line else ""
    file = f'In "{Path(attrs["file"]).name}", row' if "file" in attrs else "Row"
    return f'{file} {row + 1}{where} of the column "{column}"'


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def numbered(noun: str, numbers: Sequence[int], most: int = 5) -> str:
    more = f" and {len(numbers) - most:,} more" if len(numbers) > most else ""
    return f"{noun}{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:most]))}{more}"
