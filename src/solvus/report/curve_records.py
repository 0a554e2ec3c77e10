"""What preparation did to the records, and how the tests really ran."""

from typing import Any

import numpy as np
import pandas as pd

from solvus.arrays import Array
from solvus.curves.history import History
from solvus.curves.result import CurveFit
from solvus.report.page import COLOURS, GREY, Figure, Section, Table, axes, guide, line, points
from solvus.report.response_figures import scale_of
from solvus.report.selector import selectable

_STEPS = {
    "sign": "had their sign turned", "drop-outs": "were drop-outs", "loading": "lay outside the loading",
    "fracture": "came after fracture", "backwards": "repeated or stepped back in x",
}  # fmt: skip
_MOST_SHOWN = 80


def record_section(fit: CurveFit) -> Section:
    changes = pd.DataFrame([{"readings": own.readings, **own.changes} for own in fit.histories]).fillna(0).astype(int)
    done = [
        f'Readings that {what} (step "{step}"): {changes[step].sum():,}, in {np.count_nonzero(changes[step])} of '
        f"{len(changes)} curves."
        for step, what in _STEPS.items() if step in changes
    ]  # fmt: skip
    cut = np.array([np.mean(~own.kept) for own in fit.histories])
    order = np.argsort(-cut, kind="stable")[:_MOST_SHOWN]
    figures = {fit.names[row]: _before_and_after(fit.histories[row]) for row in order}
    caption = 'In the coordinates of the file; the most changed come first. The option "skip" switches a step off.'
    blocks = [
        " ".join([*(done or ["No record needed preparation."]), *(fit.corrections or ["No correction was applied."])]),
        selectable("Before and after", figures, caption, "specimen"),
        *_nominal(fit),
        Table("Readings changed", changes.set_axis(fit.names).reset_index(names="specimen")) if done else None,
    ]
    return Section("Preparation", [block for block in blocks if block is not None])


def _before_and_after(history: History) -> Figure:
    x, y, kept = history.x, history.y, history.kept
    traces = [
        line(x, y, "as recorded", mode="lines+markers", line={"color": GREY, "width": 1}, marker={"size": 3}),
        line(x[kept], y[kept], "kept", line={"color": COLOURS[0], "width": 2.5}),
    ]
    return Figure("", traces, axes(*history.names), pd.DataFrame({"x": x, "y": y, "kept": kept}))


def _nominal(fit: CurveFit) -> list[Figure]:
    kelvin, rate = (values[:, 0] for values in fit.context.kelvin_and_rate(fit.training))
    least, mean, most = np.array([own.temperature or [np.nan] * 3 for own in fit.histories]).T
    rates = np.array([own.rate or np.nan for own in fit.histories])
    figures = []
    if "temperature" in fit.context.roles and np.isfinite(mean).any():
        spread = {"error_y": {"array": most - mean, "arrayminus": mean - least, "thickness": 1, "width": 2}}
        caption = "The mean along each curve; the bar spans the least and the most."
        figures.append(_against_nominal(fit, "temperature (°C)", kelvin - 273.15, mean, caption, **spread))
    if "strain rate" in fit.context.roles and np.isfinite(rates).any():
        figures.append(_against_nominal(fit, "strain rate (1/s)", rate, rates, "The mean over the last four fifths."))
    return figures


def _against_nominal(fit: CurveFit, name: str, nominal: Array, measured: Array, caption: str, **look: Any) -> Figure:
    span = [nominal.min(), nominal.max()]
    traces = [points(nominal, measured, hovertext=fit.names, **look), guide(span, span)]
    layout = axes(
        f"Nominal {name}", f"Measured {name}", xaxis=scale_of(pd.Series(nominal)), yaxis=scale_of(pd.Series(nominal))
    )
    numbers = pd.DataFrame({"specimen": fit.names, "nominal": nominal, "measured": measured})
    return Figure(f"Measured against nominal {name}", traces, layout, numbers, caption)
