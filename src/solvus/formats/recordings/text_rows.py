"""Lines of a text recording as rows of numbers. Times of day become seconds, and columns of text are left out."""

import contextlib
import re
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
from pyarrow import csv as pa_csv

from solvus.errors import SolvusError, listed
from solvus.formats.notation import PLAIN, Decimal, decimal_mark, read_cell
from solvus.formats.recordings.lines import Batch, DayClock, time_of_day
from solvus.formats.recordings.names import time_unit
from solvus.formats.recordings.source import cut_off
from solvus.formats.recordings.text_layout import Head, cells_of

# A column that starts blank is a sensor that starts late, unless it has such a name.
_REMARKS = re.compile(r"^\d*$|comment|note|remark|event|비고", re.I)


class Rows:
    def __init__(self, head: Head) -> None:
        self._separator, self._headings = head.separator, head.names
        columns = [[cell for cell in cells if not _is_blank(cell)] for cells in zip(*head.rows, strict=True)]
        numeric = [
            index
            for index, (name, cells) in enumerate(zip(head.names, columns, strict=True))
            if (any(map(_is_number, cells)) if cells else not _REMARKS.search(name))
        ]
        if not numeric:
            raise SolvusError("it is no known format of recording, and no column of numbers was found in it.")
        stamped = [index for index, cells in enumerate(columns) if cells and time_of_day(cells[0]) is not None]
        timed = any(time_unit(head.names[index]) is not None for index in numeric)
        self._clock = stamped[0] if stamped and not timed else None
        self._kept = numeric if self._clock is None else [self._clock, *numeric]
        self.names = ["Time (s)" if index == self._clock else head.names[index] for index in self._kept]
        self._left_out = [name for index, name in enumerate(head.names) if columns[index] and index not in self._kept]
        self._decimal: Decimal = "." if head.separator == "," else ""
        self._learn_decimal(cell for index in numeric for cell in columns[index])
        self._day = DayClock()
        self._skipped, self._first_skipped = 0, 0
        self._suspect: SolvusError | None = None

    def _learn_decimal(self, cells: Iterable[str]) -> None:
        self._decimal = decimal_mark(cells, self._decimal)

    def parse(self, batch: Batch) -> np.ndarray:
        text = "\n".join(batch.lines)
        commas = self._separator != "," and "," in text
        if not self._decimal and (commas or "." in text):
            self._learn_decimal(cell for line in batch.lines for cell in cells_of(line, self._separator))
        grouped = "." in text if self._decimal == "," else commas
        if text and not (text.isspace() or grouped or self._suspect or self._clock is not None):
            with contextlib.suppress(ValueError):  # the slow way says what is wrong, if anything is
                return self._plain(text.replace(",", ".") if commas else text)
        end = batch.first + len(batch.lines) - 1 if batch.unended else None
        rows = (self._row(line, number, number == end) for number, line in enumerate(batch.lines, batch.first))
        return np.array([row for row in rows if row is not None]).reshape(-1, len(self._kept))

    def _plain(self, text: str) -> np.ndarray:
        """The fast way, for lines that are all rows of plain numbers. Both parsers round as Python's float does."""
        if self._separator is None:
            values = np.loadtxt(text.split("\n"), comments=None, ndmin=2)
            return values.reshape(len(values), len(self._headings))[:, self._kept]
        names = [str(index) for index in range(len(self._headings))]
        types = {names[index]: pa.float64() for index in self._kept}
        table = pa_csv.read_csv(
            pa.py_buffer(text.encode()),
            pa_csv.ReadOptions(column_names=names, use_threads=False, block_size=4 * len(text)),
            pa_csv.ParseOptions(delimiter=self._separator),
            pa_csv.ConvertOptions(column_types=types, include_columns=list(types), null_values=[""]),
        )
        if all(column.null_count for column in table.columns):
            raise ValueError("a line may be blank")
        return np.array([column.to_numpy() for column in table.columns]).T

    def _row(self, line: str, number: int, unended: bool) -> list[float] | None:
        cells, width = cells_of(line.rstrip("\x1a"), self._separator), len(self._headings)
        if not any(cells):
            return None
        first = self._kept[0]
        lead = cells[first] if first < len(cells) else ""
        if not (PLAIN.fullmatch(lead) or time_of_day(lead) is not None or _is_number(lead)):
            others = [cells[column] for column in self._kept[1:] if column < len(cells)]
            alike = len(cells) > max(self._kept) and all(_is_number(cell) or _is_blank(cell) for cell in others)
            if not (alike and _is_blank(lead) and (others or lead)):
                # A repeated header or a note, unless it is like a row with one bad cell and more rows follow.
                if alike and (any(others) or width == 1) and line[0] != "#" and lead not in self._headings[first]:
                    self._suspect = self._suspect or self._stray(lead, first, number)
                self._skipped, self._first_skipped = self._skipped + 1, self._first_skipped or number
                return None
        if self._suspect:
            raise self._suspect
        if len(cells) <= max(self._kept) and unended:
            raise cut_off(f"in line {number:,}")
        if len(cells) <= max(self._kept) or any(map(_is_number, cells[width:])):
            raise SolvusError(f"line {number:,} has {len(cells)} cells, and the first rows have {width}.")
        return [self._value(cells[column], column, number) for column in self._kept]

    def _value(self, cell: str, column: int, number: int) -> float:
        if column == self._clock:
            if (seconds := time_of_day(cell)) is None:
                raise self._stray(cell, column, number)
            return self._day(seconds)
        if "." not in cell if self._decimal == "," else "," not in cell:
            with contextlib.suppress(ValueError):
                return float(cell.replace(",", "."))
        reading = read_cell(cell, self._decimal)
        if reading.form == "ambiguous":
            raise SolvusError(f'the comma of "{cell}" on line {number:,} may mark decimals or thousands.')
        if reading.form not in ("number", "grouped", "placeholder") or reading.unit:
            raise self._stray(cell, column, number)
        return reading.value

    def _stray(self, cell: str, column: int, number: int) -> SolvusError:
        name = f'"{self._headings[column]}"' if self._headings[column] else f"column {column + 1}"
        return SolvusError(f'line {number:,} has "{cell[:40]}" in {name}, where a plain number or time belongs.')

    def notes(self) -> Iterator[str]:
        if self._left_out:
            yield f"Left out, as they hold no numbers: {listed(self._left_out)}."
        if self._skipped:
            yield f"Lines of text were skipped: {self._skipped:,} in all, the first being line {self._first_skipped:,}."


def _is_blank(cell: str) -> bool:
    return not PLAIN.fullmatch(cell) and read_cell(cell, ".").form == "placeholder"


def _is_number(cell: str) -> bool:
    if PLAIN.fullmatch(cell) or cell.lower().lstrip("+-") == "inf":
        return True
    return read_cell(cell, ".").form in ("number", "grouped")
