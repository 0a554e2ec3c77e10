"""Hyperband (Li et al., 2018): brackets of successive halving, from many short trainings to a few full ones."""

import itertools
import math

import numpy as np

from solvus.learning.search.plan import Plan
from solvus.learning.search.trials import Trials, ranked

FACTOR = 3  # a rung keeps one setting in so many, and trains it so many times as much
RUNGS = 4
_DRAWS = 20  # per setting wanted, before a small space counts as used up


def hyperband(plan: Plan, trials: Trials, rng: np.random.Generator) -> None:
    """Brackets start with 27, 12, 6 and 4 settings. They repeat while the budget lasts; by default, once."""
    starts = {cuts: math.ceil(RUNGS / (cuts + 1) * FACTOR**cuts) for cuts in reversed(range(RUNGS))}
    budget = plan.trials or sum(starts.values())
    for bracket, cuts in enumerate(itertools.cycle(starts), 1):
        wanted = min(starts[cuts], budget - trials.count)
        drawn = (plan.space.point(plan.space.draw(rng)) for _ in range(_DRAWS * wanted))
        points = list({repr(point): point for point in drawn if trials.is_new(point)}.values())[:wanted]
        if not points:
            return
        for left in range(cuts, -1, -1):
            if left and len(points) == 1:  # nothing to choose between
                continue
            scored = ranked(trials.run(points, bracket, effort=float(FACTOR) ** -left))
            points = [trial.point for trial in scored[: max(1, len(scored) // FACTOR)]]
