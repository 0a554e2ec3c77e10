"""Fitted transforms of inputs and targets, and the predictor that carries them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from solvus.arrays import Array, Indices
from solvus.learning.predictors import fit_constant
from solvus.learning.samples import Layout, Predictor, Samples
from solvus.storable import storable

Learner = Callable[[Samples, int], Predictor]  # gets finite, scaled numbers; returns a bare predictor


@storable("input scaling")
@dataclass(frozen=True)
class InputScaling:
    """Columns in, finite features out: scaled numbers first, then flags for blanks and categories."""

    numbers: Indices
    shift: Array  # log(1 + x / shift) replaces x where this is positive
    centre: Array
    scale: Array
    fill: Array  # the scaled value that stands for a blank
    low: Array  # beyond these scaled limits a value grows only logarithmically
    high: Array
    flagged: Indices
    flag_codes: Array  # the category that sets each flag; NaN for "is blank"

    @property
    def sources(self) -> Indices:
        """The column that each feature comes from."""
        return np.concatenate([self.numbers, self.flagged])

    def apply(self, x: Array) -> Array:
        scaled = (_warp(x[:, self.numbers], self.shift) - self.centre) / self.scale
        inside = np.clip(scaled, self.low, self.high)
        beyond = scaled - inside
        scaled = np.where(np.isnan(scaled), self.fill, inside + np.arcsinh(beyond))
        cells = x[:, self.flagged]
        return np.hstack([scaled, np.where(np.isnan(self.flag_codes), np.isnan(cells), cells == self.flag_codes)])


def fit_input_scaling(
    x: Array,
    layout: Layout,
    *,
    logs: bool = True,
    spread: Literal["deviation", "range"] = "deviation",
    derived: bool = True,
    tame: bool = True,
) -> InputScaling:
    """`logs` straightens skewed columns; `tame` damps values far outside the data. Constant columns are dropped."""
    is_category = np.array(layout.levels if derived else layout.levels[: layout.given]) > 0
    cells = x[:, : len(is_category)]
    varies = np.fmax.reduce(cells, initial=-np.inf) > np.fmin.reduce(cells, initial=np.inf)
    numbers, is_blank = np.flatnonzero(varies & ~is_category), np.isnan(cells)
    some_blank, flags = np.asarray(is_blank.any(axis=0) & ~is_blank.all(axis=0)), []
    for column in np.flatnonzero((is_category | some_blank)[: layout.given]):
        codes = [np.nan] * int(some_blank[column])
        if is_category[column]:
            codes = [*np.unique(cells[~is_blank[:, column], column]), *codes]
            codes = codes if len(codes) > 2 else codes[1:]
        flags += [(column, code) for code in codes]
    shift = _log_shifts(x[:, numbers]) if logs else np.zeros(len(numbers))
    warped = _warp(x[:, numbers], shift)
    centre, least, most = np.nanmean(warped, axis=0), np.nanmin(warped, axis=0), np.nanmax(warped, axis=0)
    scale = np.nanstd(warped, axis=0) if spread == "deviation" else (most - least) / 3
    margin = (most - least) / 2 if tame else np.inf
    return InputScaling(
        numbers, shift, centre, scale, fill=np.zeros(len(numbers)),
        low=(least - margin - centre) / scale, high=(most + margin - centre) / scale,
        flagged=np.array([column for column, _ in flags], dtype=int), flag_codes=np.array([code for _, code in flags]),
    )  # fmt: skip


def _warp(values: Array, shift: Array) -> Array:
    logged = shift > 0
    warped = np.array(values, dtype=float)
    ratio = warped[:, logged] / shift[logged]
    warped[:, logged] = np.sign(ratio) * np.log1p(np.abs(ratio))
    return warped


def _log_shifts(x: Array) -> Array:
    """Per column, the shift of a logarithm that evens it out if it is non-negative and right-skewed; otherwise 0."""
    shifts, skewed = np.zeros(x.shape[1]), np.flatnonzero(~(x < 0).any(axis=0) & (_skew(x) >= 0.5))
    ordered, column = np.sort(x[:, skewed], axis=0), np.arange(len(skewed))  # blanks come last
    zeros, last = (ordered == 0).sum(axis=0), (~np.isnan(ordered)).sum(axis=0) - 1
    is_wide = (ordered[last, column] >= 8 * ordered[zeros, column]) & ((np.diff(ordered, axis=0) > 0).sum(axis=0) > 1)
    # A low quantile of the positive values; a lower one where there is no zero to stay clear of.
    place = zeros + (last - zeros) * np.where(zeros, 0.25, 0.02)
    below, above = (ordered[rounded(place).astype(int), column] for rounded in (np.floor, np.ceil))
    shifts[skewed] = is_wide * (below + (above - below) * (place % 1)) / np.where(zeros, 1, 2)
    return shifts


def _skew(values: Array) -> Array:
    centred = values - np.nanmean(values, axis=0)
    squares = centred * centred
    return np.nanmean(squares * centred, axis=0) / np.maximum(np.nanmean(squares, axis=0) ** 1.5, 1e-300)


@storable("target scaling")
@dataclass(frozen=True)
class TargetScaling:
    centre: float = 0.0
    scale: float = 1.0
    shift: float | None = None  # log(y + shift) is learned in place of y
    ceiling: float = np.inf  # keeps the exponential of a far extrapolation within reason

    def apply(self, y: Array) -> Array:
        return ((y if self.shift is None else np.log(y + self.shift)) - self.centre) / self.scale

    def undo(self, scaled: Array) -> Array:
        y = scaled * self.scale + self.centre
        if self.shift is None:
            return y
        return np.exp(np.minimum(y, self.ceiling) + np.tanh(np.maximum(y - self.ceiling, 0))) - self.shift


def fit_target_scaling(y: Array, *, logs: bool = True) -> TargetScaling:
    """Standardise, after a logarithm if that makes a non-negative target clearly less skewed."""
    shift = None
    if logs and y.min() >= 0 and _skew(y) > 0.3:
        typical = float(np.median(y[y > 0]))
        offset = 0.0 if y.min() > 0 else typical / 2
        for option in (offset, typical / 4, typical):
            if option >= offset and abs(_skew(np.log(y + option))) < _skew(y if shift is None else np.log(y + shift)):
                shift = option
                break
    warped = y if shift is None else np.log(y + shift)
    return TargetScaling(float(warped.mean()), float(warped.std()) or 1.0, shift, float(warped.max() + warped.std()))


@storable("scaled")
@dataclass(frozen=True)
class Scaled:
    """A bare predictor between the scaling of its inputs and of its target."""

    inputs: InputScaling
    inner: Predictor
    target: TargetScaling

    def predict(self, x: Array) -> Array:
        return self.target.undo(self.inner.predict(self.inputs.apply(x)))


def fit_scaled(
    samples: Samples,
    seed: int,
    *,
    learner: Learner,
    logs: bool = True,
    log_target: bool = True,
    spread: Literal["deviation", "range"] = "deviation",
    derived: bool = True,
    tame: bool = True,
) -> Scaled:
    """Fit a learner on scaled samples. With `functools.partial`, this is a candidate's `fit`."""
    inputs = fit_input_scaling(samples.x, samples.layout, logs=logs, spread=spread, derived=derived, tame=tame)
    target = TargetScaling() if samples.classes else fit_target_scaling(samples.y, logs=log_target)
    directions = np.array(samples.layout.monotonic or [0] * samples.x.shape[1])[inputs.numbers]
    layout = Layout((0,) * len(inputs.sources), monotonic=(*directions.tolist(), *[0] * len(inputs.flagged)))
    y = samples.y if samples.classes else target.apply(samples.y)
    scaled = replace(samples, x=inputs.apply(samples.x), y=y, layout=layout)
    nothing_varies = not len(inputs.sources) or np.ptp(y) == 0
    return Scaled(inputs, (fit_constant if nothing_varies else learner)(scaled, seed), target)
