"""Choose a batch of runs from a pool, one at a time, each allowing for those before it."""

from collections.abc import Callable

import numpy as np

from solvus.arrays import Array, Indices, Mask
from solvus.columns.encoding import Encoding
from solvus.learning.distance import nearest_rows
from solvus.learning.kernels import squared_distances
from solvus.learning.scaling import fit_input_scaling
from solvus.optimisation.sampling import spread_genes, varied
from solvus.optimisation.space import RecipeSpace
from solvus.optimisation.suggest_options import SuggestOptions
from solvus.optimisation.suggest_prospects import Judged, Prospects
from solvus.progress import tracked

_RANGE = 3.0  # of an input, as it is scaled
_APART = _RANGE / 10  # runs from ranges differ by this much in some input
_SAME = 1e-9
FAIR_CHANCE = 0.5
_LEADERS, _MOVES, _ROUNDS = 10, 300, 3
_REFERENCE_ROWS = 500


def promising(
    prospects: Prospects, pool: Array, made: Array, planned: Array, options: SuggestOptions, is_listed: bool
) -> tuple[Array, Indices]:
    """The pool and the positions chosen in it. Unless it is the user's list, it grows by recipes near its leaders.

    Runs go from the surest bet to the boldest. A bolder run trusts more to luck and keeps farther from all runs so
    far, since a model is too sure of what it has not seen. Yet none lies more than one input's range from them, or
    doubt would push every input to an extreme at once. With several goals, each run weighs them anew.
    """
    space, count, rng = prospects.space, options.n, np.random.default_rng(options.seed)
    features = _features(space.encoding, np.vstack([pool, made, planned]))
    prospects, chosen = prospects.after(planned), np.zeros(0, dtype=int)
    weights = -np.log(spread_genes(len(prospects.goals), count, rng))
    weights[0] = 1
    levels = np.linspace(0.1, 1, count) if count > 1 else [0.4]
    for level, weight in tracked(zip(levels, weights, strict=True), "Choosing runs", count):
        boldness, taken = 1.5 * level * options.explore, np.vstack([planned, pool[chosen]])
        remoteness = 0 if options.match else level * min(0.3 * options.explore, 1)
        reach = np.inf if is_listed else _RANGE * max(level, 0.25)
        judged = prospects.judge(pool, boldness)
        for rounds_left in reversed(range(1 if is_listed else _ROUNDS)):
            points = features(pool)
            is_close = _gap(points, features(taken)) < (_SAME if is_listed else _APART)
            distance = nearest_rows(points, features(np.vstack([made, taken])))[1]
            order = _ranked(judged, weight, is_close, distance, remoteness, reach)
            if rounds_left:
                more = around(space, pool[order[:_LEADERS]], _MOVES, rng)
                pool, judged = np.vstack([pool, more]), judged.joined(prospects.judge(more, boldness))
        chosen = np.append(chosen, order[~np.isin(order, chosen)][0])
        prospects = prospects.after(pool[chosen[-1:]])
    return pool, chosen


def filling(encoding: Encoding, pool: Array, taken: Array, count: int) -> Indices:
    """Runs that, with those taken, are spread most like the whole pool: the least energy distance, run by run."""
    features = _features(encoding, np.vstack([pool, taken]))
    points = features(pool)

    def distance_to(others: Array) -> Array:
        return np.sqrt(squared_distances(points, others)).sum(axis=1)

    reference = points[np.random.default_rng(0).permutation(len(points))[:_REFERENCE_ROWS]]
    to_pool, to_taken = distance_to(reference) / len(reference), distance_to(features(taken))
    is_repeat, chosen = _gap(points, features(taken)) < _SAME, np.zeros(0, dtype=int)
    for place in range(count):
        order = np.lexsort((to_pool - to_taken / (len(taken) + place + 1), is_repeat))
        chosen = np.append(chosen, order[~np.isin(order, chosen)][0])
        to_taken += distance_to(points[chosen[-1:]])
        is_repeat |= _gap(points, points[chosen[-1:]]) < _SAME
    return chosen


def around(space: RecipeSpace, leaders: Array, count: int, rng: np.random.Generator) -> Array:
    """Up to `count` recipes that can be made and that differ from a leader in a few inputs."""
    recipes = space.decode(varied(space.locate(leaders)[rng.integers(len(leaders), size=count)], rng, most=1.0))
    return recipes[~space.violations(recipes).any(axis=1)]


def _ranked(
    judged: Judged, weights: Array, is_close: Mask, distance: Array, remoteness: float, reach: float
) -> Indices:
    """Best first: unlike the runs taken, likely to keep the constraints, at a fit distance, then by the worst goal."""
    losses = np.where(np.isfinite(judged.losses), judged.losses, np.nan)
    best, middle = np.nanquantile(losses, [0, 0.5], axis=0)
    behind = weights * (losses - best) / np.where(middle > best, middle - best, 1)
    violation = np.where(judged.chance >= FAIR_CHANCE, 0, judged.violation)
    least = remoteness * min(np.quantile(distance[violation == violation.min()], 0.99), reach / 2)
    is_misplaced = (distance < max(least, _SAME)) | (distance > reach)
    return np.lexsort((behind.max(axis=1) + 0.05 * behind.sum(axis=1), is_misplaced, violation, is_close))


def _features(encoding: Encoding, given: Array) -> Callable[[Array], Array]:
    return fit_input_scaling(given, encoding.layout, spread="range", derived=False, tame=False).apply


def _gap(points: Array, others: Array) -> Array:
    """The largest difference in any one input from the nearest of the others."""
    gap = np.full(len(points), np.inf)
    for other in others:
        gap = np.minimum(gap, np.abs(points - other).max(axis=1, initial=0))
    return gap
