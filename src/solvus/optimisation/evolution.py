"""The default search: a wide sample, pymoo's evolution from the best of it, then local moves around each candidate."""

from typing import Any

import numpy as np

from solvus.arrays import Array
from solvus.optimisation.picking import picked
from solvus.optimisation.problem import Problem, Scored
from solvus.optimisation.sampling import first_of_each, moved
from solvus.progress import tracked

_POPULATION = 80
_POLISH_ROUNDS = 12


def evolved(problem: Problem, starts: Array, count: int, rng: np.random.Generator) -> list[Scored]:
    """Everything that was tried, batch by batch."""
    tried, size = [problem.score(starts)], problem.space.size
    if not size:
        return tried
    generations = int(np.clip(2 * size, 8, 30)) * min(len(problem.objectives), 2)
    moves = int(np.clip(30 * size, 120, 450))
    algorithm = _algorithm(problem, tried[0], int(rng.integers(2**31)))
    best = tried[0]
    for stage in tracked(range(generations + _POLISH_ROUNDS), "Searching for recipes", generations + _POLISH_ROUNDS):
        if stage < generations:
            tried.append(_generation(problem, algorithm))
            continue
        best = _leaders(problem, Scored.joined(tried), count)
        # The leader gets the most moves; on a front, every point is a leader.
        shares = np.ones(len(best)) + (np.arange(len(best)) == 0) * (len(problem.objectives) == 1) * len(best)
        parents = problem.space.locate(best.given)[rng.choice(len(best), moves, p=shares / shares.sum())]
        tried.append(problem.score(moved(parents, tried[-1].unit, rng)))
    return tried


def _leaders(problem: Problem, tried: Scored, count: int) -> Scored:
    if tried.feasible.any():
        return picked(problem.space, tried, max(count, 5))
    return tried.take(np.argsort(tried.violations.sum(axis=1))[:5])


def _algorithm(problem: Problem, starts: Scored, seed: int) -> Any:
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.core.problem import Problem as Shape
    from pymoo.core.termination import NoTermination
    from pymoo.operators.crossover.ux import UniformCrossover
    from pymoo.operators.mutation.pm import PM

    objectives = len(problem.objectives)
    leaders = _leaders(problem, starts, _POPULATION // 2)
    order = np.lexsort((starts.cautious.argsort(axis=0).argsort(axis=0).min(axis=1), starts.violations.sum(axis=1)))
    first = Scored.joined([leaders, starts.take(order[:_POPULATION])])
    algorithm = (GA if objectives == 1 else NSGA2)(
        pop_size=_POPULATION, sampling=first.unit[first_of_each(first.given)][:_POPULATION],
        crossover=UniformCrossover(), mutation=PM(eta=8), eliminate_duplicates=False,
    )  # fmt: skip
    shape = Shape(n_var=problem.space.size, n_obj=objectives, n_ieq_constr=1, xl=0.0, xu=1.0)
    return algorithm.setup(shape, termination=NoTermination(), seed=seed)


def _generation(problem: Problem, algorithm: Any) -> Scored:
    population = algorithm.ask()
    scored = problem.score(population.get("X"))
    undefined = ~np.isfinite(scored.cautious)
    missed = scored.violations.sum(axis=1) + undefined.any(axis=1)
    population.set(F=np.where(undefined, 0, scored.cautious), G=missed[:, None], H=np.zeros((len(scored), 0)))
    algorithm.tell(infills=population)
    return scored
