"""A design from start to end: pose the problem, search, and pick the candidates or name the conflict."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from solvus.arrays import Array
from solvus.columns.domain import outside_columns
from solvus.columns.target import Response
from solvus.errors import SolvusError
from solvus.optimisation.building import recipe_space
from solvus.optimisation.evolution import evolved
from solvus.optimisation.genetic import Lineage, genetic_search
from solvus.optimisation.goals import goals_of
from solvus.optimisation.options import DesignOptions, SpaceOptions
from solvus.optimisation.picking import picked
from solvus.optimisation.problem import SUPPORT, Problem, Scored, predicted_names
from solvus.optimisation.sampling import conflict, conflicting, feasible_genes, first_of_each, least_violating, varied
from solvus.optimisation.sensitivity import half_widths
from solvus.optimisation.space import RecipeSpace

CANDIDATES, FRONT_POINTS = 5, 15
_MOST_MEASURED = 1000  # rows among the starts of a search
_LEAST_SHARED = 5


@dataclass(frozen=True)
class Found:
    problem: Problem
    candidates: Scored
    notes: tuple[str, ...]
    lineage: Lineage | None = None  # of the genetic method


def find(responses: Mapping[str, Response], options: DesignOptions) -> Found:
    rng = np.random.default_rng(options.seed)
    problem, starts, notes = posed(responses, options, rng)
    count = options.n or (CANDIDATES if len(problem.objectives) == 1 else FRONT_POINTS)
    lineage = None
    if options.method == "genetic":
        if len(problem.objectives) > 1:
            raise SolvusError("The genetic method has one objective. Leave the method out to get a front of several.")
        first = feasible_genes(problem.space, options.population, rng, starts)
        lineage = genetic_search(
            problem, np.resize(first, (options.population, first.shape[1])), options.generations, rng
        )
        tried = lineage.population
        candidates = tried.take(np.unique(lineage.clusters, return_index=True)[1][:count])
    else:
        tried = Scored.joined(evolved(problem, starts, count, rng))
        candidates = picked(problem.space, tried, count)
    if not tried.feasible.any():
        raise _infeasible(problem, tried, rng)
    if options.n and len(candidates) < options.n:
        notes.append(f"The search found {len(candidates)} distinct candidates, not {options.n}.")
    return Found(problem, candidates, (*problem.space.notes, *notes), lineage)


def space_for(
    responses: Mapping[str, Response], options: SpaceOptions, training: Array | None = None, *, within_data: bool = True
) -> RecipeSpace:
    every = list(responses.values())
    return recipe_space(
        every[0].encoding, measured_rows(every) if training is None else training, options, within_data=within_data,
        predicted=[name for response in every for name in predicted_names(response)],
        classes=[response.target.column for response in every],
    )  # fmt: skip


def posed(
    responses: Mapping[str, Response], options: DesignOptions, rng: np.random.Generator
) -> tuple[Problem, Array, list[str]]:
    """The problem, genes to start from, and what had to give way."""
    loose = space_for(responses, options, within_data=False)
    predicted = [name for response in responses.values() for name in predicted_names(response)]
    goals = goals_of(options, [*predicted, *loose.columns(np.zeros((1, len(loose.variables))))])
    if not goals:
        raise SolvusError(
            f'Say what the design is for: maximize, minimize or match, such as maximize="{predicted[0]}".'
        )
    half_widths(loose, options.tolerances)
    read = {name for goal in goals for name in goal.names} | {
        name for own in loose.on_predictions for name in own.names
    }
    used = tuple(response for response in responses.values() if read & set(predicted_names(response))) or tuple(
        responses.values()
    )
    training, is_plain = measured_rows(list(used)), options.method == "genetic"
    try:
        space = space_for(responses, options, training, within_data=not (options.extrapolate or is_plain))
        starts = _starts(space, training, rng)
    except SolvusError:  # the constraints ask for more than was ever measured
        space = space_for(responses, options, training, within_data=False)
        starts = _starts(space, training, rng)
    problem = Problem(space, used, tuple(goals), 0.0 if is_plain else _caution(options, space), options.chance)
    if options.chance is not None and not problem.has_specification:
        raise SolvusError('A least "chance" needs a specification: a value to match, or a constraint on a target.')
    if options.extrapolate or is_plain:
        return problem, starts, []
    problem, nearest = _supported(replace(problem, reach=1.0), starts, rng)
    notes = ["No recipe within these limits is near a measured one. The candidates keep as near as they can."]
    return problem, np.vstack([starts, nearest]), notes * (problem.reach > 1)


def measured_rows(responses: list[Response]) -> Array:
    """The rows that lie in the measured ranges of every one of these responses."""
    if len(responses) == 1:
        return responses[0].training
    rows = np.vstack([response.training for response in responses])
    outside = np.any([outside_columns(own.encoding, own.training, rows).any(axis=1) for own in responses], axis=0)
    return rows[~outside] if (~outside).sum() >= _LEAST_SHARED else rows


def _caution(options: DesignOptions, space: RecipeSpace) -> float:
    """The more inputs a search may set, the more of the model's errors it can find, and the warier it must be."""
    return round(float(np.clip(space.size / 30, 0.2, 0.8)), 2) if options.caution is None else options.caution


def _starts(space: RecipeSpace, training: Array, rng: np.random.Generator) -> Array:
    """The measured rows, their neighbours, and a sample of the whole space."""
    measured = space.locate(rng.permutation(training[first_of_each(training)])[:_MOST_MEASURED])
    count = int(np.clip(100 * space.size, 300, 1000))
    near = varied(measured[rng.integers(len(measured), size=count)], rng, most=1.0)
    starts = np.vstack([measured, near, feasible_genes(space, count, rng, measured)])
    return starts[first_of_each(space.decode(starts))]


def _supported(problem: Problem, starts: Array, rng: np.random.Generator) -> tuple[Problem, Array]:
    """The reach grows if the user's own limits leave no recipe near the data. Also the nearest recipes found."""
    space = problem.space

    def violations(unit: Array) -> Array:
        given = space.decode(unit)
        return np.column_stack(
            [1e9 * space.violations(given).any(axis=1), np.maximum(problem.remoteness(given) - 1, 0)]
        )

    nearest = least_violating(violations, starts, rng)
    excess = float(violations(nearest[:1]).sum())
    return (replace(problem, reach=1.15 * (1 + excess)) if excess else problem), nearest


def _infeasible(problem: Problem, tried: Scored, rng: np.random.Generator) -> SolvusError:
    if not tried.violations.any(axis=1).all():
        return SolvusError("No recipe was found: the goal's formula is undefined for all that were tried.")
    rules = conflicting(lambda unit: problem.score(unit).violations, tried.unit, rng, tried.violations)
    names = [problem.rules[rule] for rule in rules]
    closest = problem.outlook(tried.given[[tried.violations[:, rules].sum(axis=1).argmin()]]).columns
    read = dict.fromkeys(name for own in problem.space.on_predictions if own.text in names for name in own.names)
    values = [f"{name} {closest[name][0]:.4g}" for name in read if closest[name].dtype.kind == "f"]
    more = f"The closest recipe has {', '.join(values)}. " * bool(values)
    return conflict(
        problem.space, names, more + 'The option "extrapolate" lets the search leave the data.' * (SUPPORT in names)
    )
