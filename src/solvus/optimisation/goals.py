"""What a recipe is for: a quantity to maximise, minimise or match."""

import contextlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from solvus.arrays import Array
from solvus.columns.recipes import full_name
from solvus.errors import SolvusError, unknown
from solvus.formulas import Formula, parse
from solvus.optimisation.constraints import formula_over
from solvus.optimisation.options import GoalOptions

MATCH_WITHIN = 0.05  # the share of a value to match that still counts as meeting it


@dataclass(frozen=True)
class Goal:
    name: str
    kind: Literal["maximize", "minimize", "match"]
    formula: Formula
    low: float = -np.inf  # the range that meets a value to match
    high: float = np.inf

    @property
    def names(self) -> tuple[str, ...]:
        return self.formula.names

    def value(self, columns: Mapping[str, Any]) -> Array:
        values = self.formula.evaluate(columns)
        if values.dtype.kind not in "fiub":
            hint = f'For a class, name its probability: "P({self.name} = {values.flat[0]})".'
            raise SolvusError(f'The goal "{self.name}" is not a number. {hint}')
        return values.astype(float)

    def loss(self, columns: Mapping[str, Any]) -> Array:
        """Smaller is better. The miss of a value to match is counted in half-widths of its range."""
        value = self.value(columns)
        if self.kind == "match":
            return np.abs(2 * value - self.low - self.high) / (self.high - self.low)
        return -value if self.kind == "maximize" else value


def goals_of(options: GoalOptions, known: Iterable[str]) -> list[Goal]:
    known = list(known)
    goals = [_goal(text, "maximize", known) for text in options.maximize]
    goals += [_goal(text, "minimize", known) for text in options.minimize]
    for text, wanted in options.match.items():
        if isinstance(wanted, tuple) and wanted[0] != wanted[1]:
            low, high = wanted
        else:
            value = float(np.mean(wanted))
            low, high = value - MATCH_WITHIN * (abs(value) or 1), value + MATCH_WITHIN * (abs(value) or 1)
        if not -np.inf < low < high < np.inf:
            raise SolvusError(f'To match "{text}", give a number, or a low and a higher number, not {wanted}.')
        goals.append(_goal(text, "match", known, low, high))
    names = [goal.name for goal in goals]
    if twice := [name for name in names if names.count(name) > 1]:
        raise SolvusError(f'"{twice[0]}" is named in more than one goal.')
    return goals


def is_formula(text: str) -> bool:
    """Of a goal that is no known name: whether it is a formula rather than a misspelling."""
    return any(sign in text for sign in ("+", "*", "/", "[", " - "))


def _goal(text: str, kind: Any, known: list[str], *wanted: float) -> Goal:
    with contextlib.suppress(SolvusError):
        name = full_name(text, known)
        return Goal(name, kind, Formula(name, (name,), parse("x").tree), *wanted)
    if not is_formula(text):
        raise unknown("target", text, known)
    formula = formula_over(text, known)
    if formula.is_condition or not formula.names:
        raise SolvusError(f'The goal "{text}" is not a quantity. A condition belongs in "where".')
    return Goal(text, kind, formula, *wanted)
