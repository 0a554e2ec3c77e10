"""From all the recipes that a search tried, a few that are good and unlike each other."""

import numpy as np

from solvus.arrays import Array, Indices
from solvus.optimisation.problem import Scored
from solvus.optimisation.sampling import first_of_each
from solvus.optimisation.space import RecipeSpace

APART = 0.2  # two candidates differ by at least this share of some input's range
_FRONT_GAP = 0.01


def picked(space: RecipeSpace, tried: Scored, count: int) -> Scored:
    """The best first; for several objectives, points spread along the front, in the order of the first."""
    tried = tried.take(np.flatnonzero(tried.feasible))
    tried = tried.take(np.lexsort(tried.cautious.T[::-1]))
    tried = tried.take(first_of_each(tried.given))
    if not len(tried):
        return tried
    if tried.cautious.shape[1] == 1:
        return tried.take(_distinct(space.positions(tried.given), count))
    front = tried.take(undominated(tried.cautious))
    front = front.take(undominated(front.plain))
    front = front.take(_spread(front.cautious, count))
    return front.take(np.argsort(front.plain[:, 0], kind="stable"))


def undominated(losses: Array) -> Indices:
    from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting

    return np.sort(NonDominatedSorting().do(losses, only_non_dominated_front=True))


def _distinct(positions: Array, count: int) -> Indices:
    """Rows come best first. Where too few lie far enough apart, closer ones fill up."""
    chosen, gap, apart = [0], np.full(len(positions), np.inf), APART
    while len(chosen) < min(count, len(positions)) and apart > 1e-6:
        gap = np.minimum(gap, np.abs(positions - positions[chosen[-1]]).max(axis=1))
        if (gap >= apart).any():
            chosen.append(int(np.argmax(gap >= apart)))
        else:
            apart /= 2
    return np.sort(chosen)


def _spread(losses: Array, count: int) -> Indices:
    """The best on each objective, then always the point farthest from those taken."""
    scaled = losses / np.maximum(np.ptp(losses, axis=0), 1e-300)
    chosen = list(dict.fromkeys(losses.argmin(axis=0).tolist()))[:count]
    while len(chosen) < count:
        gap = np.linalg.norm(scaled[:, None] - scaled[chosen], axis=2).min(axis=1)
        if gap.max() < _FRONT_GAP:
            break
        chosen.append(int(gap.argmax()))
    return np.array(chosen)
