"""The result of a fit of curves in plain sentences."""

import numpy as np

from solvus.curves.result import END_ERROR, CurveFit
from solvus.learning.scores import repeat_scatter
from solvus.learning.splits import FEW_GROUPS, same_rows
from solvus.report.wording import amount, number


def curve_verdict(fit: CurveFit) -> list[str]:
    scores, y, noun = fit.scores(), fit.axes.y, fit.grouping.noun
    guess = next(line["rmse"] for line in fit.candidates if line["model"] == "mean")
    lines = [
        f"{y}: on a {noun} that the model has not seen, a curve is off by {amount(scores['rmse'], y)} (RMSE, from "
        f"{len(fit.names)} curves in {fit.group_count} groups). The mean curve would be off by {amount(guess, y)}."
    ]
    if scores["rmse"] > 0.9 * guess:
        lines.append("The model is hardly better than the mean curve: these settings do not explain the curves.")
    ends = next((own for own in fit.properties if own.key == "end"), None)
    if ends and fit.axes.ends_in_failure and scores[END_ERROR] > 0.05:
        known = np.isfinite(ends.measured)
        scatter, repeats = repeat_scatter(np.log(np.abs(ends.measured[known]) + 1e-300), same_rows(fit.training)[known])
        among = f" Repeats of one condition scatter by {number(100 * scatter, 2)}%." if repeats > 3 else ""
        lines.append(f"Its end is off by {number(scores[END_ERROR], 2)}% on average.{among}")
    lines.append(f"The 90% bands held {scores['coverage']:.0%} of the held-out points.")
    if 0 < fit.on_edge.sum() < len(fit.names):
        edge, inside = (amount(fit.scores(units)["rmse"], y) for units in (fit.on_edge, ~fit.on_edge))
        lines.append(f"On the edges of the design the error is {edge}; inside, it is {inside}.")
    if fit.group_count < FEW_GROUPS:
        lines.append(
            f"With only {fit.group_count} groups, the score is itself uncertain: the bands are widened, and fixed "
            "weights make the blend."
        )
    if fit.stopped.any() and fit.axes.ends_in_failure:
        lines.append(f"Stopped tests ({fit.stopped.sum()}) count as having lasted at least that long, not as failures.")
    return lines
