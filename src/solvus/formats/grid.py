"""A sheet or a text file as rows of cells, before anything is known of its layout."""

import datetime
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import pandas as pd

from solvus.formats.notation import PLAIN, PLAIN_WITH_COMMA, Decimal, read_cell

Row = list[Any]  # a blank cell is ""
NUMBER, WORD, DATE, PLACEHOLDER, BLANK = "n", "w", "d", "p", " "
_DATE = re.compile(r"[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{1,4}([ T,].{0,30})?|[0-9]+:[0-9]{2}[0-9:.,]*( ?[AP]M)?")
_RULE = re.compile(r"[-=_+*:~ ]{3,}")


@dataclass
class Grid:
    rows: list[Row]
    lines: list[int]  # of each row, in the file
    form: str = ""  # how text was split into cells
    notes: list[str] = field(default_factory=list)
    raw: dict[int, str] = field(default_factory=dict)  # by line, where the cells do not show the text as it was
    # A long regular stretch of text is read in one go. Only its first row is among `rows`; this is the whole of it.
    stretches: dict[int, pd.DataFrame] = field(default_factory=dict)
    separator: str = ""  # of delimited text
    decimal: Decimal = ""  # the mark with which the stretches were read
    marks: Collection[str] = ()  # the user's own for no value
    ends_abruptly: bool = False  # without a line end

    @cached_property
    def kinds(self) -> list[str]:
        """A letter for each cell of each row."""
        if self.marks:
            return [kinds_of(["?" if cell in self.marks else cell for cell in row]) for row in self.rows]
        return [kinds_of(row) for row in self.rows]

    @property
    def plain(self) -> re.Pattern[str]:
        return PLAIN_WITH_COMMA if self.decimal == "," else PLAIN

    def text(self, row: int) -> str:
        cells = (self.separator or "\t").join(map(cell_text, self.rows[row]))
        return self.raw.get(self.lines[row], cells.rstrip(self.separator or "\t"))

    def has_cells_in(self, line: int | None) -> bool:
        return line in self.lines and any(cell != "" for cell in self.rows[self.lines.index(line)])

    def size(self, row: int) -> int:
        return len(self.stretches[row]) if row in self.stretches else 1


def kinds_of(row: Row) -> str:
    kinds = "".join([NUMBER if type(cell) is str and PLAIN.fullmatch(cell) else _kind(cell) for cell in row]).rstrip()
    is_rule = NUMBER not in kinds and all(_RULE.fullmatch(str(cell)) for cell in row if cell != "")
    return "" if is_rule else kinds


def cell_text(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else " ".join(str(cell).split())


@lru_cache(maxsize=2**16, typed=True)
def _kind(cell: object) -> str:
    if not isinstance(cell, str):
        return DATE if isinstance(cell, datetime.date | datetime.time | datetime.timedelta | bool) else NUMBER
    if not cell:
        return BLANK
    form = read_cell(cell, ".").form
    if form == "word":
        return DATE if _DATE.fullmatch(cell) or cell.lower() in ("true", "false") else WORD
    if form in ("room", "balance"):  # "RT" and "Base" are also names of columns
        return WORD
    return PLACEHOLDER if form == "placeholder" else NUMBER
