"""Look a table over before fitting it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from solvus.api.inputs import TableLike, as_table
from solvus.columns.cells import as_labels, holds_numbers, numbers_or_blanks
from solvus.columns.matching import find_column
from solvus.columns.oddities import oddities
from solvus.columns.preparation import plan_preparation
from solvus.columns.roles import Role, guess_roles
from solvus.errors import SolvusError
from solvus.formats.layout import Sheet
from solvus.formats.places import counted
from solvus.formats.tables import read_sheet, sheet_names, side_by_side
from solvus.metallurgy.compositions import balance_element
from solvus.metallurgy.elements import element_columns
from solvus.metallurgy.headers import split_header
from solvus.options import as_list


@dataclass(frozen=True, repr=False)
class Inspection:
    table: pd.DataFrame
    columns: pd.DataFrame  # a row each: column, type, unit, filled, values, role, reason
    notes: list[str]  # how the table was read
    problems: list[str]  # what looks wrong
    sheets: list[str] = field(default_factory=list)
    preamble: dict[str, float | str] = field(default_factory=dict)

    def __repr__(self) -> str:
        cells = [list(self.columns), *self.columns.astype(str).to_numpy().tolist()]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        rows = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
        parts = {
            "How it was read": self.notes,
            "Above the table": [f"{name}: {value}" for name, value in self.preamble.items()],
            "Columns": rows,
            "What looks wrong": self.problems or ["Nothing."],
        }
        size = f"{counted(len(self.table), 'row')}, {counted(self.table.shape[1], 'column')}"
        return "\n\n".join([size, *("\n  ".join([title, *lines]) for title, lines in parts.items() if lines)])


def inspect(data: TableLike, target: str | Sequence[str] | None = None, **reading: Any) -> Inspection:
    """What was read and how, the role that a fit would give each column, and what looks wrong.

    With a `target`, the roles include the columns that give it away. `reading` holds options of `read_table`.
    """
    if isinstance(data, str | os.PathLike):
        sheet, sheets = read_sheet(data, **reading), sheet_names(data)
    elif reading:
        raise SolvusError(f'The option "{next(iter(reading))}" is for reading a file, and this table is already read.')
    else:
        sheet, sheets = Sheet(as_table(data)), []
    table = sheet.table
    notes = [*filter(None, [sheet.form]), *table.attrs["notes"]]
    if specimens := side_by_side(sheet):
        notes.append(f"{len(specimens)} specimens stand side by side: {', '.join(specimens)}.")
    roles = guess_roles(table, [find_column(name, table) for name in as_list(target or [])])
    numbers = {name: numbers_or_blanks(table[name]) for name in table if holds_numbers(table[name])}
    if formula := plan_preparation(table).formula:
        roles[formula.name] = Role("input", f"it gives the {formula.basis}% of {len(formula.symbols)} elements")
    balance = balance_element(numbers)
    for name, share in element_columns(numbers).items():
        if roles[name].kind == "input":
            roles[name] = Role(
                "input",
                f"{share.symbol} by {'weight' if share.basis == 'wt' else 'atoms'}"
                + ", the balance" * (name == balance),
            )
    columns = pd.DataFrame([_described(table[name], numbers.get(name), roles[name]) for name in table])
    return Inspection(table, columns, notes, oddities(table, numbers, roles), sheets, sheet.preamble)


def _described(cells: pd.Series, numbers: np.ndarray | None, role: Role) -> dict[str, Any]:
    filled = int(cells.notna().sum())
    if not filled:
        kind, values = "blank", ""
    elif numbers is not None and np.isfinite(numbers).any():
        kind, values = "number", f"{np.nanmin(numbers):g} to {np.nanmax(numbers):g}"
    else:
        levels = as_labels(cells).value_counts().index
        kind, values = "category", ", ".join(levels[:4])
        values = values if len(levels) <= 4 and len(values) <= 30 else f"{len(levels):,} different"
    return {
        "column": cells.name, "type": kind, "unit": split_header(str(cells.name)).unit, "filled": filled,
        "values": values, "role": role.kind, "reason": role.reason,
    }  # fmt: skip
