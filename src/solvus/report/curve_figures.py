"""Figures of measured and predicted curves."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from solvus.arrays import Array
from solvus.curves.frame import split
from solvus.curves.properties import slopes
from solvus.curves.quantities import slope_unit
from solvus.curves.result import CurveFit
from solvus.learning.splits import same_rows
from solvus.metallurgy.headers import with_unit
from solvus.report.page import COLOURS, Figure, axes, band, line
from solvus.report.selector import selectable
from solvus.report.wording import shown

MEASURED = {"color": "#30373d", "width": 1.2}
_MOST_COLOURS = 10
_MOST_CONDITIONS = 150  # more would make the page too heavy to open


def predicted_curves(predicted: pd.DataFrame, x: str, y: str, labels: Sequence[str] | None = None) -> Figure:
    """What `CurveModel.predict` returned, with a label per row of the settings."""
    traces = []
    for place, (row, curve) in enumerate(predicted.groupby("row")):
        colour, name = COLOURS[place % len(COLOURS)], labels[row] if labels else f"row {row + 1}"
        traces.append(band(curve[x], curve[f"{y} lower"], curve[f"{y} upper"], colour=colour))
        traces.append(line(curve[x], curve[y], name, line={"color": colour}))
    return Figure(
        "Predicted curves", traces, axes(x, y), predicted, "Each curve stops at its predicted end.", wide=True
    )


def curves_by_setting(fit: CurveFit) -> Figure:
    """One set of traces, recoloured by the list, keeps the page small."""
    (x, y), settings = split(fit.measured), _varied(fit)
    traces = [
        line(x[row], y[row], line={"width": 1.1}, hovertext=name, hoverinfo="text")
        for row, name in enumerate(fit.names)
    ]
    looks = {name: _coloured_by(settings[name]) for name in settings}
    for row, trace in enumerate(traces):
        look = {key: values[row] for key, values in looks[settings.columns[0]].items()}
        trace["line"]["color"] = look.pop("line.color")
        trace.update(look)
    buttons = [{"label": name, "method": "restyle", "args": [look]} for name, look in looks.items()]
    menu = {"buttons": buttons, "x": 0, "xanchor": "left", "y": 1, "yanchor": "bottom", "pad": {"b": 8}}
    legend = {"orientation": "v", "x": 1.01, "y": 1, "yanchor": "top"}
    layout = axes(fit.axes.x, fit.axes.y, updatemenus=[menu], margin={"t": 50}, legend=legend, height=460)
    numbers = pd.DataFrame({"specimen": np.repeat(fit.names, x.shape[1]), fit.axes.x: x.ravel(), fit.axes.y: y.ravel()})
    return Figure(
        "All curves", traces, layout, numbers, "After preparation, coloured by the chosen setting.", wide=True
    )


def held_out_figures(fit: CurveFit) -> list[Figure]:
    """Each condition's curves against the prediction made without them, the worst first."""
    conditions, errors = same_rows(fit.training), fit.held_out["rmse"].to_numpy()
    order = np.argsort(-np.bincount(conditions, errors) / np.bincount(conditions))
    predicted, measured = np.array(fit.banded(fit.predicted, fit.half_width)), np.array(split(fit.measured))
    labels = [
        " · ".join(f"{cell:.10g}" if isinstance(cell, float) else str(cell) for cell in row)
        for row in _varied(fit).to_numpy(dtype=object)
    ]
    views: list[dict[str, Figure]] = [{}, {}, {}]
    for condition in order[:_MOST_CONDITIONS]:
        rows = np.flatnonzero(conditions == condition)
        for view, figure in zip(views, _views(fit, predicted[:, rows[0]], measured[:, rows], rows), strict=True):
            view[labels[rows[0]]] = figure
    captions = {
        "Held-out curves": f"Each prediction and its 90% band were made without the curves shown. The list gives "
        f"{' · '.join(_varied(fit))} of {len(views[0])} conditions, the worst first.",
        "Around the peak": "The same curves, near the highest point.",
        "Slopes": "A kink in the curve is a step here.",
    }
    return [
        selectable(title, view, caption, "condition", wide=title == "Held-out curves")
        for (title, caption), view in zip(captions.items(), views, strict=True)
    ]


def _varied(fit: CurveFit) -> pd.DataFrame:
    settings = fit.encoding.decode(fit.training)
    return settings.loc[:, settings.nunique(dropna=False) > 1] if len(settings.drop_duplicates()) > 1 else settings


def peak_window(x: Array, y: Array, share: float = 0.12) -> dict[str, Any]:
    """Axes that show the top of these curves (rows)."""
    peaks, reach = np.take_along_axis(x, y.argmax(axis=1)[:, None], axis=1), share * np.ptp(x)
    reach = min(reach, max(0.6 * (peaks.min() - x.min()), reach / 4))
    tops = y.max(axis=1)
    return {
        "xaxis": {"range": [peaks.min() - reach, peaks.max() + reach]},
        "yaxis": {"range": [tops.min() - 1.5 * share * np.ptp(y), tops.max() + 0.4 * share * np.ptp(y)]},
    }


def _views(fit: CurveFit, predicted: Array, measured: Array, rows: Array) -> list[Figure]:
    names, (x, y, lower, upper) = [fit.names[row] for row in rows], predicted
    columns, slope = (fit.axes.x, fit.axes.y), with_unit("slope", slope_unit(fit.axes))

    def lines(guess: tuple[Array, Array], tests: Iterable[Array], legend: bool = False) -> list[dict[str, Any]]:
        shown_tests = [
            line(own_x, own_y, "measured" * (legend and not place), line=MEASURED, hovertext=name)
            for place, (name, own_x, own_y) in enumerate(zip(names, *tests, strict=True))
        ]
        return [*shown_tests, line(guess[0], guess[1], "predicted" * legend, line={"color": COLOURS[0], "width": 2.2})]

    numbers = pd.DataFrame({fit.axes.x: x, fit.axes.y: y, "lower": lower, "upper": upper})
    top = np.vstack([measured[0], x]), np.vstack([measured[1], y])
    window = peak_window(*top)
    near = (x >= window["xaxis"]["range"][0]) & (x <= window["xaxis"]["range"][1])
    steep, tests = slopes(x[::2], y[::2]), slopes(*measured[:, :, ::2])
    limits = {}
    if fit.axes.kind == "stress-strain":  # the elastic slope would flatten all else
        plastic = tests[1][:, fit.context.frame.lead // 2 + 1 :]
        low, high = np.quantile(plastic, [0.15, 0.93])
        limits = {"yaxis": {"range": [min(low, 0) - 0.3 * (high - low), high + 0.3 * (high - low)]}}
    return [
        Figure("", [band(x, lower, upper, "90% band"), *lines((x, y), measured, legend=True)], axes(*columns), numbers),
        Figure("", lines((x, y), measured), axes(*columns, **window), numbers[near]),
        Figure(
            "",
            lines(steep, tests),
            axes(fit.axes.x, slope, **limits),
            pd.DataFrame({fit.axes.x: steep[0], slope: steep[1]}),
        ),
    ]


def _coloured_by(cells: pd.Series) -> dict[str, list[Any]]:
    from plotly.colors import sample_colorscale

    is_number = pd.api.types.is_numeric_dtype(cells)
    if is_number and cells.nunique() > _MOST_COLOURS:
        cells = pd.qcut(cells, 6, duplicates="drop")
    codes, levels = pd.factorize(cells, sort=True)
    names = [
        f"{shown(level.left)} to {shown(level.right)}" if isinstance(level, pd.Interval) else shown(level)
        for level in levels
    ]
    names.append("blank")
    palette = sample_colorscale("Viridis", list(np.linspace(0, 0.9, len(names)))) if is_number else COLOURS
    return {
        "line.color": [palette[code % len(names) % len(palette)] for code in codes],
        "name": [names[code] for code in codes], "legendgroup": [names[code] for code in codes],
        "legendrank": list(codes), "showlegend": list(~pd.Series(codes).duplicated()),
    }  # fmt: skip
