"""Figures of SHAP values: the summary, the dependence on each input, and one prediction."""

from typing import Any

import numpy as np
import pandas as pd

from solvus.explanation.contributions import Contributions
from solvus.report.page import COLOURS, GREY, Figure, axes, guide, points
from solvus.report.response_figures import scale_of
from solvus.report.selector import selectable
from solvus.report.wording import number, shown

MOST_INPUTS = 15
MOST_PREDICTIONS = 20
_LOW_TO_HIGH = [[0, COLOURS[0]], [0.5, "#b9a7c9"], [1, COLOURS[3]]]


def importance_bars(values: pd.DataFrame, target: str, title: str = "What matters most") -> Figure:
    sizes = values.abs().mean().sort_values(ascending=False)
    top = sizes[:MOST_INPUTS][::-1]
    trace = {"type": "bar", "orientation": "h", "x": top, "y": top.index, "marker": {"color": COLOURS[0]}}
    layout = axes(f"mean size of the contribution to {target}", "", yaxis={"type": "category", "dtick": 1})
    return Figure(title, [trace], layout, sizes.rename_axis("name").reset_index(name="mean |contribution|"))


def summary(explained: Contributions) -> Figure:
    names, inputs, traces = explained.importance.index[:MOST_INPUTS][::-1], explained.inputs, []
    bar = {"tickvals": [0, 1], "ticktext": ["low", "high"], "thickness": 10, "len": 0.6}
    for height, name in enumerate(names):
        cells, values = inputs[name], explained.values[name].to_numpy()
        marker: dict[str, Any] = {"color": GREY, "size": 5}
        if pd.api.types.is_numeric_dtype(cells) and cells.notna().any():
            marker |= {
                "color": ((cells.rank(method="dense") - 1) / max(cells.nunique() - 1, 1)),
                "coloraxis": "coloraxis",
            }
        traces.append(
            points(values, height + _swarm(values), marker=marker, text=cells.map(shown).tolist(), hoverinfo="x+text")
        )
    rows = {"tickvals": list(range(len(names))), "ticktext": list(names)}
    colours = {"colorscale": _LOW_TO_HIGH, "cmin": 0, "cmax": 1, "colorbar": bar}
    layout = axes(f"contribution to {explained.target}", "", yaxis=rows, xaxis={"zeroline": True}, coloraxis=colours)
    caption = "A point per row, coloured by the input's value; categories and blanks are grey."
    return Figure(
        "Contributions in every row", traces, layout, explained.values.reset_index(allow_duplicates=True), caption
    )


def dependence(explained: Contributions) -> Figure:
    inputs, figures = explained.inputs, {}
    for name in explained.importance.index[:MOST_INPUTS]:
        cells, values, axis = inputs[name], explained.values[name], scale_of(inputs[name])
        if axis["type"] == "category":
            cells = cells.map(lambda cell: shown(cell) or "(blank)")
        known = cells.dropna().sort_values()
        traces = [
            points(cells, values, marker={"color": COLOURS[0]}),
            guide(known.iloc[[0, -1]] if len(known) else [], [0, 0]),
        ]
        numbers = pd.DataFrame({"value": cells, "contribution": values})
        figures[name] = Figure(name, traces, axes(name, f"contribution to {explained.target}", xaxis=axis), numbers)
    caption = "Points at one value spread out where the input acts together with others."
    return selectable("Dependence on each input", figures, caption, by="input", wide=False)


def waterfall(explained: Contributions, position: int = 0) -> Figure:
    """From the mean prediction to that of one row, an input at a time."""
    values, cells = explained.values.iloc[position], explained.inputs.iloc[position]
    order = values.abs().sort_values(ascending=False).index
    steps = {f"{name} = {shown(cells[name])}".removesuffix(" = "): values[name] for name in order[:10]}
    if len(order) > 10:
        steps[f"{len(order) - 10} others"] = values[order[10:]].sum()
    sizes, labels = np.array(list(steps.values()))[::-1], list(steps)[::-1]
    ends = explained.base + np.cumsum(sizes)
    bars = {
        "type": "bar", "orientation": "h", "y": labels, "x": sizes, "base": ends - sizes, "showlegend": False,
        "marker": {"color": np.where(sizes > 0, COLOURS[3], COLOURS[0])}, "text": [f"{size:+.3g}" for size in sizes],
        "textposition": "auto", "hoverinfo": "y+text", "cliponaxis": False,
    }  # fmt: skip
    title = f"{explained.target}: from the mean, {number(explained.base)}, to {number(ends[-1])}"
    low, high = min(ends.min(), explained.base), max(ends.max(), explained.base)
    span = [low - 0.22 * (high - low), high + 0.22 * (high - low)]
    layout = axes(title, "", yaxis={"type": "category", "dtick": 1}, xaxis={"range": span})
    numbers = pd.DataFrame({"input": labels, "contribution": sizes})[::-1]
    return Figure("One prediction", [bars, guide([explained.base] * 2, [labels[0], labels[-1]])], layout, numbers)


def waterfalls(explained: Contributions) -> Figure:
    """Every row if they are few; else a spread from the highest prediction to the lowest."""
    count, index = len(explained.values), explained.values.index
    ranked = np.argsort(-explained.prediction.to_numpy())
    chosen = range(count) if count <= MOST_PREDICTIONS else ranked[np.linspace(0, count - 1, 7).astype(int)]
    labels = [f"{index.name} {index[at]}" if index.name else f"row {at + 1}" for at in chosen]
    figures = {label: waterfall(explained, at) for label, at in zip(labels, chosen, strict=True)}
    return selectable("One prediction", figures, by="explained", wide=False)


def _swarm(values: Any) -> Any:
    """Offsets that spread points most where they crowd."""
    bins = pd.Series(np.round(40 * values / (np.ptp(values) or 1)))
    turn = bins.groupby(bins).cumcount().to_numpy()
    offsets = np.ceil(turn / 2) * np.where(turn % 2, 1, -1)
    return 0.38 * offsets / max(np.abs(offsets).max(), 4)
