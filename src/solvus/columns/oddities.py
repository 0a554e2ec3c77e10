"""What looks wrong in a table. Nothing is changed: only the user can tell a slip from a surprise."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from solvus.arrays import Array, Mask
from solvus.columns.cells import as_numbers
from solvus.columns.roles import Role
from solvus.errors import SolvusError
from solvus.formats.places import numbered
from solvus.metallurgy.compositions import SUM_TOLERANCE, share_sums
from solvus.metallurgy.elements import element_columns
from solvus.metallurgy.headers import split_header
from solvus.metallurgy.quantities import quantity_of
from solvus.metallurgy.units import convert, convertible, standard

Numbers = dict[str, Array]
_YIELD = re.compile(r"yield|proof|\b(ys|yts|tys|re[hl]|rp ?0? ?2)\b|항복")
_TENSILE = re.compile(r"ultimate|tensile str|\b(uts|ts|rm)\b|인장 ?강도")
_TIMES = 7  # a slipped decimal point is ten times, give or take the scatter
_ABSOLUTE_ZERO = {"degC": -273.15, "K": 0.0}


def oddities(table: pd.DataFrame, numbers: Numbers, roles: dict[str, Role]) -> list[str]:
    """`numbers` are the table's number columns."""
    measures = {name: values for name, values in numbers.items() if roles[name].kind not in ("identifier", "source")}
    return [
        *_stray_words(table, numbers),
        *_compositions(measures),
        *_yield_above_tensile(measures),
        *_impossible(measures),
        *_out_of_scale(measures),
        *_duplicates(table, roles),
    ]


def _rows(mask: Mask) -> str:
    return numbered("row", (np.flatnonzero(mask) + 1).tolist())


def _stray_words(table: pd.DataFrame, numbers: Numbers) -> Iterator[str]:
    for name in numbers:
        try:
            as_numbers(table[name])
        except SolvusError as error:
            yield str(error)


def _compositions(numbers: Numbers) -> Iterator[str]:
    shares = element_columns(numbers)
    if len({share.basis for share in shares.values()}) > 1:
        yield "Some elements are given by weight and others by atoms."
    elif len(shares) > 1:
        sums = share_sums(numbers)
        # Without the base metal in the table, only a sum above 100 is wrong.
        wrong = (sums > 100 + SUM_TOLERANCE) | ((np.median(sums) > 90) & (sums < 100 - SUM_TOLERANCE) & (sums > 0))
        if wrong.any():
            yield f"The elements do not add up to 100% in {_rows(wrong)}; the first sum is {sums[wrong][0]:.4g}%."


def _yield_above_tensile(numbers: Numbers) -> Iterator[str]:
    words = {name: split_header(name).words for name in numbers if "ratio" not in name.lower()}
    yields = [name for name in words if _YIELD.search(words[name])]
    tensiles = [name for name in words if _TENSILE.search(words[name]) and name not in yields]
    for low, high in zip(yields, tensiles, strict=False):
        given, wanted = split_header(low).unit, split_header(high).unit
        if convertible(given, wanted) and (wrong := convert(numbers[low], given, wanted) > numbers[high]).any():
            yield f'"{low}" is above "{high}" in {_rows(wrong)}.'


def _impossible(numbers: Numbers) -> Iterator[str]:
    shares = element_columns(numbers)
    for name, values in numbers.items():
        quantity, header = quantity_of(name), split_header(name)
        if name in shares or (quantity and quantity.never_negative):
            if 0 < (wrong := values < 0).sum() < 0.25 * np.isfinite(values).sum():
                yield f'"{name}" is negative in {_rows(wrong)}.'
        elif quantity and quantity.name == "temperature" and not header.is_difference:
            wrong = values < _ABSOLUTE_ZERO.get(standard(header.unit), -460)
            if wrong.any():
                yield f'"{name}" is below absolute zero in {_rows(wrong)}.'


def _out_of_scale(numbers: Numbers) -> Iterator[str]:
    """A value far from the rows around it, which agree with each other, and far from nearly all the column."""
    for name, values in numbers.items():
        rows = np.flatnonzero(np.abs(values) > 0)
        if len(rows) < 5:
            continue
        sizes = np.log(np.abs(values[rows]))
        around = np.lib.stride_tricks.sliding_window_view(np.pad(sizes, 2, mode="reflect"), 5)[:, [0, 1, 3, 4]]
        around[1, 0], around[-2, 3] = sizes[4], sizes[-5]  # or the reflection would be the value itself
        is_odd = (np.abs(sizes - np.median(around, axis=1)) > np.log(_TIMES)) & (np.ptp(around, axis=1) < np.log(3))
        ordered = np.sort(sizes)
        alike = np.searchsorted(ordered, sizes + np.log(2)) - np.searchsorted(ordered, sizes - np.log(2))
        is_odd &= alike <= max(2, len(rows) // 200)
        if is_odd.any():
            first, usual = values[rows[is_odd][0]], np.exp(np.median(around[is_odd][0]))
            where = numbered("row", (rows[is_odd] + 1).tolist())
            yield f'"{name}" is out of scale with its neighbours in {where}: {first:g} among values near {usual:.3g}.'


def _duplicates(table: pd.DataFrame, roles: dict[str, Role]) -> Iterator[str]:
    compared = [name for name in table if roles[name].kind != "identifier"]
    if len(compared) > 1 and (repeated := table.duplicated(compared).to_numpy()).any():
        yield f"An earlier row is repeated, value for value, in {_rows(repeated)}."
