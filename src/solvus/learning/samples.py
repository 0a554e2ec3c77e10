"""What the core learns from, and the contracts between its parts."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

import numpy as np

from solvus.arrays import Array, Indices


@dataclass(frozen=True)
class Layout:
    """What each column of `x` is, without its name."""

    levels: tuple[int, ...]  # how many categories a column has; 0 for a number
    derived: int = 0  # this many trailing columns were computed from the others
    monotonic: tuple[int, ...] = ()  # +1, -1 or 0 per column; empty when none is declared

    @property
    def given(self) -> int:
        return len(self.levels) - self.derived


@dataclass(frozen=True)
class Samples:
    """Units (rows, curves or windows) in groups.

    A kind of study that needs more per unit subclasses this; array fields are cut along their first axis by `take`.
    """

    x: Array  # units x columns; NaN is a blank; a category is its code, and -1 an unseen one
    y: Array  # one number, class code or vector per unit
    groups: Indices
    layout: Layout
    classes: int = 0  # 0 unless y holds class codes

    def __len__(self) -> int:
        return len(self.x)

    def take(self, index: Indices) -> Self:
        arrays: dict[str, Any] = {name: v[index] for name, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **arrays)

    @property
    def group_count(self) -> int:
        return len(np.unique(self.groups))


class Predictor(Protocol):
    """A frozen, storable dataclass. It predicts in the target's own unit, or a probability per class."""

    def predict(self, x: Array) -> Array: ...


@dataclass(frozen=True)
class Candidate:
    """A recipe for a predictor. All that it fits, scaling and searches included, it fits from the samples given."""

    name: str
    fit: Callable[[Any, int], Predictor]  # (samples, seed)
    prior: float = 1.0  # its share of the blend before validation has spoken; 0 is listed but never blended


Loss = Callable[[Array, Array], Array]  # (predicted, measured) -> one value per unit
