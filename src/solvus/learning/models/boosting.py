"""Gradient boosting by scikit-learn, XGBoost and LightGBM, under one set of settings."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from solvus.arrays import Array
from solvus.learning import learners
from solvus.learning.models.stopping import best_length
from solvus.learning.predictors import for_samples
from solvus.learning.samples import Predictor, Samples
from solvus.learning.trees import Trees, from_scikit_learn, from_xgboost, sum_of


def gradient_boosting(
    samples: Samples, seed: int, *, trees: int, rate: float, depth: int, leaf: int, subsample: float, patience: int
) -> Predictor:
    from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor

    def grown(training: Samples, rounds: int) -> Any:
        return (GradientBoostingClassifier if samples.classes else GradientBoostingRegressor)(
            n_estimators=rounds, learning_rate=rate, max_depth=depth or None, min_samples_leaf=leaf,
            subsample=subsample, random_state=seed, warm_start=True,
        ).fit(training.x, training.y)  # fmt: skip

    def stages(training: Samples, x: Array) -> Iterator[Array]:
        model, done = grown(training, min(trees, 2 * patience)), 0
        while True:  # doubling the ensemble wastes at most as much as is needed
            staged = model.staged_decision_function(x) if samples.classes else model.staged_predict(x)
            yield from itertools.islice(staged, done, None)
            done = model.n_estimators
            model.set_params(n_estimators=min(trees, 2 * done)).fit(training.x, training.y)

    model = grown(samples, best_length(samples, seed, stages, trees, patience))
    outputs = model.estimators_.shape[1]
    members = (
        from_scikit_learn(one, rate).for_output(at, outputs) for (_, at), one in np.ndenumerate(model.estimators_)
    )
    raw = model.decision_function if samples.classes else model.predict
    return for_samples(_levelled(sum_of(members), samples.x[:1], raw(samples.x[:1])), samples)


def lightgbm(
    samples: Samples, seed: int, *, trees: int, rate: float, depth: int, leaf: int, leaves: int, subsample: float,
    patience: int,
) -> Predictor:  # fmt: skip
    settings = {
        "learning_rate": rate, "max_depth": depth or -1, "min_data_in_leaf": leaf, "num_leaves": leaves,
        "bagging_fraction": subsample, "bagging_freq": int(subsample < 1),
    }  # fmt: skip

    def stages(training: Samples, x: Array) -> Iterator[Array]:
        import lightgbm

        booster = lightgbm.Booster(*learners.lightgbm_problem(training, seed, settings))
        scores: Any = 0
        for done in itertools.count():
            booster.update()
            if booster.current_iteration() <= done:  # nothing was left to split
                return
            scores = scores + booster.predict(x.astype(np.float32), done, 1, raw_score=True, num_threads=1)
            yield np.asarray(scores)

    return learners.boosted_trees(samples, seed, rounds=best_length(samples, seed, stages, trees, patience), **settings)


def xgboost(samples: Samples, seed: int, **settings: Any) -> Predictor:
    live = _LiveBooster(_grown_xgboost(samples, seed, **settings))
    return for_samples(_levelled(from_xgboost(live.booster), samples.x[:1], live.predict(samples.x[:1])), samples)


def xgboost_trial(samples: Samples, seed: int, **settings: Any) -> Predictor:
    """A search drops its models once they are scored, so they need not be turned into arrays."""
    return for_samples(_LiveBooster(_grown_xgboost(samples, seed, **settings)), samples)


@dataclass(frozen=True)
class _LiveBooster:
    booster: Any

    def predict(self, x: Array) -> Array:
        return self.booster.inplace_predict(x.astype(np.float32), predict_type="margin").astype(float)


def _grown_xgboost(
    samples: Samples, seed: int, *, trees: int, rate: float, depth: int, leaf: int, subsample: float, patience: int
) -> Any:
    import xgboost

    parameters: dict[str, Any] = {
        "eta": rate, "max_depth": depth, "min_child_weight": leaf, "subsample": subsample, "seed": seed, "nthread": 1,
    }  # fmt: skip
    if any(samples.layout.monotonic):
        parameters["monotone_constraints"] = samples.layout.monotonic

    def growing(training: Samples) -> Iterator[Any]:
        seen, label = np.unique(training.y, return_inverse=True) if training.classes else ((), training.y)
        objective: dict[str, Any] = {"objective": "binary:logistic" if training.classes else "reg:squarederror"}
        if len(seen) > 2:
            objective = {"objective": "multi:softprob", "num_class": len(seen)}
        data = xgboost.DMatrix(training.x.astype(np.float32), label, nthread=1)
        booster = xgboost.Booster(parameters | objective, [data])
        for done in itertools.count():
            booster.update(data, done)
            yield booster

    def stages(training: Samples, x: Array) -> Iterator[Array]:
        held_out = xgboost.DMatrix(x.astype(np.float32), nthread=1)  # XGBoost remembers its scores between rounds
        return (booster.predict(held_out, output_margin=True) for booster in growing(training))

    return next(itertools.islice(growing(samples), best_length(samples, seed, stages, trees, patience) - 1, None))


def _levelled(trees: Trees, row: Array, score: Array) -> Trees:
    """The trees with the library's starting score, which is what they leave of its score for any row."""
    return replace(trees, offset=np.asarray((score - trees.predict(row))[0]))
