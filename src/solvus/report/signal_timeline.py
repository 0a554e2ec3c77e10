"""The course of one weld: the probability of a defect, window by window."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from solvus.formats.writing import write_bytes
from solvus.report.page import COLOURS, GREY, Figure, Page, Section, axes, guide, line, points
from solvus.signals.detector import ANOMALY, DEFECTIVE, NO_VERDICT, RISK


def timeline(lines: Sequence[dict[str, Any]], threshold: float | None = None) -> Figure:
    """`lines` are a monitor's. A model that grades no parts shows its classes' probabilities, or its number."""
    windows = pd.DataFrame(lines)
    unit = " (mm)" if "start (mm)" in windows else ""
    starts, ends = windows[f"start{unit}"], windows[f"end{unit}"]
    numbers = [name.removesuffix(" lower") for name in windows if name.endswith(" lower")]
    shown = [RISK] if RISK in windows else [name for name in windows if name.startswith("P(")] or numbers or [ANOMALY]
    middle, is_share = (starts + ends) / 2, shown != [ANOMALY] and shown != numbers
    traces = [line(middle, windows[name].astype(float), name, mode="lines+markers") for name in shown]
    flagged = windows["verdict"] == DEFECTIVE
    if flagged.any():
        marker = {"color": COLOURS[3], "size": 10, "opacity": 1}
        traces.append(points(middle[flagged], windows.loc[flagged, shown[0]], DEFECTIVE, marker=marker))
    if limit := 1.0 if shown == [ANOMALY] else threshold:
        traces.append(guide([starts.min(), ends.max()], [limit, limit], "threshold"))
    doubted = windows["verdict"] == NO_VERDICT
    spells = (doubted != doubted.shift()).cumsum()[doubted]
    look = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "fillcolor": GREY, "opacity": 0.25, "line": {"width": 0}}
    shapes = [look | {"x0": starts[own].min(), "x1": ends[own].max()} for own in spells.groupby(spells).groups.values()]
    layout = axes(
        "Position along the weld (mm)" if unit else "Time (s)", shown[0] if len(shown) == 1 else "probability",
        xaxis={"range": [starts.min(), ends.max()]}, yaxis={"range": [-0.03, 1.03]} if is_share else {}, shapes=shapes,
    )  # fmt: skip
    return Figure(
        "Along the weld", traces, layout, windows, "Grey stretches have no verdict." * bool(shapes), wide=True
    )


def write_timeline(
    path: Path, sentence: str, lines: Sequence[dict[str, Any]], threshold: float | None, banner: str
) -> Path:
    from solvus.report.html import render

    page = Page("Monitored weld", [sentence], [Section("Timeline", [timeline(lines, threshold)])], banner=banner)
    return write_bytes(path, render(page).encode())
