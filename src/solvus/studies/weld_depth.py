"""The weld-depth study: nineteen standard models of the penetration of Al/Cu laser lap welds, on simulated data."""

from pathlib import Path
from typing import cast

import pandas as pd

from solvus.api.table_model import TableModel
from solvus.formats.sheets import write_table
from solvus.learning.paper_validation import TRAINING, scores_under
from solvus.report.page import Figure, Section, Table
from solvus.report.series_figures import series_figure
from solvus.report.wording import HEADINGS, number
from solvus.studies.demos import Outcome
from solvus.studies.study import Study
from solvus.studies.weld_depth_figures import HELD_OUT, residuals_by_family, score_bars
from solvus.studies.weld_depth_simulator import FULL_PENETRATION, POWER, TARGET, simulate
from solvus.tables.evidence import Evidence
from solvus.tables.result import TargetFit
from solvus.tables.worst_rows import worst_positions, worst_rows

# By family, the MAPE (%) that Lee et al. (2021, doi:10.5781/JWJ.2021.39.1.3) report for their own measured welds.
PUBLISHED = {
    "Linear": {"linear": 12.0, "interactions-linear": 8.5, "robust-linear": 10.9, "stepwise-linear": 9.0},
    "Tree": {"fine-tree": 7.9, "medium-tree": 12.8, "coarse-tree": 16.2},
    "Polynomial SVM": {"linear-svm": 11.0, "quadratic-svm": 7.7, "cubic-svm": 10.7},
    "Gaussian SVM": {"fine-gaussian-svm": 5.6, "medium-gaussian-svm": 7.8, "coarse-gaussian-svm": 11.9},
    "Ensemble": {"boosted-trees": 9.6, "bagged-trees": 12.6},
    "Gaussian process": {
        "squared-exponential-gp": 2.5, "matern-gp": 2.0, "exponential-gp": 0.2, "rational-quadratic-gp": 0.4,
    },
}  # fmt: skip
_TRACED = ("cubic-svm", "exponential-gp")  # the models whose errors the paper traces
_TRACED_ROWS = 6


def demo(folder: Path, full: bool) -> Outcome:
    """The study has no search or epochs to shorten, so `full` changes nothing."""
    data = write_table(simulate(), folder / "simulated-welds.csv")
    options = {"target": TARGET, "models": "regression-learner", "at_most": FULL_PENETRATION, "paper_validation": True}
    study = Study(data=data, simulated=True, fit=options)
    model = cast(TableModel, study.run())
    fit = model.fit.targets[0]
    scores = _scores(fit)
    findings = _findings(scores)
    caption = "The last column is from Lee et al. (2021), for their measured welds. It is context only."
    comparison: list[Figure | Table | str] = [
        *findings,
        Table("Accuracy of the nineteen models", scores, caption),
        *(score_bars(scores, HEADINGS[score]) for score in ("mape", "r2")),
        residuals_by_family(fit, {family: list(models) for family, models in PUBLISHED.items()}),
    ]
    traced = [block for name in _TRACED if name in fit.predictions for block in _traced(fit, name)]
    sections = [Section("The study's models", comparison), Section("The study's error analysis", traced)]
    return Outcome(study, model, sections, findings)


def _scores(fit: TargetFit) -> pd.DataFrame:
    """A line per preset, blank for one that failed."""
    lines = [(family, name, mape) for family, models in PUBLISHED.items() for name, mape in models.items()]
    table = pd.DataFrame(lines, columns=["family", "model", "published MAPE (%)"])
    plans = {TRAINING: pd.DataFrame(scores_under(TRAINING, fit.papers)).T, HELD_OUT: fit.leaderboard.set_index("model")}
    columns = {
        f"{HEADINGS[score]}, {plan}": table["model"].map(scores[score])
        for score in ("mae", "mape", "r2")
        for plan, scores in plans.items()
    }
    return table.assign(**columns)[["family", "model", *columns, "published MAPE (%)"]]


def _findings(scores: pd.DataFrame) -> list[str]:
    seen, unseen = (scores.set_index("model")[f"{HEADINGS['mape']}, {plan}"] for plan in (TRAINING, HELD_OUT))
    flattered, best = seen.idxmin(), unseen.idxmin()
    return [
        f"Lowest MAPE on the training set: {flattered}, {number(seen[flattered])}%. "
        f"On welds that it has not seen, the same model gives {number(unseen[flattered])}%.",
        f"Lowest MAPE on unseen welds: {best}, {number(unseen[best])}%.",
    ]


def _traced(fit: TargetFit, name: str) -> list[Figure | Table]:
    """One model's worst welds, and the series of rising power that they belong to."""
    alone = fit.judged_by(name)
    evidence, power = Evidence(alone), fit.response.encoding.names.index(POWER)
    through = (one for row in worst_positions(evidence, _TRACED_ROWS) for one in evidence.series.through(row))
    series = list(dict.fromkeys(one for one in through if one.column == power))
    return [
        Table(f"Worst welds of {name}", worst_rows(alone, _TRACED_ROWS), "Predicted while held out."),
        series_figure(alone, series, f"Depth and residual along power: {name}", fit.paper_predictions(TRAINING)[name]),
    ]
