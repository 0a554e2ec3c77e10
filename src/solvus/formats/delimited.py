"""Text to rows of cells: find the separator, and read long regular stretches at full speed."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

from solvus.errors import SolvusError
from solvus.formats import limits
from solvus.formats.aligned import Aligned
from solvus.formats.grid import NUMBER, Grid, Row, kinds_of
from solvus.formats.notation import PLAIN_WITH_COMMA
from solvus.formats.stretches import read_stretch

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
EDGE = 4_000  # characters at each end of a file that are read cell by cell, as titles and notes stand there
STRETCH = 4_000_000
_LINE_COST = 3  # a line takes as much memory as this many cells
_SAMPLE = 40  # lines
_GLUED = re.compile(r"[0-9][;\t|]|[;\t|][-+]?[0-9]|^[0-9]+ +[-+]?[0-9]+$|[0-9],[-+0-9.]*,|[0-9]\.[0-9]+,[-0-9]")


def text_grid(text: str, source: str) -> Grid:
    if "\x00" in text:
        text = text.rstrip("\x00")
        if "\x00" in text:
            raise SolvusError(f"{source} is not a table: it is damaged, or it is not text.")
    if re.search(r"\r[^\n]", text[: 100 * EDGE]):  # Windows' usual line ends can stay, which saves a pass
        text = _with_plain_line_ends(text)
    text = text.removesuffix("\x1a")
    sample = _sample(text)
    limits.within(max(map(len, sample), default=0), 100 * limits.MAX_COLUMNS, f"A line of {source}", "characters")
    separator = _separator(sample)
    aligned = Aligned.of(sample) if separator == " " else None
    form = f"Columns are separated by {SEPARATORS.get(separator, 'spaces')}." if separator else ""
    grid = Grid([], [], form, separator=separator.strip(" "), ends_abruptly=not text.endswith("\n"))
    line, loose, cells = 1, 0, 0
    pending = list(_pieces(text))[::-1]
    while pending:
        start, end = pending.pop()
        piece = text[start:end]
        stretch = read_stretch(piece, grid, separator) if start and end < len(text) else None
        if stretch is not None:
            grid.stretches[len(grid.rows)] = stretch
            _add_rows(grid, piece[: piece.index("\n")].partition("\r")[0], line, aligned, source)
            line, cells = line + len(stretch), cells + stretch.size
        elif (
            start
            and len(piece) > 8 * EDGE
            and end < len(text)
            and len(parts := list(_cut(text, start, end, len(piece) // 8))) > 1
        ):
            pending += parts[::-1]  # to close in on the irregular lines
        else:
            piece = _with_plain_line_ends(piece)
            loose += _LINE_COST * piece.count("\n") + (
                piece.count(separator) if separator.strip(" ") else len(piece.split())
            )
            if loose > limits.MAX_LOOSE_CELLS // 20:  # enough to foresee the end, and to refuse early
                limits.within(
                    loose * len(text) // end, limits.MAX_LOOSE_CELLS, source, "cells or so in irregular lines"
                )
            _add_rows(grid, piece, line, aligned, source)
            line += piece.count("\n")
        limits.within(cells, limits.MAX_CELLS, source, "or more cells")
    return grid


def _with_plain_line_ends(text: str) -> str:
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _sample(text: str) -> list[str]:
    """Lines from all over the file, so that a long preamble does not outvote the table."""
    if len(text) < 8 * EDGE:
        lines = [line for line in text.split("\n") if line.strip()]
        return lines[:: max(1, len(lines) // _SAMPLE)]
    starts = sorted({text.rfind("\n", 0, place) + 1 for place in range(0, len(text), len(text) // _SAMPLE)})
    return [text[start : end if (end := text.find("\n", start)) >= 0 else None] for start in starts]


def _separator(sample: list[str]) -> str:
    """The one that sets most numbers free. Empty for a single column."""
    lines = [line[:1000].partition("\r")[0] for line in sample]
    with_comma = [line.strip(' "') for line in lines if "," in line]
    if len(lines) > len(with_comma) > len(lines) / 2 and all(map(PLAIN_WITH_COMMA.fullmatch, with_comma)):
        return ""

    def merit(separator: str) -> tuple[int, int]:
        if separator == " ":
            rows = [line.split() for line in lines]
        else:
            rows = [next(csv.reader([line], delimiter=separator or "\x00", skipinitialspace=True)) for line in lines]
        numbers = sum(kinds_of([cell.strip() for cell in row]).count(NUMBER) for row in rows)
        glued = sum(bool(_GLUED.search(cell)) for row in rows for cell in row if len(row) > 1 or not numbers)
        width, agreeing = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
        if separator == " ":  # words have spaces between them too, so spaces must do clearly better
            return (numbers - glued) * (width > 1 and 2 * numbers > agreeing) - 1 - numbers // 3, 0
        return numbers - glued, agreeing * (width > 1) if separator else len(rows) // 2

    present = [mark for mark in (*SEPARATORS, " ") if any(mark in line for line in lines)]
    return max([*present, ""], key=merit)


def _pieces(text: str) -> Iterator[tuple[int, int]]:
    if len(text) < 3 * EDGE:
        yield 0, len(text)
        return
    _, head = next(_cut(text, 0, len(text), EDGE))
    tail = max(head, text.rfind("\n", 0, len(text) - EDGE // 8) + 1)
    if text.count('"', tail) % 2:  # the cut would fall inside a cell
        tail = head
    yield 0, head
    yield from _cut(text, head, tail, STRETCH)
    if tail < len(text):
        yield tail, len(text)


def _cut(text: str, start: int, end: int, size: int) -> Iterator[tuple[int, int]]:
    """Pieces that end at a line end outside quotes."""
    while start < end:
        stop = text.find("\n", start + size, end) + 1 or end
        quotes = text.count('"', start, stop) if text.find('"', start, stop) >= 0 else 0
        for _ in range(100):  # a quote that is open for longer is an inch sign
            if quotes % 2 == 0 or stop == end:
                break
            further = text.find("\n", stop, end) + 1 or end
            quotes, stop = quotes + text.count('"', stop, further), further
        yield start, stop
        start = stop


def _add_rows(grid: Grid, piece: str, first_line: int, aligned: Aligned | None, source: str) -> None:
    if aligned:
        for line, text in enumerate(piece.removesuffix("\n").split("\n"), first_line):
            _add_row(grid, aligned.cells(text), line, source)
            grid.raw[line] = text
        return
    ended = io.StringIO(piece.removesuffix("\n") + "\n\x00")  # only an open quote runs on into the last sign
    reader, line = csv.reader(ended, delimiter=grid.separator or "\x01", skipinitialspace=True), first_line
    has_quotes = '"' in piece
    try:
        for row in reader:
            if row != ["\x00"]:
                if row and row[-1].endswith("\x00"):
                    raise csv.Error("a quotation mark is never closed")
                if has_quotes and _lies_between_dittos(row, grid):
                    raise csv.Error("a lone quotation mark stands for a value; write the value out")
                _add_row(grid, [cell.strip() for cell in row], line, source)
            line = first_line + reader.line_num
    except csv.Error as error:
        raise SolvusError(f"{source} cannot be read from line {line} on: {error}.") from None


def _lies_between_dittos(row: list[str], grid: Grid) -> bool:
    """Two ditto marks would pass for the quotes around one cell, and swallow the cells and rows between them."""
    edges, is_short = (grid.separator or "\n", "\n"), bool(grid.rows) and len(row) < len(grid.rows[-1])
    return any(
        cell.startswith(edges) and cell.endswith(edges) and edges[0] in cell and ("\n" in cell or is_short)
        for cell in row
    )


def _add_row(grid: Grid, row: Row, line: int, source: str) -> None:
    limits.within(len(row), limits.MAX_COLUMNS, source, "columns")
    grid.rows.append(row)
    grid.lines.append(line)
