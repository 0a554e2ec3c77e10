"""From contributions to the range of each input that helps: bounds for a design."""

from typing import Any

import numpy as np
import pandas as pd

from solvus.arrays import Array
from solvus.columns.recipes import composition_of, conditions_of_test, families, optional_steps, ties
from solvus.explanation.contributions import Contributions

_NEGLIGIBLE = 0.05  # of the effect of the strongest input
_LEAST_ROWS = 3


def narrowed(explained: Contributions, sign: int) -> dict[str, Any]:
    """`sign` is 1 to raise the target and -1 to lower it. Inputs that hardly matter or are not chosen get none."""
    encoding, given, gains = explained.encoding, explained.given, sign * explained.values.to_numpy()
    least = _NEGLIGIBLE * float(explained.importance.max())
    composition = composition_of(encoding, explained.reference)
    not_chosen = {
        composition.balance if composition else None,
        *(tie.place for tie in ties(encoding, explained.reference)),
    }
    not_chosen |= {family.place for family in families(encoding, explained.reference)}
    not_chosen |= set(map(encoding.names.index, conditions_of_test(encoding.names)))
    counts, bounds = np.ones(given.shape, dtype=bool), {}
    for step in optional_steps(encoding, explained.reference):
        # A step is judged as a whole first, so that its columns cannot contradict each other.
        skipped, total = step.skipped(given), gains[:, step.places].sum(axis=1)
        lead = total[skipped].mean() - total[~skipped].mean() if 0 < skipped.sum() < len(given) else 0.0
        counts[np.ix_(skipped | (lead > least), step.places)] = False
        if lead > least:
            for place, off in zip(step.places, step.off, strict=True):
                column = encoding.columns[place]
                bounds[column.name] = (
                    column.decode(np.array([off])).tolist() if column.categories else (float(off), float(off))
                )
    for place, column in enumerate(encoding.columns):
        rows = counts[:, place] & ~np.isnan(given[:, place]) & ~(bool(column.categories) & (given[:, place] < 0))
        if place in not_chosen or rows.sum() < _LEAST_ROWS:
            continue
        gain = gains[rows, place] - gains[rows, place].mean()
        by_value = pd.Series(gain).groupby(given[rows, place]).sum()
        if np.abs(gain).mean() <= least or len(by_value) < 2:
            continue
        if column.categories:
            bounds[column.name] = column.original(by_value.index[by_value > 0].to_numpy(int)).tolist()
        else:
            first, last = _best_stretch(by_value.to_numpy())
            bounds[column.name] = (float(by_value.index[first]), float(by_value.index[last]))
    return {name: bounds[name] for name in encoding.names if name in bounds}


def _best_stretch(gains: Array) -> tuple[int, int]:
    """The first and last position of the run with the largest sum."""
    running = np.append(0, np.cumsum(gains))
    end = int(np.argmax(running - np.minimum.accumulate(running)))
    return int(np.argmin(running[:end] if end else running)), max(end - 1, 0)
