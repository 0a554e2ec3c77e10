"""The scores of a validation: of the blend, of each candidate, and of predicting the mean."""

from typing import Any

import numpy as np

from solvus.arrays import Array
from solvus.learning.scores import Scores, class_scores, number_scores
from solvus.learning.validation import Entry, Validation


def scores_of(validation: Validation, measured: Array, entry: Entry | None = None) -> Scores:
    """The scores of the blend, or of one entry."""
    out = validation.held_out
    predicted = (validation.predicted if entry is None else np.asarray(entry.predicted))[out]
    if validation.lower is None or validation.upper is None:
        return class_scores(predicted, measured[out], validation.baseline[out])
    if entry is None:
        return number_scores(predicted, measured[out], validation.lower[out], validation.upper[out])
    if entry.half_width is None:
        return number_scores(predicted, measured[out])
    return number_scores(predicted, measured[out], predicted - entry.half_width[out], predicted + entry.half_width[out])


def baseline_entry(validation: Validation) -> Entry:
    return Entry("class frequencies" if validation.lower is None else "mean", validation.baseline, 0.0)


def leaderboard(validation: Validation, measured: Array) -> list[dict[str, Any]]:
    """The blend first, then the candidates from best to worst, then those that failed."""
    judged_by = "log_loss" if validation.lower is None else "mae"
    lines: list[dict[str, Any]] = [
        {"model": entry.name, **({} if entry.failure else scores_of(validation, measured, entry)),
         "seconds": entry.seconds, "weight": entry.weight, "failure": entry.failure}
        for entry in (*validation.entries, baseline_entry(validation))
    ]  # fmt: skip
    seconds = sum(entry.seconds for entry in validation.entries if entry.weight)
    blend = {"model": "blend", **scores_of(validation, measured), "seconds": seconds, "weight": np.nan, "failure": ""}
    return [blend, *sorted(lines, key=lambda line: line.get(judged_by, np.inf))]
