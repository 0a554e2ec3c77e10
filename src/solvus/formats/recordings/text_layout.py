"""Where the rows of numbers start in a text recording, told from its first lines alone so that it can be streamed."""

import csv
import re
from dataclasses import dataclass

from solvus.errors import SolvusError
from solvus.formats.recordings.columns import FIRST_ROWS
from solvus.formats.recordings.lines import time_of_day

SEPARATORS = ("\t", ";", "|", ",", None)  # None: spaces
BLANKS = {"", "-", "--", "?", "na", "n/a", "#n/a", "null", "none"}
_NUMBER = re.compile(r"[-+−]?([.,]?\d[\d.,'\u00a0\u202f]*([eE][-+−]?\d+)?|nan|inf)", re.I)
_DATE = re.compile(r"\d{1,4}([-/.]) ?\d\d?\1 ?\d{1,4}\.?")
_UNIT = re.compile(r"[(\[].*[)\]]|-?|(?!ch|ai)[^\s\d_]{1,8}[23]?", re.I)


@dataclass(frozen=True)
class Layout:
    separator: str | None
    first: int  # the index of the first row among the lines
    names: list[str]  # with their units; empty where there is none
    rows: list[list[str]]  # the first few


def cells_of(line: str, separator: str | None) -> list[str]:
    if separator is None:
        return line.replace('"', "").split()
    cells = (
        next(csv.reader([line], delimiter=separator, skipinitialspace=True)) if '"' in line else line.split(separator)
    )
    return [cell.strip() for cell in cells]


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) and not _DATE.fullmatch(cell)


def is_value(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell) or _DATE.fullmatch(cell)) or time_of_day(cell) is not None


def find_layout(lines: list[str], last: bool) -> Layout | None:
    """None while more lines are needed. The table is the first run of alike rows, split so that most cells are numbers."""
    runs = [run for separator in SEPARATORS if (run := _first_run(lines, separator, last))]
    if not runs:
        return None
    separator, first, rows = max(runs, key=lambda run: (len(run[2]), _share_of_values(run[2]), len(run[2][0]) > 1))
    if len(rows) > 2 and not rows[0][0] and all(row[0] for row in rows[1:]):  # wavelengths, over an unnamed time
        return Layout(separator, first + 1, rows[0], rows[1:])
    names = _names(lines[:first], separator, rows)
    if (
        separator == ","
        and not any(names)
        and all(re.fullmatch(r"[-+]?\d+,\d+(E.*)?", ",".join(row), re.I) for row in rows)
    ):
        if not any(above := _names(lines[:first], ";", [[""]])):
            raise SolvusError(f'"{lines[first][:40]}" may be one number or two. Add a line that names the columns.')
        return Layout(";", first, above, [[",".join(row)] for row in rows])
    return Layout(separator, first, names, rows)


def _first_run(lines: list[str], separator: str | None, last: bool) -> tuple[str | None, int, list[list[str]]] | None:
    """At the end of a short file, the longest run will do."""
    runs: list[tuple[str | None, int, list[list[str]]]] = []
    broken = True
    for index, line in enumerate(lines):
        if not re.match(r"""[\s,;|"]*([-+−.\d]|nan|inf|오[전후]|$)""", line, re.I):
            broken = True
            continue
        cells = cells_of(line, separator)
        if not (filled := [cell for cell in cells if cell.lower() not in BLANKS]):
            continue
        if not is_value(filled[0]):
            broken = True
            continue
        if broken or len(cells) != len(runs[-1][2][0]):
            runs.append((separator, index, []))
        broken = False
        runs[-1][2].append(cells)
        if len(runs[-1][2]) == FIRST_ROWS:
            return runs[-1]
    return max(reversed(runs), key=lambda run: len(run[2]), default=None) if last else None


def _share_of_values(rows: list[list[str]]) -> float:
    filled = [cell for row in rows for cell in row if cell]
    # "1,5,2" passes for a number with grouped digits, but is better read as three.
    return sum(1 - 1e-3 * cell.count(",") for cell in filled if is_value(cell)) / len(filled)


def _names(above: list[str], separator: str | None, rows: list[list[str]]) -> list[str]:
    """From the line above the rows, or the two above if the lower holds units."""
    width = len(rows[0])
    used = max(index for row in rows for index, cell in enumerate(row) if cell or not index) + 1
    headings = []
    for line in [line.lstrip("#% ") for line in above if line.strip(" \t,;|-=_")][:-3:-1]:
        cells = cells_of(line, separator) if separator else _spaced_names(line, width)
        filled = max((index + 1 for index, cell in enumerate(cells) if cell), default=0)
        if len(cells) < used or (filled > width and separator is None) or (width == 1 and re.search("[:=]|, ?.", line)):
            break
        headings.append((cells + [""] * width)[:width])
    if len(headings) == 2 and all(map(_UNIT.fullmatch, headings[0])) and all(headings[1][1:used] or headings[1]):
        bracketed = all(unit[:1] in "([" for unit in headings[0])
        if bracketed or (used > 1 and not any(map(is_number, headings[1][:2]))):
            pairs = zip(headings[1], (unit.strip("()[]-") for unit in headings[0]), strict=True)
            return [f"{name} ({unit})" if name and unit else name or unit for name, unit in pairs]
    return headings[0] if headings else [""] * width


def _spaced_names(line: str, width: int) -> list[str]:
    """Names hold spaces too: `Time (s)  Left force (N)`."""
    wide = re.split(r"\s{2,}|\t", line.strip())
    return wide if len(wide) == width else [a or b for a, b in re.findall(r'"([^"]*)"|(\S+(?: [(\[]\S+[)\]])?)', line)]
