"""Dense networks. JAX trains them; what comes back is plain arrays."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from solvus.arrays import Array
from solvus.errors import SolvusError
from solvus.learning.models.stopping import best_length
from solvus.learning.predictors import Linear, Network, for_samples, indicators
from solvus.learning.samples import Predictor, Samples


def network(
    samples: Samples, seed: int, *, layers: int, units: Any, dropout: Any, epochs: int, patience: int, **training: Any
) -> Predictor:
    """Squared error for numbers, softmax cross-entropy for classes."""
    from solvus.learning.models.descent import Descent

    widths, dropouts = zip(*hidden_layers(layers, units, dropout), strict=True)

    def start(part: Samples) -> Descent:
        y = indicators(part.y) if part.classes else part.y.reshape(len(part), -1)
        rng = np.random.default_rng(seed)
        initial = initial_layers([part.x.shape[1], *widths, y.shape[1]], rng)
        return Descent(initial, part.x, y, rng, classes=bool(part.classes), dropout=dropouts, **training)

    def stages(part: Samples, x: Array) -> Iterator[Array]:
        descent = start(part)
        while True:
            yield Network(descent.train(1), training["activation"]).predict(x)

    *hidden, last = start(samples).train(best_length(samples, seed, stages, epochs, patience))
    if not all(np.isfinite(layer.weights).all() for layer in (*hidden, last)):
        raise SolvusError("Its training diverged. Try a lower rate.")
    if not samples.classes and samples.y.ndim == 1:
        last = Linear(last.weights[:, 0], last.offset.reshape(()))
    return for_samples(Network((*hidden, last), training["activation"]), samples)


def hidden_layers(count: int, *settings: Any) -> list[tuple[Any, ...]]:
    """Each layer's value of each setting. A setting is one value for all layers, or a tuple of one for each."""
    counts = {len(setting) for setting in settings if isinstance(setting, tuple)} or {count}
    if len(counts) > 1:
        raise SolvusError(f"Its units and dropout list different numbers of layers: {min(counts)} and {max(counts)}.")
    return list(zip(*(one if isinstance(one, tuple) else (one,) * max(counts) for one in settings), strict=True))


def initial_layers(sizes: list[int], rng: np.random.Generator) -> list[Linear]:
    """Glorot's uniform weights, and no bias."""
    return [
        Linear(rng.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape)), np.zeros(shape[1]))
        for shape in itertools.pairwise(sizes)
    ]
