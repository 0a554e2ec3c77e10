"""LabVIEW measurement files. Segments are joined end to end."""

import re
from collections.abc import Iterator
from typing import Any

import lvm_read
import numpy as np

from solvus.errors import SolvusError
from solvus.formats.recordings.channels import Recording
from solvus.formats.recordings.columns import FIRST_ROWS, Columns
from solvus.formats.recordings.lines import MAX_PREAMBLE, Batch, batches
from solvus.formats.recordings.source import Source, cut_off
from solvus.metallurgy.headers import split_header

_ROW = re.compile(r"[\t,]*([-+.\d]|NaN|Inf)")


def read(source: Source) -> Iterator[Recording]:
    columns, first_names, latest = None, None, np.empty(0)
    for segment, is_new in _segments(source):
        if segment is None:
            yield Recording({})
            continue
        names, rate, start = _described(segment)
        rows = np.full((len(segment["data"]), len(names)), np.nan)
        rows[:, : segment["data"].shape[1]] = segment["data"][:, : len(names)]
        kept = [index for index, name in enumerate(names) if name]
        names, rows = [names[index] for index in kept], rows[:, kept]
        clocks = [index for index, name in enumerate(names) if name == "Time (s)"]
        if columns is None:
            columns, first_names = Columns(source, names, rows[:FIRST_ROWS], rate, start), (names, rate)
            shift = np.zeros(len(clocks))
        elif (names, rate) != first_names:
            raise SolvusError("its segments differ in their channels or rates. Save each in a file of its own.")
        elif is_new:  # its X values may count from its own start
            shift = np.where(rows[0, clocks] <= latest, latest + 1 / (rate or 1) - rows[0, clocks], 0)
        rows[:, clocks] += shift
        latest = np.fmax.reduce(rows[:, clocks])
        joined = ("Its segments were joined end to end.",) if is_new and segment["number"] > 1 else ()
        yield Recording.of(columns.push(rows), joined)
    yield Recording.of(columns.finish() if columns else ())


def _segments(source: Source) -> Iterator[tuple[dict[str, Any] | None, bool]]:
    """Stretches of rows, each parsed under the headers that govern it, and whether it starts a segment."""
    opening: list[str] = []
    heading: list[str] = []
    within, number, is_new, width = False, 0, False, 0
    for batch in batches(source):
        rows: list[str] = []
        for line_number, line in enumerate((line.rstrip(" ") for line in batch.lines), batch.first):
            if within and _ROW.match(line):
                rows.append(line)
                width = _width(line, width, batch, line_number)
                continue
            if rows:
                yield _parsed(opening + heading + rows, number), is_new
                rows, is_new = [], False
            if not line.strip("\t, "):
                continue
            if within:
                if not re.match(r"[A-Za-z*][\w* ]*([\t,]|$)", line):
                    raise SolvusError(f"line {line_number:,} is neither a row of numbers nor part of a header.")
                within, heading = False, []
            if not (opening and opening[-1] == ""):
                opening += [line, ""] if line.startswith("***End_of_Header") else [line]
                continue
            heading.append(line)
            if line.startswith("X_Value"):
                within, number, is_new = True, number + 1, True
        if len(opening) + len(heading) > MAX_PREAMBLE:
            raise SolvusError("its header does not end.")
        yield (_parsed(opening + heading + rows, number), is_new) if rows else (None, False)
        is_new = is_new and not rows
    if not within:
        raise cut_off("in a header")


def _width(line: str, before: int, batch: Batch, number: int) -> int:
    """The separators of a row. LabVIEW ends every row, so one that is unended and shorter was cut."""
    width = line.count("\t") or line.count(",")
    if batch.unended and width < before:
        raise cut_off(f"in line {number:,}")
    return width


def _parsed(lines: list[str], number: int) -> dict[str, Any]:
    # Never lvm_read.read: it unpickles a file found beside the data, even when it is told not to use it.
    content = lvm_read.read_str("\n".join(lines) + "\n")
    return content[0] | {"X_Columns": content.get("X_Columns", "One"), "number": number}


def _described(segment: dict[str, Any]) -> tuple[list[str], float | None, float]:
    """A name with its unit for each column, empty where it holds no samples; the rate; the start."""
    names, steps, starts = [], set(), [0.0]
    shift = segment["X_Columns"] != "No"  # header values stand over their channel, after the first column

    def stated(key: str, column: int, default: Any) -> Any:
        values = segment.get(key, ())
        value = values[column - shift] if column - shift < len(values) else default
        return default if value == "" or value != value else value

    for column, name in enumerate(segment["Channel names"]):
        if name == "X_Value":
            names.append("Time (s)")
        elif name == "Comment" or stated("Samples", column, 1) == 0:
            names.append("")
        else:
            if (dimension := stated("X_Dimension", column, "Time")) != "Time":
                raise SolvusError(f'"{name}" runs over "{dimension}", and not over time.')
            unit = stated("Y_Unit_Label", column, "")
            names.append(f"{name} ({unit})" if unit and split_header(name).unit != unit else name)
            steps.add(stated("Delta_X", column, 0))
            starts.append(stated("X0", column, 0.0))
    if len(steps) > 1 and not shift:
        raise SolvusError("its channels have different rates and no X columns. Save it with one X column per channel.")
    step = min(steps, default=0)
    return names, float(f"{1 / step:.12g}") if step else None, starts[-1]
