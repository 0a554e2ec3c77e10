"""Linear, constant and network predictors, and the links that turn scores into probabilities."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from solvus.arrays import Array, Indices
from solvus.learning.samples import Predictor, Samples
from solvus.storable import storable

_CELLS_AT_ONCE = 1_000_000


@storable("linear")
@dataclass(frozen=True)
class Linear:
    weights: Array  # features, or features x outputs
    offset: Array

    def predict(self, x: Array) -> Array:
        return x @ self.weights + self.offset


@storable("products")
@dataclass(frozen=True)
class Products:
    """A linear model of the features and, after them, of the products of some pairs of them."""

    pairs: Indices  # products x 2
    linear: Linear

    def predict(self, x: Array) -> Array:
        parts = np.array_split(x, 1 + len(x) * len(self.pairs) // _CELLS_AT_ONCE)
        return np.concatenate([self.linear.predict(products(part, self.pairs)) for part in parts])


def products(x: Array, pairs: Indices) -> Array:
    return np.hstack([x, x[:, pairs[:, 0]] * x[:, pairs[:, 1]]])


@storable("dense network")
@dataclass(frozen=True)
class Network:
    """The activation follows every layer but the last."""

    layers: tuple[Linear, ...]
    activation: Literal["relu", "sigmoid"]

    def predict(self, x: Array) -> Array:
        parts = np.array_split(x, 1 + len(x) * max(layer.offset.size for layer in self.layers) // _CELLS_AT_ONCE)
        return np.concatenate([self._through(part) for part in parts])

    def _through(self, x: Array) -> Array:
        for layer in self.layers[:-1]:
            x = layer.predict(x)
            x = np.maximum(x, 0) if self.activation == "relu" else (1 + np.tanh(x / 2)) / 2
        return self.layers[-1].predict(x)


@storable("outputs")
@dataclass(frozen=True)
class Outputs:
    """A predictor for each number of a vector."""

    parts: tuple[Predictor, ...]

    def predict(self, x: Array) -> Array:
        return np.column_stack([part.predict(x) for part in self.parts])


@storable("constant")
@dataclass(frozen=True)
class Constant:
    value: Array

    def predict(self, x: Array) -> Array:
        return np.broadcast_to(self.value, (len(x), *self.value.shape)).copy()


def fit_constant(samples: Samples, seed: int) -> Constant:
    """The mean, or the frequency of each class: what a model has to beat."""
    if samples.classes:
        return Constant(np.bincount(samples.y, minlength=samples.classes) / len(samples))
    return Constant(np.asarray(samples.y.mean(axis=0)))


@storable("sum")
@dataclass(frozen=True)
class Sum:
    """A weighted sum of predictors: a blend, or a trend with its correction."""

    parts: tuple[Predictor, ...]
    weights: Array

    def predict(self, x: Array) -> Array:
        return np.tensordot(self.weights, np.stack([part.predict(x) for part in self.parts]), axes=1)


@storable("probabilities")
@dataclass(frozen=True)
class Probabilities:
    """Scores for the classes seen in training, as probabilities of all classes."""

    scores: Predictor
    seen: Array  # the class code of each score
    classes: int
    link: Literal["softmax", "shares"] = "softmax"

    def predict(self, x: Array) -> Array:
        scores = self.scores.predict(x)
        shares = from_scores(scores) if self.link == "softmax" else np.maximum(scores, 1e-12)
        probabilities = np.zeros((len(x), self.classes))
        probabilities[:, self.seen] = shares / shares.sum(axis=1, keepdims=True)
        return probabilities


def from_scores(scores: Array) -> Array:
    """Probabilities from a score per class. Two classes may share one: the log-odds of the second."""
    shared = scores.ndim == 1 or scores.shape[1] == 1
    return softmax(np.column_stack([np.zeros(len(scores)), scores]) if shared else scores)


def indicators(codes: Indices) -> Array:
    """A column of zeros and ones for each class that occurs."""
    return (codes[:, None] == np.unique(codes)).astype(float)


def softmax(scores: Array) -> Array:
    shares = np.exp(scores - scores.max(axis=1, keepdims=True))
    return shares / shares.sum(axis=1, keepdims=True)


def for_samples(scores: Predictor, samples: Samples, link: Literal["softmax", "shares"] = "softmax") -> Predictor:
    """The predictor itself for numbers; its probabilities for classes."""
    return Probabilities(scores, np.unique(samples.y), samples.classes, link) if samples.classes else scores
