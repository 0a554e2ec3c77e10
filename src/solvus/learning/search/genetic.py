"""The genetic search of Kim, Lee and Lee (2024)."""

import itertools
from typing import Any

import numpy as np

from solvus.learning.search.plan import Plan
from solvus.learning.search.space import Space
from solvus.learning.search.trials import Trials

MUTATION = 0.1  # the chance that a child's gene is drawn anew
OVERTIME = 3  # without a budget, an unmet goal is pursued for so many times the generations


def genetic(plan: Plan, trials: Trials, rng: np.random.Generator) -> None:
    """The better half of a generation lives on, and its children take the other places."""
    budget = plan.trials or np.inf
    population = [plan.space.draw(rng) for _ in range(int(min(plan.population, budget)))]
    for generation in itertools.count(1):
        scored = trials.run([plan.space.point(genes) for genes in population], generation)
        order = np.argsort([trial.loss for trial in scored], kind="stable")
        satisfied = not plan.goal or scored[order[0]].score > plan.goal
        # A budget alone would never end the search of a space that is smaller than it.
        overdue = generation >= max(OVERTIME * plan.generations, plan.trials)
        if trials.count >= budget or overdue or (satisfied and generation >= plan.generations):
            return
        parents = [population[place] for place in order[: plan.population // 2]]
        children = int(min(plan.population - len(parents), budget - trials.count))
        population = parents + [child(parents, plan.space, rng) for _ in range(children)]


def child(parents: list[list[Any]], space: Space, rng: np.random.Generator) -> list[Any]:
    """Half of its genes come from each of two parents."""
    pair, axes = rng.choice(len(parents), 2, replace=False), space.genes()
    source = pair[rng.permutation(len(axes)) % 2]
    return [
        axis.draw(rng) if rng.random() < MUTATION else parents[source[place]][place] for place, axis in enumerate(axes)
    ]
