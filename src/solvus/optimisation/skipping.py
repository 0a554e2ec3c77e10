"""Which steps of a process may be skipped, given the data and the user's limits."""

from dataclasses import replace
from typing import Any

import numpy as np

from solvus.arrays import Array
from solvus.columns.encoding import Encoding
from solvus.columns.recipes import SLIPS, OptionalStep, optional_steps, same
from solvus.errors import SolvusError
from solvus.optimisation.limits import Stated, code_of, places_of


def skippable_steps(encoding: Encoding, training: Array, not_done: list[dict[str, Any]]) -> list[OptionalStep]:
    """The user's own steps, then those found in the data that share no column with them."""
    steps = []
    for values in filter(None, not_done):
        places = places_of(list(values), encoding.names)
        off = np.array(
            [code_of(encoding.columns[at], value) for at, value in zip(places, values.values(), strict=True)]
        )
        order = np.argsort(np.nan_to_num(off) != 0, kind="stable")  # a zero or a blank tells best
        steps.append(OptionalStep(places[order], off[order]))
    taken = {int(place) for step in steps for place in step.places}
    return steps + [step for step in optional_steps(encoding, training) if not taken & set(step.places.tolist())]


def settle(step: OptionalStep, stated: list[Stated], training: Array, seen: list[Array]) -> bool:
    """Narrow `stated` and `seen` to the step done, or skipped if the user says so. True if both remain possible."""
    done = training[~step.skipped(training)]
    pairs = list(zip(step.places.tolist(), step.off.tolist(), strict=True))
    # A value such as 25 °C tells that a step is skipped. In 400 °C for 0 h, only the time tells.
    telling = [(place, off) for place, off in pairs if not same(done[:, place], off).sum() > SLIPS * len(done)]
    if any(stated[place].choices and same(np.array(stated[place].choices), off).all() for place, off in telling):
        for place, off in pairs:
            if not stated[place].allows(off) and (place, off) in telling:
                raise SolvusError(
                    "One column of a step is set to say that the step is not done, and another that it is done. "
                    f"Where it is not done, its columns are {', '.join(f'{value:g}' for value in step.off)}."
                )
            stated[place] = Stated(choices=(off,)) if stated[place].allows(off) else stated[place]
        return False
    may_skip = all(stated[place].allows(off) for place, off in pairs)
    for place, _ in pairs:
        seen[place] = done[:, place]
    for place, off in telling:
        own, seen[place] = stated[place], seen[place][~same(seen[place], off)]
        low = own.low
        if own.low <= np.nan_to_num(off) and np.isfinite(own.low):
            start = np.nanmin(seen[place], initial=np.inf)
            low = start if start < own.high else np.nan_to_num(off) + (own.high - np.nan_to_num(off)) / 20
        stated[place] = replace(
            own, low=low, choices=tuple(value for value in own.choices if not same(np.array(value), off))
        )
    return may_skip
