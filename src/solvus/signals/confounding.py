"""Whether the label can be told without any sensor: from the machine's settings, or from the day of recording."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from solvus.arrays import Array
from solvus.columns.cells import as_labels
from solvus.columns.encoding import fit_encoding
from solvus.learning import learners
from solvus.learning.predictors import fit_constant
from solvus.learning.samples import Candidate, Samples
from solvus.learning.scaling import fit_scaled
from solvus.learning.scores import class_scores, number_scores
from solvus.learning.splits import ALWAYS_TRAINED, FOLDS, grouped_folds, same_rows
from solvus.learning.validation import cross_validate
from solvus.signals.runs import Run
from solvus.storable import storable

DAY = "the recording day"
_DATE = re.compile(
    r"(?<!\d)((?:19|20)\d\d)[-./_ ]{0,2}(0[1-9]|1[0-2])[-./_ ]{0,2}(0[1-9]|[12]\d|3[01])(?:\d{4}|\d{6})?(?!\d)"
)
_DAY_HEADER = re.compile(r"(?<![a-z])(day|date|shift|session)(?![a-z])|날짜|일자", re.I)
_STRONG = 0.6  # of the way from guessing to a perfect score


@storable("confounder")
@dataclass(frozen=True)
class Confounder:
    name: str
    score: float  # balanced accuracy, or R², on held-out runs
    chance: float
    held_apart: bool  # whether validation never has one of its values on both sides of a split

    @property
    def is_strong(self) -> bool:
        return self.score - self.chance >= _STRONG * (1 - self.chance)


def suspects(
    table: pd.DataFrame, runs: Sequence[Run], settings: Sequence[str], rates: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """By name, the values per run of each thing that must not predict the label. `table` has a row per run."""
    found = {}
    dated = [_days(table[name], bool(_DAY_HEADER.search(name))) for name in table]
    dated.append(_days(pd.Series([f"{next(iter(run.files.values())).parent.name} {run.name}" for run in runs]), False))
    if days := [own for own in dated if own.notna().all() and 1 < own.nunique() < len(runs)]:
        found[DAY] = pd.DataFrame({DAY: days[0].to_numpy()})
    varied = [name for name in settings if table[name].nunique() > 1]
    found |= {f'"{name}"': table[[name]] for name in varied}
    if len(varied) > 1:
        found["the settings together"] = table[varied]
    for column in rates:
        if rates[column].max() > 1.05 * rates[column].min():
            found[f'the sampling rate of "{column}"'] = rates[[column]]
    return found


def confounders(found: dict[str, pd.DataFrame], y: Array, classes: int, folds: Array, seed: int) -> list[Confounder]:
    """Each suspect is tried as the only input of a forest, on runs it has not seen. `y` and `folds` are per run."""
    forest = Candidate("forest", partial(fit_scaled, learner=partial(learners.extra_trees, count=20, share=1.0)))
    results = []
    for name, cells in found.items():
        encoding = fit_encoding(cells, metallurgy=False)
        samples = Samples(encoding.encode(cells), y, np.arange(len(y)), encoding.layout, classes)
        plan = grouped_folds(samples, seed, FOLDS)
        candidates = [forest, replace(forest, fit=fit_constant)]
        entry, guess = cross_validate(candidates, samples, plan, seed, "Checking what else predicts the label")
        out = plan != ALWAYS_TRAINED
        if entry.predicted is None or guess.predicted is None or len(np.unique(y[out])) < 2:
            continue
        if classes:
            score = class_scores(entry.predicted[out], y[out], guess.predicted[out])["balanced_accuracy"]
        else:
            score = number_scores(entry.predicted[out], y[out])["r2"]
        apart = pd.Series(folds).groupby(same_rows(samples.x)).nunique().max() == 1
        results.append(Confounder(name, score, 1 / len(np.unique(y[out])) if classes else 0.0, bool(apart)))
    return sorted(results, key=lambda result: -result.score)


def _days(cells: pd.Series, is_named_so: bool) -> pd.Series:
    """The date in each cell. Under a header such as "day", any label without its time of day will do."""
    labels = as_labels(cells).fillna("").astype(str)
    dates = labels.map(lambda label: "-".join(found.groups()) if (found := _DATE.search(label)) else None)
    if is_named_so and dates.isna().any():
        return "day " + labels.str.replace(r"\s*\d+:\d\d.*", "", regex=True)
    return dates
