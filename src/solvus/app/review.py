"""What the library makes of a study's data and choices, short of fitting."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from solvus.api.fit_curves import read_curves
from solvus.api.inspection import inspect
from solvus.app.jobs import message
from solvus.app.source import READING, Source
from solvus.curves.family import Family
from solvus.errors import SolvusError
from solvus.formats.places import counted
from solvus.formats.recordings import summarize
from solvus.formats.tables import sheet_names
from solvus.report.page import COLOURS, Figure, Table, axes, line
from solvus.signals import selection as signals
from solvus.signals.options import SignalOptions
from solvus.tables import selection as tables
from solvus.tables.fitting import problems
from solvus.tables.options import TableOptions

_CURVES_DRAWN, _POINTS_DRAWN = 100, 200


@dataclass
class Review:
    columns: list[str] = field(default_factory=list)  # that can be chosen
    sheets: list[str] = field(default_factory=list)
    specimens: list[str] = field(default_factory=list)
    filled: dict[str, Any] = field(default_factory=dict)  # the options, with the library's guesses
    plan: str = ""  # what a fit would learn from
    notes: list[str] = field(default_factory=list)
    oddities: list[str] = field(default_factory=list)
    blocks: list[Figure | Table] = field(default_factory=list)
    problem: str = ""  # why no fit can be made as things stand


def review(source: Source) -> Review:
    """It holds whatever was found before a problem, so that the form can offer a way out."""
    found = Review()
    try:
        {"table": _table, "curves": _curves, "signals": _signals}[source.kind](source, found)
    except Exception as error:
        found.problem = message(error)
    found.notes = list(dict.fromkeys(found.notes))
    return found


def _look_over(source: Source, found: Review) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table, and a row on each of its columns."""
    path = source.data
    if path.is_dir():  # the largest file is a test, not the index
        path = max((file for file in path.rglob("*") if file.is_file()), key=lambda file: file.stat().st_size)
    reading = source.read or {name: source.fit[name] for name in READING if name in source.fit}
    found.sheets = sheet_names(path)
    seen = inspect(path, **reading)
    found.columns, found.notes = list(seen.table), seen.notes
    found.oddities = seen.problems if source.kind != "curves" else []
    numbered = seen.table.set_axis(range(1, len(seen.table) + 1)).reset_index(names="row", allow_duplicates=True)
    found.blocks = [Table(path.name, numbered)]
    return seen.table, seen.columns


def _table(source: Source, found: Review) -> None:
    table, columns = _look_over(source, found)
    found.blocks.append(Table("Columns", columns.drop(columns=["role", "reason"])))
    if not source.chosen("target"):
        raise SolvusError("Choose a target: the column to predict.")
    selection = tables.select(table, TableOptions.checked(**source.fit))
    found.filled, found.notes = selection.options.as_given(), found.notes + selection.notes
    found.columns = list(dict.fromkeys([*table, *selection.table]))
    each = problems(selection)
    sizes = [
        f"{own.target.name}: {counted(len(own.table), 'row')} in {counted(own.samples.group_count, 'group')}."
        for own in each
    ]
    found.plan = " ".join([*sizes, each[0].grouping.rule])


def _curves(source: Source, found: Review) -> None:
    table, _ = _look_over(source, found)
    found.specimens = source.chosen("exclude")
    family = read_curves(table if source.read else source.data, **source.fit)
    found.filled, found.notes = family.options.as_given(), family.notes
    found.columns = list(dict.fromkeys([*family.settings, found.filled["x"], found.filled["y"], *table]))
    found.specimens = [*family.settings.index, *found.specimens]
    found.plan = f"{counted(len(family.curves), 'curve')} of {family.axes.y} against {family.axes.x}."
    settings = family.settings.reset_index(names="specimen", allow_duplicates=True)
    found.blocks = [_prepared_curves(family), Table("Specimens", settings), *found.blocks]


def _signals(source: Source, found: Review) -> None:
    table, _ = _look_over(source, found)
    selection = signals.select(table, SignalOptions.checked(**source.fit))
    found.filled, found.notes = selection.options.as_given(), found.notes + selection.notes
    first, rates = selection.runs[0], selection.options.rates
    found.plan = f"{counted(len(selection.runs), 'run')}, with {counted(len(first.files), 'sensor')}."
    channels = {sensor: summarize(path, rate=rates.get(sensor)).channels for sensor, path in first.files.items()}
    numbers = pd.concat(channels, names=["sensor"]).reset_index(level=0)
    found.blocks.insert(0, Table("Channels of the first run", numbers))


def _prepared_curves(family: Family) -> Figure:
    traces = []
    for place, (name, (x, y)) in enumerate(
        list(zip(family.settings.index, family.curves, strict=True))[:_CURVES_DRAWN]
    ):
        every, look = 1 + len(x) // _POINTS_DRAWN, {"width": 1.2, "color": COLOURS[place % len(COLOURS)]}
        traces.append(line(x[::every], y[::every], line=look, hovertext=name, hoverinfo="text"))
    caption = f"The first {_CURVES_DRAWN} curves." if len(family.curves) > _CURVES_DRAWN else ""
    layout = axes(family.axes.x, family.axes.y, height=320)
    return Figure("Curves as prepared", traces, layout, family.points, caption, wide=True)
