"""Whether a row lies inside the data that a model learned from, and if not, why."""

import numpy as np

from solvus.arrays import Array, Mask
from solvus.columns.encoding import Encoding

_ROUNDING = 1e-9
COMBINATION = "no measured row is near this combination"


def outside_columns(encoding: Encoding, training: Array, given: Array) -> Mask:
    """Rows x inputs: the cells beyond the training range, of an unseen category, or blank where none was."""
    outside = np.zeros(given.shape, dtype=bool)
    for place, column in enumerate(encoding.columns):
        seen, values = training[:, place], given[:, place]
        if column.categories or np.isnan(seen).all():
            outside[:, place] = ~np.isin(values, seen)
        else:
            margin = _ROUNDING * np.nanmax(np.abs(seen))
            outside[:, place] = (values < np.nanmin(seen) - margin) | (values > np.nanmax(seen) + margin)
        outside[np.isnan(values), place] = not np.isnan(seen).any()
    return outside


def why_outside(encoding: Encoding, training: Array, given: Array, is_far: Mask) -> Array:
    """The reasons per row; empty for a row in the domain."""
    outside = outside_columns(encoding, training, given)
    reasons = np.where(is_far & ~outside.any(axis=1), COMBINATION, "").astype(object)
    for place in np.flatnonzero(outside.any(axis=0)):
        column, seen = encoding.columns[place], training[:, place]
        cause = "is a category not seen in training"
        if not column.categories and not np.isnan(seen).all():
            cause = f"is outside the measured range {np.nanmin(seen):g} to {np.nanmax(seen):g}"
        for row in np.flatnonzero(outside[:, place]):
            said = "is blank, which it never was in training" if np.isnan(given[row, place]) else cause
            reasons[row] += f"{'; ' if reasons[row] else ''}{column.name} {said}"
    return reasons
