"""Value and residual along one input, at otherwise fixed settings."""

import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd

from solvus.arrays import Array
from solvus.report.page import COLOURS, GREY, Figure, axes, guide, line, points
from solvus.report.selector import selectable
from solvus.report.wording import shown
from solvus.tables.result import TargetFit
from solvus.tables.series import Series

_GRID = 60
_LINE_LENGTH = 170


def series_figure(
    fit: TargetFit, series: Sequence[Series], title: str = "Along one input", trained: Array | None = None
) -> Figure:
    """`trained` are predictions for the training rows, to draw in the place of the final model's curve."""
    names = fit.response.encoding.names
    figures = {
        f"{names[one.column]}, through row {fit.rows[one.found_by] + 1}": _along(fit, one, trained) for one in series
    }
    caption = (
        "Rows that differ in this input alone. The line is the model trained on all rows; the crosses, their "
        "90% intervals and the residuals come from models that had not seen the row."
    )
    return selectable(title, figures, caption, "series")


def _along(fit: TargetFit, series: Series, trained: Array | None) -> Figure:
    response, steps = fit.response, series.steps
    name, rows = response.encoding.names[series.column], fit.held_out.iloc[series.rows]
    logarithmic = steps[0] > 0 and steps[-1] > 50 * steps[0]
    curve = _final_curve(fit, series, logarithmic) if trained is None else (series.values, trained[series.rows])
    numbers = rows[["row", "measured", "predicted", "lower", "upper"]].assign(
        residual=rows["measured"] - rows["predicted"]
    )
    numbers.insert(1, "input", series.values)
    hover = {"customdata": rows["row"], "hovertemplate": "row %{customdata}<br>%{y:.4g}<extra></extra>"}
    bars = {"array": rows["upper"] - rows["predicted"], "arrayminus": rows["predicted"] - rows["lower"],
            "thickness": 1, "width": 3}  # fmt: skip
    solid, cross = {"color": COLOURS[0], "size": 8, "opacity": 0.9}, {"color": COLOURS[1], "symbol": "x", "size": 8}
    traces = [
        line(*curve, "trained on all rows", line={"color": GREY}, hoverinfo="skip"),
        points(series.values, rows["predicted"], "predicted while held out", marker=cross, error_y=bars, **hover),
        points(series.values, rows["measured"], "measured", marker=solid, **hover),
        guide(steps[[0, -1]], [0, 0]) | {"yaxis": "y2"},
        points(series.values, numbers["residual"], marker=solid, yaxis="y2", **hover),
    ]
    layout = axes(
        name, fit.name, height=520, annotations=_settings(fit, series),
        xaxis={"anchor": "y2", "type": "log" if logarithmic else "linear"}, yaxis={"domain": [0.3, 0.91]},
        yaxis2={"domain": [0, 0.24], "title": {"text": "Residual"}},
    )  # fmt: skip
    return Figure(name, traces, layout, numbers)


def _final_curve(fit: TargetFit, series: Series, logarithmic: bool) -> tuple[Array, Array]:
    steps = series.steps
    grid = np.union1d((np.geomspace if logarithmic else np.linspace)(steps[0], steps[-1], _GRID), steps)
    given = np.repeat(fit.response.training[series.rows[:1]], len(grid), axis=0)
    given[:, series.column] = grid
    return grid, fit.response.value(given)


def _settings(fit: TargetFit, series: Series) -> list[dict[str, object]]:
    """The fixed inputs, in up to two lines above the plot. Zeros come last, as they are mostly absent elements."""
    encoding = fit.response.encoding
    cells = encoding.decode(fit.response.training[series.rows[:1]]).iloc[0]
    fixed = [
        column.name
        for place, column in enumerate(encoding.columns)
        if place != series.column and column.constant is None and pd.notna(cells[column.name])
    ]
    text = "; ".join(f"{name} {shown(cells[name])}" for name in sorted(fixed, key=lambda name: cells[name] == 0))
    look = {"xref": "paper", "yref": "paper", "x": 0, "yanchor": "top", "showarrow": False, "font": {"size": 11}}
    lines = textwrap.wrap(text, _LINE_LENGTH, max_lines=2, placeholder=" …")
    return [{"text": words, "y": 1 - 0.04 * place, **look} for place, words in enumerate(lines)]
