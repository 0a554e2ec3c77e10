"""The rows that were predicted worst while held out, each with its likely cause."""

import numpy as np
import pandas as pd

from solvus.arrays import Indices
from solvus.tables.causes import CAUSES
from solvus.tables.evidence import Evidence
from solvus.tables.result import TargetFit

WORST = 10
PER_GROUP = 3  # so that one badly predicted alloy does not fill the list
UNEXPLAINED = "not found"


def worst_positions(evidence: Evidence, count: int) -> Indices:
    """The largest errors above the mean. For classes, wrong calls that thought the measured class least likely."""
    fit = evidence.fit
    out, errors = fit.validation.held_out, np.abs(evidence.residuals)
    missed = np.flatnonzero(out & (errors > (0 if fit.classes else errors[out].mean())))
    merit = fit.validation.predicted[missed, fit.measured[missed]] if fit.classes else -errors[missed]
    missed = missed[np.argsort(merit, kind="stable")]
    place_in_group = pd.Series(missed).groupby(fit.grouping.numbers[missed]).cumcount()
    return missed[place_in_group < max(PER_GROUP, count // fit.group_count)][:count]


def worst_rows(fit: TargetFit, count: int = WORST) -> pd.DataFrame:
    evidence = Evidence(fit)
    positions = worst_positions(evidence, count)
    shown = ["row", *(["group"] if fit.grouping.labels else []), "measured", "predicted"]
    rows = fit.held_out.iloc[positions][shown].reset_index(drop=True)
    if not fit.classes:
        rows["residual"] = evidence.residuals[positions]
    causes = [likely_cause(evidence, position) for position in positions]
    return rows.join(pd.DataFrame(causes, columns=["likely cause", "evidence"]))


def likely_cause(evidence: Evidence, position: int) -> tuple[str, str]:
    for cause, test, suits_classes in CAUSES:
        if (suits_classes or not evidence.fit.classes) and (found := test(evidence, position)):
            return cause, found
    return UNEXPLAINED, "ordinary scatter, or an influence that the table does not record"
