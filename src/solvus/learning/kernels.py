"""Kernels as functions of squared distance, and the predictor that sums them over training rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from solvus.arrays import Array
from solvus.storable import storable

_CELLS_AT_ONCE = 100_000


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


KERNELS: dict[str, Callable[[Array], tuple[Array, Array]]] = {
    "exponential": exponential,
    "matern32": matern32,
    "matern52": matern52,
    "squared exponential": squared_exponential,
}


@storable("kernel expansion")
@dataclass(frozen=True)
class KernelExpansion:
    """A weighted sum of kernels centred on rows."""

    kernel: str
    lengths: Array  # one length scale per feature
    centres: Array
    weights: Array  # centres, or centres x outputs

    def predict(self, x: Array) -> Array:
        centres, step = self.centres / self.lengths, max(1, _CELLS_AT_ONCE // len(self.centres))
        parts = [
            KERNELS[self.kernel](squared_distances(x[start : start + step] / self.lengths, centres))[0] @ self.weights
            for start in range(0, len(x) or 1, step)
        ]
        return np.concatenate(parts)
