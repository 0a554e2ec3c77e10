"""A curve as a vector for the learning core: its x knots, its y at those knots, and whether it was stopped.

Knots are laid from the start to a landmark (the knee or the peak) and from there to the end. A mean of such vectors
is therefore a mean of aligned curves, in which a kink stays sharp.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from solvus.arrays import Array, Indices, Mask
from solvus.storable import storable

Landmark = Literal["knee", "peak", "none"]
_KNOTS = {"knee": (24, 80), "peak": (100, 70), "none": (0, 90)}  # before the landmark, and from it on
_ELASTIC_LEVELS = np.geomspace(0.04, 0.7, 18)  # shares of the peak
_ELASTIC_STRETCH = 6  # levels in one fitted line
_END_WEIGHT = 0.1  # an end that is 10% off weighs like values that are 1% off


@storable("curve frame")
@dataclass(frozen=True)
class Frame:
    landmark: Landmark
    rise: float = 0.5  # the share of the peak up to which curves are still in their first steep rise

    @property
    def lead(self) -> int:
        """The number of knots before the landmark, and so its index."""
        return _KNOTS[self.landmark][0]

    @property
    def size(self) -> int:
        return sum(_KNOTS[self.landmark])

    @cached_property
    def _tail(self) -> Array:
        """Closer together at both ends, where curves bend most."""
        even = np.linspace(0, 1, _KNOTS[self.landmark][1])
        return even**2 * 0.9 + even * 0.1 if self.landmark == "peak" else 0.2 * even + 0.4 * (1 - np.cos(np.pi * even))

    def knots(self, start: Array, mark: Array, end: Array) -> Array:
        lead = start[:, None] + np.outer(mark - start, np.arange(self.lead) / max(self.lead, 1))
        return np.hstack([lead, mark[:, None] + np.outer(end - mark, self._tail)])

    def encode(self, x: Array, y: Array) -> Array:
        """Vectors of curves that are given as rows of points."""
        start, end = x[:, 0], x[:, -1]
        mark = self._mark(x, y)
        if self.lead:
            mark = np.clip(mark, start + 1e-4 * (end - start), end - 1e-3 * (end - start))
        knots = self.knots(start, mark, end)
        return vectors(knots, along(knots, x, y))

    def of_record(self, x: Array, y: Array) -> Array:
        """The vector of one measured curve."""
        knots, values = (part[0] for part in split(self.encode(x[None], y[None])))
        means = _cell_means(knots, x, y)
        means[self.lead] = values[self.lead]  # a mean would blunt the peak
        return vectors(knots[None], means[None])[0]

    def sample(self, function: Callable[[Array], Array], start: Array, end: Array, points: int = 300) -> Array:
        """Vectors of a function of x, looked at more closely around its landmark."""
        even = np.linspace(0, 1, points)
        x = start[:, None] + np.outer(end - start, 0.3 * even + 0.7 * even**2)
        y = function(x)
        if self.lead:
            near = self._mark(x, y)[:, None] + np.outer(end - start, np.linspace(-1, 1, 24) * 1.7 / points)
            near = np.clip(near, start[:, None], end[:, None])
            x, y = np.hstack([x, near]), np.hstack([y, function(near)])
            order = np.argsort(x, axis=1)
            x, y = np.take_along_axis(x, order, axis=1), np.take_along_axis(y, order, axis=1)
        return self.encode(x, y)

    def _mark(self, x: Array, y: Array) -> Array:
        if self.landmark == "peak":
            return pick(x, y.argmax(axis=1))
        return _knee(x, y, self.rise) if self.landmark == "knee" else x[:, 0]


def vectors(x: Array, y: Array) -> Array:
    return np.hstack([x, y, np.zeros((len(x), 1))])


def split(encoded: Array) -> tuple[Array, Array]:
    count = encoded.shape[1] // 2
    return encoded[:, :count], encoded[:, count:-1]


def stopped(encoded: Array) -> Mask:
    return encoded[:, -1] > 0.5


def spans(x: Array) -> Array:
    return x[:, -1] - x[:, 0]


def pick(rows: Array, index: Indices) -> Array:
    return rows[np.arange(len(rows)), index]


def along(at: Array, x: Array, y: Array) -> Array:
    """Linear interpolation, row by row. Outside its own x, a row keeps its first or last value."""
    if not len(x):
        return np.empty(at.shape)
    # Rows are laid end to end, so that one call serves them all.
    start, span, shift = x[:, :1], np.maximum(spans(x), 1e-300)[:, None], 2.0 * np.arange(len(x))[:, None]
    return np.interp(np.clip((at - start) / span, 0, 1) + shift, ((x - start) / span + shift).ravel(), y.ravel())


def mean_along(x: Array, y: Array) -> Array:
    return np.trapezoid(y, x, axis=1) / spans(x)


def crossing(x: Array, y: Array, level: Array) -> Array:
    """The x at which each row first reaches its level."""
    after = np.maximum(np.argmax(y >= level[:, None], axis=1), 1)
    rise = pick(y, after) - pick(y, after - 1)
    share = np.clip((level - pick(y, after - 1)) / np.where(rise > 0, rise, np.inf), 0, 1)
    return pick(x, after - 1) + share * (pick(x, after) - pick(x, after - 1))


def curve_loss(predicted: Array, measured: Array) -> Array:
    """The root mean square error over each measured curve, plus a charge for missing its end."""
    (x, y), (true_x, true_y) = split(predicted), split(measured)
    miss = np.log(spans(x) / spans(true_x))
    miss = np.where(stopped(measured), np.maximum(-miss, 0), np.abs(miss))  # it may well outlast a stopped test
    true_x, true_y = true_x[:, ::3], true_y[:, ::3]
    error = np.sqrt(mean_along(true_x, (along(true_x, x, y) - true_y) ** 2))
    return error + _END_WEIGHT * np.ptp(true_y, axis=1).mean() * miss


def elastic_line(x: Array, y: Array) -> tuple[Array, Array]:
    """Where each row's elastic line meets zero stress, and its slope.

    It is the straightest stretch of the first rise. That avoids a toe, a sticking extensometer and early yielding.
    """
    base = np.maximum(y[:, :1], 0)
    levels = base + np.maximum(y.max(axis=1, keepdims=True) - base, 1e-100) * _ELASTIC_LEVELS
    count = int(np.argmax(y >= levels[:, -1:], axis=1).max()) + 2  # the rest of a long record is not needed
    counter = np.broadcast_to(np.arange(x.shape[1], dtype=float), x.shape)[:, :count]
    places = np.column_stack([crossing(counter, y[:, :count], level) for level in levels.T])
    reached = along(places, counter, x[:, :count])
    stress, strain = (sliding_window_view(values, _ELASTIC_STRETCH, axis=1) for values in (levels, reached))
    rise, run = (values - values.mean(axis=2, keepdims=True) for values in (stress, strain))
    compliance = (rise * run).sum(axis=2) / ((rise**2).sum(axis=2) + 1e-300)
    compliance = np.maximum(compliance, 1e-9 * spans(x)[:, None] / levels[:, -1:])
    origin = strain.mean(axis=2) - compliance * stress.mean(axis=2)
    width = compliance * np.ptp(stress, axis=2) + 1e-300
    crooked = np.std(run - compliance[..., None] * rise, axis=2) / width
    early = np.maximum(x[:, :1] - compliance * base - origin, 0) / spans(x)[:, None]  # as a straight plastic part is
    unproven = 0.05 / (1 + np.ptp(sliding_window_view(places, _ELASTIC_STRETCH, axis=1), axis=2))  # by few readings
    doubt = (0.01 + crooked + 2 * early + unproven) / np.sqrt(_ELASTIC_LEVELS[_ELASTIC_STRETCH - 1 :])
    best = doubt.argmin(axis=1)
    return pick(origin, best), 1 / pick(compliance, best)


def _knee(x: Array, y: Array, rise: float) -> Array:
    """Where the curve falls below half the slope of its first rise. A fixed secant keeps it steady between curves."""
    height = y - y[:, :1]
    low, high = (crossing(x, height, share * height.max(axis=1)) for share in (0.3 * rise, rise))
    slope = 0.7 * rise * height.max(axis=1) / np.maximum(high - low, 1e-9 * spans(x))
    below = 0.3 * rise * height.max(axis=1)[:, None] + 0.5 * slope[:, None] * (x - low[:, None]) - height
    below = np.where(x > high[:, None], below, -np.abs(below) - 1e-12)
    latest = x[:, 0] + 0.8 * spans(x)
    return np.where(below.max(axis=1) >= 0, np.minimum(crossing(x, below, np.zeros(len(x))), latest), latest)


def _cell_means(at: Array, x: Array, y: Array) -> Array:
    """The mean of a dense record around each knot, which quiets its noise."""
    reach = np.minimum(np.diff(at, prepend=at[0]), np.diff(at, append=at[-1])) / 2
    first, last, sums = np.searchsorted(x, at - reach), np.searchsorted(x, at + reach), np.append(0, np.cumsum(y))
    return np.where(last - first > 3, (sums[last] - sums[first]) / np.maximum(last - first, 1), np.interp(at, x, y))
