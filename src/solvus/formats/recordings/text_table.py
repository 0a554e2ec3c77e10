"""Rows of numbers in text, below any preamble, with a time column or a stated rate."""

import contextlib
import re
from collections.abc import Iterable, Iterator

import numpy as np

from solvus.errors import SolvusError, listed
from solvus.formats.recordings.channels import Recording
from solvus.formats.recordings.columns import Columns
from solvus.formats.recordings.lines import MAX_LINE, MAX_PREAMBLE, Batch, DayClock, batches, time_of_day
from solvus.formats.recordings.names import rate_in, time_unit
from solvus.formats.recordings.source import Source, cut_off
from solvus.formats.recordings.text_layout import BLANKS, Layout, cells_of, find_layout, is_number, is_value

_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
_PLAIN = str.maketrans({"−": "-", "'": None, "\u00a0": None, "\u202f": None})


def read(source: Source) -> Iterator[Recording]:
    head: list[str] = []
    rows, columns = None, None
    for batch in batches(source):
        if rows is None or columns is None:
            head += batch.lines
            layout = find_layout(head[:MAX_PREAMBLE], batch.last) if batch.lines or batch.last else None
            if layout is None:
                if batch.last or len(head) > MAX_PREAMBLE or sum(map(len, head)) > 4 * MAX_LINE:
                    raise SolvusError("it is no known format of recording, and no rows of numbers were found in it.")
                yield Recording({})
                continue
            rows = _Rows(layout)
            if batch.unended and batch.lines:
                rows.parse(Batch(head[-1:], len(head), True, True))
                rows = _Rows(layout)
            values = rows.parse(Batch(head[layout.first :], layout.first + 1, batch.last))
            columns = Columns(source, rows.names, values, rate_in(head[: layout.first]))
        else:
            values = rows.parse(batch)
        yield Recording.of(columns.push(values))
    if rows and columns:
        yield Recording.of(columns.finish(), [*columns.notes, *rows.notes()])


class _Rows:
    """Turns lines into rows of numbers. Times of day become seconds; columns of text are left out."""

    def __init__(self, layout: Layout) -> None:
        self._separator, self._width, self._headings = layout.separator, len(layout.names), layout.names
        columns = [[cell for cell in cells if cell.lower() not in BLANKS] for cells in zip(*layout.rows, strict=True)]
        numeric = [
            n for n, cells in enumerate(columns) if any(map(is_number, cells)) or (not cells and layout.names[n])
        ]
        numeric = [n for n in numeric if columns[n] or not re.search("comment|note|event|비고", layout.names[n], re.I)]
        stamped = [n for n, cells in enumerate(columns) if cells and time_of_day(cells[0]) is not None]
        timed = any(time_unit(layout.names[n]) is not None for n in numeric)
        self._clock = stamped[0] if stamped and not timed else None
        self._kept = numeric if self._clock is None else [self._clock, *numeric]
        if not numeric:
            raise SolvusError("it is no known format of recording, and no column of numbers was found in it.")
        self.names = ["Time (s)" if n == self._clock else layout.names[n] for n in self._kept]
        self._left_out = [name for n, name in enumerate(layout.names) if name and n not in self._kept]
        self._decimal = _decimal_mark(cell for n in numeric for cell in columns[n])
        self._day = DayClock()
        self._skipped, self._first_skipped = 0, 0
        self._suspect: SolvusError | None = None

    def parse(self, batch: Batch) -> np.ndarray:
        text = "\n".join(batch.lines)
        if not text.strip():
            return np.empty((0, len(self._kept)))
        commas = self._separator != "," and "," in text
        if self._decimal is None and (commas or "." in text):
            rows = (cells_of(line, self._separator) for line in batch.lines)
            self._decimal = _decimal_mark(cell for cells in rows for cell in cells if is_number(cell))
        unusual = "." in text if self._decimal == "," else commas
        if not (unusual or self._suspect or self._clock is not None):
            lines = text.replace(",", ".").split("\n") if commas else batch.lines
            if len(self._kept) < self._width:
                lines = [line.removesuffix(self._separator or "") for line in lines]
            with contextlib.suppress(ValueError):  # the slow way says what is wrong, if anything is
                values = np.loadtxt(lines, delimiter=self._separator, comments=None, quotechar='"', ndmin=2)
                if list(range(values.shape[1])) == self._kept:
                    return values
        parsed = (self._row(line, number, batch.unended) for number, line in enumerate(batch.lines, batch.first))
        return np.array([row for row in parsed if row is not None]).reshape(-1, len(self._kept))

    def _row(self, line: str, number: int, unended: bool) -> list[float] | None:
        cells = cells_of(line, self._separator)
        filled = [cell for cell in cells if cell.lower() not in BLANKS]
        if not filled and (not any(cells) or self._width > 1):
            return None
        if filled and not is_value(filled[0]):
            # A repeated header or a note, unless it looks like a row with one bad cell and more rows follow.
            if len(cells) == self._width and all(map(is_value, filled[1:])) and cells[0] != self._headings[0]:
                self._suspect = self._suspect or self._stray(filled[0], cells.index(filled[0]), number)
            self._skipped, self._first_skipped = self._skipped + 1, self._first_skipped or number
            return None
        if self._suspect:
            raise self._suspect
        if len(cells) <= max(self._kept) and unended:
            raise cut_off(f"in line {number:,}")
        if len(cells) <= max(self._kept) or any(map(is_number, cells[self._width :])):
            raise SolvusError(f"line {number:,} has {len(cells)} cells, and the rows above it have {self._width}.")
        return [self._value(cells[column], column, number) for column in self._kept]

    def _value(self, cell: str, column: int, number: int) -> float:
        if cell.lower() in BLANKS:
            return np.nan
        if column == self._clock:
            if (seconds := time_of_day(cell)) is None:
                raise self._stray(cell, column, number)
            return self._day(seconds)
        plain, decimal = cell.translate(_PLAIN), self._decimal or "."
        if (group := "," if decimal == "." else ".") in plain:
            if self._decimal is None:
                raise SolvusError(f'"{cell}" on line {number:,} may be a decimal or thousands. Save it without commas.')
            if not _GROUPED[decimal].fullmatch(plain):
                raise self._stray(cell, column, number)
            plain = plain.replace(group, "")
        try:
            return float(plain.replace(",", "."))
        except ValueError:
            raise self._stray(cell, column, number) from None

    def _stray(self, cell: str, column: int, number: int) -> SolvusError:
        name = f'"{self._headings[column]}"' if self._headings[column] else f"column {column + 1}"
        return SolvusError(f'line {number:,} has "{cell[:40]}" in {name}, which is no number like those above it.')

    def notes(self) -> Iterator[str]:
        if self._left_out:
            yield f"Left out, as they hold no numbers: {listed(self._left_out)}."
        if self._skipped:
            yield f"Lines of text among or below the rows were skipped: {self._skipped:,}, from line {self._first_skipped:,}."


def _decimal_mark(cells: Iterable[str]) -> str | None:
    """From the first number that shows it. 1,234 does not; 1.234 is a decimal unless another number says otherwise."""
    mark = None
    for cell in cells:
        if "," in cell and not _GROUPED["."].fullmatch(cell):
            return ","
        if "." in cell:
            if not _GROUPED[","].fullmatch(cell):
                return "."
            mark = "."
    return mark
