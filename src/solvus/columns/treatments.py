"""The rules for heat treatments: a step not done is 25 °C for 0 h, and the solidus tells solution from ageing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from solvus.arrays import Array
from solvus.columns.cells import as_numbers
from solvus.columns.matching import counterpart, find_column
from solvus.errors import SolvusError
from solvus.formats.places import counted, place_of
from solvus.metallurgy.headers import split_header
from solvus.metallurgy.steps import ROOM, heat_treatment_steps, is_solution_treatment, not_done_value
from solvus.metallurgy.units import convert
from solvus.storable import storable

_KINDS = ("Solution", "Ageing")


def fill_not_done(table: pd.DataFrame, step: Sequence[str]) -> tuple[pd.DataFrame, int]:
    """And in how many rows. A blank beside a real temperature or time is unknown, and stays blank."""
    if not step:
        return table, 0
    values = np.column_stack([as_numbers(table[name]) for name in step])
    idle = np.array([not_done_value(name, is_temperature=len(step) == 2 and name == step[0]) for name in step])
    skipped = (np.isnan(values) | (values == 0) | np.isclose(values, idle)).all(axis=1)
    values[skipped] = idle
    return table.assign(**dict(zip(step, values.T, strict=True))), int(skipped.sum())


@storable("sorting")
@dataclass(frozen=True)
class Sorting:
    """Sorts a table's steps into solution treatments and ageings, each kind in the order of the columns."""

    solidus: float | str  # °C, or the column that holds it
    steps: tuple[tuple[str, str], ...]  # the user's columns of temperature and time
    most: tuple[int, ...] = (1, 1)  # steps of each kind in one row

    @property
    def made(self) -> list[str]:
        return [
            f"{kind}{f' {number + 1}' if number else ''} {part}"
            for kind, most in zip(_KINDS, self.most, strict=True)
            for number in range(most)
            for part in ("temperature (°C)", "time (h)")
        ]

    def apply(self, table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
        headers = [counterpart(name, list(table)) for step in self.steps for name in step]
        if None in headers:
            return table
        temperatures, times, kinds = self.sorted_steps(table)
        columns: list[Array] = []
        for noun, most, is_kind in zip(_KINDS, self.most, kinds, strict=True):
            if (surplus := is_kind.sum(axis=1) > most).any():
                row = table.index[surplus.argmax()] + 1
                raise SolvusError(f"Row {row} has more {noun.lower()} steps than any that the model learned from.")
            for number in range(1, most + 1):
                chosen = is_kind & (is_kind.cumsum(axis=1) == number)
                temperature, time = (np.where(chosen, values, 0).sum(axis=1) for values in (temperatures, times))
                columns += [np.where(chosen.any(axis=1), temperature, ROOM), time]
        notes.append(
            f"By 92% of the solidus, found {counted(kinds[0].sum(), 'solution treatment')} and "
            f"{counted(kinds[1].sum(), 'ageing step')}. A step that is blank or absent is 25 °C for 0 h."
        )
        return table.drop(columns=headers).assign(**dict(zip(self.made, columns, strict=True)))

    def sorted_steps(self, table: pd.DataFrame) -> tuple[Array, Array, list[Array]]:
        """Rows x steps: °C, hours, and for each kind which steps are of it."""
        temperatures = np.column_stack([_in(table, name, "°C") for name, _ in self.steps])
        times = np.column_stack([_in(table, name, "h") for _, name in self.steps])
        solidus = _in(table, self.solidus, "°C") if isinstance(self.solidus, str) else np.full(len(table), self.solidus)
        is_done = (times > 0) | (np.isnan(times) & (temperatures > ROOM + 1e-6))
        for row, step in np.argwhere(is_done & np.isnan(temperatures + solidus[:, None]))[:1]:
            name = self.steps[step][0] if np.isnan(temperatures[row, step]) else self.solidus
            raise SolvusError(
                f"{place_of(table.attrs, table.index[row], name)} is blank, so its step cannot be sorted."
            )
        is_hot = is_solution_treatment(temperatures, solidus[:, None])
        return temperatures, times, [is_done & is_hot, is_done & ~is_hot]


def plan_sorting(table: pd.DataFrame, solidus: float | str) -> Sorting:
    steps = tuple((step.temperature, step.time) for step in heat_treatment_steps(table))
    if not steps:
        raise SolvusError(
            'The solidus sorts heat treatments, but the table has no pair of columns such as "Step 1 temperature (°C)" '
            'and "Step 1 time (h)".'
        )
    sorting = Sorting(find_column(solidus, table) if isinstance(solidus, str) else solidus, steps)
    return replace(sorting, most=tuple(int(kind.sum(axis=1).max(initial=1)) for kind in sorting.sorted_steps(table)[2]))


def _in(table: pd.DataFrame, name: str, unit: str) -> Array:
    header = counterpart(name, list(table)) or find_column(name, table)
    numbers = as_numbers(table[header])
    try:
        return np.round(convert(numbers, split_header(header).unit or split_header(name).unit or unit, unit), 9)
    except SolvusError as error:
        raise SolvusError(f'In "{header}", {error}.') from None
