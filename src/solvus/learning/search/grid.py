"""Grid search: every point, or successive halving."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from solvus.learning.search.plan import Plan
from solvus.learning.search.space import Point
from solvus.learning.search.trials import Trial, Trials, ranked

MOST_POINTS = 2000  # of a grid that has no budget
_COARSE_SHARE = 7  # halving starts with about one point in so many
_LEADERS = 4  # and looks closer around so many points

Cell = tuple[int, ...]  # a place on each axis


def grid(plan: Plan, trials: Trials, rng: np.random.Generator) -> None:
    """Every point; a random choice of them if the budget is smaller."""
    sizes = [len(axis.values) for axis in plan.space.axes.values()]
    trials.run([_point(plan, cell) for cell in _cells(list(map(range, sizes)), plan.trials or MOST_POINTS, rng)], 1)


def halving(plan: Plan, trials: Trials, rng: np.random.Generator) -> None:
    """Race a coarse grid, then halve its spacing around the leaders until no neighbour of theirs is untried.

    In a race, only the better half goes on to the next fold. Rationing rows or trees in place of folds would favour
    shallow trees and high learning rates, which are the very things that a grid is to judge.
    """
    axes = [axis.values for axis in plan.space.axes.values()]
    sizes, budget = [len(values) for values in axes], plan.trials or MOST_POINTS
    ordered = [not isinstance(values[0], str | tuple) for values in axes]
    steps = _coarse_steps(sizes, ordered, max(2 * _LEADERS, min(math.prod(sizes) // _COARSE_SHARE, budget // 2)))
    coarse = [range((size - 1) % step // 2, size, step) for size, step in zip(sizes, steps, strict=True)]
    cells, tried = _cells(coarse, budget, rng), set[Cell]()
    finished: dict[Cell, float] = {}
    for stage in itertools.count(1):
        tried.update(cells)
        leaders = sorted(finished, key=finished.__getitem__)[:_LEADERS]
        finished |= _race(plan, trials, [*leaders, *cells], stage)
        leaders = sorted(finished, key=finished.__getitem__)[:_LEADERS]
        finest, steps = max(steps) == 1, [max(1, step // 2) for step in steps]
        cells = [cell for cell in _around(leaders, steps, sizes) if cell not in tried][: budget - len(tried)]
        if not cells and (finest or len(tried) >= budget):
            return


def _race(plan: Plan, trials: Trials, cells: list[Cell], stage: int) -> dict[Cell, float]:
    """The loss of the cells that last through all folds."""
    scored: list[Trial] = []
    for folds in range(1, len(trials.held_out) + 1):
        if scored:
            cut = ranked(scored)[min(len(scored) - 1, max(_LEADERS, len(scored) // 2))].loss
            cells = [cell for cell, trial in zip(cells, scored, strict=True) if trial.loss <= cut]
        scored = trials.run([_point(plan, cell) for cell in cells], stage, folds=folds)
    return {cell: trial.loss for cell, trial in zip(cells, scored, strict=True)}


def _coarse_steps(sizes: list[int], ordered: list[bool], points: int) -> list[int]:
    """Spacings that leave about so many points, by thinning whichever ordered axis has the most left."""
    steps = [1] * len(sizes)
    while True:
        left = np.ceil(np.divide(sizes, steps))
        longest = int(np.argmax(left * ordered))
        if left.prod() <= points or left[longest] * ordered[longest] <= 3:
            return steps
        steps[longest] *= 2


def _around(leaders: list[Cell], steps: list[int], sizes: list[int]) -> list[Cell]:
    """One step along each axis from each leader."""
    moved = (
        (*cell[:axis], place, *cell[axis + 1 :])
        for cell in leaders
        for axis, step in enumerate(steps)
        for place in (cell[axis] - step, cell[axis] + step)
        if 0 <= place < sizes[axis]
    )
    return list(dict.fromkeys(moved))


def _cells(places: Sequence[range], most: int, rng: np.random.Generator) -> list[Cell]:
    if math.prod(map(len, places)) <= most:
        return list(itertools.product(*places))
    chosen: set[Cell] = set()
    while len(chosen) < most:
        chosen.add(tuple(axis[rng.integers(len(axis))] for axis in places))
    return sorted(chosen)


def _point(plan: Plan, cell: Cell) -> Point:
    """In a grid, all layers take the same value."""
    return {name: axis.values[place] for (name, axis), place in zip(plan.space.axes.items(), cell, strict=True)}
