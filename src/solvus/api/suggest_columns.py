"""Which columns a request for experiments takes as results, and which as settings."""

import contextlib
import re
from collections.abc import Iterable

import pandas as pd

from solvus.columns.matching import counterpart
from solvus.columns.preparation import plan_preparation
from solvus.columns.recipes import full_name
from solvus.columns.roles import guess_roles, is_setting
from solvus.errors import SolvusError, listed
from solvus.formulas import parse
from solvus.optimisation.goals import is_formula
from solvus.optimisation.suggest_options import SuggestOptions

_NOT_SETTINGS = ("identifier", "text", "source", "group", "empty")
_PROBABILITY = re.compile(r"^P\((.+?)\s*=.*\)$")


def targets_in(table: pd.DataFrame, candidates: pd.DataFrame | None, options: SuggestOptions) -> list[str]:
    """Of the columns that goals and constraints read, those that are measured rather than set."""
    by_goals = names_in_goals(options, table)
    names = [*by_goals, *(name for text in options.where for name in parse(text).names)]
    read, goals = columns_named(names, table), _exact(options.goal_texts, table)
    if by_goals and not columns_named(by_goals, table):
        full_name(_without_class(by_goals[0]), table, "column")  # says what is misspelt
    if options.inputs:
        targets = [name for name in read if name not in _exact(options.inputs, table)]
    elif candidates is not None:
        offered = _exact(candidates.dropna(axis=1, how="all"), table)
        targets = [name for name in read if name not in offered or (name in goals and not is_setting(name, table))]
    else:
        roles, ranged = guess_roles(table), _exact([*options.bounds, *options.choices, *options.fixed], table)
        classes = columns_named(filter(_PROBABILITY.match, names), table)
        unset = [name for name in read if not is_setting(name, table) and name not in ranged]
        targets = [name for name in unset if name in goals or roles[name].kind != "input" or name in classes]
    if not targets and not goals:
        raise SolvusError('Say which measured column to improve, with "maximize", "minimize" or "match".')
    return targets or goals[:1]  # a peak temperature is measured, whatever its name suggests


def targets_beside(inputs: list[str], options: SuggestOptions) -> list[str]:
    """With no data, whatever the goals read that is not an input."""
    names = [_without_class(name) for name in names_in_goals(options, inputs)]
    return [name for name in dict.fromkeys(names) if not _exact([name], inputs)]


def settings_in(candidates: pd.DataFrame, table: pd.DataFrame, options: SuggestOptions) -> list[str]:
    """The candidates' columns that are inputs. `table` has the runs made so far."""
    if options.inputs:
        return [full_name(name, candidates, "column") for name in options.inputs]
    # A grid may well count up or down, which must not pass for row numbers.
    roles = guess_roles(candidates.sample(frac=1, random_state=0))
    formulas = plan_preparation(candidates).replaced

    def is_input_of_data(name: str) -> bool:
        """In a short list, a setting may be blank throughout, or have a new category in each row."""
        own = counterpart(name, list(table))
        if not own or (roles[name].kind == "empty" and not is_setting(own, table)):
            return False
        return guess_roles(table[[own]])[own].kind == "input"

    names = [
        name
        for name, role in roles.items()
        if role.kind not in _NOT_SETTINGS or name in formulas or is_input_of_data(name)
    ]
    if not names:
        raise SolvusError("No column of the candidates looks like a setting. Name the inputs.")
    return names


def unused_note(columns: pd.DataFrame, used: list[str], why: str) -> list[str]:
    """Of the columns that look like settings and vary, those that the choice of runs knows nothing of."""
    unused = [name for name in columns if not counterpart(name, used) and columns[name].nunique() > 1]
    names = [name for name, role in guess_roles(columns[unused]).items() if role.kind == "input"]
    return [f"The choice takes no account of {listed(names)}, {why}."] if names else []


def names_in_goals(options: SuggestOptions, known: Iterable[str]) -> list[str]:
    def names(text: str) -> Iterable[str]:
        return parse(text).names if is_formula(text) and not columns_named([text], known) else [text]

    return [name for text in options.goal_texts for name in names(text)]


def columns_named(names: Iterable[str], known: Iterable[str]) -> list[str]:
    """The columns that these name, as they are or by the probability of a class."""
    return list(dict.fromkeys(found for name in names for found in _exact([name, _without_class(name)], known)))


def _without_class(name: str) -> str:
    return _PROBABILITY.sub(r"\1", name)


def _exact(names: Iterable[str], known: Iterable[str]) -> list[str]:
    """Names that fit no column are passed over."""
    found = []
    for name in names:
        with contextlib.suppress(SolvusError):
            found.append(full_name(name, known))
    return found
