"""Find the tables in a grid by their structure: a header is a row of words above columns of numbers."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from solvus.formats.grid import BLANK, DATE, NUMBER, PLACEHOLDER, WORD, Grid, cell_text
from solvus.formats.notation import read_cell
from solvus.metallurgy.elements import ELEMENTS
from solvus.metallurgy.units import is_unit

_LOOK = 8  # rows that show what a column holds
_MOST_HEADER_ROWS = 4
_ONLY_ELEMENTS = ELEMENTS.keys() - {"C", "N", "V", "W"}


@dataclass(eq=False)
class Block:
    names: int | None  # the row of the names; None when there is no header
    units: int | None = None
    band: int | None = None  # a row of titles above the names
    body: list[int] = field(default_factory=list)  # the rows below the header, blank ones too

    @property
    def header(self) -> list[int]:
        return [row for row in (self.band, self.names, self.units) if row is not None]

    def size(self, grid: Grid) -> int:
        return sum(grid.kinds[row].count(NUMBER) * grid.size(row) for row in self.body)


def find_blocks(grid: Grid, names_row: int | None = None) -> list[Block]:
    """Every table, in order. `names_row` is a row known to hold names; only what follows it is searched."""
    blocks, row = [Block(None)], 0
    if names_row is not None:
        units = names_row + 1 if _is_unit_row(grid, names_row + 1, names_row) else None
        blocks, row = [Block(names_row, units)], (units or names_row) + 1
    while row < len(grid.rows):
        found = _header_at(grid, row) if WORD in grid.kinds[row] else None
        if found and _starts_anew(grid, found, blocks[-1]):
            blocks.append(found)
            row = found.header[-1] + 1
        else:
            blocks[-1].body.append(row)
            row += 1
    return blocks


def columns_of(grid: Grid, rows: list[int], kinds: str = NUMBER) -> set[int]:
    """The columns in which most filled cells of these rows are of these kinds."""
    width = max((len(grid.kinds[row]) for row in rows), default=0)
    columns = ("".join(cells) for cells in zip(*(grid.kinds[row].ljust(width) for row in rows), strict=True))
    return {
        place
        for place, cells in enumerate(columns)
        if 2 * sum(map(cells.count, kinds)) > len(cells) - cells.count(BLANK) - cells.count(PLACEHOLDER)
    }


def filled(kinds: str) -> set[int]:
    return {place for place, kind in enumerate(kinds) if kind != BLANK}


def shares_a_cell(grid: Grid, row: int, others: list[int]) -> bool:
    words = [(place, grid.rows[row][place]) for place, kind in enumerate(grid.kinds[row]) if kind == WORD]
    return any(
        grid.rows[other][place : place + 1] == [word] for other in others if other != row for place, word in words
    )


def is_unit_cell(cell: object) -> bool:
    text = cell_text(cell)
    return bool(re.fullmatch(r"\(.*\)|\[.*\]", text)) or is_unit(text)


def _header_at(grid: Grid, top: int) -> Block | None:
    """The header that starts in this row, if it is one."""
    kinds = grid.kinds
    if not _is_wordy(kinds[top]):
        return None
    if _counts_repeats(grid, top + 1, top):
        return Block(top + 1, band=top)
    rows, row = [top], top + 1
    while row < len(kinds) and row < top + 2 * _MOST_HEADER_ROWS:
        if kinds[row] and not (_is_wordy(kinds[row], strictly=True) or _is_unit_row(grid, row, rows[-1])):
            break
        rows += [row] if kinds[row] else []
        row += 1
    below = [row for row in range(row, min(row + _LOOK, len(kinds))) if NUMBER in kinds[row]]
    below = [row for row in below if all(kinds[between] for between in range(below[0], row))]
    numbers = columns_of(grid, below)
    if not numbers:
        return None
    # Titles of sections and rows without results may stand between the names and the first numbers.
    covering = [row for row in rows if _names_columns(grid, row, numbers)]
    units = next((b for a, b in pairwise(rows) if a in covering and _is_unit_row(grid, b, a)), None)
    covering = [row for row in covering if units is None or row < units]
    if not covering:
        return None
    names = next((row for row in covering[::-1] if not _is_like_data(grid, row, below)), covering[0])
    units = units if names == covering[-1] else None
    band = names - 1 if names - 1 in rows else None
    if top != names and (top != band or not _is_band(grid, top, names)):
        return None
    return Block(names, units, band)


def _counts_repeats(grid: Grid, row: int, titles: int) -> bool:
    """Whether the row numbers the columns under a title, as in "Hardness" over 1, 2, 3."""
    if row >= len(grid.rows) or not re.match(r" +n", grid.kinds[row]):
        return False
    start, above = grid.kinds[row].index(NUMBER), grid.kinds[titles].ljust(len(grid.kinds[row]))
    return [cell_text(cell) for cell in grid.rows[row][start : start + 2]] == ["1", "2"] and above[
        start : start + 2
    ] == WORD + BLANK


def _is_wordy(kinds: str, *, strictly: bool = False) -> bool:
    return WORD in kinds and kinds.count(NUMBER) + kinds.count(DATE) <= (0 if strictly else kinds.count(WORD))


def _names_columns(grid: Grid, row: int, numbers: set[int]) -> bool:
    kinds = grid.kinds[row].ljust(max(numbers) + 1)
    words = sum(kinds[place] == WORD for place in numbers)
    over_numbers = sum(kinds[place] in (NUMBER, DATE) for place in numbers)
    if len(filled(kinds)) == 1 and (
        len(numbers) > 1 or re.search(r": \S|^[#>]", cell_text(grid.rows[row][kinds.index(WORD)]))
    ):
        return False
    if words and _is_band(grid, row - 1, row):  # a title that spans both rows leaves a gap in the lower one
        words += sum(kinds[place] == BLANK and grid.kinds[row - 1][place : place + 1] == WORD for place in numbers)
    is_one_mark = over_numbers and words > 2 * len({grid.rows[row][place] for place in numbers if kinds[place] == WORD})
    return 2 * words >= len(numbers) and words > over_numbers and not is_one_mark


def _is_like_data(grid: Grid, row: int, others: list[int]) -> bool:
    """Whether a row of words has a cell that only data would have, or shares a category with the other rows."""
    has_value = any(read_cell(cell_text(cell), ".").form != "word" for cell in grid.rows[row] if cell != "")
    return has_value or shares_a_cell(grid, row, others)


def _is_band(grid: Grid, row: int, names: int) -> bool:
    return row >= 0 and _is_wordy(grid.kinds[row], strictly=True) and len(grid.kinds[row]) <= len(grid.rows[names])


def _is_unit_row(grid: Grid, row: int, names: int) -> bool:
    if row >= len(grid.rows):
        return False
    above = grid.rows[names]
    pairs = [(cell, above[place] if place < len(above) else "") for place, cell in enumerate(grid.rows[row])]
    cells = [cell for cell, name in pairs if cell not in ("", "-", name)]
    if any(
        kind in (NUMBER, DATE) and cell_text(cell) != "1"
        for kind, (cell, _) in zip(grid.kinds[row], pairs, strict=False)
    ):
        return False
    units = [cell for cell in cells if cell_text(cell) != "1" and is_unit_cell(cell)]
    # C, N, S, V and W are elements too. A unit has a name above it; the names under a band often have none.
    nameless = sum(name == "" and cell != "" for cell, name in pairs)
    if not units or 2 * len(units) < len(cells) or 4 * nameless > len(cells) or _ONLY_ELEMENTS & set(cells):
        return False
    # A specimen named A is no ampere: some unit must stand above numbers.
    below = grid.kinds[row + 1 : row + 1 + _LOOK]
    places = [place for place, (cell, _) in enumerate(pairs) if cell in units]
    return any(kinds[place : place + 1] == NUMBER for kinds in below for place in places)


def _starts_anew(grid: Grid, found: Block, current: Block) -> bool:
    """Whether a header-like row ends the current table, rather than being one of its rows with words in it."""
    assert found.names is not None
    before = [row for row in current.body[-4 * _LOOK :] if NUMBER in grid.kinds[row]][-_LOOK:]
    after = [row for row in range(found.header[-1] + 1, len(grid.rows))[:_LOOK] if NUMBER in grid.kinds[row]]
    if not before:
        is_headed = current.names is not None and all(grid.kinds[row] for row in current.body)
        return not (is_headed and found.units is None and _is_like_data(grid, found.names, after))
    names = grid.rows[found.names]
    if current.names is not None and names == grid.rows[current.names]:
        return True
    words = [place for place, kind in enumerate(grid.kinds[found.names]) if kind == WORD]
    if shares_a_cell(grid, found.names, before + after):
        return len(words) > 2 and found.units is not None
    numbers = columns_of(grid, after)
    width = max(len(grid.kinds[row]) for row in before + current.header)
    if columns_of(grid, before, WORD) & numbers or max(numbers, default=0) >= width:
        return True
    over_numbers = [names[place] for place in words if place in numbers]
    if len(set(over_numbers)) < 2 and found.units is None:
        return current.names is None and len(before) < len(after)
    has_labels = (
        len(before) > 1 and current.names is not None and grid.kinds[found.names][0] == WORD and 0 not in numbers
    )
    is_same_shape = has_labels and numbers == columns_of(grid, before) and len(grid.kinds[found.names]) == width
    if is_same_shape and found.units is None and not set(over_numbers) & set(grid.rows[current.names or 0]):
        return False  # if it is a header after all, its words are pointed out
    has_gap = any(NUMBER not in grid.kinds[row] or row > before[-1] for row in current.body[-2:])
    return has_gap or found.units is not None or current.names is None or any("(" in str(name) for name in names)
