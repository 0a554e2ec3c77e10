"""Response curves and contour maps, shaded where they leave the data."""

from typing import Any

import numpy as np
import pandas as pd

from solvus.report.page import COLOURS, GREY, Figure, axes, band, line, points
from solvus.report.wording import shown

_OUTSIDE = "outside the data"


def scale_of(cells: pd.Series) -> dict[str, str]:
    """The kind of axis that suits an input."""
    if not pd.api.types.is_numeric_dtype(cells):
        return {"type": "category"}
    return {"type": "log", "minorloglabels": "complete"} if 0 < cells.min() * 100 < cells.max() else {"type": "linear"}


def curve_figure(curve: pd.DataFrame) -> Figure:
    """From the table of `response_curve`."""
    name, target = curve.columns[:2]
    x, y, axis = curve[name], curve[target], scale_of(curve[name])
    lower, upper = curve.get(f"{target} lower", y), curve.get(f"{target} upper", y)
    if axis["type"] == "category":
        bars = {"type": "data", "array": upper - y, "arrayminus": y - lower, "color": GREY}
        marker = {"size": 10, "color": np.where(curve["in_domain"], COLOURS[0], GREY)}
        traces = [points(x, y, error_y=bars, marker=marker)]
    else:
        traces = [
            *_shading(x, ~curve["in_domain"], lower.min(), upper.max()),
            band(x, lower, upper),
            line(x, y, line={"color": COLOURS[0]}),
        ]
    caption = f"Grey lies {_OUTSIDE}. {_held(curve)}"
    return Figure(f"{target} along {name}", traces, axes(name, target, xaxis=axis), curve, caption)


def contour_figure(grid: pd.DataFrame) -> Figure:
    """From the table of `contour_map`."""
    across, up, target = grid.columns[:3]
    x, y = grid[across].unique(), grid[up].unique()
    scales = {"xaxis": scale_of(grid[across]), "yaxis": scale_of(grid[up])}
    smooth = all(scale["type"] != "category" for scale in scales.values())

    def layer(kind: str, values: pd.Series, **look: Any) -> dict[str, Any]:
        return {
            "type": kind,
            "x": np.asarray(x),
            "y": np.asarray(y),
            "z": values.to_numpy(float).reshape(len(x), len(y)).T,
            **look,
        }

    bar = {"title": {"text": target, "side": "right"}, "thickness": 12}
    labelled = {"contours": {"showlabels": True, "labelfont": {"color": "white"}}} if smooth else {}
    veil = [[0, "rgba(236,239,242,0.72)"], [1, "rgba(236,239,242,0)"]]
    traces = [
        layer("contour" if smooth else "heatmap", grid[target], colorscale="Viridis", colorbar=bar, **labelled),
        layer(
            "heatmap", grid["in_domain"], colorscale=veil, zmin=0, zmax=1, showscale=False, hoverinfo="skip", zorder=1
        ),
    ]
    caption = f"The pale part lies {_OUTSIDE}. {_held(grid)}"
    return Figure(f"{target} over {across} and {up}", traces, axes(across, up, **scales), grid, caption)


def _shading(x: pd.Series, outside: pd.Series, low: float, high: float) -> list[dict[str, Any]]:
    """A grey block over each stretch that is outside, up to the nearest point that is not."""
    edges = np.flatnonzero(np.diff(outside.to_numpy(int), prepend=0, append=0)).reshape(-1, 2)
    return [
        band(x.iloc[[max(start - 1, 0), min(end, len(x) - 1)]], [low] * 2, [high] * 2, colour=GREY)
        for start, end in edges
    ]


def _held(table: pd.DataFrame) -> str:
    held = [
        f"{name} = {shown(value)}" for name, value in table.attrs.get("at", {}).items() if shown(value) not in ("", "0")
    ]
    zeros = "; the rest are 0 or blank" * (len(held) < len(table.attrs.get("at", {})))
    return f"Held at {', '.join(held)}{zeros}." if held else ""
