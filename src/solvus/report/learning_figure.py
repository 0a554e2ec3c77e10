"""The learning curve, and what it says about further experiments."""

import pandas as pd

from solvus.learning.learning_curve import LearningCurve
from solvus.report.page import COLOURS, Figure, axes, band, line

_WORTHWHILE = 0.05  # of the error, removed by doubling the data


def learning_sentence(curve: LearningCurve) -> str:
    gain, least, most = curve.gain
    change = f"{'cut' if gain >= 0 else 'raised'} the error of a quick model by {abs(gain):.0%}"
    evidence = f"doubling the training groups to {curve.groups[-1]:.0f} {change}"
    if least > 0 and gain >= _WORTHWHILE:
        return f"More experiments should help: {evidence}."
    if most < 2 * _WORTHWHILE and gain < _WORTHWHILE:
        return f"More experiments of the same kind would help little: {evidence}."
    return f"It is unclear whether more experiments would help: {evidence}, which is within chance."


def learning_figure(curve: LearningCurve, error: str) -> Figure:
    """`error` is the title of the vertical axis."""
    numbers = pd.DataFrame(
        {"groups": curve.groups, "rows": curve.units, "error": curve.error, "lower": curve.lower, "upper": curve.upper}
    )
    traces = [
        band(curve.groups, curve.lower, curve.upper),
        line(curve.groups, curve.error, mode="lines+markers", line={"color": COLOURS[0]}),
    ]
    layout = axes("Groups trained on", error, xaxis={"rangemode": "tozero"}, yaxis={"rangemode": "tozero"})
    caption = f"{learning_sentence(curve)} Read the slope, not the level: the model is {curve.model}."
    return Figure("Learning curve", traces, layout, numbers, caption)
