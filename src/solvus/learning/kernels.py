"""Kernels as functions of squared distance, and the predictors that weigh training rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from solvus.arrays import Array
from solvus.storable import storable

_CELLS_AT_ONCE = 100_000
_TIE = 1e-10  # squared distances that differ by less are equal but for rounding


def squared_distances(a: Array, b: Array) -> Array:
    squares = a @ (-2 * b.T)
    squares += np.einsum("ij,ij->i", a, a)[:, None]
    squares += np.einsum("ij,ij->i", b, b)
    return np.maximum(squares, 0, out=squares)


# Each kernel returns its value and its derivative with respect to the squared distance.


def exponential(squares: Array) -> tuple[Array, Array]:
    # The small constant rounds the cusp, where rounding errors in the distance would otherwise show.
    distance = np.sqrt(squares + 1e-6)
    value = np.exp(-distance)
    return value, value / (-2 * distance)


def matern12(squares: Array) -> tuple[Array, Array]:
    """The exponential kernel with its cusp. Under a very long length scale, rounding would make it smooth."""
    distance = np.sqrt(squares)
    value = np.exp(-distance)
    return value, value / (-2 * np.maximum(distance, 1e-12))


def matern32(squares: Array) -> tuple[Array, Array]:
    distance = np.sqrt(3 * squares)
    decay = np.exp(-distance)
    return (1 + distance) * decay, -1.5 * decay


def matern52(squares: Array) -> tuple[Array, Array]:
    distance = np.sqrt(5 * squares)
    decay = np.exp(-distance)
    leading = (1 + distance) * decay
    return leading + squares * decay * (5 / 3), leading * (-5 / 6)


def squared_exponential(squares: Array) -> tuple[Array, Array]:
    value = np.exp(-squares / 2)
    return value, -value / 2


def rational_quadratic(squares: Array, shape: float) -> tuple[Array, Array]:
    base = 1 + squares / (2 * shape)
    value = base**-shape
    return value, value / (-2 * base)


KERNELS: dict[str, Callable[[Array], tuple[Array, Array]]] = {
    "exponential": exponential,
    "matern12": matern12,
    "matern32": matern32,
    "matern52": matern52,
    "squared exponential": squared_exponential,
}


def kernel_at(kernel: str, squares: Array, shape: float) -> tuple[Array, Array]:
    """One of `KERNELS`, or the rational quadratic, which alone has a shape."""
    return rational_quadratic(squares, shape) if kernel == "rational quadratic" else KERNELS[kernel](squares)


@storable("kernel expansion")
@dataclass(frozen=True)
class KernelExpansion:
    """A weighted sum of kernels centred on rows."""

    kernel: str
    lengths: Array  # one length scale per feature
    centres: Array
    weights: Array  # centres, or centres x outputs
    shape: float = 1.0

    def predict(self, x: Array) -> Array:
        centres = self.centres / self.lengths
        parts = (squared_distances(part / self.lengths, centres) for part in _slices(x, len(centres)))
        return np.concatenate([kernel_at(self.kernel, squares, self.shape)[0] @ self.weights for squares in parts])


@storable("polynomial expansion")
@dataclass(frozen=True)
class PolynomialExpansion:
    """A weighted sum of (1 + x · centre) ** degree."""

    degree: int
    centres: Array
    weights: Array

    def predict(self, x: Array) -> Array:
        parts = _slices(x, len(self.centres))
        return np.concatenate([(1 + part @ self.centres.T) ** self.degree @ self.weights for part in parts])


@storable("neighbours")
@dataclass(frozen=True)
class Neighbours:
    """The mean value of the nearest rows. Rows as near as the last of them share its place, so order plays no part."""

    rows: Array
    values: Array  # rows, or rows x outputs
    count: int
    by_distance: bool

    def predict(self, x: Array) -> Array:
        return np.concatenate([self._weights(part) @ self.values for part in _slices(x, len(self.rows))])

    def _weights(self, x: Array) -> Array:
        squares = squared_distances(x, self.rows)
        last = np.partition(squares, self.count - 1, axis=1)[:, [self.count - 1]]
        tied = np.abs(squares - last) <= _TIE * (1 + last)
        nearer = (squares < last) & ~tied
        weights = nearer + tied * (self.count - nearer.sum(axis=1, keepdims=True)) / tied.sum(axis=1, keepdims=True)
        if self.by_distance:
            weights /= np.sqrt(np.where(squares < _TIE, _TIE**3, squares))  # a row that was measured outweighs the rest
        return weights / weights.sum(axis=1, keepdims=True)


def _slices(x: Array, centres: int) -> list[Array]:
    step = max(1, _CELLS_AT_ONCE // centres)
    return [x[start : start + step] for start in range(0, len(x) or 1, step)]
