"""A user's own scikit-learn estimator on the leaderboard. It is validated like the rest, but never blended or saved."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from solvus.arrays import Array
from solvus.errors import SolvusError
from solvus.learning.predictors import for_samples
from solvus.learning.samples import Candidate, Predictor, Samples
from solvus.learning.scaling import InputScaling, fit_input_scaling

_LONGEST_NAME = 60


def for_comparison(estimator: Any) -> Candidate:
    if isinstance(estimator, type):
        raise SolvusError(f"Give an estimator, not its class: {estimator.__name__}().")
    if not all(hasattr(estimator, method) for method in ("fit", "get_params")):
        raise SolvusError(
            f'A model is a name such as "xgboost(depth=4)" or a scikit-learn estimator, not {estimator!r}.'
        )
    name = " ".join(repr(estimator).split())
    return Candidate(
        name if len(name) <= _LONGEST_NAME else type(estimator).__name__, partial(_fit, estimator), prior=0
    )


@dataclass(frozen=True)
class _Fitted:
    inputs: InputScaling
    estimator: Any
    classes: bool

    def predict(self, x: Array) -> Array:
        features = self.inputs.apply(x)
        if not self.classes:
            return np.asarray(self.estimator.predict(features), dtype=float)
        if hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict_proba(features)
        return (self.estimator.predict(features)[:, None] == self.estimator.classes_).astype(float)


def _fit(estimator: Any, samples: Samples, seed: int) -> Predictor:
    """It gets numbers in the user's own units, with blanks filled by the mean, and a flag per category."""
    from sklearn.base import clone, is_classifier

    if is_classifier(estimator) != bool(samples.classes):
        raise SolvusError(f"This target needs a {'classifier' if samples.classes else 'regressor'}.")
    scaling = fit_input_scaling(samples.x, samples.layout, logs=False, tame=False)
    inputs = replace(scaling, centre=0 * scaling.centre, scale=np.ones_like(scaling.scale), fill=scaling.centre)
    fresh = clone(estimator)
    unseeded = [name for name, value in fresh.get_params().items() if name.endswith("random_state") and value is None]
    fresh.set_params(**dict.fromkeys(unseeded, seed)).fit(inputs.apply(samples.x), samples.y)
    fitted = _Fitted(inputs, fresh, bool(samples.classes))
    if not samples.classes and (shape := fitted.predict(samples.x[:1]).shape[1:]) != samples.y.shape[1:]:
        raise SolvusError(f"It predicts an array of shape {shape} for each row.")
    return for_samples(fitted, samples, "shares")
