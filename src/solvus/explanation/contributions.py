"""What each of the user's inputs contributes to the predictions of a response."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from solvus.arrays import Array, Indices
from solvus.columns.encoding import Encoding
from solvus.columns.target import Response
from solvus.errors import SolvusError
from solvus.explanation.quantity import Quantity
from solvus.explanation.shapley import Budget, Function, enumerated_shapley, enumeration_calls, sampled_shapley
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
        return self.encoding.decode(self.given).set_axis(self.values.index).reindex(columns=self.values.columns)

    @property
    def background(self) -> pd.DataFrame:
        return self.encoding.decode(self.reference)

    @property
    def importance(self) -> pd.Series:
        """The mean size of each input's contribution, largest first."""
        return self.values.abs().mean().sort_values(ascending=False, kind="stable").rename("mean |contribution|")

    def to_shap(self) -> "shap.Explanation":
        import shap

        codes = pd.DataFrame(self.given, columns=self.encoding.names).reindex(columns=self.values.columns).to_numpy()
        return shap.Explanation(
            self.values.to_numpy(), np.full(len(self.values), self.base), codes, self.inputs.to_numpy(),
            feature_names=list(self.values),
        )  # fmt: skip


def contributions(
    quantity: Quantity,
    given: Array,
    index: pd.Index,
    budget: Budget,
    seed: int = 0,
    *,
    exact: bool = False,
    players: Sequence[str] = (),
) -> Contributions:
    """Exact where that is cheap, for a single tree model, or on request. The background is the training rows.

    `players` renames the inputs, and those that get one name are credited as one.
    """
    response = quantity.response
    background = response.training[some_rows(len(response.training), MOST_BACKGROUND)]
    base = float(quantity.value(background).mean())
    player_of, names = pd.factorize(pd.Index(players or response.encoding.names))
    distinct, back = np.unique(np.nan_to_num(given, nan=np.inf), True, True, axis=0)[1:]
    values, error = _of_plain_trees(response, given[distinct], background, player_of), 0.0
    if values is None:
        function, rows, others = _by_player(quantity.value, given[distinct], background, player_of)
        calls = enumeration_calls(rows, others)
        if exact and calls > _MOST_CALLS:
            raise SolvusError(
                f"Exact values would take about {calls:.2g} predictions. Explain fewer rows, or let them be sampled."
            )
        is_wanted = exact or (_single_tree_model(response) is not None and budget == Budget())
        if calls <= (_MOST_CALLS if is_wanted else _CHEAP_CALLS):
            values = enumerated_shapley(function, rows, others)
        else:
            values, errors = sampled_shapley(function, rows, others, budget, seed)
            error = float(errors.max())
    return Contributions(quantity, given, pd.DataFrame(values[back.ravel()], index, names), base, background, error)


def _by_player(function: Function, rows: Array, background: Array, player_of: Indices) -> tuple[Function, Array, Array]:
    """The same game with a column per player, which says from which row that player's inputs are taken."""
    if player_of.max() + 1 == len(player_of):
        return function, rows, background
    both = np.vstack([rows, background])
    sources = np.tile(np.arange(len(both), dtype=float)[:, None], player_of.max() + 1)

    def of_sources(mixes: Array) -> Array:
        return function(np.take_along_axis(both, mixes.astype(int)[:, player_of], axis=0))

    return of_sources, sources[: len(rows)], sources[len(rows) :]


def some_rows(count: int, most: int) -> Array:
    """Positions in order: all of them, or always the same random `most`."""
    return np.sort(np.random.default_rng(0).permutation(count)[:most])


def _single_tree_model(response: Response) -> Scaled | None:
    blend = getattr(response.estimator, "blend", None)
    members = [part for part, weight in zip(blend.parts, blend.weights, strict=True) if weight] if blend else []
    if len(members) != 1 or not isinstance(members[0], Scaled):
        return None
    return members[0] if isinstance(getattr(members[0].inner, "scores", members[0].inner), Trees) else None


def _of_plain_trees(response: Response, rows: Array, background: Array, player_of: Indices) -> Array | None:
    """The fast exact way, which holds if the prediction is a sum of trees that split on the user's own inputs."""
    model, inputs, target = _single_tree_model(response), rows.shape[1], response.target
    if model is None or not isinstance(model.inner, Trees) or model.target.shift is not None:
        return None
    trees, sources = model.inner, model.inputs.sources
    split_on = np.unique(sources[trees.feature[~trees.is_leaf]])
    if (
        split_on.max(initial=0) >= inputs
        or len(split_on) > MOST_ON_PATH
        or isinstance(target.at_least, str)
        or isinstance(target.at_most, str)
    ):
        return None
    own, others = (model.inputs.apply(response.encoding.extend(part)) for part in (rows, background))
    if _may_be_clipped(response, model, rows, background):
        return None
    credited = player_of[np.minimum(sources, inputs - 1)]  # the derived inputs, which no tree reads, count for anyone
    return tree_shapley(
        replace(trees, value=trees.value * model.target.scale), own, others, credited, player_of.max() + 1
    )


def _may_be_clipped(response: Response, model: Scaled, rows: Array, background: Array) -> bool:
    """Whether a physical limit cuts the trees' sum at a row or, by a large sample, at a mix of two."""
    rng, count = np.random.default_rng(0), 5000
    taken = rng.random((count, rows.shape[1])) < 0.5
    tried = np.vstack([rows, background, np.where(taken, rng.choice(rows, count), rng.choice(background, count))])
    return not np.allclose(response.value(tried), model.predict(response.encoding.extend(tried)), rtol=1e-12)
