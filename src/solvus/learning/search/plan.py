"""What a user has said about a search."""

from dataclasses import dataclass

from solvus.learning.search.space import Space


@dataclass(frozen=True)
class Plan:
    method: str
    space: Space
    resource: str = ""  # the setting that Hyperband rations; without one, it rations rows
    trials: int = 0  # the most settings to try; 0 leaves that to the method
    folds: int = 3
    population: int = 10
    generations: int = 10
    goal: float = 0.0
