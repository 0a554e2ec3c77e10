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
from solvus.learning.predictors import Linear
from solvus.learning.samples import Candidate, Layout, Predictor, Samples
from solvus.learning.scaling import fit_scaled
from solvus.signals.features import CONVOLUTIONS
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
    """`features` are the rows of the rig's features that may be used."""
    candidates = _defaults(features, effort, bool(samples.classes)) if "auto" in models else []
    if named := [model for model in models if model != "auto"]:
        columns = readable(features).index.to_numpy()
        own = candidates_for(named, _cut(samples, columns), effort)
        candidates += [replace(one, fit=partial(_fit_on, fit=one.fit, columns=columns)) for one in own]
    return (
        [replace(one, fit=partial(_fit_hit_classes, fit=one.fit)) for one in candidates] if hit_classes else candidates
    )


def layout_of(features: pd.DataFrame) -> Layout:
    """Convolutions count as derived, which keeps them out of distances between windows."""
    return Layout((0,) * len(features), len(features) - len(readable(features)))


def readable(features: pd.DataFrame) -> pd.DataFrame:
    """All but the convolutions, unless there is nothing else."""
    others = features[features["family"] != CONVOLUTIONS]
    return others if len(others) else features


def _defaults(features: pd.DataFrame, effort: Effort, classes: bool) -> list[Candidate]:
    """Envelope peaks do not change with loudness or mounting, so they tell classes apart best on a new set-up.

    For a number, trees count most: on a new group, a linear model of hundreds of features can stray far.
    """
    trees = partial(fit_scaled, learner=partial(_trees, count=_TREES[effort]), logs=False)
    linear = partial(fit_scaled, learner=learners.ridge)

    def member(name: str, prior: float, fit: Fit, own: pd.DataFrame) -> Candidate:
        return Candidate(
            name, partial(_fit_on, fit=fit, columns=own.index.to_numpy(), most=_MOST_WINDOWS[effort]), prior
        )

    plain = readable(features)
    members = [member("extra trees", 1.0 if classes else 3.0, trees, plain), member("linear", 1.0, linear, plain)]
    for family, own in features.groupby("family", sort=False):
        if family == CONVOLUTIONS:
            ridge = partial(fit_scaled, learner=_wide_ridge, logs=False)
            members.append(member(f"ridge on {family}", 1.5 if classes else 1.0, ridge, own))
        elif family == "envelope" and classes:
            members += [
                member(f"{name} on {family}", 0.5, fit, own)
                for name, fit in (("linear", linear), ("extra trees", trees))
            ]
        elif 1 < len(own) < len(plain):
            members.append(member(f"linear on {family}", 0.1, linear, own))
    return members


def _trees(samples: Samples, seed: int, count: int) -> Predictor:
    share = samples.x.shape[1] ** -0.5
    return learners.extra_trees(samples, seed, count=count, share=share if samples.classes else max(share, 0.15))


@learners.on_indicators
def _wide_ridge(samples: Samples, seed: int) -> Predictor:
    """For more features than windows, solved in the space of the windows."""
    x, mean = samples.x, samples.y.mean(axis=0)
    penalty = x.shape[1] * (0.1 if samples.classes else 1.0)  # a measured number is noisier than a label
    return Linear(x.T @ np.linalg.solve(x @ x.T + penalty * np.eye(len(x)), samples.y - mean), np.asarray(mean))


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
