"""How good a recipe is and which rules it breaks, according to the model."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from solvus.arrays import Array, Indices, Mask
from solvus.columns.domain import outside_columns
from solvus.columns.target import Response
from solvus.learning.intervals import Estimate
from solvus.optimisation.goals import Goal
from solvus.optimisation.space import RecipeSpace

SUPPORT = "staying near the measured rows"
_DRAWS = 200


def predicted_names(response: Response) -> list[str]:
    """What a formula may read of a response: the columns that `predict` gives for it."""
    if response.target.classes:
        return [response.name, *response.target.probability_names]
    return [response.name, f"{response.name} lower", f"{response.name} upper"]


@dataclass(frozen=True)
class Scored:
    """Recipes with their scores. A loss is smaller for a better recipe; there is one per objective."""

    unit: Array
    given: Array
    cautious: Array
    plain: Array
    violations: Array

    def __len__(self) -> int:
        return len(self.unit)

    @property
    def feasible(self) -> Mask:
        return np.asarray(~self.violations.any(axis=1) & np.isfinite(self.cautious).all(axis=1))

    def take(self, index: Indices) -> Self:
        return type(self)(*(values[index] for values in vars(self).values()))

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


@dataclass(frozen=True)
class Outlook:
    """What the model expects of some recipes."""

    columns: dict[str, Array]  # the inputs and the predictions, as formulas read them
    estimates: dict[str, Estimate] = field(default_factory=dict)
    probabilities: dict[str, Array] = field(default_factory=dict)
    distance: dict[str, Array] = field(default_factory=dict)


@dataclass(frozen=True)
class Problem:
    space: RecipeSpace
    responses: tuple[Response, ...]  # those that a goal or a constraint reads
    goals: tuple[Goal, ...]
    caution: float = 0.0
    least_chance: float | None = None
    reach: float = np.inf  # how far from the data a recipe may lie, as a multiple of what validation tested

    @property
    def objectives(self) -> list[list[Goal]]:
        """Values to match are wanted all at once, so they make one objective together."""
        matches = [goal for goal in self.goals if goal.kind == "match"]
        return [[goal] for goal in self.goals if goal.kind != "match"] + [matches] * bool(matches)

    @property
    def rules(self) -> list[str]:
        chance = [] if self.least_chance is None else [f"a chance of at least {self.least_chance:g}"]
        return [*self.space.rules, *(constraint.text for constraint in self.space.on_predictions), *chance, SUPPORT]

    @property
    def has_specification(self) -> bool:
        """Whether something is asked of a quantity that will be measured."""
        asked = [own.names for own in self.space.on_predictions]
        asked += [goal.names for goal in self.goals if goal.kind == "match"]
        return any(response.name in names for names in asked for response in self.responses)

    def outlook(self, given: Array) -> Outlook:
        outlook = Outlook(self.space.columns(given))
        for response in self.responses:
            name = response.name
            distance = outlook.distance[name] = response.nearest(given)[1]
            if response.target.classes:
                outlook.columns.update(response.columns(given)[0])
                shares = [outlook.columns[column] for column in predicted_names(response)[1:]]
                outlook.probabilities[name] = np.column_stack(shares)
            else:
                estimate = outlook.estimates[name] = response.estimate(given, distance)
                outlook.columns.update(
                    zip(predicted_names(response), (estimate.value, *estimate.bounds()), strict=True)
                )
        return outlook

    def score(self, unit: Array) -> Scored:
        given = self.space.decode(unit)
        outlook = self.outlook(given)
        missed = [
            *self.space.violations(given).T,
            *(own.violation(outlook.columns) for own in self.space.on_predictions),
        ]
        if self.least_chance is not None:
            missed.append(np.maximum(self.least_chance - self.chance(outlook), 0))
        missed.append(np.maximum(self.remoteness(given, outlook.distance) - self.reach, 0))
        cautious, plain = (self.losses(outlook, caution) for caution in (self.caution, 0.0))
        return Scored(unit, given, cautious, plain, np.column_stack(missed))

    def losses(self, outlook: Outlook, caution: float) -> Array:
        """Recipes x objectives: each goal at the worse end of the intervals of this level."""

        def worst(goal: Goal) -> Array:
            ends = {
                name: outlook.estimates[name].bounds(caution)
                for name in goal.names
                if caution and name in outlook.estimates
            }
            corners = (dict(zip(ends, corner, strict=True)) for corner in itertools.product(*ends.values()))
            return np.max([goal.loss(outlook.columns | corner) for corner in corners], axis=0)

        return np.column_stack([sum(map(worst, goals)) for goals in self.objectives])

    def remoteness(self, given: Array, distance: dict[str, Array] | None = None) -> Array:
        """The distance from the data, where 1 is as far as validation tested."""
        ratios = [np.zeros(len(given))]
        for response in self.responses:
            own = distance[response.name] if distance else response.nearest(given)[1]
            ratio = own / response.estimator.neighbourhood.reach
            # A balance element has no range of its own to keep it inside the measured one.
            beyond = outside_columns(response.encoding, response.training, given)[:, self._calculated].any(axis=1)
            # Two treatments that were never done together, such as carburising and through-hardening, are no recipe.
            beyond |= ~np.isin(self._routes(given), self._routes(response.training))
            ratios.append(np.where(beyond, 1 + ratio, ratio))
        return np.max(ratios, axis=0)

    def chance(self, outlook: Outlook) -> Array:
        """That measurements meet every constraint on them and every value to match, if targets err independently."""
        drawn: dict[str, Any] = dict(outlook.columns)
        for response, shares in zip(self.responses, self._shares, strict=True):
            if response.target.classes:
                cumulative = outlook.probabilities[response.name].cumsum(axis=1)[:, :-1]
                drawn[response.name] = response.target.column.original((shares[:, None, None] > cumulative).sum(axis=2))
            else:
                drawn[response.name] = outlook.estimates[response.name].quantile(shares[:, None])
        met = np.ones((_DRAWS, 1), dtype=bool)
        for constraint in self.space.on_predictions:
            met = met & (constraint.violation(drawn) == 0)
        for goal in self.goals:
            met = met & (goal.loss(drawn) <= 1 if goal.kind == "match" else True)
        return met.mean(axis=0)

    def _routes(self, given: Array) -> Array:
        """A number for each combination of skipped steps."""
        return sum((2.0**bit * step.skipped(given) for bit, step in enumerate(self.space.steps)), np.zeros(len(given)))

    @cached_property
    def _calculated(self) -> list[int]:
        composition = self.space.composition
        return (
            []
            if composition is None
            else [int(at) for at in composition.places if not self.space.variables[at].is_fixed]
        )

    @cached_property
    def _shares(self) -> list[Array]:
        rng = np.random.default_rng(0)
        return [(rng.permutation(_DRAWS) + 0.5) / _DRAWS for _ in self.responses]
