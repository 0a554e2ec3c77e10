"""Tell a table's rows of data from the titles, notes and totals among and below them."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from solvus.formats.blocks import Block, columns_of, filled, shares_a_cell
from solvus.formats.grid import NUMBER, WORD, Grid, cell_text
from solvus.formats.notation import read_cell

TOTALS = (
    "total",
    "totals",
    "subtotal",
    "sum",
    "summe",
    "mean",
    "average",
    "avg",
    "mittelwert",
    "평균",
    "합계",
    "소계",
    "총계",
)
_TOTAL = re.compile(rf"(?i)(grand |sub-)?({'|'.join(TOTALS)})\b.{{0,12}}")
_STATISTIC = re.compile(
    r"(?i)(st(an)?d(ard)?\.? ?(dev\w*|err\w*)?|stdev|s\.?d|median|m(in|ax)(imum)?|count|range|cv"
    r"|표준 ?편차|최[대소]값?)[.:]?"
)
_REMARK = re.compile(
    r"(?i)#(?![0-9]+$)|[*†※]|//|(notes?|remarks?|source|comments?|주|비고|출처)\s*[:)]|(page|end of)\b"
)


@dataclass
class Body:
    rows: list[int] = field(default_factory=list)
    remarks: list[int] = field(default_factory=list)
    totals: list[int] = field(default_factory=list)
    titles: dict[int, str] = field(default_factory=dict)  # by row: the lone texts among the rows


def sort_rows(grid: Grid, block: Block) -> Body:
    kinds, body = grid.kinds, Body()
    rows = [row for row in block.body if kinds[row]]
    with_numbers = [row for row in rows if NUMBER in kinds[row]]
    sample = with_numbers[:: max(1, len(with_numbers) // 200)]
    width = max((len(kinds[row]) for row in block.header), default=np.inf)
    numbers = {place for place in columns_of(grid, sample) if place < width}
    usual = float(np.median([len(filled(kinds[row])) for row in sample])) if sample else 0
    header = [grid.rows[row] for row in block.header]
    is_data = {
        pattern: any(pattern[place : place + 1] == NUMBER for place in numbers) for pattern in {kinds[r] for r in rows}
    }
    data = [row for row in rows if is_data[kinds[row]]]
    if block.names is None and data:  # the preamble ends where the rows begin to look like the last ones
        is_full = {row: len(filled(kinds[row])) >= usual > 3 or not _has_word(kinds[row], numbers) for row in data}
        first = next((row for row in data if is_full[row] and 2 * len(filled(kinds[row])) > usual), data[0])
        rows = [row for row in rows if row >= first]
    end = _end(grid, data, numbers, usual)
    last_plain = next((row for row in data[::-1] if not _says_total(grid, row)), 0)
    categories: set[str] = set()
    run = 0  # where the rows begin that a total would cover
    for row in rows:
        if WORD not in kinds[row] and row <= end:
            body.rows.append(row)
            continue
        cells = [cell_text(grid.rows[row][place]) for place in sorted(filled(kinds[row]))]
        follows_total = bool(body.totals) and body.totals[-1] > body.rows[-1] if body.rows else False
        if grid.rows[row] in header:
            continue
        says_total = _says_total(grid, row) and cells[0] not in categories
        if says_total and (follows_total or _is_total(grid, row, body.rows[run:], numbers, is_last=row >= last_plain)):
            body.totals.append(row)
            run = len(body.rows)
            continue
        categories.add(cells[0])
        is_lone = len(cells) == 1 and usual > 1 and not (row <= end and _has_word(kinds[row], numbers - {0}))
        is_marked = _REMARK.match(cells[0]) and (not is_data[kinds[row]] or _has_word(kinds[row], numbers))
        after_gap = row > end and not all(kinds[between] for between in range(max(end, row - 20), row))
        is_below = after_gap or (row > end and 2 * len(cells) <= usual)
        is_unmeasured = (
            is_below
            and len(cells) > 1
            and not _has_word(kinds[row], numbers)
            and (not (after_gap or cells[0].endswith(":")) or shares_a_cell(grid, row, sample))
        )
        if data and (is_lone or is_marked or (is_below and not is_unmeasured)):
            body.remarks.append(row)
            if is_lone and not is_marked and row < end:
                body.titles[row] = cells[0]
        else:
            body.rows.append(row)
    return body


def _says_total(grid: Grid, row: int) -> bool:
    label = cell_text(grid.rows[row][min(filled(grid.kinds[row]))])
    return bool(_TOTAL.fullmatch(label) or _STATISTIC.fullmatch(label)) and row not in grid.stretches


def _has_word(kinds: str, numbers: set[int]) -> bool:
    return any(kinds[place : place + 1] == WORD for place in numbers)


def _end(grid: Grid, data: list[int], numbers: set[int], usual: float) -> int:
    """The last row of data. A few short lines after a gap, such as "Rows:, 17", are a footer."""
    kinds, end = grid.kinds, len(data) - 1
    for place in range(len(data) - 1, max(0, len(data) - 30), -1):
        row = data[place]
        label = cell_text(grid.rows[row][0])
        if not (
            kinds[row][0] == WORD
            and (label.endswith(":") or (0 in numbers and len(filled(kinds[row])) < max(usual, 3)))
        ):
            break
        if not all(kinds[data[place - 1] : row]) or label.endswith(":"):
            end = place - 1
    return data[end] if data else len(kinds)


def _is_total(grid: Grid, row: int, above: list[int], numbers: set[int], *, is_last: bool) -> bool:
    """Average and Max may be categories, so the label must be out of place or last, or the sums must agree."""
    place = min(filled(grid.kinds[row]))
    label = cell_text(grid.rows[row][place])
    if len(above) < 2:
        return False
    if place in numbers:
        return True
    if is_last and len(above) > 5 and _TOTAL.fullmatch(label) and len(label.split()) <= 2:
        return True
    agreeing = []
    for column in numbers & filled(grid.kinds[row]):
        cells = (
            cell_text(grid.rows[other][column]) for other in (*above[-2000:], row) if column < len(grid.rows[other])
        )
        *values, stated = (read_cell(cell, ".").value for cell in cells)
        known = [value for value in values if abs(value) < 1e150]
        if len(known) > 1:
            sums: list[Any] = (
                [np.mean(known), np.sum(known)]
                if _TOTAL.fullmatch(label)
                else [min(known), max(known), np.std(known, ddof=1)]
            )
            agreeing.append(bool(np.isclose(stated, sums, rtol=0.01).any()))
    return bool(agreeing) and all(agreeing)
