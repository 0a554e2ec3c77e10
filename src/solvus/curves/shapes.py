"""Curve-level models: the end, the landmark, the level and a few components of the shape, each from the settings."""

from dataclasses import dataclass
from functools import partial
from statistics import NormalDist

import numpy as np

from solvus.arrays import Array, Mask
from solvus.curves.ends import Extent, Positive, end_scatter, fit_extent, fit_positive
from solvus.curves.frame import Frame, along, spans, vectors
from solvus.curves.samples import CurveSamples, Regression, on_logs
from solvus.errors import SolvusError
from solvus.learning.samples import Predictor
from solvus.storable import storable

_COMPONENTS = 8
_DEVIATES = [NormalDist().inv_cdf((step + 0.5) / 9) for step in range(9)]
_SCATTER_SHARE = 0.6  # the rest of the scatter in the end moves the end alone, not the curve before it
_MOST_SCATTER = 0.2


@storable("components")
@dataclass(frozen=True)
class Components:
    """Rows of values as their mean plus principal components."""

    mean: Array
    basis: Array
    scores: tuple[Predictor, ...]  # each gives one column or several

    def predict(self, x: Array) -> Array:
        return self.mean + np.column_stack([part.predict(x) for part in self.scores]) @ self.basis


@storable("levelled")
@dataclass(frozen=True)
class Levelled:
    base: float
    level: Positive
    shape: Components

    def predict(self, x: Array) -> Array:
        return self.base + self.level.predict(x)[:, None] * self.shape.predict(x)


@storable("curve knots")
@dataclass(frozen=True)
class Knots:
    frame: Frame
    extent: Extent
    lead: Positive | None  # from the start to the landmark

    def predict(self, x: Array) -> Array:
        start, end = self.extent.predict(x)
        lead = 0 if self.lead is None else np.minimum(self.lead.predict(x), 0.999 * (end - start))
        return self.frame.knots(start, start + lead, end)


@storable("stretched shape")
@dataclass(frozen=True)
class StretchedShape:
    """The shape stretches with the end, as necking and tertiary creep come just before failure."""

    knots: Knots
    values: Levelled
    scatter: float

    def predict(self, x: Array) -> Array:
        knots = self.knots.predict(x)
        return vectors(knots, _among_survivors(knots, self.values.predict(x), self.knots.frame.lead, self.scatter))


@storable("fixed shape")
@dataclass(frozen=True)
class FixedShape:
    """The values at given x, or at given times after the peak, wherever the curve happens to end."""

    knots: Knots
    values: Levelled
    grid: Array  # the knots of the longest curve, if it had the usual landmark

    def predict(self, x: Array) -> Array:
        knots = self.knots.predict(x)
        return vectors(knots, along(knots, _grids(self.knots.frame, self.grid, knots), self.values.predict(x)))


def fit_stretched(samples: CurveSamples, seed: int, *, learner: Regression, together: bool = True) -> StretchedShape:
    """`together` says that the learner takes several outputs at once."""
    regression = partial(on_logs, learner, samples.context)
    whole = samples.take(np.flatnonzero(~samples.stopped))
    if whole.group_count < min(samples.group_count, 3):
        raise SolvusError("Too few tests ran to their end.")
    values = _fit_levelled(whole, whole.knots, whole.values, regression, seed, together)
    scatter = min(_SCATTER_SHARE * end_scatter(samples, regression, seed), _MOST_SCATTER)
    return StretchedShape(_fit_knots(samples, regression, seed), values, scatter)


def fit_fixed(samples: CurveSamples, seed: int, *, learner: Regression, together: bool = True) -> FixedShape:
    regression, frame, knots = partial(on_logs, learner, samples.context), samples.context.frame, samples.knots
    start, mark = knots[:, :1].min(axis=0), np.median(knots[:, [frame.lead]], axis=0)
    after = knots[:, -1] - (knots[:, frame.lead] if frame.landmark == "peak" else mark)
    grid = frame.knots(start, mark if frame.lead else start, mark + after.max())[0]
    grids = _grids(frame, grid, knots)
    values = _continued(along(grids, knots, samples.values), grids <= knots[:, -1:] + 1e-6 * spans(knots)[:, None])
    levelled = _fit_levelled(samples, grids, values, regression, seed, together)
    return FixedShape(_fit_knots(samples, regression, seed), levelled, grid)


def fit_components(
    samples: CurveSamples, knots: Array, values: Array, regression: Regression, seed: int, together: bool = True
) -> Components:
    # Each knot weighs as much as the stretch of curve that it stands for, but a short, steep start still counts.
    widths = np.gradient((knots / spans(knots)[:, None]).mean(axis=0))
    weights, mean = np.sqrt(widths + 0.1 * widths.mean()), values.mean(axis=0)
    scores, sizes, basis = np.linalg.svd((values - mean) * weights, full_matrices=False)
    count = min(_COMPONENTS, max(len(values) - 1, 1))
    scale = np.sqrt(sizes[:count])  # halfway to equal variances, as one covariance serves all components
    scores = scores[:, :count] * scale
    parts = [scores] if together else list(scores.T)
    return Components(
        mean, scale[:, None] * basis[:count] / weights, tuple(regression(samples.of(part), seed) for part in parts)
    )


def _fit_levelled(
    samples: CurveSamples, knots: Array, values: Array, regression: Regression, seed: int, together: bool
) -> Levelled:
    base = 0.0 if samples.context.axes.kind in ("stress-strain", "creep") else float(np.median(values[:, 0]))
    level = np.sqrt(np.trapezoid((values - base) ** 2, knots, axis=1) / spans(knots))
    shape = fit_components(samples, knots, (values - base) / level[:, None], regression, seed, together)
    return Levelled(base, fit_positive(samples, level, regression, seed), shape)


def _fit_knots(samples: CurveSamples, regression: Regression, seed: int) -> Knots:
    frame = samples.context.frame
    leads = samples.knots[:, frame.lead] - samples.knots[:, 0]
    lead = fit_positive(samples, leads, regression, seed) if frame.lead else None
    return Knots(frame, fit_extent(samples, regression, seed), lead)


def _grids(frame: Frame, grid: Array, knots: Array) -> Array:
    if frame.landmark != "peak":
        return np.broadcast_to(grid, knots.shape)
    return np.hstack([knots[:, : frame.lead], knots[:, [frame.lead]] + grid[frame.lead :] - grid[frame.lead]])


def _continued(values: Array, known: Mask) -> Array:
    """Past its own end, a curve follows the steps of the most similar curves that go on."""
    values, counts = values.copy(), np.maximum(known.sum(axis=1), 2)
    for row in np.argsort(-counts, kind="stable"):
        count, longer = counts[row], counts > counts[row]
        if longer.any():
            unlike = np.mean((values[longer, count // 2 : count] - values[row, count // 2 : count]) ** 2, axis=1)
            weights = (counts[longer] - count) / (unlike + 0.1 * unlike.mean() + 1e-300)
            steps = values[longer, count:] - values[longer, count - 1 : count]
            values[row, count:] = values[row, count - 1] + weights / weights.sum() @ steps
    return values


def _among_survivors(knots: Array, values: Array, lead: int, scatter: float) -> Array:
    """The mean, at each x, of the specimens that are still whole there: they fail at scattered places."""
    if scatter < 0.005:
        return values
    mark = knots[:, [lead]]
    past, total, weights = knots - mark, np.zeros(values.shape), np.zeros(values.shape)
    for deviate in _DEVIATES:
        own = np.where(past > 0, past * np.exp(-scatter * deviate), past)
        whole = np.clip((1 - own / past[:, -1:]) / (0.35 * scatter) + 0.5, 0, 1)
        total += whole * along(mark + own, knots, values)
        weights += whole
    return total / weights
