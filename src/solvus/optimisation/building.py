"""From the user's options and the measured rows to the space of recipes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from solvus.arrays import Array
from solvus.columns.encoding import Column, Encoding, fit_column
from solvus.columns.recipes import (
    Composition,
    commonest,
    composition_of,
    conditions_of_test,
    element_places,
    families,
    full_name,
    same,
    ties,
)
from solvus.errors import SolvusError, listed
from solvus.metallurgy.elements import ELEMENTS
from solvus.metallurgy.headers import split_header
from solvus.optimisation.constraints import constraint_of
from solvus.optimisation.limits import Stated, places_of, stated_for, variable_for
from solvus.optimisation.options import SpaceOptions
from solvus.optimisation.skipping import settle, skippable_steps
from solvus.optimisation.space import RecipeSpace
from solvus.optimisation.variables import Variable, on_steps


def recipe_space(
    encoding: Encoding,
    training: Array,
    options: SpaceOptions,
    *,
    within_data: bool = True,
    predicted: Sequence[str] = (),
    classes: Sequence[Column] = (),
) -> RecipeSpace:
    """`within_data` cuts stated bounds to the measured ranges. Constraints may also read the `predicted` names."""
    names, stated = encoding.names, _stated(encoding, options)
    composition, outside_balance, notes = _composition(encoding, training, options.balance, stated)
    known = [*names, *filter(None, [outside_balance]), *predicted]
    constraints = [constraint_of(text, known, [*encoding.columns, *classes]) for text in options.where]
    read = {name for constraint in constraints for name in constraint.names}
    notes += _hold_conditions(encoding, training, options.conditions, stated, read)
    balance = composition.balance if composition else None
    elements = element_places(encoding)[0]
    additions = elements[elements != balance] if options.additions is None else places_of(options.additions, names)
    if options.max_additions is not None and not len(additions):
        raise SolvusError('No input is recognised as an element. Name those that count as "additions".')
    steps = skippable_steps(encoding, training, options.not_done)
    untied = {balance, *(place for step in steps for place in step.places)}
    untied |= {*additions} if options.max_additions is not None else set()
    tied = tuple(tie for tie in ties(encoding, training) if tie.place not in untied and stated[tie.place] == Stated())
    kinds = tuple(own for own in families(encoding, training) if all(tie.category != own.place for tie in tied))
    seen_by_place = list(training.T)
    optional = tuple(step for step in steps if settle(step, stated, training, seen_by_place))
    # A table either writes 0 for what is not added, and then a blank is unknown, or it leaves the cell blank.
    amounts = sorted({*elements.tolist(), *additions.tolist()})
    blank_is_none = not (training[:, amounts] == 0).any()
    absent = {place: np.nan if blank_is_none and np.isnan(training[:, place]).any() else 0.0 for place in amounts}
    variables = [
        variable_for(column, own, seen, within_data=within_data, absent=absent.get(place))
        for place, (column, own, seen) in enumerate(zip(encoding.columns, stated, seen_by_place, strict=True))
    ]
    if composition and balance is not None:  # it is whatever the others leave, unless the user says otherwise
        own, most = stated[balance], composition.total / composition.weights[composition.places == balance][0]
        ends = max(own.low, 0), min(own.high, most)
        variables[balance] = Variable(names[balance], *(on_steps(*ends, own.step) if own.step else ends), own.step)
    on_inputs = tuple(constraint for constraint in constraints if not set(constraint.names) & set(predicted))
    space = RecipeSpace(
        encoding, tuple(variables), optional, composition, outside_balance, additions, options.max_additions, on_inputs,
        tuple(own for own in constraints if own not in on_inputs), ties=tied, families=kinds, steps=tuple(steps),
    )  # fmt: skip
    if options.max_additions is not None and len(always := space.always_added()) > options.max_additions:
        raise SolvusError(
            f"At most {options.max_additions} additions conflicts with {listed(names[place] for place in always)}, "
            'which are never zero in their bounds or the data. Fix some at 0, or name the "additions" that count.'
        )
    return replace(space, notes=(*notes, *_remarks(space, stated)))


def _remarks(space: RecipeSpace, stated: list[Stated]) -> Iterator[str]:
    """Where the data, and not the user, settled what an input can be."""
    names = space.encoding.names
    for family in space.families:
        yield f'"{names[family.place]}" describes the composition, so it is that of the nearest measured alloy.'
    for category in dict.fromkeys(tie.category for tie in space.ties):
        numbers = listed(names[tie.place] for tie in space.ties if tie.category == category)
        yield f'The values of {numbers} come with "{names[category]}", as in the data. Give bounds to set one freely.'
    for place in (place for place in space.free if not stated[place].choices):
        variable, own = space.variables[place], stated[place]
        if len(variable.choices) > 2 and not space.encoding.columns[place].categories:
            yield f'"{variable.name}" may be a code, so it takes only {space.described(place)}. Give a step for others.'
        lowest = variable.low if variable.absent is None else 0
        if np.inf > own.high > variable.high + variable.step or -np.inf < own.low < lowest - variable.step:
            yield f'"{variable.name}" keeps to what was measured: {space.described(place)}. "extrapolate" lifts that.'


def encoding_of(options: SpaceOptions) -> Encoding:
    """The inputs that the options name, for when nothing has been measured yet."""
    values: dict[str, list[Any]] = {name: [value] for name, value in options.fixed.items()}
    columns = []
    for name, own in (options.bounds | options.choices | values).items():
        cells = pd.Series(own, name=name, dtype=object).dropna()
        is_text = pd.to_numeric(cells, errors="coerce").isna().any()
        columns.append(replace(fit_column(cells, category=True), constant=None) if is_text else Column(name))
    if not columns:
        raise SolvusError("With no data, give the bounds or the choices of each input.")
    return Encoding(tuple(columns))


def by_input(values: Mapping[str, Any], names: Sequence[str]) -> dict[str, Any]:
    named = {full_name(name, names): value for name, value in values.items()}
    if len(named) < len(values):
        raise SolvusError(f"Two of {listed(values)} name the same input.")
    return named


def _stated(encoding: Encoding, options: SpaceOptions) -> list[Stated]:
    bounds, choices, fixed, steps = (
        by_input(values, encoding.names) for values in (options.bounds, options.choices, options.fixed, options.steps)
    )
    if both := [name for name in fixed if name in choices]:
        raise SolvusError(f'"{both[0]}" is both fixed and given choices.')
    choices |= {name: [value] for name, value in fixed.items()}
    return [
        stated_for(column, bounds.get(column.name), choices.get(column.name), steps.get(column.name, 0.0))
        for column in encoding.columns
    ]


def _hold_conditions(
    encoding: Encoding, training: Array, conditions: list[str] | None, stated: list[Stated], read: set[str]
) -> list[str]:
    """Set `stated` for the test conditions that the user left open, and say so."""
    places = places_of(conditions_of_test(encoding.names) if conditions is None else conditions, encoding.names)
    if same(np.delete(training, places, axis=1), np.delete(training[:1], places, axis=1)).all():
        return []  # nothing else ever varied, so the question can only be about the conditions
    notes = []
    for place in places:
        column, seen = encoding.columns[place], training[~np.isnan(training[:, place]), place]
        if stated[place] == Stated(step=stated[place].step) and len(set(seen)) > 1 and column.name not in read:
            stated[place] = Stated(choices=(float(commonest(seen)),))
            value = column.decode(np.array(stated[place].choices))[0]
            notes.append(
                f'"{column.name}" is a test condition, held at its commonest value, {value}. Fix it to choose another.'
            )
    return notes


def _composition(
    encoding: Encoding, training: Array, balance: str | bool | None, stated: list[Stated]
) -> tuple[Composition | None, str, list[str]]:
    """The composition, the name of a balance element that is not an input, and what to tell the user."""
    found = None if balance is False else composition_of(encoding, training)
    if not isinstance(balance, str):
        if found and found.balance is not None and stated[found.balance].choices:
            found = replace(found, balance=None)
        if found is None:
            return None, "", []
        base = "" if found.balance is None else f', with "{encoding.names[found.balance]}" as the balance'
        return found, "", [f"Compositions add up to {found.total:g}, as in the data{base}."]
    places, weights = element_places(encoding)
    if not len(places):
        raise SolvusError(f'"{balance}" cannot be the balance: no input is recognised as the share of an element.')
    try:
        name = full_name(balance, [encoding.names[place] for place in places], "element")
    except SolvusError:
        if found or split_header(balance).label not in ELEMENTS:
            raise
        return Composition(places, weights, 100.0, None), balance, []
    place, total = encoding.names.index(name), found.total if found else 100.0
    is_minor = len(training) and np.nanmedian(training[:, place] * weights[places == place]) < 0.3 * total
    if is_minor and (not found or found.balance is not None):
        raise SolvusError(f'"{name}" cannot be the balance: it is a minor element in the data.')
    return Composition(places, weights, total, None if stated[place].choices else place), "", []
