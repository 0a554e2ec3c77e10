"""The candidates for windows: learners, each on the families of features that suit it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from solvus.arrays import Array, Indices
from solvus.learning import learners
from solvus.learning.catalogue import candidates_for
from solvus.learning.defaults import Effort
from solvus.learning.samples import Candidate, Layout, Predictor, Samples
from solvus.learning.scaling import fit_scaled
from solvus.storable import storable

_MOST_WINDOWS = {"quick": 1500, "normal": 4000, "best": 12000}  # that one default candidate learns from
_TREES = {"quick": 40, "normal": 100, "best": 300}
Fit = Callable[[Any, int], Predictor]


@dataclass(frozen=True)
class Windows(Samples):
    has_hits: Indices | None = None


@storable("on features")
@dataclass(frozen=True)
class OnFeatures:
    columns: Indices
    inner: Predictor

    def predict(self, x: Array) -> Array:
        return self.inner.predict(x[:, self.columns])


@storable("hit classes")
@dataclass(frozen=True)
class HitClasses:
    """It has learned each class twice, without and with a hit. A class's probability is the sum of the two."""

    inner: Predictor

    def predict(self, x: Array) -> Array:
        return self.inner.predict(x).reshape(len(x), -1, 2).sum(axis=2)


def window_candidates(
    models: Sequence[Any], features: pd.DataFrame, samples: Samples, effort: Effort, hit_classes: bool
) -> list[Candidate]:
    """`features` are the rows of the rig's features that may be used. Models named by the user get all of them."""
    candidates = _defaults(features, effort) if "auto" in models else []
    if named := [model for model in models if model != "auto"]:
        columns = features.index.to_numpy()
        own = candidates_for(named, _cut(samples, columns), effort)
        candidates += [replace(one, fit=partial(_fit_on, fit=one.fit, columns=columns)) for one in own]
    return (
        [replace(one, fit=partial(_fit_hit_classes, fit=one.fit)) for one in candidates] if hit_classes else candidates
    )


def _defaults(features: pd.DataFrame, effort: Effort) -> list[Candidate]:
    trees = partial(fit_scaled, learner=partial(learners.extra_trees, count=_TREES[effort], share=0.2), logs=False)
    linear = partial(fit_scaled, learner=learners.ridge)

    def member(name: str, prior: float, fit: Fit, columns: pd.Index) -> Candidate:
        return Candidate(name, partial(_fit_on, fit=fit, columns=columns.to_numpy(), most=_MOST_WINDOWS[effort]), prior)

    readable = features[features["family"] != "convolutions"]
    members = [member("extra trees", 1.0, trees, readable.index), member("linear", 1.0, linear, readable.index)]
    members = members if len(readable) else []
    if features["family"].nunique() > 1 or not members:
        for family, own in features.groupby("family", sort=False):
            members.append(member(f"linear on {family}", 0.3, linear, own.index))
    return members


def _cut(samples: Samples, columns: Indices) -> Samples:
    return replace(samples, x=samples.x[:, columns], layout=Layout((0,) * len(columns)))


def _fit_on(samples: Samples, seed: int, *, fit: Fit, columns: Indices, most: int | None = None) -> OnFeatures:
    if most and len(samples) > most:  # neighbouring windows say much the same; rare classes keep all of theirs
        codes = samples.y if samples.classes else np.zeros(len(samples))
        own = [np.flatnonzero(codes == code) for code in np.unique(codes)]
        samples = samples.take(np.sort(np.concatenate([one[:: -(-len(one) * len(own) // most)] for one in own])))
    return OnFeatures(columns, fit(_cut(samples, columns), seed))


def _fit_hit_classes(samples: Windows, seed: int, *, fit: Fit) -> HitClasses:
    return HitClasses(fit(replace(samples, y=2 * samples.y + samples.has_hits, classes=2 * samples.classes), seed))
