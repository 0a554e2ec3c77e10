"""Minibatch gradient descent of a dense network, hundreds of steps to one compiled call.

On small tables compiling costs more than training. So the compiled loop knows only the network's shape: the rate,
the epochs, the rows and all that is random come in as data, and folds and trials of one shape share it.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from solvus.arrays import Array, Indices
from solvus.learning.models.devices import one_core
from solvus.learning.predictors import Linear

_ROWS_PER_CALL = 4096
_NO_ROW = -1
_OVERHEAD = 3000  # a step costs as much as if there were so many more parameters
_WORTH_COMPILING = 2e9  # rows x epochs x parameters that take about as long as compiling does


@dataclass(frozen=True)
class _Shape:
    sizes: tuple[int, ...]  # of the inputs, each hidden layer and the outputs
    activation: str
    optimiser: str
    classes: bool

    def layers(self, parameters: Any, split: Callable[..., Any] = np.split) -> list[Linear]:
        """All parameters lie in one vector, so that the optimiser compiles to one loop and not to one per layer."""
        shapes = list(itertools.pairwise(self.sizes))
        parts = split(parameters, np.cumsum([size for rows, units in shapes for size in (rows * units, units)])[:-1])
        return [Linear(parts[2 * place].reshape(shape), parts[2 * place + 1]) for place, shape in enumerate(shapes)]


class Descent:
    """The training of one network. `y` has a column per output, or an indicator per class."""

    def __init__(
        self, layers: Sequence[Linear], x: Array, y: Array, rng: np.random.Generator, *, classes: bool,
        dropout: Sequence[float], activation: str, optimiser: str, rate: float, batch: int,
    ) -> None:  # fmt: skip
        self.shape = _Shape((x.shape[1], *(layer.offset.size for layer in layers)), activation, optimiser, classes)
        self.x, self.y, self.rng, self.rate = x.astype(np.float32), y.astype(np.float32), rng, np.float32(rate)
        self.batch = min(batch, 1 << (len(x) - 1).bit_length())
        self.dropout = np.repeat(dropout, self.shape.sizes[1:-1]).astype(np.float32)  # of each hidden unit
        self.parameters = np.concatenate(
            [part.ravel() for layer in layers for part in (layer.weights, layer.offset)], dtype=np.float32
        )
        # Both optimisers start from zeros, which JAX would compile a program to make.
        state = jax.eval_shape(getattr(optax, optimiser)(rate).init, self.parameters)
        self.state = jax.tree.map(lambda part: np.zeros(part.shape, part.dtype), state)

    def train(self, epochs: int) -> tuple[Linear, ...]:
        """Go on for so many epochs, each in a new order of the rows, and return the layers as they then are."""
        steps = max(1, _ROWS_PER_CALL // self.batch)
        short = epochs * len(self.x) * (len(self.parameters) + _OVERHEAD) < _WORTH_COMPILING
        with one_core(hash(self.shape.sizes) if short else None):
            for batches in self._batches(epochs, steps):
                self._advance(batches, steps)
        return tuple(self.shape.layers(np.array(self.parameters)))

    def _batches(self, epochs: int, steps: int) -> Iterator[Indices]:
        """The rows of up to so many steps at a time. An epoch's last batch is filled up with `_NO_ROW`."""
        per_epoch = -(-len(self.x) // self.batch)
        at_once = max(1, steps // per_epoch)
        for done in range(0, epochs, at_once):
            order = np.full((min(at_once, epochs - done), per_epoch * self.batch), _NO_ROW)
            for epoch in order:
                epoch[: len(self.x)] = self.rng.permutation(len(self.x))
            order = order.reshape(-1, self.batch)
            yield from (order[start : start + steps] for start in range(0, len(order), steps))

    def _advance(self, batches: Indices, steps: int) -> None:
        rows, kept = np.resize(batches, (steps, self.batch)), None
        shares = (rows != _NO_ROW) / np.sum(rows != _NO_ROW, axis=1, keepdims=True)
        if self.dropout.any():
            kept = np.empty((*rows.shape, len(self.dropout)), dtype=bool)
            draws = self.rng.integers(2**16, size=kept[: len(batches)].shape, dtype=np.uint16)
            np.greater_equal(draws, (self.dropout * 2**16).astype(np.uint16), out=kept[: len(batches)])
        data = self.x[rows], self.y[rows], shares.astype(np.float32), kept
        result = _compiled(self.shape)(
            self.parameters, self.state, data, np.int32(len(batches)), self.rate, 1 / (1 - self.dropout)
        )
        self.parameters, self.state = jax.tree.map(np.asarray, result)


@lru_cache(maxsize=256)
def _compiled(shape: _Shape) -> Callable[..., Any]:
    return jax.jit(partial(_steps, shape))


def _steps(shape: _Shape, parameters: Any, state: Any, data: Any, count: Any, rate: Any, gain: Any) -> Any:
    optimiser = getattr(optax, shape.optimiser)(rate)

    def step(number: Any, carried: Any) -> Any:
        batch = jax.tree.map(lambda part: jax.lax.dynamic_index_in_dim(part, number, keepdims=False), data)
        updates, state = optimiser.update(jax.grad(_loss)(carried[0], shape, gain, *batch), carried[1])
        return optax.apply_updates(carried[0], updates), state

    return jax.lax.fori_loop(0, count, step, (parameters, state))


def _loss(parameters: Any, shape: _Shape, gain: Any, x: Any, y: Any, shares: Any, kept: Any) -> Any:
    *hidden, last = shape.layers(parameters, jnp.split)
    ends = np.cumsum([0, *shape.sizes[1:-1]])
    for layer, (start, end) in zip(hidden, itertools.pairwise(ends), strict=True):
        x = getattr(jax.nn, shape.activation)(layer.predict(x))
        if kept is not None:
            x = x * kept[:, start:end] * gain[start:end]
    scores = last.predict(x)
    losses = optax.softmax_cross_entropy(scores, y) if shape.classes else optax.squared_error(scores, y).mean(axis=1)
    return jnp.sum(shares * losses)
