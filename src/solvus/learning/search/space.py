"""The one kind of search space: an axis per setting."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

Point = dict[str, Any]  # a value per setting; a tuple holds one per layer
LAYERS = "layers"
_GRID_VALUES = 10
_ALL_WHOLE_NUMBERS = 25  # a grid takes every whole number of a range up to this long


@dataclass(frozen=True)
class Choices:
    values: tuple[Any, ...]

    def draw(self, rng: np.random.Generator) -> Any:
        return self.values[rng.integers(len(self.values))]


@dataclass(frozen=True)
class Range:
    low: float
    high: float
    whole: bool = False
    log: bool = False

    @property
    def values(self) -> tuple[float, ...]:
        """What a grid takes from it."""
        if self.whole and not self.log and self.high - self.low < _ALL_WHOLE_NUMBERS:
            return tuple(range(int(self.low), int(self.high) + 1))
        spaced = (np.geomspace if self.log else np.linspace)(self.low, self.high, _GRID_VALUES)
        return tuple(dict.fromkeys(map(self._rounded, spaced)))

    def draw(self, rng: np.random.Generator) -> float:
        low, high = (self.low, self.high + 1) if self.whole else (self.low, self.high)
        value = np.exp(rng.uniform(np.log(low), np.log(high))) if self.log else rng.uniform(low, high)
        return self._rounded(np.floor(value) if self.whole else value)

    def _rounded(self, value: float) -> float:
        """Few enough digits to be cited, and typed again."""
        digits = 3 + max(0, int(np.log10(self.high / (self.high - self.low))))
        return min(max(round(value) if self.whole else float(f"{value:.{digits}g}"), self.low), self.high)


Axis = Choices | Range


@dataclass(frozen=True)
class Space:
    axes: Mapping[str, Axis]
    per_layer: tuple[str, ...] = ()  # axes from which each layer draws its own value
    layers: int = 1  # the most layers that a point can have

    def genes(self) -> list[Axis]:
        """The axes in a row, those that are per layer once for every possible layer."""
        return [axis for name, axis in self.axes.items() for _ in range(self.layers if name in self.per_layer else 1)]

    def point(self, genes: list[Any]) -> Point:
        """The settings that a value for each gene stands for."""
        values = iter(genes)
        point: Point = {
            name: tuple(next(values) for _ in range(self.layers)) if name in self.per_layer else next(values)
            for name in self.axes
        }
        return point | {name: point[name][: point.get(LAYERS)] for name in self.per_layer}

    def draw(self, rng: np.random.Generator) -> list[Any]:
        return [axis.draw(rng) for axis in self.genes()]


def written(value: Any) -> str:
    """A value as a user would type it."""
    if isinstance(value, tuple):
        return "/".join(map(written, value))
    return f"{value:.10g}" if isinstance(value, float) else str(value)
