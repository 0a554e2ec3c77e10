"""What each of the user's inputs contributes to the predictions of a response."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from solvus.arrays import Array
from solvus.columns.encoding import Encoding
from solvus.columns.target import Response
from solvus.errors import SolvusError
from solvus.explanation.quantity import Quantity
from solvus.explanation.shapley import Budget, enumerated_shapley, enumeration_calls, sampled_shapley
from solvus.explanation.tree_shapley import MOST_ON_PATH, tree_shapley
from solvus.learning.scaling import Scaled
from solvus.learning.trees import Trees

if TYPE_CHECKING:
    import shap

MOST_BACKGROUND = 2000
_CHEAP_CALLS = 20_000
_MOST_CALLS = 20_000_000  # a few minutes with one tree model


@dataclass(frozen=True)
class Contributions:
    """SHAP values in the target's unit: `base` and the sum of a row of `values` make its `prediction`."""

    quantity: Quantity
    given: Array
    values: pd.DataFrame
    base: float  # the mean prediction over the background
    reference: Array  # the background, encoded
    error: float  # the largest standard error of a value; 0 when they are exact

    @property
    def target(self) -> str:
        return self.quantity.name

    @property
    def encoding(self) -> Encoding:
        return self.quantity.response.encoding

    @cached_property
    def prediction(self) -> pd.Series:
        return pd.Series(self.quantity.value(self.given), self.values.index, name=self.target)

    @property
    def inputs(self) -> pd.DataFrame:
        return self.encoding.decode(self.given).set_axis(self.values.index)

    @property
    def background(self) -> pd.DataFrame:
        return self.encoding.decode(self.reference)

    @property
    def importance(self) -> pd.Series:
        """The mean size of each input's contribution, largest first."""
        return self.values.abs().mean().sort_values(ascending=False, kind="stable").rename("mean |contribution|")

    def to_shap(self) -> "shap.Explanation":
        import shap

        return shap.Explanation(
            self.values.to_numpy(), np.full(len(self.values), self.base), self.given, self.inputs.to_numpy(),
            feature_names=list(self.values),
        )  # fmt: skip


def contributions(
    quantity: Quantity, given: Array, index: pd.Index, budget: Budget, seed: int = 0, *, exact: bool = False
) -> Contributions:
    """Exact where that is cheap, for a single tree model, or on request. The background is the training rows."""
    response = quantity.response
    background = response.training[some_rows(len(response.training), MOST_BACKGROUND)]
    distinct, back = np.unique(np.nan_to_num(given, nan=np.inf), True, True, axis=0)[1:]
    rows, error = given[distinct], 0.0
    values = _of_plain_trees(response, rows, background)
    if values is None:
        calls = enumeration_calls(rows, background)
        if exact and calls > _MOST_CALLS:
            raise SolvusError(
                f"Exact values would take about {calls:.2g} predictions. Explain fewer rows, or let them be sampled."
            )
        is_wanted = exact or (_single_tree_model(response) is not None and budget == Budget())
        if calls <= (_MOST_CALLS if is_wanted else _CHEAP_CALLS):
            values = enumerated_shapley(quantity.value, rows, background)
        else:
            values, errors = sampled_shapley(quantity.value, rows, background, budget, seed)
            error = float(errors.max())
    table = pd.DataFrame(values[back.ravel()], index, response.encoding.names)
    return Contributions(quantity, given, table, float(quantity.value(background).mean()), background, error)


def some_rows(count: int, most: int) -> Array:
    """Positions in order: all of them, or always the same random `most`."""
    return np.sort(np.random.default_rng(0).permutation(count)[:most])


def _single_tree_model(response: Response) -> Scaled | None:
    blend = getattr(response.estimator, "blend", None)
    members = [part for part, weight in zip(blend.parts, blend.weights, strict=True) if weight] if blend else []
    if len(members) != 1 or not isinstance(members[0], Scaled):
        return None
    return members[0] if isinstance(getattr(members[0].inner, "scores", members[0].inner), Trees) else None


def _of_plain_trees(response: Response, rows: Array, background: Array) -> Array | None:
    """The fast exact way, which holds if the prediction is a sum of trees that split on the user's own inputs."""
    model, players, target = _single_tree_model(response), rows.shape[1], response.target
    if model is None or not isinstance(model.inner, Trees) or model.target.shift is not None:
        return None
    trees, sources = model.inner, model.inputs.sources
    split_on = np.unique(sources[trees.feature[~trees.is_leaf]])
    if (
        split_on.max(initial=0) >= players
        or len(split_on) > MOST_ON_PATH
        or isinstance(target.at_least, str)
        or isinstance(target.at_most, str)
    ):
        return None
    own, others = (model.inputs.apply(response.encoding.extend(part)) for part in (rows, background))
    if _may_be_clipped(response, model, rows, background):
        return None
    return tree_shapley(replace(trees, value=trees.value * model.target.scale), own, others, sources, players)


def _may_be_clipped(response: Response, model: Scaled, rows: Array, background: Array) -> bool:
    """Whether a physical limit cuts the trees' sum at a row or, by a large sample, at a mix of two."""
    rng, count = np.random.default_rng(0), 5000
    taken = rng.random((count, rows.shape[1])) < 0.5
    tried = np.vstack([rows, background, np.where(taken, rng.choice(rows, count), rng.choice(background, count))])
    return not np.allclose(response.value(tried), model.predict(response.encoding.extend(tried)), rtol=1e-12)
