"""Which rows and columns of a table a fit uses, and why the others are left out."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from solvus.arrays import Mask
from solvus.columns.cells import as_labels, as_numbers, holds_numbers
from solvus.columns.matching import find_column
from solvus.columns.roles import Role, guess_roles, source_column
from solvus.errors import SolvusError, listed
from solvus.formulas import parse
from solvus.tables.options import Exclusion, TableOptions

LEAVE_ONE_GROUP_OUT = "leave-one-group-out"


@dataclass(frozen=True)
class Selection:
    table: pd.DataFrame  # the rows used; the index is their position in the user's table
    options: TableOptions  # with the table's own spelling of every column, and the inputs filled in
    group_names: dict[str, str]  # columns that may name groups, with their kind
    notes: list[str]


def select(table: pd.DataFrame, options: TableOptions) -> Selection:
    options = _respelled(options, table)
    excluded, notes = np.zeros(len(table), dtype=bool), []
    for exclusion in options.exclude:
        rows = _excluded_rows(table, exclusion)
        notes.append(f"Excluded {rows.sum()} of {len(table)} rows: {exclusion.reason}")
        excluded |= rows
    table = table[~excluded]
    measured = pd.DataFrame({name: as_labels(table[name]).notna() for name in options.target})
    for name, count in measured.sum().items():
        if not count:
            raise SolvusError(f'The target "{name}" has no value in any of the {len(table)} rows.')
        if count < len(table):
            notes.append(f'"{name}" was measured in {count} of {len(table)} rows; it is learned from those.')
    roles = guess_roles(table, options.target)
    table = table[measured.any(axis=1)]
    inputs = _inputs(roles, options, notes)
    chosen = {"inputs": inputs, "keep": [], "drop": [], "source": options.source or source_column(table)}
    group_names = {name: str(role.kind) for name, role in roles.items() if role.kind in ("group", "alloy")}
    return Selection(table, options.model_copy(update=chosen), group_names, notes)


def rows_where(table: pd.DataFrame, condition: str) -> Mask:
    formula = parse(condition).require(table)
    if not formula.is_condition or not formula.names:
        raise SolvusError(f'"{condition}" is not a condition on columns, such as "Sc > 0.3".')
    cells = {name: table[name] for name in formula.names}
    columns = {name: as_numbers(own) if holds_numbers(own) else as_labels(own) for name, own in cells.items()}
    return formula.evaluate(columns).astype(bool)


def _respelled(options: TableOptions, table: pd.DataFrame) -> TableOptions:
    found: dict[str, Any] = {}
    for option in ("target", "inputs", "keep", "drop", "categories"):
        if names := getattr(options, option):
            found[option] = list(dict.fromkeys(find_column(name, table) for name in names))
    for option in ("group", "source", "folds"):
        if isinstance(name := getattr(options, option), str) and name != LEAVE_ONE_GROUP_OUT:
            found[option] = find_column(name, table)
    for option, among in (("monotonic", table), ("at_least", found["target"]), ("at_most", found["target"])):
        if isinstance(by_name := getattr(options, option), dict):
            found[option] = {find_column(name, among): value for name, value in by_name.items()}
    return options.model_copy(update=found)


def _excluded_rows(table: pd.DataFrame, exclusion: Exclusion) -> Mask:
    if exclusion.where:
        return rows_where(table, exclusion.where)
    if beyond := [row for row in exclusion.rows if not 1 <= row <= len(table)]:
        raise SolvusError(f"Row {beyond[0]} cannot be excluded: the rows of data are numbered 1 to {len(table)}.")
    return np.isin(np.arange(1, len(table) + 1), exclusion.rows)


def _inputs(roles: dict[str, Role], options: TableOptions, notes: list[str]) -> list[str]:
    named = [*(options.inputs or []), *options.keep]
    if both := [name for name in named if name in options.target]:
        raise SolvusError(f"{listed(both)} cannot be both a target and an input.")
    reasons = {name: role.reason for name, role in roles.items() if role.kind not in ("input", "target")}
    uses = (
        (options.group, "names the groups"),
        (options.source, "names the sources"),
        (options.folds, "holds the folds"),
    )
    reasons |= {name: f"it {use}" for name, use in uses if name in roles}
    for name in named:
        if roles[name].kind in ("result", "leak"):
            notes.append(f'"{name}" is an input as asked, although {reasons[name]}.')
    if options.inputs is None:
        left_out = {name: reason for name, reason in reasons.items() if name not in named}
        for reason in dict.fromkeys(left_out.values()):
            names = [name for name in left_out if left_out[name] == reason]
            notes.append(f"Left out {listed(names, most=len(names))}: {reason}.")
        named = [name for name in roles if name not in left_out and name not in options.target]
    inputs = [name for name in dict.fromkeys(named) if name not in options.drop]
    if not inputs:
        raise SolvusError(" ".join(["No column is left to learn from.", *notes, "Name the inputs to use."]))
    return inputs
