"""The steady-state genetic search of the Al-Sc-X hardness paper."""

from dataclasses import dataclass

import numpy as np

from solvus.arrays import Array, Indices
from solvus.optimisation.picking import APART
from solvus.optimisation.problem import Problem, Scored
from solvus.progress import tracked

NOISE = 0.05


@dataclass(frozen=True)
class Lineage:
    population: Scored  # the last, best first
    clusters: Indices  # of each of its members, numbered by their best member
    best: Array  # the loss in each generation
    mean: Array


def genetic_search(problem: Problem, first: Array, generations: int, rng: np.random.Generator) -> Lineage:
    """Each generation, two parents drawn by roulette wheel have one child, which replaces the worst of all."""
    space, population = problem.space, problem.score(first)
    history = [_progress(population)]
    for _ in tracked(range(generations if space.size else 0), "Genetic search", generations):
        mother, father = population.unit[rng.choice(len(population), 2, p=_wheel(population))]
        child = np.where(rng.random(space.size) < 0.5, mother, father)[None]
        gene = int(rng.integers(space.size))
        child[0, gene] = _mutated(problem, child, gene, rng)
        population = Scored.joined([population.take(_ranking(population)[:-1]), problem.score(child)])
        history.append(_progress(population))
    population = population.take(_ranking(population))
    population = population.take(np.flatnonzero(population.feasible)) if population.feasible.any() else population
    best, mean = np.array(history).T
    return Lineage(population, _clusters(space.positions(population.given)), best, mean)


def _ranking(population: Scored) -> Indices:
    return np.lexsort((population.plain[:, 0], population.violations.sum(axis=1)))


def _wheel(population: Scored) -> Array:
    """Shares in proportion to fitness: a positive value that is maximised, or else the lead on the worst."""
    if not population.feasible.any():
        fitness = 1 / (1e-6 + population.violations.sum(axis=1))
        return fitness / fitness.sum()
    losses = population.plain[population.feasible, 0]
    fitness = np.where(population.feasible, max(losses.max(), 0) - population.plain[:, 0] + 1e-12, 0)
    return fitness / fitness.sum()


def _mutated(problem: Problem, child: Array, gene: int, rng: np.random.Generator) -> float:
    """An amount moves by up to 5% of itself; a category or a step's switch is drawn anew."""
    space = problem.space
    if gene >= len(space.free) or space.variables[space.free[gene]].choices:
        return rng.random()
    variable = space.variables[space.free[gene]]
    return float(variable.locate(variable.decode(child[:, gene]) * (1 + rng.uniform(-NOISE, NOISE)))[0])


def _progress(population: Scored) -> tuple[float, float]:
    losses = population.plain[population.feasible, 0]
    return (losses.min(), losses.mean()) if len(losses) else (np.nan, np.nan)


def _clusters(positions: Array) -> Indices:
    from scipy.cluster.hierarchy import fclusterdata

    if len(positions) < 2:
        return np.zeros(len(positions), dtype=int)
    labels = fclusterdata(positions, APART, criterion="distance", metric="chebyshev", method="average")
    _, first, cluster = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[cluster]
