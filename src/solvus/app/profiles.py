"""What a model predicts at one setting, and how that changes along each input."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from solvus.arrays import Array
from solvus.columns.encoding import Column
from solvus.columns.recipes import composition_of
from solvus.columns.target import Response
from solvus.report.page import COLOURS, GREY, Figure, band, line, points

_PER_ROW = 3
_STEPS = 25
_BEYOND = 0.15  # of an input's measured range
# Each of these spares Plotly from measuring text or building drag handles at every move of a slider.
_QUICK_AXIS = {"automargin": False, "ticklabeloverflow": "allow", "tickangle": 0, "fixedrange": True}


class Inputs:
    """The inputs that can be moved, over the rows of every target. A balance element follows the others."""

    def __init__(self, responses: Sequence[Response]) -> None:
        self.encoding, self.training = responses[0].encoding, np.vstack([own.training for own in responses])
        self._composition = composition_of(self.encoding, self.training)
        self.balance = self._composition.balance if self._composition else None
        self.stops = cache(lambda place: slider_stops(self.training[:, place]))
        self.varied = [
            place for place, seen in enumerate(self.training.T) if len(np.unique(seen)) > 1 and place != self.balance
        ]

    def balanced(self, given: Array) -> Array:
        return self._composition.balanced(given) if self._composition and self.balance is not None else given

    def along(self, setting: Array, place: int, values: Array) -> Array:
        given = np.tile(setting, (len(values), 1))
        given[:, place] = values
        return self.balanced(given)


def slider_stops(seen: Array) -> Array:
    """Round values that reach past the data, but not below zero where no row does."""
    low, high = float(np.nanmin(seen)), float(np.nanmax(seen))
    if _spans_decades(seen):
        least = float(seen[seen > 0].min())
        beyond = (high / least) ** (_BEYOND / 2)
        stops = [float(f"{value:.2g}") for value in np.geomspace(least / beyond, high * beyond, 300)]
        return np.unique([low, *stops])
    span = (high - low) or abs(high) or 1.0
    digits = 2 - int(np.floor(np.log10(span)))
    if np.all(np.nan_to_num(seen) % 1 == 0) and span >= 10:
        digits = min(digits, 0)
    start = max(low - _BEYOND * span, 0.0 if low >= 0 else -np.inf)
    return np.round(np.arange(round(start, digits), high + _BEYOND * span, 10.0**-digits), digits) + 0.0


def _spans_decades(seen: Array) -> bool:
    """As strain rates and ageing times do. On an even scale, most of their values would share one end."""
    positive = np.unique(seen[seen > 0])
    return (
        np.nanmin(seen) >= 0 and len(positive) > 2 and positive[-1] >= max(100 * positive[0], 10 * np.median(positive))
    )


def strongest_inputs(response: Response, inputs: Inputs, setting: Array) -> list[int]:
    """The inputs that move the prediction most from this setting, the strongest first."""

    def swing(place: int) -> float:
        seen = inputs.training[:, place]
        values = response.value(
            inputs.along(setting, place, np.nanquantile(seen, [0, 0.25, 0.5, 0.75, 1], method="nearest"))
        )
        return float(np.ptp(values, axis=0).max())

    return sorted(inputs.varied, key=swing, reverse=True)


def profile_figure(response: Response, inputs: Inputs, setting: Array, places: Sequence[int]) -> Figure:
    """A panel per input, all on one scale. All are predicted in one call, which is what keeps a slider quick."""
    grids = [_grid(inputs, setting, place) for place in places]
    given = np.vstack([setting[None], *(inputs.along(setting, *pair) for pair in zip(places, grids, strict=True))])
    columns, reasons = response.columns(given)
    predicted = columns | {"in_domain": reasons == ""}
    current = {name: values[:1] for name, values in predicted.items()}
    rows = math.ceil(len(places) / _PER_ROW)
    per_row = math.ceil(len(places) / rows)
    layout: dict[str, Any] = {"height": 430 if rows > 1 else 380, "margin": {"l": 60, "r": 15, "t": 30, "b": 45}}
    title = {"text": "Probability" if response.target.classes else response.name}
    for row in range(rows):
        layout[f"yaxis{_suffix(row)}"] = _QUICK_AXIS | {
            "title": title, "nticks": 6, "domain": _share(rows - 1 - row, rows, 0.17),
            "anchor": f"x{_suffix(row * per_row)}", "matches": "y" if row else None,
        }  # fmt: skip
    traces, names, values, start = [], [], [], 1
    for panel, (place, grid) in enumerate(zip(places, grids, strict=True)):
        column, on = (
            response.encoding.columns[place],
            {"xaxis": f"x{_suffix(panel)}", "yaxis": f"y{_suffix(panel // per_row)}"},
        )
        part = {name: own[start : start + len(grid)] for name, own in predicted.items()}
        start += len(grid)
        x, here = column.decode(grid), column.decode(setting[[place]])
        if column.categories:
            x = np.array(column.categories)
            here = x[grid == setting[place]]
        drawn = _traces(response, x, part, here, current, bool(column.categories))
        traces += [trace | on | {"showlegend": trace["showlegend"] and not panel} for trace in drawn]
        at = {"title": {"text": column.name}, "domain": _share(panel % per_row, per_row, 0.04), "anchor": on["yaxis"]}
        layout[f"xaxis{_suffix(panel)}"] = _QUICK_AXIS | at | _scale(column, grid, inputs.training[:, place])
        names += [column.name] * len(x)
        values += x.tolist()
    numbers = pd.DataFrame({"input": names, "value": values} | {name: own[1:] for name, own in predicted.items()})
    caption = "Each curve varies one input and holds the others. Dotted: outside the data."
    return Figure(f"Response of {response.name}", traces, layout, numbers, caption, wide=True)


def _suffix(place: int) -> str:
    """Plotly's axes are x, x2, x3, ..."""
    return str(place + 1) if place else ""


def _share(place: int, count: int, gap: float) -> list[float]:
    pitch = (1 + gap) / count
    return [place * pitch, min(1.0, (place + 1) * pitch - gap)]


def _traces(
    response: Response, x: Array, part: dict[str, Array], here: Any, current: dict[str, Array], is_category: bool
) -> list[dict[str, Any]]:
    name, classes, traces = response.name, response.target.classes, []
    series = dict(zip(response.target.probability_names, classes, strict=True)) if classes else {name: ""}
    for number, (column, label) in enumerate(series.items()):
        colour, y, inside = COLOURS[number % len(COLOURS)], part[column], part["in_domain"]
        if is_category:
            marker = {"color": colour, "size": 9, "symbol": np.where(inside, "circle", "circle-open")}
            bars = {} if classes else {"array": part[f"{name} upper"] - y, "arrayminus": y - part[f"{name} lower"]}
            traces.append(points(x, y, label, marker=marker, error_y=bars | {"color": GREY, "thickness": 1}))
        else:
            if not classes:
                traces.append(band(x, part[f"{name} lower"], part[f"{name} upper"]))
            traces.append(line(x, y, line={"color": colour, "dash": "dot", "width": 1.5}))
            traces.append(line(x, np.where(inside, y, np.nan), label, line={"color": colour, "width": 3}))
    look = {"color": "#1d2730" if current["in_domain"].all() else COLOURS[1], "size": 10, "opacity": 1}
    return [
        *traces,
        points(np.repeat(here, len(series)), [current[name][0] for name in series], marker=look, cliponaxis=False),
    ]


def _scale(column: Column, grid: Array, seen: Array) -> dict[str, Any]:
    if column.categories:
        return {"type": "category", "range": [-0.5, len(grid) - 0.5], "tickangle": "auto"}
    if grid[0] > 0 and _spans_decades(seen):
        return {"type": "log", "dtick": 1, "range": np.log10(grid[[0, -1]])}
    return {"type": "linear", "nticks": 5, "range": grid[[0, -1]]}


def _grid(inputs: Inputs, setting: Array, place: int) -> Array:
    if categories := inputs.encoding.columns[place].categories:
        return np.arange(len(categories), dtype=float)
    seen = inputs.training[:, place]
    marks = [
        np.nanmin(seen),
        seen[seen > 0].min(initial=np.nanmax(seen)),
        np.nanmax(seen),
        *setting[[place]][~np.isnan(setting[[place]])],
    ]
    stops = inputs.stops(place)
    grid = np.union1d(stops[np.linspace(0, len(stops) - 1, _STEPS).astype(int)], marks)
    return grid[grid > 0] if _spans_decades(seen) and setting[place] > 0 else grid  # a log axis has no zero
