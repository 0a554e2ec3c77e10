"""Minibatch gradient descent of a dense network, many steps to one compiled call."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import jax
import numpy as np
import optax

from solvus.arrays import Array
from solvus.learning.predictors import Linear

_ROWS_PER_CALL = 16_384


class Descent:
    def __init__(
        self, layers: Sequence[Linear], x: Array, y: Array, rng: np.random.Generator, *, classes: bool,
        dropout: Sequence[float], activation: str, optimiser: str, rate: float, batch: int,
    ) -> None:  # fmt: skip
        self.x, self.y, self.rng, self.batch = x.astype(np.float32), y.astype(np.float32), rng, min(batch, len(x))
        self.parameters = [(one.weights.astype(np.float32), one.offset.astype(np.float32)) for one in layers]
        self.state = getattr(optax, optimiser)(rate).init(self.parameters)
        self.run = partial(
            _steps,
            rate=np.float32(rate),
            dropout=np.float32(dropout),
            form=(classes, activation, optimiser, any(dropout)),
        )

    def train(self, epochs: int) -> tuple[Linear, ...]:
        per_epoch = -(-len(self.x) // self.batch)
        at_once, steps = max(1, _ROWS_PER_CALL // len(self.x)), max(1, _ROWS_PER_CALL // self.batch)
        for first in range(0, epochs, at_once):
            order = np.full((min(at_once, epochs - first), per_epoch * self.batch), -1)
            for row in order:
                row[: len(self.x)] = self.rng.permutation(len(self.x))
            order = order.reshape(-1, self.batch)
            for start in range(0, len(order), steps):
                part = order[start : start + steps]
                rows = np.resize(part, (steps, self.batch))
                share = np.float32((rows >= 0) / (rows >= 0).sum(axis=1, keepdims=True))
                key = np.uint32(self.rng.integers(2**32))
                self.parameters, self.state = self.run(
                    self.parameters, self.state, self.x[rows], self.y[rows], share, len(part), key
                )
        return tuple(Linear(np.array(weights), np.array(offset)) for weights, offset in self.parameters)


@partial(jax.jit, static_argnames="form")
def _steps(
    parameters: Any, state: Any, x: Any, y: Any, share: Any, count: Any, key: Any, rate: Any, dropout: Any, form: Any
) -> Any:
    classes, activation, name, dropping = form
    optimiser = getattr(optax, name)(rate)

    def loss(parameters: Any, step: Any) -> Any:
        values = x[step]
        for place, (weights, offset) in enumerate(parameters[:-1]):
            values = getattr(jax.nn, activation)(values @ weights + offset)
            if dropping:
                kept = jax.random.bernoulli(
                    jax.random.fold_in(jax.random.key(key), step * 64 + place), 1 - dropout[place], values.shape
                )
                values = values * kept / (1 - dropout[place])
        scores = values @ parameters[-1][0] + parameters[-1][1]
        return share[step] @ (
            optax.softmax_cross_entropy(scores, y[step]) if classes else ((scores - y[step]) ** 2).mean(axis=1)
        )

    def advance(step: Any, carried: Any) -> Any:
        updates, state = optimiser.update(jax.grad(loss)(carried[0], step), carried[1])
        return optax.apply_updates(carried[0], updates), state

    return jax.lax.fori_loop(0, count, advance, (parameters, state))
