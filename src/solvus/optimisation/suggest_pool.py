"""The runs to choose from: the user's own list, or recipes drawn from ranges."""

from dataclasses import replace

import numpy as np

from solvus.arrays import Array, Mask
from solvus.columns.recipes import full_name
from solvus.optimisation.options import SpaceOptions
from solvus.optimisation.sampling import feasible_recipes, first_of_each
from solvus.optimisation.space import RecipeSpace
from solvus.optimisation.suggest_batch import around

_RECIPES = 2000
_FEW_INPUTS = 8
_ANY = 1e100


def allowed_rows(space: RecipeSpace, given: Array, options: SpaceOptions) -> Mask:
    """Listed runs can be made as they stand, so only the limits that the user stated apply to them."""
    stated = {full_name(name, space.encoding.names) for name in options.bounds | options.choices | options.fixed}
    variables = tuple(
        own if own.name in stated else replace(own, low=-_ANY, high=_ANY, choices=()) for own in space.variables
    )
    # A blank keeps no bounds, unless it stands for an addition that is left out or a step that is skipped.
    is_unknown = np.isnan(given)
    for step in space.optional:
        is_unknown[np.ix_(step.skipped(given), step.places)] = False
    ranged = [own.name in stated and not own.choices and own.absent is None for own in variables]
    is_stated = ~is_unknown[:, ranged].any(axis=1) & ~is_unknown.all(axis=1)
    return replace(space, variables=variables).allows(given) & is_stated


def as_few_additions_as_measured(space: RecipeSpace, training: Array) -> RecipeSpace:
    """Doubt alone would favour an alloy of every element at once."""
    most = int((training[:, space.additions] > 0).sum(axis=1).max(initial=0))
    if space.max_additions is not None or len(space.additions) <= max(most, _FEW_INPUTS):
        return space
    most = max(most, len(space.always_added()))
    note = f'At most {most} elements are added, as in the data. Set "max_additions" to allow more.'
    return replace(space, max_additions=most, notes=(*space.notes, note))


def drawn_pool(space: RecipeSpace, training: Array, seed: int) -> Array:
    """With many inputs, a random recipe is like nothing that was ever made, so the pool starts from measured ones."""
    rng = np.random.default_rng(seed)
    pool = around(space, training, _RECIPES, rng) if len(training) else training
    if space.size <= _FEW_INPUTS or len(pool) < _RECIPES / 10:
        pool = np.vstack([pool, feasible_recipes(space, _RECIPES, rng)])
    return pool[first_of_each(pool)]
