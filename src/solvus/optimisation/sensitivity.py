"""How far a prediction can move when a recipe is made only to within its tolerances."""

from collections.abc import Callable, Mapping

import numpy as np

from solvus.arrays import Array
from solvus.errors import SolvusError
from solvus.optimisation.building import by_input
from solvus.optimisation.space import RecipeSpace

_CORNERS = 64


def half_widths(space: RecipeSpace, tolerances: Mapping[str, float]) -> Array:
    """The tolerance of each input; 0 where none is stated."""
    stated = by_input(tolerances, space.encoding.names)
    for place, column in enumerate(space.encoding.columns):
        if column.name in stated and (column.categories or (space.composition and place == space.composition.balance)):
            raise SolvusError(
                f'"{column.name}" is {"a category" if column.categories else "the balance"}, so it has no tolerance.'
            )
    return np.array([stated.get(name, 0.0) for name in space.encoding.names])


def sensitivity(space: RecipeSpace, value: Callable[[Array], Array], recipe: Array, widths: Array) -> tuple[float, str]:
    """The largest change found within the tolerances, and the input that alone changes the most."""
    # What is not added, and a step that is not done, cannot be off by a little.
    widths = np.where(np.isin(np.arange(len(recipe)), space.additions) & (recipe == 0), 0, widths)
    for step in space.steps:
        widths[step.places] *= ~step.skipped(recipe[None])[0]
    never_negative = np.array([not variable.low < 0 for variable in space.variables]) & (recipe >= 0)

    def changes(signs: Array) -> Array:
        moved = np.vstack([recipe, recipe + signs * widths])
        moved = np.where(never_negative, np.maximum(moved, 0), moved)
        values = value(space.composition.balanced(moved) if space.composition else moved)
        return values[1:] - values[0]

    alone = np.eye(len(recipe))
    up, down = changes(np.vstack([alone, -alone])).reshape(2, -1)
    steepest = np.sign(up - down)
    corners = np.random.default_rng(0).choice([-1, 1], (_CORNERS, len(recipe)))
    each = np.maximum(np.abs(up), np.abs(down))
    largest = max(each.max(), np.abs(changes(np.vstack([steepest, -steepest, corners]))).max())
    return float(largest), space.encoding.names[each.argmax()] if each.max() > 1e-9 * max(largest, 1) else ""
