"""Solvus as a scikit-learn estimator, for pipelines and cross-validation."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from solvus.api.fit import fit
from solvus.arrays import Array

_GROUP = "(group)"


class _Estimator(BaseEstimator):
    """`options` are further keyword arguments of `solvus.fit`. The fitted Solvus model is `model_`."""

    def __init__(
        self, models: Any = "auto", effort: str = "normal", seed: int = 0, options: dict | None = None
    ) -> None:
        self.models, self.effort, self.seed, self.options = models, effort, seed, options

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _fit(self, X: Any, y: Array, name: Any, groups: Any) -> Self:
        check_consistent_length(X, y, groups)
        table = self._table(X, reset=True)
        inputs, target = list(table), name if isinstance(name, str) and name not in table else "(target)"
        table = table.assign(**{target: y}, **({} if groups is None else {_GROUP: np.asarray(groups)}))
        options = {"effort": self.effort, **(self.options or {})}
        options["categories"] = [*options.get("categories", []), *[target] * is_classifier(self)]
        self.model_ = fit(table, target, inputs, None if groups is None else _GROUP, self.models, self.seed, **options)
        return self

    def _values(self, X: Any) -> Array:
        check_is_fitted(self)
        (response,) = self.model_.responses.values()
        return response.value(response.encoding.encode(self._table(X, reset=False)))

    def _table(self, X: Any, reset: bool) -> pd.DataFrame:
        validate_data(self, X, reset=reset, skip_check_array=True)
        table = pd.DataFrame(X).reset_index(drop=True)
        return (
            table
            if hasattr(self, "feature_names_in_")
            else table.set_axis(range(table.shape[1]), axis=1).add_prefix("x")
        )


class SolvusRegressor(RegressorMixin, _Estimator):
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        return self._fit(X, column_or_1d(y, dtype=float), getattr(y, "name", None), groups)

    def predict(self, X: Any) -> Array:
        values = self._values(X)
        return values if values.ndim == 1 else values[:, 1]  # a target of only 0 and 1 is learned as two classes


class SolvusClassifier(ClassifierMixin, _Estimator):
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        self.classes_, codes = np.unique(column_or_1d(y), return_inverse=True)
        return self._fit(X, codes, getattr(y, "name", None), groups)

    def predict_proba(self, X: Any) -> Array:
        probabilities = self._values(X)
        (response,) = self.model_.responses.values()
        return probabilities[:, np.argsort(response.target.column.original(np.arange(len(self.classes_))))]

    def predict(self, X: Any) -> Array:
        """The class that is most probable relative to its frequency, as everywhere in Solvus."""
        check_is_fitted(self)
        return self.classes_[self.model_.predict(self._table(X, reset=False))[self.model_.targets[0]].to_numpy()]
