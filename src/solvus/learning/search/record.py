"""What a search leaves behind: every trial, and the model that won."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from solvus.arrays import Array, Indices
from solvus.learning.samples import Predictor
from solvus.storable import storable


@storable("search")
@dataclass(frozen=True)
class Search:
    """A line per trial. Its scores chose the winner, so they flatter it: they are never a model's stated score."""

    model: str
    method: str
    winner: str  # as a user would name it
    best: int  # its line; -1 if nothing could be searched, and the defaults were used
    settings: dict[str, tuple[Any, ...]]
    stage: Indices  # the generation, the round of halving, or Hyperband's bracket, from 1
    effort: Array  # the share of the full training that a trial was given
    folds: Indices  # on how many folds it was scored
    loss: Array  # MAE or log loss; infinite if it failed
    score: Array  # R² or accuracy
    classes: bool
    units: int
    groups: int
    failure: str = ""  # why the first trial that failed did so


@storable("searched")
@dataclass(frozen=True)
class Searched:
    inner: Predictor
    search: Search

    def predict(self, x: Array) -> Array:
        return self.inner.predict(x)


def searches_in(value: Any, skipping: type | tuple[type, ...] = ()) -> list[Search]:
    """Every search within a predictor, or within anything else that a model file holds."""
    if isinstance(value, Search):
        return [value]
    if dataclasses.is_dataclass(value) and not isinstance(value, skipping):
        value = [getattr(value, field.name) for field in dataclasses.fields(value)]
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
    return [search for item in items for search in searches_in(item, skipping)]
