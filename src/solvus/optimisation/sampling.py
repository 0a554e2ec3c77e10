"""Draw recipes that keep every constraint, or name the constraints that leave none."""

import warnings
from collections.abc import Callable, Sequence

import numpy as np

from solvus.arrays import Array, Indices
from solvus.errors import SolvusError, listed
from solvus.optimisation.space import RecipeSpace

Violations = Callable[[Array], Array]  # genes -> recipes x rules
_PARENTS, _CHILDREN, _ROUNDS = 20, 300, 25


def feasible_recipes(space: RecipeSpace, count: int, rng: np.random.Generator) -> Array:
    """Up to `count` distinct recipes, spread over all that the space allows."""
    return space.decode(feasible_genes(space, count, rng))


def feasible_genes(space: RecipeSpace, count: int, rng: np.random.Generator, starts: Array | None = None) -> Array:
    def violations(unit: Array) -> Array:
        return space.violations(space.decode(unit))

    def usable(unit: Array) -> Array:
        unit = unit[~violations(unit).any(axis=1)]
        return unit[first_of_each(space.decode(unit))]

    drawn = spread_genes(space.size, max(4 * count, 1000) if space.rules else count, rng)
    drawn = drawn if starts is None else np.vstack([drawn, starts])
    found = usable(drawn)
    if not len(found):
        found = usable(least_violating(violations, drawn, rng))
    if not len(found):
        raise conflict(space, [space.rules[rule] for rule in conflicting(violations, drawn, rng, violations(drawn))])
    for _ in range(_ROUNDS):  # a thin feasible region is filled by walking through it
        if len(found) >= count or not space.size:
            break
        found = usable(
            np.vstack([found, moved(found[rng.integers(len(found), size=max(count, _CHILDREN))], found, rng)])
        )
    return found[:count]


def spread_genes(size: int, count: int, rng: np.random.Generator) -> Array:
    from scipy.stats import qmc

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # of a count that is no power of two
        return qmc.Sobol(size, seed=rng).random(count) if size else np.zeros((1, 0))


def varied(unit: Array, rng: np.random.Generator, most: float = 0.5) -> Array:
    """Each row with a few of its genes moved, by steps of every size up to `most`."""
    if not unit.shape[1]:
        return unit
    moves = rng.random(unit.shape) < rng.random((len(unit), 1)) ** 3
    moves[np.arange(len(unit)), rng.integers(unit.shape[1], size=len(unit))] = True
    return np.clip(unit + moves * rng.normal(size=unit.shape) * most * 0.01 ** rng.random((len(unit), 1)), 0, 1)


def moved(parents: Array, others: Array, rng: np.random.Generator) -> Array:
    """Random moves, and moves along the difference of two of the `others`, which follow a constraint's edge."""
    first, second = others[rng.integers(len(others), size=(2, len(parents)))]
    along = np.clip(parents + (first - second) * 0.03 ** rng.random((len(parents), 1)), 0, 1)
    return np.where(rng.random((len(parents), 1)) < 0.25, along, varied(parents, rng, most=1.0))


def first_of_each(given: Array) -> Indices:
    """The position of the first of each set of equal rows, in order."""
    return np.sort(np.unique(np.nan_to_num(given, nan=np.inf), axis=0, return_index=True)[1])


def least_violating(violations: Violations, starts: Array, rng: np.random.Generator) -> Array:
    """Evolve the starts until one breaks no rule, or the rounds are spent."""
    unit, missed = starts, violations(starts).sum(axis=1)
    for _ in range(_ROUNDS):
        best = np.argsort(missed, kind="stable")[:_PARENTS]
        unit, missed = unit[best], missed[best]
        if missed[0] == 0:
            break
        children = varied(unit[rng.integers(len(unit), size=_CHILDREN)], rng, most=1.0)
        unit, missed = np.vstack([children, unit]), np.append(violations(children).sum(axis=1), missed)
    return unit[np.argsort(missed, kind="stable")[:_PARENTS]]


def conflicting(violations: Violations, starts: Array, rng: np.random.Generator, at_starts: Array) -> list[int]:
    """Rules that cannot hold together, although they can once any one of them is dropped."""
    rules = np.flatnonzero(at_starts.any(axis=0)).tolist()
    for rule in rules[::-1]:
        others = [other for other in rules if other != rule]

        def remaining(unit: Array, others: list[int] = others) -> Array:
            return violations(unit)[:, others]

        best = starts[np.argsort(at_starts[:, others].sum(axis=1))[:_PARENTS]]
        if others and remaining(least_violating(remaining, best, rng)).any(axis=1).all():
            rules = others
    return rules


def conflict(space: RecipeSpace, rules: Sequence[str], more: str = "") -> SolvusError:
    """The error for rules that no recipe keeps, with the limits of the inputs that they read."""
    read = {name for own in (*space.constraints, *space.on_predictions) if own.text in rules for name in own.names}
    limits = [f"{name} at {space.described(place)}" for place, name in enumerate(space.encoding.names) if name in read]
    limits += [f"at most {space.max_additions} additions"] * (space.max_additions is not None)
    cause = f"the constraints {listed(rules)} conflict" if len(rules) > 1 else f"{listed(rules)} cannot be met"
    found = f"No recipe was found: {cause}{' with ' * bool(limits)}{', '.join(limits)}."
    return SolvusError(" ".join(filter(None, [found, more, *space.notes])))
