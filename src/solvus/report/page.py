"""What a report says, apart from how it is drawn. All text here is plain; renderers escape it."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

COLOURS = ("#1f6fb2", "#d9730d", "#2a9d6f", "#b8405e", "#7a5bb5", "#8a6d3b", "#d16ba5", "#5c6b73", "#9aa51b", "#17a2b8")
GREY = "#8a949e"
_STYLE = {
    "colorway": COLOURS,
    "font": {"family": "system-ui, 'Segoe UI', 'Malgun Gothic', 'Noto Sans CJK KR', sans-serif", "size": 12},
    "margin": {"l": 55, "r": 15, "t": 25, "b": 45},
    "legend": {"orientation": "h", "y": 1.0, "yanchor": "bottom", "x": 0},
    "hovermode": "closest",
    **{axis: {"automargin": True, "gridcolor": "#e8ecef", "zeroline": False, "showline": True, "linecolor": GREY,
              "title": {"standoff": 8}} for axis in ("xaxis", "yaxis")},
}  # fmt: skip


@dataclass(frozen=True)
class Figure:
    title: str
    traces: Sequence[dict[str, Any]]  # Plotly traces as plain dicts; arrays and Series are welcome
    layout: dict[str, Any]
    numbers: pd.DataFrame  # what the figure shows, to download
    caption: str = ""
    wide: bool = False

    def plotly(self) -> dict[str, Any]:
        """The figure as Plotly's JSON, with text escaped so that it is drawn as it was typed."""
        return _plain({"data": self.traces, "layout": {"height": 380, "template": {"layout": _STYLE}, **self.layout}})


@dataclass(frozen=True)
class Table:
    title: str
    numbers: pd.DataFrame
    caption: str = ""
    wide: bool = True


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Figure | Table | str]  # a string is a paragraph


@dataclass(frozen=True)
class Page:
    title: str
    verdict: Sequence[str]
    sections: Sequence[Section]
    notes: Sequence[str] = field(default_factory=list)
    banner: str = ""


def axes(x: str, y: str, **layout: Any) -> dict[str, Any]:
    """A layout with titled axes. `xaxis=` and `yaxis=` add to them."""
    titled = {name: {"title": {"text": text}, **layout.get(name, {})} for name, text in (("xaxis", x), ("yaxis", y))}
    return layout | titled


def points(x: Any, y: Any, name: str = "", **more: Any) -> dict[str, Any]:
    marker = {"size": 6 if len(x) < 1000 else 4, "opacity": 0.7, **more.pop("marker", {})}
    return line(x, y, name, mode="markers", marker=marker, **more)


def line(x: Any, y: Any, name: str = "", **more: Any) -> dict[str, Any]:
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "name": name, "showlegend": bool(name), **more}


def guide(x: Any, y: Any, name: str = "") -> dict[str, Any]:
    """A dashed line to compare with."""
    return line(x, y, name, line={"color": GREY, "dash": "dash", "width": 1}, hoverinfo="skip")


def band(x: Any, lower: Any, upper: Any, name: str = "", colour: str = COLOURS[0]) -> dict[str, Any]:
    x, lower, upper = map(np.asarray, (x, lower, upper))
    look = {"fill": "toself", "fillcolor": colour, "opacity": 0.18, "line": {"width": 0}, "hoverinfo": "skip"}
    return line(np.concatenate([x, x[::-1]]), np.concatenate([upper, lower[::-1]]), name, **look)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: item if key == "hovertemplate" else _plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic | pd.Series | pd.Index):
        return _plain(value.tolist())
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.7g}") if np.isfinite(value) else None
    return html.escape(value, quote=False) if isinstance(value, str) else None if value is pd.NA else value
