"""Find named columns in a table, whatever their order, spacing, case or unit."""

import logging
import re
from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pandas as pd

from solvus.columns.cells import as_numbers, label_key
from solvus.errors import SolvusError, listed, unknown
from solvus.metallurgy.compositions import SUM_TOLERANCE, rebased, share_sums
from solvus.metallurgy.elements import ELEMENTS, element_columns, share_of
from solvus.metallurgy.headers import split_header
from solvus.metallurgy.units import convert, is_unit, same_unit

log = logging.getLogger("solvus")


def find_column(name: str, headers: Iterable[str]) -> str:
    """The header that a user means: the same, or the only one that differs just in spelling or by its unit."""
    headers = list(headers)
    found = counterpart(name, headers)
    if found is None or (split_header(name).unit and _needs_converting(found, name)):
        raise unknown("column", name, headers)
    return found


def matched_columns(table: pd.DataFrame, names: Sequence[str], optional: Collection[str] = ()) -> dict[str, pd.Series]:
    """The table's column for each of a model's inputs, in that input's unit."""
    spare = [header for header in table if header not in names]
    found = {name: name if name in table else counterpart(name, spare) for name in names}
    claimed = list(found.values())
    headers = {name: header for name, header in found.items() if header is not None and claimed.count(header) == 1}
    if missing := [name for name in names if name not in headers and name not in optional]:
        spare = [header for header in spare if header not in headers.values()]
        others = f" The other columns are {listed(spare)}." if spare else ""
        raise SolvusError(f"The model needs the input {listed(missing)}, which the table lacks.{others}")
    columns = {name: in_unit_of(table, header, name) for name, header in headers.items()}
    for name, header in headers.items():
        if columns[name].name != header:
            log.warning(f'Converted "{header}" to "{name}".')
    return columns


def counterpart(name: str, headers: list[str]) -> str | None:
    """The one header that names the same thing, perhaps in another unit."""
    if name in headers:
        return name
    alike = [header for header in headers if _same_label(header, name)]
    label = "".join(split_header(name).label.split())
    for tests in (
        lambda header: not _needs_converting(header, name) and "".join(split_header(header).label.split()) == label,
        lambda header: not _needs_converting(header, name),
        lambda header: "".join(split_header(header).label.split()) == label,
        lambda header: True,
    ):
        if passing := list(filter(tests, alike)):
            return passing[0] if len(passing) == 1 else None
    return None


def in_unit_of(table: pd.DataFrame, header: str, name: str) -> pd.Series:
    """The column `header` in the unit that `name` has."""
    if not _needs_converting(header, name):
        return table[header]
    given, wanted = split_header(header), split_header(name)
    own, other = share_of(header), share_of(name)
    if own and other:
        percents = (
            as_numbers(table[header]) * own.percent if own.basis == other.basis else _rebased(table, header, name)
        )
        values = percents / other.percent
    elif not wanted.unit:
        raise SolvusError(
            f'The model learned "{name}" without a unit, so it cannot tell whether "{header}" is in the same one. '
            f'If it is, name the column "{name}".'
        )
    else:
        numbers = as_numbers(table[header])
        try:
            values = convert(numbers, given.unit, wanted.unit, difference=wanted.is_difference)
        except SolvusError as error:
            raise SolvusError(f'"{header}" cannot stand for "{name}": {error}.') from None
    # Without the rounding, 473.15 K would lie just outside a range that ends at 200 °C.
    return pd.Series([float(f"{value:.12g}") for value in values], table.index, float, name)


def _same_label(header: str, name: str) -> bool:
    first, second = split_header(header), split_header(name)
    own, other = share_of(header), share_of(name)
    if own and other and (own.is_stated or other.is_stated):
        return own.symbol == other.symbol
    differing = {a.lower() for a, b in zip(first.label, second.label, strict=False) if a != b}
    is_symbol = len(first.label) <= 3 and first.label.capitalize() not in ELEMENTS
    if differing == {"t"} and is_symbol and not (first.unit and second.unit and same_unit(first.unit, second.unit)):
        return False  # T is a temperature and t a time
    if _key(header) == _key(name):
        return True
    # What stands in brackets may be no unit at all, as in "Hardness (weld)".
    are_units = all(not unit or is_unit(unit) for unit in (first.unit, second.unit))
    return _key(first.label) == _key(second.label) and (are_units or _key(first.unit) == _key(second.unit))


def _key(text: str) -> str:
    return re.sub(r"[_()\[\]]", "", label_key(text))


def _needs_converting(header: str, name: str) -> bool:
    """A header without a unit is taken to be in the unit that is asked for."""
    if header == name:
        return False
    own, other = share_of(header), share_of(name)
    if own and other and own.is_stated:
        return (own.basis, own.percent) != (other.basis, other.percent)
    given, wanted = split_header(header).unit, split_header(name).unit
    if not given or same_unit(given, wanted):
        return False
    # In a header that is all in one case the unit's case says nothing, but mW and MW are otherwise not the same.
    is_one_case = any(text.isupper() or text.islower() for text in (header, name))
    return _key(header) != _key(name) or (is_unit(given) and is_unit(wanted) and not is_one_case)


def _rebased(table: pd.DataFrame, header: str, name: str) -> np.ndarray:
    shares = element_columns(table)
    basis = shares[header].basis
    own = {column: as_numbers(table[column]) for column, share in shares.items() if share.basis == basis}
    if (np.abs(share_sums(own) - 100) > SUM_TOLERANCE).any():
        raise SolvusError(
            f'"{header}" can be converted to "{name}" only with the whole composition, and the elements do not add '
            'up to 100%. Add the base metal\'s column; "bal." will do in its cells.'
        )
    percents = {shares[column].symbol: values * shares[column].percent for column, values in own.items()}
    return rebased(percents, "at" if basis == "wt" else "wt")[shares[header].symbol]
