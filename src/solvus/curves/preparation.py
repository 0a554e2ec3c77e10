"""From a machine's record to one curve whose x rises. Each step leaves a clean curve as it is."""

from collections.abc import Collection
from typing import Literal, NamedTuple

import numpy as np

from solvus.arrays import Array, Indices
from solvus.curves.quantities import Kind

Step = Literal["sign", "drop-outs", "loading", "fracture", "backwards"]
LEAST_POINTS = 5
_BROKEN = 0.1  # of the peak load: below this, a specimen has failed


class UnusableError(Exception):
    """The reason why a record gives no curve."""


class Prepared(NamedTuple):
    x: Array
    y: Array
    rows: Indices  # the readings that were kept
    changes: dict[str, int]  # the readings that each step touched
    was_held: bool  # the machine stopped while the specimen still carried load
    was_negative: bool
    is_cyclic: bool


def prepare(x: Array, y: Array, kind: Kind, skip: Collection[str] = ()) -> Prepared:
    rows = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    _require_curve(x[rows], y[rows], "it has")
    is_loading, was_held, x_sign, y_sign = kind == "stress-strain", False, 1, 1
    changes: dict[str, int] = {}
    rows = rows[_recorded_order(x[rows], is_loading)]

    def keep(step: str, part: Array | slice) -> Indices:
        changes[step] = changes.get(step, 0) + len(rows) - len(rows[part])
        return rows[part]

    if "drop-outs" not in skip:
        rows = keep("drop-outs", ~(_drop_outs(y[rows]) | _drop_outs(x[rows])))
    if kind in ("stress-strain", "creep"):
        x_sign, y_sign = _signs(x[rows], y[rows], is_loading)
        x, y, changes["sign"] = x * x_sign, y * y_sign, len(rows) * (min(x_sign, y_sign) < 0)
    if "loading" not in skip and is_loading:
        rows = keep("loading", slice(_loading_start(x[rows], y[rows]), None))
    if "fracture" not in skip and kind in ("stress-strain", "creep"):
        rows = keep("fracture", slice((_fracture if is_loading else _rupture)(x[rows], y[rows]) + 1))
    if "loading" not in skip and is_loading:
        end = _loading_end(x[rows], y[rows])
        was_held, rows = end < len(rows) - 1, keep("loading", slice(end + 1))
        if was_held:  # the load fell because the machine unloaded
            changes["loading"] += changes.pop("fracture", 0)
    rows = keep(
        "backwards", np.argsort(x[rows], kind="stable") if "backwards" in skip else ~_reversals(x[rows], y[rows])
    )
    is_cyclic = changes["backwards"] > 0.3 * len(rows)
    rising, values = pooled(x[rows], y[rows])
    changes["backwards"] = changes.get("backwards", 0) + len(rows) - len(rising)
    _require_curve(rising, values, "after preparation it has")
    if "sign" in skip:  # the other steps needed it turned
        rising, values, changes["sign"] = x_sign * rising[::x_sign], y_sign * values[::x_sign], 0
    made = {step: int(count) for step, count in changes.items() if count}
    return Prepared(rising, values, rows, made, was_held, y_sign < 0, is_cyclic)


def _require_curve(x: Array, y: Array, it_has: str) -> None:
    if len(x) < LEAST_POINTS:
        raise UnusableError(f"{it_has} {len(x)} points, and a curve needs {LEAST_POINTS}")
    if np.ptp(x) == 0 or np.ptp(y) == 0:
        raise UnusableError(f"its {'x' if np.ptp(x) == 0 else 'y'} never changes")


def _recorded_order(x: Array, is_loading: bool) -> Indices:
    """Strain may step back within a test, so its rows are sorted only if they are plainly out of order."""
    steps = np.diff(x)
    if not is_loading:
        return np.argsort(x, kind="stable")
    if np.median(np.abs(steps)) > 0.1 * np.ptp(x) and min(np.mean(steps > 0), np.mean(steps < 0)) > 0.2:
        return np.argsort(np.abs(x), kind="stable")
    is_reversed = np.median(np.abs(x[-3:])) < 0.05 * np.ptp(x) and np.median(np.abs(x[:3])) > 0.9 * np.ptp(x)
    return np.arange(len(x))[:: -1 if is_reversed else 1]


def _noise(values: Array) -> float:
    return float(np.median(np.abs(np.diff(values, 2)))) / 1.65 if len(values) > 2 else 0.0


def _drop_outs(values: Array) -> Array:
    """Up to three readings that jump away and straight back. A peak or a yield drop is gradual on one side."""
    found, steps = np.zeros(len(values), dtype=bool), np.diff(values)
    if len(values) < 20:
        return found
    least = max(0.05 * float(np.subtract(*np.quantile(values, [0.99, 0.01]))), 10 * _noise(values))
    for away in np.flatnonzero(np.abs(steps) > least).tolist():
        for back in range(away + 1, min(away + 4, len(steps))):
            before, after = abs(steps[away - 1]) if away else 0, abs(steps[back + 1]) if back + 1 < len(steps) else 0
            gap = abs(values[back + 1] - values[away]) / (back + 1 - away)
            jump = min(abs(steps[away]), abs(steps[back]))
            if steps[away] * steps[back] < 0 and jump > max(least, 4 * max(before, after, gap)):
                found[away + 1 : back + 1] = True
                break
    return found


def _signs(x: Array, y: Array, is_loading: bool) -> tuple[int, int]:
    y_sign = -1 if -y.min() > y.max() else 1
    loaded = x[y * y_sign > 0.5 * np.max(y * y_sign)]
    return -1 if is_loading and len(loaded) and np.median(loaded) < loaded[0] else 1, y_sign


def _loading_start(x: Array, y: Array) -> int:
    """The last idle reading, if the machine idled or took up slack before it loaded."""
    half = int(np.argmax(y >= 0.5 * y.max()))
    if half < 5:
        return 0
    start = int(np.flatnonzero(y[:half] <= max(_idle_load(x[:half], y[:half], y.max()), 0) + 0.02 * y.max())[-1])
    idled = start > max(half - start, 5) or np.ptp(x[: start + 1]) > abs(x[half] - x[start])
    return start if idled else 0


def _idle_load(x: Array, y: Array, peak: float) -> float:
    """What the specimen carries before the test proper, from the readings up to half the peak."""
    least, late = float(np.quantile(y, 0.05)), y[int(0.8 * len(y)) :]
    if np.mean(np.diff(x[np.linspace(0, 0.9 * len(x), 20).astype(int)]) > 0) >= 0.8:
        return min(least, float(np.median(y[:3])))  # slack carries no more than at first; a soft metal has yielded
    preload = float(np.median(late))  # it grows as a specimen is heated, and then stands
    stands = len(late) >= 10 and np.mean(np.abs(late - preload) < 0.01 * peak) > 0.6
    return preload if stands and preload < 0.25 * peak else least


def _fracture(x: Array, y: Array) -> int:
    """The last reading before the load falls suddenly for good, or else before it is down to a tenth."""
    peak = int(np.argmax(y))
    last = int(np.flatnonzero(y >= _BROKEN * y[peak])[-1]) if y[peak] > 0 else len(y) - 1
    span = np.max(x[: last + 1]) - x[0]
    if span <= 0:
        return last
    strain, load, ends = x[: last + 1] / span, y[: last + 1] / y[peak], [last]
    # A fast logger spreads the fall over many readings; it must then be steeper, to tell it from ductile tearing.
    for lag, steepness in ((1, 10), (max(last // 400, 1), 50)):
        fall, advance = load[:-lag] - load[lag:], strain[lag:] - strain[:-lag]
        is_sudden = (fall > 0.08) & (fall > steepness * advance) & ((advance >= 0) | (lag == 1))
        for index in np.flatnonzero(is_sudden & (np.arange(len(fall)) + lag > peak)):
            is_near_end = np.max(strain[index + lag :]) - strain[index] < 0.05
            if is_near_end or np.max(load[index + lag :]) < 0.4 * load[index]:  # after a yield drop, the test goes on
                ends.append(index + np.flatnonzero(load[index : index + lag] >= load[index] - 0.01)[-1])
                break
    return int(min(ends))


def _rupture(x: Array, y: Array) -> int:
    """The last reading before the extensometer jumps as the halves part."""
    rise, advance = np.abs(np.diff(y)) / np.ptp(y), np.diff(x) / np.ptp(x)
    jumps = np.flatnonzero((rise > 0.2) & (rise > 50 * advance) & (x[:-1] > x[-1] - 0.02 * np.ptp(x)))
    return int(jumps[0]) if len(jumps) else len(x) - 1


def _loading_end(x: Array, y: Array) -> int:
    """Where the load starts to fall, if the machine then stands still or backs off."""
    span = np.max(x) - x[0]
    arrival = int(np.argmax(x >= np.max(x) - 0.03 * span))
    dwells = len(x) - arrival > max(0.1 * len(x), 4) or x[-1] < np.max(x) - 0.005 * span
    if span <= 0 or not dwells or y[arrival] - y[-1] < 0.05 * y.max():
        return len(x) - 1
    return int(np.argmax(y / y.max() + 1.5 * x / span))


def _reversals(x: Array, y: Array) -> Array:
    """Readings of an unloading loop: further back than noise explains, and under less load than at the turn."""
    furthest = np.maximum.accumulate(x)
    turn = np.maximum.accumulate(np.where(x == furthest, np.arange(len(x)), 0))
    return (x < furthest - 6 * _noise(x)) & (y < y[turn] - 0.02 * np.ptp(y))


def pooled(x: Array, y: Array) -> tuple[Array, Array]:
    """Readings whose x repeats, or jitters backwards, become their mean."""
    from scipy.optimize import isotonic_regression

    rising = isotonic_regression(x).x
    firsts = np.flatnonzero(np.diff(rising, prepend=-np.inf) > 0)
    return rising[firsts], np.add.reduceat(y, firsts) / np.diff(firsts, append=len(y))
