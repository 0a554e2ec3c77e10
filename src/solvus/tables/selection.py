"""Which rows and columns of a table a fit uses, and why the others are left out."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from solvus.arrays import Mask
from solvus.columns.cells import as_labels, as_numbers, bounds, holds_numbers, label_key
from solvus.columns.matching import counterpart, find_column
from solvus.columns.preparation import Preparation, in_asked_units, plan_preparation
from solvus.columns.roles import Role, group_columns, guess_roles, source_column
from solvus.errors import SolvusError, listed
from solvus.formats.places import numbered
from solvus.formulas import parse
from solvus.tables.options import Exclusion, TableOptions

LEAVE_ONE_GROUP_OUT = "leave-one-group-out"


@dataclass(frozen=True)
class Selection:
    table: pd.DataFrame  # the rows used; the index is their position in the user's table
    options: TableOptions  # with the table's own spelling of every column, and the inputs filled in
    group_names: dict[str, str]  # columns that may name groups, with their kind
    notes: list[str]
    preparation: Preparation  # how the table's columns were made from the user's


def select(table: pd.DataFrame, options: TableOptions) -> Selection:
    if table.empty:
        raise SolvusError("The table has no rows of data.")
    read, notes = table.attrs.get("notes", []), list[str]()
    # Rows go first where they can, so that excluding a row also gets rid of its unreadable cells.
    later = [rule for rule in options.exclude if rule.where and not set(parse(rule.where).names) <= set(table)]
    table = _without(table, [rule for rule in options.exclude if rule not in later], notes)
    table = _without_bounds(table, options.target, notes)
    table = in_asked_units(table, [*options.target, *(options.inputs or [])], notes)
    leave = [counterpart(name, list(table)) or name for name in (*options.target, *options.categories, *options.drop)]
    preparation = plan_preparation(table, options.not_done, options.solidus, leave)
    table = _without(preparation.apply(table, notes), later, notes)
    options = _respelled(_with_prepared_inputs(options, preparation), table)
    measured = pd.DataFrame({name: as_labels(table[name]).notna() for name in options.target})
    for name, count in measured.sum().items():
        if not count:
            raise SolvusError(f'The target "{name}" has no value in any of the {len(table)} rows.')
        if count < len(table):
            notes.append(f'"{name}" was measured in {count} of {len(table)} rows; it is learned from those.')
    roles = guess_roles(table, options.target)
    if preparation.formula:
        roles[preparation.formula.name] = Role("alloy", "its elements stand for it")
        roles |= dict.fromkeys(preparation.formula.made, Role("input"))
    table = table[measured.any(axis=1)]
    inputs = _inputs(roles, options, notes)
    used = [name for name in (*inputs, *options.target) if name not in options.categories]
    loose = [name for name in used if not pd.api.types.is_numeric_dtype(table[name]) and holds_numbers(table[name])]
    table = table.assign(**{name: as_numbers(table[name]) for name in loose})
    chosen = {"inputs": inputs, "keep": [], "drop": [], "source": options.source or source_column(table)}
    group_names = group_columns(roles)
    unused = tuple(f'"{name}": ' for name in table if name not in (*inputs, *options.target, options.group))
    notes = [note for note in read if not note.startswith(unused)] + notes
    return Selection(table, options.model_copy(update=chosen), group_names, notes, preparation.used_by(inputs))


def rows_where(table: pd.DataFrame, condition: str) -> Mask:
    formula = parse(condition).require(table)
    if not formula.is_condition or not formula.names:
        raise SolvusError(f'"{condition}" is not a condition on columns, such as "Sc > 0.3".')
    spellings = {label_key(text): text for text in formula.texts}

    def values(cells: pd.Series) -> Any:
        if holds_numbers(cells):
            return as_numbers(cells)
        return as_labels(cells).map(lambda label: spellings.get(label_key(label), label), na_action="ignore")

    return formula.evaluate({name: values(table[name]) for name in formula.names}).astype(bool)


def _without(table: pd.DataFrame, exclusions: list[Exclusion], notes: list[str]) -> pd.DataFrame:
    excluded = np.zeros(len(table), dtype=bool)
    for exclusion in exclusions:
        rows = _excluded_rows(table, exclusion)
        notes.append(f"Excluded {rows.sum()} of {len(table)} rows: {exclusion.reason}")
        excluded |= rows
    return table[~excluded]


def _without_bounds(table: pd.DataFrame, targets: list[str], notes: list[str]) -> pd.DataFrame:
    for name in filter(None, (counterpart(target, list(table)) for target in targets)):
        if (limited := bounds(table[name])).any():
            rows = numbered("row", (table.index[limited] + 1).tolist())
            notes.append(
                f'"{name}" is a bound, not a value, in {rows}, so it is not learned from there. '
                "Near that bound, predictions lean toward the measured side."
            )
            table = table.assign(**{name: table[name].mask(limited).infer_objects()})
    return table


def _with_prepared_inputs(options: TableOptions, preparation: Preparation) -> TableOptions:
    if options.inputs is None:
        return options
    replaced = preparation.replaced
    inputs = [made for name in options.inputs for made in replaced.get(counterpart(name, list(replaced)) or "", [name])]
    return options.model_copy(update={"inputs": inputs})


def _respelled(options: TableOptions, table: pd.DataFrame) -> TableOptions:
    found: dict[str, Any] = {}
    for option in ("target", "inputs", "keep", "drop", "categories"):
        if names := getattr(options, option):
            found[option] = list(dict.fromkeys(find_column(name, table) for name in names))
    for option in ("group", "source", "folds", "solidus"):
        if isinstance(name := getattr(options, option), str) and name != LEAVE_ONE_GROUP_OUT:
            found[option] = find_column(name, table)
    for option, among in (("monotonic", table), ("at_least", found["target"]), ("at_most", found["target"])):
        if isinstance(by_name := getattr(options, option), dict):
            found[option] = {find_column(name, among): value for name, value in by_name.items()}
    for option in ("group", "source", "folds"):
        if found.get(option) in found["target"]:
            raise SolvusError(f'"{found[option]}" is the target, so it cannot also be the option "{option}".')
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
        (options.solidus, "sorts the heat treatments"),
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
