"""How well a run could turn out, and how likely it is to keep the constraints."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtri

from solvus.arrays import Array
from solvus.learning.surrogate import Surrogate
from solvus.optimisation.goals import Goal
from solvus.optimisation.space import RecipeSpace

_DRAWS = ndtri((np.arange(40) + 0.5) / 40)
_MATCH_BOLDNESS = 1 / 3  # overshooting a value to match is no gain, so doubt is worth less there


@dataclass(frozen=True)
class Belief:
    """A quantity that a run will measure."""

    surrogate: Surrogate
    model: Callable[[Array], Array] | None = None  # a validated model predicts; the surrogate then only adds the doubt

    def values(self, space: RecipeSpace, given: Array, deviations: Array) -> Array:
        """Deviations x rows; the first deviation is 0."""
        values = self.surrogate.values(space.encoding.extend(given), deviations)
        return values if self.model is None else values - values[0] + self.model(given)


class Judged(NamedTuple):
    losses: Array  # rows x goals, if the run turns out well
    chance: Array  # of keeping the constraints on results
    violation: Array  # by how much it misses them, on average

    def joined(self, other: "Judged") -> "Judged":
        return Judged(*map(np.concatenate, zip(self, other, strict=True)))


@dataclass(frozen=True)
class Prospects:
    space: RecipeSpace
    goals: list[Goal]
    beliefs: Mapping[str, Belief]

    def after(self, given: Array) -> Self:
        x = self.space.encoding.extend(given)
        beliefs = {name: replace(own, surrogate=own.surrogate.after(x)) for name, own in self.beliefs.items()}
        return replace(self, beliefs=beliefs)

    def judge(self, given: Array, boldness: float) -> Judged:
        """`boldness` is the number of standard deviations by which a run is hoped to beat its prediction."""
        deviations = np.concatenate([[0, -boldness, boldness], _DRAWS if self.space.on_predictions else []])
        values = {name: belief.values(self.space, given, deviations) for name, belief in self.beliefs.items()}
        expected = self.space.columns(given) | {name: own[0] for name, own in values.items()}
        losses = np.column_stack([_hopeful_loss(goal, expected, values) for goal in self.goals])
        rng = np.random.default_rng(0)
        drawn = expected | {name: rng.permutation(own[3:]) for name, own in values.items()}
        missed = np.zeros((len(_DRAWS), len(given)))
        for constraint in self.space.on_predictions:
            missed += constraint.violation(drawn)
        return Judged(losses, np.mean(missed == 0, axis=0), missed.mean(axis=0))


def _hopeful_loss(goal: Goal, expected: dict[str, Array], values: dict[str, Array]) -> Array:
    """For one quantity to maximise, this is its upper confidence bound. The doubts of several add in quadrature."""
    loss, squares = goal.loss(expected), 0.0
    for name in (name for name in goal.names if name in values):
        ends = expected | {name: values[name][1:3]}
        if goal.kind == "match":
            gain = _MATCH_BOLDNESS * np.ptp(goal.value(ends), axis=0) / (goal.high - goal.low)
        else:
            gain = np.maximum(loss - goal.loss(ends).min(axis=0), 0)
        squares = squares + gain**2
    return loss - np.sqrt(squares)
