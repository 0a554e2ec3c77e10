"""The prediction along one input, or over two, while the others stay at one recipe."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from solvus.arrays import Array
from solvus.columns.recipes import composition_of, optional_steps, same, ties
from solvus.columns.target import Response, predictions
from solvus.errors import SolvusError
from solvus.explanation.contributions import some_rows
from solvus.explanation.quantity import Quantity
from solvus.learning.kernels import squared_distances

_MARGIN = 0.1  # of the measured range, drawn on each side of it
_WIDE = 100  # a range whose ends differ by this factor is drawn on a logarithmic scale


def typical_row(response: Response, varied: Sequence[int] = ()) -> Array:
    """The measured row that is nearest to all the others, among those that do the steps of the varied inputs."""
    rows = response.training[some_rows(len(response.training), 500)]
    features = response.estimator.neighbourhood.features(rows)
    remoteness = np.sqrt(squared_distances(features, features)).sum(axis=1)
    for step in optional_steps(response.encoding, response.training):
        remoteness[step.skipped(rows) & np.isin(step.places, varied).any()] += 1e9
    return rows[remoteness.argmin()].copy()


def can_vary(response: Response) -> list[int]:
    """The inputs that a slice can run along."""
    composition = composition_of(response.encoding, response.training)
    places = [place for place in range(response.training.shape[1]) if len(_measured_values(response, place)) > 1]
    return [place for place in places if not composition or place != composition.balance]


def sliced(quantity: Quantity, centre: Array, places: Sequence[int], points: int) -> pd.DataFrame:
    """The varied inputs, then the quantity with its interval, and `in_domain`. The last input changes fastest."""
    response, encoding = quantity.response, quantity.response.encoding
    composition, names = composition_of(encoding, response.training), [encoding.names[place] for place in places]
    if composition and composition.balance is not None and composition.balance in places:
        raise SolvusError(
            f'"{encoding.names[composition.balance]}" is the balance: it follows the other elements. Vary one of those.'
        )
    if len(set(places)) < len(places):
        raise SolvusError(f'A map needs two different inputs, not "{names[0]}" twice.')
    grid = np.meshgrid(*(_axis(response, place, points) for place in places), indexing="ij")
    given = np.tile(centre, (grid[0].size, 1))
    for tie in ties(encoding, response.training):
        if tie.category in places:
            given[:, tie.place] = tie.values[grid[list(places).index(tie.category)].ravel().astype(int)]
    given[:, places] = np.column_stack([values.ravel() for values in grid])
    if composition and composition.balance is not None:
        given = composition.balanced(given)
    predicted = predictions([response], given)
    wanted = [quantity.name, f"{quantity.name} lower", f"{quantity.name} upper", "in_domain"]
    inputs = encoding.decode(given)
    table = inputs[names].join(predicted[[name for name in wanted if name in predicted]])
    table.attrs["at"] = inputs.loc[:, same(given, given[0]).all(axis=0)].iloc[0].to_dict()
    return table


def _measured_values(response: Response, place: int) -> Array:
    """For a number of a step that may be skipped, the values where it was done."""
    column, rows = response.encoding.columns[place], response.training
    for step in optional_steps(response.encoding, rows):
        rows = rows[~step.skipped(rows)] if place in step.places and not column.categories else rows
    return np.unique(rows[~np.isnan(rows[:, place]), place])


def _axis(response: Response, place: int, points: int) -> Array:
    column, seen = response.encoding.columns[place], _measured_values(response, place)
    if len(seen) < 2:
        raise SolvusError(f'"{column.name}" never varied in the data, so the model knows nothing of its effect.')
    if column.categories:
        return seen
    if 0 < seen[0] * _WIDE < seen[-1]:
        factor = (seen[-1] / seen[0]) ** _MARGIN
        return np.geomspace(seen[0] / factor, seen[-1] * factor, points)
    margin = _MARGIN * np.ptp(seen)
    return np.linspace(max(seen[0] - margin, 0) if seen[0] >= 0 else seen[0] - margin, seen[-1] + margin, points)
