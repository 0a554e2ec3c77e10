"""Candidates as the table that the user gets."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from solvus.arrays import Array
from solvus.columns.target import Response, predictions
from solvus.optimisation.designing import Found
from solvus.optimisation.problem import predicted_names
from solvus.optimisation.sensitivity import half_widths, sensitivity


def candidate_table(
    found: Found, responses: Mapping[str, Response], measured: Mapping[str, pd.Series], tolerances: Mapping[str, float]
) -> pd.DataFrame:
    """`measured` has, for each response, the value of each of its training rows, labelled as the user knows them."""
    problem, given = found.problem, found.candidates.given
    outlook = problem.outlook(given)
    table = pd.concat([problem.space.table(given), predictions(list(responses.values()), given)], axis=1)
    more = {goal.name: goal.value(outlook.columns) for goal in problem.goals if goal.name not in table}
    if problem.has_specification:
        more["chance"] = problem.chance(outlook)
    if found.lineage:
        more["cluster size"] = np.bincount(found.lineage.clusters)[: len(given)]
    for response in problem.responses:
        if response.name in measured:
            nearest = measured[response.name].iloc[response.nearest(given)[0]]
            label = f"nearest {nearest.index.name}"
            if label not in more or not np.array_equal(more[label], nearest.index):
                more[f"{label} for {response.name}" if label in more else label] = nearest.index.to_numpy()
            more[f"nearest {response.name}"] = nearest.to_numpy()
    if tolerances:
        widths = half_widths(problem.space, tolerances)
        for response in problem.responses:
            rows = [sensitivity(problem.space, partial(_value, response), recipe, widths) for recipe in given]
            name = predicted_names(response)[-1] if response.target.classes else response.name
            more[f"{name} sensitivity"], more[f"{name} most sensitive to"] = map(np.array, zip(*rows, strict=True))
    return table.assign(**{f"{name} (design)" if name in table else name: values for name, values in more.items()})


def _value(response: Response, given: Array) -> Array:
    return response.value(given).reshape(len(given), -1)[:, -1]
