"""Which columns are the curve, and what was set for each test."""

from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd

from solvus.arrays import Array
from solvus.columns.cells import as_labels, holds_numbers, label_key
from solvus.columns.matching import find_column
from solvus.columns.roles import guess_roles
from solvus.curves.history import History
from solvus.curves.layouts import Records, index_rows, restarts, settings_in_names
from solvus.curves.options import SIZES, CurveOptions
from solvus.curves.outcomes import status_columns, why_result
from solvus.curves.quantities import (
    LOAD,
    MEGAPASCALS,
    SET_POINT,
    STRAIN,
    STRESS,
    is_temperature,
    is_time,
    is_travel,
    says,
    unit_of,
)
from solvus.errors import SolvusError, listed
from solvus.metallurgy.headers import split_header

_SIZE = "(area|diameter|width|thickness|length|height|breadth)"
_DIMENSION = rf"^([abdhlw] ?[0o]?|(initial |specimen |gauge |gage )?{_SIZE})$"
_FINAL_DIMENSION = rf"^([abdhlw] ?f|final {_SIZE})$"


def _named(pattern: str) -> Callable[[str], bool]:
    return lambda name: says(name, pattern) and not says(name, "rate")


def _is_stress(name: str) -> bool:
    return _named(STRESS)(name) or unit_of(name) in MEGAPASCALS


_AXES = (
    (_named(STRAIN), _is_stress), (_named(STRAIN), _named(LOAD)), (is_travel, _named(f"{STRESS}|{LOAD}")),
    (is_time, _named(f"{STRAIN}|creep")), (is_time, is_temperature),
)  # fmt: skip


def choose_axes(records: Records, options: CurveOptions) -> tuple[str, str]:
    """The columns that the user named, or else the likeliest pair among those that change during a test."""
    tables = list(records.tables.values())
    headers = [name for name, _ in Counter(name for table in tables for name in table).most_common()]
    x, y = (find_column(name, headers) if name else None for name in (options.x, options.y))
    if x and y:
        if x == y:
            raise SolvusError(f'x and y are the same column, "{x}".')
        return x, y
    changing = [
        name for name in headers if 2 * sum(name in own and _changes(own[name]) for own in tables[:9]) > len(tables[:9])
    ]
    rest = [name for name in changing if name not in (x, y) and not says(name, SET_POINT)]
    for is_x, is_y in _AXES:
        pair = (next(filter(test, [given] if given else rest), None) for test, given in ((is_x, x), (is_y, y)))
        first, second = pair
        if first and second and first != second:
            return first, second
    if len(rest) == 2 - bool(x or y):
        return x or rest[0], y or rest[-1]
    raise SolvusError(f'Say which columns are "x" and "y". These change during a test: {listed(changing) or "none"}.')


def gather_settings(
    records: Records, index: pd.DataFrame | None, options: CurveOptions, axes: tuple[str, str]
) -> tuple[pd.DataFrame, list[str]]:
    """A row per specimen, and those of its columns that may serve as inputs unasked."""
    names = list(records.tables)
    parts = [settings_in_names(options.pattern, names)] if options.pattern else []
    if index is not None:
        parts.append(_from_index(index, records, options))
    stated = {key for part in parts for name in part for key in _spellings(name)}
    parts.append(_constant_columns(records, options, axes, stated))
    offered = list(
        parts[0] if options.pattern and index is None else dict.fromkeys(name for part in parts for name in part)
    )
    parts.append(pd.DataFrame([records.preambles.get(name, {}) for name in names], names))
    settings = pd.concat(parts, axis=1)
    return settings.loc[:, ~settings.columns.duplicated()], offered


def choose_inputs(
    settings: pd.DataFrame, offered: list[str], summary: dict[str, Array], options: CurveOptions, notes: list[str]
) -> list[str]:
    """`summary` holds numbers that were read off the curves, which no input may repeat."""
    if options.inputs:
        return list(dict.fromkeys(find_column(name, settings) for name in options.inputs))
    named = [options.group, *(getattr(options, size) for size in SIZES)]
    taken = [find_column(name, settings) for name in named if isinstance(name, str)] + status_columns(settings, options)
    varied = [name for name in offered if name not in taken and as_labels(settings[name]).nunique(dropna=False) > 1]
    inputs = []
    for name, role in guess_roles(settings[varied].reset_index(drop=True)).items():
        is_shared = role.kind in ("source", "group", "alloy") and settings[name].nunique() <= len(settings) / 3
        if options.pattern and f"{{{name}}}" in options.pattern:
            inputs.append(name)
        elif role.kind == "input" and (reason := why_result(settings[name], summary)):
            notes.append(f'"{name}" is not an input: {reason}.')
        elif says(name, _FINAL_DIMENSION) or (says(name, _DIMENSION) and _is_one_size(settings[name])):
            notes.append(f'"{name}" is not an input: it looks like a measured dimension of the specimen.')
        elif twin := next((other for other in inputs if _same_two_levels(settings[name], settings[other])), None):
            notes.append(f'"{name}" is not an input: its two values only repeat those of "{twin}".')
        elif role.kind == "input" or is_shared:
            inputs.append(name)
        else:
            notes.append(f'"{name}" is not an input: {role.reason}.')
    return inputs


def unknown_settings(inputs: pd.DataFrame, histories: tuple[History, ...]) -> list[str]:
    """Notes on what the model will not know."""
    notes = [
        f'"{name}" is blank for {listed(cells.index[cells.isna()], most=5)}, and counts as unknown there.'
        for name, cells in inputs.items()
        if cells.isna().any()
    ]
    means = [own.temperature[1] for own in histories if own.temperature]
    if means and np.ptp(means) > 30 and not any(map(is_temperature, inputs)):
        notes.append(
            f"The tests ran at {min(means):.0f} to {max(means):.0f} °C, but the temperature is not an input: its "
            "column varies within a test. Give its nominal value, in a column of its own or in an index."
        )
    return notes


def _from_index(index: pd.DataFrame, records: Records, options: CurveOptions) -> pd.DataFrame:
    column, matched = index_rows(index, records.tables, options.specimen)
    if missing := [name for name in records.tables if name not in set(matched)]:
        raise SolvusError(
            f'The index has no row for {listed(missing)} in its column "{column}". Add one, or exclude it.'
        )
    rows = index.drop(columns=column).set_axis(matched)[matched.notna().to_numpy()]
    rows = rows[~rows.reset_index(allow_duplicates=True).duplicated().to_numpy()]
    if rows.index.has_duplicates:
        raise SolvusError(f"The index has differing rows for {listed(rows.index[rows.index.duplicated()].unique())}.")
    if spare := [name for name in as_labels(index[column])[matched.isna()].dropna() if name not in options.exclude]:
        records.notes.append(f"The index lists {listed(spare)}, for which there is no usable curve.")
    return rows.loc[list(records.tables)].rename_axis(None)


def _constant_columns(records: Records, options: CurveOptions, axes: tuple[str, str], stated: set[str]) -> pd.DataFrame:
    """A setting may stand in every row of its specimen, or only in one."""
    headers = dict.fromkeys(name for table in records.tables.values() for name in table if name not in axes)
    asked = {
        key
        for name in [*(options.inputs or []), *filter(None, [options.group])]
        if (key := label_key(name)) not in stated
    }
    columns = {}
    for header in headers:
        cells = {name: table[header] for name, table in records.tables.items() if header in table}
        varying = [name for name, own in cells.items() if _changes(own)]
        if not varying:
            columns[header] = {name: next(iter(own.dropna()[:1]), np.nan) for name, own in cells.items()}
        elif (
            asked & _spellings(header)
            or (not options.inputs and not stated and len(varying) <= len(cells) / 5)
            or _joins_tests(records.tables[varying[0]], header, axes[0])
        ):
            values = listed(as_labels(cells[varying[0]]).dropna().unique(), most=3)
            raise SolvusError(
                f'The setting "{header}" varies within {listed(varying, most=5)} ({values}). A setting has one value '
                "per test: correct it, give its nominal value, or give different tests different names."
            )
    return pd.DataFrame(columns, list(records.tables))


def _joins_tests(table: pd.DataFrame, header: str, x: str) -> bool:
    """The column changes only where x begins anew: several tests bear one name, as repeats 1, 2, 3 often do."""
    if x not in table:
        return False
    steps = np.diff(pd.factorize(table[header].ffill().bfill())[0], prepend=0) != 0
    return bool(restarts(table[x])[steps].all())


def _spellings(header: str) -> set[str]:
    return {label_key(header), label_key(split_header(header).label)}


def _same_two_levels(cells: pd.Series, label: pd.Series) -> bool:
    codes, others = (pd.factorize(own)[0] for own in (cells, label))
    return not holds_numbers(label) and codes.max() == 1 and np.array_equal(codes, others)


def _is_one_size(cells: pd.Series) -> bool:
    """Scatter about a nominal size. As an input, it would pass repeats off as new conditions."""
    return pd.api.types.is_numeric_dtype(cells) and bool(0 < cells.max() < 1.1 * cells.min())


def _changes(cells: pd.Series) -> bool:
    if pd.api.types.is_numeric_dtype(cells):
        return bool(cells.max() > cells.min())
    return cells.nunique() > 1 and as_labels(cells).dropna().map(label_key).nunique() > 1
