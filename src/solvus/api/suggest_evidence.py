"""What is known before the next experiments: from a fitted model, from a table, or nothing yet."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from solvus.api.model import SIMULATED, Model
from solvus.api.responses import recipe_responses
from solvus.api.suggest_columns import (
    columns_named,
    names_in_goals,
    settings_in,
    targets_beside,
    targets_in,
    unused_note,
)
from solvus.arrays import Array
from solvus.columns.cells import as_labels, bounds
from solvus.columns.encoding import Encoding, fit_encoding
from solvus.columns.matching import counterpart, matched_columns
from solvus.columns.preparation import plan_preparation
from solvus.columns.recipes import full_name
from solvus.columns.target import Response, Target, fit_target
from solvus.errors import SolvusError, listed
from solvus.optimisation.building import encoding_of
from solvus.optimisation.suggest_options import SuggestOptions
from solvus.tables.options import TableOptions
from solvus.tables.selection import select

_LEAST_ROWS = 3


@dataclass(frozen=True)
class Quantity:
    """A number that runs measure: a target, or the probability of one of its classes."""

    target: Target
    given: Array
    values: Array
    response: Response | None = None
    model: Callable[[Array], Array] | None = None


@dataclass(frozen=True)
class Evidence:
    encoding: Encoding
    given: Array  # the runs made so far
    targets: list[str]  # the columns to fill in on a run sheet
    quantities: dict[str, Quantity] = field(default_factory=dict)  # empty while too little is known to go by
    notes: list[str] = field(default_factory=list)
    unmeasured: pd.DataFrame = field(default_factory=pd.DataFrame)  # the table's rows that have no result


def from_model(model: Model, candidates: pd.DataFrame | None) -> Evidence:
    responses, quantities = recipe_responses(model), {}
    for response in responses.values():
        for name, part in _parts(response.target):
            value = _predictor(response, part)
            quantities[name] = Quantity(response.target, response.training, value(response.training), response, value)
    first = next(iter(responses.values()))
    notes = [SIMULATED] * model.simulated
    if candidates is not None:
        known = [*first.encoding.names, *first.encoding.preparation.replaced, *responses]
        notes += unused_note(candidates, known, "which the model lacks")
    return Evidence(first.encoding, first.training, list(responses), quantities, notes)


def from_nothing(candidates: pd.DataFrame | None, options: SuggestOptions) -> Evidence:
    if candidates is None:
        encoding = encoding_of(options)
    else:
        encoding = fit_encoding(candidates[settings_in(candidates, pd.DataFrame(), options)], metallurgy=False)
    return Evidence(encoding, np.zeros((0, len(encoding.columns))), targets_beside(encoding.names, options))


def from_table(table: pd.DataFrame, candidates: pd.DataFrame | None, options: SuggestOptions) -> Evidence:
    targets = targets_in(table, candidates, options)
    if candidates is None:
        # A result that is still blank throughout gets a stand-in, from which nothing can be learned.
        blank = [name for name in targets if table[name].isna().all()]
        asked = TableOptions.checked(target=targets, inputs=options.inputs)
        selection = select(table.assign(**dict.fromkeys(blank, 0.0)), asked)
        made, notes, preparation = selection.table, selection.notes, selection.preparation
        settings = made[selection.options.inputs]
        untried, results = _choices(settings, options), made[targets].assign(**dict.fromkeys(blank, np.nan))
    else:
        untried = candidates.drop(columns=targets, errors="ignore")
        untried = untried[settings_in(untried, table, options)]
        if lacking := [name for name in untried if not counterpart(name, list(table))]:
            raise SolvusError(
                f"The candidates have {listed(lacking)}, which the data lacks. Add it, or name the inputs."
            )
        notes = [] if options.inputs else unused_note(table, [*untried, *targets], "which the candidates lack")
        settings = pd.DataFrame(matched_columns(table, list(untried)))
        preparation = plan_preparation(pd.concat([settings, untried], ignore_index=True))
        settings, untried = (
            preparation.apply(own).drop(columns=list(preparation.replaced)) for own in (settings, untried)
        )
        results = table[targets]
    encoding = fit_encoding(pd.concat([settings, untried], ignore_index=True), preparation=preparation)
    given, has_result = encoding.encode(settings), results.notna().any(axis=1).to_numpy()
    quantities = {label: own for name in targets for label, own in _quantities(results[name], given).items()}
    unknown = set(targets) - {own.target.name for own in quantities.values()}
    if unknown & set(columns_named(names_in_goals(options, table), table)):
        quantities = {}
    unmeasured = table.drop(index=results.index[has_result])
    return Evidence(encoding, given[has_result] if quantities else given, targets, quantities, notes, unmeasured)


def _quantities(cells: pd.Series, given: Array) -> dict[str, Quantity]:
    """Empty while there are too few results, or all are the same."""
    rows = (as_labels(cells).notna() & ~bounds(cells)).to_numpy()
    if rows.sum() < _LEAST_ROWS or cells[rows].nunique() < 2:
        return {}
    target = fit_target(cells[rows])
    y = target.column.encode(cells[rows])
    return {
        label: Quantity(target, given[rows], (y == part).astype(float) if target.classes else y)
        for label, part in _parts(target)
    }


def _predictor(response: Response, part: int | slice) -> Callable[[Array], Array]:
    """It remembers, because the pool is judged anew for each run and a property of curves is slow to predict."""
    seen: dict[bytes, float] = {}

    def value(given: Array) -> Array:
        keys = [row.tobytes() for row in given]
        if new := [place for place, key in enumerate(keys) if key not in seen]:
            seen.update(zip((keys[place] for place in new), response.value(given[new])[..., part], strict=True))
        return np.array([seen[key] for key in keys])

    return value


def _parts(target: Target) -> list[tuple[str, int | slice]]:
    return [(name, code) for code, name in enumerate(target.probability_names)] or [(target.name, slice(None))]


def _choices(settings: pd.DataFrame, options: SuggestOptions) -> pd.DataFrame:
    """Rows that hold the user's choices, so that a category that was never tried can be among them."""
    return pd.DataFrame({full_name(name, settings): pd.Series(values) for name, values in options.choices.items()})
