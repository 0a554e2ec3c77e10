"""Tests for a pattern in residuals. They work on ranks, so one wild row cannot decide, and count each group once."""

import numpy as np

from solvus.arrays import Array, Indices

_SPARE_GROUPS = 4  # needed beyond one per tested pattern


def trend_p(predicted: Array, residuals: Array, groups: Indices) -> float:
    """The p-value for a slope or a bend of the residuals along the prediction."""
    place = _ranks(predicted)
    return _association_p(_ranks(residuals), np.column_stack([place, place**2]), groups)


def spread_p(predicted: Array, residuals: Array, groups: Indices) -> float:
    """The p-value for a scatter that grows or shrinks along the prediction, or peaks in its middle."""
    place = _ranks(predicted)
    return _association_p(_ranks(np.abs(_detrended(place, residuals))), np.column_stack([place, place**2]), groups)


def spread_ratio(predicted: Array, residuals: Array) -> float:
    """The mean error in the highest third of the predictions, over that in the lowest third."""
    errors, third = np.abs(residuals)[np.argsort(predicted, kind="stable")], max(len(residuals) // 3, 1)
    return float(errors[-third:].mean() / errors[:third].mean()) if errors[:third].any() else np.nan


def category_p(codes: Array, residuals: Array, groups: Indices) -> float:
    """The p-value for residuals that lie higher in some categories than in others."""
    return _association_p(_ranks(residuals), (codes[:, None] == np.unique(codes)).astype(float), groups)


def _ranks(values: Array) -> Array:
    """Between -0.5 and 0.5; equal values share their mean rank."""
    _, index, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[index] / len(values) - 0.5


def _detrended(place: Array, residuals: Array) -> Array:
    """A trend would otherwise pass for uneven spread. Outliers are drawn in before it is fitted."""
    basis = np.vander(place, 4)
    return residuals - basis @ np.linalg.lstsq(basis, np.clip(residuals, *np.quantile(residuals, [0.02, 0.98])))[0]


def _association_p(values: Array, patterns: Array, groups: Indices) -> float:
    """Hotelling's test that the groups' products of value and pattern average zero. NaN with too few groups."""
    from scipy.special import fdtrc

    group = np.unique(groups, return_inverse=True)[1]
    products = (patterns - patterns.mean(axis=0)) * (values - values.mean())[:, None]
    sums = np.column_stack([np.bincount(group, column) for column in products.T])
    count = len(sums)
    fitted, _, rank, _ = np.linalg.lstsq(sums, np.ones(count), rcond=1e-8)
    if not rank or count < rank + _SPARE_GROUPS:
        return np.nan
    explained = float(np.sum((sums @ fitted) ** 2))
    return float(fdtrc(rank, count - rank, explained / max(count - explained, 1e-12) * (count - rank) / rank))
