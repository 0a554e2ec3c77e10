"""What is known before the next experiments: from a fitted model, from a table, or nothing yet."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from solvus.api.model import Model
from solvus.api.responses import recipe_responses
from solvus.arrays import Array
from solvus.columns.cells import as_labels, bounds
from solvus.columns.encoding import Encoding, fit_encoding
from solvus.columns.matching import counterpart, matched_columns
from solvus.columns.preparation import plan_preparation
from solvus.columns.recipes import full_name
from solvus.columns.roles import guess_roles, is_setting
from solvus.columns.target import Response, Target, fit_target
from solvus.errors import SolvusError, listed
from solvus.formulas import parse
from solvus.optimisation.building import encoding_of
from solvus.optimisation.suggest_options import SuggestOptions
from solvus.tables.options import TableOptions
from solvus.tables.selection import select

_LEAST_ROWS = 3
_NOT_SETTINGS = ("identifier", "text", "source", "group", "empty")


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


def from_model(model: Model) -> Evidence:
    responses, quantities = recipe_responses(model), {}
    for response in responses.values():
        for name, part in _parts(response.target):

            def value(given: Array, response: Response = response, part: int | slice = part) -> Array:
                return response.value(given)[..., part]

            quantities[name] = Quantity(response.target, response.training, value(response.training), response, value)
    first = next(iter(responses.values()))
    return Evidence(first.encoding, first.training, list(responses), quantities)


def from_nothing(candidates: pd.DataFrame | None, options: SuggestOptions) -> Evidence:
    if candidates is None:
        encoding = encoding_of(options)
    else:
        encoding = fit_encoding(candidates[_settings(candidates, options)], metallurgy=False)
    targets = [name for name in _goal_texts(options) if name not in encoding.names]
    return Evidence(encoding, np.zeros((0, len(encoding.columns))), targets)


def from_table(table: pd.DataFrame, candidates: pd.DataFrame | None, options: SuggestOptions) -> Evidence:
    targets, notes = _targets(table, candidates, options), []
    if candidates is None:
        selection = select(table, TableOptions.checked(target=targets, inputs=options.inputs))
        table, notes, preparation = selection.table, selection.notes, selection.preparation
        settings = table[selection.options.inputs]
        untried = _choices(settings, options)
    else:
        untried = candidates.drop(columns=targets, errors="ignore")
        untried = untried[_settings(untried, options)]
        if lacking := [name for name in untried if not counterpart(name, list(table))]:
            raise SolvusError(
                f"The candidates have {listed(lacking)}, which the data lacks. Add it, or name the inputs."
            )
        settings = pd.DataFrame(matched_columns(table, list(untried)))
        preparation = plan_preparation(pd.concat([settings, untried], ignore_index=True))
        settings, untried = (
            preparation.apply(own).drop(columns=list(preparation.replaced)) for own in (settings, untried)
        )
    encoding = fit_encoding(pd.concat([settings, untried], ignore_index=True), preparation=preparation)
    given, quantities = encoding.encode(settings), {}
    for name in targets:
        rows = (as_labels(table[name]).notna() & ~bounds(table[name])).to_numpy()
        if rows.sum() < _LEAST_ROWS or table.loc[rows, name].nunique() < 2:
            return Evidence(encoding, given, targets, notes=notes)
        target = fit_target(table.loc[rows, name])
        y = target.column.encode(table.loc[rows, name])
        for label, part in _parts(target):
            quantities[label] = Quantity(target, given[rows], (y == part).astype(float) if target.classes else y)
    return Evidence(encoding, given, targets, quantities, notes)


def _targets(table: pd.DataFrame, candidates: pd.DataFrame | None, options: SuggestOptions) -> list[str]:
    """Of the columns that goals and constraints read, those that are measured rather than set."""
    read = list(dict.fromkeys(_columns_read(table, options)))
    goals = _exact(_goal_texts(options), table)
    if options.inputs:
        targets = [name for name in read if name not in _exact(options.inputs, table)]
    elif candidates is not None:
        offered = _exact(list(candidates.dropna(axis=1, how="all")), table)
        targets = [name for name in read if name not in offered or (name in goals and not is_setting(name, table))]
    else:
        roles, ranged = guess_roles(table), _exact([*options.bounds, *options.choices, *options.fixed], table)
        unset = [name for name in read if not is_setting(name, table) and name not in ranged]
        targets = [name for name in unset if name in goals or roles[name].kind != "input" or _has_class(name, options)]
    if not targets and not goals:
        raise SolvusError('Say which measured column to improve, with "maximize", "minimize" or "match".')
    return targets or goals[:1]  # a peak temperature is measured, whatever its name suggests


def _parts(target: Target) -> list[tuple[str, int | slice]]:
    return [(name, code) for code, name in enumerate(target.probability_names)] or [(target.name, slice(None))]


def _goal_texts(options: SuggestOptions) -> list[str]:
    return [*options.maximize, *options.minimize, *options.match]


def _exact(names: list[str], table: pd.DataFrame) -> list[str]:
    """The columns that these name. Other names, such as formulas, are passed over."""
    found = []
    for name in names:
        with contextlib.suppress(SolvusError):
            found.append(full_name(name, table))
    return found


def _columns_read(table: pd.DataFrame, options: SuggestOptions) -> Iterator[str]:
    for text in [*_goal_texts(options), *options.where]:
        yield from (name for name in table if f"P({name} = " in text)
        if found := _exact([text], table):
            yield from found
        elif text in options.where or any(sign in text for sign in ("+", "*", "/", "[", " - ")):
            yield from _exact(list(parse(text).names), table)
        elif not text.startswith("P("):
            full_name(text, table, "column")


def _has_class(name: str, options: SuggestOptions) -> bool:
    return any(f"P({name} = " in text for text in [*_goal_texts(options), *options.where])


def _settings(candidates: pd.DataFrame, options: SuggestOptions) -> list[str]:
    if options.inputs:
        return [full_name(name, candidates, "column") for name in options.inputs]
    roles = guess_roles(candidates[::-1])  # a grid may well count up, which must not pass for row numbers
    formulas = plan_preparation(candidates).replaced
    names = [name for name, role in roles.items() if role.kind not in _NOT_SETTINGS or name in formulas]
    if not names:
        raise SolvusError("No column of the candidates looks like a setting. Name the inputs.")
    return names


def _choices(settings: pd.DataFrame, options: SuggestOptions) -> pd.DataFrame:
    """Rows that hold the user's choices, so that a category that was never tried can be among them."""
    return pd.DataFrame({full_name(name, settings): pd.Series(values) for name, values in options.choices.items()})
