"""The values that one input can take, and their place on a gene that runs from 0 to 1."""

from dataclasses import dataclass

import numpy as np

from solvus.arrays import Array, Mask
from solvus.columns.recipes import same

_ROUNDING = 1e-9
_DIGITS = 3


@dataclass(frozen=True)
class Variable:
    name: str
    low: float = np.nan
    high: float = np.nan
    step: float = 0.0  # 0 for three significant digits
    choices: tuple[float, ...] = ()  # values or category codes, in place of a range
    absent: float | None = None  # what stands for an addition that is left out, if it may be
    absent_share: float = 0.0  # of the gene
    curvature: float = 0.0  # spreads out the low end of a range such as 0.1 to 100 h

    @property
    def is_fixed(self) -> bool:
        return self.absent is None and (len(self.choices) == 1 if self.choices else self.low == self.high)

    def decode(self, gene: Array) -> Array:
        along = np.clip((gene - self.absent_share) / (1 - self.absent_share), 0, 1)
        if self.choices:
            values = np.array(self.choices)[np.minimum(along * len(self.choices), len(self.choices) - 1).astype(int)]
        else:
            along = np.expm1(self.curvature * along) / np.expm1(self.curvature) if self.curvature else along
            values = self.rounded(self.low + along * (self.high - self.low))
        return values if self.absent is None else np.where(gene < self.absent_share, self.absent, values)

    def locate(self, values: Array) -> Array:
        gene = self.absent_share + self.position(values) * (1 - self.absent_share)
        return gene if self.absent is None else np.where(np.nan_to_num(values) == 0, self.absent_share / 2, gene)

    def position(self, values: Array) -> Array:
        """From 0 at the first value to 1 at the last."""
        if self.choices:
            gaps = np.nan_to_num(np.abs(values[:, None] - np.array(self.choices)), nan=np.inf)
            return (gaps.argmin(axis=1) + 0.5) / len(self.choices)
        blank = 0.5 if self.absent is None else 0.0
        along = np.clip(np.nan_to_num((values - self.low) / (self.high - self.low or 1), nan=blank), 0, 1)
        return np.log1p(along * np.expm1(self.curvature)) / self.curvature if self.curvature else along

    def rounded(self, values: Array) -> Array:
        """The nearest values in the range that can be set on a machine or weighed out."""
        if self.step:
            return np.clip(tidy(np.round(values / self.step) * self.step), self.low, self.high)
        # Three digits of the value, but fine enough for a narrow range and no finer than a wide one needs.
        width = self.high - self.low or 1.0
        size = np.clip(np.abs(values), max(width / 100 * np.exp(-self.curvature), 1e-300), width)
        unit = 10 ** (np.floor(np.log10(size)) + 1 - _DIGITS)
        return np.clip(tidy(np.round(values / unit) * unit), self.low, self.high)

    def allows(self, values: Array) -> Mask:
        if self.choices:
            allowed = same(values[:, None], np.array(self.choices)).any(axis=1)
        else:
            margin = _ROUNDING * max(abs(self.low), abs(self.high))
            allowed = ~((values < self.low - margin) | (values > self.high + margin))
        return np.asarray(allowed if self.absent is None else allowed | (np.nan_to_num(values) == 0))


def tidy(values: Array) -> Array:
    """0.30000000000000004 becomes 0.3."""
    with np.errstate(all="ignore"):
        scale = 10 ** np.clip(11 - np.floor(np.log10(np.abs(values))), 0, 22)
    return np.round(values * scale) / scale + 0.0


def on_steps(low: float, high: float, step: float) -> tuple[float, float]:
    """The first and the last multiple of the step in a range."""
    ends = tidy(np.array([np.ceil(low / step - _ROUNDING), np.floor(high / step + _ROUNDING)]) * step)
    return float(ends[0]), float(ends[1])


def curvature_for(low: float, high: float, seen: Array) -> float:
    """The curvature that puts the median of the measured values at the middle of the gene."""
    inside = seen[(seen >= low) & (seen <= high)]
    share = (np.median(inside) - low) / (high - low) if len(inside) > 2 and high > low else 0.5
    return float(2 * np.log(1 / max(share, 0.01) - 1)) if share < 0.25 else 0.0
