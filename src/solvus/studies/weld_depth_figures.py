"""The figures of the weld-depth study: each shows the training set beside the held-out welds."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from solvus.arrays import Array
from solvus.learning.paper_validation import TRAINING
from solvus.report.page import COLOURS, GREY, Figure, axes, points
from solvus.report.selector import selectable
from solvus.studies.weld_depth_simulator import TOP, UPPER
from solvus.tables.result import TargetFit

HELD_OUT = "held out"
_GAP = 0.03  # between panels, as a share of the width


def score_bars(scores: pd.DataFrame, score: str) -> Figure:
    """`scores` has the columns "<score>, <plan>"."""
    looks = {TRAINING: GREY, HELD_OUT: COLOURS[0]}
    numbers = scores[["model", *(f"{score}, {plan}" for plan in looks)]]
    traces = [
        {"type": "bar", "orientation": "h", "y": numbers["model"], "x": numbers[f"{score}, {plan}"], "name": plan,
         "marker": {"color": colour}}
        for plan, colour in looks.items()
    ]  # fmt: skip
    layout = axes(score, "", yaxis={"type": "category", "autorange": "reversed", "dtick": 1}, height=560)
    return Figure(f"{score} by model", traces, layout, numbers)


def residuals_by_family(fit: TargetFit, families: Mapping[str, Sequence[str]]) -> Figure:
    inputs = fit.response.encoding.decode(fit.response.training)
    stacks = (inputs[TOP] + inputs[UPPER].map(" {:g} mm on top".format)).to_numpy()
    plans = {TRAINING: fit.paper_predictions(TRAINING), HELD_OUT: fit.predictions}
    panels = max(map(len, families.values()))
    figures = {
        family: _family(fit, [name for name in names if name in fit.predictions], plans, stacks, panels)
        for family, names in families.items()
        if set(names) & set(fit.predictions)
    }
    caption = "Measured − predicted (mm) on the training set (above) and on held-out welds (below), to one scale."
    return selectable("Residuals by family", figures, caption, "family")


def _family(fit: TargetFit, names: list[str], plans: dict[str, dict[str, Array]], stacks: Array, panels: int) -> Figure:
    """A column of panels per model, and a row per plan. Every family lays out all columns, and hides the spare ones."""
    layout: dict[str, Any] = {"height": 560, "annotations": []}
    traces, parts = [], []
    hover = "row %{customdata}<br>residual %{y:.3f}<extra></extra>"
    for column in range(panels):
        domain = [column / panels, (column + 1) / panels - _GAP]
        layout[f"xaxis{column + 1}".removesuffix("1")] = {
            "domain": domain, "anchor": "y2", "visible": column < len(names), "title": {"text": "Predicted (mm)"},
        }  # fmt: skip
    for column, name in enumerate(names):
        place = {"x": (column + 0.5) / panels - _GAP / 2, "y": 0.95, "xref": "paper", "yref": "paper"}
        layout["annotations"].append(
            {"text": name, "showarrow": False, "xanchor": "center", "yanchor": "bottom", **place}
        )
        for (plan, predictions), y_axis in zip(plans.items(), ("y", "y2"), strict=True):
            part = pd.DataFrame({
                "model": name, "plan": plan, "row": fit.rows + 1, "stack": stacks,
                "predicted": predictions[name], "residual": fit.measured - predictions[name],
            })  # fmt: skip
            parts.append(part)
            traces += [
                points(
                    own["predicted"], own["residual"], str(stack), marker={"color": colour, "size": 5},
                    customdata=own["row"], hovertemplate=hover, legendgroup=stack, showlegend=len(parts) == 1,
                    xaxis=f"x{column + 1}".removesuffix("1"), yaxis=y_axis,
                )
                for colour, (stack, own) in zip(COLOURS, part.groupby("stack"), strict=False)
            ]  # fmt: skip
    numbers = pd.concat(parts)
    reach = 1.08 * np.abs(numbers["residual"]).max()
    for axis, plan, domain in (("yaxis", TRAINING, [0.51, 0.94]), ("yaxis2", HELD_OUT, [0, 0.43])):
        layout[axis] = {"domain": domain, "range": [-reach, reach], "zeroline": True, "title": {"text": plan}}
    return Figure("", traces, layout, numbers)
