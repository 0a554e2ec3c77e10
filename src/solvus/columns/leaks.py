"""Columns that give a target away, by their values or by where they are blank."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from solvus.arrays import Array
from solvus.columns.cells import as_labels, holds_numbers, numbers_or_blanks

_LEAST_ROWS = 8
_NEAR_PERFECT = 0.99
_MOST_ROWS = 2000  # enough to see a leak


def leaks(table: pd.DataFrame, target: str, suspects: Sequence[str], results: Sequence[str]) -> dict[str, str]:
    """The suspects that give the target away, each with how. `results` are the columns known to be measured."""
    found = {
        name: f'it is filled in exactly where "{target}" is' for name in suspects if _same_blanks(table, name, target)
    }
    rows = table[table[target].notna()]
    rows = rows.sample(min(len(rows), _MOST_ROWS), random_state=0)
    values = {name: _values(rows[name]) for name in {*suspects, *results, target}}
    y, numbers = values[target], {name for name in values if holds_numbers(rows[name])}
    for name in suspects:
        filled = ~np.isnan(values[name]) & ~np.isnan(y)
        if _determines(values[name][filled], name in numbers, y[filled], target in numbers):
            found[name] = f'its values give "{target}" away'
        elif _blanks_tell(filled[~np.isnan(y)], y[~np.isnan(y)], target in numbers):
            found[name] = f'where it is blank gives "{target}" away'
        elif {name, target} <= numbers:
            others = (other for other in results if other != target and other in numbers)
            if partner := next((other for other in others if _computed(y, values[name], values[other])), None):
                found[name] = f'it is calculated from "{target}" and "{partner}"'
    return found


def _values(cells: pd.Series) -> Array:
    if holds_numbers(cells):
        return numbers_or_blanks(cells)
    codes = pd.factorize(as_labels(cells))[0]
    return np.where(codes < 0, np.nan, codes)


def _same_blanks(table: pd.DataFrame, name: str, target: str) -> bool:
    blank, unmeasured = table[name].isna(), table[target].isna()
    return bool(unmeasured.sum() >= _LEAST_ROWS and (blank & unmeasured).sum() >= 0.98 * (blank | unmeasured).sum())


def _determines(x: Array, x_is_number: bool, y: Array, y_is_number: bool) -> bool:
    if len(x) < _LEAST_ROWS or np.ptp(x) == 0 or np.ptp(y) == 0:
        return False
    if x_is_number and y_is_number and min(len(np.unique(x)), len(np.unique(y))) > 5:
        ranks = pd.DataFrame({"x": x, "y": y}).rank().to_numpy()
        return max(abs(np.corrcoef(x, y)[0, 1]), abs(np.corrcoef(ranks.T)[0, 1])) >= _NEAR_PERFECT
    if len(x) < 2 * _LEAST_ROWS:  # a few rows fall into a pattern by chance
        return False
    if y_is_number and len(np.unique(y)) > 5:
        return _are_bands(x, y)
    if x_is_number:
        return _are_apart(y, x)
    counts = pd.crosstab(x, y).to_numpy()
    return len(counts) <= 2 * counts.shape[1] and counts.max(axis=1).sum() >= len(x) - _slack(counts.sum(axis=0))


def _are_apart(classes: Array, values: Array) -> bool:
    """Whether each class has its own stretch of the values."""
    codes, sizes = np.unique(classes, return_inverse=True, return_counts=True)[1:]
    medians = [np.median(values[codes == code]) for code in range(len(sizes))]
    place = np.argsort(np.argsort(medians))[codes]
    in_order = place[np.lexsort((-place, values))]  # ties count against it
    return bool(np.sum(in_order != np.sort(place)) <= 2 * _slack(sizes))


def _are_bands(categories: Array, y: Array) -> bool:
    """Whether the categories are cut from the target. A real cause leaves overlaps or gaps; bands just touch."""
    spans = pd.Series(y).groupby(categories).agg(["min", "max", "size"]).sort_values("min")
    gaps = spans["min"].to_numpy()[1:] - spans["max"].to_numpy()[:-1]
    touching = gaps.min() >= 0 and np.median(gaps) <= np.ptp(y) * min(0.15, 5 / len(y) + 0.02)
    return bool(spans["size"].median() >= 4 and touching)


def _blanks_tell(filled: Array, y: Array, y_is_number: bool) -> bool:
    if min(filled.sum(), (~filled).sum()) < _LEAST_ROWS / 2 or len(y) < 2 * _LEAST_ROWS:
        return False
    if y_is_number and len(np.unique(y)) > 5:
        return _are_apart(filled, y)
    counts = pd.crosstab(y, filled).to_numpy()
    return bool(counts.min(axis=1).sum() <= 5 * _slack(counts.sum(axis=0)))


def _slack(sizes: Array) -> float:
    """How many rows may break a pattern: a share of the smallest class, so that rare classes are not explained away."""
    return 2 * (1 - _NEAR_PERFECT) * float(sizes.min())


def _computed(y: Array, a: Array, b: Array) -> bool:
    """Whether one of the three is, in most rows, a sum, difference, product or ratio of the other two."""
    with np.errstate(all="ignore"):
        options = [y / b, b / y, y * b, y - b, y + b]
        for option in options:
            ratio = (a / option)[np.isfinite(a / option) & (a != 0)]
            if len(ratio) >= _LEAST_ROWS and np.ptp(a[np.isfinite(a)]) > 0:
                typical = np.median(ratio)
                varies = np.nanstd(a) > 0.02 * abs(np.nanmean(a))
                if varies and np.mean(np.abs(ratio / typical - 1) < 0.01) > 0.7:
                    return True
    return False
