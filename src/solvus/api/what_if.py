"""Response curves and contour maps."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import pandas as pd

from solvus.api.loading import as_model
from solvus.api.model import Model
from solvus.api.responses import recipe_responses
from solvus.columns.recipes import full_name
from solvus.explanation.quantity import quantity_named
from solvus.explanation.slices import sliced, typical_row
from solvus.formats.writing import PathLike
from solvus.optimisation.building import by_input
from solvus.optimisation.limits import code_of

Recipe: TypeAlias = Mapping[str, Any] | pd.Series


def response_curve(
    model: Model | PathLike, x: str, at: Recipe | None = None, target: str | None = None
) -> pd.DataFrame:
    """The prediction along one input. The others are as in `at`, or else as in a typical measured row.

    `at` may be a row of `design`'s table. The recipe that was held is in the table's `attrs["at"]`.
    """
    return _slice(model, [x], at, target, 80)


def contour_map(
    model: Model | PathLike, x: str, y: str, at: Recipe | None = None, target: str | None = None
) -> pd.DataFrame:
    """As `response_curve`, over a grid of two inputs: a process window."""
    return _slice(model, [x, y], at, target, 45)


def _slice(
    model: Model | PathLike, varied: Sequence[str], at: Recipe | None, target: str | None, points: int
) -> pd.DataFrame:
    quantity = quantity_named(recipe_responses(as_model(model)), target)
    encoding = quantity.response.encoding
    places = [encoding.names.index(full_name(name, encoding.names)) for name in varied]
    centre = typical_row(quantity.response, places)
    stated = {} if at is None else dict(at)
    if all(name in stated for name in encoding.names):  # a whole row, perhaps with its predictions
        stated = {name: stated[name] for name in encoding.names}
    for name, value in by_input(stated, encoding.names).items():
        place = encoding.names.index(name)
        centre[place] = code_of(encoding.columns[place], value)
    return sliced(quantity, centre, places, points)
