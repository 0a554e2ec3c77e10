"""Linear and constant predictors, and the links that turn scores into probabilities."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from solvus.arrays import Array
from solvus.learning.samples import Predictor, Samples
from solvus.storable import storable


@storable("linear")
@dataclass(frozen=True)
class Linear:
    weights: Array  # features, or features x outputs
    offset: Array

    def predict(self, x: Array) -> Array:
        return x @ self.weights + self.offset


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
        scores = self.scores.predict(x).reshape(len(x), -1)
        if scores.shape[1] < len(self.seen):  # two classes share one score: the log-odds of the second
            scores = np.hstack([np.zeros_like(scores), scores])
        shares = softmax(scores) if self.link == "softmax" else np.maximum(scores, 1e-12)
        probabilities = np.zeros((len(x), self.classes))
        probabilities[:, self.seen] = shares / shares.sum(axis=1, keepdims=True)
        return probabilities


def softmax(scores: Array) -> Array:
    shares = np.exp(scores - scores.max(axis=1, keepdims=True))
    return shares / shares.sum(axis=1, keepdims=True)


def for_samples(scores: Predictor, samples: Samples, link: Literal["softmax", "shares"] = "softmax") -> Predictor:
    """The predictor itself for numbers; its probabilities for classes."""
    return Probabilities(scores, np.unique(samples.y), samples.classes, link) if samples.classes else scores
