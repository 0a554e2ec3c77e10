"""Several figures in the place of one, with a drop-down list to choose between them."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from solvus.report.page import Figure


def selectable(
    title: str, figures: Mapping[str, Figure], caption: str = "", by: str = "model", *, wide: bool = True
) -> Figure:
    """The first figure is shown first. Their numbers are stacked, with the label in a column named `by`."""
    labels, first = list(figures), next(iter(figures.values()))
    owners = [label for label, figure in figures.items() for _ in figure.traces]
    traces = [{**trace, "visible": label == labels[0]} for label, figure in figures.items() for trace in figure.traces]
    buttons = [
        {"label": label, "method": "update", "args": [{"visible": [own == label for own in owners]}, _axes(figure)]}
        for label, figure in figures.items()
    ]
    menu = {"buttons": buttons, "x": 0, "xanchor": "left", "y": 1, "yanchor": "bottom", "pad": {"b": 8}}
    layout = {**first.layout, "updatemenus": [menu], "margin": {"t": 50}, "legend": {"x": 1, "xanchor": "right"}}
    numbers = pd.concat({label: figure.numbers for label, figure in figures.items()}, names=[by])
    return Figure(title, traces, layout, numbers.reset_index(level=0, allow_duplicates=True), caption, wide)


def _axes(figure: Figure) -> dict[str, Any]:
    """Whole axes are replaced, which also undoes a zoom."""
    axes = {key: value for key, value in figure.layout.items() if "axis" in key}
    return {**axes, "annotations": figure.layout.get("annotations", [])}
