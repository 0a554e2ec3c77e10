"""Single trees, forests and AdaBoost, grown by scikit-learn."""

from typing import Any

import numpy as np

from solvus.learning import trees
from solvus.learning.predictors import for_samples
from solvus.learning.samples import Predictor, Samples


def tree(samples: Samples, seed: int, *, leaf: int, depth: int) -> Predictor:
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    kind = DecisionTreeClassifier if samples.classes else DecisionTreeRegressor
    grown = kind(**_growth(samples, seed, leaf, depth)).fit(samples.x, samples.y)
    return for_samples(trees.sum_of([trees.from_scikit_learn(grown)]), samples, "shares")


def forest(samples: Samples, seed: int, *, extra: bool = False, **settings: Any) -> Predictor:
    from sklearn import ensemble

    kind = ("ExtraTrees" if extra else "RandomForest") + ("Classifier" if samples.classes else "Regressor")
    count, growth = settings["trees"], _growth(samples, seed, settings["leaf"], settings["depth"])
    grown = getattr(ensemble, kind)(count, max_features=settings["share"], **growth).fit(samples.x, samples.y)
    return for_samples(trees.sum_of(trees.from_scikit_learn(one, 1 / count) for one in grown), samples, "shares")


def adaboost(samples: Samples, seed: int, **settings: Any) -> Predictor:
    """AdaBoost.R2 for numbers, SAMME for classes."""
    from sklearn.ensemble import AdaBoostClassifier, AdaBoostRegressor
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    kind, base = (
        (AdaBoostClassifier, DecisionTreeClassifier) if samples.classes else (AdaBoostRegressor, DecisionTreeRegressor)
    )
    grown = kind(
        base(max_depth=settings["depth"] or None),
        n_estimators=settings["trees"], learning_rate=settings["rate"], random_state=seed,
    ).fit(samples.x, samples.y)  # fmt: skip
    members = [trees.from_scikit_learn(one) for one in grown]
    weights = grown.estimator_weights_[: len(members)]
    if not samples.classes:
        return trees.MedianOfTrees(trees.sum_of(members), weights)
    classes = len(grown.classes_)
    vote = (np.eye(classes) * classes - 1) / (classes - 1) ** 2 / weights.sum()
    voters = (
        one._replace(value=weight * vote[one.value.argmax(axis=1)])
        for one, weight in zip(members, weights, strict=True)
    )
    return for_samples(trees.sum_of(voters), samples)


def _growth(samples: Samples, seed: int, leaf: int, depth: int) -> dict[str, Any]:
    directions = samples.layout.monotonic if any(samples.layout.monotonic) else None
    return {"min_samples_leaf": leaf, "max_depth": depth or None, "monotonic_cst": directions, "random_state": seed}
