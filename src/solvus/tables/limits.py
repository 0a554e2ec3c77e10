"""The physical limits that a user sets on a target, checked against its measurements."""

from dataclasses import replace

import numpy as np

from solvus.arrays import Array, Mask
from solvus.columns.encoding import Encoding
from solvus.columns.target import Bound, Target
from solvus.errors import SolvusError
from solvus.formulas import parse

Limit = Bound | dict[str, Bound] | None  # for the only target, or by target
_LEVEL = 0.02  # of the target's range: closer values count as level
_MOST_BEYOND = 0.25  # of the measurements; more than this, and the limit is taken for a mistake


def limited(target: Target, encoding: Encoding, given: Array, y: Array, at_least: Limit, at_most: Limit) -> Target:
    """The target with the user's limits. A number replaces the quantity's own floor, and a formula adds to it."""
    low, high = (_checked(limit, target, encoding, given) for limit in (at_least, at_most))
    if low is None and high is None:
        return target
    if isinstance(low, str) and target.at_least == 0:
        low = f"max(0, fill({low}, 0))"
    floor = replace(target, at_least=target.at_least if low is None else low)
    ceiling = Target(target.column, at_most=np.inf if high is None else high)
    crossed = np.broadcast_to(floor.limits(encoding, given)[0] > ceiling.limits(encoding, given)[1], len(y))
    if crossed.any():
        raise SolvusError(
            f'"{target.name}" cannot be both at least {text_of(floor.at_least)} and at most '
            f"{text_of(ceiling.at_most)}: the limits cross in {crossed.sum()} of the {len(y)} rows."
        )
    target = replace(floor, at_most=ceiling.at_most)
    if (beyond := beyond_limits(target, encoding, given, y)).mean() > _MOST_BEYOND:
        raise SolvusError(
            f'"{target.name}" is to be {limits_in_words(target)}, but {beyond.sum()} of its {len(y)} measurements are '
            f"not, such as {y[beyond][0]:g}. Check the limit and its unit."
        )
    return target


def level_within(measured: Array) -> float:
    """The difference below which two values of a target count as the same."""
    low, high = np.quantile(measured, [0.02, 0.98])
    return _LEVEL * float(high - low)


def beyond_limits(target: Target, encoding: Encoding, given: Array, measured: Array) -> Mask:
    return np.abs(measured - np.clip(measured, *target.limits(encoding, given))) > level_within(measured)


def limits_in_words(target: Target) -> str:
    """Empty for a target without limits."""
    sides = (("at least", target.at_least), ("at most", target.at_most))
    return " and ".join(f"{side} {text_of(bound)}" for side, bound in sides if bound not in (-np.inf, np.inf))


def text_of(bound: Bound) -> str:
    return bound if isinstance(bound, str) else f"{bound:g}"


def _checked(limit: Limit, target: Target, encoding: Encoding, given: Array) -> Bound | None:
    bound = limit.get(target.name) if isinstance(limit, dict) else limit
    if bound is None:
        return None
    if target.classes:
        raise SolvusError(f'A limit needs a target that is a number, and "{target.name}" holds classes.')
    if not isinstance(bound, str):
        if np.isnan(bound):
            raise SolvusError(f'A limit of "{target.name}" is blank (NaN).')
        return bound
    try:
        formula = parse(bound).require(encoding.names)
    except SolvusError as error:
        raise SolvusError(f"{error} A limit can read only the model's inputs.") from None
    values = formula.evaluate(encoding.by_name(given))
    if formula.is_condition or values.dtype.kind not in "fiu":
        raise SolvusError(f'The limit "{bound}" must give a number, as "top + bottom" does.')
    if not np.isfinite(values).any():
        raise SolvusError(f'The limit "{bound}" has no value in any row.')
    return bound if formula.names else float(values)
