"""The design form's content, and the library's options that it stands for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from solvus.columns.target import Response
from solvus.errors import SolvusError
from solvus.optimisation.space import RecipeSpace

GOALS = {"maximize": "Maximise", "minimize": "Minimise", "match": "Match", ">=": "At least", "<=": "At most"}


@dataclass
class Goal:
    name: str
    kind: str = "maximize"
    value: float | None = None
    upper: float | None = None


@dataclass
class Range:
    name: str
    categories: list[str]
    usual: tuple[float, float]  # what is searched unless the user says otherwise
    measured: tuple[float, float]
    low: float | None = None
    high: float | None = None
    step: float | None = None
    allowed: list[str] = field(default_factory=list)

    @property
    def bounds(self) -> list[Any]:
        if self.low is None and self.high is None:
            return self.allowed
        return [
            self.measured[0] if self.low is None else self.low,
            self.measured[1] if self.high is None else self.high,
        ]


@dataclass
class DesignForm:
    quantities: list[str]
    goals: list[Goal]
    ranges: list[Range]
    where: str = ""
    count: float | None = None
    additions: float | None = None
    extrapolate: bool = False
    curve: Path | None = None

    @classmethod
    def starting(cls, responses: Mapping[str, Response], space: RecipeSpace) -> "DesignForm":
        quantities = [
            name
            for own in responses.values()
            for name in (own.target.probability_names if own.target.classes else [own.name])
        ]
        training, ranges = next(iter(responses.values())).training, []
        for column, variable, seen in zip(space.encoding.columns, space.variables, training.T, strict=True):
            if column.constant is None and not np.isnan(seen).all():
                values = [*(variable.choices or (variable.low, variable.high)), *[0.0] * (variable.absent is not None)]
                measured = float(np.nanmin(seen)), float(np.nanmax(seen))
                usual = measured if np.isnan(values).any() else (min(values), max(values))
                ranges.append(Range(column.name, list(column.categories), usual, measured))
        peaks = [name for name in quantities if name.startswith(("peak", "tensile strength"))]
        quantities += [own.name for own in ranges if not own.categories]  # such as a costly element, to minimise
        return cls(quantities, [Goal((peaks or quantities)[0])], ranges)

    @property
    def example(self) -> str:
        first = next((own for own in self.ranges if not own.categories), None)
        return f"such as [{first.name}] <= {sum(first.measured) / 2:g}" if first else ""

    def for_design(self) -> dict[str, Any]:
        return self._options() | {"extrapolate": self.extrapolate, "match_curve": self.curve}

    def for_experiments(self) -> dict[str, Any]:
        if self.curve:
            raise SolvusError("Experiments are planned for goals, not for a whole curve. Remove the curve to match.")
        return self._options()

    def _options(self) -> dict[str, Any]:
        if empty := [goal for goal in self.goals if goal.kind not in ("maximize", "minimize") and goal.value is None]:
            raise SolvusError(f'The goal "{empty[0].name}: {GOALS[empty[0].kind].lower()}" needs a number.')
        if not self.curve and all(goal.kind in (">=", "<=") for goal in self.goals):
            raise SolvusError("Add a goal to maximise, minimise or match.")
        limits = [f"[{goal.name}] {goal.kind} {goal.value!r}" for goal in self.goals if goal.kind in (">=", "<=")]
        fixed = {own.name: own.low for own in self.ranges if own.low is not None and own.low == own.high}
        return {
            **{kind: [goal.name for goal in self.goals if goal.kind == kind] for kind in ("maximize", "minimize")},
            "match": {
                goal.name: goal.value if goal.upper is None else (goal.value, goal.upper)
                for goal in self.goals
                if goal.kind == "match"
            },
            "bounds": {own.name: own.bounds for own in self.ranges if own.bounds and own.name not in fixed},
            "fixed": fixed,
            "steps": {own.name: own.step for own in self.ranges if own.step is not None},
            "where": [*limits, *filter(str.strip, self.where.splitlines())],
            "n": self.count,
            "max_additions": self.additions,
        }
