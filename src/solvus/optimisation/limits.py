"""One input's range or choices, from what the user stated and what was measured."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from solvus.arrays import Array, Indices
from solvus.columns.encoding import UNSEEN, Column
from solvus.columns.recipes import full_name, same
from solvus.errors import SolvusError, unknown
from solvus.metallurgy.headers import split_header
from solvus.metallurgy.quantities import quantity_of
from solvus.optimisation.variables import Variable, curvature_for, on_steps

_MOST_CODES = 8


@dataclass(frozen=True)
class Stated:
    """What the user said of one input. An end that was not given is infinite."""

    low: float = -np.inf
    high: float = np.inf
    choices: tuple[float, ...] = ()
    step: float = 0.0

    def allows(self, value: float) -> bool:
        if self.choices:
            return bool(same(np.array(self.choices), value).any())
        return self.low <= value <= self.high or bool(np.isnan(value) and np.isinf([self.low, self.high]).all())


def stated_for(column: Column, bounds: list[Any] | None, choices: list[Any] | None, step: float) -> Stated:
    """A fixed value is the only choice. A range of (NaN, NaN) is a blank."""
    stated = Stated(step=step)
    if step and column.categories:
        raise SolvusError(f'"{column.name}" is a category, so it has no step.')
    if bounds is not None and column.categories:
        stated = Stated(choices=_listed(column, bounds))
    elif bounds is not None:
        if len(bounds) != 2:
            raise SolvusError(f'The bounds of "{column.name}" are a low and a high value, not {bounds}.')
        low, high = (
            end if value is None else code_of(column, value)
            for value, end in zip(bounds, (-np.inf, np.inf), strict=True)
        )
        if low > high:
            raise SolvusError(
                f'The bounds of "{column.name}" run from {low:g} down to {high:g}. Give the low one first.'
            )
        stated = Stated(choices=(low,)) if low == high or np.isnan([low, high]).any() else Stated(low, high, step=step)
    if choices is None:
        return stated
    allowed = tuple(value for value in _listed(column, choices) if stated.allows(value))
    if not allowed:
        raise SolvusError(f'"{column.name}" is set to {", ".join(map(str, choices))}, which conflicts with its bounds.')
    return Stated(choices=allowed)


def places_of(wanted: Sequence[str], names: list[str]) -> Indices:
    return np.array([names.index(full_name(name, names)) for name in dict.fromkeys(wanted)], dtype=int)


def code_of(column: Column, value: Any) -> float:
    """A value as it stands in a `given` array."""
    if not pd.api.types.is_scalar(value):
        raise SolvusError(f'"{column.name}" takes one value here, not {value}.')
    if pd.isna(value) or value == "":
        return np.nan
    if column.categories:
        code = float(column.encode(pd.Series([value], dtype=object))[0])
        if code == UNSEEN:
            raise unknown(f'"{column.name}" called', str(value), column.categories)
        return code
    try:
        return float(value)
    except ValueError:
        raise SolvusError(f'"{column.name}" takes a number, not "{value}".') from None


def variable_for(column: Column, stated: Stated, seen: Array, *, within_data: bool, absent: float | None) -> Variable:
    """`absent` is given for an addition: what the table has where it is left out, 0 or a blank."""
    name, known, is_addition = column.name, seen[~np.isnan(seen)], absent is not None
    choices = stated.choices
    if is_addition and (stated.high < 0 or any(value < 0 for value in choices)):
        raise SolvusError(f'"{name}" is an amount, which cannot be below zero.')
    if column.categories and not choices:
        choices = tuple(np.unique(known).tolist() or map(float, range(len(column.categories))))
    is_coded = not is_addition and not stated.step and _is_count(name, known)
    reaches_beyond = not within_data and (
        -np.inf < stated.low < known.min(initial=np.inf) or np.inf > stated.high > known.max(initial=-np.inf)
    )
    if is_coded and not choices and not reaches_beyond and len(np.unique(known)) <= _MOST_CODES:
        choices = tuple(value for value in np.unique(known).tolist() if stated.allows(value))
    if choices:
        others = tuple(value for value in choices if np.nan_to_num(value))
        if is_addition and 0 < len(others) < len(choices):
            return Variable(name, choices=others, absent=absent, absent_share=1 / len(choices))
        return Variable(name, choices=(absent,) if absent is not None and not others else choices)
    known = np.nan_to_num(seen) if absent is not None and np.isnan(absent) else known
    low, high = _range(name, stated, known, within_data)
    if is_addition or ((quantity := quantity_of(name)) and quantity.never_negative and (known >= 0).all()):
        low, high = max(low, 0.0), max(high, 0.0)
    step = stated.step or float(is_coded)
    variable = Variable(name, low, high)
    if is_addition and low == 0 < high:
        # A trace below any that was ever weighed out is no addition.
        least = min(known[known > 0].min(initial=high), high / 20)
        share = float(np.clip(np.mean(known == 0), 0.05, 0.85)) if len(known) else 0.1
        variable = Variable(name, step or float(f"{least:.1g}"), high, absent=absent, absent_share=share)
    if step and low < high:
        first, last = on_steps(variable.low, high, step)
        if first > last and variable.absent is not None:
            return Variable(name, choices=(variable.absent,))
        if first > last and stated.step:
            raise SolvusError(f'No multiple of the step {step:g} of "{name}" lies in its range, {low:g} to {high:g}.')
        variable = replace(variable, low=first, high=last, step=step) if first <= last else variable
    return replace(variable, curvature=curvature_for(variable.low, variable.high, known))


def _range(name: str, stated: Stated, known: Array, within_data: bool) -> tuple[float, float]:
    if not len(known):
        if np.isinf([stated.low, stated.high]).any():
            raise SolvusError(f'"{name}" has no measured values, so it needs both bounds or a fixed value.')
        return stated.low, stated.high
    least, most = float(known.min()), float(known.max())
    low, high = max(stated.low, least), min(stated.high, most)
    if within_data and (np.less_equal(*on_steps(low, high, stated.step)) if stated.step else low <= high):
        return low, high
    low = stated.low if np.isfinite(stated.low) else min(least, stated.high)
    return low, stated.high if np.isfinite(stated.high) else max(most, low)


def _is_count(name: str, known: Array) -> bool:
    """Whole numbers with no unit: a code or a count, for which 1.4 means nothing."""
    quantity = quantity_of(name)
    is_measure = bool(split_header(name).unit) or (quantity is not None and quantity.name != "setting")
    return len(known) > 0 and not is_measure and bool((known == np.round(known)).all())


def _listed(column: Column, values: list[Any]) -> tuple[float, ...]:
    codes = np.unique([code_of(column, value) for value in values])
    if not len(codes) or np.isinf(codes).any():
        raise SolvusError(f'"{column.name}" needs at least one value, and a finite one.')
    return tuple(codes.tolist())
